"""`release create`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gitreview.compat.release import names
from gitreview.forge.github import locate, releases
from gitreview.forge.protocol import Notify
from gitreview.git import remote as network
from gitreview.git.repository import Repository
from gitreview.inputs.text import read_text
from gitreview.model.errors import InvalidInput, Refused

_USUAL_TAG = re.compile(r"v\d+\.\d+\.\d+(?:-[\w.-]+)?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")

Warn = Callable[[str], None]


class NewRelease(NamedTuple):
    repository: str
    tag: str
    notes_file: str
    prerelease: bool
    draft: bool
    target: str | None
    title: str | None


def create(repo: Repository | None, new: NewRelease, notify: Notify, warn: Warn) -> dict[str, Any]:
    candidates = names.candidates(repo, new.repository)
    project = candidates[0]
    names.check_ref(new.tag, "tag")
    if new.target is not None:
        names.check_ref(new.target, "branch")
    if re.search("[\0-\x1f\ud800-\udfff]", title := new.title or new.tag):
        raise InvalidInput("bad_title", f"{title!r} is no title", "Give one line of UTF-8 text.")
    notes = read_text(new.notes_file)
    if not _USUAL_TAG.fullmatch(new.tag):
        warn(f"the tag '{new.tag}' is not of the form vX.Y.Z")
    kind = {"prerelease": new.prerelease, "draft": new.draft}
    with locate.first_client(candidates, notify) as client:
        target = new.target
        if repo and project.name:
            branch = target or releases.default_branch(client, project.repository)
            target = _checked_commit(repo, project.name, new, branch, warn) or target
        fields = {"tag_name": new.tag, "name": title, "body": notes, **kind}
        fields |= {"target_commitish": target} if target else {}
        url = releases.create(client, project.repository, fields)
    return {"status": "success", "tag": new.tag, "url": url, **kind}


def _checked_commit(
    repo: Repository, remote: str, new: NewRelease, target: str, warn: Warn
) -> str | None:
    """This clone's commit for the target. Given a name, GitHub would take a later push too."""
    ours = repo.head.branches.get(target)
    if ours is None and _COMMIT.fullmatch(target):
        ours = repo.find_commit(target)
    if ours is None:
        return None
    branch, tag = f"refs/heads/{target}", f"refs/tags/{new.tag}"
    if (theirs := network.tips(repo, remote, branch, tag)) is None:
        warn(f"could not ask {remote} whether '{target}' has moved, so the target is {ours[:12]}")
    elif tag in theirs:
        # GitHub ignores the target of a tag that exists.
        if new.target and theirs[tag] != ours:
            raise Refused(
                "tag_exists",
                f"the tag '{new.tag}' is on {remote} already, and not at '{target}'",
                "Choose another tag, or leave out `--target` to release that one.",
            )
        return theirs[tag]
    elif theirs.get(branch, ours) != ours:
        raise Refused(
            "branch_moved",
            f"'{target}' is at {ours[:12]} here, but at {theirs[branch][:12]} on {remote}",
            "Pull or push, and run `git review release info` again. Or give `--target COMMIT`.",
        )
    return ours

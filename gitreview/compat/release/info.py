"""`release info`: whether the checkout is fit to release, and what is new since the last one."""

import re
from collections.abc import Callable
from typing import Any

from gitreview.compat.release import names
from gitreview.forge.github import locate, releases
from gitreview.forge.protocol import Notify
from gitreview.git import remote
from gitreview.git.process import complaint
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput

_SERIES = re.compile(r"v\d+\.\d+")
_GLOB = re.compile(r"(?!-)[\w.*?/@+!\[\]-]+")
_VERSION_TAGS = ("v[0-9]*", "[0-9]*.[0-9]*")
_FIELDS = {
    "hash": "H",
    "short_hash": "h",
    "subject": "s",
    "body": "b",
    "author": "an",
    "date": "ai",
}
_SHOWN = 10

Warn = Callable[[str], None]


def describe(
    repo: Repository,
    repository: str | None,
    target: str | None,
    tag_match: str | None,
    notify: Notify,
    warn: Warn,
) -> dict[str, Any]:
    if target is not None:
        names.check_ref(target, "branch")
    if tag_match is not None and not _GLOB.fullmatch(tag_match):
        hint = "Give a glob such as 'v2.*'."
        raise InvalidInput("bad_glob", f"{tag_match!r} is no pattern for tags", hint)
    candidates = names.candidates(repo, repository)
    project = candidates[0]
    with locate.first_client(candidates, notify) as client:
        default = releases.default_branch(client, project.repository)
    current = "" if repo.head.rebasing else _readable(repo.head.branch or "")
    if target is None:
        target = current if _SERIES.fullmatch(current) else default
        names.check_ref(target, "branch")
    if tag_match is None and _SERIES.fullmatch(target):
        tag_match = f"{target}.*"
    branches = {"current_branch": current, "default_branch": default}
    validations = _validate(repo, current, target, warn)
    owner, _, name = project.repository.partition("/")
    document: dict[str, Any] = {
        "metadata": {"owner": owner, "repo": name} | branches,
        "validations": branches | validations,
        "last_tag": None,
        "all_tags": [],
        "commits": [],
        "commit_count": 0,
        "is_first_release": None,
        "target_branch": target,
        "tag_match": tag_match,
    }
    return document | (_history(repo, tag_match, warn) if validations["all_passed"] else {})


def _validate(repo: Repository, current: str, target: str, warn: Warn) -> dict[str, Any]:
    dirty = _lines(repo, "status", "--porcelain", "--untracked-files=no")
    fetched = remote.fetch_branch(repo, "origin", target)
    ahead = behind = 0
    is_synced = False
    if fetched.returncode:
        warn(f"could not fetch '{target}' from origin: {complaint(fetched)}")
    elif tip := repo.head.branches.get(target):
        sides = f"{tip}...refs/remotes/origin/{target}"
        ahead, behind = map(int, repo.git.run("rev-list", "--left-right", "--count", sides).split())
        is_synced = ahead == behind == 0
    return {
        "on_target_branch": current == target,
        "working_tree_clean": not dirty,
        "dirty_files": "\n".join(dirty[:_SHOWN]),
        "fetch_successful": not fetched.returncode,
        "synced_with_remote": is_synced,
        "unpushed_commits": ahead,
        "behind_remote": behind,
        "all_passed": current == target and not dirty and is_synced,
    }


def _history(repo: Repository, tag_match: str | None, warn: Warn) -> dict[str, Any]:
    globs = (tag_match,) if tag_match else _VERSION_TAGS
    last = _nearest_tag(repo, globs)
    if not last and (repo.common_dir / "shallow").exists():
        warn("this clone is shallow, so it may lack the last release: run `git fetch --unshallow`")
    elif not (last or tag_match) and (others := _tags(repo, "--merged=HEAD")):
        warn(f"no tag looks like a version. If '{others[0]}' is a release, give `--tag-match`.")
    commits = _commits(repo, f"refs/tags/{last}..HEAD" if last else "HEAD")
    return {
        "last_tag": last,
        "all_tags": _tags(repo, *globs)[:_SHOWN],
        "commits": commits,
        "commit_count": len(commits),
        "is_first_release": last is None,
    }


def _nearest_tag(repo: Repository, globs: tuple[str, ...]) -> str | None:
    """Not by `git describe`, which may take a candidate for the release on the same commit."""
    layout = "--format=%(refname:lstrip=2) %(objectname) %(*objectname)"
    rows = (line.split(" ") for line in reversed(_tags(repo, layout, *globs)))
    highest = {peeled or id: name for name, id, peeled in rows}
    history = _lines(repo, "rev-list", "--date-order", "HEAD", "--") if highest else []
    return next((highest[commit] for commit in history if commit in highest), None)


def _tags(repo: Repository, *options: str) -> list[str]:
    """The highest first, with `v1.0.0` above `v1.0.0-rc.1`."""
    listing = ("tag", "--list", "--no-column", "--sort=-version:refname")
    return _lines(repo, "-c", "versionsort.suffix=-", *listing, *options)


def _commits(repo: Repository, span: str) -> list[dict[str, str]]:
    layout = "--format=" + "%x00".join(f"%{code}" for code in _FIELDS.values())
    log = repo.git.run("log", "-z", "--no-show-signature", "--encoding=UTF-8", layout, span, "--")
    values = [value.rstrip("\n") for value in log.decode(errors="replace").split("\0")[:-1]]
    starts = range(0, len(values), len(_FIELDS))
    return [dict(zip(_FIELDS, values[at : at + len(_FIELDS)], strict=True)) for at in starts]


def _lines(repo: Repository, *command: str) -> list[str]:
    return [line.decode(errors="replace") for line in repo.git.run(*command).splitlines()]


def _readable(name: str) -> str:
    return name.encode(errors="replace").decode()

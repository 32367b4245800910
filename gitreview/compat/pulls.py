"""`pr diff`, `pr claude-md` and `pr post-comment`."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

import msgspec

from gitreview.compat import handoff
from gitreview.forge import hunks, wording
from gitreview.forge.github import locate, wire
from gitreview.forge.github.api import GitHubPull
from gitreview.forge.protocol import Notify, Rejected, Uncertain
from gitreview.git.repository import Repository
from gitreview.inputs.jsonfile import JsonFile
from gitreview.model.errors import RemoteError
from gitreview.model.ids import derived_id

_GUIDES = ("CLAUDE.md", ".claude/CLAUDE.md")
_HEADING = re.compile(r"### \[(CRITICAL|WARNING|SUGGESTION)\] *", re.IGNORECASE)
_SECTIONS = {"CRITICAL": "Critical Issues", "WARNING": "Warnings", "SUGGESTION": "Suggestions"}
_TITLE_CHARS = 80
_ATTEMPTS = 3

Connection = AbstractContextManager[GitHubPull]


class InlineComment(msgspec.Struct, frozen=True):
    path: str
    line: int
    body: str


def connect(given: str, repo: Callable[[], Repository], notify: Notify) -> Connection:
    if pull := locate.named_pull(given):
        return locate.connect(pull, notify, is_typed=True)
    return locate.find(repo(), given, None, notify)


def whole_diff(api: GitHubPull) -> str:
    return api.client.text(api.path, "application/vnd.github.diff")


def diff(api: GitHubPull) -> tuple[dict[str, Any], list[str]]:
    """The document, and any warnings."""
    files, request, warnings = api.files(), api.request, []
    try:
        text = whole_diff(api)
    except Rejected as error:
        warnings.append(f"{error.message}; the diff is put together from the files' patches")
        text = "".join(map(_as_diff, files))
    if len(files) < request.changed_files:
        warnings.append(f"GitHub lists only {len(files)} of {request.changed_files} changed files")
    owner, _, name = api.pull.repository.partition("/")
    metadata = {
        "owner": owner,
        "repo": name,
        "pr_number": str(api.pull.number),
        "head_sha": request.head,
        "base_ref": request.base_branch,
        "title": request.title,
        "state": "open" if request.state == "open" else "closed",
    }
    fields = ("path", "status", "additions", "deletions", "patch")
    rows = [{field: getattr(file, field) for field in fields} for file in files]
    return {"metadata": metadata, "diff": text, "files": rows}, warnings


def _as_diff(file: wire.File) -> str:
    old, new = f"a/{file.old_path or file.path}", f"b/{file.path}"
    before = "/dev/null" if file.status == "added" else old
    after = "/dev/null" if file.status == "removed" else new
    # GitHub gives no modes here, and `git apply` needs one to make or remove a file.
    mode = {"added": "new file mode 100644\n", "removed": "deleted file mode 100644\n"}
    patch = f"--- {before}\n+++ {after}\n{file.patch}\n" if file.patch else ""
    return f"diff --git {old} {new}\n{mode.get(file.status, '')}{patch}"


def claude_md(api: GitHubPull, repo: Repository | None) -> str:
    """The project's instructions: this checkout's if it is that project, else GitHub's."""
    pull = api.pull
    if repo and repo.root and api.remotes_of(repo, pull.repository):
        for file in (folder / name for folder in (repo.folder, repo.root) for name in _GUIDES):
            if file.is_file():
                return file.read_text(encoding="utf-8-sig", errors="replace")
    for name in _GUIDES:
        try:
            path = f"/repos/{pull.repository}/contents/{name}"
            return api.client.text(path, "application/vnd.github.raw+json")
        except Rejected as error:
            if error.code != "github_not_found":
                raise
    return ""


def read_inline(source: str) -> list[InlineComment]:
    hint = "Give an array of {path, line, body}. Nothing was posted."
    items = enumerate(JsonFile(source, "bad_handoff", hint, "body").items(), 1)
    return [handoff.convert(item, f"item {number}", InlineComment) for number, item in items]


def post_comments(api: GitHubPull, commit: str, comments: Sequence[InlineComment]) -> None:
    """Post one review, unless the very same one is there already."""
    id = derived_id("s", commit, msgspec.json.encode(comments).decode())
    patches = {file.path: hunks.runs(file.patch, "new") for file in api.files()}
    inline = [
        c for c in comments if any(run.holds(c.line, c.line) for run in patches.get(c.path, ()))
    ]
    failure: RemoteError | None = None
    for attempt in range(_ATTEMPTS + 1):
        ours = [r for r in api.reviews() if r.is_mine and wording.ids_in(r.body) == [id]]
        if any(not review.is_pending for review in ours):
            return
        for review in ours:
            with suppress(Rejected):
                api.discard(review)
        if failure and (attempt == _ATTEMPTS or (isinstance(failure, Rejected) and not inline)):
            raise failure
        if isinstance(failure, Rejected):
            # GitHub does not say which line it refused, so all of them go in the text.
            inline = []
        rows = [
            {"path": c.path, "line": c.line, "side": "RIGHT", "body": wording.cut(c.body)}
            for c in inline
        ]
        text, overflow = _summary(comments, inline)
        _post_apart(api, id, overflow)
        body = wording.marked(text, id)
        request = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": rows}
        try:
            api.client.create(f"{api.path}/reviews", request)
        except (Rejected, Uncertain) as error:
            failure = error
        else:
            return


def _post_apart(api: GitHubPull, review: str, texts: Sequence[str]) -> None:
    """Post as conversation comments what the review's text has no room for."""
    remarks = api.remarks() if texts else []
    posted = {id for r in remarks if r.is_mine for id in wording.ids_in(r.body)}
    for text in dict.fromkeys(texts):
        if (id := derived_id("c", review, text)) not in posted:
            api.remark(wording.marked(wording.cut(text), id))


def _summary(
    comments: Sequence[InlineComment], inline: Sequence[InlineComment]
) -> tuple[str, list[str]]:
    """The review's text, and the comments outside the diff that do not fit in it."""
    parts = ["## Code Review", f"Found **{len(comments)}** issue{'s' * (len(comments) != 1)}."]
    for severity, section in _SECTIONS.items():
        if rows := [_row(comment) for comment in comments if _severity(comment) == severity]:
            parts += [
                f"### {section}",
                "\n".join(["| File | Line | Issue |", "|---|---|---|", *rows]),
            ]
    text = wording.cut("\n\n".join(parts), wording.LONGEST // 2)
    outside = [f"On `{c.path}:{c.line}`:\n\n{c.body}" for c in comments if c not in inline]
    overflow = []
    if outside:
        text += "\n\n### Outside the diff"
    for section in outside:
        if len(text) + len(section) <= wording.LONGEST:
            text += f"\n\n{section}"
        else:
            overflow.append(section)
    return f"{text}\n\n---\n_Posted with `git review`._", overflow


def _severity(comment: InlineComment) -> str:
    match = _HEADING.match(comment.body)
    return match[1].upper() if match else "SUGGESTION"


def _row(comment: InlineComment) -> str:
    title = _HEADING.sub("", comment.body.strip().partition("\n")[0], count=1)[:_TITLE_CHARS]
    cells = (f"`{comment.path}`", str(comment.line), title.strip())
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

"""`reviews pending-fetch` and `pending-update`: reword the caller's pending review on GitHub."""

from difflib import get_close_matches
from pathlib import Path

import msgspec

from gitreview.compat import handoff, pulls
from gitreview.forge import wording
from gitreview.forge.github import wire
from gitreview.forge.github.api import GitHubPull
from gitreview.forge.github.locate import connect
from gitreview.forge.protocol import Notify, Rejected, Uncertain
from gitreview.forge.snapshot import Comment, Review, Thread
from gitreview.model.errors import NotFound, RemoteError

_DIFF_CHARS = 50_000
_ACTIONS = ("COMMENT", "APPROVE", "REQUEST_CHANGES")


class _Entry(msgspec.Struct):
    id: int
    body: str = ""
    refined_body: str = ""
    status: str = "pending"

    def __post_init__(self) -> None:
        self.status = handoff.word(self.status)
        # Any other word leaves the comment as it is, which a slip of the pen must not do.
        is_clear = self.status == "accepted" or self.status.startswith(("no", "un"))
        if not is_clear and get_close_matches(self.status, ["accepted"], cutoff=0.8):
            raise ValueError(f"'{self.status}' is no status; did you mean `accepted`?")


def fetch(api: GitHubPull) -> Path:
    review = _pending(api)
    name = f"pr-{api.pull.repository.replace('/', '-')}-{api.pull.number}-pending-review.json"
    file = handoff.folder() / name
    try:
        diff = wording.cut(pulls.whole_diff(api), _DIFF_CHARS)
    except RemoteError:
        diff = ""
    metadata = handoff.metadata_of(api, file)
    comments = [
        {
            "id": comment.number,
            "path": thread.path,
            "line": thread.line or thread.original_line,
            "side": wire.SIDES[thread.side],
            "body": comment.body,
            "diff_hunk": comment.hunk,
            "refined_body": None,
            "status": "pending",
        }
        for thread, comment in _drafts(api)
    ]
    metadata |= {"review_id": review.number, "username": review.login}
    handoff.write(file, {"metadata": metadata, "comments": comments, "diff": diff})
    return file


def update(source: str, submit: bool, notify: Notify) -> tuple[int, str | None]:
    """How many comments were reworded, and the action that the review was submitted with."""
    document, metadata = handoff.read(source)
    entries = [
        handoff.convert(item, f"comments[{index}]", _Entry)
        for index, item in enumerate(handoff.entries(document, "comments"))
    ]
    action = handoff.word(metadata.submit_action or "").upper() or None
    if action not in (None, *_ACTIONS):
        cause = f"'{metadata.submit_action}' is no submit_action: use {', '.join(_ACTIONS)}"
        raise document.error(cause, "metadata", "submit_action")
    accepted = [
        entry
        for entry in entries
        if entry.status == "accepted" and entry.refined_body.strip() not in ("", entry.body.strip())
    ]
    with connect(metadata.pull, notify) as api:
        review = _pending(api, metadata.review_id)
        drafts = {comment.number: comment for _, comment in _drafts(api)}
        if gone := [entry.id for entry in accepted if entry.id not in drafts]:
            raise NotFound(
                "github_not_found",
                f"the pending review has no comment {gone[0]}",
                "Run `git review reviews pending-fetch` again. Nothing was changed.",
            )
        for entry in accepted:
            if drafts[entry.id].body != entry.refined_body:
                api.edit(drafts[entry.id], entry.refined_body)
        if not (submit and action):
            return len(accepted), None
        try:
            api.submit(review, action, metadata.submit_summary)
        except (Uncertain, Rejected):
            if not any(r.id == review.id and not r.is_pending for r in api.reviews()):
                raise
        return len(accepted), action


def _pending(api: GitHubPull, number: int | None = None) -> Review:
    for review in reversed(api.reviews()):
        if review.is_pending and review.is_mine and number in (None, review.number):
            return review
    raise NotFound(
        "no_pending_review",
        f"you have no pending review{f' {number}' if number else ''} on {api.request.url}",
        "Start one on GitHub. If you had one, it has been submitted or discarded.",
    )


def _drafts(api: GitHubPull) -> list[tuple[Thread, Comment]]:
    return [(t, c) for t in api.threads() for c in t.comments if c.is_pending]

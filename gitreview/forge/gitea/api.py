"""Gitea as a `Forge`: the calls that we make about one pull request."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from gitreview.forge import hunks, wording
from gitreview.forge.gitea import threads, wire
from gitreview.forge.gitea.client import Client
from gitreview.forge.gitea.threads import Note, Placed
from gitreview.forge.hosting import sites
from gitreview.forge.hosting.client import loaded
from gitreview.forge.protocol import Missing, OwnDraft, Position, Rejected, VerdictRefused
from gitreview.forge.results import Kind
from gitreview.forge.snapshot import ChangedFile, Comment, Remark, Request, Review, Snapshot, Thread
from gitreview.git.repository import Repository
from gitreview.git.retrying import attempts
from gitreview.model import origins
from gitreview.model.events import Pull, Verdict

_PATIENCE_SECONDS = 10


class GiteaPull:
    system = origins.GITEA

    def __init__(self, client: Client, repository: str, number: int) -> None:
        self._client, self.name, self.address = client, client.name, client.address
        self.asked = self.pull = Pull(client.host, repository, number)
        self.head_ref = f"refs/pull/{number}/head"
        self.request = self._read_request()
        self.clone_url = f"{client.site.url}/{self.pull.repository}.git"
        self._is_fresh = True
        self._places: dict[str, wire.Comment] = {}

    @property
    def _repository(self) -> str:
        return f"/repos/{self.pull.repository}"

    @property
    def _path(self) -> str:
        return f"{self._repository}/pulls/{self.pull.number}"

    def can_send(self, kind: Kind) -> bool:
        return kind not in ("resolve", "unresolve") or self._client.can_resolve

    def remotes_of(self, repo: Repository, repository: str) -> list[str | None]:
        earlier = [self.asked.repository] if repository == self.pull.repository else []
        return sites.remotes_of(repo, self._client.site, repository, *earlier)

    def _read_request(self) -> Request:
        # After a push the branch moves at once, but comments are placed by the pull request's ref.
        for _ in attempts(_PATIENCE_SECONDS, longest_pause=2):
            pull = self._client.read(self._path, wire.Pull)
            name = pull.base.repo.full_name if pull.base.repo else self.pull.repository
            self.pull, head = Pull(self.pull.host, name, self.pull.number), pull.head.sha
            with suppress(Missing):
                path = f"{self._repository}/git/{self.head_ref}"
                # A ref's whole name may give it alone, or in a list.
                refs = loaded(self._client.fetch(self._client.url(path)))
                ref = next(iter(refs), None) if isinstance(refs, list) else refs
                head = self._client.decode(ref, wire.Ref).object.sha
            if pull.state != "open" or pull.head.sha in ("", head):
                break
        me = self._client.me
        fields = {
            "id": str(pull.id),
            "url": pull.html_url,
            "title": pull.title,
            "body": pull.body,
            "login": pull.user and pull.user.login,
            "reviewers": [user.login for user in pull.requested_reviewers or () if user],
            "me": me.login,
            "is_mine": pull.user == me,
            "state": "merged" if pull.merged else pull.state,
            "merge_commit": pull.merge_commit_sha or None,
            "base_branch": pull.base.label,
            "base": pull.merge_base or pull.base.sha,
            "head_branch": pull.head.label or self.pull.name,
            "head": head,
            # One that was opened by a push to `refs/for/` has no branch.
            "head_repository": pull.head.repo.full_name
            if pull.head.repo and pull.head.label
            else None,
        }
        return self._client.decode(fields, Request)

    def snapshot(self) -> Snapshot:
        if not self._is_fresh:
            self.request = self._read_request()
        self._is_fresh = False
        listed, is_whole = self._reviews()
        self.request = replace(self.request, reviewers=_still_asked(self.request.reviewers, listed))
        # An administrator is shown everyone's pending review.
        reviews = [r for r in listed if r.state in wire.EVENTS.values() or self._is_my_pending(r)]
        placed = [each for review in reviews for each in self._comments(review)]
        self._places = {comment.id: at for comment, at in placed}
        path = f"{self._repository}/issues/{self.pull.number}/comments"
        remarks = [self._remark(each) for each in self._client.read(path, list[wire.Remark])]
        return Snapshot(threads.group(placed), list(map(self._review, reviews)), remarks, is_whole)

    def _reviews(self) -> tuple[list[wire.Review], bool]:
        return self._client.every(f"{self._path}/reviews", list[wire.Review])

    def _is_my_pending(self, review: wire.Review) -> bool:
        return review.state == wire.PENDING and review.user == self._client.me

    def _comments(self, review: wire.Review) -> list[Placed]:
        path = f"{self._path}/reviews/{review.id}/comments"
        rows = self._client.read(path, list[wire.Comment]) if review.comments_count else []
        # A comment's own commit is the one that last changed its line.
        fields = {"is_pending": review.state == wire.PENDING, "commit": _commit(review)}
        return [
            Placed(self._comment(at, at.diff_hunk, str(review.id), **fields), at) for at in rows
        ]

    def files(self) -> list[ChangedFile]:
        """The API's list of them has no patches."""
        diff = self._client.fetch(self._client.url(f"{self._path}.diff"))
        return list(hunks.changed_files(diff.text))

    def remark(self, body: str) -> Remark:
        path = f"{self._repository}/issues/{self.pull.number}/comments"
        return self._remark(self._client.write("POST", path, {"body": body}, wire.Remark))

    def edit(self, comment: Comment, body: str) -> Comment:
        note = threads.split_note(self._places[comment.id].body)[1]
        path = f"{self._repository}/issues/comments/{comment.id}"
        fields = {"body": note.added_to(body) if note else body}
        return self._comment(self._client.write("PATCH", path, fields, wire.Remark))

    def delete(self, comment: Comment) -> None:
        path = f"{self._repository}/issues/comments/{comment.id}"
        self._client.change("DELETE", self._client.url(path))

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        first, word = thread.public_comments[0], "resolve" if resolved else "unresolve"
        path = f"{self._repository}/pulls/comments/{first.id}/{word}"
        self._client.change("POST", self._client.url(path))

    def reply(self, thread: Thread, body: str) -> str:
        """A reply is a review of its own. The answer names that alone, so its comment is read."""
        self._require_no_draft(None)
        review = self._post("COMMENT", "", [self._row(thread, body)])
        for comment, _ in self._comments(review):
            if wording.ids_in(comment.body) == wording.ids_in(body):
                return comment.key
        raise self._client.uncertain("a review without the reply")

    def begin_review(self, body: str, threads: Sequence[tuple[Position, str]]) -> Review:
        self._require_no_draft(None)
        return self._review(self._post(wire.PENDING, body, [self._row(*each) for each in threads]))

    def add_to_review(self, review: Review, at: Position | Thread, body: str) -> None:
        self._post(wire.PENDING, review.body, [self._row(at, body)])

    def taken(self, review: Review) -> list[Comment]:
        path = f"{self._path}/reviews/{review.id}/comments"
        return [self._comment(each) for each in self._client.read(path, list[wire.Comment])]

    def submit(self, review: Review, verdict: Verdict, body: str) -> Review:
        """Not by the review's own address, which would move it to whatever the head is by now."""
        if verdict != "comment" and self.request.state != "open":
            raise VerdictRefused(f"{self.name} takes no verdict on a closed pull request")
        self._require_no_draft(review)
        return self._review(self._post(wire.EVENTS[verdict], body, []))

    def discard(self, review: Review) -> None:
        self._require_no_draft(review)
        self._client.change("DELETE", self._client.url(f"{self._path}/reviews/{review.id}"))

    def _require_no_draft(self, ours: Review | None) -> None:
        """Whatever is posted publishes the pending review, and the snapshot may be minutes old."""
        for review in filter(self._is_my_pending, self._reviews()[0]):
            comments = (comment for comment, _ in self._comments(review))
            is_ours = ours is not None and ours.number == review.id
            if not (is_ours and all(wording.ids_in(comment.body) for comment in comments)):
                raise OwnDraft(self.name)

    def _post(self, event: str, body: str, comments: list[dict[str, Any]]) -> wire.Review:
        fields = {"event": event, "body": body, "comments": comments}
        fields["commit_id"] = self.request.head
        made = self._client.write("POST", f"{self._path}/reviews", fields, wire.Review)
        if made.state != event:
            hint = "Submit or discard it there."
            raise Rejected("forge_rejected", f"{self.name} left the review {made.state}", hint)
        return made

    def _row(self, at: Position | Thread, body: str) -> dict[str, Any]:
        if isinstance(at, Thread):
            # At the first comment's number, wherever the code is now.
            side, line = threads.place_of(self._places[at.comments[0].id])
            body = Note("reply-to", int(at.id)).added_to(body)
        else:
            side, (start, line) = at.side, at.lines or (0, 0)
            body = Note("lines", line - start + 1).added_to(body) if start < line else body
        return {"path": at.path, "body": body, f"{side}_position": line}

    def _text(self, text: wire.Text) -> dict[str, Any]:
        user = text.user
        return {
            "id": str(text.id),
            "number": text.id,
            "url": text.html_url,
            "body": threads.split_note(text.body)[0],
            "login": user and user.login,
            # Other bots have ordinary accounts.
            "is_bot": True if user and user.id == wire.ACTIONS_USER else None,
            "is_mine": user == self._client.me,
            "touched": text.updated_at,
        }

    def _remark(self, remark: wire.Remark) -> Remark:
        return Remark(**self._text(remark), created=remark.created_at)

    def _comment(
        self, text: wire.Remark, hunk: str = "", review: str | None = None, **more: Any
    ) -> Comment:
        fields = self._text(text) | more
        return Comment(**fields, created=text.created_at, hunk=hunk, review_id=review)

    def _review(self, review: wire.Review) -> Review:
        verdict = wire.VERDICTS.get(review.state, "comment")
        return Review(
            **self._text(review),
            created=review.submitted_at,
            commit=_commit(review),
            is_pending=review.state == wire.PENDING,
            verdict="dismissed" if review.dismissed and verdict != "comment" else verdict,
        )


def _still_asked(logins: list[str], reviews: list[wire.Review]) -> list[str]:
    """A pull request's `requested_reviewers` also names everyone who has so much as replied."""
    asked = {r.user.login for r in reviews if r.user and r.state == wire.ASKED}
    unasked = {r.user.login for r in reviews if r.user} - asked
    return [login for login in logins if login not in unasked]


def _commit(review: wire.Review) -> str | None:
    """It is whatever the review's poster sent."""
    is_id = re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", review.commit_id)
    return review.commit_id if is_id else None

"""Make threads, reviews and remarks of GitLab's notes.

GitLab has no object for a review. The summary that we post is an ordinary note which ends by
naming its verdict and commit.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, cast

from gitreview.forge import body_findings, wording
from gitreview.forge.gitlab import markup, positions, wire
from gitreview.forge.snapshot import Comment, Remark, Review, Snapshot, Thread
from gitreview.model.events import StoredVerdict

_SUMMARY = re.compile(
    r"\n\n<!-- gitreview-review: (comment|approve|request_changes) ([0-9a-f]{40}|[0-9a-f]{64}) -->"
    r"\s*\Z"
)
_BOT = re.compile(r"(?:project|group)_\d+_bot|service_account_")
_WORDLESS = {"approve": "_Approved._", "request_changes": "_Changes requested._"}


def summary_note(body: str, verdict: str, head: str) -> str:
    """A note that held only markers would show as an empty box."""
    words = "" if wording.unmarked(body) else f"{_WORDLESS.get(verdict, '')}\n\n"
    return f"{words}{markup.for_gitlab(body)}\n\n<!-- gitreview-review: {verdict} {head} -->"


class Reader:
    def __init__(self, request: wire.MergeRequest, me: wire.User, head: str) -> None:
        self._request, self._me, self._head = request, me, head
        self._bots = body_findings.configured_bots()

    def snapshot(
        self, discussions: Sequence[wire.Discussion], drafts: Sequence[wire.Draft]
    ) -> Snapshot:
        """Its reviews are the summaries alone."""
        threads: dict[str, Thread] = {}
        summaries, remarks = [], []
        for discussion in discussions:
            # Git's notes reach everyone who can fetch, which is more than may read these.
            if any(note.internal or note.confidential for note in discussion.notes[:1]):
                continue
            notes = [n for n in discussion.notes if not (n.system or n.internal or n.confidential)]
            if notes and self._stands_alone(discussion, notes[0]):
                first = notes.pop(0)
                if _SUMMARY.search(first.body):
                    summaries.append(self.summary(first))
                else:
                    remarks.append(self.remark(first))
            if notes:
                threads[discussion.id] = self.thread(discussion.id, notes)
        for draft in drafts:
            self._add_draft(threads, draft)
        return Snapshot(list(threads.values()), summaries, remarks, True)

    def _stands_alone(self, discussion: wire.Discussion, first: wire.Note) -> bool:
        """A reply turns any note into a discussion, but ours and a bot's stay what they were."""
        if first.position or discussion.individual_note:
            return first.position is None
        if first.id != discussion.notes[0].id:
            return False
        remark = self.remark(first)
        is_ours = _SUMMARY.search(first.body) or wording.ids_in(first.body)
        return bool(is_ours) or body_findings.source_of(remark, self._bots) != "human"

    def thread(self, id: str, notes: Sequence[wire.Note]) -> Thread:
        first = notes[0]
        thread = positions.empty_thread(id, first.position)
        lines, commit = (
            positions.lines_in(thread),
            first.position.head_sha if first.position else None,
        )
        thread.comments = [Comment(**self._text(note, lines), commit=commit) for note in notes]
        resolvable = [note for note in notes if note.resolvable]
        thread.is_resolved = bool(resolvable) and all(note.resolved for note in resolvable)
        by = resolvable[-1].resolved_by if thread.is_resolved else None
        thread.resolver = by.username if by else None
        return thread

    def _add_draft(self, threads: dict[str, Thread], draft: wire.Draft) -> None:
        id = f"draft-{draft.id}"
        if draft.discussion_id is None:
            threads[id] = positions.empty_thread(id, draft.position)
        if thread := threads.get(draft.discussion_id or id):
            comment = Comment(
                id=id,
                body=markup.from_gitlab(draft.note, positions.lines_in(thread)),
                login=self._me.username,
                is_bot=False,
                is_mine=True,
                is_pending=True,
                # A draft has no times of its own.
                created=thread.comments[-1].created
                if thread.comments
                else self._request.created_at,
                touched=self._request.created_at,
                commit=draft.position.head_sha if draft.position else None,
            )
            thread.comments.append(comment)

    def remark(self, note: wire.Note) -> Remark:
        return Remark(**self._text(note))

    def summary(self, note: wire.Note) -> Review:
        review = Review(**self._text(note))
        if match := _SUMMARY.search(review.body):
            review.verdict, review.commit = cast(StoredVerdict, match[1]), match[2]
            review.body = review.body[: match.start()].lstrip()
            if wording.unmarked(review.body) == _WORDLESS.get(review.verdict):
                review.body = wording.marked("", *wording.ids_in(review.body))
        return review

    def verdict(self, note: wire.Note, verdict: StoredVerdict, commit: str | None) -> Review:
        fields: dict[str, Any] = self._text(note) | {"body": ""}
        return Review(**fields, commit=commit, verdict=verdict)

    def approval(self, approval: wire.Approval, commit: str | None) -> Review:
        """One with no time is taken for the head at which it is first seen, as GitLab takes it."""
        user, at = approval.user, approval.approved_at
        when = at or datetime.now(UTC)
        return Review(
            id=f"approval-{self._request.id}-{user.id}-{int(at.timestamp()) if at else 0}",
            url=self._request.web_url,
            **self._account(user),
            created=when,
            touched=when,
            commit=commit if at else self._head,
            verdict="approve",
            may_return=True,
        )

    def _account(self, user: wire.User | None) -> dict[str, Any]:
        login = user.username if user else None
        # Other bots have ordinary accounts.
        is_bot = True if _BOT.match(login or "") else None
        return {"login": login, "is_bot": is_bot, "is_mine": user == self._me}

    def _text(self, note: wire.Note, lines: int = 1) -> dict[str, Any]:
        return {
            "id": str(note.id),
            "number": note.id,
            "url": f"{self._request.web_url}#note_{note.id}",
            "body": markup.from_gitlab(note.body, lines),
            **self._account(note.author),
            "created": note.created_at,
            "touched": note.updated_at,
        }

"""The lines that bring one thread of a log up to the store."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitreview.formats.folder.conversations import LogThread, StoredThreads
from gitreview.formats.folder.lines import AGENT, REVIEWER, Op, Provenance, log_line, tidy
from gitreview.formats.results import Moved
from gitreview.model import events
from gitreview.model.events import Author, Entry
from gitreview.model.state import CommentState, ThreadState

DELETED = "(deleted)"


class Place(NamedTuple):
    file: str
    lines: tuple[int, int]
    snapshot: str
    is_whole: bool = False


class NewLines:
    """Only a thread's present text is written, never a wording that was replaced."""

    def __init__(self, stored: StoredThreads, me: Author, moved: Moved) -> None:
        self._stored = stored
        self._me = me
        self._moved = moved
        self.lines: list[bytes] = []

    def begin(
        self, name: str, state: ThreadState, comments: Sequence[CommentState], place: Place
    ) -> None:
        first = comments[0]
        ours = _provenance(state.id, first.entry, first.id)
        ours.whole = place.is_whole
        start, end = place.lines
        self._add(
            "add_thread",
            name,
            first.entry,
            ours,
            file=place.file,
            range={"startLine": start, "endLine": end},
            snapshot=place.snapshot,
            author=self._label(first.author),
            body=first.body,
        )
        self._moved.threads += 1
        self._add_replies(name, state.id, comments[1:], state.resolved or None)
        for position, comment in enumerate(comments, 1):
            if comment.edited:
                self._edit(name, state.id, position, comment)

    def update(
        self, logged: LogThread, state: ThreadState | None, comments: list[CommentState]
    ) -> None:
        """What the log says and the store has yet to import is left standing."""
        stored, thread = self._stored, logged.thread
        waiting = list(stored.lacks(logged))
        being_edited = {step.target.id for step in waiting if step.target}
        live = {comment.id: comment for comment in comments}
        for position, step in enumerate(logged.shown, 1):
            id, text = stored.own_id(step.id), logged.texts.get(position, step.line.body)
            if step.id in being_edited:
                continue
            if id in live:
                if tidy(live[id].body) != text:
                    self._edit(logged.name, thread, position, live[id])
            elif text != DELETED and (deletion := self._last(thread, events.Delete, id)):
                subject, ours = f"{logged.name}.c{position}", _provenance(thread, deletion)
                self._add("edit_comment", subject, deletion, ours, body=DELETED)
                self._moved.edits += 1
        # A log cannot lose a thread, so a deleted one is resolved.
        resolved = state is None or state.resolved
        is_undecided = any(step.line.op in ("resolve", "reopen") for step in waiting)
        change = None if is_undecided or resolved == logged.is_resolved else resolved
        shown = {stored.own_id(step.id) for step in logged.shown}
        self._add_replies(logged.name, thread, [c for c in comments if c.id not in shown], change)

    def _add_replies(
        self, name: str, thread: str, replies: Sequence[CommentState], resolved: bool | None
    ) -> None:
        """Replies, with a change of status where it came among them."""
        cause = None
        if resolved is not None:
            kinds = (events.Resolve, events.Delete) if resolved else (events.Reopen,)
            cause = self._last(thread, (*kinds, events.Observe)) or self._stored.entries[thread][0]
        for reply in (*replies, None):
            if cause and (reply is None or reply.entry.order > cause.order):
                self._add(
                    "resolve" if resolved else "reopen", name, cause, _provenance(thread, cause)
                )
                self._moved.status_changes += 1
                cause = None
            if reply:
                ours, author = _provenance(thread, reply.entry, reply.id), self._label(reply.author)
                self._add("reply", name, reply.entry, ours, author=author, body=reply.body)
                self._moved.replies += 1

    def _edit(self, name: str, thread: str, position: int, comment: CommentState) -> None:
        cause = self._last(thread, events.Edit, comment.id) or comment.entry
        subject, ours = f"{name}.c{position}", _provenance(thread, cause)
        ts = comment.edited or cause.event.ts
        self.lines.append(log_line("edit_comment", subject, ts, cause.id, ours, body=comment.body))
        self._moved.edits += 1

    def _add(self, op: Op, subject: str, cause: Entry, ours: Provenance, **fields: Any) -> None:
        self.lines.append(log_line(op, subject, cause.event.ts, cause.id, ours, **fields))

    def _last(
        self, thread: str, kind: type | tuple[type, ...], comment: str | None = None
    ) -> Entry | None:
        found = [
            entry
            for entry in self._stored.entries[thread]
            if isinstance(entry.event, kind)
            and comment in (None, self._stored.own_id(getattr(entry.event, "comment", None) or ""))
        ]
        # A published thread keeps its private past, which no longer counts.
        shared = [entry for entry in found if not entry.private]
        return next(reversed(shared or found), None)

    def _label(self, author: Author) -> str:
        """The extension lets `reviewer` edit, and its recipes know `agent`."""
        if author.person == self._me.person and not author.bot:
            return AGENT if author.agent else REVIEWER
        return f"{author.agent} (for {author.name})" if author.agent else author.name


def _provenance(thread: str, cause: Entry, comment: str | None = None) -> Provenance:
    return Provenance(thread, cause.event.clock, cause.event.author, comment, cause.private)

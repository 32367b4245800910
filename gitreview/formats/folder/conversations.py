"""Give every line of a log a lasting id, and pair the log's threads with the store's.

A line of ours says what it stands for. Any other is known by its content and by how often that
came before, so that two clones agree, a repeated import adds nothing, and a sorted log is the same.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from gitreview.formats.folder.lines import Line, Log
from gitreview.inputs import structs
from gitreview.model import events
from gitreview.model.events import Entry, thread_of
from gitreview.model.fold import fold_threads, in_order
from gitreview.model.ids import derived_id, imported_id
from gitreview.model.state import ThreadState
from gitreview.store import queries
from gitreview.store.index.database import Index
from gitreview.workflow.core.context import Context

MARK = "folder"
"""The key in an edit's `meta` under which it carries its line's id."""


class Step(Struct):
    line: Line
    id: str
    """For an opening or a reply, its comment's."""
    target: "Step | None" = None
    """The comment that an edit is of."""
    comments_before: int = 0


class LogThread(Struct):
    """One thread of a log."""

    name: str
    steps: list[Step]
    thread: str = ""
    """Its id in the store. Empty until it is imported."""
    comments: list[Step] = []
    ids: set[str] = set()
    """Those of the replies."""
    last: dict[str, Step] = {}
    """The last `resolve` and the last `reopen`."""
    shown: list[Step] = []
    """The comments by the extension's numbers. It misses the lines that only we can read."""
    texts: dict[int, str] = {}
    """What the extension shows where it has taken an edit, by position."""
    is_resolved: bool = False
    """In the extension."""

    def seen_by(self, step: Step) -> list[Step] | None:
        """None if a later step overrules it, as a list for each would grow with the square."""
        return self.comments[: step.comments_before] if self.last[step.line.op] is step else None


def threads_in(log: Log, person: str) -> dict[str, LogThread]:
    threads: dict[str, LogThread] = {}
    repeats: Counter[str] = Counter()
    for line in log.lines:
        logged = threads.get(line.thread)
        if line.op == "add_thread":
            place = structs.slashed(line.file or ""), str(line.lines)
            step = Step(line, _id(line, log.stem.encode(errors="replace").decode(), *place))
            if logged is None:
                logged = threads[line.thread] = LogThread(line.thread, [step], comments=[step])
            elif step.id != logged.steps[0].id:
                log.skip(line.number, f"thread {line.thread} was begun before")
            if line.is_plain and not logged.shown:
                logged.shown.append(step)
        elif logged is None:
            log.skip(line.number, f"thread {line.thread} is not in the lines before it")
        else:
            id = _id(line, logged.steps[0].id, str(line.position))
            repeats[id] += 1
            is_named = line.op == "reply" and line.ours and line.ours.comment
            step = Step(line, id if is_named else derived_id("c", id, str(repeats[id])))
            _follow(log, logged, step, person)
    return threads


def _id(line: Line, *where: str) -> str:
    if line.ours and line.ours.comment and line.op in ("add_thread", "reply"):
        return line.ours.comment
    said = line.op, line.thread, line.author, line.body, line.ts or ""
    return derived_id("c", MARK, *where, *said)


def _follow(log: Log, logged: LogThread, step: Step, person: str) -> None:
    line = step.line
    is_shown = line.is_plain and bool(logged.shown)
    if line.op == "reply":
        logged.shown += [step] * is_shown
        if not (line.ours and (step.id in logged.ids or step.id == logged.steps[0].id)):
            logged.comments.append(step)
            logged.ids.add(step.id)
    elif line.op == "edit_comment":
        is_shown = is_shown and line.position <= len(logged.shown)
        if is_shown:
            logged.texts[line.position] = line.body
        numbered = logged.shown if is_shown else logged.comments
        if line.position > len(numbered) or not numbered[line.position - 1].line.is_sound:
            return log.skip(
                line.number, f"thread {logged.name} has no comment {line.position} here"
            )
        step.target = numbered[line.position - 1]
        if (theirs := step.target.line.ours) and not line.ours and theirs.by.person != person:
            return log.skip(line.number, f"it edits a comment by {theirs.by.name}")
    else:
        step.comments_before, logged.last[line.op] = len(logged.comments), step
        if is_shown:
            logged.is_resolved = line.op == "resolve"
    logged.steps.append(step)
    return None


class StoredThreads:
    """What the store holds of some logs' threads. Making it fills in `LogThread.thread`."""

    def __init__(
        self, ctx: Context, threads: Collection[LogThread], others: Collection[str] = ()
    ) -> None:
        store = ctx.store
        for logged in threads:
            first = logged.steps[0]
            if first.line.ours:
                logged.thread = first.line.ours.thread
            elif found := queries.candidates(store, "comment", [first.id]):
                logged.thread = logged.name if logged.name in found else min(found)
        entries = in_order(queries.thread_entries(store, {*(t.thread for t in threads), *others}))
        self.states: dict[str, ThreadState] = {t.id: t for t in fold_threads(entries)}
        self._aliases: dict[str, str] = {}
        for _, event, _ in entries:
            if isinstance(event, events.Delivered) and event.thread:
                self._aliases.setdefault(imported_id("t", event.remote), event.thread)
                self._aliases.setdefault(imported_id("c", event.remote), event.subject)
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self._purged = store.query(Index.purged)
        self._known: set[tuple[str, str | None]] = set()
        for entry in entries:
            if thread := self.own_id(thread_of(entry.event) or ""):
                self.entries[thread].append(entry)
                is_edit = isinstance(entry.event, events.Edit)
                made = entry.event.fact(MARK) if is_edit else getattr(entry.event, "comment", None)
                self._known |= {(thread, entry.id), (thread, self.own_id(made or ""))}
        for logged in threads:
            logged.thread = self.own_id(logged.thread)

    def own_id(self, id: str) -> str:
        """A thread or comment from a forge may since have turned out to be one of ours."""
        return self._aliases.get(id, id)

    def was_opened(self, thread: str) -> bool:
        return any(isinstance(e.event, events.AddThread) for e in self.entries.get(thread, ()))

    def is_deleted(self, thread: str) -> bool:
        return thread not in self.states and self.was_opened(thread)

    def lacks(self, logged: LogThread) -> Iterator[Step]:
        """The steps that have yet to be imported."""
        for step in logged.steps if logged.steps[0].line.is_sound else ():
            names = (logged.thread, self.own_id(step.id)), (logged.thread, step.line.event)
            is_new = self._known.isdisjoint(names) and step.line.event not in self._purged
            if is_new and step.line.is_sound:
                yield step


def is_usable_id(name: str) -> bool:
    """Whether the format can hold it, and a command could name it."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(name, events.Id) not in ("t", "t_", "c", "c_")
    return False

"""Write the events for the lines of a folder's logs that the store lacks.

Comments get no `origin`: that would say that they live in a system to which answers are sent.
Their derived ids are enough for two clones to agree.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from gitreview.formats.folder.anchors import Anchors
from gitreview.formats.folder.conversations import (
    MARK,
    LogThread,
    Step,
    StoredThreads,
    is_usable_id,
    threads_in,
)
from gitreview.formats.folder.layout import Folder
from gitreview.formats.folder.lines import AGENT, REVIEWER, Line, Log
from gitreview.formats.folder.naming import Names
from gitreview.formats.intake import Intake
from gitreview.formats.results import FolderImport, Moved
from gitreview.model import events, limits
from gitreview.model.errors import NotFound
from gitreview.model.events import Author
from gitreview.model.ids import derived_id
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import ThreadStamp

EXTENSION = "CodeReview.json"


def import_folder(ctx: Context, given: str | None) -> FolderImport:
    folder = Folder(ctx, given)
    names = Names(ctx, folder)
    if not chosen_logs(ctx, names):
        what = "review logs" if ctx.chosen is None else f"log of review '{ctx.chosen}'"
        raise NotFound(
            "no_review_folder",
            f"{folder.label} holds no {what}",
            "Name the folder that has the NAME.log.jsonl files. `--review` takes one such NAME.",
        )
    return take_in(ctx, folder, names, may_switch=True)


def chosen_logs(ctx: Context, names: Names) -> list[str]:
    def is_chosen(stem: str) -> bool:
        review = names.review_of(stem)
        return ctx.chosen in (stem, names.logs[stem], *((review.name, review.id) if review else ()))

    return [stem for stem in names.logs if ctx.chosen is None or is_chosen(stem)]


def take_in(ctx: Context, folder: Folder, names: Names, may_switch: bool) -> FolderImport:
    logs = [Log(folder, stem) for stem in chosen_logs(ctx, names)]
    run = _Import(ctx, folder, names, logs)
    was_unbegun = not active.of_checkout(ctx).created
    for log in logs:
        run.take(log)
    run.intake.commit("Import a review folder")
    theirs = logs[0].stem if len(logs) == 1 else folder.active()
    if may_switch and was_unbegun and theirs and (review := run.review_of(theirs)).created:
        active.stay_on(ctx, review)
    run.intake.tie_to_work()
    run.result.active = active.of_checkout(ctx).name
    return run.result


class _ThreadFacts(Struct):
    """What the next event on a thread has to know of it."""

    id: str
    review: str
    private: bool
    clock: int = 0
    draft: bool = False
    hidden: set[str] = set()
    """Its private comments."""
    on_forge: set[str] = set()
    versions: dict[str, int] = {}

    @staticmethod
    def of(state: ThreadState) -> "_ThreadFacts":
        facts = _ThreadFacts(state.id, state.review, state.private, state.clock, state.draft)
        facts.hidden = {c.id for c in state.comments if c.private}
        facts.on_forge = {c.id for c in state.comments if c.remote}
        facts.versions = {c.id: c.version for c in state.comments}
        return facts


class _Import:
    def __init__(self, ctx: Context, folder: Folder, names: Names, logs: Sequence[Log]) -> None:
        self._ctx = ctx
        self._names = names
        self._threads = {log.stem: threads_in(log, ctx.author.person).values() for log in logs}
        threads = [logged for some in self._threads.values() for logged in some]
        self._stored = StoredThreads(ctx, threads)
        files = {t.steps[0].line.file for t in threads if not self._stored.was_opened(t.thread)}
        self._paths = {file: folder.from_root(file) for file in files if file}
        self.intake = Intake(ctx, set(filter(None, self._paths.values())))
        self._anchors = Anchors(ctx, self.intake)
        self._facts = {id: _ThreadFacts.of(state) for id, state in self._stored.states.items()}
        self._taken = {logged.thread for logged in threads}
        self._written: set[str] = set()
        self._begun: dict[str, ReviewState] = {}
        self._theirs = folder.active()
        self.result = FolderImport(folder.label)

    def review_of(self, stem: str) -> ReviewState:
        """Where a log's new threads go. After a closed review, that is its next generation."""
        review = self._names.review_of(stem)
        name = review.name if review else self._names.logs[stem]
        if review is None or review.phase != "open":
            review = active.not_begun(self._ctx, name)
            if stem != self._theirs and review.branch != name:
                review.branch = None
        return self._begun.setdefault(name, review)

    def take(self, log: Log) -> None:
        review = self.review_of(log.stem)
        moved = Moved(review.name)
        if not log.lines and not log.warnings and self._was_made_by_hand(review):
            self.intake.writer.admit(review)
        for logged in self._threads[log.stem]:
            if not logged.steps[0].line.is_sound:
                for step in logged.steps[1:]:
                    log.skip(step.line.number, f"thread {logged.name} could not be read")
            for step in list(self._stored.lacks(logged)):
                if step.id in self._written:
                    continue
                if logged.thread in self._facts:
                    self._continue(logged, step, moved)
                elif step is logged.steps[0] and not self._stored.is_deleted(logged.thread):
                    self._open(log, review, logged)
                    moved.threads += 1
                else:
                    log.skip(step.line.number, f"thread {logged.name} was deleted")
                self._written.add(step.id)
        self.result.reviews.append(moved)
        self.result.warnings += log.warnings

    def _was_made_by_hand(self, review: ReviewState) -> bool:
        """An export leaves an empty log for a branch whose review has yet to begin."""
        branches = map(active.name_of, self._ctx.repo.head.branches)
        ours = {*branches, active.of_checkout(self._ctx).name}
        return not review.created and review.generation == 1 and review.name not in ours

    def _open(self, log: Log, review: ReviewState, logged: LogThread) -> None:
        step = logged.steps[0]
        line = step.line
        logged.thread = logged.thread or self._free_id(logged)
        anchor = self._anchors.of(log, line, self._paths.get(line.file or ""))
        private = self.intake.admit(review, logged.thread, anchor, _is_private(line))
        facts = self._facts[logged.thread] = _ThreadFacts(logged.thread, review.id, private)
        event = events.AddThread(
            **self._stamp(facts, line),
            comment=step.id,
            body=line.body,
            anchor=anchor,
            sensitive=self.intake.is_sensitive(anchor),
        )
        self.intake.writer.add(event, private)
        self.result.private += private

    def _free_id(self, logged: LogThread) -> str:
        """The log's own id, unless we cannot hold it or another thread has it."""
        derived = (derived_id("t", MARK, logged.steps[0].id, str(n)) for n in count(1))
        id = logged.name if is_usable_id(logged.name) else next(derived)
        while id in self._taken or queries.has_thread(self._ctx.store, id):
            id = next(derived)
        self._taken.add(id)
        return id

    def _continue(self, logged: LogThread, step: Step, moved: Moved) -> None:
        facts = self._facts[logged.thread]
        line, stamp = step.line, self._stamp(facts, step.line)
        private = facts.private or _is_private(line)
        event: events.Event
        if step.target:
            comment = self._stored.own_id(step.target.id)
            event = events.Edit(**stamp, comment=comment, body=line.body, meta={MARK: step.id})
            private = private or comment in facts.hidden
            # The version keeps a clone that imports an older copy from undoing a newer edit.
            # Only an edit with no origin is sent on to the forge, though.
            if comment not in facts.on_forge:
                seconds = int(datetime.fromisoformat(line.ts).timestamp()) if line.ts else 0
                version = min(max(seconds, facts.versions.get(comment, -1) + 1, 0), limits.CLOCK)
                facts.versions[comment] = version
                event = replace(event, origin=events.Origin(MARK, "", step.id, version))
            moved.edits += 1
        elif line.op in ("resolve", "reopen"):
            # With a comment id, though no text, the fold takes the line once however many do.
            said, seen = logged.seen_by(step), None
            if said is not None:
                seen = tuple(c.id for c in said if facts.private or c.id not in facts.hidden)
            kind = events.Resolve if line.op == "resolve" else events.Reopen
            event = kind(**stamp, comment=step.id, seen=seen)
            moved.status_changes += 1
        else:
            event = events.Reply(**stamp, comment=step.id, body=line.body, draft=facts.draft)
            if private:
                facts.hidden.add(step.id)
            moved.replies += 1
        self.intake.writer.add(event, private)

    def _stamp(self, facts: _ThreadFacts, line: Line) -> ThreadStamp:
        writer = self.intake.writer
        stamp = writer.stamp(facts.review, author=self._author(line), after=facts.clock, ts=line.ts)
        if line.ours:
            # A copy sorts just after its original, which may yet be fetched, and so yields to it
            # and to whatever followed.
            stamp["clock"] = min(max(line.ours.clock, facts.clock) + 1, limits.CLOCK)
        facts.clock = stamp["clock"]
        return ThreadStamp(**stamp, thread=facts.id)

    def _author(self, line: Line) -> Author:
        """The folder is one checkout's, so its `reviewer` is the caller and `agent` is theirs."""
        me = self._ctx.author
        if line.ours:
            return line.ours.by
        if line.op in ("resolve", "reopen") and line.is_precise:
            # As a participant apart, or the reviewer's own later reply would be news to nobody.
            return replace(me, agent=EXTENSION)
        if line.author == AGENT or line.op in ("resolve", "reopen"):
            return replace(me, agent=me.agent or AGENT)
        is_mine = line.author == REVIEWER or line.op == "edit_comment"
        return replace(me, agent=None) if is_mine else Author(line.author)


def _is_private(line: Line) -> bool:
    return line.ours is not None and line.ours.private

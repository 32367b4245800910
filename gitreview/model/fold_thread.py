"""Fold one thread's events into its comments and state."""

from collections.abc import Iterator, Mapping, Sequence, Set

from gitreview.model.events import (
    AddThread,
    Decision,
    Delete,
    Delivered,
    Edit,
    Entry,
    Event,
    Move,
    Observe,
    Outcome,
    Reopen,
    Reply,
    Resolve,
    Transfer,
)
from gitreview.model.ids import imported_id
from gitreview.model.state import CommentState, ThreadState

_Written = AddThread | Reply
_Spoken = _Written | Decision


def fold_thread(id: str, entries: Sequence[Entry], released: Set[str]) -> ThreadState | None:
    """Fold ordered entries. `released` names the drafts that a round has ended.

    There is no thread until its opening event arrives, nor once every comment is deleted.
    """
    openings = [entry for entry in entries if isinstance(entry.event, AddThread)]
    if not openings:
        return None
    first = min(openings, key=_precedence)
    opening = first.event
    assert isinstance(opening, AddThread)
    if len(entries) == 1:
        return _unsettled(id, first, [_comment(opening.comment, first, released)], opening.clock)

    aliases = {
        imported_id("c", event.remote): event.subject
        for _, event, _ in entries
        if isinstance(event, Delivered)
    }
    comments = _comments(entries, aliases, released)
    timeline = _timeline(entries, first, comments, aliases)
    hidden = {
        target.id
        for _, event, private in entries
        if isinstance(event, Delete)
        and (target := comments.get(aliases.get(event.comment, event.comment)))
        and target.private == private
    }
    # An outcome with no text has a comment id all the same, under which it can be delivered.
    hidden |= {
        c.id for c in comments.values() if not c.body and isinstance(c.entry.event, Decision)
    }
    made_by = {c.entry.id: c for c in comments.values() if c.id not in hidden}
    live = [made_by[entry.id] for entry in timeline if entry.id in made_by]
    if not live:
        return None

    thread = _unsettled(id, first, live, entries[-1].event.clock)
    if len(timeline) > 1:
        drafts = {c.entry.id for c in comments.values() if c.draft}
        # Private events never change a shared thread's state, and drafts change none.
        counted = [e for e in timeline[1:] if e.private == first.private and e.id not in drafts]
        _settle(thread, counted, made_by, aliases)
    return thread


def _unsettled(id: str, first: Entry, comments: list[CommentState], clock: int) -> ThreadState:
    opening = first.event
    assert isinstance(opening, AddThread)
    return ThreadState(
        id=id,
        opening=opening,
        order=first.order,
        private=first.private,
        review=opening.review,
        anchor=opening.anchor,
        comments=comments,
        clock=clock,
        sensitive=opening.sensitive,
    )


def _comment(id: str, entry: Entry, released: Set[str]) -> CommentState:
    event = entry.event
    assert isinstance(event, _Spoken)
    comment = CommentState(id, entry, event.body, remote=event.origin)
    if event.origin:
        comment.version = event.origin.version
    if isinstance(event, _Written):
        comment.edited = event.edited
        comment.draft = entry.private and event.draft and id not in released
    return comment


def _precedence(entry: Entry) -> tuple[bool, bool]:
    """Among events that make the same thing: shared before private, ours before imported."""
    return entry.private, entry.event.origin is not None


def _comment_of(event: Event, aliases: Mapping[str, str]) -> str | None:
    if isinstance(event, _Spoken) and event.comment:
        return aliases.get(event.comment, event.comment)
    return None


def _comments(
    entries: Sequence[Entry], aliases: Mapping[str, str], released: Set[str]
) -> dict[str, CommentState]:
    comments: dict[str, CommentState] = {}
    for entry in sorted(entries, key=_precedence):
        event = entry.event
        if (id := _comment_of(event, aliases)) and id not in comments:
            comments[id] = _comment(id, entry, released)
    for _, event, _ in entries:
        if isinstance(event, Delivered) and (sent := comments.get(event.subject)):
            sent.remote = event.remote
            sent.version = max(sent.version, event.remote.version)
    for entry in entries:
        event = entry.event
        if isinstance(event, Edit) or (event.origin and isinstance(event, _Spoken)):
            id = event.comment or ""
            target = comments.get(aliases.get(id, id))
            if target and target.private == entry.private:
                _rewrite(target, event)
    return comments


def _rewrite(comment: CommentState, event: Edit | _Spoken) -> None:
    if event.origin:
        if event.origin.version <= comment.version:
            return
        comment.version = event.origin.version
    comment.body = event.body
    comment.editor = None if event.origin else event.author
    comment.edited = (event.edited if isinstance(event, AddThread | Reply) else None) or event.ts


def _timeline(
    entries: Sequence[Entry],
    first: Entry,
    comments: Mapping[str, CommentState],
    aliases: Mapping[str, str],
) -> list[Entry]:
    """The opening, then every entry but the repeats of a comment."""
    rest = [
        entry
        for entry in entries
        if entry is not first
        and ((id := _comment_of(entry.event, aliases)) is None or comments[id].entry is entry)
    ]
    # Clones import in any order, so imported comments trade places to follow source time.
    slots = [i for i, e in enumerate(rest) if e.event.origin and _comment_of(e.event, aliases)]
    by_time = sorted((rest[i] for i in slots), key=lambda entry: entry.event.ts)
    for slot, entry in zip(slots, by_time, strict=True):
        rest[slot] = entry
    return [first, *rest]


def _settle(
    thread: ThreadState,
    timeline: Sequence[Entry],
    made_by: Mapping[str, CommentState],
    aliases: Mapping[str, str],
) -> None:
    """Work out where the thread sits, whether it is resolved and whose turn it is."""
    outcome: int | None = None
    question: int | None = None
    closing: int | None = None
    observed = -1
    for at, (_, event, _) in enumerate(timeline):
        if isinstance(event, Observe) and event.origin:
            if event.origin.version <= observed:
                continue
            observed = event.origin.version
        match event:
            case Outcome():
                outcome = at
                if event.fix:
                    thread.fix, thread.fix_clock = event.fix, event.clock
            case Reply(ask=True):
                question = at
            case Observe() if event.resolved == (closing is not None):
                pass  # The other system has only caught up with us.
            case Resolve() | Observe(resolved=True):
                closing = at
            case Reopen() | Observe():
                outcome = question = closing = None
                thread.overruled = event.ts
            case Move():
                thread.anchor, thread.sensitive, thread.fix = event.anchor, event.sensitive, None
            case Transfer():
                thread.review, thread.branch = event.review, event.branch

    def unseen(by: int) -> Iterator[int]:
        """Positions of comments by other people that the writer of an event did not know."""
        event = timeline[by].event
        assert isinstance(event, Decision | Reply)
        seen = None if event.seen is None else {aliases.get(id, id) for id in event.seen}
        for at, entry in enumerate(timeline):
            comment = made_by.get(entry.id)
            if (
                comment
                and not isinstance(entry.event, Resolve)
                and not comment.author.bot
                and comment.author.participant != event.author.participant
                and (at > by if seen is None else comment.id not in seen)
            ):
                yield at

    def stands(answer: int) -> bool:
        # The resolver's parting words are no objection to the answer they accepted.
        return all(
            closing is not None
            and at > closing
            and timeline[at].event.author.participant == timeline[closing].event.author.participant
            for at in unseen(answer)
        )

    if outcome is not None and stands(outcome):
        answer = timeline[outcome].event
        assert isinstance(answer, Outcome)
        thread.outcome = answer
    elif outcome is not None:
        thread.overruled = max(timeline[at].event.ts for at in (outcome, *unseen(outcome)))
    if thread.outcome or (question is not None and stands(question)):
        thread.waiting_on = "reviewer"
    if closing is not None:
        ending = timeline[closing].event
        assert isinstance(ending, Decision)
        thread.closing = ending
        thread.unseen = tuple(made_by[timeline[at].id].id for at in unseen(closing))
        if not thread.unseen:
            thread.waiting_on = None

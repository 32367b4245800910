"""Fold one thread's events into its comments and state.

A new clone runs this for every thread. So it goes over the events as seldom as it can, and tells
them apart by `type() is`, which on a struct costs a fifth of `isinstance`.
"""

from collections.abc import Mapping, Sequence, Set

from gitreview.model.events import (
    AddThread,
    Decision,
    Delete,
    Delivered,
    Edit,
    Entry,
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

_Spoken = AddThread | Reply | Decision


def fold_thread(id: str, entries: Sequence[Entry], released: Set[str]) -> ThreadState | None:
    """Fold ordered entries. `released` names the drafts that a round has ended.

    There is no thread until its opening event arrives, nor once every comment is deleted.
    """
    first: Entry | None = None
    deliveries: list[Delivered] = []
    aliases: dict[str, str] = {}
    for entry in entries:
        event = entry.event
        if type(event) is AddThread:
            if first is None or _precedence(entry) < _precedence(first):
                first = entry
        elif type(event) is Delivered:
            deliveries.append(event)
            aliases[imported_id("c", event.remote)] = event.subject
    if first is None:
        return None

    comments, repeats = _comments(entries, aliases, released)
    deleted = _amend(comments, entries, deliveries, aliases)
    made_by: dict[str, CommentState] = {}
    drafts = set()
    for comment in comments.values():
        entry = comment.entry
        # An outcome with no text has a comment id all the same, under which it can be delivered.
        if comment.id not in deleted and (comment.body or not isinstance(entry.event, Decision)):
            made_by[entry.id] = comment
        if comment.draft:
            drafts.add(entry.id)

    live = [made_by[first.id]] if first.id in made_by else []
    counted = []
    for entry in _timeline(entries, first, repeats):
        if entry.id in made_by:
            live.append(made_by[entry.id])
        # Private events never change a shared thread's state, and drafts change none.
        if entry.private == first.private and entry.id not in drafts:
            counted.append(entry)
    if not live:
        return None

    opening = first.event
    assert type(opening) is AddThread
    thread = ThreadState(
        id=id,
        opening=opening,
        order=first.order,
        private=first.private,
        review=opening.review,
        anchor=opening.anchor,
        comments=live,
        clock=entries[-1].event.clock,
        sensitive=opening.sensitive,
    )
    if counted:
        _settle(thread, counted, made_by, aliases)
    return thread


def _precedence(entry: Entry) -> tuple[bool, bool]:
    """Among events that make the same thing: shared before private, ours before imported."""
    return entry.private, entry.event.origin is not None


def _comments(
    entries: Sequence[Entry], aliases: Mapping[str, str], released: Set[str]
) -> tuple[dict[str, CommentState], set[tuple[str, bool]]]:
    """Each comment as it was made, and the id and privacy of the entries that only repeat one."""
    comments: dict[str, CommentState] = {}
    repeats = set()
    for entry in entries:
        event = entry.event
        if not (isinstance(event, _Spoken) and event.comment):
            continue
        id = aliases.get(event.comment, event.comment)
        if id in comments:
            kept, repeat = sorted((comments[id].entry, entry), key=_precedence)
            repeats.add((repeat.id, repeat.private))
            if kept is not entry:
                continue
        comment = comments[id] = CommentState(id, entry, event.body)
        if event.origin:
            comment.remote, comment.version = event.origin, event.origin.version
        if type(event) is AddThread or type(event) is Reply:
            comment.edited = event.edited
            comment.draft = entry.private and event.draft and id not in released
    return comments, repeats


def _amend(
    comments: Mapping[str, CommentState],
    entries: Sequence[Entry],
    deliveries: Sequence[Delivered],
    aliases: Mapping[str, str],
) -> set[str]:
    """Apply what happened to the comments later. Returns the ids of those that were deleted."""
    for delivery in deliveries:
        if sent := comments.get(delivery.subject):
            sent.remote = delivery.remote
            sent.version = max(sent.version, delivery.remote.version)
    deleted = set()
    for entry in entries:
        event = entry.event
        if (
            type(event) is Edit
            or type(event) is Delete
            or (event.origin and isinstance(event, _Spoken))
        ):
            id = event.comment or ""
            target = comments.get(aliases.get(id, id))
            if target is None or target.private != entry.private:
                continue
            if isinstance(event, Delete):
                deleted.add(target.id)
            else:
                _rewrite(target, event)
    return deleted


def _rewrite(comment: CommentState, event: Edit | _Spoken) -> None:
    if event.origin:
        if event.origin.version <= comment.version:
            return
        comment.version = event.origin.version
    comment.body = event.body
    comment.editor = None if event.origin else event.author
    comment.edited = (event.edited if isinstance(event, AddThread | Reply) else None) or event.ts


def _timeline(
    entries: Sequence[Entry], first: Entry, repeats: Set[tuple[str, bool]]
) -> list[Entry]:
    """Every entry after the opening, but the repeats of a comment."""
    rest: list[Entry] = []
    slots = []
    for entry in entries:
        if entry is not first and not (repeats and (entry.id, entry.private) in repeats):
            if entry.event.origin and isinstance(entry.event, _Spoken) and entry.event.comment:
                slots.append(len(rest))
            rest.append(entry)
    if len(slots) > 1:
        # Clones import in any order, so imported comments trade places to follow source time.
        by_time = sorted((rest[slot] for slot in slots), key=lambda entry: entry.event.ts)
        for slot, entry in zip(slots, by_time, strict=True):
            rest[slot] = entry
    return rest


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
    for at, entry in enumerate(timeline):
        event = entry.event
        if type(event) is Observe:
            if event.origin:
                if event.origin.version <= observed:
                    continue
                observed = event.origin.version
            if event.resolved == (closing is not None):
                continue  # The other system has only caught up with us.
        if entry.id in made_by:
            thread.passed_by = None
        elif type(event) is Outcome:
            thread.passed_by = event.author
        elif type(event) is Reopen:
            answerers = (timeline[n].event.author for n in (outcome, question) if n is not None)
            hands_back = any(each.participant != event.author.participant for each in answerers)
            thread.passed_by = event.author if hands_back else None
        if type(event) is Outcome:
            outcome = at
            if event.fix:
                thread.fix, thread.fix_clock = event.fix, event.clock
        elif type(event) is Reply and event.ask:
            question = at
        elif type(event) is Resolve or (type(event) is Observe and event.resolved):
            closing = at
        elif type(event) is Reopen or type(event) is Observe:
            outcome = question = closing = None
            thread.overruled = event.ts
        elif type(event) is Move:
            thread.anchor, thread.sensitive, thread.fix = event.anchor, event.sensitive, None
        elif type(event) is Transfer:
            thread.review, thread.branch = event.review, event.branch

    if outcome is not None:
        answer = timeline[outcome].event
        assert type(answer) is Outcome
        news = _news(timeline, outcome, made_by, aliases)
        if news and _objects(timeline, news, closing):
            thread.overruled = max(timeline[at].event.ts for at in (outcome, *news))
        else:
            thread.outcome = answer
    if thread.outcome or (
        question is not None
        and not _objects(timeline, _news(timeline, question, made_by, aliases), closing)
    ):
        thread.waiting_on = "reviewer"
    if closing is not None:
        ending = timeline[closing].event
        assert isinstance(ending, Decision)
        thread.closing = ending
        news = _news(timeline, closing, made_by, aliases)
        thread.unseen = tuple(made_by[timeline[at].id].id for at in news)
        if not news:
            thread.waiting_on = None


def _news(
    timeline: Sequence[Entry],
    by: int,
    made_by: Mapping[str, CommentState],
    aliases: Mapping[str, str],
) -> list[int]:
    """Positions of comments by other people that the writer of an event did not know."""
    event = timeline[by].event
    assert isinstance(event, (Decision, Reply))
    seen = None if event.seen is None else {aliases.get(id, id) for id in event.seen}
    found = []
    for at, entry in enumerate(timeline):
        if (
            at != by
            and (comment := made_by.get(entry.id))
            and (at > by if seen is None else comment.id not in seen)
            and type(entry.event) is not Resolve
            and not comment.author.bot
            and comment.author.participant != event.author.participant
        ):
            found.append(at)
    return found


def _objects(timeline: Sequence[Entry], news: Sequence[int], closing: int | None) -> bool:
    """The resolver's parting words are no objection to the answer they accepted."""
    return any(
        closing is None
        or at <= closing
        or timeline[at].event.author.participant != timeline[closing].event.author.participant
        for at in news
    )

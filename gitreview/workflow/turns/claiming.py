"""Whose turn it is, and which of several agents takes a thread."""

import time
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gitreview.checkout.typed_paths import from_root
from gitreview.model import paths, views
from gitreview.model.errors import InvalidInput, Refused
from gitreview.model.state import Party, ReviewState, ThreadState
from gitreview.model.turns import turns, turns_of
from gitreview.store import claims
from gitreview.store.claims import Claim
from gitreview.workflow.core import lookup, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import reading
from gitreview.workflow.turns import news

_RANKS = {"HIGH": 0, "MEDIUM": 1, "LOW": 2}
_LONGEST_CLAIM = 30 * 86_400


def awaiting(
    ctx: Context, review: ReviewState, party: Party, *, with_own_claims: bool = True
) -> list[ThreadState]:
    """The threads on which it is the caller's turn, less those that another agent has claimed."""
    held = claims.read(ctx.store.folder) if party == "author" else {}

    def is_free(thread: ThreadState) -> bool:
        claim = _claim_on(thread, held)
        return claim is None or (with_own_claims and _is_callers(ctx, claim))

    threads = _waiting_on(ctx, review, party)
    return [thread for thread in threads if is_free(thread) and not _has_last_word(ctx, thread)]


def on_caller(ctx: Context, review: ReviewState) -> list[ThreadState] | None:
    """The threads that the caller's inbox counts. None unless a request says who is who."""
    if review.request is None or review.request.is_pulled:
        return None
    threads = [*_waiting_on(ctx, review, "author"), *_waiting_on(ctx, review, "reviewer")]
    every = list(turns(replace(review, threads=threads)))
    due = {turn.thread for turn in turns_of(ctx.caller, every, *(ctx.emails if every else ()))}
    return [thread for thread in threads if thread.id in due]


def urgency(thread: ThreadState) -> int:
    return _RANKS[thread.opening.priority]


def take_next(ctx: Context, under: Sequence[str], seconds: float) -> views.Thread | None:
    """Claim the most urgent free thread, inside `store.writing()`.

    Not even its holder is given a thread twice, as several agents may go by one name. The caller's
    own findings are work too, until it replies to them.
    """
    if not 0 < seconds <= _LONGEST_CLAIM:
        raise InvalidInput("bad_duration", "a claim lasts up to 30 days", "Give seconds above 0.")
    folders, files = [from_root(ctx, path) for path in under], reviewed.files(ctx)
    held = claims.read(ctx.store.folder)
    review = reading.review_to_read(ctx)
    news.begin(ctx, review)
    free = [
        thread
        for thread in _waiting_on(ctx, review, "author")
        if not _claim_on(thread, held)
        and (len(thread.comments) == 1 or not _has_last_word(ctx, thread))
    ]
    free.sort(key=urgency)
    shown = to_view.threads(ctx, free if folders else free[:1], files)
    for thread, view in zip(free, shown, strict=False):
        if not folders or paths.is_under(view.file or "", *folders):
            worktree, expires = str(ctx.repo.git_dir), time.time() + seconds
            held[thread.id] = Claim(ctx.caller.agent, worktree, expires, _turn(thread))
            claims.write(ctx.store.folder, held)
            return view
    return None


def unclaim(ctx: Context, id: str) -> views.Thread:
    """An agent gives up its own claim. A person may end anyone's."""
    thread, held = lookup.thread(ctx, id), claims.read(ctx.store.folder)
    if claim := _claim_on(thread, held):
        if ctx.caller.agent and not _is_callers(ctx, claim):
            holder = claim.agent or "a person"
            raise Refused(
                "not_yours",
                f"thread {thread.id} is claimed by {holder}, in {claim.worktree}",
                "Take another with `git review next`. That claim expires by itself.",
            )
        del held[thread.id]
        claims.write(ctx.store.folder, held)
    return to_view.threads(ctx, [thread])[0]


def _waiting_on(ctx: Context, review: ReviewState, party: Party) -> list[ThreadState]:
    """A closed review asks nothing more of anyone."""
    threads = reading.threads_of(ctx, review) if review.phase == "open" else ()
    return [thread for thread in threads if thread.waiting_on == party and not thread.draft]


def _has_last_word(ctx: Context, thread: ThreadState) -> bool:
    if thread.outcome:
        return ctx.is_mine(thread.outcome.author)
    last = [comment for comment in thread.comments if not comment.draft][-1]
    # To reopen a thread without a word is to answer it.
    return ctx.is_mine(last.author) and last.entry.event.ts >= (thread.overruled or "")


def _claim_on(thread: ThreadState, held: Mapping[str, Claim]) -> Claim | None:
    claim = held.get(thread.id)
    return claim if claim and claim.turn == _turn(thread) else None


def _turn(thread: ThreadState) -> str:
    """Changes with each question to the reviewer, and each time that an answer is overruled."""
    questions = (c.id for c in thread.comments if getattr(c.entry.event, "ask", False))
    return " ".join((thread.overruled or "", *questions))


def _is_callers(ctx: Context, claim: Claim) -> bool:
    return (claim.agent, claim.worktree) == (ctx.caller.agent, str(ctx.repo.git_dir))

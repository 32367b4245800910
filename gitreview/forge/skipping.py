"""Skip a bot's finding that someone on the team has dismissed before."""

from collections.abc import Iterable

from gitreview.analytics import keys, precedents
from gitreview.analytics.database import History
from gitreview.analytics.precedents import Precedent
from gitreview.analytics.questions import Scope
from gitreview.forge.results import Skip
from gitreview.model.events import Author, Outcome, Pull
from gitreview.model.ids import derived_id
from gitreview.model.state import ThreadState
from gitreview.store import queries
from gitreview.workflow.core.writer import Writer

# Nobody's own, so that no `pr push` takes it to the forge.
SKIPPER = Author("auto-skip", bot=True)
_REASON_CHARS = 10_000


def skip_repeats(history: History, pull: Pull, threads: Iterable[ThreadState]) -> list[Skip]:
    ctx = history.ctx
    ids = [thread.id for thread in threads if _is_untouched(thread)]
    if not (ids and ctx.repo.flag("review.autoskip", True)):
        return []
    scope = Scope(*pull.repository.partition("/")[::2], has_local=True)
    found = history.ask(lambda db: precedents.find(db, scope, ids))
    if not found:
        return []
    with ctx.store.writing():
        writer = Writer(ctx)
        made = [
            (thread, _outcome(writer, thread, found[thread.id]))
            for thread in filter(_is_untouched, queries.load_threads(ctx.store, found))
        ]
        for _, event in made:
            writer.add(event, private=False)
        writer.commit("Skip findings that were dismissed before")
    return [skip for thread, event in made if (skip := described(thread, event))]


def described(thread: ThreadState, outcome: Outcome | None) -> Skip | None:
    """What an outcome says of its precedent, if auto-skip gave it."""
    if outcome is None or outcome.author != SKIPPER:
        return None
    return Skip(
        thread=thread.id,
        file=thread.anchor.path if thread.anchor else None,
        reason=outcome.fact("reason") or "",
        original_status=outcome.fact("status") or "skipped",
        earlier_thread=outcome.fact("thread"),
        earlier=outcome.fact("earlier") or "",
    )


def _is_untouched(thread: ThreadState) -> bool:
    """A bot's, with nothing from a person in it, and never decided or reopened."""
    return (
        thread.opening.origin is not None
        and thread.source != "human"
        and all(comment.author.bot for comment in thread.comments)
        and not (thread.private or thread.resolved or thread.outcome or thread.overruled)
    )


def _outcome(writer: Writer, thread: ThreadState, precedent: Precedent) -> Outcome:
    earlier = precedent.finding
    reason = (earlier.reason or "")[:_REASON_CHARS]
    name = earlier.thread if earlier.thread != thread.id else None
    words = [f"thread {name}" if name else "a stored finding"]
    words += [f"in {earlier.owner}/{earlier.repo}#{earlier.pr_number}"] if earlier.owner else []
    where = " ".join(words) + (f", dismissed by {earlier.decided_by}" if earlier.decided_by else "")
    where += f" ({precedent.similarity:.0%} alike)"
    facts = {"auto": "yes", "status": earlier.status, "reason": reason, "earlier": where}
    return Outcome(
        **writer.on(thread, SKIPPER),
        seen=thread.seen,
        # Derived, so that clones which skip it apart write one comment.
        comment=derived_id("c", "auto-skip", thread.id),
        body=f"{keys.AUTO_SKIPPED}{earlier.status}): {reason}\n\n"
        f"It repeats {where}. `git review reopen {thread.id}` undoes this.",
        outcome="skipped",
        meta=facts | ({"thread": name} if name else {}),
    )

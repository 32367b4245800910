"""Check a review against its threads and verdicts."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from gitreview.checkout.base import Base, base_of
from gitreview.checkout.changes import Changes, changes_of
from gitreview.model import suggestion, views
from gitreview.model.errors import NotFound
from gitreview.model.events import SetBase, Submit
from gitreview.model.fold import in_order
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import active, reviewed
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import reading

_QUOTED_CHARS = 72


def check(ctx: Context, require_approval: bool, at: str | None) -> views.Check:
    review = active.with_threads(ctx, review_of(ctx, at))
    reasons = list(_objections(ctx, review)) if review.phase == "open" else []
    if require_approval:
        reasons += _lack_of_approval(ctx, review, at)
    return views.Check(not reasons, review.name, bool(review.created), reasons)


def review_of(ctx: Context, at: str | None) -> ReviewState:
    """The review of the code being checked. A gate must not pass on the strength of another."""
    review = _named_or_found(ctx, at)
    is_over = ctx.chosen not in review.ids and active.later_work(ctx, review)
    return active.not_begun(ctx, review.name) if is_over else review


def _named_or_found(ctx: Context, at: str | None) -> ReviewState:
    head = ctx.repo.head
    commit = head.commit if at is None else ctx.repo.commit(at)
    if ctx.chosen is not None:
        return active.active(ctx)
    if branch := at and ctx.repo.branch_named(at):
        return active.of_branch(ctx, branch) or active.not_begun(ctx, active.name_of(branch))
    own = active.active(ctx)
    if head.branch and own.created:
        return own
    # A new branch starts at the default one's tip, and is not held to that one's review.
    other = active.of_commit(ctx, commit)
    if other and not (head.branch and other.name == ctx.repo.default_branch):
        return other
    if head.branch or (own.created and own.branch is None):
        return own
    raise NotFound(
        "unknown_review",
        "HEAD is detached, so there is no telling which review to check",
        "Name it with `--review NAME`.",
    )


def held_up_by(states: Iterable[ThreadState]) -> Iterator[views.Finding]:
    threads = [t for t in states if t.is_blocking]
    for thread in threads:
        state = "has a reply that its resolver did not see" if thread.resolved else "is open"
        first = next(comment for comment in thread.comments if not comment.draft)
        first_line = suggestion.headline(first.body)[:_QUOTED_CHARS]
        yield views.Finding(
            "unseen_reply" if thread.resolved else "open_thread",
            "error",
            f"thread {thread.id} {state}: {first_line}",
            f"See `git review show {thread.id}`.",
        )


def _objections(ctx: Context, review: ReviewState) -> Iterator[views.Finding]:
    yield from held_up_by(reading.threads_of(ctx, review))
    for round in review.verdicts():
        if round.event.verdict == "request_changes":
            yield views.Finding(
                "changes_requested",
                "error",
                f"{round.event.author.name} requested changes",
                "They lift this with `git review submit --approve`.",
            )


def _lack_of_approval(ctx: Context, review: ReviewState, at: str | None) -> list[views.Finding]:
    approvals = [round.event for round in review.verdicts() if round.event.verdict == "approve"]
    if not approvals:
        hint = "A reviewer runs `git review submit --approve`."
        return [views.Finding("no_approval", "error", "nobody has approved", hint)]
    with changes_of(ctx, review, reviewed.files(ctx, at)) as changes:
        # The very code that was approved needs no base, and so no history.
        is_same = any(approval.tree == changes.tree for approval in approvals)
        if is_same or any(still_holds(ctx, review, changes, each) for each in approvals):
            return []
        base = _bases(ctx, review, changes, approvals[-1])[0]
        seen = changes.measured_from(base).as_seen(approvals[-1])
        files = [f.path for f in changes.trees.compare(seen.tree, changes.tree)] if seen else []
    names = ", ".join(dict.fromkeys(approval.author.name for approval in approvals))
    hint = "They see what is new with `git review diff --since-last`, and approve again."
    message = f"the code has changed since it was approved by {names}"
    if files:
        message += f": {', '.join(files[:3])}{', ...' * (len(files) > 3)}"
    return [views.Finding("stale_approval", "error", message, hint)]


def still_holds(ctx: Context, review: ReviewState, changes: Changes, approval: Submit) -> bool:
    """Whether the code is what was approved, or a clean rebase of it."""
    if approval.tree == changes.tree:
        return True
    bases = _bases(ctx, review, changes, approval)
    return any(changes.measured_from(base).is_unchanged_since(approval) for base in bases)


def _bases(ctx: Context, review: ReviewState, changes: Changes, approval: Submit) -> list[Base]:
    """As the approval had it, or the default branch. A base chosen since could hide commits."""
    against = approval.against
    if against is None:
        earlier = in_order(queries.header_entries(ctx.store, review.ids))
        chosen = [e for _, e, _ in earlier if isinstance(e, SetBase) and e.clock < approval.clock]
        against = review.request.target if review.request else chosen[-1].base if chosen else None
    head, request = changes.files.commit, review.request
    settings = [replace(review, base=name, request=None) for name in (against, None)]
    if request and request.target == against:
        settings[0] = review
    return list(dict.fromkeys(base_of(ctx.store, setting, head) for setting in settings))

"""How a requested review stands for the caller, and which approvals still hold."""

from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gitreview.checkout import stacks
from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import CommitFiles
from gitreview.model import views
from gitreview.model.errors import NotFound
from gitreview.model.events import Submit
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.workflow.core import active, reviewed
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.rounds.checking import still_holds

if TYPE_CHECKING:
    from gitreview.workflow.gate.rules.deciding import Decision


def approvals_of(ctx: Context, review: ReviewState, head: str) -> list[Submit]:
    """The standing approvals that are of this code."""
    approvals = [round.event for round in review.verdicts() if round.event.verdict == "approve"]
    if all(approval.tree == ctx.repo.objects.tree_id(head) for approval in approvals):
        return approvals
    with changes_of(ctx, review, CommitFiles(ctx, head)) as changes:
        return [each for each in approvals if still_holds(ctx, review, changes, each)]


def by_policy(ctx: Context, review: ReviewState, head: str) -> "Decision | None":
    """What the policy of a request's target makes of it. None if there is no policy."""
    target = review.request and policies.bound_for(ctx, replace(review.request, parent=None))
    if not target:
        return None
    # Loaded late: whoever has no policy does not pay for it.
    from gitreview.workflow.gate import checking

    decision = checking.judge_branch(ctx, checking.gate_of(ctx), target, review, head)
    return decision._replace(reasons=checking.for_caller(ctx, decision.reasons))


def with_request(ctx: Context, status: views.Status) -> views.Status:
    """Add to a status what its review's request makes known."""
    review = active.active(ctx)
    if not (review.request and status.review and status.review.request):
        return status
    status = replace(status, role=reviewed.role(ctx, review))
    if review.merged or review.phase != "open":
        return status
    stack = stacks.stacks(queries.open_requests(ctx.store)).get(review.id, [])
    status = replace(status, stack=stack)
    with suppress(NotFound):
        return _against_the_branch(ctx, review, status)
    return status


def _against_the_branch(ctx: Context, review: ReviewState, status: views.Status) -> views.Status:
    repo, request, shown = ctx.repo, review.request, status.review
    if not (request and shown and shown.request):
        return status
    head = reviewed.head_for_caller(ctx, review)
    holding = {approval.round for approval in approvals_of(ctx, review, head)}
    if decision := by_policy(ctx, review, head):
        status = replace(status, gate=decision.reasons, held_up=bool(decision.reasons))
        # After its parent is squashed, a child has the code that was approved but not the base.
        holding -= decision.stale
    verdicts = [
        replace(round, stale=round.verdict == "approve" and round.id not in holding)
        for round in status.verdicts
    ]
    states = {r.email.lower(): r.stale for r in verdicts if r.verdict == "approve" and not r.agent}
    reviewers = [
        replace(each, state="stale" if states[each.email] else "approved")
        if each.email in states
        else each
        for each in shown.request.reviewers
    ]
    if decision and (target := policies.bound_for(ctx, request)):
        # Whoever was asked by one email may have answered by another.
        person = target.policy.person
        answered = {person(each.email) for each in reviewers if each.state != "pending"}
        reviewers = [
            r for r in reviewers if r.state != "pending" or person(r.email) not in answered
        ]
    known = request.head if reviewed.is_away(ctx, review) else repo.head.commit
    return replace(
        status,
        review=replace(shown, request=replace(shown.request, reviewers=reviewers)),
        verdicts=verdicts,
        remote_head=None if head == known else head,
        unrequested=head != request.head,
    )

"""End a round, with a statement if the review is bound for a protected branch."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.model.events import Verdict
from gitreview.model.state import ReviewState
from gitreview.workflow.core import unsent_vetoes
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.rounds import submitting

Locked = Callable[[], AbstractContextManager[tuple[Context, ReviewState]]]
Unlocked = Callable[[], AbstractContextManager[Context]]


def submit(
    locked: Locked,
    unlocked: Unlocked,
    verdict: Verdict,
    body: str,
    at: str | None,
    *,
    may_prompt: bool,
) -> views.Submission:
    """The lock is taken twice, so that nobody else waits for the signer."""
    with locked() as (ctx, review):
        target = None
        if verdict != "comment":
            submitting.check_in_time(ctx, review, at, was_open=False)
            target = policies.bound_for(ctx, review.request)
        if target:
            # Loaded late: whoever has no policy does not pay for them.
            from gitreview.workflow.gate import signing, stating

            terms = stating.of_verdict(ctx, review, target, verdict, body, at)
        if target is None or terms is None:
            return submitting.submit(ctx, review, verdict, body, at)
        first = review.id
    with unlocked() as ctx:
        signed = signing.sign(ctx, signing.on_latest_tip(ctx, terms), may_prompt)
    with locked() as (ctx, review):
        if review.id != first:
            message = "the active review changed while you were signing"
            raise Refused("review_changed", message, "Nothing was written. Submit again.")
        if signed and verdict == "request_changes":
            unsent_vetoes.note(ctx, unsent_vetoes.texts(ctx) | {signed.text})
        at = terms.commit if verdict == "approve" else at
        return submitting.submit(ctx, review, verdict, body, at, signed)

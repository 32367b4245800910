"""Work out what a verdict or a dismissal has to state."""

from gitreview.checkout.base import base_of
from gitreview.model import views
from gitreview.model.errors import NotFound, Refused, first_few
from gitreview.model.events import Dismiss, Verdict
from gitreview.model.ids import random_id
from gitreview.model.state import ReviewState
from gitreview.workflow.core import active, privacy, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, checked_body, optional_body
from gitreview.workflow.gate import checking, policies, signing
from gitreview.workflow.gate.judging import Gate
from gitreview.workflow.gate.policies import Protected
from gitreview.workflow.gate.rules.statements import VERDICTS, Filed, Terms
from gitreview.workflow.rounds.diffing import reader_key


def of_verdict(
    ctx: Context,
    review: ReviewState,
    target: Protected,
    verdict: Verdict,
    body: str,
    at: str | None,
) -> Terms | None:
    """None, with a warning, if no statement could make it count."""
    if verdict != "approve" and verdict != "request_changes":
        return None
    optional_body(body, "summary")
    commit = reviewed.files(ctx, at).commit
    if review.phase != "open":
        review = active.not_begun(ctx, review.name)
    in_vain = f"this verdict will not count for '{target.branch}'"
    if ctx.author.agent or privacy.is_private(ctx, review):
        cause = "it is an agent's" if ctx.author.agent else "the review is private"
        ctx.warn(f"{in_vain}, as {cause}")
        return None
    if not (commit and (base := base_of(ctx.store, review, commit).commit)):
        ctx.warn(f"{in_vain}, as the work has no commit in common with that")
        return None
    gate, person = checking.gate_of(ctx), target.policy.person
    if verdict == "approve":
        _check_was_shown(ctx, review, base, commit)
        is_own = review.request and person(review.request.author.email) == person(ctx.author.email)
        if is_own and not target.rules.self_approval:
            ctx.warn(f"{in_vain}, as you asked for the review")
        elif not (gate.ancestry.holds(target.tip, base) or _is_stacked(review)):
            ctx.warn(f"{in_vain} while that lacks the review's base, {base[:7]}")
    earlier = [
        each.id
        for each in (*gate.having("review", review.ids), *_binding(ctx, gate, target, base, commit))
        if each.terms.kind in VERDICTS and person(each.terms.signer) == person(ctx.author.email)
        if gate.is_believed(each, target)
    ]
    return signing.terms_of(
        ctx, verdict, review.id, random_id("s"), target, base=base, commit=commit, replaces=earlier
    )


def _is_stacked(review: ReviewState) -> bool:
    return bool(review.request and review.request.parent)


def _check_was_shown(ctx: Context, review: ReviewState, base: str, commit: str) -> None:
    memory, reader = ctx.memory.read(), reader_key(ctx, review.id)
    if memory.shown.get(reader) not in (None, ctx.repo.objects.tree_id(commit)):
        raise Refused(
            "code_changed",
            f"an approval is of a commit, and your last diff showed other code than {commit[:7]}",
            "Read it with `git review diff`, then approve. With uncommitted or untracked files "
            "here, add `--at HEAD`.",
        )
    if memory.shown_from.get(reader) not in (None, base) and reader in memory.shown:
        message = "the review's base has changed since your last diff"
        raise Refused("code_changed", message, "Read it with `git review diff`, then approve.")


def _binding(ctx: Context, gate: Gate, target: Protected, base: str, commit: str) -> list[Filed]:
    """The vetoes that hold this content back from another review, which may be out of reach."""
    move = checking.move_of(ctx, gate, target, base, commit)
    bearing = {*gate.vetoes_of(move), *gate.having("tree", [gate.changes.tree(commit)])}
    reviews = {each.terms.review for each in bearing}
    return [each for each in gate.having("review", reviews) if each.terms.kind == "request_changes"]


def dismiss(ctx: Context, email: str, reason: str) -> views.Dismissal:
    text, review = checked_body(reason, "reason"), active.active(ctx)
    if ctx.author.agent:
        raise Refused("not_for_agents", "only a person may dismiss a veto", "Tell the user.")
    if (target := policies.destination(ctx, review.request)) is None:
        hint = "Whoever requested changes lifts that with `git review submit --approve`."
        raise Refused("no_policy", "the review's target has no policy", hint)
    person, gate = target.policy.person, checking.gate_of(ctx)
    commit = reviewed.files(ctx).commit or target.tip
    base = base_of(ctx.store, review, commit).commit or target.tip
    vetoed = target.policy.named(email.strip())
    bearing = [*gate.having("review", review.ids), *_binding(ctx, gate, target, base, commit)]
    standing = {
        each
        for each in bearing
        if each.terms.kind == "request_changes"
        if gate.is_believed(each, target) and not gate.is_taken_back(each, target)
    }
    if not (vetoes := {each for each in standing if {person(each.terms.signer)} == vetoed}):
        message = f"{email} has no request for changes that holds up review '{review.name}'"
        hint = "See who has with `git review check`, or name another review with `--review NAME`."
        if givers := sorted({person(each.terms.signer) for each in standing}):
            hint = f"Give the whole email of someone who has: {first_few(givers)}."
        raise NotFound("no_veto", message, hint)
    alike = gate.having("tree", [gate.changes.tree(commit)])
    reviews = {*review.ids, *(each.terms.review for each in (*vetoes, *alike))}
    _check_may_dismiss(ctx, gate, target, reviews)
    id, lifted = random_id("s"), [veto.id for veto in vetoes]
    terms = signing.terms_of(
        ctx, "dismiss", review.id, id, target, base=base, commit=commit, replaces=lifted
    )
    if (signed := signing.sign(ctx, signing.on_latest_tip(ctx, terms))) is None:
        raise Refused("unsigned", "a dismissal must be signed", "Nothing was written.")
    with ctx.store.writing():
        writer = Writer(ctx)
        writer.establish(review, private=False)
        event = Dismiss(
            **writer.stamp(review.id),
            round=id,
            person=min(vetoed),
            lifts=tuple(sorted({veto.terms.subject for veto in vetoes})),
            body=text,
        )
        writer.add(event, private=False)
        writer.state(review.id, signed)
        writer.commit("Dismiss a request for changes")
    return to_view.dismissal(event)


def _check_may_dismiss(ctx: Context, gate: Gate, target: Protected, reviews: set[str]) -> None:
    policy, me = target.policy, target.policy.person(ctx.author.email)
    hint = "Ask someone else whom `git review policy` lists."
    if privacy.is_private(ctx, active.active(ctx)):
        raise Refused("private_review", "the review is private", "Name another with `--review`.")
    if target.rules.signed and me not in policy.listed:
        raise Refused("not_listed", f"the policy of '{target.branch}' does not list {me}", hint)
    requests = (each for each in gate.having("review", reviews) if each.terms.kind == "request")
    if any(policy.person(e.terms.signer) == me and gate.is_believed(e, target) for e in requests):
        raise Refused("own_review", "you asked for this review, so you cannot lift a veto", hint)

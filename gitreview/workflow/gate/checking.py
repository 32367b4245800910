"""`check`: by the target's policy if it has one, else by the review's threads and verdicts."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from gitreview.checkout.base import base_of
from gitreview.git.branches import versions
from gitreview.git.branches.ancestry import FirstParents
from gitreview.git.trees.merging import merge_trees
from gitreview.model import views
from gitreview.model.errors import NotFound, RemoteError
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.workflow.core import active, reviewed
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.judging import Gate, Move
from gitreview.workflow.gate.policies import Protected
from gitreview.workflow.gate.rules.deciding import AGAIN, REBASE, Decision, for_anyone, reason
from gitreview.workflow.gate.rules.statements import OPERATIONS, statements_in
from gitreview.workflow.rounds import checking as without_policy
from gitreview.workflow.threads import reading

_LEAVE_IT = "Only a person can mend this. Tell the user."


def check(ctx: Context, require_approval: bool, at: str | None, target: str | None) -> views.Check:
    result = _check(ctx, require_approval, at, target)
    return replace(result, reasons=for_caller(ctx, result.reasons))


def _check(ctx: Context, require_approval: bool, at: str | None, given: str | None) -> views.Check:
    repo, review = ctx.repo, None
    branch = None if given is None else _fetched(ctx, policies.branch_meant(repo, given))
    # Statements name their content, so a policy can be applied where the review is not known.
    with suppress(*([] if ctx.chosen else [NotFound])):
        review = without_policy.review_of(ctx, at)
    branch = branch or (review.request.target if review and review.request else repo.default_branch)
    target = policies.protection(repo, branch, policies.tip_of(repo, branch)) if branch else None
    head = reviewed.files(ctx, at).commit if target else None
    if not (target and head):
        return without_policy.check(ctx, require_approval, at)
    gate = gate_of(ctx)
    if given is None and review and _knows_of_later_tip(gate, review, target):
        with suppress(RemoteError):
            policies.refresh(repo, target.branch)
        tip = policies.tip_of(repo, target.branch)
        target = policies.protection(repo, target.branch, tip) or target
    if gate.ancestry.holds(target.tip, head):
        # Nothing would land.
        return without_policy.check(ctx, require_approval, at)
    decision = judge_branch(ctx, gate, target, review, head)
    if review is None:
        review = queries.load_header(ctx.store, next(iter(decision.reviews), head[:7]))
    is_begun = bool(review.created or decision.reviews)
    return views.Check(not decision.reasons, review.name, is_begun, decision.reasons, target.branch)


def _fetched(ctx: Context, branch: str) -> str:
    """A job that names its target must not be judged by an old copy, or by a branch of its own."""
    repo = ctx.repo
    remote = policies.home_of(repo, branch)
    try:
        policies.refresh(repo, branch)
    except RemoteError as error:
        if branch not in repo.branches_on(remote or ""):
            raise
        ctx.warn(f"{error.message}; '{branch}' is as it was last fetched")
    if branch not in (repo.branches_on(remote) if remote else repo.head.branches):
        raise policies.no_such_target(branch)
    return branch


def _knows_of_later_tip(gate: Gate, review: ReviewState, target: Protected) -> bool:
    stated = (each.terms for each in gate.having("review", review.ids) if each.text)
    tips = {terms.tip for terms in stated if terms.target == target.branch}
    return not all(gate.ancestry.holds(target.tip, tip) for tip in tips)


def gate_of(ctx: Context) -> Gate:
    return Gate(ctx.repo, statements_in(queries.of_kinds(ctx.store, *OPERATIONS)), hindsight=False)


def judge_branch(
    ctx: Context, gate: Gate, target: Protected, review: ReviewState | None, head: str
) -> Decision:
    """Of the tree that git would make of a commit. A request's own base could hide part of it."""
    if not (forks := gate.ancestry.forks(head, target.tip)):
        hint = "In a shallow clone, get the history with `git fetch --unshallow`."
        raise NotFound("no_base", f"the work has no commit in common with '{target.branch}'", hint)
    move, *others = (move_of(ctx, gate, target, fork, head) for fork in forks)
    if any(other.tree != move.tree for other in others):
        move = move._replace(tree=None)
    decision = judge(ctx, gate, move, review, head)
    own = base_of(ctx.store, review, head).commit if review and review.request else None
    if own and not gate.ancestry.holds(target.tip, own):
        command = f"Rebase it with `git rebase --onto {target.tip[:12]} {own[:12]}`."
    else:
        command = REBASE
    if move.tree is None:
        message = f"it does not merge cleanly into '{target.branch}'"
        decision.reasons.insert(0, reason("merge_conflict", message, f"{REBASE} {AGAIN}"))
    reasons = [replace(each, hint=each.hint.replace(REBASE, command)) for each in decision.reasons]
    return decision._replace(reasons=reasons)


def of_commit(
    ctx: Context, target: Protected, review: ReviewState, commit: str, head: str
) -> list[views.Finding]:
    """Of the commit that `merge` has made of a head, and is about to move the target to."""
    gate = gate_of(ctx)
    line = FirstParents(gate.ancestry, target.tip, commit)
    return judge(ctx, gate, Move(target, line, 0, line.commits[-1].tree), review, head).reasons


def move_of(ctx: Context, gate: Gate, target: Protected, base: str, head: str) -> Move:
    tree = ctx.repo.objects.tree_id(head)
    if base != target.tip:
        tree = merge_trees(ctx.repo, base, target.tip, head).tree
    return Move(target, FirstParents(gate.ancestry, target.tip, target.tip), 0, tree)


def judge(ctx: Context, gate: Gate, move: Move, review: ReviewState | None, head: str) -> Decision:
    is_known = review is not None and review.created
    ids = (
        review.ids
        if review and is_known
        else {e.terms.review for e in gate.having("commit", [head])}
    )
    absent = (veto for veto in gate.vetoes if not ctx.repo.objects.has(veto.terms.commit))
    vetoes = (veto for veto in absent if not gate.is_taken_back(veto, move.target))
    wanted = [*gate.having("review", ids), *vetoes]
    versions.fetch_lacking(ctx.repo, {each.terms.commit for each in wanted if each.text})
    decision = gate.judge(move, ids)
    states = (queries.load_header(ctx.store, id) for id in decision.reviews)
    for state in {state.id: active.with_threads(ctx, state) for state in states}.values():
        if state.phase == "open":
            decision.reasons.extend(without_policy.held_up_by(reading.threads_of(ctx, state)))
    return decision


def for_caller(ctx: Context, reasons: Iterable[views.Finding]) -> list[views.Finding]:
    return [for_anyone(each, _LEAVE_IT) if ctx.caller.agent else each for each in reasons]

"""Prove from a clone alone that a protected branch has moved only by reviewed changes."""

from contextlib import suppress

from gitreview.git.branches import versions
from gitreview.git.branches.ancestry import Ancestry, FirstParents
from gitreview.git.repository import Repository
from gitreview.model import views
from gitreview.model.errors import InvalidInput, Refused
from gitreview.store import queries
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.judging import Gate
from gitreview.workflow.gate.landings import Judged, Walk
from gitreview.workflow.gate.rules.deciding import reason
from gitreview.workflow.gate.rules.statements import OPERATIONS, statements_in
from gitreview.workflow.gate.rules.syntax import CONFIG, SIGNERS, BadPolicy


def verify(ctx: Context, span: str | None) -> views.Verification:
    repo = ctx.repo
    if (repo.common_dir / "shallow").exists():
        message = "this clone is shallow, so the history cannot be verified"
        raise Refused("shallow_clone", message, "Get the rest with `git fetch --unshallow`.")
    branch, start, end = _span(repo, span)
    statements = statements_in(queries.of_kinds(ctx.store, *OPERATIONS))
    gate = Gate(repo, statements, hindsight=True)
    if (walked := history(gate, branch, start, end, may_fetch=True)) is None:
        hint = "Make one with `git review policy init`, and commit it."
        lack = reason("no_policy", f"no policy has ever protected '{branch}'", hint)
        return views.Verification(False, [], branch, None, [lack])
    line, judged = walked
    ids = {id for each in judged for id in each.decision.reviews[:1]}
    names = {review.id: review.name for review in queries.summaries(ctx.store, ids)}
    landings = [_view(line, each, names) for each in judged]
    if not statements and landings:
        ctx.warn("this clone has no approvals; `git review fetch` brings them")
    is_ok = all(landing.ok for landing in landings)
    return views.Verification(is_ok, landings, branch, line.commits[0].id, [])


def history(
    gate: Gate, branch: str, start: str | None, end: str, may_fetch: bool = False
) -> tuple[FirstParents, list[Judged]] | None:
    """The commits from the one that is trusted, and their landings. None if there is no policy."""
    repo, ancestry, default = gate.repo, gate.ancestry, gate.repo.default_branch
    # Until it left the default branch, another branch's history is that one's.
    trunk = policies.tip_of(repo, default) if default and default != branch else None
    shared = {c.id for c in ancestry.commits("--first-parent", trunk)} if trunk else set()
    fork = ancestry.commits("--first-parent", end) if trunk else []
    fork = [commit for commit in fork if commit.id in shared][:1]

    def branch_after(commit: str) -> str:
        return default if default and commit in shared and commit != fork[0].id else branch

    selection = ("--first-parent", end, *([f"^{start}"] if start else []), "--", CONFIG, SIGNERS)
    edits = [commit.id for commit in reversed(ancestry.commits(*selection))]
    forks = [c.id for c in fork if not start or ancestry.holds(c.id, start)]
    ordered = [*filter(None, [start]), *sorted(edits + forks, key=lambda id: id not in shared)]
    trusted = next((id for id in ordered if _protects(repo, branch_after(id), id)), None)
    if trusted is None:
        return None
    line = FirstParents(ancestry, trusted, end)
    if not line.is_whole:
        message = f"{trusted[:7]} is not among the first parents of {end[:7]}"
        raise InvalidInput("bad_range", message, "See them with `git log --first-parent`.")
    if may_fetch:
        terms = (each.terms for each in gate.statements if each.terms.commit)
        versions.fetch_lacking(repo, {t.commit for t in terms if repo.objects.has(t.tip)})
    return line, Walk(gate, line, lambda n: branch_after(line.commits[n].id)).landings()


def _protects(repo: Repository, branch: str, commit: str) -> bool:
    with suppress(BadPolicy):
        return policies.protection(repo, branch, commit) is not None
    return False


def _span(repo: Repository, span: str | None) -> tuple[str, str | None, str]:
    default = repo.default_branch or repo.head.branch or "HEAD"
    if span is None:
        tips = [*filter(None, [policies.tip_of(repo, default)]), *repo.tips_of(default)]
        if not tips:
            raise policies.no_such_target(default)
        # Our own copy, if it is ahead: a landing can be verified before it is pushed.
        own = repo.head.branches.get(default)
        return default, None, own if own and Ancestry(repo).holds(own, tips[0]) else tips[0]
    if "..." in span:
        raise InvalidInput("bad_range", f"'{span}' is no range here", "Give BRANCH or OLD..NEW.")
    old, dots, new = span.rpartition("..")
    new = new or "HEAD"
    # A fresh clone has a branch of its own for the default one only.
    copy = None if repo.find_commit(new) else policies.tip_of(repo, new)
    end, branch = copy or repo.commit(new), new if copy else repo.branch_named(new) or default
    return branch, repo.commit(old or "HEAD") if dots else None, end


def _view(line: FirstParents, judged: Judged, names: dict[str, str]) -> views.Landing:
    decision = judged.decision
    review = next(iter(decision.reviews), None)
    return views.Landing(
        from_=line.commits[judged.start].id,
        to=line.commits[judged.end].id,
        review=review and names.get(review, review),
        requester=decision.requester,
        approvers=list(decision.approvers),
        ok=not decision.reasons,
        reasons=decision.reasons,
        dismissals=[views.Lifted(*each) for each in decision.dismissals],
    )

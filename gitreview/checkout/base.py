"""The commit that a review's changes are measured from."""

from typing import NamedTuple

from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound
from gitreview.model.state import ReviewState
from gitreview.store.index.database import Index
from gitreview.store.store import Store


class Base(NamedTuple):
    commit: str | None
    forked: bool
    """It is where the work left another branch. If not, it is HEAD and moves with each commit."""
    doubt: str | None = None
    """Why it may not be the one that the user means, and what to do then."""


_CHOOSE = "Choose another base with `git review start --base REV`."


def base_of(store: Store, review: ReviewState, head: str | None) -> Base:
    repo = store.repo
    if head is None:
        return Base(None, False)
    if review.request and (base := _requested_base(repo, review, head)):
        return base
    tips = []
    if review.base:
        tips = [*filter(None, [repo.find_commit(review.base)]), *repo.tips_of(review.base)]
    if tips:
        return _fork(repo, head, review.base, tips)
    # A chosen base that is gone has most often been merged into the default branch.
    branch = review.branch or repo.head.branch
    base = _usual_base(repo, branch, head)
    if branch and base.forked and base.commit and store.query(Index.requested):
        base = base._replace(commit=_above_a_parent(store, branch, head, base.commit))
    if review.base and not base.doubt:
        return base._replace(doubt=f"The chosen base, {review.base}, is not here. {_CHOOSE}")
    return base


def _above_a_parent(store: Store, branch: str, head: str, fork: str) -> str:
    """A branch that is not requested yet may have been begun on one that is."""
    from gitreview.checkout.stacks import parent_of

    parent = parent_of(store, branch, head, [fork])
    return parent.fork if parent else fork


def _requested_base(repo: Repository, review: ReviewState, head: str) -> Base | None:
    """Where the work left its target. In a stack, that may have been rewritten or squashed."""
    request = review.request
    assert request
    if request.is_pulled and not review.merged:
        # Its target is in a repository that need not be a remote. The pull has set the base.
        return None
    if review.merged:
        tips, forks = [], [review.merged.onto or request.base, request.after]
    else:
        tips = (
            repo.tips_of(request.target) if request.parent else request_tips(repo, request.target)
        )
        forks = [request.base, request.after] if request.parent or request.after else []
        if not tips or any(tip == head or repo.is_ancestor(head, tip) for tip in tips):
            # The target is not here, or has the work already.
            tips, forks = [], [request.base]
    tips += (fork for fork in forks if fork and repo.objects.has(fork))
    return _fork(repo, head, request.target, tips) if tips else None


def request_tips(repo: Repository, target: str) -> list[str]:
    """A remote's copies of the target if there are any: what only this clone has would land too."""
    tips, local = repo.tips_of(target), repo.head.branches.get(target)
    return tips[1:] if local and len(tips) > 1 else tips


def _usual_base(repo: Repository, branch: str | None, head: str) -> Base:
    default, doubt = repo.default_branch, None
    for remote in repo.lost_heads():
        if default not in (branches := repo.branches_on(remote)):
            others = branches.keys() - {branch}
            default = others.pop() if len(others) == 1 else default
            doubt = (
                f"The default branch of {remote} is gone. Run `git remote set-head {remote} -a`."
            )
    if default and default == repo.head.branch and head == repo.head.commit:
        return Base(head, False, doubt)
    tips = repo.tips_of(default) if default else []
    if tracked := _tracked_default(repo, branch, default):
        name, tip = tracked
        if not tips:
            tips, doubt = [tip], f"No default branch is known, so {name} stands in. {_CHOOSE}"
        elif tip not in tips and _is_nearer(repo, head, tip, tips):
            # With no commit of its own, the branch may be a contributor's work, taken to review.
            if repo.is_ancestor(head, tip):
                doubt = f"The commits of {name} are included. {_CHOOSE}"
            else:
                doubt = f"The commits of {name} are left out, as that remote is tracked. {_CHOOSE}"
                tips.append(tip)
    names = {*repo.head.branches, *(name for _, name, _ in repo.remote_branches)}
    if not tips and len(names) > 1:
        doubt = doubt or f"No default branch is known, so no commit is shown. {_CHOOSE}"
    return _fork(repo, head, default, tips)._replace(doubt=doubt)


def _tracked_default(
    repo: Repository, branch: str | None, default: str | None
) -> tuple[str, str] | None:
    """Name and tip of the default branch on the remote that a branch tracks."""
    if (remote := repo.setting(f"branch.{branch}.remote")) not in repo.remotes or not remote:
        return None
    branches = repo.branches_on(remote)
    merged = (repo.setting(f"branch.{branch}.merge") or "").removeprefix("refs/heads/")
    names = repo.head_of(remote), default, repo.usual_among(branches), None if default else merged
    found = next((name for name in names if name in branches), None)
    return (f"{remote}/{found}", branches[found]) if found and found != branch else None


def _is_nearer(repo: Repository, head: str, tip: str, others: list[str]) -> bool:
    return repo.merge_base(head, tip, *others) != repo.merge_base(head, *others)


def _fork(repo: Repository, head: str, name: str | None, tips: list[str]) -> Base:
    if fork := repo.merge_base(head, *tips):
        return Base(fork, True)
    if repo.is_incomplete:
        raise NotFound(
            "no_base",
            f"this clone lacks the commit where the work left {name or 'the default branch'}",
            "Fetch that branch with its history, or choose a base: `git review start --base REV`.",
        )
    return Base(None, True) if tips else Base(head, False)


def last_pushed(repo: Repository, base: Base, head: str | None) -> tuple[str, str] | None:
    """If a base of HEAD leaves out unpushed commits: the remote's branch, and the last it has."""
    branch = repo.head.branch
    if base.forked or not head or not branch or head != repo.head.commit:
        return None
    remote = repo.setting(f"branch.{branch}.remote") or "origin"
    tip = repo.branches_on(remote).get(branch)
    fork = repo.merge_base(head, tip) if tip and tip != head else None
    return (f"{remote}/{branch}", fork) if fork and fork != head else None


def lasting_name(repo: Repository, revision: str) -> str:
    """How to store a base: another branch by name, so that it follows rebases; else by id."""
    commit = repo.commit(revision)
    ref = repo.full_ref_name(revision) or ""
    if ref.startswith(("refs/heads/", "refs/remotes/")) and ref.isprintable():
        name = ref.split("/", 2)[2]
        if name != repo.head.branch:
            return name
    return commit

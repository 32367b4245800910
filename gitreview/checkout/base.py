"""The commit that a review's changes are measured from."""

from typing import NamedTuple

from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound
from gitreview.model.state import ReviewState


class Base(NamedTuple):
    commit: str | None
    forked: bool
    """It is where the work left another branch. If not, it is HEAD and moves with each commit."""


def base_of(repo: Repository, review: ReviewState, head: str | None) -> Base:
    if head is None:
        return Base(None, False)
    default, tips = repo.default_branch, []
    if review.base:
        tips = [*filter(None, [repo.find_commit(review.base)]), *repo.tips_of(review.base)]
    # A chosen base that is gone has most often been merged into the default branch.
    if not tips and default:
        if default == repo.head.branch and head == repo.head.commit:
            return Base(head, False)
        tips = repo.tips_of(default)
    if fork := repo.merge_base(head, *tips):
        return Base(fork, True)
    if repo.is_incomplete:
        name = review.base or default or "the default branch"
        raise NotFound(
            "no_base",
            f"this clone lacks the commit where the work left {name}",
            "Fetch that branch with its history, or choose a base: `git review start --base REV`.",
        )
    return Base(None, True) if tips else Base(head, False)


def lasting_name(repo: Repository, revision: str) -> str:
    """How to store a base: another branch by name, so that it follows rebases; else by id."""
    commit = repo.commit(revision)
    ref = repo.full_ref_name(revision) or ""
    if ref.startswith(("refs/heads/", "refs/remotes/")) and ref.isprintable():
        name = ref.split("/", 2)[2]
        if name != repo.head.branch:
            return name
    return commit

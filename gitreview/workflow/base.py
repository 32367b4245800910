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
    if review.base:
        exact = repo.find_commit(review.base)
        name, tips = review.base, [*filter(None, [exact]), *repo.tips_of(review.base)]
    elif repo.default_branch in (None, repo.head.branch) and head == repo.head.commit:
        return Base(head, False)
    else:
        name = repo.default_branch or "HEAD"
        tips = repo.tips_of(name)
    if fork := repo.merge_base(head, *tips):
        return Base(fork, True)
    raise NotFound(
        "no_base",
        f"this clone has no commit that the review shares with '{name}'",
        "Get more history with `git fetch --unshallow`, or run `git review start --base REV`.",
    )


def lasting_name(repo: Repository, revision: str) -> str:
    """How to store a base: another branch by name, so that it follows rebases; else by id."""
    commit = repo.commit(revision)
    ref = repo.full_ref_name(revision) or ""
    if ref.startswith(("refs/heads/", "refs/remotes/")) and ref.isprintable():
        name = ref.split("/", 2)[2]
        if name != repo.head.branch:
            return name
    return commit

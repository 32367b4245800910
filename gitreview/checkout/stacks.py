"""Stacks: branches that were begun on one another, each with a review of its own."""

from collections.abc import Collection
from typing import NamedTuple

from gitreview.git.branches import log, reflog
from gitreview.store import queries
from gitreview.store.queries import Summary
from gitreview.store.store import Store


class Parent(NamedTuple):
    review: Summary
    fork: str
    """The last commit that is the parent's work."""


def parent_of(store: Store, branch: str, head: str, landed: Collection[str]) -> Parent | None:
    """The nearest requested branch that this one was begun on. `landed` are the target's tips."""
    repo = store.repo
    own = list(log.parents(repo, head, *landed))
    forks: dict[str, str] = {}
    for commit in reversed(own if queries.candidates(store, "commit", own) else ()):
        forks |= dict.fromkeys(queries.candidates(store, "commit", [commit]), commit)
    # The parent may have gone on before it was requested, so that no version ends at the fork.
    if (birth := reflog.birth_of(repo, branch)) in own and birth:
        for other in log.branches_with(repo, birth) - {branch}:
            # One that was begun there too, or later, is a sibling or a child.
            if reflog.birth_of(repo, other) not in own[: own.index(birth) + 1]:
                for id in queries.candidates(store, "branch", [other]):
                    forks.setdefault(id, birth)
    found = [
        Parent(review, forks[review.id])
        for review in queries.summaries(store, forks)
        if review.request
        and not review.request.is_pulled
        # What was merged into this branch, as into a `develop`, is part of its work.
        and (review.merged.commit not in own if review.merged else _may_be_below(review, branch))
    ]
    return min(found, key=lambda parent: own.index(parent.fork), default=None)


def _may_be_below(review: Summary, branch: str) -> bool:
    asked = review.request
    return review.phase == "open" and not (asked and branch in (asked.branch, asked.target))


def stacks(requested: Collection[Summary]) -> dict[str, list[str]]:
    """For each review in a stack, the names of its parents, itself and its children, in order."""
    by_id = {review.id: review for review in requested}
    lines = {}
    for review in requested:
        line = [review]
        while (request := line[0].request) and (parent := by_id.get(request.parent or "")):
            if parent in line:
                break
            line.insert(0, parent)
        lines[review.id] = line
    found: dict[str, dict[str, str]] = {}
    for line in sorted((line for line in lines.values() if len(line) > 1), key=len):
        for review in line:
            found.setdefault(review.id, {}).update((each.id, each.name) for each in line)
    return {id: list(names.values()) for id, names in found.items()}

"""Which review a command works on."""

import copy
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from gitreview.git.branches import reflog
from gitreview.model import limits, paths
from gitreview.model.errors import NotFound, RepositoryError
from gitreview.model.ids import review_id
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.workflow.core import privacy
from gitreview.workflow.core.context import Context


class Audience(NamedTuple):
    """The review that text was begun for, as it stood then."""

    review: ReviewState
    private: bool
    branches: frozenset[str | None]
    """Those that there were: any other was made while the text was typed."""
    chosen: str | None
    at: str | None
    """The commit that stood for the work tree."""


def audience(ctx: Context, review: ReviewState, at: str | None = None) -> Audience:
    review = open_or_next(ctx, review)
    branches = frozenset([None, ctx.repo.head.branch, *ctx.repo.head.branches])
    return Audience(review, privacy.is_private(ctx, review), branches, ctx.chosen, at)


def active(ctx: Context) -> ReviewState:
    """The chosen or active review, without its threads. It may be one that has yet to begin."""
    if ctx.chosen is None:
        return of_checkout(ctx)
    if review := find(ctx, ctx.chosen) or of_branch(ctx, ctx.chosen):
        # Once a branch has been begun again on top of its merged work, its name means the new one.
        later = [] if ctx.chosen in review.ids else later_work(ctx, review)
        if review.merged and any(ctx.repo.is_ancestor(review.merged.commit, tip) for tip in later):
            return not_begun(ctx, review.name)
        return review
    # A branch's review may be asked for before it has begun.
    is_branch = ctx.chosen == ctx.repo.head.branch or ctx.repo.tips_of(ctx.chosen)
    return not_begun(ctx, name_of(ctx.chosen)) if is_branch else named(ctx, ctx.chosen)


def for_new_work(ctx: Context) -> ReviewState:
    """The active review, or its next generation if it is closed."""
    return open_or_next(ctx, active(ctx))


def open_or_next(ctx: Context, review: ReviewState) -> ReviewState:
    return review if review.phase == "open" else not_begun(ctx, review.name)


def warn_if_merged(ctx: Context, meant: ReviewState, written_to: ReviewState) -> None:
    if meant.merged and written_to.name == meant.name and written_to.id not in meant.ids:
        ctx.warn(f"'{meant.name}' was merged, so this is in a new review of that name")


def continuing(ctx: Context, earlier: ReviewState) -> ReviewState:
    """Where new work for a review goes now, though it may have begun or ended since."""
    review = _current(ctx, earlier.id) or _by_name(ctx, earlier.name)
    if review is None and not earlier.created:
        return copy.copy(earlier)
    is_open = review is not None and review.phase == "open"
    return review if review and is_open else not_begun(ctx, (review or earlier).name)


def of_checkout(ctx: Context) -> ReviewState:
    head = ctx.repo.head
    if head.branch:
        return of_branch(ctx, head.branch) or not_begun(ctx, name_of(head.branch))
    name = f"detached-{(head.commit or '')[:7]}"
    found = _of_detached(ctx) or of_commit(ctx, head.commit) or find(ctx, name)
    return found or not_begun(ctx, name)


def _of_detached(ctx: Context) -> ReviewState | None:
    """The one chosen since HEAD left its branch, else that branch's, else the worktree's last."""
    repo, remembered = ctx.repo, ctx.memory.read()
    branch, move = reflog.departure(repo) or (None, None)
    last = _current(ctx, remembered.last)
    if last and remembered.chosen_after == (move or ""):
        return last
    home = repo.head.branches.get(branch or repo.default_branch or "")
    commit = repo.head.commit or ""
    # Code that only a privately reviewed branch holds is that review's, however HEAD came to it.
    if ctx.store.has_private_events and not (home and repo.is_ancestor(commit, home)):
        for other, tip in repo.head.branches.items():
            review = _current(ctx, repo.setting(f"branch.{other}.review"))
            if review and review.private and repo.is_ancestor(commit, tip):
                return review
    return _current(ctx, repo.setting(f"branch.{branch}.review")) or last


def of_commit(ctx: Context, commit: str | None) -> ReviewState | None:
    """The review of a branch whose tip this is: a CI job has never been on that branch."""
    tips = (*ctx.repo.head.branches.items(), *((b, c) for _, b, c in ctx.repo.remote_branches))
    reviews = (of_branch(ctx, branch) for branch, tip in tips if tip == commit)
    return next(filter(None, reviews), None)


def of_branch(ctx: Context, branch: str) -> ReviewState | None:
    """A branch that has other work than its merged review had starts afresh."""
    review = last_of_branch(ctx, branch)
    if review and review.merged and (tips := ctx.repo.tips_of(branch)):
        heads = [*filter(None, [review.merged.head]), *(each.head for each in review.versions)]
        if tips[0] not in heads and not any(ctx.repo.is_ancestor(tips[0], h) for h in heads):
            return None
    return review


def later_work(ctx: Context, review: ReviewState) -> list[str]:
    """Tips of a merged review's branch that are neither in that review nor in its target."""
    repo, request, merge = ctx.repo, review.request, review.merged
    if not (request and merge) or request.is_pulled:
        return []
    heads = (each.head for each in review.versions)
    known = [*filter(None, [merge.head]), *heads, *repo.tips_of(request.target)]
    tips = set(repo.tips_of(request.branch)) - set(known)
    return [tip for tip in tips if not any(repo.is_ancestor(tip, each) for each in known)]


def last_of_branch(ctx: Context, branch: str) -> ReviewState | None:
    if review := _current(ctx, ctx.repo.setting(f"branch.{branch}.review")):
        return review
    name = name_of(branch)
    own = _by_name(ctx, name)
    if own and own.phase == "open":
        return own
    # Another clone may have started a review under a name of its own on this branch. On the
    # default branch, where everyone works, that says nothing about what is reviewed here.
    started = _best(
        ctx, queries.candidates(ctx.store, "branch", [name]), lambda r: r.phase == "open"
    )
    return started if started and branch != ctx.repo.default_branch else own


def named(ctx: Context, name: str) -> ReviewState:
    if review := find(ctx, name):
        return review
    hint = "See `git review reviews`, or bring in others' reviews with `git review fetch`."
    remote, _, rest = name.partition("/")
    if rest and remote in ctx.repo.remotes:
        hint = f"Leave out the remote, and name it '{rest}'."
    raise NotFound("unknown_review", f"there is no review named '{name}'", hint)


def find(ctx: Context, name_or_id: str) -> ReviewState | None:
    text = os.fsencode(name_or_id).decode(errors="replace")
    return _by_name(ctx, text) or _by_id(ctx, text)


def not_begun(ctx: Context, name: str) -> ReviewState:
    """The review that the next write under this name begins."""
    taken = queries.candidates(ctx.store, "name", [name])
    generation = next(n for n in count(1) if review_id(name, n) not in taken)
    is_other_branch = ctx.chosen is not None and ctx.repo.tips_of(paths.to_native(name))
    id = review_id(name, generation)
    branch = paths.to_native(name) if is_other_branch else ctx.repo.head.branch
    review = ReviewState(id, frozenset([id]), name, generation, branch=branch and name_of(branch))
    return privacy.inheriting(ctx, review)


def with_threads(ctx: Context, review: ReviewState) -> ReviewState:
    if not review.created:
        return review
    return privacy.inheriting(ctx, queries.load_review(ctx.store, review.id))


def name_of(branch: str) -> str:
    return paths.from_bytes(os.fsencode(branch))[: limits.NAME_CHARS]


def activate(ctx: Context, review: ReviewState) -> None:
    """The user chose this review for the branch, or for as long as HEAD stays detached."""
    _tie(ctx, review)
    if ctx.repo.head.branch is None:
        with ctx.store.writing(), ctx.memory.editing() as state:
            state.chosen_after = (reflog.departure(ctx.repo) or ("", ""))[1]


def stay_on(ctx: Context, review: ReviewState) -> None:
    """After a write that is safely stored, keep its review active if the branch chose it.

    Only the user's own choice takes a branch from a private review to a shared one.
    """
    may_leave = review.private or not (ctx.store.has_private_events and of_checkout(ctx).private)
    if ctx.chosen is None and may_leave:
        with suppress(RepositoryError, OSError):
            _tie(ctx, review)


def _tie(ctx: Context, review: ReviewState) -> None:
    """Git carries the setting through a rename of the branch."""
    branch = ctx.repo.head.branch
    if branch and ctx.repo.setting(f"branch.{branch}.review") != review.id:
        ctx.repo.configure("--replace-all", f"branch.{branch}.review", review.id)
    remember(ctx, review)


def remember(ctx: Context, review: ReviewState) -> None:
    """Note the worktree's review, for when HEAD is detached."""
    if review.created and ctx.memory.read().last != review.id:
        with ctx.store.writing(), ctx.memory.editing() as state:
            state.last = review.id
            state.chosen_after = None if ctx.repo.head.branch else state.chosen_after


def _current(ctx: Context, remembered: str | None) -> ReviewState | None:
    """A remembered review or, once that has ended, its open successor."""
    if not remembered:
        return None
    review = _by_id(ctx, remembered) or find(ctx, remembered)
    if review is None and remembered.isascii():
        # To delete a private review is not to ask that the next comment be shared.
        gone = privacy.inheriting(ctx, queries.load_header(ctx.store, remembered))
        review = not_begun(ctx, gone.name) if gone.private else None
    if review is None or (review.created and review.phase == "open" and not review.merged):
        return review
    successor = _by_name(ctx, review.name)
    return successor if successor and successor.phase == "open" else review


def _by_name(ctx: Context, name: str) -> ReviewState | None:
    def is_called(review: ReviewState) -> bool:
        return name == review.name or (review.pull is not None and name == review.pull.name)

    return _best(ctx, queries.candidates(ctx.store, "name", [name]), is_called)


def _by_id(ctx: Context, id: str) -> ReviewState | None:
    if not id.isascii() or not ctx.store.query(lambda index: index.has_review(id)):
        return None
    review = queries.load_header(ctx.store, id)
    if review.phase != "open" or not review.created:
        review = queries.load_review(ctx.store, id)
    return privacy.inheriting(ctx, review) if review.phase != "deleted" and review.created else None


def _best(
    ctx: Context, ids: Collection[str], fits: Callable[[ReviewState], bool]
) -> ReviewState | None:
    """The newest open review that fits, else the newest closed one."""
    headers = filter(fits, (queries.load_header(ctx.store, id) for id in ids))
    ranked = sorted(headers, key=lambda r: (r.phase == "open", r.created, r.id), reverse=True)
    if ranked and ranked[0].phase == "open":
        return privacy.inheriting(ctx, ranked[0])
    return next(filter(None, (_by_id(ctx, header.id) for header in ranked)), None)

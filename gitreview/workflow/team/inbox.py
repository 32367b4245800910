"""What waits on the caller, in every review. It is read from summaries."""

from contextlib import suppress
from functools import cached_property

from gitreview.checkout import stacks
from gitreview.git.branches import log, switching
from gitreview.model import paths, views
from gitreview.model.errors import NotFound
from gitreview.model.state import RequestState
from gitreview.model.turns import BRANCH_AUTHOR, Turn, turns_of
from gitreview.store import queries
from gitreview.store.queries import Summary
from gitreview.workflow.core import remotes, reviewed
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.rules.syntax import BadPolicy
from gitreview.workflow.team import exchanging, landed, standing


def inbox(ctx: Context, everyone: bool, fetch: bool) -> views.Inbox:
    """Newest first. With `everyone`, also the requests that wait on others."""
    remote = remotes.home(ctx.repo)
    if fetch:
        exchanging.fetch_if_possible(ctx, remote)
    ctx.store.refresh()
    if not (fetch and remote):
        notice_merges(ctx)
    return as_recorded(ctx, everyone)


def notice_merges(ctx: Context) -> list[str]:
    """Close the reviews that git alone has merged. Returns their names."""
    return landed.close_landed(ctx, remotes.home(ctx.repo))


def as_recorded(ctx: Context, everyone: bool) -> views.Inbox:
    """It writes nothing."""
    remote = remotes.home(ctx.repo)
    reviews = [review for review in queries.summaries(ctx.store) if review.phase == "open"]
    stacked = stacks.stacks([r for r in reviews if r.request and not r.merged])
    reader, checkouts = _Reader(ctx), switching.checkouts(ctx.repo)
    items = []
    for review in reviews:
        turns = reader.turns(review)
        request = None if review.merged else review.request
        reason = reader.reason(review, request, turns)
        is_mine = reason is not None
        if everyone and request and not reason:
            reason = _by_policy(
                ctx, review, request, _reason_of_author(review, request, False), False
            )
            reason = reason or _reason_of_anyone(request)
        if reason:
            asked = review.request
            branch = asked.branch if asked else review.branch
            worktree = checkouts.get(paths.to_native(branch or ""))
            item = views.InboxItem(
                review=review.name,
                title=asked.title if asked else review.name,
                author=asked.author.name if asked else None,
                reason=reason,
                threads=list(dict.fromkeys(turn.thread for turn in turns if turn.thread)),
                branch=branch,
                worktree=str(worktree) if worktree and worktree.is_dir() else None,
                updated_at=review.updated,
                stack=stacked.get(review.id, []),
                mine=is_mine,
                id=review.id,
            )
            items.append(item)
    return views.Inbox(
        _in_order(items), bool(remote and exchanging.has_unpushed_requests(ctx, remote))
    )


def _in_order(items: list[views.InboxItem]) -> list[views.InboxItem]:
    """A stack stays together, in the order in which it is read and lands."""
    latest: dict[str, str] = {}
    for item in items:
        if item.stack:
            latest[item.stack[0]] = max(latest.get(item.stack[0], ""), item.updated_at)

    def place(item: views.InboxItem) -> tuple[bool, str, int]:
        if item.review not in item.stack:
            return item.mine, item.updated_at, 0
        return item.mine, latest[item.stack[0]], -item.stack.index(item.review)

    return sorted(items, key=place, reverse=True)


class _Reader:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._person = ctx.author.person

    @cached_property
    def _own_branches(self) -> set[str]:
        return log.branches_by(self._ctx.repo, self._person)

    def turns(self, review: Summary) -> list[Turn]:
        if not (turns := review.turns()):
            return []
        wrote_it = review.request is None and review.branch in self._own_branches
        names = *(self._ctx.emails if review.request else ()), *[BRANCH_AUTHOR] * wrote_it
        return turns_of(self._ctx.author, turns, *names)

    def reason(
        self, review: Summary, request: RequestState | None, turns: list[Turn]
    ) -> views.Reason | None:
        has_turns = bool(turns)
        if request is None:
            return "replies" if has_turns else None
        if request.author.person in self._ctx.emails:
            reason = _reason_of_author(review, request, has_turns)
            if reason == "ready_to_merge" and _has_moved_past_approval(self._ctx, review, request):
                reason = "replies" if has_turns else None
            return _by_policy(self._ctx, review, request, reason, has_turns)
        mine = (each for each in request.reviewers if each.person in self._ctx.emails)
        me = max(mine, key=lambda r: (r.state != "pending", r.has_seen_latest), default=None)
        is_asked = not request.asked or not self._ctx.emails.isdisjoint(request.asked)
        has_answered = me is not None and me.state != "pending"
        if me and has_answered and not me.has_seen_latest and (is_asked or me.state != "commented"):
            return "rereview"
        if is_asked and not has_answered and not any(turn.thread for turn in turns):
            return "review_requested"
        return "replies" if has_turns else None


def _reason_of_author(
    review: Summary, request: RequestState, has_turns: bool
) -> views.Reason | None:
    """A veto of an earlier version waits on its giver, who has been asked to look again."""
    states = {each.state for each in request.reviewers if each.has_seen_latest}
    if "changes_requested" in states:
        return "changes_requested"
    if "approved" in states and not review.is_held_up:
        return "ready_to_merge"
    return "replies" if has_turns else None


def _has_moved_past_approval(ctx: Context, review: Summary, request: RequestState) -> bool:
    """A summary knows only what was requested, and `merge` judges what was pushed since."""
    pushed = {tip for _, name, tip in ctx.repo.remote_branches if name == request.branch}
    tips = pushed if ctx.repo.remotes else set(ctx.repo.tips_of(request.branch))
    if request.is_pulled or tips <= {request.head}:
        return False
    with suppress(NotFound):
        state = queries.load_header(ctx.store, review.id)
        return not standing.approvals_of(ctx, state, reviewed.head_of(ctx, state))
    return False


def _by_policy(
    ctx: Context,
    review: Summary,
    request: RequestState,
    reason: views.Reason | None,
    has_turns: bool,
) -> views.Reason | None:
    """Where the target has a policy, that says what is ready. Only then is a review folded."""
    with suppress(BadPolicy, NotFound):
        repo = ctx.repo
        target = policies.protection(repo, request.target, policies.tip_of(repo, request.target))
        is_approved = any(each.state in ("approved", "stale") for each in request.reviewers)
        if target and (is_approved or target.rules.self_approval):
            state = queries.load_header(ctx.store, review.id)
            decision = standing.by_policy(ctx, state, reviewed.head_of(ctx, state))
            if decision and not decision.reasons:
                return "ready_to_merge"
            if reason == "ready_to_merge":
                return "replies" if has_turns else None
    return reason


def _reason_of_anyone(request: RequestState) -> views.Reason:
    answered = [each for each in request.reviewers if each.state != "pending"]
    if not answered:
        return "review_requested"
    return "replies" if all(each.has_seen_latest for each in answered) else "rereview"

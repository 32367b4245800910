"""A page together with how its review stands: who waits, and what the remote has yet to get."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gitreview.model import views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound
from gitreview.service import page
from gitreview.service import use_cases as use
from gitreview.service.browser import worktrees
from gitreview.service.page import Page
from gitreview.service.service import Service
from gitreview.store import claims, exchange, queries, waiters
from gitreview.workflow.core import active, lookup, remotes, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import policies


class Standing(NamedTuple):
    remote: str | None
    unpushed: frozenset[str]
    """Ids of the shared comments and rounds that the remote lacked when it was last seen."""
    waiting: list[str]
    """The agents that are blocked in `wait` on this review."""
    working: dict[str, str]
    """By thread, the agent that has claimed it."""
    elsewhere: Path | None
    """A worktree that has the branch, if the page was not read in it."""


class Moment(NamedTuple):
    page: Page
    status: views.Status
    standing: Standing


class Listed(NamedTuple):
    review: views.Review
    branch: str | None
    updated_at: str


def pinned(service: Service, review: str) -> Service:
    """For this review, whatever is checked out later. While it is the active one, it acts so."""

    def choose(ctx: Context) -> None:
        if active.active(ctx).id == active.of_checkout(ctx).id:
            ctx.chosen = None

    return Service(service.session.on(review).preparing(choose))


def read(
    service: Service, wanted: Comparison, opened: Collection[str], earlier: Page | None
) -> Moment:
    shown = page.read(
        service, service.session.read(_on_its_branch, wanted), opened=opened, earlier=earlier
    )
    service = service.on(shown.audience.chosen)
    return Moment(shown, service.status(), standing(service, shown))


def standing(service: Service, shown: Page) -> Standing:
    with service.session.reading() as ctx:
        remote, folder, review = _remote(ctx), ctx.store.folder, shown.review
        agents = {w.agent for w in waiters.read(folder) if w.agent and w.review == review}
        working = {id: claim.agent for id, claim in claims.read(folder).items() if claim.agent}
        elsewhere = worktrees.other_with_the_branch(ctx)
        return Standing(remote, _unpushed(ctx, remote, shown), sorted(agents), working, elsewhere)


def remote_of(service: Service) -> str | None:
    with service.session.context() as ctx:
        return _remote(ctx)


def listing(service: Service) -> list[Listed]:
    """Every review, the one that last had news first."""
    with service.session.reading() as ctx:
        current = active.of_checkout(ctx).id
        found = sorted(queries.summaries(ctx.store), key=lambda s: s.updated, reverse=True)
    return [Listed(to_view.review(s, s.id == current), s.branch, s.updated) for s in found]


def inbox(service: Service) -> list[views.InboxItem]:
    return service.session.read(use.inbox.as_recorded, False).items


def notice_merges(service: Service) -> list[str]:
    return service.session.read(use.inbox.notice_merges)


def has_policy(service: Service) -> bool:
    """Whether a policy protects the branch that the review would land on."""
    with service.session.reading() as ctx:
        return policies.destination(ctx, active.active(ctx).request) is not None


def home_of(service: Service, thread: str) -> tuple[str, str]:
    """The id of a thread's review, and its own in full."""
    found = service.session.read(lookup.thread, thread)
    return found.review, found.id


def _on_its_branch(ctx: Context, wanted: Comparison) -> Comparison:
    """The work tree says nothing of another branch's review, even one that has no request."""
    if ctx.chosen is None or wanted.at or wanted.staged or wanted.versions:
        return wanted
    review = active.active(ctx)
    branch = review.branch if review.request is None else None
    tips = ctx.repo.tips_of(branch) if branch and branch != ctx.repo.head.branch else []
    return replace(wanted, at=tips[0]) if tips else wanted


def _remote(ctx: Context) -> str | None:
    try:
        return remotes.choose(ctx.repo, None, pushing=True)
    except NotFound:
        return None


def _unpushed(ctx: Context, remote: str | None, shown: Page) -> frozenset[str]:
    store = ctx.store
    if remote is None or (ours := exchange.unpushed_ids(store, remote)) == set():
        return frozenset()
    entries = queries.review_entries(store, shown.review)
    # A page also shows some threads of other reviews, such as a later one of the same name.
    own = {getattr(entry.event, "thread", None) for entry in entries}
    if guests := {thread.id for thread in shown.threads} - own:
        entries = [*entries, *queries.thread_entries(store, guests)]
    events = (e.event for e in entries if not e.private and (ours is None or e.id in ours))
    named = (getattr(event, "comment", None) or getattr(event, "round", None) for event in events)
    return frozenset(filter(None, named))

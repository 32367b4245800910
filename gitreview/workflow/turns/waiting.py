"""Block until there is something for the caller to do."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

from gitreview.model import views
from gitreview.model.errors import InvalidInput, ReviewError
from gitreview.model.state import Party
from gitreview.store import claims
from gitreview.store.folder import Folder
from gitreview.store.waiters import Presence, Waiter
from gitreview.workflow.core import remotes, to_view
from gitreview.workflow.session import Session
from gitreview.workflow.team import exchanging, inbox
from gitreview.workflow.threads import reading
from gitreview.workflow.turns import claiming
from gitreview.workflow.turns.news import take

_FIRST_FETCH_GAP, _LONGEST_FETCH_GAP = 2.0, 15.0


def wait(
    session: Session,
    party: Party,
    timeout: float | None,
    *,
    remote: str | None = None,
    cancelled: threading.Event | None = None,
) -> views.News:
    """With no news by the timeout, the result has `timed_out` set. It holds no lock meanwhile."""
    if party not in ("author", "reviewer") or not (timeout or 0) >= 0:
        raise InvalidInput(
            "bad_options", "cannot wait in that way", "Wait as author or reviewer, for 0 s or more."
        )
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    cancelled = cancelled or threading.Event()
    watcher, lookout = session.watch(), _Lookout(party)

    if remote and timeout == 0:
        _fetch(session, remote)
    news = lookout.look(session)
    is_far = remote and news.timed_out and timeout != 0
    presence = Presence(Folder(session.repo.common_dir))

    def is_over() -> bool:
        if time.monotonic() >= deadline or cancelled.is_set():
            return True
        presence.renew(lookout.waiter)
        return False

    with closing(presence), _fetching(session, remote) if remote and is_far else nullcontext():
        while news.timed_out and not is_over():
            if (
                watcher.wait(lambda: is_over() or time.time() > lookout.next_expiry)
                or not is_over()
            ):
                news = lookout.look(session)
    return news


def wait_for_inbox(session: Session, timeout: float | None, remote: str | None) -> views.Inbox:
    """Like the inbox itself, it fetches wherever there is a remote."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    watcher, remote = session.watch(), remote or remotes.home(session.repo)
    if remote:
        session.read(exchanging.fetch_if_possible, remote)
    found = session.read(inbox.inbox, False, False)
    is_far = remote and not found.items and timeout != 0
    with _fetching(session, remote) if remote and is_far else nullcontext():
        while not found.items and watcher.wait(lambda: time.monotonic() >= deadline):
            found = session.read(inbox.inbox, False, False)
            if time.monotonic() >= deadline:
                break
    return views.Inbox(found.items, found.unpushed, timed_out=not found.items)


class _Lookout:
    def __init__(self, party: Party) -> None:
        self._party = party
        self._told: set[str] = set()
        self.waiter = Waiter(None, "")
        self.next_expiry = math.inf
        """When a claim ends, and may leave a thread to the caller."""

    def look(self, session: Session) -> views.News:
        """A claimed thread ends no wait, not even its holder's, since `next` would not give it."""
        with session.reading() as ctx:
            review = reading.review_to_read(ctx)
            self.waiter = Waiter(ctx.caller.agent, review.id)
            free = claiming.awaiting(ctx, review, self._party, with_own_claims=False)
            threads = to_view.threads(ctx, free)
            rounds, has_closed = take(ctx, review, self._told)
            expiries = (claim.expires for claim in claims.read(ctx.store.folder).values())
            self.next_expiry = min(expiries, default=math.inf)
        verdicts = [to_view.round(round) for round in rounds if self._party == "author"]
        return views.News(
            version=reading.JSON_VERSION,
            name=review.name,
            created_at=review.created,
            threads=threads,
            state=review.phase,
            verdicts=verdicts,
            timed_out=not (threads or verdicts or has_closed),
        )


def _fetch(session: Session, remote: str) -> None:
    with session.context() as ctx:
        exchanging.fetch(ctx, remote)


@contextmanager
def _fetching(session: Session, remote: str) -> Iterator[None]:
    """Fetch in the background, less and less often, so that a slow remote delays nothing."""
    done = threading.Event()

    def keep_fetching() -> None:
        gap, complaint = _FIRST_FETCH_GAP, None
        while True:
            try:
                _fetch(session, remote)
                complaint = None
            except ReviewError as error:
                if error.message != complaint and not done.is_set():
                    session.options.warn(f"{error.message}; trying again")
                complaint = error.message
            if done.wait(gap):
                return
            gap = min(gap * 1.25, _LONGEST_FETCH_GAP)

    threading.Thread(target=keep_fetching, daemon=True).start()
    try:
        yield
    finally:
        done.set()

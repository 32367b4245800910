"""Fetch and push events."""

from collections.abc import Callable

from gitreview.git import remote as network
from gitreview.git.refs import swap_refs
from gitreview.git.retrying import attempts
from gitreview.model.errors import RemoteError
from gitreview.model.views import Exchange
from gitreview.store.index.database import Index
from gitreview.store.store import Store

_DEADLINE_SECONDS = 120
# A server that is still applying another clone's push declines ours before its tip has moved.
_RACE_WORDS = (b"cannot lock", b"failed to update ref", b"failed to lock", b"already exists")
_RACE_ATTEMPTS = 3


def fetch(store: Store, remote: str) -> Exchange:
    download(store, remote)
    return take_in(store, remote)


def download(store: Store, remote: str) -> None:
    """Move our copy of the remote's ref, and no other."""
    network.fetch(store.repo, remote, store.log.refspec(remote))


def take_in(store: Store, remote: str) -> Exchange:
    with store.writing(except_remote=remote):
        return Exchange(remote, received=store.absorb(remote), sent=0)


def push(store: Store, remote: str, *, dry_run: bool = False) -> Exchange:
    """Put one commit on the remote's tip."""
    received = sent = 0

    def prepare(theirs: str | None) -> network.Update | None:
        nonlocal received, sent
        received += store.absorb(remote) if dry_run else store.squash_onto(remote)
        ours, sent = store.tips.ref, unpushed(store, remote)
        return network.Update(ours) if ours and ours != theirs and not dry_run else None

    _send(store, remote, prepare)
    if sent and not dry_run:
        # Else the next command has to find out that the remote's new tip brings nothing.
        received += take_in(store, remote).received
    return Exchange(remote, received, sent, dry_run)


def rewrite(store: Store, remote: str, on_news: Callable[[], None]) -> None:
    """Replace a remote's history with one commit that has all but the purged events.

    The lease sees to it that what someone pushes meanwhile is fetched and kept. `on_news` is
    called under the lock when events have come, as they may need purging too.
    """

    def prepare(theirs: str | None) -> network.Update | None:
        if store.absorb(remote):
            on_news()
        if store.tips.ref is None:
            return None
        flat = store.log.notes.flattened(store.tips.ref, None, store.query(Index.purged))
        return network.Update(flat, replacing=theirs or "")

    _send(store, remote, prepare)
    with store.writing(except_remote=remote):
        store.squash_onto(remote)


def _send(
    store: Store, remote: str, prepare: Callable[[str | None], network.Update | None]
) -> None:
    """Push what is prepared, under the lock, for the remote's tip. Again while that tip moves."""
    repo, log, tracking = store.repo, store.log, store.log.tracking_ref(remote)
    # The tip to build on is that of the repository which takes the push.
    source = repo.setting(f"remote.{remote}.pushurl") or remote
    theirs: str | None = None
    result, stalled = None, 0
    for _ in attempts(_DEADLINE_SECONDS, longest_pause=2.0):
        network.fetch(repo, source, log.refspec(remote))
        with store.writing(except_remote=remote):
            earlier, theirs = theirs, store.tips.remotes.get(remote)
            if result:
                stalled = stalled + 1 if theirs == earlier else 0
                raced = any(word in result.stdout + result.stderr for word in _RACE_WORDS)
                if stalled > (_RACE_ATTEMPTS if raced else 0):
                    raise network.declined(remote, result)
            if (update := prepare(theirs)) is None:
                return
        result = network.push(repo, remote, log.ref, tracking, update)
        if not result.returncode:
            known = update.commit, theirs or ""
            # Git has moved the tracking ref already where the remote is enrolled.
            if (tracked := log.tips(known).remotes.get(remote)) != update.commit:
                swap_refs(repo.git, repo.common_dir, {tracking: (tracked, update.commit)})
            return
    raise RemoteError(
        "remote_busy",
        f"'{remote}' kept changing for {_DEADLINE_SECONDS} seconds",
        "Push again later. Your comments are safe in this clone.",
    )


def unpushed(store: Store, remote: str) -> int:
    """How many of our events the remote lacked when it was last fetched or pushed to."""
    if (ids := unpushed_ids(store, remote)) is None:
        counts = store.query(Index.counts)
        return sum(count for kind, count in counts.items() if kind != "private")
    return len(ids)


def unpushed_ids(store: Store, remote: str) -> set[str] | None:
    """None if the remote is not known to have any, so that it lacks them all."""
    theirs = store.tips.remotes.get(remote)
    return store.log.notes.compare(theirs, store.tips.ref)[1].events if theirs else None

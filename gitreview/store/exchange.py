"""Fetch and push events."""

import random
import time

from gitreview.git import remote as network
from gitreview.git.refs import is_lock_contention, remove_stale_locks
from gitreview.model.errors import RemoteError
from gitreview.model.views import Exchange
from gitreview.store.store import Store

_DEADLINE_SECONDS = 120
_FETCH_ATTEMPTS = 20
# A server that is still applying another clone's push declines ours before its tip has moved.
RACE_WORDS = (b"cannot lock", b"failed to update ref", b"failed to lock", b"already exists")
_RACE_ATTEMPTS = 3


def fetch(store: Store, remote: str) -> Exchange:
    download(store, remote)
    with store.writing(except_remote=remote):
        return Exchange(remote, received=store.absorb(remote), sent=0)


def push(store: Store, remote: str, *, dry_run: bool = False) -> Exchange:
    """Put one commit on the remote's tip, again for as long as that tip keeps moving."""
    deadline = time.monotonic() + _DEADLINE_SECONDS
    received = attempts = stalled = 0
    # The tip to build on is that of the repository which takes the push.
    source = store.repo.setting(f"remote.{remote}.pushurl")
    download(store, remote, source)
    while True:
        with store.writing(except_remote=remote):
            received += store.absorb(remote, squash=not dry_run)
            ours, theirs = store.tips.ref, store.tips.remotes.get(remote)
        sent = unpushed(store, remote)
        if dry_run or ours is None or ours == theirs:
            return Exchange(remote, received, sent, dry_run)
        result = network.push(store.repo, remote, ours, store.log.ref)
        if not result.returncode:
            # Git has moved the tracking ref already where the remote is enrolled.
            store.repo.git.attempt("update-ref", store.log.tracking_ref(remote), ours)
            return Exchange(remote, received, sent)

        attempts += 1
        time.sleep(random.uniform(0, min(2.0, 0.05 * 2**attempts)))
        download(store, remote, source)
        moved = store.log.tips().remotes.get(remote) != theirs
        stalled = 0 if moved else stalled + 1
        raced = any(word in result.stdout + result.stderr for word in RACE_WORDS)
        if stalled > (_RACE_ATTEMPTS if raced else 0):
            raise network.declined(remote, result)
        if time.monotonic() > deadline:
            raise RemoteError(
                "remote_busy",
                f"'{remote}' kept changing for {_DEADLINE_SECONDS} seconds",
                "Push again later. Your comments are safe in this clone.",
            )


def unpushed(store: Store, remote: str) -> int:
    """How many of our events the remote lacked when it was last fetched or pushed to."""
    theirs = store.tips.remotes.get(remote)
    if theirs is None:
        counts = store.query(lambda index: index.counts())
        return sum(count for kind, count in counts.items() if kind != "private")
    return len(store.log.notes.compare(store.tips.ref, theirs)[0].events)


def download(store: Store, remote: str, url: str | None = None) -> None:
    for _ in range(_FETCH_ATTEMPTS):
        result = network.fetch(store.repo, url or remote, store.log.refspec(remote))
        if not result.returncode:
            return
        if not (is_lock_contention(result.stderr) or b"cannot lock ref" in result.stderr):
            break
        remove_stale_locks(store.repo.common_dir, [store.log.tracking_ref(remote)])
        time.sleep(random.uniform(0.1, 0.4))
    raise network.unreachable(remote, result)

"""After a purge, leave no copy of the purged events in this clone's history, or in a remote's."""

from collections.abc import Callable
from typing import NamedTuple

from gitreview.git import erasing
from gitreview.git import remote as network
from gitreview.git.objects import Objects
from gitreview.git.refs import swap_refs
from gitreview.store import exchange
from gitreview.store.index.database import Index
from gitreview.store.store import Store

_ATTEMPTS = 5
_RACES = (b"stale info", *exchange.RACE_WORDS)


class Traces(NamedTuple):
    remotes: list[str]
    """Those whose history had the events when it was last seen."""
    is_here: bool
    """This clone still has them."""


def erase(store: Store) -> Traces:
    """Inside `store.writing()`. It covers every purge so far, and so finishes one cut short."""
    repo, log = store.repo, store.log
    # Anyone may write a purge, and name any object in it. Only events are ours to destroy.
    named = log.notes.purgeable(store.query(Index.purged))
    logs = [log.notes, *([store.private.notes] if store.private.exists else [])]
    ids = {id for id in named for notes in logs if not isinstance(notes.read(id), str)}
    tips = store.tips
    holders = [name for name, tip in tips.remotes.items() if erasing.reachable(repo.git, ids, tip)]
    if tips.ref and erasing.reachable(repo.git, ids, tips.ref):
        # On a remote's tip where we were on it before, so that plain `git push` still works.
        bases = (tip for tip in tips.remotes.values() if repo.is_ancestor(tip, tips.ref or ""))
        base = next(bases, None)
        store.replace_history(lambda ours: log.notes.flattened(ours, base, ids))
    store.replace_private_history(ids)
    erasing.expire_reflogs(repo.git, [log.ref, log.kept_ref, *map(log.tracking_ref, tips.remotes)])
    present = set(filter(repo.objects.has, ids))
    if present:
        loose = present - erasing.reachable(repo.git, present, *erasing.EVERYWHERE)
        erasing.erase(repo.git, repo.objects_dir, loose)
    folders = [repo.objects_dir]
    if private := set(filter(store.private.has, ids)):
        folders.append(store.private.path / "objects")
        erasing.erase(store.private.git, folders[-1], private)
    # Opened anew, since libgit2 goes on reading a pack that has been deleted.
    left = Objects(*folders)
    return Traces(holders, any(map(left.has, present | private)))


def rewrite_remote(store: Store, remote: str, on_news: Callable[[], None]) -> None:
    """Replace a remote's history with one commit that has all but the purged events.

    The lease sees to it that what someone pushes meanwhile is fetched and kept. `on_news` is
    called under the lock when events have come, as they may need purging too.
    """
    for attempt in range(1, _ATTEMPTS + 1):
        exchange.download(store, remote, store.repo.setting(f"remote.{remote}.pushurl"))
        with store.writing(except_remote=remote):
            if store.absorb(remote):
                on_news()
            theirs, purged = store.tips.remotes.get(remote), store.query(Index.purged)
            if store.tips.ref is None:
                return
            new = store.log.notes.flattened(store.tips.ref, None, purged)
        result = network.push(store.repo, remote, new, store.log.ref, replacing=theirs or "")
        if not result.returncode:
            with store.writing(except_remote=remote):
                move = {store.log.tracking_ref(remote): (store.tips.remotes.get(remote), new)}
                swap_refs(store.repo.git, store.repo.common_dir, move)
            with store.writing(except_remote=remote):
                store.absorb(remote, squash=True)
            return
        if attempt == _ATTEMPTS or not any(word in result.stdout for word in _RACES):
            raise network.declined(remote, result)

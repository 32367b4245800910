"""After a purge, leave no copy of the purged events in this clone's history."""

from typing import NamedTuple

from gitreview.git import erasing
from gitreview.store.index.database import Index
from gitreview.store.store import Store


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
    refs = [log.ref, log.kept_ref, *map(log.tracking_ref, tips.remotes)]
    erasing.expire_reflogs(repo.git, repo.common_dir, refs)
    if present := set(filter(repo.objects.has, ids)):
        unused = present - erasing.reachable(repo.git, present, *erasing.EVERYWHERE)
        erasing.erase(repo.git, repo.common_dir, repo.objects_dir, unused)
    folders = [repo.objects_dir]
    if private := set(filter(store.private.has, ids)):
        folders.append(store.private.path / "objects")
        erasing.erase(store.private.git, store.private.path, folders[-1], private)
    # Opened anew, since libgit2 goes on reading a pack that has been deleted.
    left = list(map(repo.objects_in, folders))
    return Traces(holders, any(objects.has(id) for objects in left for id in present | private))

"""Copies of files in the private store: which are worth keeping, their size, and dropping them."""

from collections.abc import Collection, Iterable
from itertools import chain

from gitreview.git import erasing
from gitreview.model import limits
from gitreview.model.text import is_binary
from gitreview.store.store import Store

LARGEST_UNCOMMITTED = 8 * limits.MIB
LARGEST_COMMITTED = limits.MIB
MOST_AT_ONCE = 32 * limits.MIB


def worth_keeping(uncommitted: Iterable[bytes], committed: Iterable[bytes]) -> list[bytes]:
    """What git does not have, then text that it would lose to an amend or a rebase."""
    kept, room = [], MOST_AT_ONCE
    only_here = (data for data in uncommitted if len(data) <= LARGEST_UNCOMMITTED)
    for data in chain(only_here, filter(_is_small_text, committed)):
        if len(data) <= room:
            kept.append(data)
            room -= len(data)
    return kept


def _is_small_text(data: bytes) -> bool:
    return len(data) <= LARGEST_COMMITTED and not is_binary(data)


def sizes(store: Store) -> dict[str, int]:
    """The bytes on disk of each copy. No ref leads to one."""
    return erasing.unreachable_blobs(store.private.git) if store.private.exists else {}


def prune(store: Store, needed: Collection[str]) -> int:
    """Inside `store.writing()`, drop all but the needed copies. Returns the bytes freed."""
    private, stored = store.private, sizes(store)
    bulky = {
        id
        for id in stored.keys() & needed
        if (private.notes.objects.size(id) or 0) > LARGEST_COMMITTED
        or not _is_small_text(private.blob(id) or b"")
    }
    committed = erasing.reachable(store.repo.git, bulky, "--all") if bulky else set()
    # An event stays even if no ref leads to it, as after damage to the ref.
    unwanted = {
        id for id in (stored.keys() - needed) | committed if isinstance(private.notes.read(id), str)
    }
    erasing.erase(private.git, private.path, private.path / "objects", unwanted)
    return sum(stored[id] for id in unwanted)

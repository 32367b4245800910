"""Find where anchors are now, searching only for what the cache does not know."""

import hashlib
from collections.abc import Collection

import msgspec

from gitreview.anchor.types import Mark, Placement
from gitreview.checkout.files import Checkout, CommitFiles
from gitreview.git.remote import fetch_missing
from gitreview.model.events import Anchor
from gitreview.model.text import Excerpt
from gitreview.store import placement_cache


def place(
    checkout: Checkout, files: CommitFiles, anchors: Collection[Anchor]
) -> dict[Anchor, Placement]:
    files.download({anchor.path for anchor in anchors})
    found = {a: Placement("exact", a.path, a.lines) for a in anchors if _is_untouched(files, a)}
    if pending := [anchor for anchor in anchors if anchor not in found]:
        found |= _search(checkout, files, pending)
    return found


def _is_untouched(files: CommitFiles, anchor: Anchor) -> bool:
    if anchor.lines is None:
        return files.size(anchor.path) is not None
    if (blob := files.id_of(anchor.path)) is None:
        return False
    start, end = anchor.lines
    lines = files.lines(anchor.path)
    return (
        blob == anchor.blob
        and end <= len(lines)
        and "\n".join(lines[start - 1 : end]) == anchor.snapshot
    )


def _search(
    checkout: Checkout, files: CommitFiles, anchors: Collection[Anchor]
) -> dict[Anchor, Placement]:
    from gitreview.anchor import tracker

    objects = checkout.repo.objects

    def has_blob(anchor: Anchor) -> bool:
        return bool(
            anchor.blob and (objects.has(anchor.blob) or checkout.store.private.has(anchor.blob))
        )

    # Without its blob, a thread goes by the file in its commit, which a partial clone can get.
    committed = {a: files.blob_in(a.commit, a.path) for a in anchors if not has_blob(a)}
    fetch_missing(checkout.repo, set(filter(None, committed.values())))

    def key(anchor: Anchor) -> str:
        known = (
            has_blob(anchor),
            *(bool(id and objects.has(id)) for id in (anchor.commit, committed.get(anchor))),
        )
        facts = tracker.VERSION, anchor, files.id_of(anchor.path), known
        return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:32]

    keys = {anchor: key(anchor) for anchor in anchors}
    cached = placement_cache.recall(checkout.store.folder, keys.values())
    follower = tracker.Tracker(files)
    found, fresh = {}, {}
    for anchor, name in keys.items():
        placement, state = cached.get(name, (None, None))
        if placement is None or (state is not None and state != files.state):
            excerpt = Excerpt(anchor.snapshot, anchor.before, anchor.after, anchor.digest)
            placement = follower.locate(
                Mark(
                    anchor.path, anchor.lines, excerpt, anchor.blob, anchor.commit, anchor.landmarks
                )
            )
            fresh[name] = placement, files.state if placement.searched else None
        found[anchor] = placement
    placement_cache.remember(checkout.store.folder, fresh)
    return found

"""Take chosen objects off the disk.

`git gc --prune=now` would do it too, and take the user's dropped stashes and lost commits along.
"""

from collections.abc import Collection, Iterable
from pathlib import Path

from gitreview.git.process import DURABLE, Git

# The index goes last: by it, the next run finds a pack whose removal was cut short.
_PACK_PARTS = (".pack", ".rev", ".bitmap", ".mtimes", ".promisor", ".idx")
EVERYWHERE = ("--all", "--reflog", "--indexed-objects")


def reachable(git: Git, ids: Collection[str], *starts: str) -> set[str]:
    """Those of the objects that are anywhere in the history of these revisions."""
    wanted = {id.encode() for id in ids}
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", *starts, "--")
    return {id.decode() for id in git.records(*listing, end=b"\n") if id in wanted}


def expire_reflogs(git: Git, refs: Iterable[str]) -> None:
    for ref in refs:
        git.attempt("reflog", "expire", "--expire=all", "--expire-unreachable=all", ref)


def erase(git: Git, folder: Path, ids: Collection[str]) -> None:
    """Remove objects to which nothing leads. A pack that holds one is written again without it."""
    for id in ids:
        (folder / id[:2] / id[2:]).unlink(missing_ok=True)
    unwanted = {id.encode() for id in ids}
    for index in sorted(folder.glob("pack/*.idx")) if ids else ():
        held = git.run("show-index", stdin=index.read_bytes()).split()[1::3]
        if unwanted.intersection(held) and not index.with_suffix(".keep").exists():
            _repack(git, index, [id for id in held if id not in unwanted])


def _repack(git: Git, index: Path, kept: list[bytes]) -> None:
    if kept and index.with_suffix(".pack").exists():
        options = ("--quiet", "--delta-base-offset", str(index.with_name("pack")))
        names = git.run(*DURABLE, "pack-objects", *options, stdin=b"\n".join(kept) + b"\n")
        for name in names.decode().split() if index.with_suffix(".promisor").exists() else ():
            index.with_name(f"pack-{name}.promisor").touch()
    # It names the pack that is about to go. Git does without it until it next makes one.
    for file in (*index.parent.glob("multi-pack-index*"), *index.parent.glob("multi-pack-*/*")):
        if file.is_file():
            file.unlink()
    for suffix in _PACK_PARTS:
        index.with_suffix(suffix).unlink(missing_ok=True)
    if (index.parents[1] / "info" / "packs").exists():
        git.attempt("update-server-info")

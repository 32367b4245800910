"""Take chosen objects off the disk.

`git gc --prune=now` would do it too, and take the user's dropped stashes and lost commits along.
"""

import os
import platform
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gitreview.git import locks
from gitreview.git.process import DURABLE, Git
from gitreview.git.retrying import attempts
from gitreview.model.errors import RepositoryError

# The index goes last: by it, the next run finds a pack whose removal was cut short.
_PACK_PARTS = (".pack", ".rev", ".bitmap", ".mtimes", ".promisor", ".idx")
EVERYWHERE = ("--all", "--reflog", "--indexed-objects")


def reachable(git: Git, ids: Collection[str], *starts: str) -> set[str]:
    """Those of the objects that are anywhere in the history of these revisions."""
    wanted = {id.encode() for id in ids}
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", *starts, "--")
    return {id.decode() for id in git.records(*listing, end=b"\n") if id in wanted}


def unreachable_blobs(git: Git) -> dict[str, int]:
    """The bytes on disk of each blob that no ref leads to."""
    fields = "--batch-check=%(objecttype) %(objectname) %(objectsize:disk)"
    rows = map(bytes.split, git.records("cat-file", "--batch-all-objects", fields, end=b"\n"))
    sizes = {id.decode(): int(size) for kind, id, size in rows if kind == b"blob"}
    return {id: sizes[id] for id in sizes.keys() - reachable(git, sizes, "--all")}


def expire_reflogs(git: Git, git_dir: Path, refs: Iterable[str]) -> None:
    for ref in refs:
        note = f"expire {ref} {locks.ANY_ID}\nexpire logs/{ref} {locks.ANY_ID}"
        command = ("reflog", "expire", "--expire=all", "--expire-unreachable=all", ref)
        locks.attempt(git, git_dir, note, *command)


def erase(git: Git, git_dir: Path, folder: Path, ids: Collection[str]) -> None:
    """Remove objects to which nothing leads. A pack that holds one is written again without it."""
    if not ids:
        return
    with _in_place_of_gc(git_dir / "gc.pid"):
        for id in ids:
            (folder / id[:2] / id[2:]).unlink(missing_ok=True)
        unwanted = {id.encode() for id in ids}
        for index in sorted(folder.glob("pack/*.idx")):
            held = git.run("show-index", stdin=index.read_bytes()).split()[1::3]
            if unwanted.intersection(held) and not index.with_suffix(".keep").exists():
                _repack(git, index, [id for id in held if id not in unwanted])


@contextmanager
def _in_place_of_gc(file: Path) -> Iterator[None]:
    """Wait for a running `git gc`, and keep others from starting, as they do among themselves.

    Git's lock on the file is watched and not taken: left by a kill, it would stop every gc.
    """
    ours = f"{os.getpid()} {platform.node()}"
    for _ in attempts(locks.PATIENCE_SECONDS):
        if not _is_running(file):
            file.unlink(missing_ok=True)
            with suppress(FileExistsError), open(file, "x") as new:
                new.write(ours)
        with suppress(FileNotFoundError):
            if not file.with_name("gc.pid.lock").exists() and file.read_text() == ours:
                break
    else:
        raise RepositoryError(
            "gc_running",
            "`git gc` is running, so nothing could be erased from the disk yet",
            f"Run this command again when it has finished. If none is running, remove {file}*.",
        )
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def _is_running(file: Path) -> bool:
    """As git judges it. A process that cannot be asked after is believed for twelve hours."""
    try:
        pid, host = file.read_text().split()
        if host == platform.node() and sys.platform != "win32":
            with suppress(PermissionError):
                os.kill(int(pid), 0)
        return time.time() - file.stat().st_mtime <= 12 * 3600
    except (OSError, ValueError, OverflowError):
        return False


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

"""Read refs, and move them by compare-and-swap."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from gitreview.git.process import DURABLE, Git, failure

# Git holds a ref's lock for milliseconds, so one this old was left by a killed process.
_STALE_SECONDS = 3.0
_PATIENCE_SECONDS = 10.0


def read_refs(git: Git, *patterns: str) -> dict[str, str]:
    """The commits that matching refs point at. Refs to other objects are left out."""
    fields = "--format=%(objecttype) %(objectname) %(refname)"
    lines = git.run("for-each-ref", fields, *patterns).splitlines()
    rows = (os.fsdecode(line).split(" ") for line in lines)
    return {name: id for kind, id, name in rows if kind == "commit"}


def swap_refs(
    git: Git, common_dir: Path, moves: Mapping[str, tuple[str | None, str | None]]
) -> bool:
    """Move each ref from its old commit to its new one, all or none, and flush.

    Returns False if someone else moved one first. The caller holds the store's lock.
    """
    script = ""
    for ref, (old, new) in moves.items():
        null = "0" * len(old or new or "")
        script += f"update {ref} {new or null} {old or null}\n"
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        result = git.attempt(
            *DURABLE, "update-ref", "-m", "git review", "--stdin", stdin=os.fsencode(script)
        )
        if not result.returncode:
            return True
        present = read_refs(git, *moves)
        if any(present.get(ref) != old for ref, (old, _) in moves.items()):
            return False
        if not is_lock_contention(result.stderr) or time.monotonic() > deadline:
            raise failure(result)
        remove_stale_locks(common_dir, moves)
        time.sleep(0.05)


def is_lock_contention(stderr: bytes) -> bool:
    return b"File exists" in stderr or b"cannot lock references" in stderr


def remove_stale_locks(common_dir: Path, refs: Iterable[str]) -> None:
    for ref in refs:
        lock = common_dir / f"{ref}.lock"
        with suppress(OSError):
            if abs(time.time() - lock.stat().st_mtime) > _STALE_SECONDS:
                lock.unlink()

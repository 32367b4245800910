"""Read refs, and move them by compare-and-swap."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from gitreview.git import locks
from gitreview.git.objects import Objects
from gitreview.git.process import DURABLE, Git, failure
from gitreview.git.retrying import attempts

_LARGEST_SEARCHED = 1 << 18


def read_refs(git: Git, *patterns: str) -> dict[str, str]:
    """The commits that matching refs point at. Refs to other objects are left out."""
    fields = "--format=%(objecttype) %(objectname) %(refname)"
    lines = git.run("for-each-ref", fields, *patterns).splitlines()
    rows = (os.fsdecode(line).split(" ") for line in lines)
    return {name: id for kind, id, name in rows if kind == "commit"}


def read_named_refs(
    git: Git, objects: Objects, files: Path | None, *names: str, known: Collection[str] = ()
) -> dict[str, str]:
    """As `read_refs`. Every command asks this, so git is not started where plain files answer.

    `files` is the git directory, if its refs are kept in the usual way. The `known` ids are
    taken for commits without a look at the objects.
    """
    with suppress(OSError, ValueError):
        if files:
            found = {name: id for name in names if (id := _from_files(files, name))}
            if all(
                len(id) == objects.format.digits and (id in known or objects.is_commit(id))
                for id in found.values()
            ):
                return found
    return {name: id for name, id in read_refs(git, *names).items() if name in names}


def _from_files(common_dir: Path, name: str) -> str | None:
    # In this order, as git packs a ref before it removes the loose file.
    with suppress(FileNotFoundError):
        return (common_dir / name).read_bytes().decode().strip() or "empty"
    with suppress(FileNotFoundError), open(common_dir / "packed-refs", "rb") as file:
        if os.fstat(file.fileno()).st_size > _LARGEST_SEARCHED:
            raise ValueError("git finds it sooner")
        before, found, _ = file.read().partition(b" %s\n" % os.fsencode(name))
        return before.rpartition(b"\n")[2].decode() if found else None
    return None


def swap_refs(
    git: Git, common_dir: Path, moves: Mapping[str, tuple[str | None, str | None]]
) -> bool:
    """Move each ref from its old commit to its new one, all or none, and flush.

    Returns False if someone else moved one first.
    """
    script = ""
    for ref, (old, new) in moves.items():
        null = "0" * len(old or new or "")
        script += f"update {ref} {new or null} {old or null}\n"
    command = (*DURABLE, "update-ref", "-m", "git review", "--stdin")
    for _ in attempts(locks.PATIENCE_SECONDS):
        result = locks.attempt(git, common_dir, script, *command)
        if not result.returncode:
            return True
        present = read_refs(git, *moves)
        if any(present.get(ref) != old for ref, (old, _) in moves.items()):
            return False
        if not locks.is_contention(result):
            break
    raise failure(result)

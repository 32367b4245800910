"""Compare large trees and commit changes to them, at a cost that follows the change."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from gitreview.git.objects import FILE_MODE, Change, Objects, TreeEntry
from gitreview.git.process import DURABLE, FRUGAL, ROOMY_HEAP, Git, finish, output_of
from gitreview.model import paths
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Author

_IMPORT = (*FRUGAL, "-c", "pack.compression=1", "fast-import", "--quiet", "--done")
_SCRATCH_REF = b"refs/gitreview/import"


def tree_changes(
    git: Git, old: str | None, new: str | None, renames: str = "--no-renames"
) -> Iterator[Change]:
    """Each file that differs between two commits, before and after. None is an empty commit."""
    if old == new:
        return
    if old is None or new is None:
        for record in git.records("ls-tree", "-r", "-z", "--full-tree", old or new or ""):
            head, _, path = record.partition(b"\t")
            mode, _, id = head.decode().split()
            entry = TreeEntry(path, mode, id)
            yield (None, entry) if old is None else (entry, None)
        return
    options = ("-r", "-z", "--raw", "--ignore-submodules=none", renames)
    records = git.records("diff-tree", *options, old, new, "--")
    for head, path in zip(records, records, strict=True):
        old_mode, new_mode, old_id, new_id, status = head[1:].decode().split()
        new_path = next(records) if status.startswith("R") else path
        yield (
            None if status == "A" else TreeEntry(path, old_mode, old_id),
            None if status == "D" else TreeEntry(new_path, new_mode, new_id),
        )


def start_commit(
    git: Git,
    parent: str | None,
    author: Author,
    message: str,
    *,
    files: Iterable[tuple[bytes, bytes]] = (),
    entries: Iterable[TreeEntry] = (),
    removed: Iterable[bytes] = (),
) -> Callable[[], str]:
    """Have git write and flush a commit that changes its parent's tree. No ref moves.

    What is returned waits for the commit's id. `git fast-import` packs a large batch and leaves
    a small one loose, and unlike libgit2 it obeys `core.sharedRepository`.
    """
    script = [
        b"commit %s\nmark :1\n" % _SCRATCH_REF,
        b"committer %s\n" % _signature(author),
        _data(message.encode() + b"\n"),
    ]
    if parent:
        script.append(f"from {parent}\n".encode())
    script += (b"D %s\n" % paths.quote(path) for path in removed)
    for path, mode, id in entries:
        script.append(f"M {mode} {id} ".encode() + paths.quote(path) + b"\n")
    for path, content in files:
        script.append(
            b"M %s inline %s\n%s" % (FILE_MODE.encode(), paths.quote(path), _data(content))
        )
    # Resetting the ref to nothing keeps fast-import from writing it.
    script.append(b"\nget-mark :1\nreset %s\n\n" % _SCRATCH_REF)
    return _start_import(git, script)


def _start_import(git: Git, script: Iterable[bytes]) -> Callable[[], str]:
    import tempfile

    # From a file, as git would wait for us to fill a pipe.
    with tempfile.TemporaryFile() as file:
        file.writelines((*script, b"done\n"))
        file.seek(0)
        process = git.start(*DURABLE, *_IMPORT, stdin=file, env=ROOMY_HEAP)
    return lambda: output_of(finish(process)).decode().strip()


def write_small_commit(
    objects: Objects, parent: str | None, author: Author, message: str, files: Mapping[bytes, bytes]
) -> str | None:
    """As `start_commit`, in a fifth of the time. None if that fails: `fast-import` may yet work."""
    by = _signature(author)
    rest = b"author %s\ncommitter %s\n\n%s\n" % (by, by, message.encode())
    with suppress(RepositoryError, OSError, ValueError):
        return objects.write_commit(parent, files, rest)
    return None


def _signature(author: Author) -> bytes:
    name, email = (re.sub(r"[<>\n\0]", "", part).strip() for part in (author.name, author.email))
    return f"{name} <{email}> {int(time.time())} +0000".encode()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def write_blobs(git: Git, contents: Iterable[bytes]) -> None:
    _start_import(git, (b"blob\n" + _data(content) for content in contents))()

"""Run git commands that lock our refs, so that the locks of a killed one can be told from others'.

A lock does not name its owner. So such a command gets a note as its standard input, with a line
`VERB REF ID` for each ref that it will lock. The note is held for as long as that git lives, even
if we do not, and is removed when git ends by itself.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from gitreview.git.process import Env, Git, Result
from gitreview.git.retrying import attempts
from gitreview.model.errors import RepositoryError, from_os_error

PATIENCE_SECONDS = 10.0
ANY_ID = "?"
_NOTE = "review-locking-"
_BEAT_SECONDS = 0.25
# Git holds a ref's lock for milliseconds.
_ABANDONED_SECONDS = 3.0


def attempt(git: Git, git_dir: Path, note: str, *args: str, env: Env = None) -> Result:
    """As `Git.attempt`, once the refs in the note are free."""
    _wait_until_free(git_dir, [*_locks(git_dir, note), git_dir / "reftable/tables.list.lock"])
    path = git_dir / f"{_NOTE}{os.urandom(6).hex()}"
    try:
        with open(path, "x+b") as file, _kept_fresh(path):
            with suppress(OSError):
                _hold(file)
            file.write(os.fsencode(note))
            file.seek(0)
            result = git.attempt(*args, stdin=file, env=env)
    except OSError as error:
        raise from_os_error(error) from error
    if result.returncode >= 0:
        path.unlink(missing_ok=True)
    return result


def is_contention(result: Result) -> bool:
    return b"File exists" in result.stderr or b"cannot lock references" in result.stderr


def is_updating(git_dir: Path, ref: str) -> bool:
    """Whether an `update-ref` of ours runs, whose first move is of this ref."""
    for note in _notes(git_dir):
        with suppress(OSError), open(note, "rb") as file:
            try:
                if file.read().startswith(os.fsencode(f"update {ref} ")):
                    _hold(file)
            except BlockingIOError:
                return True
    return False


def _notes(git_dir: Path) -> list[Path]:
    with suppress(OSError):
        return [git_dir / name for name in os.listdir(git_dir) if name.startswith(_NOTE)]
    return []


def _wait_until_free(git_dir: Path, locks: list[Path]) -> None:
    for _ in attempts(PATIENCE_SECONDS):
        for note in _notes(git_dir):
            with suppress(OSError, ValueError):
                _clear_up_after(note)
        if not (taken := next(filter(os.path.exists, locks), None)):
            return
    raise RepositoryError(
        "ref_busy",
        f"another program holds {taken}",
        "Try again when it has finished. If no git command is running, remove that file.",
    )


def _clear_up_after(note: Path) -> None:
    """Remove a dead git's locks, and then its note. Raises OSError if that git still runs."""
    with open(note, "rb") as file:
        _hold(file)
        last_alive = note.stat().st_mtime + 4 * _BEAT_SECONDS
        for lock, id in _locks(note.parent, os.fsdecode(file.read())).items():
            with suppress(FileNotFoundError):
                held, made = lock.read_bytes().strip(), lock.stat().st_mtime
                # A lock is empty for an instant, and what a fetch will write is not known.
                is_likely = made <= last_alive and (not held or id == ANY_ID)
                if is_likely and time.time() - made < _ABANDONED_SECONDS:
                    return
                if is_likely or held == id.encode():
                    lock.unlink()
    note.unlink()


def _locks(git_dir: Path, note: str) -> dict[Path, str]:
    return {git_dir / f"{ref}.lock": id for _, ref, id, *_ in map(str.split, note.splitlines())}


def _hold(file: IO[bytes]) -> None:
    """Raises BlockingIOError if it is held. The hold passes to a child along with the file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def _kept_fresh(note: Path) -> Iterator[None]:
    """The note's time tells when we last lived, so a later lock is known to be another's."""
    done = threading.Event()

    def beat() -> None:
        with suppress(OSError):
            while not done.wait(_BEAT_SECONDS):
                os.utime(note)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()

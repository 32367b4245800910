"""Who is blocked in `wait` at this moment. All worktrees share it, and none of it is an event."""

import os
import time
from contextlib import suppress

import msgspec

from gitreview.store.folder import Folder

_PREFIX = "waiting-"
_RENEWAL_SECONDS = 2
# A process that is killed leaves its file, which then stops being renewed.
_LIFE_SECONDS = 5


class Waiter(msgspec.Struct, frozen=True):
    agent: str | None
    review: str


class Presence:
    """One waiter's file. Waiting goes on just the same where it cannot be written."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._name = f"{_PREFIX}{os.urandom(6).hex()}.json"
        self._due = 0.0

    def renew(self, waiter: Waiter) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _RENEWAL_SECONDS
            with suppress(OSError):
                self._folder.create()
                with open(self._folder.path / self._name, "r+b", opener=_creating) as file:
                    file.write(msgspec.json.encode(waiter))
                    file.truncate()

    def close(self) -> None:
        if not self._due:
            return
        with suppress(OSError):
            (self._folder.path / self._name).unlink(missing_ok=True)
            for file in self._folder.path.glob(f"{_PREFIX}*"):
                if time.time() - file.stat().st_mtime > _LIFE_SECONDS:
                    file.unlink()


def read(folder: Folder) -> set[Waiter]:
    found = set()
    for file in folder.path.glob(f"{_PREFIX}*"):
        with suppress(OSError, msgspec.DecodeError):
            if time.time() - file.stat().st_mtime <= _LIFE_SECONDS:
                found.add(msgspec.json.decode(file.read_bytes(), type=Waiter))
    return found


def _creating(path: str, flags: int) -> int:
    """It is written over and never emptied, so that a reader always finds it whole."""
    return os.open(path, flags | os.O_CREAT, 0o666)

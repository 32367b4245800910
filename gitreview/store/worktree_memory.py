"""What one worktree remembers. None of it is an event, and losing it loses no review."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from gitreview.store.folder import Folder

_FILE = "worktree.json"


class UncommittedWork(msgspec.Struct):
    """Threads that were left on uncommitted work, and may have to follow it to another branch."""

    branch: str
    other_branches: list[str]
    """The branches that existed then: any other was made later."""
    review: str
    bases: dict[str, str | None] = {}
    """For each path, its committed blob at the time."""
    threads: dict[str, str | None] = {}
    """For each thread, its path. None is a thread on the whole review."""
    rounds: dict[str, str] = {}
    """For each round, its review."""


class Remembered(msgspec.Struct, omit_defaults=True):
    last: str | None = None
    """The review that was active when HEAD was last on a branch, or was chosen since."""
    chosen_after: str | None = None
    """If it was chosen while HEAD was detached: the move by which HEAD had left its branch."""
    uncommitted: list[UncommittedWork] = msgspec.field(default_factory=list, name="loose")
    viewed: dict[str, dict[str, str]] = {}
    """For each review and participant, the blob at which each file was marked."""
    shown: dict[str, str] = {}
    """For each review and participant, the tree that their last `diff` showed."""
    shown_from: dict[str, str] = {}
    """The same for the review's base at that time."""
    reported: dict[str, list[str]] = {}
    """For each review and participant, what `wait` has told them of."""
    unsendable: dict[str, list[str]] = {}
    """For each pull request's review, what `pr push` has said that the forge cannot take."""


class WorktreeMemory:
    def __init__(self, git_dir: Path) -> None:
        self._folder = Folder(git_dir)
        self._data = b"{}"
        self._state = Remembered()

    def read(self) -> Remembered:
        """Only to look at. The file is read each time, and decoded again only if it changed."""
        try:
            if (data := (self._folder.path / _FILE).read_bytes()) != self._data:
                self._state, self._data = msgspec.json.decode(data, type=Remembered), data
        except (OSError, ValueError, msgspec.DecodeError):
            self._state, self._data = Remembered(), b"{}"
        return self._state

    @contextmanager
    def editing(self) -> Iterator[Remembered]:
        """Change the state. The caller holds the store's lock."""
        state, before = self.read(), self._data
        self._state, self._data = Remembered(), b"{}"
        yield state
        if (after := msgspec.json.encode(state)) != before:
            self._folder.replace(_FILE, after)

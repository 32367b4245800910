"""What the tracker is given, and what it answers."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from gitreview.model.events import Landmarks
from gitreview.model.text import Excerpt

State = Literal["exact", "moved", "edited", "outdated"]


class Mark(NamedTuple):
    """Where a thread was left. It may come from another clone, so its parts may disagree."""

    path: str
    lines: tuple[int, int] | None
    """First and last line, counted from 1. None marks the whole file."""
    excerpt: Excerpt
    blob: str | None = None
    """Names the file's content at the time, which may have been uncommitted."""
    commit: str | None = None
    """Names the state of all the other files at the time."""
    landmarks: Landmarks | None = None


class Placement(NamedTuple):
    """Where a mark is now. An outdated one keeps its old lines, in what its file is called now."""

    state: State
    path: str
    lines: tuple[int, int] | None
    searched: bool = False
    """The answer rests on other files too, not only on the one at the mark's path."""


class Files(Protocol):
    """The files that marks are placed in, and what is still known of their past."""

    def read(self, path: str) -> bytes | None:
        """The file as it is now, or None if there is none."""

    def size(self, path: str) -> int | None:
        """About how many bytes `read` would give, found without reading them."""

    def pieces(self, path: str) -> Iterable[bytes]:
        """A large file's bytes, a part at a time and not kept. There may be none to be had so."""

    def blob(self, blob: str) -> bytes | None:
        """Earlier content, or None if this clone lacks it."""

    def read_at(self, commit: str | None, path: str) -> bytes | None:
        """The file as it was in a commit, or None if it was not there or that is unknown."""

    def changed_since(self, commit: str | None) -> Sequence[str]:
        """Present files that are new or changed since a commit; all files if it is unknown."""

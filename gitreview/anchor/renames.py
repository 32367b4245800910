"""Find where a file went."""

from functools import cache

from gitreview.anchor import elsewhere
from gitreview.anchor.contents import Contents
from gitreview.anchor.types import Mark

# Files that score this close are equally likely.
MARGIN = 0.05
# How many likely files are checked for having been alike all along, at one git call each.
RIVALS = 8
# A file that is so many times as long cannot be alike, and is not worth splitting into lines.
_LONGEST_GROWTH = 10


class Renames:
    """Reads the other files, and pairs a vanished file with the one that took its content."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._fingerprint = cache(elsewhere.fingerprint)
        self.sizes = cache(self._sizes)
        self.others = cache(self._others)
        self.successor = cache(self._successor)

    def _sizes(self, path: str, commit: str | None) -> dict[str, int]:
        """The files that code from a path may have gone to, likeliest name first."""
        paths = elsewhere.by_name(path, self._contents.changed_since(commit))
        return {other: size for other in paths if (size := self._contents.size(other)) is not None}

    def _others(self, path: str, commit: str | None, old_size: int) -> dict[str, bytes]:
        """Those that are small, or of a size with the file that the code was in."""
        paths = (
            other
            for other, size in self.sizes(path, commit).items()
            if size <= elsewhere.SMALL_BYTES or elsewhere.are_of_a_size(size, old_size)
        )
        return elsewhere.within_budget((other, self._contents.read(other)) for other in paths)

    def old_file(self, mark: Mark) -> bytes | None:
        old = self._contents.blob(mark.blob) if mark.blob else None
        return self._contents.read_at(mark.commit, mark.path) if old is None else old

    def of_mark(self, mark: Mark) -> str | None:
        old = self.old_file(mark)
        return None if old is None else self.successor(mark.path, mark.commit, old)

    def _successor(self, path: str, commit: str | None, old: bytes) -> str | None:
        """The one file that has become like `old`."""
        least = elsewhere.RENAME_LIKENESS
        others = self.others(path, commit, len(old))
        scores = {other: self._likeness(old, data) for other, data in others.items()}
        ranked = sorted((o for o in scores if scores[o] >= least), key=lambda o: -scores[o])
        heirs = []
        for other in ranked[:RIVALS]:
            past = self._contents.read_at(commit, other)
            if past is None or self._likeness(old, past) < least:
                heirs.append(other)
        if not heirs:
            return None
        close = [other for other in heirs if scores[other] >= scores[heirs[0]] - MARGIN]
        namesakes = [other for other in close if _name(other) == _name(path)]
        if not old:
            close = namesakes  # All empty files are alike.
        for group in ([o for o in close if others[o] == old], namesakes, close):
            if len(group) == 1:
                return group[0]
        return None

    def _likeness(self, old: bytes, data: bytes) -> float:
        if data == old:
            return 1
        if len(data) > _LONGEST_GROWTH * len(old) + 4096:
            return 0
        return elsewhere.file_likeness(self._fingerprint(old), self._fingerprint(data))


def _name(path: str) -> str:
    return path.rpartition("/")[2]

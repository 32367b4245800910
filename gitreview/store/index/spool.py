"""Sum up new reviews from the events that are being indexed, with no second trip to git.

Git reads packed events quickly only in its own order, and the fold needs them review by review.
They may not fit in memory, so they wait in a temporary file that has no name.
"""

import os
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import suppress
from tempfile import TemporaryFile

from gitreview.model.events import Entry, Stored, decode
from gitreview.model.fold import fold_each
from gitreview.store.index.summaries import encoded_summary
from gitreview.store.notes import Content, Reading


class Spool:
    """It is only a short cut. A review that it leaves out is summed up when it is asked for."""

    def __init__(self, private: bool) -> None:
        self._private = private
        self._file = TemporaryFile(buffering=1 << 20)  # noqa: SIM115
        # For each review, where each of its events starts and how long it is.
        self._places: dict[str, array[int]] = defaultdict(lambda: array("Q"))
        self._is_whole = True

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()

    def keeping(self, contents: Iterable[tuple[str, Content]]) -> Iterator[tuple[str, Reading]]:
        """Decode each, and keep it if it is an event of a review."""
        start = 0
        for id, content in contents:
            if isinstance(content, str):
                yield id, content
                continue
            event = decode(content)
            if not isinstance(event, str) and type(event) is not Stored and self._is_whole:
                try:
                    size = self._file.write(b"%b %b" % (id.encode(), content))
                except OSError:
                    self._is_whole = False
                else:
                    self._places[event.review].extend((start, size))
                    start += size
            yield id, event

    def summaries(
        self, circles: Iterable[Collection[str]], purged: Set[str]
    ) -> Iterator[tuple[str, bytes]]:
        """For sets of linked reviews, all of whose events went through here."""
        with suppress(OSError):
            self._file.flush()
            for circle in circles if self._is_whole else ():
                if entries := self._entries(circle, purged):
                    for id, review in fold_each(entries, circle).items():
                        yield id, encoded_summary(id, review)

    def _entries(self, reviews: Collection[str], purged: Set[str]) -> list[Entry] | None:
        file, entries = self._file.fileno(), []
        for review in reviews:
            places = iter(self._places.get(review, ()))
            for start in places:
                os.lseek(file, start, os.SEEK_SET)
                name, _, content = os.read(file, next(places)).partition(b" ")
                event, id = decode(content), name.decode()
                if isinstance(event, str) or id in purged:
                    return None
                entries.append(Entry(id, event, self._private))
        return entries

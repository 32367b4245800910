"""Sum up new reviews from the events that are being indexed, with no second trip to git.

Git reads packed events quickly only in its own order, and the fold needs them review by review.
As many as there is room for are kept decoded. The rest wait in a temporary file that has no name.
"""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import chain, repeat
from tempfile import TemporaryFile
from typing import IO

import msgspec

from gitreview.model.events import Entry, Stored, decode
from gitreview.model.fold import fold_each
from gitreview.store.index.summaries import encoded_summary
from gitreview.store.notes import Content, Reading

# Of events' text, which takes twice that once decoded. Indexing needs some for each event too.
_ROOM_DECODED, _ROOM_TO_INDEX_ONE = 96 << 20, 160
_BYTES_IN_MEMORY = 32 << 20
_REVIEWS_AT_ONCE = 100
_Part = list[tuple[str, bytes]]
_PART = msgspec.msgpack.Decoder(_Part)


class Spool(ExitStack):
    """It is only a short cut. A review that it leaves out is summed up when it is asked for."""

    def __init__(self, private: bool, count: int) -> None:
        super().__init__()
        self._private = private
        self._room = _ROOM_DECODED - count * _ROOM_TO_INDEX_ONE
        self._decoded: dict[str, list[Entry]] = defaultdict(list)
        self._unwritten: dict[str, _Part] = defaultdict(list)
        # Where each earlier part of a review starts in the file, and how long it is.
        self._places: dict[str, array[int]] = defaultdict(lambda: array("Q"))
        self._is_whole = True

    @property
    def reviews(self) -> list[str]:
        """Each that has come by, in the order in which the file holds them."""
        return list(self._unwritten | self._decoded)

    @cached_property
    def _file(self) -> IO[bytes]:
        return self.enter_context(TemporaryFile(buffering=0))

    def keeping(self, contents: Iterable[tuple[str, Content]]) -> Iterator[tuple[str, Reading]]:
        """Decode each, and keep it if it is an event of a review."""
        size = 0
        for id, content in contents:
            if isinstance(content, str):
                yield id, content
                continue
            event = decode(content)
            if isinstance(event, str) or type(event) is Stored:
                pass
            elif self._room >= len(content):
                self._room -= len(content)
                self._decoded[event.review].append(Entry(id, event, self._private))
            else:
                self._unwritten[event.review].append((id, content))
                if (size := size + len(content)) > _BYTES_IN_MEMORY:
                    self._write_out()
                    size = 0
            yield id, event

    def _write_out(self) -> None:
        for review, part in self._unwritten.items():
            if part and self._is_whole:
                self._is_whole, data = False, msgspec.msgpack.encode(part)
                with suppress(OSError):
                    self._places[review].extend((self._file.tell(), len(data)))
                    self._is_whole = self._file.write(data) == len(data)
            part.clear()

    def start_summing(
        self, circles: list[Collection[str]], purged: Set[str]
    ) -> Iterator[tuple[str, bytes]]:
        """Sum up sets of linked reviews from these events alone, while the caller runs SQLite."""
        worker = ThreadPoolExecutor(1)
        self.callback(worker.shutdown, cancel_futures=True)
        starts = range(0, len(circles) if self._is_whole else 0, _REVIEWS_AT_ONCE)
        parts = (circles[start : start + _REVIEWS_AT_ONCE] for start in starts)
        return chain.from_iterable(worker.map(self._summaries, parts, repeat(purged)))

    def _summaries(
        self, circles: Iterable[Collection[str]], purged: Set[str]
    ) -> list[tuple[str, bytes]]:
        return [
            (id, encoded_summary(id, review))
            for circle in circles
            if (entries := self._entries(circle, purged))
            for id, review in fold_each(entries, circle).items()
        ]

    def _entries(self, reviews: Collection[str], purged: Set[str]) -> list[Entry] | None:
        entries: list[Entry] = []
        stored: _Part = []
        for review in reviews:
            entries += self._decoded.pop(review, ())
            places = iter(self._places.pop(review, ()))
            for start in places:
                self._file.seek(start)
                stored += _PART.decode(self._file.read(next(places)))
            stored += self._unwritten.pop(review, ())
        for id, content in stored:
            if isinstance(event := decode(content), str):
                return None
            entries.append(Entry(id, event, self._private))
        return entries if purged.isdisjoint(entry.id for entry in entries) else None

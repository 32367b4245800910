"""What is known of the file a mark was left in: all of it, or only the excerpt.

From here on a span of lines is a `range` of indexes counted from 0.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gitreview.model.text import (
    CONTEXT_LINES,
    LINE_CHARS,
    SNAPSHOT_CHARS,
    SNAPSHOT_LINES,
    Excerpt,
    digest,
    excerpt,
    split_lines,
)

# Past either size, tokenising and diffing would take seconds.
FUZZY_BYTES = 8 * 1024 * 1024
FUZZY_LINES = 250_000


class Source:
    """The lines of a file, or a run of them. Hashed by identity, to key shared work."""

    def __init__(
        self, lines: list[str], *, huge: bool = False, has_top: bool = True, has_end: bool = True
    ) -> None:
        self.lines = lines
        self.huge = huge
        self.has_top = has_top
        self.has_end = has_end

    @classmethod
    def from_bytes(cls, data: bytes) -> "Source":
        lines = split_lines(data)
        return cls(lines, huge=len(data) > FUZZY_BYTES or len(lines) > FUZZY_LINES)

    @cached_property
    def clipped(self) -> list[str]:
        """The lines cut as an excerpt cuts them, so that the two can be compared."""
        if max(map(len, self.lines), default=0) <= LINE_CHARS:
            return self.lines
        return [line[:LINE_CHARS] for line in self.lines]

    @cached_property
    def _text(self) -> str:
        return _framed(self.clipped)

    def find(self, lines: Sequence[str], limit: int = 2) -> list[int]:
        """The first places where these clipped lines stand."""
        needle = _framed(lines)
        found: list[int] = []
        offset = -1
        while len(found) < limit and (offset := self._text.find(needle, offset + 1)) >= 0:
            found.append(self._text.count("\n", 0, offset))
        return found


def _framed(lines: Sequence[str]) -> str:
    return "\n".join(["", *lines, ""])


class Origin(NamedTuple):
    """The commented lines among as many of their neighbours as are known."""

    source: Source
    span: range
    """The commented lines in `source`. Of a cut excerpt, only those that travelled."""
    height: int
    """How many lines were commented on."""
    offset: int
    """Added to an index of `source`, gives the index in the old file."""
    after: list[str]
    """The lines that followed all the commented ones."""
    whole: bool
    """`source` is the whole old file, so whatever it lacks was not there."""
    digest: str | None = None

    def is_at(self, source: Source, start: int) -> bool:
        """Whether exactly the commented text stands there."""
        if not 0 <= start <= len(source.lines) - self.height:
            return False
        lines = source.lines[start : start + self.height]
        if self.digest:
            return digest(lines) == self.digest
        return lines == self.source.lines[self.span.start : self.span.stop]


def from_blob(source: Source, lines: tuple[int, int], stored: Excerpt) -> Origin | None:
    """None if the blob disagrees with the snapshot, which is what people saw and so wins."""
    start, end = lines[0], min(lines[1], len(source.lines))
    if not 1 <= start <= end:
        return None
    found = excerpt(source.lines, start, end)
    if (found.snapshot, found.digest) != (stored.snapshot, stored.digest) and (
        "\n".join(source.lines[start - 1 : end]) != stored.snapshot
    ):
        return None
    return _in_file(source, range(start - 1, end))


def from_commit(source: Source, known: Origin) -> Origin | None:
    """The file in the mark's commit, if it holds the whole excerpt.

    The comment may have been left on uncommitted code, so its lines need not be the same.
    """
    window = known.source.clipped
    found = source.find(window)
    if known.offset >= 0 and source.clipped[known.offset : known.offset + len(window)] == window:
        found = [known.offset]
    if len(found) != 1 or not known.is_at(source, start := found[0] + known.span.start):
        return None
    return _in_file(source, range(start, start + known.height))


def _in_file(source: Source, span: range) -> Origin:
    after = source.clipped[span.stop : span.stop + CONTEXT_LINES]
    return Origin(source, span, len(span), 0, after, whole=True)


def from_excerpt(lines: tuple[int, int], stored: Excerpt) -> Origin:
    start, end = lines
    body = stored.snapshot.split("\n")
    height = len(body)
    if stored.digest:
        height = max(height, end - start + 1)
        if len(stored.snapshot) >= SNAPSHOT_CHARS and len(body) > 1:
            body.pop()  # It may have been cut in the middle.
        del body[SNAPSHOT_LINES:]
    # An empty string stands for no lines, one blank line, or context that was never recorded.
    before = stored.before.split("\n")[-CONTEXT_LINES:] if stored.before else []
    after = stored.after.split("\n")[:CONTEXT_LINES] if stored.after else []
    has_top = len(before) == start - 1 or (start == 2 and not before)
    adjoining = len(body) == height
    source = Source(
        before + body + (after if adjoining else []),
        has_top=has_top,
        has_end=adjoining and len(after) < CONTEXT_LINES and (has_top or bool(before)),
    )
    span = range(len(before), len(before) + len(body))
    return Origin(source, span, height, start - 1 - len(before), after, False, stored.digest)

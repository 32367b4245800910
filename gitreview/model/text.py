"""File content as lines, and the excerpt of it that travels with a thread."""

import codecs
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

CONTEXT_LINES = 3
SNAPSHOT_LINES = 200
# These two keep an event under its size limit even when the lines are minified.
LINE_CHARS = 2_000
SNAPSHOT_CHARS = 64_000


class Excerpt(NamedTuple):
    """Commented lines and their neighbours, each joined by LF with no terminator."""

    snapshot: str
    before: str = ""
    after: str = ""
    digest: str | None = None
    """`digest()` of the whole range. Set only when `snapshot` had to be cut."""


class LineEdit(NamedTuple):
    """Lines that were replaced, and those that took their place. Both count from 1."""

    old: range
    new: range


def is_binary(data: bytes) -> bool:
    """Git's own test: a NUL near the start."""
    return b"\0" in data[:8000]


def split_lines(data: bytes) -> list[str]:
    """Split on LF as git does, dropping a byte order mark and one CR per line."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        lines = data.decode().split("\n")
    except UnicodeDecodeError:
        lines = [decode_line(line) for line in data.split(b"\n")]
    if not lines[-1]:
        lines.pop()
    return [line.removesuffix("\r") for line in lines] if b"\r" in data else lines


def ends_unterminated(data: bytes, line: int) -> bool:
    """Whether this line is the last, and has no newline after it."""
    return bool(data) and not data.endswith(b"\n") and data.count(b"\n") + 1 == line


def same_text(one: bytes, other: bytes) -> bool:
    """Whether two versions of a file differ in line endings at most."""
    return one == other or (not is_binary(one) and split_lines(one) == split_lines(other))


def decode_line(line: bytes) -> str:
    """UTF-8, else Latin-1: every byte string has a reading, and the same one in every clone."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("latin-1")


def is_recoded(old: bytes, new: bytes) -> bool:
    """Whether a line reads the same in both versions though its bytes differ."""

    def has_reading_in(one: bytes, other: bytes) -> bool:
        if one.decode(errors="ignore").encode() == one:
            return False
        lines = set(one.splitlines())
        readings = {decode_line(line).encode() for line in lines} - lines
        return not readings.isdisjoint(other.splitlines())

    return has_reading_in(old, new) or has_reading_in(new, old)


def digest(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:32]


def excerpt(lines: Sequence[str], start: int, end: int) -> Excerpt:
    """Cut out lines `start` to `end`, counted from 1 with both included."""
    chosen = lines[start - 1 : end]
    snapshot = snapshot_of(chosen)
    return Excerpt(
        snapshot,
        before=_join(lines[max(0, start - 1 - CONTEXT_LINES) : start - 1]),
        after=_join(lines[end : end + CONTEXT_LINES]),
        digest=None if snapshot == "\n".join(chosen) else digest(chosen),
    )


def snapshot_of(lines: Sequence[str]) -> str:
    return _join(lines[:SNAPSHOT_LINES])[:SNAPSHOT_CHARS]


def _join(lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    return text if len(text) <= LINE_CHARS else "\n".join(line[:LINE_CHARS] for line in lines)

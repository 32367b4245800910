"""Read the patches that a forge gives: which lines each side of a hunk has."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitreview.forge.snapshot import ChangedFile
from gitreview.model.events import Side

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


class Run(NamedTuple):
    """One side of one hunk: consecutive lines of one version of the file."""

    first: int
    lines: list[str]

    def holds(self, start: int, end: int) -> bool:
        return self.first <= start <= end < self.first + len(self.lines)


class Row(NamedTuple):
    """A line of a hunk. On a side that lacks it, the number is that of the next line."""

    sign: str
    old: int
    new: int
    text: str
    hunk: int

    def number(self, side: Side) -> int | None:
        if side == "old":
            return None if self.sign == "+" else self.old
        return None if self.sign == "-" else self.new


def rows(patch: str) -> Iterator[Row]:
    hunk = old = new = 0
    for line in patch.removesuffix("\n").split("\n"):
        if header := _HEADER.match(line):
            hunk, old, new = hunk + 1, int(header[1]), int(header[2])
        elif hunk and (sign := line[:1]) in (" ", "", "-", "+"):
            yield Row(sign, old, new, line[1:].removesuffix("\r"), hunk)
            old, new = old + (sign != "+"), new + (sign != "-")


def runs(patch: str, side: Side) -> list[Run]:
    found: dict[int, Run] = {}
    for row in rows(patch):
        if (number := row.number(side)) is not None:
            found.setdefault(row.hunk, Run(number, [])).lines.append(row.text)
    return list(found.values())


def changed_files(diff: str) -> Iterator[ChangedFile]:
    """Cut a whole diff, as git writes it, into its files."""
    for section in re.split(r"(?m)^diff --git ", diff)[1:]:
        header, mark, rest = section.partition("\n@@ ")
        renamed = dict(re.findall(r"(?m)^(?:rename|copy) (from|to) (.*)$", header))
        if "to" in renamed:
            path, old = _unquoted(renamed["to"]), _unquoted(renamed.get("from", ""))
        else:
            # The first line has the same name twice, and a name may hold spaces.
            names = header.partition("\n")[0]
            path, old = _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/"), None
        yield ChangedFile(path=path, old_path=old, patch=mark.lstrip() + rest)


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    octets = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1")
    return octets.decode(errors="replace")

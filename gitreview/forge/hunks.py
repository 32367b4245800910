"""Read the patches that a forge gives: which lines each side of a hunk has."""

import re
from typing import NamedTuple

from gitreview.model.events import Side

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


class Run(NamedTuple):
    """One side of one hunk: consecutive lines of one version of the file."""

    first: int
    lines: list[str]

    def holds(self, start: int, end: int) -> bool:
        return self.first <= start <= end < self.first + len(self.lines)


def runs(patch: str, side: Side) -> list[Run]:
    found: list[Run] = []
    signs = (" ", "", "-" if side == "old" else "+")
    for line in patch.removesuffix("\n").split("\n"):
        if header := _HEADER.match(line):
            found.append(Run(int(header[1 if side == "old" else 2]), []))
        elif found and line[:1] in signs:
            found[-1].lines.append(line[1:].removesuffix("\r"))
    return [run for run in found if run.lines]

"""Read the patches that GitHub gives: which lines each side of a hunk has."""

import re
from typing import NamedTuple

from gitreview.forge.github.wire import DiffSide

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


class Run(NamedTuple):
    """One side of one hunk: consecutive lines of one version of the file."""

    first: int
    lines: list[str]

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    def holds(self, start: int, end: int) -> bool:
        return self.first <= start <= end <= self.last


def runs(patch: str, side: DiffSide) -> list[Run]:
    found: list[Run] = []
    signs = (" ", "", "-" if side == "LEFT" else "+")
    for line in patch.removesuffix("\n").split("\n"):
        if header := _HEADER.match(line):
            found.append(Run(int(header[1 if side == "LEFT" else 2]), []))
        elif found and line[:1] in signs:
            found[-1].lines.append(line[1:].removesuffix("\r"))
    return [run for run in found if run.lines]

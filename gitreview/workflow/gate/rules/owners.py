"""CODEOWNERS, as GitHub reads it."""

import re
from typing import NamedTuple

from gitreview.workflow.gate.rules import syntax

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_OWNER = re.compile(r"@[\w.-]+(/[\w./-]+)?")
_WILDCARDS = {"*": "[^/]*", "?": "[^/]"}


class Entry(NamedTuple):
    line: int
    pattern: re.Pattern[str]
    owners: tuple[str, ...]


class Owners:
    def __init__(self, data: bytes = b"") -> None:
        self.entries: list[Entry] = []
        self.skipped: list[int] = []
        """The numbers of the lines that GitHub would skip as invalid."""
        for number, line in syntax.lines_of(data):
            pattern, *owners = re.split(r"(?<!\\)\s+", re.split(r"(?<=\s)#", line)[0].strip())
            is_sound = all(_OWNER.fullmatch(name) or syntax.is_email(name) for name in owners)
            if is_sound and not pattern.startswith(("!", "\\#")):
                self.entries.append(Entry(number, _compiled(pattern), tuple(owners)))
            else:
                self.skipped.append(number)

    def of(self, path: str) -> tuple[str, ...]:
        fitting = (entry for entry in reversed(self.entries) if entry.pattern.fullmatch(path))
        return next((entry.owners for entry in fitting), ())


def _compiled(pattern: str) -> re.Pattern[str]:
    *folders, last = pattern.strip("/").split("/")
    is_anchored = bool(folders) or pattern.startswith("/")
    above = "".join("(?:.*/)?" if name == "**" else f"{_name(name)}/" for name in folders)
    if not last or last == "**":
        rest = ".+"
    elif pattern.endswith("/"):
        rest = f"{_name(last)}/.+"
    elif last == "*":
        # Unlike in .gitignore, `docs/*` leaves out what is further down.
        rest = "[^/]+"
    else:
        rest = f"{_name(last)}(?:/.+)?"
    return re.compile(f"{'' if is_anchored else '(?:.*/)?'}{above}{rest}", re.DOTALL)


def _name(glob: str) -> str:
    pieces = re.findall(r"\\.|\*+|.", glob)
    return "".join(_WILDCARDS.get(piece[0]) or re.escape(piece[-1]) for piece in pieces)

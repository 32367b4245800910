"""What a parser returns."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FindingType = Literal[
    "inline_comment",
    "outside_diff_comment",
    "nitpick_comment",
    "duplicate_comment",
    "overflow_comment",
    "failed_comment",
    "suppressed_comment",
    "summary_finding",
]


class Finding(Struct, frozen=True):
    """One remark. Whatever the markup does not state is None."""

    type: FindingType = "inline_comment"
    path: str | None = None
    line: int | None = None
    end_line: int | None = None  # Equal to `line` for a single line.
    severity: str | None = None  # The bot's own word in lower case, or an importance's digits.
    category: str | None = None
    title: str | None = None
    body: str = ""  # The title in bold, a blank line, then the rest.
    key: str | None = None  # The bot's own id for the finding.


class Shortfall(Struct, frozen=True):
    """A part of a body that seems to hold more findings than could be read from it."""

    section: str
    stated: int
    found: int
    raw: str
    sign: Literal["count", "places", "notice"] = "count"

    @property
    def complaint(self) -> str:
        """The rest of a sentence that starts with the bot's name."""
        if self.sign == "places":
            return "names places in the code, in a layout that could not be read"
        if self.sign == "notice":
            return "says that it left findings out of its comment"
        return f"states {self.stated} under '{self.section}', but {self.found} could be read"


class Parsed(Struct, frozen=True):
    findings: list[Finding] = []
    shortfalls: list[Shortfall] = []


def titled(title: str | None, rest: str) -> str:
    """A finding's body."""
    return f"**{title}**\n\n{rest}".rstrip() if title else rest


def placed(finding: Finding, type: FindingType, path: str | None, lines: str | None) -> Finding:
    """The finding with its place. `lines` is any spelling of one or two line numbers."""
    numbers = sorted(int(number) for number in re.findall(r"\d{1,9}", lines or ""))
    first, last = (numbers[0], numbers[-1]) if numbers else (None, None)
    return replace(finding, type=type, path=path or None, line=first, end_line=last)

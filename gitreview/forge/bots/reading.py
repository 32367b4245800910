"""What a reader has made of a body so far, and from which parts of it."""

from gitreview.forge.bots.document import Document, Item
from gitreview.forge.bots.parsed import Finding, Shortfall

_UNREAD, _FINDING, _PASSED_OVER = 0, 1, 2


class Reading:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.findings: dict[int, Finding] = {}
        """By where each starts."""
        self.struck: list[int] = []
        """Where the findings start that the bot has withdrawn, but may still count."""
        self.shortfalls: list[Shortfall] = []
        self._states = bytearray(len(document.text) + 1)

    def add(self, finding: Finding, start: int, end: int) -> None:
        self.findings[start] = finding
        self._states[start:end] = bytes([_FINDING]) * (end - start)

    def pass_over(self, start: int, end: int) -> None:
        """This part is known to ask for nothing, or has been warned of."""
        self._states[start:end] = bytes([_PASSED_OVER]) * (end - start)

    def fall_short(self, section: str, stated: int, found: int, span: tuple[int, int]) -> None:
        self.shortfalls.append(Shortfall(section, stated, found, self.document.source(*span)))
        self.pass_over(*span)

    def is_unread(self, item: Item) -> bool:
        return self._states[item.start] == _UNREAD

    def is_in_finding(self, item: Item) -> bool:
        return self._states[item.start] == _FINDING

    def unread_around(self, first: Item, last: Item) -> tuple[int, int]:
        """The span of these items, widened up to what has been read on either side."""
        start = len(self._states[: first.start].rstrip(bytes([_UNREAD])))
        return start, len(self._states) - len(self._states[last.end :].lstrip(bytes([_UNREAD])))

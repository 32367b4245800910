"""Signs of findings in what a bot's reader has left unread: counts, places and notices.

Layouts change without notice, so this goes by no bot's markup, only by the names of sections.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from gitreview.forge.bots.document import Block, Item, Line, is_prose, lines_of, walk
from gitreview.forge.bots.markup import LINES, counted, label, plain
from gitreview.forge.bots.parsed import Shortfall
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.titles import bold_title

_NOUNS = (
    r"(?:finding|issue|comment|suggestion|bug|problem|nit(?:pick)?|concern|violation"
    r"|recommendation|vulnerabilitie|follow-up)s?"
)
_OF_FINDINGS = re.compile(rf"(?!files? ).*\b{_NOUNS}\b(?! ?fix)", re.I)
_SETTLED = re.compile(
    rf"^(?:\d+ )?(?:{_NOUNS} |previously |already )?(?:resolved|addressed|fixed|outdated|dismissed)"
    rf"(?: {_NOUNS})?(?:$| since | in | from )|^lgtm"
    r"|\b(?:related|linked) (?:issues|prs)|^previous (?:review|suggestions|results)"
    r"|up to commit|^additional context|^pre-merge checks",
    re.I,
)
_WALKTHROUGH = re.compile(
    r"walkthrough|reviewer.s guide|^(?:summary of |file(?:-level)? |key |what )?change[sd]$"
    r"|^(?:\w+ ){0,3}files?(?: |$)|per file|review (?:details|info)|diagram|^context |summary by "
    r"|^(?:changelog|highlights|commits|tools|learnings|tips|poem|passed checks)\b",
    re.I,
)
_SUMMARY = re.compile(r"summary|overview|description|confidence score", re.I)
# These count inline comments, or nothing at all.
_TALLY = re.compile(r"comments (?:posted|generated)$|\b(?:score|effort|importance)\b", re.I)
_COUNT_FIRST = re.compile(rf"(\d{{1,9}}) (?:[\w-]{{1,20}} ){{0,3}}{_NOUNS}\b", re.I)
_HEADING = re.compile(r"(#{1,6}) |<h([1-6])[ >]")
# A bold line ranks below the six levels of heading.
_BOLD = 7

# A match starts at the name's extension, so that no pattern runs along a path.
_FILE = r"(?:(?<=[\w\]])\.(?!(?:com|org|net|io|local)\b)[a-z]\w{0,9}+|(?<=make|cker)file)"
_MARKS = r"(?:[`*_]|</\w{1,9}>){0,6}+"
_PLACE = re.compile(
    rf"{_FILE}{_MARKS}(?::{LINES}(?!\.\d)|(?:\?plain=1)?#L\d| ?\[{LINES}\]| \(\d{{1,9}}-\d"
    rf"|[ ,:(|·\u2013\u2014-]{{1,4}}(?:at |on |around )?[`*]{{0,2}}(?:lines?:?[ *`]{{1,4}}|L)\d"
    rf"| ?\| ?`?{LINES}`? ?\|(?! ?[+-]?\d))"
    rf"|\blines? {LINES} (?:of|in) \S{{1,200}}?{_FILE}|#diff-\w{{1,64}}?[LR]\d|^`{LINES}`:",
    re.I,
)
_ENTRY_START = re.compile(r"[\W\d_]*+$|.*[:|·\u2013\u2014-][\W_]{0,8}$")
_OPEN_LINK = re.compile(r"<a [^<>]*+$|\[[^\[\]]*+\]\(\S*+$")
_THREAD_LINK = re.compile(r"#discussion_r\d")
_LEFT_OUT = re.compile(
    rf"\b(?:([1-9]\d{{0,8}})|some|more|additional|remaining|further|other|lower)\b"
    rf"[\w -]{{1,40}}?\b{_NOUNS}\b[\w ()]{{0,30}}?"
    r"\b(?:omitted|left out|truncated|hidden|not (?:be )?(?:shown|displayed|listed|included))"
    rf"|\b(?:omitted|left out) ([1-9]\d{{0,8}}) [\w -]{{0,30}}?{_NOUNS}\b"
    rf"|\bshowing [a-z ]{{0,20}}\d{{1,9}} (?:out )?of \d{{1,9}} {_NOUNS}\b"
    rf"|^{_NOUNS} (?:were |was )?(?:omitted|left out|truncated)",
    re.I,
)


class Part(Enum):
    """What a part of a body is for, which decides what is taken for a sign in it."""

    REVIEW = auto()  # Any count, and any place.
    SUMMARY = auto()  # Any count, and a place that heads an entry.
    UNKNOWN_BOT = auto()  # A count of findings, and a place that heads an entry.
    WALKTHROUGH = auto()  # A count of findings.


def warn_of_leftovers(reading: Reading, part: Part) -> None:
    search = _Search(reading)
    search.scan(reading.document.root.items, part, "")
    if places := search.places:
        raw = reading.document.source(*reading.unread_around(places[0], places[-1])).strip()
        reading.shortfalls.append(Shortfall("places", len(places), 0, raw, "places"))


def asks_nothing(block: Block) -> bool:
    return bool(_SETTLED.search(_name(block)[0]))


class _Search:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        lines = (line for block in walk(reading.document.root) for line in lines_of(block.items))
        # An entry that links to a thread is pulled with that thread.
        links = [n.start for n in lines if reading.is_unread(n) and _THREAD_LINK.search(n.text)]
        self._entries = sorted([*reading.findings, *reading.struck, *links])
        self.places: list[Item] = []

    def scan(self, items: Sequence[Item], part: Part, parent: str) -> None:
        reading = self._reading
        for head, inside in self._sections(items):
            if is_prose(head) and part != Part.WALKTHROUGH and not reading.is_in_finding(head):
                self._check_notice(head)
            if not reading.is_unread(head):
                continue
            if inside is None:
                self._check_place(head, part)
                continue
            name, stated = _name(head)
            if _SETTLED.search(name):
                continue
            own = _part_named(name, stated, part)
            span = (head.start, max(head.end, inside[-1].end if inside else 0))
            found = bisect_left(self._entries, span[1]) - bisect_left(self._entries, span[0])
            title = f"{parent}: {name}" if parent else name
            counts = own in (Part.REVIEW, Part.SUMMARY) or _OF_FINDINGS.match(name)
            if counts and stated and found < stated:
                reading.fall_short(title, stated, found, span)
            else:
                self._check_place(head, own)
                is_list = isinstance(head, Block) and _OF_FINDINGS.match(name)
                self.scan(inside, own, name if is_list else parent)

    def _sections(self, items: Sequence[Item]) -> Iterator[tuple[Item, Sequence[Item] | None]]:
        """Each block or heading with what is under it, and each other line with None."""
        at = 0
        while at < len(items):
            head, at = items[at], at + 1
            if isinstance(head, Block):
                yield head, head.items
            elif level := self._level(head):
                first = at
                while at < len(items) and not self._ends(items[at], head, level):
                    at += 1
                yield head, items[first:at]
            else:
                yield head, None

    def _level(self, line: Line) -> int:
        if not (is_prose(line) and self._reading.is_unread(line)):
            return 0
        if marks := _HEADING.match(line.mask):
            return len(marks[1] or "") or int(marks[2])
        name, stated = _name(line)
        if bold_title(line):
            is_named = any(each.search(name) for each in (_WALKTHROUGH, _SUMMARY, _OF_FINDINGS))
            return _BOLD if stated or is_named else 0
        is_short = len(name.split()) < 6 and not line.mask.startswith(("- ", "* ", "|"))
        is_counted = stated and line.mask.rstrip("*_:").endswith(f"({stated})")
        return _BOLD if is_short and is_counted and _OF_FINDINGS.match(name) else 0

    def _ends(self, item: Item, head: Line, level: int) -> bool:
        if item.depth < head.depth:
            return True
        if isinstance(item, Line):
            return 0 < self._level(item) <= level
        # Nothing marks the end of what a bold line heads, so a block must be seen to belong.
        return level == _BOLD and (not _name(head)[1] or _name(item)[0].endswith("comments"))

    def _check_place(self, item: Item, part: Part) -> None:
        text = _text(item).replace("\u200b", "")
        if part == Part.WALKTHROUGH or _THREAD_LINK.search(text):
            return
        if place := _PLACE.search(text):
            before = plain(_OPEN_LINK.sub("", text[: place.start()][-400:])).rpartition(" ")[0]
            if part == Part.REVIEW or _ENTRY_START.match(before):
                self.places.append(item)

    def _check_notice(self, line: Line) -> None:
        words = label(line.text)
        if (notice := _LEFT_OUT.search(words)) and not words.lower().startswith("no "):
            stated = int(notice[1] or notice[2] or 1)
            self._reading.shortfalls.append(Shortfall("left out", stated, 0, words, "notice"))


def _text(item: Item) -> str:
    return item.summary if isinstance(item, Block) else item.text if is_prose(item) else ""


def _name(item: Item) -> tuple[str, int | None]:
    """A section's name, and the number of entries that it states."""
    name, stated = counted(label(_text(item)).rstrip(":*_"))
    if stated is None and (first := _COUNT_FIRST.match(name)):
        stated = int(first[1])
    return name, None if _TALLY.search(name) else stated


def _part_named(name: str, stated: int | None, outer: Part) -> Part:
    if _OF_FINDINGS.match(name) and (stated or name.endswith("s")):
        return outer if outer == Part.UNKNOWN_BOT else Part.REVIEW
    if _WALKTHROUGH.search(name):
        return Part.WALKTHROUGH
    return Part.SUMMARY if outer == Part.REVIEW and _SUMMARY.search(name) else outer

"""CodeRabbit's inline comments and review bodies."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gitreview.forge.bots.document import Block, Document, Item, Line, is_prose, lines_of
from gitreview.forge.bots.leftovers import asks_nothing
from gitreview.forge.bots.markup import LINES, counted, label, path_in, place_in, plain
from gitreview.forge.bots.parsed import Finding, FindingType, placed, titled
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.sections import sections
from gitreview.forge.bots.titles import bold_title, with_title

# The first word to occur in a section's name decides.
_TYPES: dict[str, FindingType] = {
    "nitpick": "nitpick_comment",
    "nitpicks": "nitpick_comment",
    "outside": "outside_diff_comment",
    "duplicate": "duplicate_comment",
    "failed": "failed_comment",
    **dict.fromkeys(("critical", "major", "minor", "trivial", "other"), "overflow_comment"),
}
_SECTIONS = re.compile(
    r"[a-z ,-]{1,70} comments?(?: not posted)?|comments? failed to post|review (?:info|details)"
    r"|outside (?:of )?(?:the )?diff(?: range)?|nitpicks?",
    re.I,
)
_REMARKS = re.compile(r"additional|unverified|lgtm|resolved", re.I)

_SEVERITIES = {"critical", "major", "minor", "trivial", "info"}
_EFFORTS = {"quick win", "heavy lift", "low value"}
_FIELD = re.compile(r"(\*\*|[_*])((?:<[^<>]*+>|:\w{2,40}:|[^<_*|·`])++)\1(\s*+[|·•]\s*+)?")
_LOCATOR = re.compile(rf"(?:Line range hint\s++)?(?:`({LINES})`|({LINES})):", re.I)
_RANGE_SUFFIX = re.compile(r"-(\d{1,9})-\d{1,9}$")
_CODE = re.compile(r"\s*+<code>[^<>]*+</code>\s*+")
_KEY = re.compile(r"cr-comment:v\d+:\w+")


def inline(document: Document) -> Finding:
    return _finding(document, document.root.items, (0, len(document.text)))


def body(reading: Reading) -> None:
    for section in sections(reading.document.root, _SECTIONS):
        if _REMARKS.search(section.name):
            reading.pass_over(section.start, section.end)
        elif type := _type_of(section.name):
            _read_section(reading, section.items, type)
    _read_strays(reading, reading.document.root, "overflow_comment")


def _type_of(name: str) -> FindingType | None:
    words = name.lower().replace(",", " ").split()
    return next((type for word, type in _TYPES.items() if word in words), None)


def _read_section(reading: Reading, items: list[Item], type: FindingType) -> None:
    for block in items:
        if not isinstance(block, Block):
            continue
        name = counted(plain(block.summary))[0]
        if alone := _alone(reading.document, block, type):
            reading.add(alone, block.start, block.end)
        elif label(name).lower() in _SEVERITIES:
            _read_section(reading, block.items, type)
        elif not _SECTIONS.fullmatch(label(name)):
            _read_file(reading, block, path_in(name), type)


def _read_strays(reading: Reading, parent: Block, type: FindingType) -> None:
    """A block that states its own severity and place is a finding under any heading."""
    for block in parent.items:
        if not isinstance(block, Block) or not reading.is_unread(block):
            continue
        if alone := _alone(reading.document, block, type):
            reading.add(alone, block.start, block.end)
        elif not asks_nothing(block):
            _read_strays(reading, block, _type_of(label(block.summary)) or type)


def _alone(document: Document, block: Block, type: FindingType) -> Finding | None:
    """The finding of a block summarised as `SEVERITY · title`, perhaps with `· name:lines`."""
    fields, items = block.summary.split("·"), block.items
    if len(fields) < 2:
        return None
    place, file = place_in(fields[-1]), None
    if place or _CODE.fullmatch(fields[-1]):
        file = path_in(fields.pop())
    if items and isinstance(first := items[0], Line):
        if file and (locator := _LOCATOR.match(first.text)):
            place = (place[0] if place else file, locator[1] or locator[2])
            items = [*document.after(first, locator.end()), *items[1:]]
        elif (code := re.match(r"`([^`]++)`:?", first.text)) and (full := place_in(code[1])):
            place = full
            items = [*document.after(first, code.end()), *items[1:]]
    if not place:
        return None
    severity = label(fields[0]).lower()
    named = severity in _SEVERITIES
    title = plain("·".join(fields[named:])) or None
    finding = _finding(document, items, (block.start, block.end), title)
    if named and not finding.severity:
        finding = replace(finding, severity=severity)
    return placed(finding, type, *place)


def _read_file(reading: Reading, block: Block, path: str, type: FindingType) -> None:
    document = reading.document
    openings: list[tuple[int, str, list[Line]]] = []
    after_rule = False
    for index, item in enumerate(block.items):
        if is_prose(item) and (locator := _LOCATOR.match(item.text)):
            rest = document.after(item, locator.end())
            headed = bool(rest and _header(rest[0]))
            marked = headed or bool(rest and bold_title(rest[0]))
            # Prose can start with a number too, such as a status code or a linter's line, so
            # it takes a header or two lesser signs to open a finding.
            expected = after_rule or not openings
            ticked = bool(locator[1]) or type == "failed_comment"
            if headed or expected + marked + ticked >= 2:
                openings.append((index, locator[1] or locator[2], rest))
        after_rule = isinstance(item, Line) and item.is_rule
    if openings and (suffix := _RANGE_SUFFIX.search(path)):
        # A name such as `log-2024-05` has the same shape, but no extension before it.
        extended = type == "overflow_comment" and "." in path.rpartition("/")[2]
        if extended or suffix[1] == openings[0][1].split("-")[0]:
            path = path[: suffix.start()]
    stops = [index for index, _, _ in openings[1:]] + [len(block.items)]
    for (index, lines, rest), stop in zip(openings, stops, strict=False):
        start = block.items[index].start
        end = block.items[stop].start if stop < len(block.items) else block.end
        items = [*rest, *block.items[index + 1 : stop]]
        finding = _finding(document, items, (start, end), beside=rest[0] if rest else None)
        reading.add(placed(finding, type, path, lines), start, end)


def _finding(
    document: Document,
    items: Sequence[Item],
    span: tuple[int, int],
    title: str | None = None,
    beside: Line | None = None,
) -> Finding:
    header = Finding()
    if items and is_prose(first := items[0]) and (stated := _header(first)):
        header, length = stated
        items, beside = [*document.after(first, length), *items[1:]], None
    title, text = _titled(document, items, title, beside)
    keys = [each.text for each in document.comments_in(*span) if _KEY.fullmatch(each.text)]
    return replace(header, title=title, body=text, key=keys[-1] if keys else None)


def _titled(
    document: Document, items: Sequence[Item], fallback: str | None, beside: Line | None
) -> tuple[str | None, str]:
    """The title and body. `beside` is what follows the locator on its line."""
    title, text = with_title(document, items, run_in=True)
    if title:
        return title, text
    if beside:
        title = plain(beside.text) or None
        return title, titled(title, document.prose(items[1:]))
    # An analysis may come before the title.
    for line in lines_of(items):
        if (title := bold_title(line)) and (line == items[0] or not title.endswith(":")):
            return title, titled(title, document.prose(items, without=[line]))
    return fallback, titled(fallback, text)


def _header(line: Line) -> tuple[Finding, int] | None:
    """What it states, and its length. Fields go by their words, as their order has changed."""
    fields, length, italic = [], 0, True
    while field := _FIELD.match(line.text, length):
        fields.append(label(field[2]))
        length, italic = field.end(), field[1] != "**"
        if not field[3]:
            break
    words = [field.lower() for field in fields]
    severity = next((word for word in words if word in _SEVERITIES), None)
    whole = length == len(line.text)
    # One bold field is a title, unless it is only a severity.
    if not ((severity and (whole or len(fields) > 1)) or (whole and (italic or len(fields) > 1))):
        return None
    others = (field for field in fields if field.lower() not in _SEVERITIES | _EFFORTS)
    return Finding(severity=severity, category=next(others, None) or None), length

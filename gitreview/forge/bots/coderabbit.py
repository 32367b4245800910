"""CodeRabbit's inline comments and review bodies."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gitreview.forge.bots.document import Block, Document, Item, Line, is_prose, lines_of
from gitreview.forge.bots.markup import LINES, counted, label, path_in, place_in, plain
from gitreview.forge.bots.parsed import Finding, FindingType, Parsed, placed, titled
from gitreview.forge.bots.sections import Section, sections
from gitreview.forge.bots.titles import bold_title, with_title

# The first word to occur in a section's name decides.
_TYPES: dict[str, FindingType] = {
    "nitpick": "nitpick_comment",
    "outside": "outside_diff_comment",
    "duplicate": "duplicate_comment",
    "failed": "failed_comment",
    **dict.fromkeys(("critical", "major", "minor", "trivial", "other"), "overflow_comment"),
}
_SECTIONS = re.compile(
    r"[a-z ,-]{1,70} comments?(?: not posted)?|comments? failed to post|review (?:info|details)",
    re.I,
)
_REMARKS = re.compile(r"additional|unverified|lgtm|resolved|review (?:info|details)", re.I)

_SEVERITIES = {"critical", "major", "minor", "trivial", "info"}
_EFFORTS = {"quick win", "heavy lift", "low value"}
_FIELD = re.compile(r"(\*\*|[_*])((?:<[^<>]*+>|:\w{2,40}:|[^<_*|·`])++)\1(\s*+[|·•]\s*+)?")
_LOCATOR = re.compile(rf"(?:Line range hint\s++)?(?:`({LINES})`|({LINES})):", re.I)
_RANGE_SUFFIX = re.compile(r"-(\d{1,9})-\d{1,9}$")
_KEY = re.compile(r"cr-comment:v\d+:\w+")


def inline(document: Document) -> Finding:
    return _finding(document, document.root.items, (0, len(document.text)))


def body(document: Document) -> Parsed:
    parsed = Parsed()
    for section in sections(document.root, _SECTIONS):
        if _REMARKS.search(section.name):
            continue
        words = section.name.lower().replace(",", " ").split()
        type = next((type for word, type in _TYPES.items() if word in words), None)
        if type:
            _read(document, section, type, parsed)
        else:
            # A section of a new kind may hold findings, so its count is not passed over.
            parsed.shortfalls.extend(section.shortfalls(document, 0))
    return parsed


def _read(document: Document, section: Section, type: FindingType, parsed: Parsed) -> None:
    findings: list[Finding] = []
    shortfalls = []
    for block in section.items:
        if not isinstance(block, Block):
            continue
        if alone := _alone(document, block, type):
            findings.append(alone)
            continue
        name, stated = counted(plain(block.summary))
        if not _SECTIONS.fullmatch(label(name)):
            found = list(_in_file(document, block, path_in(name), type))
            file = Section(f"{section.name}: {name}", stated, block.start, block.end, [])
            findings += found
            shortfalls += file.shortfalls(document, len(found))
    parsed.findings.extend(findings)
    # The section's text includes its files', so one warning is enough.
    parsed.shortfalls.extend(section.shortfalls(document, len(findings)) or shortfalls)


def _alone(document: Document, block: Block, type: FindingType) -> Finding | None:
    """The finding of a block summarised as `SEVERITY · title · name:lines`."""
    *fields, last = block.summary.split("·")
    place = place_in(last) if fields else None
    items = block.items
    if (place or "<code>" in last) and fields and items and isinstance(first := items[0], Line):
        if locator := _LOCATOR.match(first.text):
            place = (place[0] if place else path_in(last), locator[1] or locator[2])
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


def _in_file(document: Document, block: Block, path: str, type: FindingType) -> Iterator[Finding]:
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
        yield placed(finding, type, path, lines)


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

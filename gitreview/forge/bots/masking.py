"""Telling markup from the code, quoting and comments that only look like it.

The result is a mask as long as the text. Patterns run on the mask and their offsets cut the text.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

FENCED = "\x00"
SPANNED = "\x01"
# Python counts this character as white space, so patterns and `strip` pass over what is hidden.
HIDDEN = "\x1f"

_RESERVED = re.compile(f"[{FENCED}{SPANNED}{HIDDEN}]")
_QUOTE = re.compile(r" {0,3}> ?")
_OPENING = re.compile(r"([ \t]*+(?:[-*+] |\d{1,9}[.)] )?)(`{3,}+(?=[^`]*$)|~{3,}+)(.*)")
_TICKS = re.compile(r"`+")
_INLINE = re.compile(r"\\.|`+|<!--")
# Each fence left open costs one more pass over the text.
_UNCLOSED_FENCES = 4


class Comment(Struct, frozen=True):
    start: int
    end: int
    text: str


def normalised(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _RESERVED.sub("\ufffd", text)


def quoting(line: str, most: int | None = None) -> tuple[int, int]:
    """How many quote markers open the line, and how many characters they take."""
    depth = width = 0
    while depth != most and (marker := _QUOTE.match(line, width)):
        depth, width = depth + 1, marker.end()
    return depth, width


def code_spans(line: str) -> Iterator[tuple[int, int]]:
    return ((start, end) for start, end in _literals(line) if line[start] == "`")


def hide(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with these spans hidden, at the same length and with the same line breaks."""
    parts, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        if start < end:
            blank = "\n".join(HIDDEN * len(line) for line in text[start:end].split("\n"))
            parts += [text[done:start], blank]
            done = end
    return "".join([*parts, text[done:]])


def mask(text: str) -> tuple[str, list[Comment]]:
    """The text with code filled in and quote markers blanked, and its HTML comments."""
    lines = text.split("\n")
    masks: list[str] = []
    comments: list[tuple[int, int]] = []
    last_closer = text.rfind("-->")
    offset = fence_end = 0
    retries = _UNCLOSED_FENCES
    for number, line in enumerate(lines):
        done = max(0, comments[-1][1] - offset) if comments else 0
        if number >= fence_end and not done:
            end = _fence_end(lines, number)
            if end is None and retries:
                # Taken at its word, an unclosed fence would swallow every later finding.
                retries -= 1
            else:
                fence_end = len(lines) if end is None else end
        if number < fence_end:
            masks.append(FENCED * len(line))
        else:
            done = min(done, len(line)) or quoting(line)[1]
            rest, base = line[done:], offset + done
            parts, done = [" " * done], 0
            for start, stop in _literals(rest):
                if rest[start] == "`":
                    parts += [rest[done : start + 1], SPANNED * (stop - start - 2)]
                    done = stop - 1
                    continue
                if stop > len(rest):
                    # Only a comment that opens its line may run on, as in CommonMark.
                    if rest[:start].strip() or last_closer < base + start:
                        continue
                    stop = text.index("-->", base + start) + 3 - base
                comments.append((base + start, base + stop))
            masks.append("".join([*parts, rest[done:]]))
        offset += len(line) + 1
    return "\n".join(masks), [
        Comment(start, end, text[start + 4 : end - 3].strip()) for start, end in comments
    ]


def _fence_end(lines: list[str], first: int) -> int | None:
    """The line after a fence opening at `first`: `first` if none does, None if it never ends."""
    depth, width = quoting(lines[first])
    opening = _OPENING.match(lines[first], width)
    if not opening:
        return first
    indent, marks, language = opening.groups()
    # In a diff of Markdown, a fence behind one space is a line of context.
    deepest = len(indent) + (0 if language.strip() == "diff" else 3)
    for number in range(first + 1, len(lines)):
        found, width = quoting(lines[number], depth)
        line = lines[number][width:].rstrip()
        if line and found < depth:
            return number
        bare = line.lstrip()
        if bare.startswith(marks) and not bare.strip(marks[0]) and len(line) - len(bare) <= deepest:
            return number + 1
    return None


def _literals(line: str) -> Iterator[tuple[int, int]]:
    """Code spans and comments. A comment left open comes last, and ends beyond the line."""
    if "`" not in line and "<!--" not in line:
        return
    # Pairing the runs of backticks beforehand spares a search from each unmatched one.
    closers: dict[int, int] = {}
    latest: dict[int, int] = {}
    for run in _TICKS.finditer(line):
        if len(run[0]) in latest:
            closers[latest[len(run[0])]] = run.end()
        latest[len(run[0])] = run.start()
    at = 0
    while token := _INLINE.search(line, at):
        start, at = token.span()
        if token[0] == "<!--":
            end = line.find("-->", start)
            at = len(line) + 1 if end < 0 else end + 3
            yield start, at
        elif start in closers:
            at = closers[start]
            yield start, at

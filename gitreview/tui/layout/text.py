"""Build screen lines. Text is never read as markup, and comes in through `say` or `shown`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from textual.strip import Strip

from gitreview.display.syntax import Tint
from gitreview.model.safety import safe
from gitreview.tui.layout.palette import Palette, ink

Line = list[Segment]
Span = tuple[int, int]


def say(text: str, colour: str | None = None, on: str | None = None, bold: bool = False) -> Segment:
    return Segment(safe(text.replace("\t", " ")), ink(colour, on, bold=bold))


def masked(text: str) -> str:
    """Safe text of the same length, for where positions matter."""
    return text if safe(text) == text else "".join(c if safe(c) == c else "\ufffd" for c in text)


@lru_cache(maxsize=256)
def pieces(text: str, width: int) -> list[Span]:
    """Where a line of code breaks to fit: after a space or an opening bracket, if one is near."""
    spans: list[Span] = []
    start, room, later = 0, width, width - _hang(text, width)
    while True:
        rest = text[start : start + room]
        end = start + len(rest if cell_len(rest) <= room else chop_cells(rest, room)[0] or rest[0])
        if end == len(text):
            return [*spans, (start, end)]
        soft = max(text.rfind(sign, (start + end) // 2, end) for sign in " ([{") + 1
        end = soft if text[start:soft].strip() else end
        spans.append((start, end))
        start, room = end, later


def _hang(text: str, width: int) -> int:
    """The later pieces of a line keep its indent, so that the code keeps its shape."""
    return min(len(text) - len(text.lstrip(" ")), width // 3)


def code(
    text: str,
    piece: Span,
    width: int,
    colours: Palette,
    on: str | None,
    tints: Iterable[Tint] = (),
    marks: Iterable[tuple[Span, str]] = (),
) -> Line:
    """A piece of a line, with syntax colours in front and marked spans behind."""
    at, stop = piece
    front, back = [colours.text] * (stop - at), [on] * (stop - at)
    for start, end, name in tints:
        for index in range(max(start, at), min(end, stop)):
            front[index - at] = getattr(colours, name)
    for (start, end), colour in marks:
        for index in range(max(start, at), min(end, stop)):
            back[index - at] = colour
    line = [Segment(" " * _hang(text, width))] if at else []
    for look, run in groupby(zip(front, back, strict=True)):
        start, at = at, at + len(list(run))
        line.append(Segment(text[start:at], ink(*look)))
    return line


def found(line: Line, pattern: re.Pattern[str] | None, colours: Palette) -> Line:
    """The line with the matches of a search lit up."""
    spans = [match.span() for match in pattern.finditer(plain(line))] if pattern else []
    if not spans:
        return line
    lit = {at for span in spans for at in range(*span)}
    light = ink(colours.ground, colours.yellow)
    cells = enumerate((char, segment.style) for segment in line for char in segment.text)
    runs = groupby(cells, lambda cell: light if cell[0] in lit else cell[1][1])
    return [Segment("".join(char for _, (char, _) in run), style) for style, run in runs]


def plain(line: Iterable[Segment]) -> str:
    return "".join(segment.text for segment in line)


def width_of(line: Line) -> int:
    return Segment.get_line_length(line)


def dotted(parts: Iterable[Segment | None], colours: Palette) -> Line:
    return [each for part in parts if part for each in (say(" · ", colours.dim), part)][1:]


def fit(line: Line, width: int, on: str | None = None, right: Sequence[Segment] = ()) -> Line:
    """Exactly this wide: padded, or cut with an ellipsis. `right` stands at the far end."""
    room = width - width_of(list(right))
    if room < 1:
        return fit(line, width, on) if right else []
    if width_of(line) > room:
        line = Segment.adjust_line_length(line, room - 1)
        line = [*line, Segment("…", line[-1].style if line else None)]
    line = [*line, Segment(" " * (room - width_of(line))), *right]
    return list(Segment.apply_style(line, ink(None, on)))


def tail(text: str, width: int) -> str:
    """The end of a path, which tells more than its start."""
    text = safe(text)
    if cell_len(text) <= width:
        return text
    text = text[-max(width, 1) :]
    while text and cell_len(text) >= width:
        text = text[1:]
    return f"…{text}"


def strip(line: Line, width: int, colours: Palette, on: str | None = None) -> Strip:
    return Strip(Segment.apply_style(fit(line, width), ink(colours.text, on or colours.ground)))

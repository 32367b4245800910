"""Rows of a diff as HTML. There can be thousands, so no template is asked."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from markupsafe import Markup

from gitreview.display.pairing import Span, changed_words
from gitreview.display.rows import Layout, Row
from gitreview.display.source import Source
from gitreview.display.syntax import Tint
from gitreview.display.words import count
from gitreview.model.events import Side
from gitreview.model.safety import safe
from gitreview.service.browser import files

STEP = 20
"""How many hidden lines one press reveals."""
LONG_LINE = 3_000
_MOST_MARKS = 40
_LOOK_BACK = 200
_MOST_EXCERPTED = 200
_CHANGES = {"old": ("del", "removed"), "new": ("ins", "added")}


def icon(name: str, look: str = "") -> Markup:
    use = f'<use href="/static/icons.svg#{name}"></use>'
    return Markup(f'<svg class="icon {look}" aria-hidden="true">{use}</svg>')


def coloured(text: str, tints: Iterable[Tint], marks: Collection[Span] = ()) -> str:
    """A line with syntax colours, and its changed words marked."""
    colours = {start: (end, name) for start, end, name in tints}
    opens, closes = {start for start, end in marks if start < end}, {e for s, e in marks if s < e}
    if not (colours or opens):
        return escape(text, quote=False)
    ends = (end for end, _ in colours.values())
    cuts = sorted({0, len(text), *colours, *ends, *opens, *closes})
    parts, until, colour = [], 0, ""
    for start, end in pairwise(cuts):
        until, colour = colours.get(start, (until, colour))
        part = escape(text[start:end], quote=False)
        part = f'<span class="t-{colour}">{part}</span>' if start < until else part
        parts.append("<mark>" * (start in opens) + part + "</mark>" * (end in closes))
    return "".join(parts)


@dataclass(frozen=True)
class Painter:
    source: Source
    split: bool = False
    discussed: Collection[tuple[Side, int]] = ()
    in_full: bool = False
    """Not even a very long line is cut short."""

    def row(self, row: Row) -> str:
        if row.kind == "gap":
            return self._gap(row)
        sides = "".join(f' data-{s}="{n}"' for s, n in (("old", row.old), ("new", row.new)) if n)
        old, new = self._number(row, "old"), self._number(row, "new")
        if self.split:
            cells = old + self.code(row, "old") + new + self.code(row, "new")
        else:
            cells = old + new + self.code(row, "new" if row.new else "old")
        hunk = " data-hunk" * row.starts_hunk
        return f'<div class="row {row.kind}" tabindex="-1"{sides}{hunk}>{cells}</div>'

    def code(self, row: Row, side: Side) -> str:
        number, other = (row.old, row.new) if side == "old" else (row.new, row.old)
        if not number:
            return '<span class="code void"></span>'
        version, is_changed = self.source.on(side), row.kind == "change"
        text, marks = version.text(number, is_changed), list[Span]()
        if is_changed and (mate := other or row.mate):
            old, new = (number, mate) if side == "old" else (mate, number)
            texts = self.source.old.text(old, True), self.source.new.text(new, True)
            marks = changed_words(*texts)[side == "new"]
        if len(marks) > _MOST_MARKS:
            marks = [(marks[0][0], marks[-1][1])]
        if len(text) > LONG_LINE and not self.in_full:
            more = f"Show all {len(version.lines[number - 1]):,} characters"
            inner = f'{escape(text[:LONG_LINE])}… <button data-set="in_full">{more}</button>'
        else:
            inner = coloured(text, version.tints(number, is_changed), marks)
        tag = _CHANGES[side][0] if is_changed else "span"
        return f'<{tag} class="code">{inner}</{tag}>'

    def _number(self, row: Row, side: Side) -> str:
        number = row.old if side == "old" else row.new
        look = "number"
        if row.kind == "change":
            tint: Side = side if self.split else "new" if row.new else "old"
            look += " void" if self.split and not number else f" {_CHANGES[tint][1]}"
        if not number:
            return f'<span class="{look}"></span>'
        look += " discussed" * ((side, number) in self.discussed)
        label = f"Comment on {'old ' * (side == 'old')}line {number}"
        return (
            f'<button class="{look}" tabindex="-1" data-side="{side}" aria-label="{label}">'
            f"{number}</button>"
        )

    def _gap(self, row: Row) -> str:
        first, last = row.new, row.new + row.hidden - 1
        lines = self.source.new.lines

        def button(start: int, end: int, label: str, content: str) -> str:
            named = f' aria-label="{label}" title="{label}"' * bool(label)
            return f'<button data-reveal="{start}-{end}"{named}>{content}</button>'

        parts = ""
        if row.hidden > STEP and first > 1:
            parts += button(first, first + STEP - 1, f"Show the next {STEP} lines", icon("down"))
        if row.hidden > STEP and last < len(lines):
            parts += button(last - STEP + 1, last, f"Show the previous {STEP} lines", icon("up"))
        parts += button(first, last, "", f"Show {count(row.hidden, 'unchanged line')}")
        # As git does, name the function that the next lines are in.
        above = reversed(lines[max(last - _LOOK_BACK, first - 1) : last])
        if next(filter(None, lines[last : last + STEP]), "").startswith((" ", "\t")):
            heading = next((line for line in above if line[:1].isalpha()), "")
            parts += f'<span class="clip">{escape(safe(heading[:120]))}</span>'
        return f'<div class="gap">{parts}</div>'


def excerpt(path: str | None, old: str | None, new: str | None, first: int | None = None) -> Markup:
    """A few lines outside the diff, as they were and as they are. `first` numbers them."""
    source = Source(files.excerpt(path or "", old, new))
    rows, painter = [*Layout(source, split=False, whole=True).rows()], Painter(source, in_full=True)
    parts = []
    for row in rows[:_MOST_EXCERPTED] if old == new else rows:
        side: Side = "new" if row.new else "old"
        look = _CHANGES[side][1] * (row.kind == "change")
        line = (row.new or row.old) + first - 1 if first else ""
        number = f'<span class="number {look}">{line}</span>'
        parts.append(f'<div class="row">{number}{painter.code(row, side)}</div>')
    return Markup(f'<div class="excerpt">{"".join(parts)}</div>')

"""Draw one row."""

import re
from typing import Literal, NamedTuple

from gitreview.display.differences import shown
from gitreview.display.pairing import changed_words
from gitreview.display.words import count
from gitreview.model.events import Side
from gitreview.tui.layout import cards
from gitreview.tui.layout.cards import CardLine
from gitreview.tui.layout.sections import Row, Section
from gitreview.tui.layout.text import (
    Line,
    code,
    dotted,
    fit,
    found,
    pieces,
    say,
    tail,
    width_of,
)

_FURTHEST_HEADING = 400
_UNCHANGED = " ", None, None, ""
_STATUS = {
    "added": ("A", "green"),
    "deleted": ("D", "red"),
    "modified": ("M", "yellow"),
    "renamed": ("R", "blue"),
    "unchanged": ("·", "dim"),
    "missing": ("!", "dim"),
}


class Accent(NamedTuple):
    """How a row stands out."""

    kind: Literal["cursor", "selected"] | None = None
    side: Side = "new"
    in_thread: Side | None = None
    """The row is part of the thread that the cursor is in, or of that thread's code."""
    pattern: re.Pattern[str] | None = None


def paint(section: Section, row: Row, accent: Accent) -> Line:
    colours, width = section.look.colours, section.look.width
    if row.is_code and section.split:
        left = _code(section, row, "old", accent, width // 2)
        return left + _code(section, row, "new", accent, width - width // 2)
    if row.is_code:
        return _code(section, row, "new" if row.new else "old", accent, width)
    mark = say("▌" if accent.kind else " ", colours.blue)
    if row.kind == "header":
        return fit([mark, *found(_header(section), accent.pattern, colours)], width, colours.bar)
    if row.kind == "gap":
        on = colours.cursor if accent.kind else colours.panel
        return fit([mark, *_gap(section, row)], width, on)
    if row.card:
        indent = section.card_box(row.card.thread)[0]
        return [say(" " * (indent - 1)), mark, *_card(section, row.card, accent)]
    return [mark, say(" "), *found(row.note or [], accent.pattern, colours)]


def status_letter(section: Section) -> Line:
    letter, colour = _STATUS[section.file.status]
    return [say(letter, getattr(section.look.colours, colour), bold=True)]


def _code(section: Section, row: Row, side: Side, accent: Accent, width: int) -> Line:
    colours, source, changed = section.look.colours, section.source, row.kind == "change"
    number, other = (row.old, row.new) if side == "old" else (row.new, row.old)
    kind = accent.kind if not section.split or side == accent.side else None
    sign, colour, on, word = colours.of_change(side) if changed and number else _UNCHANGED
    if kind == "selected" or (kind and not on):
        on = colours.selection if kind == "selected" else colours.cursor
    elif not number:
        on = colours.panel
    numbers = [number] if section.split else [row.old, row.new]
    label = " ".join(f"{n if n and not row.part else '':>{section.digits}}" for n in numbers)
    is_threaded = accent.in_thread == side or (accent.in_thread and not section.split)
    margin_on = colours.selection if kind else on
    edge = "▌" if kind else "┃" if is_threaded else ""
    divider = "▏" if section.split and side == "new" else " "
    line = [
        say(edge or divider, colours.blue if edge else colours.line, margin_on),
        say(f"{label} ", colours.text if kind else colour or colours.dim, margin_on, bool(kind)),
        say("↪ " if row.part else f"{sign} ", colours.dim if row.part else colour),
    ]
    if not number:
        return fit(line[:2], width, on)
    version = source.on(side) if changed else source.new
    text = version.text(number if changed else row.new, changed)
    parts = pieces(text, section.code_width)
    if row.part >= len(parts):
        return fit(line[:2], width, on)
    marks = []
    if changed and (mate := other or row.mate):
        if side == "old":
            spans = changed_words(text, source.new.text(mate, changed))[0]
        else:
            spans = changed_words(source.old.text(mate, changed), text)[1]
        marks = [(span, word) for span in spans]
    tints = version.tints(number if changed else row.new, changed)
    if accent.pattern:
        matches = [match.span() for match in accent.pattern.finditer(text)]
        tints = [*tints, *((*span, "ground") for span in matches)]
        marks += ((span, colours.yellow) for span in matches)
    line += code(text, parts[row.part], section.code_width, colours, on, tints, marks)
    return fit(line, width, on)


def _header(section: Section) -> Line:
    colours, file, source = section.look.colours, section.file, section.source
    threads = len(section.open_threads)
    modes = [entry.mode for entry in file.pair.entries]
    facts = [
        # A viewed file stays folded when only its mode changes.
        say(" → ".join(modes), colours.orange) if section.folded and len(set(modes)) > 1 else None,
        say(count(threads, "thread"), colours.dim) if threads else None,
        say("changed as you read", colours.orange) if section.choices.fresh else None,
        say("generated", colours.dim) if file.generated else None,
        say("✓ viewed", colours.green) if section.viewed else None,
    ]
    right = [say(" "), *dotted(facts, colours)]
    right += [say(f" +{source.additions}", colours.green)] * bool(source.additions)
    right += [say(f" -{source.deletions}", colours.red)] * bool(source.deletions)
    right.append(say(" "))
    line, width = [say("▸ " if section.folded else "▾ ", colours.dim)], section.look.width - 1
    if not section.path:
        title = "Commit message" if section.page.commit else "Whole review"
        return fit([*line, say(title, bold=True)], width, right=right)
    name = f"{file.old.path} → {file.path}" if file.old and file.status == "renamed" else file.path
    line += [*status_letter(section), say(" ")]
    line.append(say(tail(name, width - width_of(line + right)), bold=True))
    return fit(line, width, right=right)


def _gap(section: Section, row: Row) -> Line:
    """It names the definition that the lines below are in, by git's own rule."""
    colours, lines = section.look.colours, section.source.new.lines
    line = [
        say("⋯".rjust(section.gutter - 4), colours.blue),
        say(f"   {count(row.hidden, 'unchanged line')}", colours.blue),
    ]
    end = row.new + row.hidden - 1
    if end < len(lines) and not lines[end][:1].strip():
        above = reversed(lines[max(row.new - 1, end - _FURTHEST_HEADING) : end])
        heading = next((x for x in above if x[:1].isalpha() or x.startswith(("_", "$"))), "")
        line.append(say(f"  {shown(heading)}", colours.dim))
    return line


def _card(section: Section, card: CardLine, accent: Accent) -> Line:
    colours, width = section.look.colours, section.card_box(card.thread)[1]
    edge = colours.blue if accent.in_thread else cards.colour_of(card.thread, section.page, colours)
    line = found(card.line, accent.pattern, colours)
    if card.edge == "folded":
        on = colours.cursor if accent.kind else colours.panel
        return fit([say("▸ ", colours.dim), *line], width, on)
    if card.edge == "side":
        inner = fit([say(" "), *fit(line, width - cards.BORDER)], width - 2, colours.panel)
        return [say("│", edge), *inner, say("│", edge)]
    if card.edge == "bottom":
        return [say(f"╰{'─' * (width - 2)}╯", edge)]
    title = fit(line, min(width_of(line), width - 6))
    return [say("╭─ ", edge), *title, say(f" {'─' * (width - 5 - width_of(title))}╮", edge)]

"""Boxes over the panes: a sheet to read, a question, and a list to choose from."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from textual import events

from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, fit, say, strip, tail, width_of
from gitreview.tui.widgets.pane import Hint, Pane

_WIDEST = 104
_LISTED = 16
_STEPS = {"Down": 1, "Ctrl-n": 1, "Up": -1, "Ctrl-p": -1}
_PAGES = {"PgDn": 1, "Ctrl-d": 1, "PgUp": -1}


def typed(text: str, key: str) -> str:
    """A one-line field after a key."""
    if key == "Backspace":
        return text[:-1]
    if key == "Ctrl-w":
        return re.sub(r"\w*\W*$", "", text, count=1)
    return "" if key == "Ctrl-u" else text + key if len(key) == 1 else text


class Dialog:
    title: str
    hints: Sequence[Hint]
    is_done = False
    widest = _WIDEST

    def lines(self, width: int, most: int, colours: Palette) -> list[Line]:
        raise NotImplementedError

    def press(self, key: str) -> object:
        """Returns what a command does: nothing, something to say, or work to be done."""
        raise NotImplementedError

    def click(self, row: int) -> object:
        return None


class Sheet(Dialog):
    hints: Sequence[Hint] = (Hint("j", "down"), Hint("k", "up"), Hint("Esc", "close"))

    def __init__(self, title: str, content: Callable[[Palette, int], Iterable[Line]]) -> None:
        self.title = title
        self._content = content
        self._top = self._height = 0

    def lines(self, width: int, most: int, colours: Palette) -> list[Line]:
        lines = list(self._content(colours, width))
        if len(lines) <= most:
            return lines
        self._height = max(most - 1, 1)
        self._top = max(0, min(self._top, len(lines) - self._height))
        below = len(lines) - self._top - self._height
        more = fit([], width, right=[say(f"↓ {below} more" if below else "end", colours.dim)])
        return [*lines[self._top :][: self._height], more]

    def press(self, key: str) -> object:
        self._top += {**_STEPS, "j": 1, "k": -1}.get(key, 0)
        self._top += {**_PAGES, " ": 1, "Ctrl-u": -1}.get(key, 0) * self._height
        self.is_done = key in ("Esc", "Enter", "q", "?", "t")
        return None


class Question(Sheet):
    """Only `y` agrees, so that an Enter too many does no harm."""

    widest = 84

    def __init__(
        self,
        title: str,
        content: Callable[[Palette, int], Iterable[Line]],
        verb: str,
        then: Callable[[], object],
    ) -> None:
        self.hints: Sequence[Hint] = (Hint("y", verb), Hint("n", "go back"))
        self._answers = {"y": then}
        super().__init__(title, content)

    def offer(self, key: str, label: str, then: Callable[[], object]) -> None:
        self.hints = (*self.hints, Hint(key, label))
        self._answers[key] = then

    def press(self, key: str) -> object:
        super().press(key)
        self.is_done = key in ("n", "Esc", *self._answers)
        return self._answers[key]() if key in self._answers else None


class Item(NamedTuple):
    text: str
    """What is searched."""
    then: Callable[[], object]
    line: Line | None = None


class Picker(Dialog):
    hints = (Hint("Enter", "choose"), Hint("Down", "next"), Hint("Esc", "close"))

    def __init__(
        self, title: str, items: Sequence[Item], other: Callable[[str], Item] | None = None
    ) -> None:
        """`other` makes an item of what was typed, where no item is just that."""
        self.title = title
        self._other = other
        self._query = ""
        self._top = 0
        self.offer(items)

    def offer(self, items: Sequence[Item]) -> None:
        self._items, self._at = items, 0
        query = self._query.strip().lower()
        letters = (re.escape(letter) for letter in query.replace(" ", ""))
        scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in letters))

        def rank(item: Item) -> tuple[bool, bool, bool]:
            text = item.text.lower()
            return text != query, query not in text.rpartition("/")[2], query not in text

        self._found = sorted((i for i in items if scattered.match(i.text.lower())), key=rank)
        if self._other and query and all(i.text != self._query.strip() for i in self._found):
            self._found.append(self._other(self._query.strip()))

    def lines(self, width: int, most: int, colours: Palette) -> list[Line]:
        height = max(1, min(most - 2, _LISTED))
        self._top = min(max(self._top, self._at - height + 1), self._at)
        field = [
            say("> ", colours.blue),
            say(tail(self._query, width - 16)),
            say("▏", colours.blue),
        ]
        total = [say(f"{self._at + 1}/{len(self._found)}" if self._found else "none", colours.dim)]
        lines = [fit(field, width, right=total), [say("─" * width, colours.line)]]
        for index, item in enumerate(self._found[self._top : self._top + height], self._top):
            mark, on = ("▌ ", colours.selection) if index == self._at else ("  ", None)
            line = item.line or [say(tail(item.text, width - 2))]
            lines.append(fit([say(mark, colours.blue), *line], width, on))
        return lines + [[]] * (min(height, len(self._items) + 1) + 2 - len(lines))

    def press(self, key: str) -> object:
        if key == "Enter":
            return self.click(self._at - self._top + 2)
        self.is_done = key == "Esc"
        if step := _STEPS.get(key, 0) + _PAGES.get(key, 0) * _LISTED:
            self._at = max(0, min(self._at + step, len(self._found) - 1))
        elif (query := typed(self._query, key)) != self._query:
            self._query = query
            self.offer(self._items)
        return None

    def click(self, row: int) -> object:
        if row < 2 or self._top + row - 2 >= len(self._found):
            return None
        self.is_done = True
        return self._found[self._top + row - 2].then()


class Overlay(Pane):
    """Not a screen of its own, which would open too late for keys that were typed ahead."""

    dialog: Dialog | None = None

    def redraw(self) -> None:
        if self.dialog and self.dialog.is_done:
            self.dialog = None
        self.display = self.dialog is not None
        if self.dialog is None:
            return
        colours, (columns, rows) = self.colours, self.app.size
        width = max(12, min(columns, self.dialog.widest))
        lines = self.dialog.lines(width - 4, max(rows - 4, 1), colours)
        title = [say(f" {tail(self.dialog.title, width - 8)} ", bold=True)]
        edge, rule = say("│", colours.blue), "─" * (width - 3 - width_of(title))
        boxed = [
            [say("╭─", colours.blue), *title, say(f"{rule}╮", colours.blue)],
            *([edge, say(" "), *fit(line, width - 4), say(" "), edge] for line in lines),
            [say(f"╰{'─' * (width - 2)}╯", colours.blue)],
        ]
        self._strips = [strip(line, width, colours, colours.panel) for line in boxed]
        self.styles.width, self.styles.height = width, len(boxed)
        self.styles.offset = (columns - width) // 2, max(1, (rows - len(boxed)) // 3)
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if dialog := self.dialog:
            self.ui.do(lambda: dialog.click(event.y - 1))

    def wheel(self, rows: int) -> None:
        for _ in range(abs(rows)):
            self.ui.press("Down" if rows > 0 else "Up")

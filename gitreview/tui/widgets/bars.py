"""The lines above the panes, and the one below."""

from collections.abc import Sequence

from rich.text import Text
from textual import events
from textual.strip import Strip

from gitreview.display.words import compared, count
from gitreview.model.safety import safe
from gitreview.tui.layout import requests
from gitreview.tui.layout.text import Line, dotted, fit, say, strip, tail, width_of
from gitreview.tui.widgets.pane import Hint, Pane

_MOST_LINES = 4


class TitleBar(Pane):
    def state(self) -> object:
        return self.doc.revision

    def draw(self, width: int, height: int) -> list[Strip]:
        page, colours = self.doc.page, self.colours
        changed = [section for section in self.doc.sections if section.file.is_changed]
        is_part = page.commit or page.since or page.since_look or page.comparison.versions
        still_open = sum(thread.waiting_on is not None for thread in page.threads)
        viewed = sum(section.viewed for section in changed)
        left = [
            say(tail(page.name, width // 3), colours.blue, bold=True),
            say("closed", colours.red) if page.closed else None,
            say("private", colours.purple) if page.private else None,
            say(f"as {page.caller.agent}", colours.orange) if page.caller.agent else None,
            say(compared(page.comparison, page), colours.yellow if is_part else colours.dim),
            say("no whitespace", colours.yellow) if page.comparison.ignore_space else None,
        ]
        due = len(page.yours)
        right = [
            say(f"{viewed}/{len(changed)} viewed", colours.dim),
            say(f"{still_open} open", colours.dim) if still_open else None,
            say(count(page.drafts, "draft"), colours.purple) if page.drafts else None,
            say(f"{due} wait{'s' * (due == 1)} on you", colours.yellow, bold=True) if due else None,
        ]
        line = [say(" "), *dotted(left, colours)]
        while right and width_of(line + dotted(right, colours)) + 3 > width and len(right) > 2:
            del right[0]
        line = fit(line, width, right=[say(" "), *dotted(right, colours), say(" ")])
        return [strip(line, width, colours, colours.bar)]


class RequestBar(Pane):
    """Only a requested review has one."""

    def state(self) -> object:
        return self.colours, self.ui.standing

    def draw(self, width: int, height: int) -> list[Strip]:
        colours, status = self.colours, self.ui.standing
        line = [say(" "), *(requests.in_brief(status, colours, width) if status else ())]
        more = [say(" A", colours.blue, bold=True), say(" more ", colours.dim)]
        return [strip(fit(line, width, right=more), width, colours, colours.bar)]

    def on_click(self) -> None:
        if self.ui.takes_clicks():
            self.ui.press("A")


class HintBar(Pane):
    """Shows a search as it is typed, else a notice, else the keys that fit the cursor."""

    def __init__(self) -> None:
        super().__init__()
        self._buttons: list[tuple[int, str]] = []

    def state(self) -> object:
        ui = self.ui
        return self.colours, ui.notice, ui.trouble, ui.search and [ui.search.text], ui.hints()

    def draw(self, width: int, height: int) -> list[Strip]:
        ui, colours = self.ui, self.colours
        self._buttons = []
        lines: list[Line] = []
        if notice := ui.notice or ui.trouble:
            colour = colours.red if notice.is_error else colours.text
            wrapped = Text(safe(notice.text)).wrap(self.app.console, max(width - 2, 1))
            lines = [[say(f" {line.plain}", colour)] for line in wrapped][:_MOST_LINES]
        if ui.search is not None:
            typed = [say(f" /{tail(ui.search.text, width // 2)}"), say("▏", colours.blue)]
            lines = [[*typed, say("  "), *(lines[0] if lines else [])]]
        elif not lines or ui.is_typing or not ui.notice:
            lines.append(self._hints(ui.hints(), width))
        self.styles.height = len(lines)
        return [strip(line, width, colours, colours.bar) for line in lines]

    def _hints(self, hints: Sequence[Hint], width: int) -> Line:
        """As many as fit. The last is the way to all the others, so it always stays."""
        colours, kept = self.colours, list(hints)
        while len(kept) > 1 and sum(len(h.key) + len(h.label) + 3 for h in kept) > width:
            del kept[-2]
        line: Line = []
        for key, label in kept:
            line += [say(f" {key}", colours.blue, bold=True), say(f" {label} ", colours.dim)]
            self._buttons.append((width_of(line), key))
        return line

    def on_click(self, event: events.Click) -> None:
        key = next((key for end, key in self._buttons if event.x < end), None)
        if key and event.y == self.size.height - 1:
            self.ui.press(key)

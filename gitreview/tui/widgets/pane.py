"""A widget that draws its own lines, and sends only those that changed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

from textual.color import Color
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gitreview.model.views import Status
from gitreview.tui.layout.document import Document, Position
from gitreview.tui.layout.palette import Palette, ink

_WHEEL_ROWS = 3
_BLACK = Color(0, 0, 0)


class Hint(NamedTuple):
    key: str
    label: str


class Notice(NamedTuple):
    text: str
    is_error: bool = False


@dataclass
class Search:
    """One that is being typed, and where it began."""

    cursor: Position
    top: Position
    revision: int
    text: str = ""
    is_found: bool = True


class Host(Protocol):
    """What a widget may ask of the window that it is in."""

    doc: Document
    standing: Status | None
    in_files: bool
    search: Search | None
    notice: Notice | None
    trouble: Notice | None

    @property
    def is_typing(self) -> bool: ...
    @property
    def has_dialog(self) -> bool: ...
    def hints(self) -> list[Hint]: ...
    def press(self, key: str) -> None: ...
    def do(self, command: Callable[[], object]) -> None: ...
    def takes_clicks(self) -> bool: ...
    def arrange(self) -> None: ...
    def redraw(self) -> None: ...
    def leave(self) -> None: ...


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._strips: list[Strip] = []
        self._drawn_from: object = None

    @property
    def ui(self) -> Host:
        return cast(Host, self.app)

    @property
    def doc(self) -> Document:
        return self.ui.doc

    @property
    def colours(self) -> Palette:
        return self.doc.look.colours

    def draw(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def state(self) -> object:
        """All that the drawing depends on. While it stays equal, nothing is drawn."""
        return object()

    def redraw(self) -> None:
        width, height = self.size
        if not (self.display and width and height):
            return
        if (state := (width, height, self.state())) == self._drawn_from:
            return
        self._drawn_from = state
        before, self._strips = self._strips, self.draw(width, height)
        for y in range(height):
            if before[y : y + 1] != self._strips[y : y + 1]:
                self.refresh(Region(0, y, width, 1))

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.wheel(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.wheel(-_WHEEL_ROWS)

    def wheel(self, rows: int) -> None:
        """For a pane that scrolls."""

    def render_lines(self, crop: Region) -> list[Strip]:
        """A pane has no border or padding, so it can skip Textual's work on each line's style."""
        lines = self._strips[crop.y : crop.bottom]
        lines += [Strip([])] * (crop.height - len(lines))
        ground = ink(None, self.colours.ground)
        if any(line.cell_length != crop.width for line in lines) or crop.x:
            lines = [line.crop_extend(crop.x, crop.right, ground) for line in lines]
        # This is how NO_COLOR is honoured.
        for effect in self.get_line_filters():
            lines = [line.apply_filter(effect, _BLACK) for line in lines]
        return lines

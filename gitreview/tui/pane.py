"""A widget that draws its own lines, and sends only those that changed."""

from typing import TYPE_CHECKING, cast

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gitreview.tui.document import Document
from gitreview.tui.palette import Palette

if TYPE_CHECKING:
    from gitreview.tui.app import ReviewApp


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._strips: list[Strip] = []

    @property
    def ui(self) -> "ReviewApp":
        return cast("ReviewApp", self.app)

    @property
    def doc(self) -> Document:
        return self.ui.doc

    @property
    def colours(self) -> Palette:
        return self.doc.look.colours

    def draw(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        if not (self.display and width and height):
            return
        before, self._strips = self._strips, self.draw(width, height)
        for y in range(height):
            if before[y : y + 1] != self._strips[y : y + 1]:
                self.refresh(Region(0, y, width, 1))

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        line = self._strips[y] if y < len(self._strips) else Strip([])
        return line.adjust_cell_length(self.size.width, self.rich_style)

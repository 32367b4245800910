"""The files pane: folders and files, with thread counts and viewed marks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.strip import Strip

from gitreview.tui.layout import motions
from gitreview.tui.layout.painting import status_letter
from gitreview.tui.layout.sections import Section
from gitreview.tui.layout.text import Line, fit, say, strip, tail
from gitreview.tui.widgets.pane import Pane

_DEEPEST = 6


class Node(NamedTuple):
    depth: int
    name: str
    path: str
    """A folder's ends with a slash."""
    sections: Sequence[int]

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class FileTree(Pane):
    def __init__(self) -> None:
        super().__init__()
        self._folded: set[str] = set()
        self._built_from: list[Section] | None = None
        self._listed: list[Node] = []
        self._on_folder: str | None = None
        self._followed: Node | None = None
        self._top = 0

    @property
    def nodes(self) -> list[Node]:
        if self._built_from is not (sections := self.doc.sections):
            self._built_from = sections
            files = self._level(range(1, len(sections)), "", 0)
            title = "Commit message" if self.doc.page.commit else "Whole review"
            self._listed = [Node(0, title, "", [0]), *files]
        return self._listed

    @property
    def node(self) -> Node:
        """The folder that was stepped on, else the diff's file or the closed folder it is in."""
        around = [node for node in self.nodes if self.doc.cursor.section in node.sections]
        on_folder = self._on_folder if self.ui.in_files else None
        return next((node for node in around if node.path == on_folder), around[-1])

    def _level(self, indexes: Sequence[int], prefix: str, depth: int) -> Iterator[Node]:
        def head(index: int) -> str:
            return "".join(self.doc.sections[index].path[len(prefix) :].partition("/")[:2])

        for name, group in groupby(indexes, head):
            inside = list(group)
            if not name.endswith("/"):
                yield from (Node(depth, name, self.doc.sections[n].path, [n]) for n in inside)
                continue
            # Folders that hold only one folder share a row.
            folders = (self.doc.sections[n].path.split("/")[:-1] for n in (inside[0], inside[-1]))
            path = ""
            for first, last in zip(*folders, strict=False):
                if first != last:
                    break
                path += f"{first}/"
            yield Node(depth, path[len(prefix) :], path, range(inside[0], inside[-1] + 1))
            if path not in self._folded:
                yield from self._level(inside, path, depth + 1)

    def move(self, rows: int) -> None:
        nodes = self.nodes
        self._choose(nodes[min(max(nodes.index(self.node) + rows, 0), len(nodes) - 1)])

    def enter(self) -> None:
        if (node := self.node).is_folder:
            self._folded ^= {node.path}
            self._built_from = None
        else:
            self.ui.in_files = False
            if self.doc.section.folded:
                motions.fold(self.doc)

    def _choose(self, node: Node) -> None:
        self._on_folder = node.path if node.is_folder else None
        motions.to_file(self.doc, node.sections[0])

    def state(self) -> object:
        doc, choices = self.doc, (self.ui.in_files, self._on_folder, self._top, len(self._folded))
        return doc.revision, doc.cursor.section, doc.section.choices.fresh, choices

    def draw(self, width: int, height: int) -> list[Strip]:
        nodes, current, colours = self.nodes, self.node, self.colours
        if current != self._followed:
            self._followed, at = current, nodes.index(current)
            self._top = min(max(self._top, at - height + 2), at - 1)
        self._top = max(0, min(self._top, len(nodes) - height))
        lines = [self._line(n, n is current, width - 1) for n in nodes[self._top :][:height]]
        lines += [fit([], width - 1)] * (height - len(lines))
        edge = say("│", colours.blue if self.ui.in_files else colours.line)
        return [strip([*line, edge], width, colours, colours.panel) for line in lines]

    def _line(self, node: Node, is_current: bool, width: int) -> Line:
        colours, has_focus = self.colours, self.ui.in_files
        sections = [self.doc.sections[index] for index in node.sections]
        is_viewed = all(section.viewed for section in sections)
        line = [say("▌" if is_current and has_focus else " ", colours.blue)]
        line.append(say(" " * min(node.depth, _DEEPEST) * (1 + (width > 26))))
        if node.is_folder:
            line.append(say("▸ " if node.path in self._folded else "▾ ", colours.dim))
        elif node.path:
            line += [
                *([say("✓", colours.green)] if is_viewed else status_letter(sections[0])),
                say(" "),
            ]
        right = [say(" ")]
        if not node.is_folder or node.path in self._folded:
            if any(section.choices.fresh for section in sections):
                right.append(say("* ", colours.orange, bold=True))
            if threads := [t for section in sections for t in section.open_threads]:
                is_due = any(thread.id in self.doc.page.yours for thread in threads)
                sign, colour = ("●", colours.yellow) if is_due else ("○", colours.dim)
                right.append(say(f"{sign}{len(threads)} ", colour))
        name = tail(node.name, width - 6) if node.is_folder else node.name
        colour = colours.dim if is_viewed or node.is_folder or not node.path else colours.text
        line.append(say(name, colours.text if is_current else colour, bold=is_current))
        on = (colours.selection if has_focus else colours.cursor) if is_current else None
        return fit(line, width, on, right)

    def on_click(self, event: events.Click) -> None:
        if self.ui.takes_clicks() and self._top + event.y < len(self.nodes):
            node = self.nodes[self._top + event.y]
            self.ui.in_files = True
            self._choose(node)
            self.enter()
            self.ui.redraw()

    def wheel(self, rows: int) -> None:
        self._top += rows
        self.redraw()

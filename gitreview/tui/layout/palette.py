"""The colours of the dark and the light theme."""

from dataclasses import dataclass, replace
from functools import cache

from rich.style import Style

from gitreview.model.events import Side


@dataclass(frozen=True, eq=False)
class Palette:
    dark: bool
    ground: str
    panel: str
    bar: str
    cursor: str
    selection: str
    added: str
    added_word: str
    removed: str
    removed_word: str
    text: str
    dim: str
    line: str
    blue: str
    cyan: str
    green: str
    yellow: str
    orange: str
    red: str
    purple: str

    def of_change(self, side: Side) -> tuple[str, str, str, str]:
        """A changed line's sign, that sign's colour, and the grounds of the line and its words."""
        if side == "old":
            return "-", self.red, self.removed, self.removed_word
        return "+", self.green, self.added, self.added_word


_DARK = Palette(
    dark=True,
    ground="#14171c",
    panel="#1b2028",
    bar="#272e39",
    cursor="#2d3644",
    selection="#24426b",
    added="#16301f",
    added_word="#1f5c33",
    removed="#3a1c20",
    removed_word="#762a30",
    text="#d8dee7",
    dim="#8b95a3",
    line="#454e5c",
    blue="#74b2ff",
    cyan="#7fd4dc",
    green="#6fd08c",
    yellow="#e6c06a",
    orange="#f2a56b",
    red="#ff8a85",
    purple="#cfa6ff",
)
_LIGHT = Palette(
    dark=False,
    ground="#ffffff",
    panel="#f4f6f8",
    bar="#e2e7ed",
    cursor="#e4eaf3",
    selection="#c4defc",
    added="#e3f9e8",
    added_word="#a9edb9",
    removed="#ffeceb",
    removed_word="#ffc0bd",
    text="#20252c",
    dim="#606b78",
    line="#b9c2cc",
    blue="#0a5cc7",
    cyan="#09697a",
    green="#16753a",
    yellow="#8a6100",
    orange="#a8480a",
    red="#c4222e",
    purple="#7a3fd1",
)


@cache
def palette(dark: bool, true_colour: bool) -> Palette:
    if true_colour:
        return _DARK if dark else _LIGHT
    # The nearest of 256 colours to a faint tint is grey, so these are taken from the 256.
    if dark:
        greys = replace(_DARK, ground="#121212", panel="#1c1c1c", bar="#303030", cursor="#3a3a3a")
        greens = replace(greys, added="#005f00", added_word="#008700", dim="#a8a8a8")
        return replace(greens, removed="#5f0000", removed_word="#870000", selection="#005f87")
    greys = replace(_LIGHT, panel="#eeeeee", bar="#dadada", cursor="#e4e4e4", selection="#afd7ff")
    greens = replace(greys, added="#d7ffd7", added_word="#afffaf")
    return replace(greens, removed="#ffd7d7", removed_word="#ffafaf")


@cache
def ink(colour: str | None = None, on: str | None = None, *, bold: bool = False) -> Style:
    return Style(color=colour, bgcolor=on, bold=bold or None)

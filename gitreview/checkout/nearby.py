"""Find a change just above or below a thread's lines, such as a guard that was added."""

from difflib import SequenceMatcher
from typing import NamedTuple

from gitreview.checkout.files import CommitFiles
from gitreview.model import views
from gitreview.model.events import Anchor
from gitreview.model.text import CONTEXT_LINES, LINE_CHARS, split_lines

_REACH = 40


class _Beside(NamedTuple):
    """The lines on one side of a thread, the nearest first."""

    lines: list[str]
    is_cut: bool
    """The file may go on after them."""


def change_near(
    files: CommitFiles, then: Anchor, fix: Anchor | None, now: tuple[list[str], int, int] | None
) -> views.Nearby | None:
    """As the fixer had it, else as it is now: a file's lines, and the thread's first and last."""
    old = _around(files, then)
    for new in (_around(files, fix) if fix and fix.lines else None, _in(*now) if now else None):
        if new:
            (was_above, above), (was_below, below) = map(_changed, old, new)
            if was_above or above or was_below or below:
                return views.Nearby(
                    "\n".join([*reversed(was_above), then.snapshot, *was_below]),
                    "\n".join([*reversed(above), then.snapshot, *below]),
                )
    return None


def _around(files: CommitFiles, anchor: Anchor) -> tuple[_Beside, _Beside]:
    if anchor.lines and anchor.blob and (data := files.blob(anchor.blob)) is not None:
        return _in(split_lines(data), *anchor.lines)
    above, below = (text.split("\n") if text else [] for text in (anchor.before, anchor.after))
    return (
        _Beside(above[::-1], len(above) == CONTEXT_LINES),
        _Beside(below, len(below) == CONTEXT_LINES),
    )


def _in(lines: list[str], start: int, end: int) -> tuple[_Beside, _Beside]:
    above, below = (
        _Beside([line[:LINE_CHARS] for line in side[:_REACH]], len(side) > _REACH)
        for side in (lines[: start - 1][::-1], lines[end:])
    )
    return above, below


def _changed(old: _Beside, new: _Beside) -> tuple[list[str], list[str]]:
    """Both versions, as far as the last change that begins near the thread."""
    old_end = new_end = 0
    matcher = SequenceMatcher(None, old.lines, new.lines, autojunk=False)
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind == "equal" or min(a, c) >= CONTEXT_LINES:
            continue
        if (b, d) == (len(old.lines), len(new.lines)):
            # Past the end of what is known of one version, the other's lines are no change.
            if old.is_cut and (a == b or d - c > CONTEXT_LINES >= b - a):
                d = c
            elif new.is_cut and (c == d or b - a > CONTEXT_LINES >= d - c):
                b = a
        if a < b or c < d:
            old_end, new_end = b, d
    return old.lines[:old_end], new.lines[:new_end]

"""Short runs of code outside the diff: quotations, suggestions, and a thread's then and now."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from gitreview.display import words
from gitreview.display.differences import drawn, shown, told_apart
from gitreview.display.lexers import language_of
from gitreview.display.pairing import aligned, changed_words
from gitreview.display.syntax import Highlighter
from gitreview.model.events import Side
from gitreview.model.text import LineEdit
from gitreview.model.views import Range, Thread
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, Span, code, fit, pieces, say

Marks = dict[int, list[Span]]


class Excerpts:
    def __init__(self, colours: Palette, width: int, language: str | None) -> None:
        self._colours = colours
        self._width = width
        self._language = language

    def quote(self, lines: Sequence[str]) -> Iterator[Line]:
        return self._draw(list(map(shown, lines)), None, "new", {})

    def change(
        self, old: Sequence[str], new: Sequence[str], firsts: tuple[int | None, int | None]
    ) -> tuple[Iterator[Line], Iterator[Line]]:
        """Both versions in full, with what differs marked."""
        old, new = _drawn(old, new)
        steps = [step for step in Levenshtein.opcodes(old, new) if step.tag != "equal"]
        lefts = [n for step in steps for n in range(step.src_start, step.src_end)]
        rights = [n for step in steps for n in range(step.dest_start, step.dest_end)]
        removed, added = _marks({n: old[n] for n in lefts}, {n: new[n] for n in rights})
        return self._draw(old, firsts[0], "old", removed), self._draw(new, firsts[1], "new", added)

    def suggestion(self, old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
        """All of the old lines go, and all of the new ones come."""
        old, new = _drawn(old, new)
        removed, added = _marks(dict(enumerate(old)), dict(enumerate(new)))
        yield from self._draw(old, None, "old", removed)
        yield from self._draw(new, None, "new", added)

    def _draw(
        self, lines: Sequence[str], first: int | None, side: Side, changed: Marks
    ) -> Iterator[Line]:
        colours, highlighter = self._colours, Highlighter(lines, self._language)
        sign, colour, tint, word = colours.of_change(side)
        digits = 0 if first is None else max(4, len(str(first + len(lines)))) + 1
        room = max(self._width - digits - 2, 4)
        for index, text in enumerate(lines):
            on = tint if index in changed else colours.ground
            marks = [(span, word) for span in changed.get(index, ())]
            number = "" if first is None else f"{first + index} ".rjust(digits)
            margin = [
                say(number, colours.dim),
                say(f"{sign if index in changed else ' '} ", colour),
            ]
            for piece in pieces(text, room):
                parts = code(text, piece, room, colours, on, highlighter.tints(index), marks)
                yield fit([*margin, *parts], self._width, on)
                margin = [say("↪ ".rjust(digits + 2), colours.dim)]


def _marks(old: dict[int, str], new: dict[int, str]) -> tuple[Marks, Marks]:
    """Of the lines that went and those that came, by index, the words that differ."""
    removed: Marks = {index: [] for index in old}
    added: Marks = {index: [] for index in new}
    lefts, rights = list(old), list(new)
    whole = LineEdit(range(1, len(old) + 1), range(1, len(new) + 1))
    for left, right in aligned(whole, [*old.values()], [*new.values()]):
        if left and right:
            a, c = lefts[left - 1], rights[right - 1]
            removed[a], added[c] = changed_words(old[a], new[c])
    return removed, added


def _drawn(old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    exact = told_apart(old, new)
    return [exact.get(x) or drawn(x) for x in old], [exact.get(x) or drawn(x) for x in new]


def then_and_now(thread: Thread, colours: Palette, width: int) -> Iterator[Line]:
    original, fix = thread.original, thread.fix
    if original is None or original.snapshot is None:
        state = "has changed" if thread.code_changed else "has not changed"
        about = f"The file {state} since." if original else "It has no code of its own."
        yield [say(f"This thread is on {words.place(thread.file, None)}. {about}")]
        return
    excerpts = Excerpts(colours, width, language_of(thread.file or ""))
    then = original.snapshot.split("\n")

    if near := thread.nearby:
        before, after = excerpts.change(near.then.split("\n"), near.now.split("\n"), (None, None))
        yield from ([say("Then", bold=True)], *before, [])
        yield from ([say("Now, with a change beside its lines", bold=True)], *after)
        return

    def heading(title: str, path: str | None, lines: Range | None) -> Line:
        where = "the message" if thread.commit else words.place(path, lines)
        return [say(title, bold=True), say(f"  {where}", colours.dim)]

    def compared(text: str | None, lines: Range | None) -> tuple[Iterator[Line], ...]:
        first, second = (span.start_line if span else None for span in (original.range, lines))
        return excerpts.change(then, [] if text is None else text.split("\n"), (first, second))

    before, after = compared(thread.code, thread.range)
    yield from (heading("Then", original.file, original.range), *before, [])
    if thread.code is None:
        yield [say("Now", bold=True), say("  The code is gone.", colours.red)]
    else:
        same = "changed past what is quoted" if thread.anchor == "edited" else "unchanged"
        title = f"Now, {same}" if thread.code == original.snapshot else "Now"
        yield from (heading(title, thread.file, thread.range), *after)
    if fix and fix.snapshot not in (None, thread.code, original.snapshot):
        yield from ([], heading("As fixed, which is not the code here", fix.file, fix.range))
        yield from compared(fix.snapshot, fix.range)[1]

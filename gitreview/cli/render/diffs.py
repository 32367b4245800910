"""A review's changes as text, with each thread under its lines."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gitreview.cli.render.layout import joined
from gitreview.cli.render.syntax import coloured, printable
from gitreview.cli.render.threads import ThreadPrinter, by_place, conversation, indented
from gitreview.cli.terminal import paint
from gitreview.display.differences import drawn, told_apart
from gitreview.display.words import count, when
from gitreview.model.views import Diff, DiffLine, FileDiff, Hunk, Thread

_CHANGED = ("removed", "added")
_SIGNS = {"added": ("+", "green"), "removed": ("-", "red"), "context": (" ", "dim")}


class DiffPrinter:
    def __init__(self, root: Path | None, diff: Diff, wanted_since: bool) -> None:
        self._diff = diff
        self._wanted_since = wanted_since
        self._printer = ThreadPrinter(root)
        self._by_file: dict[str | None, list[Thread]] = defaultdict(list)
        renamed = {file.old_file: file.file for file in diff.files}
        for thread in sorted(diff.threads, key=by_place):
            is_old = thread.side == "old" and thread.file
            self._by_file[renamed.get(thread.file, thread.file) if is_old else thread.file].append(
                thread
            )

    def stat(self) -> Iterator[str]:
        yield self._title()
        yield from (paint(note, "yellow") for note in self._diff.notes)
        yield from indented([self._file_heading(file) for file in self._diff.files])

    def patch(self) -> Iterator[str]:
        yield self._title()
        yield from (paint(note, "yellow") for note in self._diff.notes)
        for file in self._diff.files:
            yield ""
            yield self._file_heading(file)
            waiting = list(self._by_file[file.file])
            for hunk in () if file.viewed else file.hunks:
                yield from self._hunk(file, hunk, waiting)
            yield from self._apart(waiting)
        shown = {file.file for file in self._diff.files}
        if rest := [t for file, ts in self._by_file.items() if file not in shown for t in ts]:
            yield ""
            yield paint("Other threads", "bold")
            yield from self._apart(rest)

    def _title(self) -> str:
        diff = self._diff
        start = f"against {diff.base[:7]}" if diff.base else "before the first commit"
        if diff.since:
            start = f"since your last round ({when(diff.since.created_at)})"
        elif self._wanted_since:
            start += ", as you have submitted no round"
        return joined(paint(diff.name, "bold"), f"{count(len(diff.files), 'file')} changed {start}")

    def _file_heading(self, file: FileDiff) -> str:
        path = self._printer.places.path
        names = [path(name) for name in dict.fromkeys((file.old_file, file.file)) if name]
        exact = told_apart(names[:1], names[1:])
        sizes = [
            paint(f"{sign}{lines}", colour)
            for sign, lines, colour in (
                ("+", file.additions, "green"),
                ("-", file.deletions, "red"),
            )
            if lines
        ]
        threads = len(self._by_file[file.file])
        has_new_mode = file.old_mode and file.mode and file.old_mode != file.mode
        return joined(
            paint(" → ".join(exact.get(name, name) for name in names), "bold"),
            file.status if file.status in ("added", "deleted") else None,
            "binary" if file.binary else " ".join(sizes),
            f"mode {file.old_mode} → {file.mode}" if has_new_mode else None,
            count(threads, "thread") if threads else None,
            paint("viewed", "green") if file.viewed else None,
        )

    def _hunk(self, file: FileDiff, hunk: Hunk, waiting: list[Thread]) -> Iterator[str]:
        """Print a hunk, taking from `waiting` the threads that end on its lines."""
        yield paint(hunk.header, "cyan")
        width = max(len(str(max(line.old_line or 0, line.new_line or 0))) for line in hunk.lines)
        exact = told_apart(*([x.text for x in hunk.lines if x.kind == k] for k in _CHANGED))
        texts = [
            printable(x.text) if x.kind == "context" else exact.get(x.text) or drawn(x.text)
            for x in hunk.lines
        ]
        rows = list(zip(hunk.lines, texts, strict=True))
        kept = iter(coloured([text for line, text in rows if line.new_line], file.file))
        has_mixed_endings = len({line.ending for line in hunk.lines} - {""}) > 1
        for line, plain in rows:
            sign, colour = _SIGNS[line.kind]
            numbers = f"{line.old_line or '':>{width}} {line.new_line or '':>{width}}"
            text = next(kept) if line.new_line else paint(plain, "red")
            if not line.ending:
                text += paint(" (no newline at the end)", "dim")
            elif has_mixed_endings and line.ending == "\r\n":
                text += paint("^M", "dim")
            row = f"{paint(f'{numbers} {sign}', colour)} {text}"
            yield row if text and line.kind in _CHANGED else row.rstrip()
            for thread in [thread for thread in waiting if self._ends_on(thread, line)]:
                waiting.remove(thread)
                margin = " " * (2 * width + 2) + paint("┃", "yellow") + " "
                yield from indented([self._printer.heading(thread), *conversation(thread)], margin)

    def _ends_on(self, thread: Thread, line: DiffLine) -> bool:
        if thread.range is None or thread.code is None:
            return False
        if thread.side == "new":
            return line.new_line == thread.range.end_line
        # The left side of this diff need not be the version that the thread is on.
        return line.old_line == thread.range.end_line and line.text == thread.code.split("\n")[-1]

    def _apart(self, threads: list[Thread]) -> Iterator[str]:
        for thread in threads:
            yield ""
            yield from indented(self._printer.brief(thread))

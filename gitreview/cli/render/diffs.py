"""A review's changes as text, with each thread under its lines."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gitreview.cli.render.layout import indented, joined
from gitreview.cli.render.syntax import coloured, printable
from gitreview.cli.render.threads import ThreadPrinter, by_place, conversation
from gitreview.cli.terminal import paint
from gitreview.display.differences import drawn, told_apart
from gitreview.display.words import compared, count, when
from gitreview.model.comparison import WHOLE, Comparison
from gitreview.model.safety import safe
from gitreview.model.views import Diff, DiffLine, FileDiff, Hunk, Thread

_CHANGED = ("removed", "added")
_LISTED_COMMITS = 20
_SIGNS = {"added": ("+", "green"), "removed": ("-", "red"), "context": (" ", "dim")}


class DiffPrinter:
    def __init__(self, root: Path | None, diff: Diff, wanted: Comparison) -> None:
        self._diff = diff
        self._wanted = wanted
        self._printer = ThreadPrinter(root)
        self._by_file: dict[str | None, list[Thread]] = defaultdict(list)
        renamed = {file.old_file: file.file for file in diff.files}
        for thread in sorted(diff.threads, key=by_place):
            is_old = thread.side == "old" and thread.file
            self._by_file[renamed.get(thread.file, thread.file) if is_old else thread.file].append(
                thread
            )

    def stat(self) -> Iterator[str]:
        yield from self._top()
        if self._diff.commit:
            yield ""
        yield from indented([self._file_heading(file) for file in self._diff.files])
        is_whole = not (self._diff.commit or self._wanted.is_narrowed or self._wanted.versions)
        if len(commits := self._diff.commits) > 1 and is_whole:
            yield f"{count(len(commits), 'commit')}, which `--commit REV` shows one at a time"
            for commit in commits[-_LISTED_COMMITS:]:
                yield f"  {paint(commit.id[:7], 'yellow')} {safe(commit.subject)}"

    def patch(self) -> Iterator[str]:
        yield from self._top()
        if self._diff.commit:
            yield from self._apart(self._by_file.pop(None, []))
        for file in self._diff.files:
            yield ""
            yield self._file_heading(file)
            waiting = list(self._by_file[file.file])
            for hunk in () if file.viewed or self._is_folded(file) else file.hunks:
                yield from self._hunk(file, hunk, waiting)
            yield from self._apart(waiting)
        shown = {file.file for file in self._diff.files}
        if rest := [t for file, ts in self._by_file.items() if file not in shown for t in ts]:
            yield ""
            yield paint("Other threads", "bold")
            yield from self._apart(rest)
        yield from self._next_step()

    def _top(self) -> Iterator[str]:
        diff = self._diff
        start = compared(self._wanted, diff)
        if since := diff.since.created_at if diff.since else diff.since_look:
            start += f" ({when(since)})"
        elif self._wanted.since_last:
            start += ", as you have submitted no round"
        yield joined(paint(diff.name, "bold"), f"{count(len(diff.files), 'file')} changed {start}")
        yield from (paint(note, "yellow") for note in diff.notes)
        if commit := diff.commit:
            yield joined(safe(f"{commit.author} <{commit.email}>"), when(commit.created_at))
            yield ""
            yield from indented([printable(line) for line in commit.message.split("\n")], "    ")

    def _next_step(self) -> Iterator[str]:
        diff, wanted = self._diff, self._wanted
        ids = [commit.id for commit in diff.commits]
        if commit := diff.commit:
            yield ""
            yield paint(f"To comment on it or its lines, add `--rev {commit.id[:7]}`.", "dim")
            if commit.id in ids[:-1]:
                later = diff.commits[ids.index(commit.id) + 1]
                yield paint(f"Next: --commit {later.id[:7]} ({safe(later.subject)})", "dim")
        elif wanted == WHOLE and diff.base and diff.base == diff.head and not (diff.files or ids):
            yield paint(
                "For work that is committed here, add `--commit HEAD` or `--base REV`.", "dim"
            )

    def _is_folded(self, file: FileDiff) -> bool:
        return file.generated and file.file not in self._wanted.paths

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
            "large" if file.too_large else "binary" if file.binary else " ".join(sizes),
            f"mode {file.old_mode} → {file.mode}" if has_new_mode else None,
            count(threads, "thread") if threads else None,
            paint("generated: name it to see it", "dim") if self._is_folded(file) else None,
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
        kept = iter(coloured([text for line, text in rows if line.kind != "removed"], file.file))
        has_mixed_endings = len({line.ending for line in hunk.lines} - {""}) > 1
        for line, plain in rows:
            sign, colour = _SIGNS[line.kind]
            numbers = f"{line.old_line or '':>{width}} {line.new_line or '':>{width}}"
            text = next(kept) if line.kind != "removed" else paint(plain, "red")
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

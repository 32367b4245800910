"""Threads as text: their code, their state and what was said."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from gitreview.cli.render.layout import Places, indented, joined
from gitreview.cli.render.syntax import coloured, printable
from gitreview.cli.terminal import paint
from gitreview.display.cells import without_tabs
from gitreview.display.differences import drawn, told_apart
from gitreview.display.words import claim, count, edited, when, who
from gitreview.model.safety import safe
from gitreview.model.views import Comment, Listing, Thread

# In a list, longer code is shown by its two ends.
_LISTED_LINES = 9


def by_place(thread: Thread) -> tuple[str, int]:
    return thread.file or "", thread.range.start_line if thread.range else bool(thread.commit)


class ThreadPrinter:
    def __init__(self, root: Path | None) -> None:
        self.places = Places(root)

    def listing(self, listing: Listing, kind: str) -> Iterator[str]:
        yield joined(paint(listing.name, "bold"), count(len(listing.threads), f"{kind}thread"))
        ordered = sorted(listing.threads, key=by_place)
        for (file, is_on_commit), threads in groupby(ordered, lambda t: (t.file, bool(t.commit))):
            yield ""
            title = "On commit messages" if is_on_commit else "On the whole review"
            yield paint(self.places.path(file) if file else title, "bold")
            for number, thread in enumerate(threads):
                if number:
                    yield ""
                yield from indented(self.brief(thread))

    def history(self, threads: Sequence[Thread], where: str) -> Iterator[str]:
        yield joined(paint(where, "bold"), count(len(threads), "thread"))
        for thread in threads:
            yield ""
            yield from self.in_full(thread)

    def brief(self, thread: Thread) -> Iterator[str]:
        yield self.heading(thread)
        yield from indented([*_code(thread, around=1, most=_LISTED_LINES), *conversation(thread)])

    def in_full(self, thread: Thread) -> Iterator[str]:
        yield joined(self.heading(thread), f"in review {paint(thread.review, 'bold')}")
        for part in (_code(thread, around=3), self._evidence(thread), conversation(thread)):
            if lines := list(part):
                yield ""
                yield from indented(lines)

    def heading(self, thread: Thread) -> str:
        place = paint(self.places.of(thread), "cyan") if thread.file or thread.commit else None
        return joined(place, paint(thread.id, "yellow"), *_labels(thread))

    def _evidence(self, thread: Thread) -> Iterator[str]:
        """What became of the code: here, or else in the checkout of whoever fixed it."""
        original, fix = thread.original, thread.fix
        if original is None:
            return
        if original.file and original.file != thread.file:
            yield paint(f"It was in {self.places.path(original.file)}.", "dim")
        if original.snapshot is None:
            if thread.code_changed:
                yield paint("The file has changed since the comment.", "dim")
            return
        if thread.code not in (None, original.snapshot):
            yield paint("Then and now:", "dim")
            yield from small_diff(original.snapshot, thread.code)
        elif thread.code is not None and thread.anchor == "edited":
            yield paint("It has changed, past the part that the thread quotes.", "dim")
        if fix and thread.code_changed and fix.snapshot not in (thread.code, original.snapshot):
            commit = f" on top of {fix.commit[:7]}" if fix.commit else ""
            yield paint(f"As fixed{commit}, which is not the code here:", "dim")
            yield from small_diff(original.snapshot, fix.snapshot)


def conversation(thread: Thread) -> Iterator[str]:
    for comment in thread.comments:
        yield _byline(thread, comment)
        yield from indented([without_tabs(safe(line)) for line in comment.body.split("\n")])


def _byline(thread: Thread, comment: Comment) -> str:
    privacy = "draft" if comment.draft else "private" if comment.private else None
    return joined(
        paint(who(comment), "bold"),
        comment.outcome and comment.outcome.replace("_", " "),
        paint(when(comment.created_at), "dim"),
        paint(edited(comment) or "", "yellow" if comment.edited_by else "dim"),
        paint(comment.id, "dim"),
        paint(privacy, "magenta") if privacy and not thread.private else None,
        paint("new since it was resolved", "red") if comment.id in thread.unseen else None,
    )


def _labels(thread: Thread) -> Iterator[str]:
    if thread.status == "resolved":
        yield paint("resolved", "green")
    if thread.draft:
        yield paint("draft", "magenta")
    elif thread.waiting_on:
        yield paint(f"waits on the {thread.waiting_on}", "bold")
    if thread.addressed_without_change:
        yield paint(claim(thread), "yellow" if thread.nearby else "red")
    elif thread.outcome:
        yield thread.outcome.replace("_", " ")
    if thread.anchor != "exact":
        yield paint(thread.anchor, "red" if thread.anchor == "outdated" else "dim")
    if thread.side == "old":
        yield paint("old side", "dim")
    if not thread.blocking:
        yield paint("nit", "dim")
    if thread.priority != "MEDIUM":
        yield paint(
            f"{thread.priority.lower()} priority", "red" if thread.priority == "HIGH" else "dim"
        )
    if thread.private and not thread.draft:
        yield paint("private", "magenta")


def _code(thread: Thread, around: int, most: int | None = None) -> list[str]:
    """The thread's lines with their numbers or, if they are gone, what they were."""
    if thread.nearby:
        rows = list(small_diff(thread.nearby.then, thread.nearby.now))
        return _shortened(rows, most)
    if thread.commit and thread.code is not None:
        lines = thread.code.split("\n")[: 1 if most else None]
        return [f"{paint('┃', 'cyan')} {printable(line)}".rstrip() for line in lines]
    if thread.code is None or thread.range is None:
        return _then(thread, most)
    own, context = thread.code.split("\n"), thread.context
    before = context.before[-around:] if context else []
    is_whole = len(own) == thread.range.end_line - thread.range.start_line + 1
    after = context.after[:around] if context and is_whole else []
    first = thread.range.start_line - len(before)
    texts = [*map(printable, before), *_quoted(thread, own), *map(printable, after)]
    lines = coloured(texts, thread.file or "")
    width = len(str(first + len(lines) - 1))
    rows = []
    for offset, line in enumerate(lines):
        is_own = len(before) <= offset < len(before) + len(own)
        number = f"{first + offset:>{width}}"
        gutter = paint(f"{number} ┃", "cyan") if is_own else paint(f"{number} │", "dim")
        rows.append(f"{gutter} {line}".rstrip())
    if most is None:
        return rows
    return _shortened(rows, most) + (_then(thread, most) if thread.anchor == "edited" else [])


def _then(thread: Thread, most: int | None) -> list[str]:
    if thread.snapshot is None:
        return []
    lines = _quoted(thread, thread.snapshot.split("\n"))
    return _shortened([paint(f"was │ {line}".rstrip(), "dim") for line in lines], most)


def _quoted(thread: Thread, lines: list[str]) -> list[str]:
    """Where the code is shown beside what it was, the lines that differ are drawn in full."""
    if thread.anchor != "edited":
        return list(map(printable, lines))
    then, now = (set((text or "").split("\n")) for text in (thread.snapshot, thread.code))
    exact, same = told_apart(then, now), then & now
    return [printable(x) if x in same else exact.get(x) or drawn(x) for x in lines]


def _shortened(rows: list[str], most: int | None) -> list[str]:
    if most is None or len(rows) <= most:
        return rows
    half = most // 2
    return [*rows[:half], paint(f"… {len(rows) - 2 * half} more lines", "dim"), *rows[-half:]]


def small_diff(then: str, now: str | None) -> Iterator[str]:
    from difflib import SequenceMatcher

    old, new = then.split("\n"), [] if now is None else now.split("\n")
    exact = told_apart(old, new)
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            yield from (f"  {printable(line)}" for line in old[a:b])
        else:
            yield from (paint(f"- {exact.get(line) or drawn(line)}", "red") for line in old[a:b])
            yield from (paint(f"+ {exact.get(line) or drawn(line)}", "green") for line in new[c:d])

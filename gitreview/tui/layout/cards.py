"""A thread as the lines of a box."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rich.segment import Segment

from gitreview.display import words
from gitreview.display.lexers import language_of
from gitreview.display.words import VERDICTS, count, edited, when, who
from gitreview.model import suggestion
from gitreview.model.views import Comment, Round, Thread
from gitreview.service.page import Page
from gitreview.tui.layout.excerpts import Excerpts
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, dotted, say

BORDER = 4
_QUOTED_LINES = 8


class CardLine(NamedTuple):
    thread: Thread
    edge: Literal["top", "side", "bottom", "folded"]
    line: Line
    comment: Comment


def card(
    thread: Thread, page: Page, colours: Palette, width: int, *, quoting: bool
) -> Iterator[CardLine]:
    """With `quoting` it shows its own code, which is not above it."""
    inner, language = width - BORDER, language_of(thread.file or "")
    first, last = thread.comments[0], thread.comments[-1]
    yield CardLine(thread, "top", dotted(_labels(thread, page, colours), colours), first)
    is_above = page.commit is not None and page.commit.id == thread.commit
    if quoting and not is_above and (quoted := thread.code or thread.snapshot):
        lines = quoted.split("\n")
        for line in Excerpts(colours, inner, language).quote(lines[:_QUOTED_LINES]):
            yield CardLine(thread, "side", line, first)
        if len(lines) > _QUOTED_LINES:
            more = f"… {count(len(lines) - _QUOTED_LINES, 'more line')}"
            yield CardLine(thread, "side", [say(more, colours.dim)], first)
    # Markdown takes a while to import, and many reviews open with no thread in sight.
    from gitreview.tui.layout.prose import prose

    for comment in thread.comments:
        replaced = (thread.snapshot if comment is first else thread.code or thread.snapshot) or ""
        body = prose(comment.body, inner, colours, language, replaced) if comment.body else []
        gap: list[Line] = [] if comment is first else [[]]
        for line in (*gap, _byline(thread, comment, colours), *body):
            yield CardLine(thread, "side", line, comment)
    yield CardLine(thread, "bottom", [], last)


def summary(thread: Thread, page: Page, colours: Palette, place: str | None = None) -> Line:
    where, *labels = _labels(thread, page, colours)
    opening = say(suggestion.headline(thread.body)[:200], colours.dim)
    return dotted([say(place) if place else where, *labels, opening], colours)


def verdict(round: Round, colours: Palette, width: int) -> Iterator[Line]:
    colour = {"approve": colours.green, "request_changes": colours.red}.get(round.verdict)
    parts = [
        say(who(round), bold=True),
        say(VERDICTS[round.verdict], colour),
        say(when(round.created_at, brief=True), colours.dim),
        say("private", colours.purple) if round.private else None,
    ]
    yield dotted(parts, colours)
    if round.body:
        from gitreview.tui.layout.prose import prose

        yield from ([say("  "), *line] for line in prose(round.body, width - 2, colours))


def colour_of(thread: Thread, page: Page, colours: Palette) -> str:
    if thread.draft:
        return colours.purple
    return colours.yellow if thread.id in page.yours else colours.line


def _labels(thread: Thread, page: Page, colours: Palette) -> Iterator[Segment]:
    """The most telling come first, as a narrow box cuts off the rest."""
    if thread.range:
        plural = "s" * (thread.range.start_line != thread.range.end_line)
        kind = "Was line" if thread.anchor == "outdated" else "Line"
        yield say(
            f"{'Old line' if thread.side == 'old' else kind}{plural} {words.span(thread.range)}"
        )
    else:
        yield say(
            f"Commit {thread.commit[:7]}" if thread.commit else "File" if thread.file else "Review"
        )
    if thread.anchor == "outdated":
        yield say("outdated", colours.red, bold=True)
    if thread.status == "resolved":
        yield say("✓ resolved", colours.green)
    if thread.draft:
        yield say("draft", colours.purple, bold=True)
    elif thread.id in page.yours:
        yield say("waits on you", colours.yellow, bold=True)
    elif thread.waiting_on:
        yield say(f"waits on the {thread.waiting_on}", colours.dim)
    if thread.private and not thread.draft:
        yield say("private", colours.purple)
    if thread.addressed_without_change:
        yield say(words.claim(thread), colours.cyan if thread.nearby else colours.red)
    elif thread.outcome and all(comment.outcome != thread.outcome for comment in thread.comments):
        yield say(thread.outcome.replace("_", " "), _colour_of(thread.outcome, colours))
    if thread.anchor == "edited":
        yield say("reworded" if thread.commit else "code edited", colours.cyan)
    if not thread.blocking:
        yield say("nit", colours.dim)
    if thread.priority != "MEDIUM":
        is_high = thread.priority == "HIGH"
        yield say(f"{thread.priority.lower()} priority", colours.red if is_high else colours.dim)


def _colour_of(outcome: str | None, colours: Palette) -> str:
    return colours.green if outcome == "addressed" else colours.orange


def _byline(thread: Thread, comment: Comment, colours: Palette) -> Line:
    privacy = "draft" if comment.draft else "private" if comment.private else None
    outcome_colour = _colour_of(comment.outcome, colours)
    parts = [
        say(who(comment), colours.orange if comment.agent else colours.blue, bold=True),
        say(comment.outcome.replace("_", " "), outcome_colour) if comment.outcome else None,
        say(privacy, colours.purple, bold=True) if privacy and not thread.private else None,
        say("new since it was resolved", colours.red) if comment.id in thread.unseen else None,
        say(when(comment.created_at, brief=True), colours.dim),
        say(how, colours.dim) if (how := edited(comment)) else None,
    ]
    return dotted(parts, colours)

"""Threads in the terms that every editor knows: diagnostics, hovers and code actions."""

import re
from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls.workspace import PositionCodec

from gitreview.display.words import can_reopen, claim, edited, place_of, who
from gitreview.model import suggestion
from gitreview.model.errors import ReviewError
from gitreview.model.safety import safe
from gitreview.model.views import Comment, Range, Thread

_SUMMARY_CHARS = 200
_TITLE_CHARS = 40
_LINK_TARGET = re.compile(r"\][(:]")


def lines_of(text: str) -> list[str]:
    """A buffer's lines, with the empty one after a final line end."""
    return [line.removesuffix("\r") for line in text.split("\n")]


def span(thread: Thread, height: int) -> tuple[int, int]:
    """The lines to show a thread on, from 0. One that has none of its own takes the nearest."""
    if thread.range is None or thread.side == "old":
        return 0, 0
    first = thread.range.start_line - 1
    last = first if thread.anchor == "outdated" else thread.range.end_line - 1
    return (min(first, height - 1), min(last, height - 1)) if height else (first, last)


def height(lines: Sequence[str]) -> int:
    return len(lines) - (len(lines) > 1 and not lines[-1])


def selected(selection: types.Range, height: int) -> Range:
    start, end = selection.start, selection.end
    # A selection of whole lines ends at the start of the next.
    last = end.line - (end.character == 0 and end.line > start.line)
    return Range(min(start.line + 1, height), min(last + 1, height))


def diagnostic(thread: Thread, lines: Sequence[str], codec: PositionCodec) -> types.Diagnostic:
    """`lines` is empty for a file that is not open."""
    first, last = span(thread, height(lines))
    width = codec.client_num_units(lines[last]) if lines else 0
    labels = "".join(f"[{label}] " for label in _labels(thread))
    said = (f"{_byline(c)}: {_summary(c.body)}".removesuffix(": ") for c in thread.comments)
    return types.Diagnostic(
        range=types.Range(types.Position(first, 0), types.Position(last, width)),
        message=labels + "\n".join(said),
        severity=types.DiagnosticSeverity.Information,
        code=thread.id,
        source="gitreview",
    )


def hover(threads: Sequence[Thread]) -> types.Hover:
    text = "\n\n---\n\n".join("\n\n".join(_paragraphs(thread)) for thread in threads)
    text = "\n".join(map(safe, text.split("\n")))
    # An image would tell its host who reads the comment, and when. It becomes a link.
    if _LINK_TARGET.search(text):
        text = text.replace("![", "! [")
    text = re.sub("<(?=img|image)", "< ", text, flags=re.IGNORECASE)
    return types.Hover(types.MarkupContent(kind=types.MarkupKind.Markdown, value=text))


def _paragraphs(thread: Thread) -> Iterator[str]:
    turn = [f"waits on the {thread.waiting_on}"] if thread.waiting_on and not thread.draft else []
    yield " · ".join([f"`{thread.id}`", *_labels(thread), *turn])
    if thread.snapshot and (thread.side == "old" or thread.anchor in ("edited", "outdated")):
        yield "It was left on:"
        yield suggestion.fence(thread.snapshot).replace("suggestion", "", 1)
    for comment in thread.comments:
        yield f"**{_byline(comment)}**" + (f" ({safe(how)})" if (how := edited(comment)) else "")
        if comment.body:
            yield comment.body


def actions(uri: str, lines: Range | None, threads: Sequence[Thread]) -> Iterator[types.CodeAction]:
    """`lines` is None in a file that has none to comment on."""
    for thread in threads:
        about = f'"{_summary(thread.body, _TITLE_CHARS)}"'
        target = {"uri": uri, "thread": thread.id}
        yield _action(f"Reply to {about}", "reply", target)
        if thread.suggestion is not None and thread.outcome != "addressed":
            yield _action(f"Apply the suggestion in {about}", "apply", target)
        yield _action(f"Resolve {about}", "resolve", target)
        if can_reopen(thread):
            yield _action(f"Reopen {about}", "reopen", target)
    if lines is None:
        yield _action("Comment on the file", "comment", {"uri": uri})
        return
    place = {"uri": uri, "range": {"startLine": lines.start_line, "endLine": lines.end_line}}
    yield _action(f"Comment on {named(lines)}", "comment", place)
    yield _action(f"Suggest a change to {named(lines)}", "comment", {**place, "suggest": True})


def _action(title: str, command: str, argument: object) -> types.CodeAction:
    call = types.Command(title=title, command=f"gitreview.{command}", arguments=[argument])
    return types.CodeAction(title=title, command=call)


def named(lines: Range) -> str:
    start, end = lines.start_line, lines.end_line
    return f"line {start}" if start == end else f"lines {start}-{end}"


def explanation(error: ReviewError) -> str:
    return f"{error.message}. {error.hint}"


def inert(text: str) -> str:
    """A message on one line and with no link: VS Code would let one run a command."""
    return safe(text).replace("](", "] (")


def _labels(thread: Thread) -> Iterator[str]:
    if thread.anchor == "outdated":
        yield "outdated"
    if thread.side == "old":
        yield f"old {named(thread.range)}" if thread.range else "old file"
    elif thread.range is None:
        yield place_of(thread) if thread.commit else "whole file"
    if not thread.blocking:
        yield "nit"
    if thread.addressed_without_change:
        yield claim(thread)
    elif thread.outcome:
        yield thread.outcome.replace("_", " ")
    if thread.status == "resolved":
        yield "new since it was resolved"
    if thread.private:
        yield "draft" if thread.draft else "private"


def _byline(comment: Comment) -> str:
    state = comment.outcome.replace("_", " ") if comment.outcome else "draft" * comment.draft
    return safe(f"{who(comment)}, {state}" if state else who(comment))


def _summary(body: str, most: int = _SUMMARY_CHARS) -> str:
    first = suggestion.headline(body)
    more = body.strip().startswith(f"{first}\n")
    return safe(first[:most].expandtabs(1)) + "…" * bool(more or len(first) > most)

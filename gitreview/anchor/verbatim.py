"""Find unchanged text without tokenising or diffing. Most marks need nothing more."""

from gitreview.anchor.origin import Origin, Source
from gitreview.model.text import CONTEXT_LINES

# Shorter text, such as `return None`, turns up in new code by chance.
TELLING_CHARS = 24


def unchanged(origin: Origin, new: Source) -> int | None:
    """Where the commented text starts in its own file, if there can be little doubt."""
    for rule in (_beside_the_change, _same_place, _with_no_twin, _with_half_the_context):
        start = rule(origin, new)
        if start is not None and origin.is_at(new, start):
            return start
    return None


def with_context(origin: Origin, new: Source) -> int | None:
    """The text and its neighbours on both sides stand in just one place."""
    return _only_place(origin, new, CONTEXT_LINES, CONTEXT_LINES)


def in_huge_file(origin: Origin, new: Source) -> int | None:
    """The last resort where likeness costs too much: the text is unique, with less context."""
    for above, below in ((CONTEXT_LINES, 0), (0, CONTEXT_LINES), (0, 0)):
        start = _only_place(origin, new, above, below)
        if start is not None and origin.is_at(new, start):
            return start
    return None


def _beside_the_change(origin: Origin, new: Source) -> int | None:
    """The text lies in the part that both versions begin with, or end with."""
    if not origin.whole:
        return None
    old, span = origin.source, origin.span
    if old is new:
        return span.start
    head, tail = _common_ends(old.lines, new.lines)
    # Deleted code may begin or end like what took its place, so keep away from the change,
    # unless nothing was deleted.
    only_added = len(old.lines) <= min(head + tail, len(new.lines))
    margin = 0 if only_added else CONTEXT_LINES
    in_head = span.stop + margin <= head
    in_tail = span.start - margin >= len(old.lines) - tail
    if in_head and in_tail:
        # Among repeated lines the change could be on either side. Staying put claims the least.
        return span.start if span.stop + CONTEXT_LINES <= head else None
    if in_head:
        return span.start
    return span.start + len(new.lines) - len(old.lines) if in_tail else None


def _common_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    size = min(len(old), len(new))
    head = next((i for i in range(size) if old[i] != new[i]), size)
    tail = next((i for i in range(size) if old[~i] != new[~i]), size)
    return head, tail


def _same_place(origin: Origin, new: Source) -> int | None:
    """All that is known of the old file still stands at the same lines."""
    known = origin.source.clipped
    if origin.offset < 0 or new.clipped[origin.offset : origin.offset + len(known)] != known:
        return None
    return origin.span.start + origin.offset


def _with_no_twin(origin: Origin, new: Source) -> int | None:
    """An excerpt cannot show that its text was unique, but its neighbours may be elsewhere too.

    They may also still be at their old lines, around text that was edited.
    """
    lines, span = origin.source.clipped, origin.span
    sides = lines[: span.start], lines[span.stop :]
    if origin.whole:
        return with_context(origin, new)
    starts = origin.offset, origin.offset + span.stop
    stayed = (
        any(s) and new.clipped[n : n + len(s)] == s for s, n in zip(sides, starts, strict=True)
    )
    if any(stayed) or all(side and len(new.find(side)) > 1 for side in sides):
        return None
    return with_context(origin, new)


def _with_half_the_context(origin: Origin, new: Source) -> int | None:
    """Telling text, unique then and now, has kept its neighbours on one side."""
    text = origin.source.clipped[origin.span.start : origin.span.stop]
    if not origin.whole or sum(len(line.strip()) for line in text) < TELLING_CHARS:
        return None
    start = _only_place(origin, new, 0, 0)
    sides = ((CONTEXT_LINES, 0), (0, CONTEXT_LINES))
    if start is None or all(_only_place(origin, new, *side) is None for side in sides):
        return None
    return start


def _only_place(origin: Origin, new: Source, above: int, below: int) -> int | None:
    first = max(0, origin.span.start - above)
    window = origin.source.clipped[first : origin.span.stop + below]
    found = new.find(window)
    if len(found) != 1 or len(origin.source.find(window)) != 1:
        return None
    return found[0] + origin.span.start - first

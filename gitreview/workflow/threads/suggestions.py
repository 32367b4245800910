"""Apply suggested changes to the work tree."""

import codecs
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gitreview.anchor.types import Placement
from gitreview.checkout.files import WorkFiles
from gitreview.checkout.placing import place
from gitreview.model import suggestion, views
from gitreview.model.errors import Refused, ReviewError
from gitreview.model.events import Anchor
from gitreview.model.requests import NewReply
from gitreview.model.state import ThreadState
from gitreview.model.text import ends_unterminated
from gitreview.store import queries
from gitreview.store.files import replace_files
from gitreview.workflow.core import lookup, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import answering


class Replacement(NamedTuple):
    """What a thread's suggestion puts in place of lines `start` to `end`."""

    path: str
    start: int
    end: int
    lines: list[str]
    thread: str
    adds_newline: bool = False
    """The lines are the file's last, and give it the final newline that it lacks."""


def apply(ctx: Context, ids: Sequence[str]) -> list[views.Thread]:
    """Make every change or none, and mark the threads addressed."""
    tree = ctx.require_tree("Run `git review apply` in a checkout.")
    replacements = proposed(ctx, ids)
    edits: dict[str, list[Replacement]] = defaultdict(list)
    for edit in replacements:
        edits[edit.path].append(edit)

    after = {}
    for path, changes in edits.items():
        file, data = tree.locate(path), tree.read(path)
        if file is None or data is None or tree.is_link(path):
            raise Refused(
                "not_a_file",
                f"'{path}' is not a plain file in this checkout",
                "Check it out, or make the change by hand.",
            )
        after[Path(file)] = tree.for_disk(path, _edited(data, sorted(changes)))
    before = replace_files(after)
    try:
        return record(ctx, replacements)
    except (OSError, ReviewError):
        replace_files(before)
        raise


def proposed(ctx: Context, ids: Sequence[str]) -> list[Replacement]:
    """The changes that the threads suggest, unless one is no longer safe to make."""
    # An unknown caller could not record them, so is stopped before making them.
    _ = ctx.author
    files = WorkFiles(ctx, ctx.require_tree("Open a checkout."))
    threads = lookup.threads(ctx, ids)
    for id in {thread.review for thread in threads}:
        review = queries.load_header(ctx.store, id)
        if review.request and not review.merged and reviewed.is_away(ctx, review):
            raise Refused(
                "not_checked_out",
                f"the branch of review '{review.name}' is not checked out here",
                f"Get it with `git review checkout {review.name}`, then apply the suggestion.",
            )
    anchors = (a for t in threads for a in (t.anchor, t.fix.anchor if t.fix else None) if a)
    found = place(ctx, files, set(anchors))
    return [_replacement(ctx, thread, found, files) for thread in threads]


def record(ctx: Context, made: Sequence[Replacement]) -> list[views.Thread]:
    """Mark the threads addressed, once the files have their changes."""
    shifts: dict[str, int] = defaultdict(int)
    places = {}
    for path, start, end, lines, thread, _ in sorted(made):
        span = start + shifts[path], start + shifts[path] + len(lines) - 1
        places[thread] = Placement("edited" if lines else "outdated", path, span)
        shifts[path] += len(lines) - (end - start + 1)
    answers = [NewReply(thread=edit.thread, outcome="addressed") for edit in made]
    return answering.reply(ctx, answers, places)


def _replacement(
    ctx: Context, thread: ThreadState, found: Mapping[Anchor, Placement], files: WorkFiles
) -> Replacement:
    if (suggested := to_view.suggested(ctx, thread)) is None or thread.anchor is None:
        raise Refused(
            "no_suggestion",
            f"thread {thread.id} holds no suggestion",
            "One is made with `git review comment PATH:A-B --suggest TEXT`.",
        )
    comment, lines = suggested
    if comment.private and not thread.private:
        raise Refused(
            "private_suggestion",
            f"the suggestion in thread {thread.id} is private, and its record would not be",
            f"Share it first, with `git review publish {thread.id}`.",
        )
    at = found[thread.anchor]
    has_changed = to_view.has_changed(thread, at, files)
    if thread.fix and thread.fix.changed and (fixed := thread.fix.anchor):
        is_fix_here = found[fixed].state in ("exact", "moved")
        # A suggestion made after a fix is about the fixed code. One made before is spent by it.
        if comment.entry.event.clock > thread.fix_clock:
            at, has_changed = found[fixed], not is_fix_here
        else:
            has_changed |= is_fix_here
    if at.lines is None or has_changed:
        raise Refused(
            "code_changed",
            f"the code under thread {thread.id} has changed since the suggestion was made",
            f"See `git review show {thread.id}`, and make the change by hand if it is still due.",
        )
    if (number := len(suggestion.parse_all(comment.body))) > 1:
        ctx.warn(f"comment {comment.id} holds {number} suggestions, and only the first is applied")
    return _with_ending(Replacement(at.path, *at.lines, lines, thread.id), thread.anchor, files)


def _with_ending(edit: Replacement, anchor: Anchor, files: WorkFiles) -> Replacement:
    """A fence cannot show the end of its last line.

    So a missing final newline is asked for with an empty line, or with the lines as they are.
    """
    lacks_it = ends_unterminated(files.read(edit.path) or b"", edit.end)
    then = files.blob(anchor.blob) if anchor.blob else None
    lacked_it = ends_unterminated(then or b"", anchor.end or 0)
    if edit.lines[-1:] == [""] and (lacks_it or lacked_it):
        return edit._replace(lines=edit.lines[:-1], adds_newline=lacks_it)
    is_same = edit.lines == files.lines(edit.path)[edit.start - 1 : edit.end]
    return edit._replace(adds_newline=lacks_it and is_same)


def _edited(data: bytes, edits: Sequence[Replacement]) -> bytes:
    for first, second in pairwise(edits):
        if second.start <= first.end:
            raise Refused(
                "overlap",
                f"the suggestions of {first.thread} and {second.thread} overlap",
                "Apply one of them, and make the other change by hand.",
            )
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    body = data[len(mark) :]
    is_unterminated = not body.endswith(b"\n")
    if is_unterminated:
        body += b"\r\n" if b"\r\n" in body else b"\n"
    lines = [line + b"\n" for line in body.split(b"\n")[:-1]]
    for edit in reversed(edits):
        ending = b"\r\n" if lines[edit.start - 1].endswith(b"\r\n") else b"\n"
        lines[edit.start - 1 : edit.end] = [_encoded(line, data) + ending for line in edit.lines]
    result = b"".join(lines)
    if is_unterminated and not edits[-1].adds_newline:
        result = result.removesuffix(b"\n").removesuffix(b"\r")
    return mark + result


def _encoded(line: str, data: bytes) -> bytes:
    """A file that is not UTF-8 was shown as Latin-1, so that is how its lines go back."""
    if line.isascii():
        return line.encode()
    try:
        data.decode()
    except UnicodeDecodeError:
        if max(line) > "\xff":
            raise Refused(
                "bad_encoding",
                f"the file is not UTF-8, and '{max(line)}' has no known form in it",
                "Make the change by hand.",
            ) from None
        return line.encode("latin-1")
    return line.encode()

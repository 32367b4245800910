"""Apply suggested changes to the work tree."""

import codecs
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gitreview.anchor.types import Placement
from gitreview.checkout.files import WorkFiles
from gitreview.checkout.placing import place
from gitreview.model import views
from gitreview.model.errors import Refused, ReviewError
from gitreview.model.events import Anchor
from gitreview.model.requests import NewReply
from gitreview.model.state import ThreadState
from gitreview.store.files import replace_file
from gitreview.workflow.core import lookup, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import answering


class Replacement(NamedTuple):
    start: int
    end: int
    lines: list[str]
    thread: str


def apply(ctx: Context, ids: Sequence[str]) -> list[views.Thread]:
    """Make every change or none, and mark the threads addressed."""
    tree = ctx.require_tree("Run `git review apply` in a checkout.")
    threads, files = lookup.threads(ctx, ids), WorkFiles(ctx, tree)
    found = place(ctx, files, {anchor for thread in threads for anchor in anchors_of(thread)})
    edits: dict[str, list[Replacement]] = defaultdict(list)
    for thread in threads:
        path, edit = edit_for(ctx, thread, found, files)
        edits[path].append(edit)

    before, after = {}, {}
    for path, changes in edits.items():
        file, data = tree.locate(path), tree.read(path)
        if file is None or data is None or tree.is_link(path):
            raise Refused(
                "not_a_file",
                f"'{path}' is not a plain file in this checkout",
                "Check it out, or make the change by hand.",
            )
        before[file], after[file] = data, _edited(data, sorted(changes))
    try:
        _write(after)
        answers = [NewReply(thread=thread.id, outcome="addressed") for thread in threads]
        return answering.reply(ctx, answers, dict(_written(edits)))
    except (OSError, ReviewError):
        _write({file: data for file, data in before.items() if Path(file).read_bytes() != data})
        raise


def anchors_of(thread: ThreadState) -> list[Anchor]:
    """Those that `edit_for` needs placed."""
    return list(filter(None, (thread.anchor, thread.fix.anchor if thread.fix else None)))


def edit_for(
    ctx: Context, thread: ThreadState, found: Mapping[Anchor, Placement], files: WorkFiles
) -> tuple[str, Replacement]:
    """The file and the change that the thread suggests, unless that is no longer safe to make."""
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
    return at.path, Replacement(*at.lines, lines, thread.id)


def _written(edits: Mapping[str, Sequence[Replacement]]) -> Iterator[tuple[str, Placement]]:
    """Where each thread's new lines stand once all the edits are made."""
    for path, changes in edits.items():
        shift = 0
        for start, end, lines, thread in sorted(changes):
            span = start + shift, start + shift + len(lines) - 1
            yield thread, Placement("edited" if lines else "outdated", path, span)
            shift += len(lines) - (end - start + 1)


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
    return mark + (result.removesuffix(b"\n").removesuffix(b"\r") if is_unterminated else result)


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


def _write(contents: Mapping[str, bytes]) -> None:
    for file, data in contents.items():
        replace_file(file, data)

"""The files of a page: both versions of each, read when they are first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

from gitreview.checkout.base import Base
from gitreview.checkout.capture import Captured
from gitreview.checkout.files import CommitFiles
from gitreview.checkout.looks import Look, Looks, look_at
from gitreview.git.objects import SUBMODULE_MODE
from gitreview.git.trees.patches import Entry, Pair, line_edits
from gitreview.git.trees.snapshots import Scratch
from gitreview.model import limits, views
from gitreview.model.comparison import Comparison
from gitreview.model.events import Side
from gitreview.model.state import ReviewState
from gitreview.model.text import LineEdit
from gitreview.workflow.core import to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import diffing, file_diffs, sides

LARGEST_SHOWN = limits.FILE_BYTES

Status = Literal["added", "deleted", "modified", "renamed", "unchanged", "missing"]
Form = Literal["text", "binary", "large", "submodule"]


@dataclass(frozen=True)
class File:
    """Both versions of a file, read and compared when first asked for. Binary ones are empty."""

    path: str
    status: Status
    old: Entry | None = None
    new: Entry | None = None
    sensitive: bool = False
    read: Callable[[Entry], bytes | None] = field(default=lambda _: None, compare=False)
    """Gives None for what is too large to show."""
    marked: Literal["binary", "text"] | None = None
    generated: bool = False
    """A tool made it, so it starts folded."""
    ignore_space: bool = False
    textconv: str | None = None
    convert: Callable[[bytes, bytes], tuple[bytes, bytes] | None] = field(
        default=lambda *_: None, compare=False
    )

    @property
    def pair(self) -> Pair:
        return Pair(self.old, self.new, self.marked, self.generated, self.textconv)

    @cached_property
    def _content(self) -> tuple[Form, bytes, bytes, bool]:
        old, new = (self.read(entry) if entry else b"" for entry in (self.old, self.new))
        if old is None or new is None:
            return "large", b"", b"", False
        if (texts := self.convert(old, new)) and texts != (old, new):
            return "text", *texts, True
        if self.pair.is_binary(old, new):
            return "binary", b"", b"", False
        is_submodule = any(entry.mode == SUBMODULE_MODE for entry in self.pair.entries)
        return "submodule" if is_submodule else "text", old, new, False

    @property
    def form(self) -> Form:
        return self._content[0]

    @property
    def old_data(self) -> bytes:
        return self._content[1]

    @property
    def new_data(self) -> bytes:
        return self._content[2]

    @property
    def converted(self) -> bool:
        """Its lines come from `textconv`, and are not those that a thread can be on."""
        return self._content[3]

    @cached_property
    def edits(self) -> Sequence[LineEdit]:
        return (
            line_edits(self.old_data, self.new_data, self.ignore_space) if self.is_changed else ()
        )

    @property
    def blob(self) -> str:
        return self.new.blob if self.new else ""

    @property
    def is_changed(self) -> bool:
        return self.status not in ("unchanged", "missing")


class Place(NamedTuple):
    """Lines of a file as a page showed it, or all of that file."""

    file: File
    side: Side = "new"
    lines: tuple[int, int] | None = None

    @property
    def path(self) -> str:
        return self.file.old.path if self.side == "old" and self.file.old else self.file.path

    @property
    def data(self) -> bytes:
        return self.file.old_data if self.side == "old" else self.file.new_data


class Basis(NamedTuple):
    """All that a comparison depends on."""

    state: object
    wanted: Comparison
    earlier: sides.Earlier
    asked_for: set[str]


class Compared(NamedTuple):
    basis: Basis
    base: str | None
    tree: str
    files: list[File]
    notes: list[str]
    commit: views.Commit | None
    commits: list[views.Commit]
    since: views.Round | None
    since_look: str | None
    look: Look | None
    shows_the_end: bool
    own_base: Base | None


def compare(
    ctx: Context, review: ReviewState, now: CommitFiles, basis: Basis, earlier: Compared | None
) -> Compared:
    """A reply changes no file, so most often the earlier page's comparison still holds."""
    if earlier and earlier.basis == basis:
        return earlier
    wanted = basis.wanted
    known = {
        file.pair: file
        for file in (earlier.files if earlier else ())
        if file.ignore_space == wanted.ignore_space and file.form != "large"
    }
    with sides.sides_of(ctx, review, wanted, now, basis.earlier) as both:
        pairs, omissions = both.compare(basis.asked_for)
        large = file_diffs.held_back(both.trees.objects, pairs, basis.asked_for)
        files = [
            _unread(pair)
            if pair in large
            else known.get(pair) or _changed(ctx, both.trees, pair, wanted)
            for pair in pairs
        ]
        is_a_look = wanted.is_a_look and isinstance(basis.earlier, Looks)
        return Compared(
            basis=basis,
            base=both.base.commit,
            tree=both.whole.tree,
            own_base=both.own_base,
            files=files,
            notes=diffing.notes(omissions),
            commit=both.commit,
            commits=both.commits,
            since=to_view.round(both.since) if both.since else None,
            since_look=both.since_look.time if both.since_look else None,
            look=look_at(both.whole) if is_a_look else None,
            shows_the_end=both.shows_the_end,
        )


def _changed(ctx: Context, trees: Scratch, pair: Pair, wanted: Comparison) -> File:
    objects = ctx.repo.objects
    shown = [e for e in pair.entries if (trees.objects.size(e.blob) or 0) <= LARGEST_SHOWN]
    # What git does not hold may be gone from the work tree by the time that it is asked for.
    held = {e: trees.objects.blob(e.blob) for e in shown if not objects.has(e.blob)}
    if not pair.textconv and any(pair.is_binary(b"", data or b"") for data in held.values()):
        # No more of a binary file is ever shown than that it is one.
        held = dict.fromkeys(held, b"\0")

    def content(entry: Entry) -> bytes | None:
        if entry not in shown:
            return None
        return file_diffs.content(objects, entry) if (data := held.get(entry)) is None else data

    return replace(
        _unread(pair),
        read=content,
        ignore_space=wanted.ignore_space,
        textconv=pair.textconv,
        convert=partial(file_diffs.converted, ctx.repo, pair),
    )


def _unread(pair: Pair) -> File:
    return File(
        pair.path, pair.status, pair.old, pair.new, marked=pair.marked, generated=pair.generated
    )


def unchanged(file: Captured) -> File:
    entry = Entry(file.path, "", file.blob)
    data = file.data if len(file.data) <= LARGEST_SHOWN else None
    return File(file.path, "unchanged", entry, entry, file.sensitive, lambda _: data)

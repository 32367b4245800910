"""One moment of a review, as an interactive reader needs it: whole files and all that is said."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from gitreview.checkout.capture import Capture, Captured
from gitreview.checkout.files import CommitFiles, WorkFiles, current_files
from gitreview.checkout.typed_paths import from_root
from gitreview.checkout.watching import Watcher
from gitreview.git.objects import SUBMODULE_MODE
from gitreview.git.patches import Entry, Pair, submodule_blob
from gitreview.git.patches import line_edits as line_edits
from gitreview.git.snapshots import Scratch
from gitreview.model import limits, paths, views
from gitreview.model.comparison import WHOLE, Comparison
from gitreview.model.errors import NotFound
from gitreview.model.events import Author, Side
from gitreview.model.state import ReviewState, RoundState
from gitreview.model.text import LineEdit
from gitreview.service.service import Service
from gitreview.workflow.core import active, privacy, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import diffing, sides
from gitreview.workflow.threads import reading
from gitreview.workflow.turns import claiming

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

    @property
    def pair(self) -> Pair:
        return Pair(self.old, self.new, self.marked, self.generated)

    @cached_property
    def _content(self) -> tuple[Form, bytes, bytes]:
        old, new = (self.read(entry) if entry else b"" for entry in (self.old, self.new))
        if old is None or new is None:
            return "large", b"", b""
        if self.pair.is_binary(old, new):
            return "binary", b"", b""
        is_submodule = any(entry.mode == SUBMODULE_MODE for entry in self.pair.entries)
        return "submodule" if is_submodule else "text", old, new

    @property
    def form(self) -> Form:
        return self._content[0]

    @property
    def old_data(self) -> bytes:
        return self._content[1]

    @property
    def new_data(self) -> bytes:
        return self._content[2]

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


class _Basis(NamedTuple):
    """All that a comparison depends on."""

    state: object
    wanted: Comparison
    since: RoundState | None
    asked_for: set[str]


class _Compared(NamedTuple):
    basis: _Basis
    base: str | None
    tree: str
    files: list[File]
    notes: list[str]
    commit: views.Commit | None
    commits: list[views.Commit]


class Page(Struct, frozen=True, kw_only=True):
    review: str
    name: str
    closed: bool
    private: bool
    caller: Author
    head: str | None
    base: str | None
    tree: str
    """The code that a verdict would be on. One commit is only a part of it."""
    comparison: Comparison
    commit: views.Commit | None
    """The one commit that is shown."""
    commits: list[views.Commit]
    """All of the review's, oldest first."""
    versions: list[views.RequestVersion]
    since: views.Round | None
    rounds: list[views.Round]
    files: list[File]
    """The changed files, those with threads, and those that were asked for."""
    notes: list[str]
    """What the files leave out, and any doubt about the base."""
    viewed: frozenset[str]
    threads: list[views.Thread]
    to_review: frozenset[str]
    """The threads on which it is the caller's turn as a reviewer."""
    to_answer: frozenset[str]
    """Those on which it is their turn if they are the author."""
    watcher: Watcher
    """For the files, branches and viewed marks. It runs git, unlike the watcher of events."""
    audience: active.Audience
    """Whom text that is begun on this page is for."""
    compared: _Compared

    @property
    def drafts(self) -> int:
        return sum(comment.draft for thread in self.threads for comment in thread.comments)

    def captured(self, place: Place) -> Captured:
        entry, commit = place.file.new, self.head
        if place.side == "old":
            entry, commit = place.file.old, self.base
        assert entry
        blob = submodule_blob(entry.blob) if entry.mode == SUBMODULE_MODE else entry.blob
        return Captured(entry.path, blob, place.data, commit, place.side, place.file.sensitive)


def read(
    service: Service,
    wanted: Comparison = WHOLE,
    *,
    opened: Collection[str] = (),
    earlier: Page | None = None,
) -> Page:
    """Files that are as in the `earlier` page are not read or compared again."""
    with service.session.reading() as ctx:
        sides.choose_review(ctx, wanted)
        review = reading.review_to_read(ctx)
        # Taken first, so that an edit made while the rest is read shows as a change afterwards.
        state = _state(ctx, now := sides.new_side(ctx, review, wanted))
        since = diffing.last_round(ctx, review) if wanted.since_last else None
        threads = to_view.threads(ctx, reading.threads_of(ctx, review), now)
        asked_for = {*opened, *wanted.paths, *(t.file for t in threads if t.file and t.range)}
        facts = state, review.base, review.branch, review.request, review.merged, ctx.repo.config
        basis = _Basis(facts, wanted, since, asked_for)
        compared = _compare(ctx, review, now, basis, earlier)
        files = list(compared.files)
        renamed = {file.old.path for file in files if file.old}
        named = {t.file for t in threads if t.file and not (t.side == "old" and t.file in renamed)}
        others = sorted((named | set(opened)) - {file.path for file in files})

        def look() -> object:
            with service.session.context() as later:
                later.chosen = ctx.chosen
                shown = sides.new_side(later, review, wanted)
                return _state(later, shown), _signatures(later, others)

        watcher = Watcher(look, (state, _signatures(ctx, others)))
        captured = Capture(ctx, now, others).files
        files += (_unchanged(captured[p]) if p in captured else File(p, "missing") for p in others)
        marks = ctx.memory.read().viewed.get(diffing.reader_key(ctx, review.id), {})
        return Page(
            review=review.id,
            name=review.name,
            closed=review.phase != "open",
            private=privacy.is_private(ctx, review),
            caller=ctx.caller,
            head=now.commit,
            base=compared.base,
            tree=compared.tree,
            comparison=wanted,
            commit=compared.commit,
            commits=compared.commits,
            versions=sides.versions_of(review),
            since=to_view.round(since) if since else None,
            rounds=[to_view.round(round) for round in review.rounds],
            files=files,
            notes=compared.notes,
            compared=compared,
            viewed=frozenset(f.path for f in files if f.is_changed and marks.get(f.path) == f.blob),
            threads=threads,
            to_review=frozenset(t.id for t in claiming.awaiting(ctx, review, "reviewer")),
            to_answer=frozenset(t.id for t in claiming.awaiting(ctx, review, "author")),
            watcher=watcher,
            audience=active.audience(ctx, review),
        )


def note_shown(service: Service, page: Page) -> None:
    service.session.read(diffing.note_shown, page.review, page.tree)


def mark_viewed(service: Service, page: Page, blobs: Mapping[str, str | None]) -> None:
    service.session.write(diffing.mark, page.review, blobs)


def all_paths(service: Service) -> list[str]:
    """Every file that git tracks or would add."""
    with service.session.context() as ctx:
        files = current_files(ctx)
        found = set(map(paths.from_bytes, ctx.repo.objects.changed_files(None, files.commit)))
        if isinstance(files, WorkFiles):
            found = (found - files.dirty) | set(filter(files.tree.signature, files.dirty))
    return sorted(filter(paths.is_safe, found))


def existing(service: Service, given: str) -> str:
    """The path from the root of a file that the user typed."""
    with service.session.context() as ctx:
        path = from_root(ctx, given)
        if current_files(ctx).read(path) is None:
            hint = "Paths are relative to the current folder."
            raise NotFound("unknown_file", f"there is no file '{given}'", hint)
    return path


def on_disk(service: Service, path: str) -> str:
    """Where an editor finds a file. A link is refused, as it may lead out of the work tree."""
    with service.session.context() as ctx:
        tree = ctx.require_tree("Open the review in a checkout.")
    file = tree.locate(path)
    if file is None or tree.is_link(path) or tree.read(path) is None:
        raise NotFound(
            "not_a_file", f"'{path}' is not a plain file in this checkout", "Choose another file."
        )
    return file


def _state(ctx: Context, files: CommitFiles) -> object:
    repo = ctx.repo
    return files.state, repo.head, repo.remote_branches, ctx.memory.read().viewed


def _signatures(ctx: Context, files: Collection[str]) -> object:
    """For files that git may be ignoring, and so would not report."""
    return ctx.tree and [ctx.tree.signature(path) for path in files]


def _compare(
    ctx: Context, review: ReviewState, now: CommitFiles, basis: _Basis, earlier: Page | None
) -> _Compared:
    """A reply changes no file, so most often the earlier page's comparison still holds."""
    if earlier and earlier.compared.basis == basis:
        return earlier.compared
    wanted = basis.wanted
    known = {
        file.pair: file
        for file in (earlier.files if earlier else ())
        if file.ignore_space == wanted.ignore_space and file.form != "large"
    }
    with sides.sides_of(ctx, review, wanted, now, basis.since) as both:
        pairs, omissions = both.compare()
        large = diffing.held_back(both.trees.objects, pairs, basis.asked_for)
        files = [
            _unread(pair)
            if pair in large
            else known.get(pair) or _changed(ctx, both.trees, pair, wanted)
            for pair in pairs
        ]
    notes = diffing.notes(omissions)
    return _Compared(
        basis, both.base.commit, both.whole.tree, files, notes, both.commit, both.commits
    )


def _changed(ctx: Context, trees: Scratch, pair: Pair, wanted: Comparison) -> File:
    objects = ctx.repo.objects
    shown = [e for e in pair.entries if (trees.objects.size(e.blob) or 0) <= LARGEST_SHOWN]
    # What git does not hold may be gone from the work tree by the time that it is asked for.
    held = {e: trees.objects.blob(e.blob) for e in shown if not objects.has(e.blob)}
    if any(pair.is_binary(b"", data or b"") for data in held.values()):
        # No more of a binary file is ever shown than that it is one.
        held = dict.fromkeys(held, b"\0")

    def content(entry: Entry) -> bytes | None:
        if entry not in shown:
            return None
        return diffing.content(objects, entry) if (data := held.get(entry)) is None else data

    return replace(_unread(pair), read=content, ignore_space=wanted.ignore_space)


def _unread(pair: Pair) -> File:
    return File(
        pair.path, pair.status, pair.old, pair.new, marked=pair.marked, generated=pair.generated
    )


def _unchanged(file: Captured) -> File:
    entry = Entry(file.path, "", file.blob)
    data = file.data if len(file.data) <= LARGEST_SHOWN else None
    return File(file.path, "unchanged", entry, entry, file.sensitive, lambda _: data)

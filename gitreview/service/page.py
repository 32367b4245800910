"""One moment of a review, as an interactive reader needs it: whole files and all that is said."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from msgspec import Struct

from gitreview.checkout.capture import Capture, Captured
from gitreview.checkout.files import CommitFiles, WorkFiles
from gitreview.checkout.looks import Looks
from gitreview.checkout.typed_paths import from_root
from gitreview.checkout.watching import Watcher
from gitreview.git.objects import SUBMODULE_MODE, submodule_blob
from gitreview.git.trees.patches import line_edits as line_edits
from gitreview.model import paths, views
from gitreview.model.comparison import WHOLE, Comparison
from gitreview.model.errors import NotFound
from gitreview.model.events import Author
from gitreview.model.state import ReviewState
from gitreview.service import page_files
from gitreview.service.composing import BegunComment, BegunVerdict
from gitreview.service.page_files import LARGEST_SHOWN as LARGEST_SHOWN
from gitreview.service.page_files import File as File
from gitreview.service.page_files import Place as Place
from gitreview.service.service import Service
from gitreview.workflow.core import active, privacy, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import diffing, sides
from gitreview.workflow.threads import commenting, reading
from gitreview.workflow.turns import claiming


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
    since_look: str | None
    """When the reader last looked, if they have no round and only later work is shown."""
    in_work_tree: bool
    """Whether the review's code is what is checked out here, and so can be edited."""
    rounds: list[views.Round]
    files: list[File]
    """The changed files, those with threads, and those that were asked for."""
    notes: list[str]
    """What the files leave out, and any doubt about the base."""
    viewed: frozenset[str]
    threads: list[views.Thread]
    """In a part of the review, only those that belong there."""
    drafts: int
    to_review: frozenset[str]
    """The threads on which it is the caller's turn as a reviewer."""
    to_answer: frozenset[str]
    """Those on which it is their turn if they are the author."""
    yours: frozenset[str]
    """Those that surely wait on them. Only a request tells whether they are the author."""
    watcher: Watcher
    """For the files, branches and viewed marks. It runs git, unlike the watcher of events."""
    audience: active.Audience
    """Whom text that is begun on this page is for."""
    compared: page_files.Compared

    def starts_folded(self, file: File) -> bool:
        return file.path in self.viewed or (
            file.generated and file.path not in self.comparison.paths
        )

    def captured(self, place: Place) -> Captured:
        entry, commit = place.file.new, self.head
        if place.side == "old":
            entry, commit = place.file.old, self.base
        assert entry
        blob = submodule_blob(entry.blob) if entry.mode == SUBMODULE_MODE else entry.blob
        data = (place.file.read(entry) or b"") if place.file.converted else place.data
        return Captured(entry.path, blob, data, commit, place.side, place.file.sensitive)


def read(
    service: Service,
    wanted: Comparison = WHOLE,
    *,
    opened: Collection[str] = (),
    earlier: Page | None = None,
) -> Page:
    """Files that are as in the `earlier` page are not read or compared again."""
    with service.session.reading() as ctx:
        wanted = sides.choose_review(ctx, wanted)
        review = reading.review_to_read(ctx)
        # Taken first, so that an edit made while the rest is read shows as a change afterwards.
        state = _state(ctx, now := sides.new_side(ctx, review, wanted))
        whole = now if wanted.commit is None else reviewed.files(ctx, wanted.at)
        every = to_view.threads(ctx, reading.threads_of(ctx, review), now, whole.commit)
        asked_for = {*opened, *wanted.paths, *(t.file for t in every if t.file and t.range)}
        facts = state, review.base, review.branch, review.request, review.merged, ctx.repo.config
        basis = page_files.Basis(facts, wanted, _seen_before(ctx, review, earlier), asked_for)
        compared = page_files.compare(
            ctx, review, now, basis, earlier.compared if earlier else None
        )
        files = list(compared.files)
        renamed = {file.old.path for file in files if file.old}
        changed = renamed | {file.path for file in files}
        ids = {t.id for t in diffing.in_view(ctx, wanted, every, now.commit, changed)}
        threads = [t for t in every if t.id in ids or not (t.file or (t.commit and wanted.commit))]
        ids = {thread.id for thread in threads}
        named = {t.file for t in threads if t.file and not (t.side == "old" and t.file in renamed)}
        others = sorted((named | set(opened)) - {file.path for file in files})

        def look() -> object:
            with service.session.context() as later:
                later.chosen = ctx.chosen
                shown = sides.new_side(later, review, wanted)
                return _state(later, shown), _signatures(later, others)

        watcher = Watcher(look, (state, _signatures(ctx, others)))
        captured = Capture(ctx, now, others).files
        files += (
            page_files.unchanged(captured[p]) if p in captured else File(p, "missing")
            for p in others
        )
        marks = ctx.memory.read().viewed.get(diffing.reader_key(ctx, review.id), {})
        to_review, to_answer, yours = (each & ids for each in _turns(ctx, review))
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
            since=compared.since,
            since_look=compared.since_look,
            in_work_tree=ctx.tree is not None and whole.commit == ctx.repo.head.commit,
            rounds=[to_view.round(round) for round in review.rounds],
            files=files,
            notes=compared.notes,
            compared=compared,
            viewed=frozenset(f.path for f in files if f.is_changed and marks.get(f.path) == f.blob),
            threads=threads,
            drafts=sum(comment.draft for thread in every for comment in thread.comments),
            to_review=to_review,
            to_answer=to_answer,
            yours=yours,
            watcher=watcher,
            audience=active.audience(ctx, review, wanted.at),
        )


def service_of(service: Service, page: Page) -> Service:
    """For the page's review, which a comparison may have brought from another branch."""
    return service.on(page.audience.chosen)


def begin_comment(
    service: Service, page: Page, place: Place | None, *, whole_review: bool = False
) -> BegunComment:
    """With no place, it is on the message of the commit that is shown, if one is."""
    if place:
        lines = None if place.file.converted else place.lines
        return BegunComment(service, page.audience, page.captured(place), lines)
    mark = None
    if page.commit and not whole_review:
        with _context(service, page) as ctx:
            mark = commenting.commit_mark(
                ctx, page.audience.review, page.commit.id, page.comparison.at
            )
    return BegunComment(service, page.audience, None, None, mark)


def begin_verdict(service: Service, page: Page) -> BegunVerdict:
    return BegunVerdict(service, page.audience, page.tree, page.review, was_open=not page.closed)


def note_shown(service: Service, page: Page) -> None:
    with service.session.reading() as ctx:
        if page.compared.shows_the_end:
            diffing.note_shown(ctx, page.review, page.tree, page.compared.own_base)
        if look := page.compared.look:
            diffing.looks_at(ctx, page.review).add(look, page.comparison.since_last)


def mark_viewed(service: Service, page: Page, blobs: Mapping[str, str | None]) -> None:
    service.session.write(diffing.mark, page.review, blobs)


def all_paths(service: Service, page: Page | None = None) -> list[str]:
    """Every file that git tracks or would add."""
    with _context(service, page) as ctx:
        files = _files(ctx, page)
        found = set(map(paths.from_bytes, ctx.repo.objects.changed_files(None, files.commit)))
        if isinstance(files, WorkFiles):
            found = (found - files.dirty) | set(filter(files.tree.signature, files.dirty))
    return sorted(filter(paths.is_safe, found))


def existing(service: Service, given: str, page: Page | None = None) -> str:
    """The path from the root of a file that the user typed."""
    with _context(service, page) as ctx:
        path = from_root(ctx, given)
        if _files(ctx, page).read(path) is None:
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


@contextmanager
def _context(service: Service, page: Page | None) -> Iterator[Context]:
    with service.session.context() as ctx:
        ctx.chosen = page.audience.chosen if page else ctx.chosen
        yield ctx


def _files(ctx: Context, page: Page | None) -> CommitFiles:
    if page is None:
        return reviewed.files(ctx)
    return sides.new_side(ctx, page.audience.review, page.comparison)


def _turns(ctx: Context, review: ReviewState) -> Iterator[frozenset[str]]:
    """A page's `to_review`, `to_answer` and `yours`."""
    if (yours := claiming.on_caller(ctx, review)) is None:
        to_review = yours = claiming.awaiting(ctx, review, "reviewer")
        to_answer = claiming.awaiting(ctx, review, "author")
    else:
        to_review = [thread for thread in yours if thread.waiting_on == "reviewer"]
        to_answer = [thread for thread in yours if thread.waiting_on == "author"]
    return (frozenset(thread.id for thread in each) for each in (to_review, to_answer, yours))


def _seen_before(ctx: Context, review: ReviewState, earlier: Page | None) -> sides.Earlier:
    """A page that stays open is one look, so what is new is new since it was opened."""
    seen = diffing.earlier(ctx, review)
    if isinstance(seen, Looks) and earlier and earlier.review == review.id:
        return earlier.compared.basis.earlier
    return seen


def _state(ctx: Context, files: CommitFiles) -> object:
    repo = ctx.repo
    return files.state, repo.head, repo.remote_branches, ctx.memory.read().viewed


def _signatures(ctx: Context, files: Collection[str]) -> object:
    """For files that git may be ignoring, and so would not report."""
    return ctx.tree and [ctx.tree.signature(path) for path in files]

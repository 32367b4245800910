"""Write about what a reader saw, though an agent may have changed it since."""

from msgspec import Struct

from gitreview.checkout.capture import Capture, same_text
from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import CommitFiles, current_files
from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.model.events import Side, Verdict
from gitreview.model.requests import NewComment
from gitreview.service.page import File, Page
from gitreview.workflow.core import active, lookup
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.rounds import diffing, submitting
from gitreview.workflow.threads.commenting import Opener


class Place(Struct, frozen=True):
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


class _SeenFiles(CommitFiles):
    def __init__(self, ctx: Context, commit: str | None, place: Place) -> None:
        super().__init__(ctx, commit)
        self._place = place

    def _load(self, path: str) -> bytes | None:
        return self._place.data if path == self._place.path else super()._load(path)


def comment(ctx: Context, seen: Page, place: Place | None, body: str, draft: bool) -> views.Thread:
    """Open a thread on the code that was shown. It follows later edits as any thread does."""
    writer, review, now = Writer(ctx), active.for_new_work(ctx), current_files(ctx)
    anchor, sensitive, capture = None, False, None
    if place:
        files = _files(ctx, seen, place, now)
        capture = Capture(ctx, files, [place.path], place.side)
        anchor = capture.anchor(place.path, place.lines)
        if files is now:
            sensitive = capture.is_sensitive(place.path)
        else:
            is_committed = anchor.blob == files.committed(place.path)
            sensitive = not is_committed and _is_kept_from_git(ctx, place.path)
    opener = Opener(ctx, writer, review, set())
    id = opener.add(NewComment(body=body, draft=draft), anchor, sensitive)
    return opener.commit([id], capture, now)[0]


def _is_kept_from_git(ctx: Context, path: str) -> bool:
    """For text that is neither on disk nor committed, such as that of an earlier round."""
    if (tree := ctx.tree) is None:
        return False
    return bool(tree.nested_repository(path) or tree.ignored([path]) or tree.filtered([path]))


def _files(ctx: Context, seen: Page, place: Place, now: CommitFiles) -> CommitFiles:
    is_text = place.file.form == "text" and place.file.status != "missing"
    if place.side == "old":
        return _SeenFiles(ctx, seen.base, place) if is_text else CommitFiles(ctx, seen.base)
    data = now.read(place.path)
    if not is_text or (data is not None and same_text(data, place.data)):
        return now
    return _SeenFiles(ctx, seen.head, place)


def submit(
    ctx: Context, seen: Page, verdict: Verdict, body: str, *, insist: bool
) -> views.Submission:
    """End the round. If the code is no longer that of the page, the caller must insist."""
    if not insist:
        with changes_of(ctx, active.active(ctx)) as changes:
            if changes.tree != seen.tree:
                raise Refused(
                    "code_changed",
                    "the code changed while you were writing",
                    "Look at it first, or submit again to give your verdict on it as it is.",
                )
    diffing.note_shown(ctx, seen.reader, seen.tree)
    return submitting.submit(ctx, verdict, body, None)


def require_review(ctx: Context, seen: Page) -> None:
    """Text that was typed for one review must not slip into another, or be shared unawares."""
    review = active.active(ctx)
    privacy = "private" if active.is_private(ctx, review) else "shared"
    if seen.review not in review.ids or (seen.private and privacy == "shared"):
        raise Refused(
            "review_changed",
            f"the active review is now '{review.name}', which is {privacy}",
            "Save again to write there.",
        )


def require_privacy(ctx: Context, seen: views.Thread | views.Comment) -> None:
    """A reply or an edit that was begun in private must not be shared unawares."""
    if not seen.private:
        return
    thread, (comment, *_) = lookup.comments(ctx, seen.id)
    if not (thread.private if isinstance(seen, views.Thread) else comment.private):
        raise Refused(
            "published",
            "this was private when you began, and has been shared since",
            "Save again to share your text too.",
        )


def require_thread(ctx: Context, seen: views.Thread) -> None:
    """To resolve or apply is to accept what was said, so it must all have been shown."""
    comments = filter(ctx.may_see, lookup.thread(ctx, seen.id).comments)
    if [(c.id, c.body) for c in comments] != [(c.id, c.body) for c in seen.comments]:
        raise Refused("thread_changed", "the thread has just changed", "Read it, then try again.")

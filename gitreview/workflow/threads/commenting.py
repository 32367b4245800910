"""Open threads."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from gitreview.checkout.base import base_of
from gitreview.checkout.capture import Capture, Captured, worth_keeping
from gitreview.checkout.files import CommitFiles, WorkFiles
from gitreview.checkout.typed_paths import from_root
from gitreview.model import suggestion, views
from gitreview.model.errors import InvalidInput
from gitreview.model.events import AddThread, Anchor, CommitMark, Reply, Side
from gitreview.model.ids import derived_id, random_id
from gitreview.model.requests import NewComment
from gitreview.model.state import ReviewState, ThreadState
from gitreview.model.text import ends_unterminated
from gitreview.store import queries
from gitreview.workflow.core import active, lookup, privacy, reviewed, to_view, uncommitted_work
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, checked_body, checked_name, numbered


def comment(
    ctx: Context, items: Sequence[NewComment], rev: str | None, side: Side, at: str | None = None
) -> list[views.Thread]:
    """Write all of the comments, or none."""
    writer = Writer(ctx)
    is_on_files = any(item.path is not None for item in items)
    at = choose_review(ctx, None if is_on_files else rev, at)
    review = active.open_or_next(ctx, meant := active.active(ctx))
    files = files_to_comment_on(ctx, review, rev, side if is_on_files else "new", at)
    is_on_message = rev is not None and any(item.path is None for item in items)
    mark = commit_mark(ctx, review, rev, at) if is_on_message else None
    resolved: dict[str, str] = {}
    for number, item in enumerate(items, 1):
        with numbered(number, len(items)):
            if item.path is not None and item.path not in resolved:
                resolved[item.path] = from_root(ctx, item.path, files.commit)
    capture = Capture(ctx, files, set(resolved.values()), side)
    opener = Opener(ctx, writer, review, items)
    ids = []
    for number, item in enumerate(items, 1):
        with numbered(number, len(items)):
            lines = checked_lines(item.path, item.lines)
            anchor = None if item.path is None else capture.anchor(resolved[item.path], lines)
            sensitive = bool(anchor and capture.is_sensitive(anchor.path))
            data = files.read(anchor.path) if anchor else None
            ids.append(opener.add(with_final_newline(item, anchor, data), anchor, sensitive, mark))
    threads = opener.commit(ids, capture.files.values(), files, at)
    active.warn_if_merged(ctx, meant, review)
    return threads


def choose_review(ctx: Context, message_of: str | None, at: str | None) -> str | None:
    """A commit's message belongs to its own branch's review. Returns where that review is."""
    if at is None and message_of is not None:
        at = reviewed.branch_holding(ctx, message_of)
    reviewed.choose_by_branch(ctx, at)
    return at


def commit_mark(
    ctx: Context, review: ReviewState, rev: str | None, at: str | None
) -> CommitMark | None:
    from gitreview.checkout.messages import Messages

    messages = Messages(ctx.store, review, reviewed.files(ctx, at).commit)
    return None if rev is None else messages.mark(reviewed.files(ctx, rev).commit or "")


def with_final_newline(item: NewComment, anchor: Anchor | None, data: bytes | None) -> NewComment:
    """In a fence, only an empty line can say that a file gains the newline at its end."""
    text = (item.suggest or "").replace("\r\n", "\n")
    has_one = text.endswith("\n") and text[-2:-1] not in ("", "\n")
    if has_one and anchor and data and ends_unterminated(data, anchor.end or 0):
        return replace(item, suggest=f"{text}\n")
    return item


def checked_lines(path: str | None, lines: tuple[int, int] | None) -> tuple[int, int] | None:
    if path is None and lines:
        raise InvalidInput("bad_range", "lines were given without a file", "Add the path.")
    return lines


def files_to_comment_on(
    ctx: Context, review: ReviewState, rev: str | None, side: Side, at: str | None = None
) -> CommitFiles:
    files = reviewed.files(ctx, at if rev is None else rev)
    if side == "new":
        return files
    if rev is not None:
        return CommitFiles(ctx, ctx.repo.commit(f"{files.commit}^"))
    return CommitFiles(ctx, base_of(ctx.store, review, files.commit).commit)


class Opener:
    """Adds threads to a review, and joins a comment to the thread that already has its key."""

    def __init__(
        self, ctx: Context, writer: Writer, review: ReviewState, items: Iterable[NewComment]
    ) -> None:
        self._ctx = ctx
        self._writer = writer
        self._review = review
        self._private = privacy.is_private(ctx, review)
        self._opened: dict[str, Anchor | None] = {}
        self._keyed: dict[str | None, _Keyed] = {}
        keys = {checked_name(item.key, "key") for item in items if item.key}
        for thread in queries.threads_with_keys(ctx.store, keys):
            if thread.review in review.ids and lookup.visible(ctx, thread):
                self._keyed.setdefault(thread.opening.key, _Keyed.of(thread))

    def add(
        self,
        item: NewComment,
        anchor: Anchor | None,
        sensitive: bool,
        commit: CommitMark | None = None,
    ) -> str:
        body = _body(item, anchor)
        key = item.key.strip() if item.key else None
        private = self._private or item.draft or sensitive
        if key and key in self._keyed:
            return self._join(self._keyed[key], body, private, item.draft)

        writer, review = self._writer, self._review
        thread = self._id_for(key) if key else random_id("t")
        writer.admit(review, private)
        event = AddThread(
            **writer.stamp(review.id),
            thread=thread,
            comment=derived_id("c", "key", thread, body) if key else random_id("c"),
            body=body,
            anchor=anchor,
            key=key,
            priority=item.priority,
            draft=item.draft,
            sensitive=sensitive,
            nit=item.nit,
            commit=None if anchor else commit,
        )
        writer.add(event, private)
        self._opened[thread] = anchor
        if key:
            self._keyed[key] = _Keyed(thread, private, item.draft, event.clock, {body})
        return thread

    def commit(
        self,
        ids: Sequence[str],
        captured: Iterable[Captured],
        files: CommitFiles,
        at: str | None = None,
    ) -> list[views.Thread]:
        """Store what was added, stay on its review, and tie it to uncommitted work."""
        ctx, writer, review = self._ctx, self._writer, self._review
        writer.blobs += worth_keeping(ctx, captured)
        writer.commit("Comment" if len(ids) == 1 else f"Add {len(ids)} comments")

        if review.created:
            active.stay_on(ctx, review)
        if not isinstance(files, WorkFiles):
            return to_view.reloaded(ctx, ids, None if at is None else reviewed.files(ctx, at))
        read = {(a.path, a.commit, a.blob) for a in self._opened.values() if a and a.side == "new"}
        uncommitted = {
            path
            for path, commit, blob in read
            if blob not in (files.committed(path), files.blob_in(commit, path))
        }
        opened = {
            thread: at.path if at else None
            for thread, at in self._opened.items()
            if at is None or at.path in uncommitted
        }
        # A private review must reach a new branch even with no thread to carry, or privacy ends.
        if review.private:
            uncommitted |= files.dirty
        if opened or uncommitted:
            uncommitted_work.note(ctx, files, review, uncommitted, opened)
        return to_view.reloaded(ctx, ids, files)

    def _join(self, known: "_Keyed", body: str, private: bool, draft: bool) -> str:
        if body not in known.bodies:
            known.bodies.add(body)
            stamp = self._writer.stamp(self._review.id, after=known.clock)
            draft = draft or known.draft
            reply = Reply(**stamp, thread=known.id, comment=random_id("c"), body=body, draft=draft)
            self._writer.add(reply, private or known.private)
        return known.id

    def _id_for(self, key: str) -> str:
        """The id that every clone derives from a key, or the next if that thread is gone."""
        ids = (derived_id("t", "key", self._review.id, key, str(n)) for n in count(1))
        return next(id for id in ids if not queries.has_thread(self._ctx.store, id))


class _Keyed(NamedTuple):
    id: str
    private: bool
    draft: bool
    clock: int
    bodies: set[str]

    @staticmethod
    def of(thread: ThreadState) -> "_Keyed":
        bodies = {comment.body for comment in thread.comments}
        return _Keyed(thread.id, thread.private, thread.draft, thread.clock, bodies)


def _body(item: NewComment, anchor: Anchor | None) -> str:
    if item.priority not in ("HIGH", "MEDIUM", "LOW"):
        raise InvalidInput(
            "bad_priority", f"'{item.priority}' is no priority", "Use HIGH, MEDIUM or LOW."
        )
    if item.suggest is None:
        return checked_body(item.body)
    if anchor is None or anchor.lines is None or anchor.side == "old":
        raise InvalidInput(
            "bad_suggestion",
            "a suggestion needs present lines to replace",
            "Name them as PATH:A-B, without `--old`.",
        )
    return checked_body(f"{item.body.rstrip()}\n\n{suggestion.fence(item.suggest)}")

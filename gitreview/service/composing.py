"""Begin and finish: text lands on the code, and with the readers, that it was begun for.

Much can happen while someone types. An agent edits the file, the branch is switched, a private
review is published. So a front end begins before the typing, and finishes after it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from gitreview.checkout.capture import Capture, Captured
from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import CommitFiles, WorkFiles
from gitreview.checkout.shown import Version, capture_version
from gitreview.checkout.typed_paths import from_root
from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.model.events import CommitMark, Side, Verdict
from gitreview.model.requests import NewComment, NewReply
from gitreview.model.state import CommentState, ReviewState, ThreadState
from gitreview.service import use_cases as use
from gitreview.service.service import Service
from gitreview.workflow.core import active, lookup, privacy, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.rounds import diffing, submitting
from gitreview.workflow.threads import amending, answering, commenting

Lines = tuple[int, int] | None
_Readable = views.Thread | views.Comment | ThreadState | CommentState


class Begun:
    """It holds no lock. A refusal writes nothing, and the front end keeps the text."""

    def __init__(self, service: Service) -> None:
        self._session = service.session
        self._overruled: set[str] = set()

    def overrule(self, refusal: Refused) -> None:
        """The writer has read this refusal, so the next finish goes ahead all the same."""
        self._overruled.add(refusal.message)

    def _refuse(self, code: str, message: str, hint: str) -> None:
        if message not in self._overruled:
            raise Refused(code, message, hint)

    def _refuse_sharing(self, what: str) -> None:
        message = f"{what} was private when you began, and has been shared since"
        self._refuse("published", message, "To share your text too, send it again.")

    def _keep_readers(self, what: str, then: _Readable, now: _Readable) -> None:
        if (then.private, then.draft) > (now.private, now.draft):
            self._refuse_sharing(what)

    @contextmanager
    def _in(self, audience: active.Audience, draft: bool) -> Iterator[tuple[Context, ReviewState]]:
        with self._session.writing() as ctx:
            ctx.chosen = audience.chosen
            review = active.open_or_next(ctx, meant := active.active(ctx))
            # Shared threads follow the work to a new branch, so this text should too.
            if audience.private or ctx.repo.head.branch in audience.branches:
                begun_in = active.continuing(ctx, audience.review)
                if begun_in.id not in review.ids:
                    review, ctx.chosen = begun_in, begun_in.id
            if audience.private and not (draft or privacy.is_private(ctx, review)):
                self._refuse_sharing(f"review '{review.name}'")
            yield ctx, review
            active.warn_if_merged(ctx, meant, review)


class BegunComment(Begun):
    def __init__(
        self,
        service: Service,
        audience: active.Audience,
        file: Captured | None,
        lines: Lines,
        commit: CommitMark | None = None,
    ) -> None:
        super().__init__(service)
        self._audience = audience
        self._file = file
        self._commit = commit
        self._anchor = file.anchor(lines) if file else None
        self.review = audience.review.name
        self.private = audience.private or bool(file and file.sensitive)

    def finish(self, item: NewComment) -> views.Thread:
        """The item's own path and lines are not looked at."""
        with self._in(self._audience, item.draft) as (ctx, review):
            opener = commenting.Opener(ctx, Writer(ctx), review, [item])
            file, now = self._file, reviewed.files(ctx, self._audience.at, review)
            # Git may have been told meanwhile to keep the file out.
            sensitive = file and (file.sensitive or now.kept_out([file.anchor(None)]))
            item = commenting.with_final_newline(item, self._anchor, file.data if file else None)
            id = opener.add(item, self._anchor, bool(sensitive), self._commit)
            return opener.commit([id], filter(None, [file]), now, self._audience.at)[0]


class BegunReply(Begun):
    def __init__(self, service: Service, thread: views.Thread) -> None:
        super().__init__(service)
        self.thread = thread

    def finish(self, item: NewReply) -> views.Thread:
        with self._session.writing() as ctx:
            if not item.draft:
                self._keep_readers("the thread", self.thread, lookup.thread(ctx, self.thread.id))
            return answering.reply(ctx, [item])[0]


class BegunEdit(Begun):
    def __init__(self, service: Service, comment: views.Comment) -> None:
        super().__init__(service)
        self.comment = comment

    def finish(self, body: str) -> views.Thread:
        with self._session.writing() as ctx:
            _, (now, *_) = lookup.comments(ctx, self.comment.id)
            self._keep_readers("the comment", self.comment, now)
            return amending.edit(ctx, self.comment.id, body)


class BegunVerdict(Begun):
    def __init__(
        self, service: Service, audience: active.Audience, tree: str, meant: str, *, was_open: bool
    ) -> None:
        """`meant` is the review that was shown. If that had ended, the audience is the next."""
        super().__init__(service)
        self._audience = audience
        self._tree = tree
        self._meant = meant
        self._was_open = was_open

    def finish(self, verdict: Verdict, body: str) -> views.Submission:
        """It may wait for a key's touch. It asks nothing on the terminal, which may be in use."""
        at, unlocked = self._audience.at, self._session.context
        return use.verdicts.submit(self._as_shown, unlocked, verdict, body, at, may_prompt=False)

    @contextmanager
    def _as_shown(self) -> Iterator[tuple[Context, ReviewState]]:
        with self._in(self._audience, draft=False) as (ctx, review):
            if meant := active.find(ctx, self._meant):
                submitting.check_in_time(ctx, meant, self._audience.at, was_open=self._was_open)
            files = reviewed.files(ctx, self._audience.at, review)
            with changes_of(ctx, review, files) as changes:
                is_as_shown = changes.tree == self._tree
            if not is_as_shown and ctx.chosen != self._audience.chosen:
                message = f"the work tree no longer holds the code of review '{review.name}'"
                raise Refused("code_changed", message, "Switch back to it, and submit again.")
            if not is_as_shown:
                hint = "Look at it first, or submit again to give your verdict on it as it is."
                self._refuse("code_changed", "the code changed while you were writing", hint)
            diffing.note_shown(ctx, review.id, self._tree)
            try:
                yield ctx, review
            except Refused as refusal:
                if refusal.code != "code_changed":
                    raise
                raise _not_as_read(files) from refusal


def _not_as_read(files: CommitFiles) -> Refused:
    """A policy's refusal cannot be overruled, and its own hint is for the command line."""
    step = "Read what has changed"
    if isinstance(files, WorkFiles) and files.dirty:
        step = "Put your uncommitted and untracked files aside with `git stash -u`"
    message = "a signed approval is of a commit, and you were shown other code"
    return Refused("not_as_read", message, f"{step}, then begin the verdict again.")


def begin_comment(
    service: Service,
    given: str | None,
    lines: Lines,
    rev: str | None = None,
    side: Side = "new",
    at: str | None = None,
) -> BegunComment:
    """On a file as it is now. What `comment` would refuse is refused before the typing."""
    with service.session.reading() as ctx:
        at = commenting.choose_review(ctx, rev if given is None else None, at)
        audience, file = _audience(ctx, at), None
        mark = None
        if given is None:
            mark = commenting.commit_mark(ctx, audience.review, rev, at)
        else:
            files = commenting.files_to_comment_on(ctx, audience.review, rev, side, at)
            path = from_root(ctx, given, files.commit)
            file = Capture(ctx, files, [path], side).file(path)
        return BegunComment(service, audience, file, commenting.checked_lines(given, lines), mark)


def begin_comment_on_version(service: Service, version: Version, lines: Lines) -> BegunComment:
    with service.session.reading() as ctx:
        return BegunComment(service, _audience(ctx), capture_version(ctx, version), lines)


def begin_reply(service: Service, thread: str) -> BegunReply:
    with service.session.reading() as ctx:
        _ = ctx.author
        return BegunReply(service, to_view.threads(ctx, [lookup.thread(ctx, thread)])[0])


def begin_edit(service: Service, given: str) -> BegunEdit:
    """`given` names a comment or, by its thread's id, the first one."""
    with service.session.reading() as ctx:
        return BegunEdit(service, to_view.comment(amending.own_comment(ctx, given)[1]))


def _audience(ctx: Context, at: str | None = None) -> active.Audience:
    _ = ctx.author
    return active.audience(ctx, active.active(ctx), at)

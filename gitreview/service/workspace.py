"""The public Python API. Each method is one command, and returns what its `--json` prints."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from gitreview.model import views
from gitreview.model.comparison import Comparison
from gitreview.model.events import OutcomeKind, Priority, Verdict
from gitreview.model.requests import MergeMethod, NewComment, NewReply
from gitreview.model.state import Party, ReviewState
from gitreview.service import use_cases as use
from gitreview.store.progress import Progress
from gitreview.workflow.core import active, reviewed
from gitreview.workflow.core.context import Context, Options
from gitreview.workflow.session import Session

PathLike: TypeAlias = str | os.PathLike[str]
Lines: TypeAlias = int | tuple[int, int] | None


def open(
    path: PathLike | None = None,
    *,
    review: str | None = None,
    agent: str | None = None,
    progress: Progress | None = None,
) -> "Workspace":
    """Open the repository that holds `path`, or with no path the one that git would find.

    Paths given to the workspace are relative to `path`. `review` picks a review other than the
    active one, and `agent` names the agent that is acting for the user.
    """
    return Workspace(Session(path, Options(review, agent, progress)))


class Workspace:
    """A repository's reviews, seen from one checkout. Get one from `gitreview.open`.

    It holds no lock and no open file between calls, and each call sees what others have written.
    Every failure is a `ReviewError`.
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def root(self) -> Path | None:
        """The top of the work tree. None in a bare repository."""
        return self._session.repo.root

    # Reviews

    def status(self) -> views.Status:
        with self._session.reading() as ctx:
            status = use.lifecycle.status(ctx)
            is_requested = status.review and status.review.request
            return use.standing.with_request(ctx, status) if is_requested else status

    def reviews(self) -> list[views.Review]:
        return self._session.read(use.lifecycle.all_reviews)

    def start(
        self, name: str | None = None, *, base: str | None = None, private: bool | None = None
    ) -> views.Review:
        """Begin a review, or take up the open one of that name, and make it active."""
        return self._session.write(use.lifecycle.start, name, base, private)

    def switch(self, name: str) -> views.Review:
        return self._session.write(use.lifecycle.switch, name)

    def close_review(self, name: str | None = None) -> views.Review:
        return self._session.write(use.lifecycle.close, name)

    def reopen_review(self, name: str | None = None) -> views.Review:
        return self._session.write(use.lifecycle.reopen, name)

    def rename_review(self, name: str | None, new_name: str) -> views.Review:
        return self._session.write(use.lifecycle.rename, name, new_name)

    def delete_review(self, name: str) -> views.Review:
        """Hide a review and its threads. Their text stays in git."""
        return self._session.write(use.lifecycle.delete, name)

    # As a team

    def request(
        self, *who: str, message: str | None = None, target: str | None = None, push: bool = True
    ) -> views.Requested:
        """Say that the branch is ready for these reviewers, and push it with the reviews."""
        return self._session.read(use.requesting.request, who, message, target, push)

    def inbox(self, *, all: bool = False, fetch: bool = True) -> views.Inbox:
        return self._session.read(use.inbox.inbox, all, fetch)

    def checkout(self, name: str, *, worktree: PathLike | None = None) -> views.CheckedOut:
        folder = None if worktree is None else os.fspath(worktree)
        return self._session.read(use.checking_out.checkout, name, folder)

    def merge(
        self, name: str | None = None, *, method: MergeMethod | None = None, push: bool = True
    ) -> views.Merged:
        """With no method, a fast-forward if that is possible, and else a merge commit."""
        return self._session.read(use.merging.merge, name, method, push)

    def review_of(self, commit: str) -> views.Review | None:
        """The review that brought a commit, which `log COMMIT` shows."""
        return self._session.read(use.provenance.of_revision, commit)

    # Threads

    def comment(
        self,
        path: PathLike | None = None,
        *,
        lines: Lines = None,
        body: str = "",
        rev: str | None = None,
        old: bool = False,
        key: str | None = None,
        priority: Priority = "MEDIUM",
        suggest: str | None = None,
        draft: bool = False,
        nit: bool = False,
        at: str | None = None,
    ) -> views.Thread:
        """Open a thread on lines or a file. With no path: on `rev`'s message, else the review."""
        item = NewComment(
            body=body,
            path=None if path is None else os.fspath(path),
            lines=_span(lines),
            key=key,
            priority=priority,
            suggest=suggest,
            draft=draft,
            nit=nit,
        )
        return self.comment_batch([item], rev=rev, old=old, at=at)[0]

    def comment_batch(
        self,
        items: Sequence[NewComment],
        *,
        rev: str | None = None,
        old: bool = False,
        at: str | None = None,
    ) -> list[views.Thread]:
        """Open all of these threads, or none."""
        return self._session.write(use.commenting.comment, items, rev, "old" if old else "new", at)

    def reply(
        self, thread: str, body: str, *, ask: bool = False, draft: bool = False
    ) -> views.Thread:
        return self.reply_batch([NewReply(thread=thread, body=body, ask=ask, draft=draft)])[0]

    def address(self, thread: str, body: str = "") -> views.Thread:
        """Say that the code is fixed, and record it as it now is."""
        return self.reply_batch([NewReply(thread=thread, body=body, outcome="addressed")])[0]

    def skip(self, thread: str, reason: str, *, not_addressed: bool = False) -> views.Thread:
        outcome: OutcomeKind = "not_addressed" if not_addressed else "skipped"
        return self.reply_batch([NewReply(thread=thread, body=reason, outcome=outcome)])[0]

    def reply_batch(self, items: Sequence[NewReply]) -> list[views.Thread]:
        """Write all of these answers, or none."""
        return self._session.write(use.answering.reply, items)

    def resolve(self, *threads: str, addressed: bool = False, body: str = "") -> list[views.Thread]:
        """Resolve these threads and, with `addressed`, every one that is marked so."""
        return self._session.write(use.answering.resolve, threads, addressed, body)

    def reopen(self, thread: str, body: str = "") -> views.Thread:
        return self._session.write(use.answering.reopen, thread, body)

    def move(self, thread: str, path: PathLike, *, lines: Lines = None) -> views.Thread:
        return self._session.write(use.amending.move, thread, os.fspath(path), _span(lines))

    def edit(self, comment: str, body: str) -> views.Thread:
        return self._session.write(use.amending.edit, comment, body)

    def delete(self, comment: str, *, force: bool = False) -> views.Thread:
        """Hide a comment, or a whole thread. The text stays in git."""
        return self._session.write(use.amending.delete, comment, force)

    # Reading

    def threads(
        self,
        *paths: PathLike,
        all: bool = False,
        waiting: Party | None = None,
        source: str | None = None,
        priority: Priority | None = None,
        drafts: bool = False,
        at: str | None = None,
    ) -> views.Listing:
        """The `list` command: the review's threads, each where its code is now."""
        wanted = use.reading.Filter(
            "drafts" if drafts else "all" if all else "open", waiting, source, priority
        )
        return self._session.read(use.reading.listing, _names(paths), wanted, at)

    def show(self, thread: str, *, at: str | None = None) -> views.Thread:
        return self._session.read(use.reading.show, thread, at)

    def log(self, thread: str | None = None) -> list[views.Activity]:
        return self._session.read(use.activity.log, thread)

    def blame(
        self, path: PathLike, *, lines: Lines = None, at: str | None = None
    ) -> list[views.Thread]:
        """Every thread, of any review, about the code that is now in these lines."""
        return self._session.read(use.blaming.blame, os.fspath(path), _span(lines), at)

    # Rounds

    def diff(
        self,
        *paths: PathLike,
        since_last: bool = False,
        all: bool = False,
        at: str | None = None,
        base: str | None = None,
        commit: str | None = None,
        versions: tuple[int, int] | None = None,
        staged: bool = False,
        ignore_space: bool = False,
        context: int = 3,
        textconv: bool = True,
    ) -> views.Diff:
        """`paths` are the command's arguments, so they may begin with `REV`, `A..B` or `A...B`."""
        options = Comparison(
            since_last=since_last,
            at=at,
            base=base,
            commit=commit,
            versions=versions,
            staged=staged,
            ignore_space=ignore_space,
            context=context,
            textconv=textconv,
        )
        with self._session.reading() as ctx:
            return use.diffing.diff(ctx, use.arguments.comparison(ctx, _names(paths), options), all)

    def viewed(self, *paths: PathLike, undo: bool = False, at: str | None = None) -> list[str]:
        return self._session.write(use.diffing.viewed, _names(paths), undo, at)

    def submit(
        self, verdict: Verdict = "comment", body: str = "", *, at: str | None = None
    ) -> views.Submission:
        """End the caller's round: publish their drafts, and record the verdict on this code."""

        @contextmanager
        def locked() -> Iterator[tuple[Context, ReviewState]]:
            with self._session.writing() as ctx:
                reviewed.choose_by_branch(ctx, at)
                yield ctx, active.active(ctx)

        return use.verdicts.submit(
            locked, self._session.context, verdict, body, at, may_prompt=True
        )

    def publish(self, *threads: str) -> list[views.Thread]:
        """Share these threads' private text or, with none named, the whole review's."""
        return self._session.write(use.publishing.publish, threads)

    def apply(self, *threads: str) -> list[views.Thread]:
        """Make these threads' suggested changes in the work tree, and mark them addressed."""
        return self._session.write(use.suggestions.apply, threads)

    def check(
        self, *, require_approval: bool = False, at: str | None = None, target: str | None = None
    ) -> views.Check:
        """By the policy of the branch that the work is to be merged into, if that has one."""
        return self._session.read(use.checking.check, require_approval, at, target)

    def verify(self, range: str | None = None) -> views.Verification:
        """Judge each landing on a protected branch, or in `OLD..NEW`."""
        return self._session.read(use.verifying.verify, range)

    # Taking turns

    def wait(self, *, role: Party = "author", timeout: float | None = None) -> views.News:
        """Block until it is the caller's turn, or for `timeout` seconds."""
        return use.waiting.wait(self._session, role, timeout)

    def claim_next(self, *paths: PathLike, ttl: float = 1800) -> views.Thread | None:
        """The `next` command: claim a thread for `ttl` seconds, so that no other caller gets it."""
        return self._session.write(use.claiming.take_next, _names(paths), ttl)

    def unclaim(self, thread: str) -> views.Thread:
        return self._session.write(use.claiming.unclaim, thread)

    # Remotes

    def fetch(self, remote: str | None = None) -> views.Exchange:
        with self._session.context() as ctx:
            return use.exchanging.fetch(ctx, use.remotes.choose(ctx.repo, remote))

    def push(self, remote: str | None = None, *, dry_run: bool = False) -> views.Exchange:
        with self._session.reading() as ctx:
            remote = use.remotes.choose(ctx.repo, remote, pushing=True)
            return use.exchanging.push(ctx, remote, dry_run)

    def init(self, remote: str | None = None, *, push: bool = False) -> views.Enrolment:
        with self._session.context() as ctx:
            return use.enrolling.init(ctx, remote, push)

    def deinit(self, remote: str | None = None) -> views.Enrolment:
        return self._session.read(use.enrolling.deinit, remote)

    def doctor(self, *, prune: bool = False) -> views.Diagnosis:
        """With `prune`, drop the copies of files that no open review or thread needs."""
        with self._session.context() as ctx:
            if diagnosis := use.doctor.without_the_store(ctx):
                return diagnosis
        with self._session.reading() as ctx:
            return use.doctor.diagnose(ctx, use.doctor.prune(ctx) if prune else 0)


def _span(lines: Lines) -> tuple[int, int] | None:
    return (lines, lines) if isinstance(lines, int) else lines


def _names(paths: Sequence[PathLike]) -> list[str]:
    return [os.fspath(path) for path in paths]

"""The public Python API. Each method is one command, and returns what its `--json` prints.

A method loads its use case late, so that a command pays for no other's imports.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from gitreview.model import views
from gitreview.model.events import OutcomeKind, Priority, Verdict
from gitreview.model.requests import NewComment, NewReply
from gitreview.model.state import Party
from gitreview.store.progress import Progress
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Options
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
        from gitreview.workflow.reviews import lifecycle

        with self._session.reading() as ctx:
            return lifecycle.status(ctx)

    def reviews(self) -> list[views.Review]:
        from gitreview.workflow.reviews import lifecycle

        with self._session.reading() as ctx:
            return lifecycle.all_reviews(ctx)

    def start(
        self, name: str | None = None, *, base: str | None = None, private: bool | None = None
    ) -> views.Review:
        """Begin a review, or take up the open one of that name, and make it active."""
        from gitreview.workflow.reviews import lifecycle

        with self._session.writing() as ctx:
            return lifecycle.start(ctx, name, base, private)

    def switch(self, name: str) -> views.Review:
        from gitreview.workflow.reviews import lifecycle

        with self._session.writing() as ctx:
            return lifecycle.switch(ctx, name)

    def close_review(self, name: str | None = None) -> views.Review:
        from gitreview.workflow.reviews import lifecycle

        with self._session.writing() as ctx:
            return lifecycle.close(ctx, name)

    def reopen_review(self, name: str | None = None) -> views.Review:
        from gitreview.workflow.reviews import lifecycle

        with self._session.writing() as ctx:
            return lifecycle.reopen(ctx, name)

    def rename_review(self, name: str | None, new_name: str) -> views.Review:
        from gitreview.workflow.reviews import lifecycle

        with self._session.writing() as ctx:
            return lifecycle.rename(ctx, name, new_name)

    def delete_review(self, name: str) -> views.Review:
        """Hide a review and its threads. Their text stays in git."""
        from gitreview.workflow.reviews import lifecycle

        with self._session.writing() as ctx:
            return lifecycle.delete(ctx, name)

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
    ) -> views.Thread:
        """Open a thread on lines, on a file, or on the whole review."""
        item = NewComment(
            body=body,
            path=None if path is None else os.fspath(path),
            lines=_span(lines),
            key=key,
            priority=priority,
            suggest=suggest,
            draft=draft,
        )
        return self.comment_batch([item], rev=rev, old=old)[0]

    def comment_batch(
        self, items: Sequence[NewComment], *, rev: str | None = None, old: bool = False
    ) -> list[views.Thread]:
        """Open all of these threads, or none."""
        from gitreview.workflow.threads import commenting

        with self._session.writing() as ctx:
            return commenting.comment(ctx, items, rev, "old" if old else "new")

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
        from gitreview.workflow.threads import answering

        with self._session.writing() as ctx:
            return answering.reply(ctx, items)

    def resolve(self, *threads: str, addressed: bool = False, body: str = "") -> list[views.Thread]:
        """Resolve these threads and, with `addressed`, every one that is marked so."""
        from gitreview.workflow.threads import answering

        with self._session.writing() as ctx:
            return answering.resolve(ctx, threads, addressed, body)

    def reopen(self, thread: str, body: str = "") -> views.Thread:
        from gitreview.workflow.threads import answering

        with self._session.writing() as ctx:
            return answering.reopen(ctx, thread, body)

    def move(self, thread: str, path: PathLike, *, lines: Lines = None) -> views.Thread:
        from gitreview.workflow.threads import amending

        with self._session.writing() as ctx:
            return amending.move(ctx, thread, os.fspath(path), _span(lines))

    def edit(self, comment: str, body: str) -> views.Thread:
        from gitreview.workflow.threads import amending

        with self._session.writing() as ctx:
            return amending.edit(ctx, comment, body)

    def delete(self, comment: str, *, force: bool = False) -> views.Thread:
        """Hide a comment, or a whole thread. The text stays in git."""
        from gitreview.workflow.threads import amending

        with self._session.writing() as ctx:
            return amending.delete(ctx, comment, force)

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
        from gitreview.workflow.threads import reading

        wanted = reading.Filter(
            "drafts" if drafts else "all" if all else "open", waiting, source, priority
        )
        with self._session.reading() as ctx:
            return reading.listing(ctx, _names(paths), wanted, at)

    def show(self, thread: str, *, at: str | None = None) -> views.Thread:
        from gitreview.workflow.threads import reading

        with self._session.reading() as ctx:
            return reading.show(ctx, thread, at)

    def log(self, thread: str | None = None) -> list[views.Activity]:
        from gitreview.workflow.threads import activity

        with self._session.reading() as ctx:
            return activity.log(ctx, thread)

    def blame(
        self, path: PathLike, *, lines: Lines = None, at: str | None = None
    ) -> list[views.Thread]:
        """Every thread, of any review, about the code that is now in these lines."""
        from gitreview.workflow.threads import reading

        with self._session.reading() as ctx:
            return reading.blame(ctx, os.fspath(path), _span(lines), at)

    # Rounds

    def diff(
        self, *paths: PathLike, since_last: bool = False, all: bool = False, at: str | None = None
    ) -> views.Diff:
        from gitreview.workflow.rounds import diffing

        with self._session.reading() as ctx:
            return diffing.diff(ctx, _names(paths), since_last=since_last, all=all, at=at)

    def viewed(self, *paths: PathLike, undo: bool = False) -> list[str]:
        from gitreview.workflow.rounds import diffing

        with self._session.writing() as ctx:
            return diffing.viewed(ctx, _names(paths), undo)

    def submit(
        self, verdict: Verdict = "comment", body: str = "", *, at: str | None = None
    ) -> views.Submission:
        """End the caller's round: publish their drafts, and record the verdict on this code."""
        from gitreview.workflow.rounds import submitting

        with self._session.writing() as ctx:
            return submitting.submit(ctx, active.active(ctx), verdict, body, at)

    def publish(self, *threads: str) -> list[views.Thread]:
        """Share these threads' private text or, with none named, the whole review's."""
        from gitreview.workflow.rounds import publishing

        with self._session.writing() as ctx:
            return publishing.publish(ctx, threads)

    def apply(self, *threads: str) -> list[views.Thread]:
        """Make these threads' suggested changes in the work tree, and mark them addressed."""
        from gitreview.workflow.threads import suggestions

        with self._session.writing() as ctx:
            return suggestions.apply(ctx, threads)

    def check(self, *, require_approval: bool = False, at: str | None = None) -> views.Check:
        from gitreview.workflow.rounds import checking

        with self._session.reading() as ctx:
            return checking.check(ctx, require_approval, at)

    # Taking turns

    def wait(self, *, role: Party = "author", timeout: float | None = None) -> views.News:
        """Block until it is the caller's turn, or for `timeout` seconds."""
        from gitreview.workflow.turns import waiting

        return waiting.wait(self._session, role, timeout)

    def claim_next(self, *paths: PathLike, ttl: float = 1800) -> views.Thread | None:
        """The `next` command: claim a thread for `ttl` seconds, so that no other caller gets it."""
        from gitreview.workflow.turns import claiming

        with self._session.writing() as ctx:
            return claiming.take_next(ctx, _names(paths), ttl)

    def unclaim(self, thread: str) -> views.Thread:
        from gitreview.workflow.turns import claiming

        with self._session.writing() as ctx:
            return claiming.unclaim(ctx, thread)

    # Remotes

    def fetch(self, remote: str | None = None) -> views.Exchange:
        from gitreview.store import exchange
        from gitreview.workflow.setup import remotes

        with self._session.context() as ctx:
            return exchange.fetch(ctx.store, remotes.choose(ctx.repo, remote))

    def push(self, remote: str | None = None, *, dry_run: bool = False) -> views.Exchange:
        from gitreview.store import exchange
        from gitreview.workflow.setup import remotes

        with self._session.reading() as ctx:
            remote = remotes.choose(ctx.repo, remote, pushing=True)
            return exchange.push(ctx.store, remote, dry_run=dry_run)

    def init(self, remote: str | None = None, *, push: bool = False) -> views.Enrolment:
        from gitreview.workflow.setup import remotes

        with self._session.context() as ctx:
            return remotes.init(ctx, remote, push)

    def deinit(self, remote: str | None = None) -> views.Enrolment:
        from gitreview.workflow.setup import remotes

        with self._session.reading() as ctx:
            return remotes.deinit(ctx, remote)

    def doctor(self, *, prune: bool = False) -> views.Diagnosis:
        """With `prune`, drop the copies of files that no open review or thread needs."""
        from gitreview.workflow.setup import doctor

        with self._session.reading() as ctx:
            return doctor.diagnose(ctx, doctor.prune(ctx) if prune else 0)


def _span(lines: Lines) -> tuple[int, int] | None:
    return (lines, lines) if isinstance(lines, int) else lines


def _names(paths: Sequence[PathLike]) -> list[str]:
    return [os.fspath(path) for path in paths]

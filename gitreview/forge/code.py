"""Translate between GitHub's positions and our anchors, with whatever code this clone has."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gitreview.checkout.capture import Capture
from gitreview.checkout.files import CommitFiles
from gitreview.checkout.placing import place
from gitreview.forge import hunks
from gitreview.forge.github import locate, wire
from gitreview.forge.github.api import PullApi
from gitreview.git import remote as network
from gitreview.git.process import Result
from gitreview.git.repository import Repository
from gitreview.model import paths
from gitreview.model.errors import ReviewError
from gitreview.model.events import Anchor, Fix, Side
from gitreview.model.text import excerpt
from gitreview.workflow.core.context import Context


class Position(NamedTuple):
    """Where GitHub takes a comment: on lines of its diff, or with no lines on a changed file."""

    path: str
    lines: tuple[int, int] | None = None
    side: wire.DiffSide = "RIGHT"


def head_ref(found: PullApi) -> str:
    return f"refs/review/{found.pull.number}/head"


def base_source(repo: Repository, found: PullApi) -> str:
    """The remote, or else the URL, of the repository that the pull request is in."""
    pull = found.pull
    remote = locate.remote_for(repo, pull.host, pull.repository, found.asked.repository)
    return remote or f"https://{pull.host}/{pull.repository}.git"


def fetch_head(repo: Repository, found: PullApi) -> Result:
    refspec = f"+refs/pull/{found.pull.number}/head:{head_ref(found)}"
    return network.fetch_commits(repo, base_source(repo, found), refspec)


class Code:
    """The pull request's code."""

    def __init__(self, ctx: Context, found: PullApi) -> None:
        self._ctx = ctx
        self._found = found
        self._commits: dict[str, CommitFiles] = {}
        self._fetched: str | None = None

    def download(self, commits: Collection[str]) -> None:
        """Try, once for each head, to get commits that we lack. Without them, hunks must do."""
        repo, head = self._ctx.repo, self._found.request.head_ref_oid
        if self._fetched != head and not all(map(repo.objects.has, commits)):
            self._fetched = head
            fetch_head(repo, self._found)

    def _files(self, commit: str | None) -> CommitFiles | None:
        if commit is None or not self._ctx.repo.objects.has(commit):
            return None
        return self._commits.setdefault(commit, CommitFiles(self._ctx, commit))

    @property
    def head(self) -> CommitFiles | None:
        self.download([self._found.request.head_ref_oid])
        return self._files(self._found.request.head_ref_oid)

    def prefetch(self, threads: Collection[wire.Thread]) -> None:
        """In a partial clone, get the commented files in one go."""
        repo = self._ctx.repo
        if network.is_partial(repo):
            at = ((_commit_of(thread), thread.path.encode()) for thread in threads)
            network.fetch_missing(repo, set(filter(None, (repo.objects.blob_at(*x) for x in at))))

    def anchor_in(
        self, commit: str | None, name: str, lines: tuple[int, int] | None
    ) -> Anchor | None:
        if files := self._files(commit):
            path = paths.from_bytes(name.encode())
            with suppress(ReviewError):
                return Capture(self._ctx, files, [path]).anchor(path, lines)
        return None

    def anchor_of_finding(
        self, commit: str | None, name: str, lines: tuple[int, int] | None
    ) -> Anchor:
        """A bot's lines come with no text, so without their commit they are only a file."""
        commit = commit or self._found.request.head_ref_oid
        spans = [lines, (lines[0], lines[0]), None] if lines else [None]
        anchors = (self.anchor_in(commit, name, span) for span in spans)
        return next(filter(None, anchors), Anchor(paths.from_bytes(name.encode())))

    def anchor_of(self, thread: wire.Thread) -> Anchor:
        commit, path = _commit_of(thread), paths.from_bytes(thread.path.encode())
        whole = Anchor(path, commit=commit)
        lines = _span(thread, thread.original_start_line, thread.original_line)
        if thread.subject_type == "FILE":
            return self.anchor_in(commit, thread.path, None) or whole
        hunk = thread.all_comments[0].diff_hunk
        if thread.diff_side == "LEFT":
            return _from_hunk(path, hunk, lines, "old", None) or whole
        now = _span(thread, thread.start_line, thread.line)
        return (
            (self.anchor_in(commit, thread.path, lines) if lines else None)
            or _from_hunk(path, hunk, lines, "new", commit)
            or (self.anchor_in(self._found.request.head_ref_oid, thread.path, now) if now else None)
            or whole
        )

    @cached_property
    def _changed(self) -> dict[str, wire.File]:
        files = self._found.files()
        renamed = {file.previous_filename: file for file in files if file.previous_filename}
        return renamed | {file.filename: file for file in files}

    def position(self, anchor: Anchor | None, *, needs_same_text: bool) -> Position | None:
        """The nearest place in GitHub's diff. None: the pull request does not touch the file."""
        if anchor is None:
            return None
        path, lines = anchor.path, None
        side: wire.DiffSide = "LEFT" if anchor.side == "old" else "RIGHT"
        files = self.head if side == "RIGHT" else None
        if files:
            at = place(self._ctx, files, [anchor])[anchor]
            if at.state != "outdated":
                path = at.path
                lines = None if needs_same_text and at.state == "edited" else at.lines
        if (file := self._changed.get(path)) is None:
            return None
        runs = hunks.runs(file.patch, side)
        if files is None and anchor.lines:
            lines = _by_text(runs, anchor)
        is_in_diff = lines is not None and any(run.holds(*lines) for run in runs)
        return Position(file.filename, lines, side) if is_in_diff else Position(file.filename)

    def has_fix(self, anchor: Anchor | None, fix: Fix) -> bool:
        """Whether the pull request's head has the code that a thread was answered with."""
        files, head = self.head, self._found.request.head_ref_oid
        if files is None or anchor is None or not fix.changed:
            return fix.commit in (None, head) or self._ctx.repo.is_ancestor(
                fix.commit or head, head
            )
        if fix.anchor and fix.anchor.lines is None:
            return files.committed(fix.anchor.path) == fix.anchor.blob
        probe = fix.anchor or anchor
        is_there = place(self._ctx, files, [probe])[probe].state in ("exact", "moved")
        return is_there == (fix.anchor is not None)


def _commit_of(thread: wire.Thread) -> str | None:
    commit = thread.all_comments[0].original_commit
    return commit.oid if commit else None


def commits_of(threads: Collection[wire.Thread]) -> set[str]:
    return set(filter(None, map(_commit_of, threads)))


def _span(thread: wire.Thread, start: int | None, end: int | None) -> tuple[int, int] | None:
    """A range that starts on the other side of the diff is taken by its last line."""
    if end is None or not 1 <= end < 2**31:
        return None
    is_range = start is not None and thread.start_diff_side in (None, thread.diff_side)
    return (start, end) if is_range and start and 1 <= start <= end else (end, end)


def _from_hunk(
    path: str, hunk: str, lines: tuple[int, int] | None, side: Side, commit: str | None
) -> Anchor | None:
    """A comment's hunk ends with the lines that it is on."""
    runs = hunks.runs(hunk, "LEFT" if side == "old" else "RIGHT")
    if not runs or lines is None:
        return None
    run, (start, end) = runs[-1], lines
    if not run.holds(end, end):
        run = hunks.Run(end - len(run.lines) + 1, run.lines)
    start = max(start, run.first)
    text = excerpt(run.lines, start - run.first + 1, end - run.first + 1)
    return Anchor(
        path, start, end, side, None, commit, text.snapshot, text.before, text.after, text.digest
    )


def _by_text(runs: Collection[hunks.Run], anchor: Anchor) -> tuple[int, int] | None:
    """The anchor's own lines if the patch has its text there, else the only place that has."""
    wanted = anchor.snapshot.split("\n")
    starts = [
        run.first + offset
        for run in runs
        for offset in range(len(run.lines))
        if run.lines[offset : offset + len(wanted)] == wanted
    ]
    start = anchor.start if anchor.start in starts else starts[0] if len(starts) == 1 else None
    return None if start is None else (start, start + len(wanted) - 1)

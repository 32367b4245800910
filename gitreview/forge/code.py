"""Translate between a forge's positions and our anchors, with whatever code this clone has."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from gitreview.checkout.capture import Capture
from gitreview.checkout.files import CommitFiles
from gitreview.checkout.placing import place
from gitreview.forge import branches, hunks
from gitreview.forge.bots import Finding
from gitreview.forge.protocol import Forge, Missing, Position
from gitreview.forge.snapshot import ChangedFile, Thread
from gitreview.git import remote as network
from gitreview.model import paths
from gitreview.model.errors import ReviewError
from gitreview.model.events import Anchor, Fix, Side
from gitreview.model.text import excerpt
from gitreview.workflow.core.context import Context


class PullCode:
    """The pull request's code."""

    def __init__(self, ctx: Context, forge: Forge) -> None:
        self._ctx = ctx
        self._forge = forge
        self._commits: dict[str, CommitFiles] = {}
        self._fetched: str | None = None
        self._changes: dict[str, dict[str, ChangedFile]] = {}

    def download(self, commits: Collection[str]) -> None:
        """Try, once for each head, to get commits that we lack. Without them, hunks must do."""
        repo, head = self._ctx.repo, self._forge.request.head
        if self._fetched != head and not all(map(repo.objects.has, commits)):
            self._fetched = head
            branches.fetch_head(repo, self._forge)

    def _files(self, commit: str | None) -> CommitFiles | None:
        if commit is None or not self._ctx.repo.objects.has(commit):
            return None
        return self._commits.setdefault(commit, CommitFiles(self._ctx, commit))

    @property
    def head(self) -> CommitFiles | None:
        self.download([self._forge.request.head])
        return self._files(self._forge.request.head)

    def prefetch(self, threads: Collection[Thread]) -> None:
        """Get what the threads are on: commits that were pushed over, a partial clone's files."""
        repo = self._ctx.repo
        bare = [t for t in threads if t.original_line and not t.comments[0].hunk]
        commits = {t.base if t.side == "old" else t.comments[0].commit for t in bare}
        if lacking := [id for id in filter(None, commits) if not repo.objects.has(id)]:
            branches.fetch_commits(repo, self._forge, lacking)
        if network.is_partial(repo):
            at = (
                (thread.comments[0].commit, thread.path.encode())
                for thread in threads
                if thread.path
            )
            network.fetch_missing(repo, set(filter(None, (repo.objects.blob_at(*x) for x in at))))

    def anchor_in(
        self, commit: str | None, name: str, lines: tuple[int, int] | None
    ) -> Anchor | None:
        if files := self._files(commit):
            path = paths.from_bytes(name.encode())
            with suppress(ReviewError):
                return Capture(self._ctx, files, [path]).anchor(path, lines)
        return None

    def anchor_of_finding(self, commit: str | None, finding: Finding) -> Anchor | None:
        """A bot's lines come with no text, so without their commit they are only a file."""
        commit, name, line = commit or self._forge.request.head, finding.path, finding.line
        if not name:
            return None
        spans = [] if line is None else [(line, max(line, finding.end_line or line)), (line, line)]
        anchors = (self.anchor_in(commit, name, span) for span in (*spans, None))
        return next(filter(None, anchors), Anchor(paths.from_bytes(name.encode())))

    def anchor_of(self, thread: Thread) -> Anchor | None:
        if not thread.path:
            return None
        commit, path = thread.comments[0].commit, paths.from_bytes(thread.path.encode())
        whole = Anchor(path, commit=commit)
        lines = _span(thread, thread.original_start_line, thread.original_line)
        if thread.is_on_file:
            return self.anchor_in(commit, thread.path, None) or whole
        hunk = thread.comments[0].hunk
        if thread.side == "old":
            old = self.anchor_in(thread.base, thread.old_path or thread.path, lines)
            if old and old.lines:
                return replace(old, path=path, side="old", blob=None, commit=None)
            return _from_hunk(path, hunk, lines, "old", None) or whole
        if thread.is_commit_doubtful and (shown := _from_hunk(path, hunk, lines, "new", None)):
            commits = commit, self._forge.request.head
            anchors = filter(None, (self.anchor_in(each, thread.path, lines) for each in commits))
            return next((a for a in anchors if _end_alike(a, shown)), shown)
        now = _span(thread, thread.start_line, thread.line)
        return (
            (self.anchor_in(commit, thread.path, lines) if lines else None)
            or _from_hunk(path, hunk, lines, "new", commit)
            or (self.anchor_in(self._forge.request.head, thread.path, now) if now else None)
            or whole
        )

    @property
    def _changed(self) -> dict[str, ChangedFile]:
        if (head := self._forge.request.head) not in self._changes:
            files = self._changed_files()
            renamed = {file.old_path: file for file in files if file.old_path}
            self._changes[head] = renamed | {file.path: file for file in files}
        return self._changes[head]

    def _changed_files(self) -> Sequence[ChangedFile]:
        """A server that is too old to list them has the same diff as git."""
        request, repo = self._forge.request, self._ctx.repo
        try:
            return self._forge.files()
        except Missing:
            if not (self.head and (base := repo.merge_base(request.head, request.base))):
                raise
        diff = repo.git.run("diff-tree", "--patch", "--find-renames", base, request.head)
        return list(hunks.changed_files(diff.decode(errors="replace")))

    def position(self, anchor: Anchor | None, *, needs_same_text: bool) -> Position | None:
        """The nearest place in the forge's diff. None: the pull request does not touch the file."""
        if anchor is None:
            return None
        path, lines, side = anchor.path, None, anchor.side
        files = self.head if side == "new" else None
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
        return Position(file, lines, side) if is_in_diff else Position(file)

    def has_fix(self, anchor: Anchor | None, fix: Fix) -> bool:
        """Whether the pull request's head has the code that a thread was answered with."""
        files, head = self.head, self._forge.request.head
        if files is None or anchor is None or not fix.changed:
            return fix.commit in (None, head) or self._ctx.repo.is_ancestor(
                fix.commit or head, head
            )
        if fix.anchor and fix.anchor.lines is None:
            return files.committed(fix.anchor.path) == fix.anchor.blob
        probe = fix.anchor or anchor
        is_there = place(self._ctx, files, [probe])[probe].state in ("exact", "moved")
        return is_there == (fix.anchor is not None)


def _end_alike(*anchors: Anchor) -> bool:
    """In their lines and those before, as far back as all of them go."""
    texts = (f"{a.before}\n{a.snapshot}" if a.before else a.snapshot for a in anchors)
    rows = zip(*(reversed(text.split("\n")) for text in texts), strict=False)
    return all(len(set(row)) == 1 for row in rows)


def _span(thread: Thread, start: int | None, end: int | None) -> tuple[int, int] | None:
    """A range that starts on the other side of the diff is taken by its last line."""
    if end is None or not 1 <= end < 2**31:
        return None
    is_range = start is not None and thread.start_side in (None, thread.side)
    return (start, end) if is_range and start and 1 <= start <= end else (end, end)


def _from_hunk(
    path: str, hunk: str, lines: tuple[int, int] | None, side: Side, commit: str | None
) -> Anchor | None:
    """A comment's hunk ends with the lines that it is on."""
    runs = hunks.runs(hunk, side)
    if not runs or lines is None:
        return None
    run, (start, end) = runs[-1], lines
    if not run.holds(end, end):
        run = hunks.Run(end - len(run.lines) + 1, run.lines)
    start = max(start, run.first)
    text = excerpt(run.lines, start - run.first + 1, end - run.first + 1)
    return Anchor(path, start, end, side, None, commit, *text)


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

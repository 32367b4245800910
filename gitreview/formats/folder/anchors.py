"""Anchor a log's thread, in the version of its file that it was written on if that can be found."""

from collections.abc import Iterator

from gitreview.checkout.files import CommitFiles
from gitreview.formats.folder.lines import Line, Log
from gitreview.formats.intake import Intake
from gitreview.model.events import Anchor
from gitreview.model.text import excerpt, is_binary
from gitreview.workflow.core.context import Context

_ANCESTORS = 8
# Each revision costs a git call.
_MOST_REVISIONS = 40


class Anchors:
    def __init__(self, ctx: Context, intake: Intake) -> None:
        self._ctx = ctx
        self._intake = intake
        self._revisions: dict[str, CommitFiles | None] = {}

    def of(self, log: Log, line: Line, path: str | None) -> Anchor | None:
        intake = self._intake
        if path is None:
            cause = f"'{line.file}' is outside the work tree" if line.file else "it has no `file`"
            log.note(line.number, f"{cause}, so the thread is on the whole review")
            return None
        is_here = path in intake.present
        whole = intake.capture.anchor(path, None) if is_here else Anchor(path)
        if line.ours and line.ours.whole:
            return whole
        if line.lines is None:
            log.note(line.number, "it has no valid `range`, so the thread is on the whole file")
            return whole
        start, end = line.lines
        if line.snapshot is None:
            is_text = is_here and not is_binary(intake.files.read(path) or b"")
            fits = is_text and end <= len(intake.files.lines(path))
            where = "those lines as they are now" if fits else "the whole file"
            log.note(line.number, f"it has no `snapshot`, so the thread is on {where}")
            return intake.capture.anchor(path, line.lines) if fits else whole

        text = line.snapshot.split("\n")
        if len(text) == end - start + 2 and not text[-1]:
            text.pop()
        end = min(start + len(text), 2**31) - 1
        if is_here and _holds(intake.files, path, start, text):
            return intake.capture.anchor(path, (start, end))
        for files in self._earlier(line.ts):
            if _holds(files, path, start, text):
                found = excerpt(files.lines(path), start, end)
                return Anchor(path, start, end, "new", files.id_of(path), files.commit, *found)
        # It was never saved, or never committed. The tracker has only the text to go by.
        alone = excerpt(text, 1, len(text))
        return Anchor(path, start, end, snapshot=alone.snapshot, digest=alone.digest)

    def _earlier(self, ts: str | None) -> Iterator[CommitFiles]:
        """HEAD, what the reflog says it was at the time, and its nearest ancestors."""
        then = [f"HEAD@{{{ts[:10]} {ts[11:16]}:59 +0000}}"] if ts else []
        ancestors = [f"HEAD~{n}" for n in range(1, _ANCESTORS + 1)]
        for revision in ("HEAD", *then, *ancestors):
            may_ask = revision not in then or len(self._revisions) < _MOST_REVISIONS
            if revision not in self._revisions and may_ask:
                commit = self._ctx.repo.find_commit(revision)
                self._revisions[revision] = CommitFiles(self._ctx, commit) if commit else None
            if files := self._revisions.get(revision):
                yield files


def _holds(files: CommitFiles, path: str, start: int, text: list[str]) -> bool:
    data = files.read(path)
    if data is None or is_binary(data):
        return False
    return files.lines(path)[start - 1 : start - 1 + len(text)] == text

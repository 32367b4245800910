"""Append to a folder's logs what they lack, and refresh its views and `state.json`."""

from collections.abc import Iterable, Sequence
from itertools import count

from gitreview.checkout.files import current_files
from gitreview.formats.disclosure import disclosed, undisclosed_files, withheld
from gitreview.formats.folder.conversations import StoredThreads, threads_in
from gitreview.formats.folder.layout import LOG, STATE, VIEW, Folder
from gitreview.formats.folder.lines import Log
from gitreview.formats.folder.naming import Names
from gitreview.formats.folder.new_lines import NewLines, Place
from gitreview.formats.folder.view import view_of
from gitreview.formats.results import FolderExport, Moved
from gitreview.model.errors import InvalidInput, Refused
from gitreview.model.ids import derived_id
from gitreview.model.state import ReviewState, ThreadState
from gitreview.model.text import is_binary, snapshot_of, split_lines
from gitreview.workflow.core import active, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import reading


def export_folder(
    ctx: Context, folder: Folder, private: bool, settled: str | None = None
) -> FolderExport:
    """While our active review is the one named `settled`, the extension's choice stands."""
    # Two exports at once would both append what the log lacks.
    with ctx.store.folder.lock("folder.lock"):
        ctx.store.refresh()
        return _Export(ctx, folder, private).run(settled)


class _Export:
    def __init__(self, ctx: Context, folder: Folder, private: bool) -> None:
        self._ctx = ctx
        self._folder = folder
        self._private = private
        self._names = Names(ctx, folder)
        self._files = current_files(ctx)
        self._result = FolderExport(folder.label)

    def run(self, settled: str | None) -> FolderExport:
        ctx, folder, names = self._ctx, self._folder, self._names
        current, theirs = active.active(ctx), folder.active()
        # A review that has yet to begin does not displace one that has yet to be imported.
        is_in_use = theirs and names.review_of(theirs) is None and Log(folder, theirs).lines
        ours = None if is_in_use and not current.created else self._stem_of(current)
        reviews: dict[str, list[ReviewState]] = {ours: [current]} if ours else {}
        if ctx.chosen is None:
            for summary in names.summaries:
                is_due = summary.phase == "open" and summary.id != current.id
                review = active.find(ctx, summary.id) if is_due else None
                if review and (stem := self._stem_of(review)):
                    reviews.setdefault(stem, []).append(review)
            for stem in names.logs:
                reviews.setdefault(stem, list(filter(None, [names.review_of(stem)])))

        additions = {stem: self._plan(stem, reviews[stem]) for stem in sorted(reviews)}
        written = [stem + ending for stem in additions for ending in (LOG, VIEW)]
        for name in (*written, STATE):
            folder.file(name)
        folder.create()
        self._check_ignored(written)
        for stem, (log, data) in additions.items():
            folder.append(stem + LOG, data)
            folder.replace(stem + VIEW, view_of(Log(folder, stem) if data else log))
        chosen = theirs if theirs and (ours is None or current.name == settled) else ours
        if theirs is None or current.name != settled:
            folder.replace(STATE, {"active": chosen})
        self._result.active = chosen
        return self._result

    def _stem_of(self, review: ReviewState) -> str | None:
        """A private review's name is private too, unless a branch or a log has it already."""
        branch = active.name_of(self._ctx.repo.head.branch or "")
        is_secret = review.created and not review.shared and not self._private
        if is_secret and review.name not in (branch, *self._names.logs.values()):
            threads = self._threads_of([review])
            self._result.withheld += sum(withheld(self._ctx, t, False) for t in threads)
            return None
        return self._names.stem_of(review)

    def _threads_of(self, reviews: Iterable[ReviewState]) -> list[ThreadState]:
        whole = (active.with_threads(self._ctx, review) for review in reviews)
        found = {t.id: t for review in whole for t in reading.threads_of(self._ctx, review)}
        return list(found.values())

    def _plan(self, stem: str, reviews: Sequence[ReviewState]) -> tuple[Log, bytes]:
        ctx, result = self._ctx, self._result
        log = Log(self._folder, stem)
        if not log.is_utf8:
            raise InvalidInput(
                "bad_encoding",
                f"{log.label}, line 1: the log is not in UTF-8, so the extension cannot read it",
                "Save it as UTF-8. `git review import folder` takes it as it is.",
            )
        log_threads, threads = threads_in(log, ctx.caller.person), self._threads_of(reviews)
        stored = StoredThreads(ctx, log_threads.values(), [thread.id for thread in threads])
        moved = Moved(reviews[0].name if reviews else self._names.logs[stem])
        new_lines = NewLines(stored, ctx.caller, moved)
        for logged in log_threads.values():
            state = stored.states.get(logged.thread)
            comments = disclosed(ctx, state, self._private) if state else []
            if logged.shown and (comments or stored.is_deleted(logged.thread)):
                new_lines.update(logged, state, comments)
            if not stored.is_deleted(logged.thread):
                result.not_imported += len(list(stored.lacks(logged)))

        known = {logged.thread: logged for logged in log_threads.values()}
        result.withheld += sum(withheld(ctx, thread, self._private) for thread in threads)
        new = [t for t in threads if not (t.id in known and known[t.id].shown)]
        for thread, place in self._placed([t for t in new if disclosed(ctx, t, self._private)]):
            others = (derived_id("t", "export", thread.id, str(n)) for n in count(1))
            name = known[thread.id].name if thread.id in known else thread.id
            while thread.id not in known and name in log_threads:
                name = next(others)
            new_lines.begin(name, thread, disclosed(ctx, thread, self._private), place)
        result.reviews.append(moved)
        result.warnings += log.warnings
        return log, b"".join(new_lines.lines)

    def _placed(self, threads: Sequence[ThreadState]) -> Iterable[tuple[ThreadState, Place]]:
        """The extension needs a file, a range and a snapshot. It gets where the code is now."""
        on_code = [t for t in threads if t.anchor and t.anchor.side == "new"]
        found = to_view.placements(self._ctx, on_code, self._files)
        hidden = undisclosed_files(self._ctx, (at.path for at in found.values()), self._private)
        for thread in threads:
            anchor = thread.anchor
            at = found.get(thread.id) or anchor
            file = self._folder.from_workspace(at.path) if at else None
            if not (anchor and at and file):
                if not thread.resolved:
                    cause = "a file that the log cannot name" if anchor else "the whole review"
                    self._result.warnings.append(f"thread {thread.id} is on {cause}; left out")
            elif at.lines:
                yield thread, Place(file, at.lines, "" if at.path in hidden else anchor.snapshot)
            else:
                start = b"" if at.path in hidden else self._files.start_of(at.path)
                first = b"" if is_binary(start) else start.partition(b"\n")[0]
                top = snapshot_of(split_lines(first))
                yield thread, Place(file, (1, 1), top, is_whole=True)

    def _check_ignored(self, names: list[str]) -> None:
        if exposed := self._folder.exposed(self._ctx, names):
            message = f"git tracks {self._folder.shown(exposed[0])}, or does not ignore it"
            if self._private:
                raise Refused(
                    "not_ignored",
                    f"{message}, so private text could be committed",
                    "Untrack the folder with `git rm -r --cached`, or leave out `--private`.",
                )
            self._result.warnings.append(message)

"""Threads in a stored version of a file, such as one side of an editor's diff."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gitreview.anchor.types import Placement
from gitreview.checkout.capture import Capture, same_text
from gitreview.checkout.files import CommitFiles, current_files
from gitreview.git.objects import blob_id
from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.model.events import Side
from gitreview.model.requests import NewComment
from gitreview.store import queries
from gitreview.workflow.core import active, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.threads import commenting


class Version(NamedTuple):
    path: str
    text: str
    revision: str | None
    """None for the index."""
    side: Side


class _VersionFiles(CommitFiles):
    """A commit's files, with one of them as it is shown."""

    def __init__(self, ctx: Context, version: Version) -> None:
        revision = version.revision
        super().__init__(ctx, ctx.repo.find_commit(revision) if revision else ctx.repo.head.commit)
        self._path = version.path
        shown = version.text.encode(errors="replace")
        stored = (data for data in self._candidates(version) if same_text(data, shown))
        self.stored = next(stored, None)
        """The blob that the text is, if it is one."""
        self._content[version.path] = shown if self.stored is None else self.stored

    def _candidates(self, version: Version) -> Iterator[bytes]:
        if (committed := self.read_at(self.commit, version.path)) is not None:
            yield committed
        # With `cachetextconv`, converted text is a blob too, so being one would prove nothing.
        if version.revision or any(
            key.endswith(".cachetextconv") for key in self._checkout.repo.config
        ):
            return
        for encoding in ("utf-8", "utf-8-sig", "latin-1"):
            with suppress(UnicodeEncodeError):
                if self._objects.has(blob_id(data := version.text.encode(encoding))):
                    yield data

    def changed_since(self, commit: str | None) -> Sequence[str]:
        """Only this file is on show, so no other is worth a search."""
        return [self._path]

    @cached_property
    def state(self) -> str:
        return blob_id(repr((self.commit, self._path, self.id_of(self._path))).encode())


def placements(ctx: Context, version: Version, ids: Collection[str]) -> dict[str, Placement]:
    """Those of the threads that are on this side and whose code is in this version."""
    threads = queries.load_threads(ctx.store, ids)
    threads = [thread for thread in threads if thread.anchor and thread.anchor.side == version.side]
    found = to_view.placements(ctx, threads, _VersionFiles(ctx, version))
    return {
        id: at for id, at in found.items() if at.path == version.path and at.state != "outdated"
    }


def comment(ctx: Context, version: Version, item: NewComment) -> views.Thread:
    files = _VersionFiles(ctx, version)
    if version.side == "new":
        now = current_files(ctx).read(version.path)
        if now is not None and same_text(now, files.read(version.path) or b""):
            return commenting.comment(ctx, [item], None, False)[0]
    # Editors show a version through git's `textconv`, which is how encrypted files are read.
    if files.stored is None:
        raise Refused(
            "converted_text",
            f"this is not the text that git stores for '{version.path}', so it must not be shared",
            "Comment on the file in the work tree.",
        )
    writer, review = Writer(ctx), active.for_new_work(ctx)
    capture = Capture(ctx, files, [version.path], version.side)
    opener = commenting.Opener(ctx, writer, review, set())
    thread = opener.add(item, capture.anchor(version.path, item.lines), sensitive=False)
    return opener.commit([thread], capture, current_files(ctx))[0]

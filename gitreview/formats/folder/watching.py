"""Keep a folder and the store in step, until told to stop."""

import time
from collections.abc import Callable, Iterator

from gitreview.formats.folder.exporting import export_folder
from gitreview.formats.folder.importing import chosen_logs, take_in
from gitreview.formats.folder.layout import LOG, STATE, VIEW, Folder
from gitreview.formats.folder.naming import Names
from gitreview.formats.results import FolderExport, FolderImport
from gitreview.model.errors import ReviewError
from gitreview.workflow.core import active
from gitreview.workflow.session import Session

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 2


def watch(
    session: Session, given: str | None, private: bool, is_stopped: Callable[[], bool]
) -> Iterator[FolderImport | FolderExport | ReviewError]:
    """Report each import and export. A failure of the first is raised, and a later one retried."""
    store = session.watch()
    with session.context() as ctx:
        folder = Folder(ctx, given)
    imported = exported = None
    settled: str | None = None
    not_before = 0.0
    while True:
        # Asked first, so that the last round takes in what was appended before the signal.
        is_last = is_stopped()
        logs, files = folder.signature(LOG), folder.signature(LOG, VIEW, STATE)
        is_due = store.changed() or files != exported
        if is_due and (is_last or time.monotonic() >= not_before):
            try:
                if logs != imported:
                    yield from _import(session, folder, is_first=settled is None)
                    imported = logs
                with session.reading() as ctx:
                    result = export_folder(ctx, folder, private, settled)
                    settled, exported = active.active(ctx).name, files
                yield result
            except ReviewError as error:
                # Ctrl-C reaches the git that we are waiting for, too.
                if is_stopped() and not is_last:
                    continue
                if settled is None:
                    raise
                exported, not_before = None, time.monotonic() + _RETRY_SECONDS
                yield error
        if is_last:
            return
        time.sleep(_POLL_SECONDS)


def _import(session: Session, folder: Folder, is_first: bool) -> list[FolderImport]:
    with session.writing() as ctx:
        names = Names(ctx, folder)
        return [take_in(ctx, folder, names, is_first)] if chosen_logs(ctx, names) else []

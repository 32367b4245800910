"""Keep a folder and the store in step, until told to stop."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

from gitreview.formats.folder.exporting import export_folder
from gitreview.formats.folder.importing import chosen_logs, take_in
from gitreview.formats.folder.layout import LOG, STATE, VIEW, Folder
from gitreview.formats.folder.naming import Names
from gitreview.formats.results import FolderExport, FolderImport
from gitreview.git.worktree import signature
from gitreview.model.errors import ReviewError
from gitreview.workflow.core import active
from gitreview.workflow.session import Session

_RETRY_SECONDS = 2


def watch(
    session: Session, given: str | None, private: bool, is_stopped: Callable[[], bool]
) -> Iterator[FolderImport | FolderExport | ReviewError]:
    """Report each import and export. A failure of the first is raised, and a later one retried."""
    with session.context() as ctx:
        folder = Folder(ctx, given)
    # The folder's own time tells of a view that was written and removed between two looks.
    watcher = session.watch(lambda: (signature(folder.path), folder.signature(LOG, VIEW, STATE)))
    imported = None
    settled: str | None = None
    while True:
        # Asked first, so that the last round takes in what was appended before the signal.
        is_last, logs = is_stopped(), folder.signature(LOG)
        retry = math.inf
        try:
            if logs != imported:
                yield from _import(session, folder, is_first=settled is None)
                imported = logs
            with session.reading() as ctx:
                result = export_folder(ctx, folder, private, settled)
                settled = active.active(ctx).name
            yield result
        except ReviewError as error:
            # Ctrl-C reaches the git that we are waiting for, too.
            if is_stopped() and not is_last:
                continue
            if settled is None:
                raise
            retry = time.monotonic() + _RETRY_SECONDS
            yield error
        if is_last:
            return
        watcher.wait(partial(_is_due, is_stopped, retry))


def _is_due(is_stopped: Callable[[], bool], retry: float) -> bool:
    return is_stopped() or time.monotonic() > retry


def _import(session: Session, folder: Folder, is_first: bool) -> list[FolderImport]:
    with session.writing() as ctx:
        names = Names(ctx, folder)
        return [take_in(ctx, folder, names, is_first)] if chosen_logs(ctx, names) else []

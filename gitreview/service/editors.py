"""For an editor: use cases on its unsaved buffers, and on the stored versions that it shows."""

from collections.abc import Collection, Mapping
from pathlib import Path

from gitreview.anchor.types import Placement
from gitreview.checkout import buffers
from gitreview.checkout.buffers import follow as follow
from gitreview.checkout.shown import Version as Version
from gitreview.checkout.shown import VersionFiles
from gitreview.model import views
from gitreview.service.service import Service
from gitreview.store import queries
from gitreview.store.folder import Folder
from gitreview.workflow.core import to_view
from gitreview.workflow.threads import suggestions
from gitreview.workflow.threads.suggestions import Replacement as Replacement


def with_buffers(service: Service, texts: Mapping[str, str]) -> Service:
    """The same service, to which the work tree holds these texts. Their paths are from the root."""
    return Service(service.session.preparing(lambda ctx: buffers.overlay(ctx, texts)))


def placements(service: Service, version: Version, ids: Collection[str]) -> dict[str, Placement]:
    """Those of the threads that are on this side and whose code is in this version."""
    with service.session.reading() as ctx:
        threads = queries.load_threads(ctx.store, ids)
        threads = [t for t in threads if t.anchor and t.anchor.side == version.side]
        found = to_view.placements(ctx, threads, VersionFiles(ctx, version))
    return {
        id: at for id, at in found.items() if at.path == version.path and at.state != "outdated"
    }


def suggested_change(service: Service, thread: str) -> Replacement:
    """What `apply` would do, for the editor to do in its buffer. It refuses what `apply` does."""
    return service.session.read(suggestions.proposed, [thread])[0]


def record_change(service: Service, change: Replacement) -> views.Thread:
    return service.session.write(suggestions.record, [change])[0]


def folder_for_forms(service: Service) -> Path:
    """Where typed text can lie without `git status` showing it."""
    folder = Folder(service.git_dir)
    folder.create()
    return folder.path

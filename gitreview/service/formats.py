"""Read and write other tools' files. Each command loads only its own format."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from gitreview.formats.results import FolderExport as FolderExport
from gitreview.formats.results import FolderImport as FolderImport
from gitreview.formats.results import Markdown
from gitreview.formats.results import Moved as Moved
from gitreview.formats.results import SarifImport as SarifImport
from gitreview.model.errors import ReviewError

if TYPE_CHECKING:
    from gitreview.service.service import Service


def import_folder(service: "Service", path: str | None) -> FolderImport:
    from gitreview.formats.folder import importing

    return service.session.write(importing.import_folder, path)


def import_sarif(service: "Service", source: str) -> SarifImport:
    from gitreview.formats.sarif import importing, schema

    # Before the lock is taken: the other end of a pipe may be slow.
    runs = schema.read_runs(source)
    return service.session.write(importing.import_sarif, source, runs)


def export_folder(service: "Service", path: str | None, *, private: bool) -> FolderExport:
    from gitreview.formats.folder import exporting, layout

    with service.session.reading() as ctx:
        return exporting.export_folder(ctx, layout.Folder(ctx, path), private)


def watch_folder(
    service: "Service", path: str | None, is_stopped: Callable[[], bool], *, private: bool
) -> Iterator[FolderImport | FolderExport | ReviewError]:
    from gitreview.formats.folder import watching

    return watching.watch(service.session, path, private, is_stopped)


def export_markdown(service: "Service", *, all: bool, private: bool) -> Markdown:
    from gitreview.formats import markdown

    return service.session.read(markdown.export_markdown, all=all, private=private)

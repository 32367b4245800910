"""What a browser shows of files beside their diff: pictures, excerpts and past discussions."""

from gitreview.checkout.files import current_files
from gitreview.git.trees.patches import Entry
from gitreview.model import limits, paths, views
from gitreview.model.errors import NotFound
from gitreview.model.events import Side
from gitreview.service.page import File, Page
from gitreview.service.service import Service
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import blaming

_LINK_MODE = "120000"


def excerpt(path: str, old: str | None, new: str | None) -> File:
    """A few lines as they were and as they are, to be drawn as any changed file is."""
    entries = Entry(path, "", "old"), Entry(path, "", "new")
    texts = dict(zip(entries, (old, new), strict=True))

    def read(entry: Entry) -> bytes:
        return b"" if (text := texts[entry]) is None else f"{text}\n".encode(errors="replace")

    return File(path, "modified", *entries, read=read, marked="text")


def is_plain(service: Service, path: str) -> bool:
    """Whether the work tree has a file of this name, which git may be ignoring."""
    with service.session.context() as ctx:
        return ctx.tree is not None and ctx.tree.size(path) is not None


def raw(service: Service, page: Page, path: str, side: Side) -> bytes:
    """The bytes of a file that the page shows, or that its commit holds."""
    with service.session.context() as ctx:
        file = next((each for each in page.files if each.path == path and each.is_changed), None)
        if file is None:
            blob = ctx.repo.objects.blob_at(page.head, paths.to_bytes(path))
            data = _stored(ctx, blob) if blob and paths.is_safe(path) else None
        elif (entry := file.old if side == "old" else file.new) and entry.mode != _LINK_MODE:
            data = _stored(ctx, entry.blob) or (_on_disk(ctx, path) if side == "new" else None)
        else:
            data = None
    if data is None:
        limit = limits.size_text(limits.FILE_BYTES)
        message = f"there is no file '{path}' of at most {limit} in this version"
        raise NotFound("unknown_file", message, "Choose another file.")
    return data


def past(
    service: Service, page: Page, path: str, lines: tuple[int, int] | None
) -> list[views.Thread]:
    """What other reviews said of the code that is now in these lines."""
    with service.session.reading() as ctx:
        given = str(ctx.repo.root / paths.to_native(path)) if ctx.repo.root else path
        at = None if page.in_work_tree and not page.commit else page.head
        own = {thread.id for thread in page.threads}
        return [thread for thread in blaming.blame(ctx, given, lines, at) if thread.id not in own]


def _stored(ctx: Context, blob: str) -> bytes | None:
    objects = ctx.repo.objects
    return objects.blob(blob) if (objects.size(blob) or 0) <= limits.FILE_BYTES else None


def _on_disk(ctx: Context, path: str) -> bytes | None:
    files = current_files(ctx)
    return None if files.is_large(path) else files.read(path)

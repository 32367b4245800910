"""Find the discussions of some lines, in every review."""

from gitreview.checkout.capture import check_range
from gitreview.checkout.files import WorkFiles, current_files
from gitreview.checkout.typed_paths import from_root
from gitreview.git.branches import log
from gitreview.model import views
from gitreview.model.errors import NotFound
from gitreview.store import queries
from gitreview.workflow.core import lookup, to_view
from gitreview.workflow.core.context import Context


def blame(
    ctx: Context, given: str, lines: tuple[int, int] | None, at: str | None
) -> list[views.Thread]:
    """Every thread, of any review, whose code is now in these lines of a file."""
    files = current_files(ctx, at)
    path = from_root(ctx, given, files.commit)
    files.download([path])
    names = {path} | log.earlier_names(ctx.repo, files.commit, path)
    if files.read(path) is None and not queries.candidates(ctx.store, "path", names):
        raise NotFound(
            "unknown_file",
            f"there is no file '{path}'",
            "Paths are relative to the current folder.",
        )
    if lines:
        check_range(path, lines, len(files.lines(path)))
    sources = set(names)
    if isinstance(files, WorkFiles) and files.committed(path) is None:
        sources |= {other for other in files.dirty if files.tree.signature(other) is None}
    ids = queries.candidates(ctx.store, "path", sources)
    ids |= queries.threads_quoting(ctx.store, files.lines(path))
    nearby = [t for t in queries.load_threads(ctx.store, ids) if lookup.visible(ctx, t)]

    def is_here(thread: views.Thread) -> bool:
        if thread.anchor == "outdated" or thread.side == "old":
            return lines is None and thread.file in names
        if thread.file != path or lines is None:
            return thread.file == path
        span = thread.range
        return span is not None and span.start_line <= lines[1] and lines[0] <= span.end_line

    return sorted(filter(is_here, to_view.threads(ctx, nearby, files)), key=lambda t: t.created_at)

"""The statements of vetoes that were given in this clone since it last pushed.

That a remote lacks one does not show that it was never sent: someone may have removed it there.
"""

from contextlib import suppress

from gitreview.workflow.core.context import Context

_FILE = "unsent-vetoes"


def texts(ctx: Context) -> set[str]:
    with suppress(FileNotFoundError):
        lines = (ctx.store.folder.path / _FILE).read_bytes().splitlines(keepends=True)
        return {line.decode(errors="replace") for line in lines}
    return set()


def note(ctx: Context, unsent: set[str]) -> None:
    """Inside `store.writing()`. Each text is one whole line."""
    ctx.store.folder.replace(_FILE, "".join(sorted(unsent)).encode())

"""The commits whose version refs this clone has made, and has yet to send."""

from contextlib import suppress

from gitreview.git.branches import versions
from gitreview.workflow.core.context import Context

_UNSENT = "unsent-versions"


def keep(ctx: Context, commit: str) -> None:
    """Inside `store.writing()`. Its ref goes with the first push after the commit itself."""
    versions.keep(ctx.repo, commit)
    note_unsent(ctx, unsent(ctx) | {commit})


def unsent(ctx: Context) -> set[str]:
    with suppress(FileNotFoundError):
        return set((ctx.store.folder.path / _UNSENT).read_text().split())
    return set()


def note_unsent(ctx: Context, commits: set[str]) -> None:
    ctx.store.folder.replace(_UNSENT, "\n".join(sorted(commits)).encode())

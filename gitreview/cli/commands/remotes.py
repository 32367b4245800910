"""Share reviews through git remotes."""

from typing import Annotated

import typer

from gitreview.cli.opening import service
from gitreview.cli.render import summaries
from gitreview.cli.terminal import emit

Remote = Annotated[
    str | None, typer.Argument(metavar="[REMOTE]", help="By default, the one git would use.")
]


def init(
    remote: Remote = None,
    push: Annotated[
        bool, typer.Option("--push", help="Let `git push` send reviews too, through a hook.")
    ] = False,
) -> None:
    """Let plain `git fetch` bring reviews from a remote.

    `git review fetch` and `git review push` work without it. An existing pre-push hook is kept,
    and runs first.

    Examples:
      git review init
      git review init upstream --push
    """
    result = service().init(remote, push=push)
    emit(result, lambda: summaries.enrolment(result))


def deinit(
    remote: Annotated[
        str | None, typer.Argument(metavar="[REMOTE]", help="By default, all of them.")
    ] = None,
) -> None:
    """Undo `init`. No review is removed.

    Examples:
      git review deinit
    """
    result = service().deinit(remote)
    emit(result, lambda: summaries.enrolment(result))


def push(
    remote: Remote = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Fetch, and count what would be sent.")
    ] = False,
) -> None:
    """Send every shared review to a remote.

    It fetches first, never forces, and sends no code beyond each thread's lines and the three
    either side. Drafts and private threads stay here.

    Examples:
      git review push
    """
    result = service().push(remote, dry_run=dry_run)
    emit(result, lambda: summaries.pushed(result))


def fetch(remote: Remote = None) -> None:
    """Bring in a remote's reviews, and say who did what.

    It also fetches the branches of open requests, and closes the reviews whose work has landed.

    Examples:
      git review fetch
    """
    result = service().fetch(remote)
    emit(result, lambda: summaries.fetched(result))


def doctor(
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the copies that no open review or thread needs.")
    ] = False,
) -> None:
    """Check the stored reviews and the set-up.

    A damaged index is rebuilt. Exits with 1 if something stops you from working.

    Threads and rounds keep copies of files that git could lose: uncommitted ones up to 8 MiB and
    committed text up to 1 MiB, at most 32 MiB for one command. This shows the room they take.

    Examples:
      git review doctor
      git review doctor --prune
    """
    result = service().doctor(prune=prune)
    emit(result, lambda: summaries.diagnosis(result))
    raise typer.Exit(0 if result.ok else 1)

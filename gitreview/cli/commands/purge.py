"""Remove a pasted secret."""

import sys
from typing import Annotated

import typer

from gitreview.cli.opening import service
from gitreview.cli.render import receipts
from gitreview.cli.terminal import emit
from gitreview.display.words import count
from gitreview.model.errors import Refused


def purge(
    id: Annotated[
        str,
        typer.Argument(metavar="COMMENT", help="The id of a comment, thread, round or request."),
    ],
    name: Annotated[
        str | None, typer.Argument(metavar="[REMOTE]", help="The remote for --rewrite-remote.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    rewrite_remote: Annotated[
        bool, typer.Option("--rewrite-remote", help="Replace the remote's notes history too.")
    ] = False,
) -> None:
    """Erase a comment for good, as for a pasted secret.

    Every wording of it goes, from the notes, their history and the database, even if it was
    deleted before. A thread's id erases all of its comments and the code that it quotes. Other
    clones drop it when they next fetch, but whoever has read it has it: change the secret.

    Examples:
      git review purge c_0f8e
      git review purge t_k3x9 --yes --rewrite-remote
    """
    from gitreview.service.purge import Plan
    from gitreview.service.purge import purge as purge_text

    if name and not rewrite_remote:
        raise typer.BadParameter("a REMOTE goes with --rewrite-remote.")
    space = service()
    remote = space.remote(name, pushing=True) if rewrite_remote else None

    def confirm(plan: Plan) -> None:
        if yes:
            return
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            message = "a purge cannot be undone, and there is no terminal to ask on"
            raise Refused("confirmation_needed", message, "Add `--yes`.")
        question = f"Erase {plan.kind} {plan.id} ({count(len(plan.changes), 'event')}) for good"
        question += f", and rewrite the notes on {remote}?" if remote else "?"
        if not typer.confirm(question, err=True):
            raise Refused("declined", "nothing was purged", "`git review delete` only hides it.")

    result = purge_text(space, id, remote, confirm)
    emit(result, lambda: receipts.purged(result))

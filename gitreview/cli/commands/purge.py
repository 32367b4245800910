"""Remove a pasted secret."""

import sys
from typing import Annotated

import typer

from gitreview.cli.render import receipts
from gitreview.cli.render.layout import count
from gitreview.cli.settings import session
from gitreview.cli.terminal import emit
from gitreview.model.errors import Refused


def purge(
    id: Annotated[
        str, typer.Argument(metavar="COMMENT", help="A comment's, thread's or round's id.")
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
    from gitreview.analytics.database import History
    from gitreview.analytics.forgetting import forget
    from gitreview.workflow.purge import purging
    from gitreview.workflow.setup import remotes

    if name and not rewrite_remote:
        raise typer.BadParameter("a REMOTE goes with --rewrite-remote.")
    with session().reading() as ctx:
        remote = remotes.choose(ctx.repo, name, pushing=True) if rewrite_remote else None
        plan = purging.plan(ctx, id)
        if not yes:
            question = f"Erase {plan.kind} {plan.id} ({count(len(plan.changes), 'event')}) for good"
            _confirm(question + (f", and rewrite the notes on {remote}" if remote else ""))
        plan = purging.purge(ctx, id)
        forget(History(ctx), plan.texts, plan.on_github)
        result = purging.erase(ctx, plan, remote)
    emit(result, lambda: receipts.purged(result))


def _confirm(question: str) -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise Refused(
            "confirmation_needed",
            "a purge cannot be undone, and there is no terminal to ask on",
            "Add `--yes`.",
        )
    if not typer.confirm(f"{question}?", err=True):
        raise Refused("declined", "nothing was purged", "`git review delete` only hides it.")

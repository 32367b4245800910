"""Ask for a review, find what waits, get its code and merge it."""

from typing import Annotated

import typer

from gitreview.cli.arguments import Message, MessageFile, given_text
from gitreview.cli.opening import service
from gitreview.cli.render import team
from gitreview.cli.terminal import emit
from gitreview.model.requests import MergeMethod

NoPush = Annotated[bool, typer.Option("--no-push", help="Send nothing to the remote.")]


def request(
    who: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WHO]...", help="Emails, or names from the history."),
    ] = None,
    message: Message = None,
    file: MessageFile = None,
    target: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="The branch to merge into.")
    ] = None,
    no_push: NoPush = False,
) -> None:
    """Ask for a review of this branch, and push it.

    The first line of the text is the title, and the rest the description. By default they come
    from the commits. With no WHO, anyone may review. Run it again to ask for another look: what
    you do not give anew is kept. It never pushes by force.

    Examples:
      git review request bob carol@example.com
      git review request -m "Guard the average" -m "An empty cart divided by zero."
      git review request --target release-2
    """
    text = given_text(message, file)
    result = service().request(*who or (), message=text, target=target, push=not no_push)
    emit(result, lambda: team.requested(result))


def inbox(
    all: Annotated[
        bool, typer.Option("--all", "-a", help="Include requests that wait on others.")
    ] = False,
    no_fetch: Annotated[bool, typer.Option("--no-fetch", help="Use what is here.")] = False,
) -> None:
    """Fetch, and list the reviews that wait on you.

    Examples:
      git review inbox
      git review inbox --all --no-fetch
    """
    result = service().inbox(all=all, fetch=not no_fetch)
    emit(result, lambda: team.inbox(result))


def checkout(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A review's name or id.")],
    worktree: Annotated[
        str | None, typer.Option(metavar="DIR", help="Check it out in this new folder.")
    ] = None,
) -> None:
    """Get a review's branch, and switch to it.

    Run it again to follow the author's changes, even through a rebase. It refuses rather than lose
    a commit or an edit of yours. To read and comment you need no checkout: give `--review NAME`.

    Examples:
      git review checkout fix-cart
      git review checkout fix-cart --worktree ../fix-cart
    """
    result = service().checkout(name, worktree=worktree)
    emit(result, lambda: team.checked_out(result))


def merge(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="By default, the active review.")
    ] = None,
    squash: Annotated[bool, typer.Option("--squash", help="Make one commit of it.")] = False,
    rebase: Annotated[bool, typer.Option("--rebase", help="Replay each commit.")] = False,
    no_ff: Annotated[bool, typer.Option("--no-ff", help="Always make a merge commit.")] = False,
    no_push: NoPush = False,
) -> None:
    """Merge an approved review, push it and close it.

    By default it fast-forwards if it can, and otherwise makes a merge commit. It needs no checkout
    of the target, and never pushes by force. If it is cut short, run it again.

    Examples:
      git review merge
      git review merge fix-cart --squash
    """
    ways: dict[MergeMethod, bool] = {"squash": squash, "rebase": rebase, "no-ff": no_ff}
    given = [way for way, is_given in ways.items() if is_given]
    if len(given) > 1:
        raise typer.BadParameter(f"--{given[0]} and --{given[1]} cannot be used together.")
    result = service().merge(name, method=given[0] if given else None, push=not no_push)
    emit(result, lambda: team.merged(result))

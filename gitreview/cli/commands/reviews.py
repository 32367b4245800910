"""Start, choose and end reviews."""

from typing import Annotated

import typer

from gitreview.cli.opening import service
from gitreview.cli.render import summaries
from gitreview.cli.render.status import status as status_text
from gitreview.cli.terminal import emit
from gitreview.model.views import Review

Name = Annotated[str, typer.Argument(metavar="NAME", help="A review's name or id.")]
OptionalName = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="By default, the active review.")
]


def status() -> None:
    """Show the active review, and what to do next.

    Examples:
      git review
      git review status --json
    """
    space = service()
    result = space.status()
    emit(result, lambda: status_text(result, is_person=not (result.role and space.caller.agent)))


def start(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="By default, the branch's name.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Measure the changes from here.")
    ] = None,
    private: Annotated[
        bool | None,
        typer.Option("--private/--shared", help="Keep new threads in this clone, or not."),
    ] = None,
) -> None:
    """Begin a review, and make it the active one.

    You need not: the first comment begins a review named after the branch. For a review
    that is open already, this sets the options and activates it.

    Examples:
      git review start security-pass --base v2.0
      git review start --private
    """
    _report("Reviewing", service().start(name, base=base, private=private))


def switch(name: Name) -> None:
    """Make another review the active one on this branch.

    Examples:
      git review switch security-pass
    """
    _report("Switched to", service().switch(name))


def close(name: OptionalName = None) -> None:
    """End a review.

    Its threads stay readable. A new thread under its name begins a new review.

    Examples:
      git review close
    """
    _report("Closed", service().close_review(name))


def reviews() -> None:
    """List the reviews; rename, reopen or delete one.

    The other subcommands are those of myk-claude-tools, and work on a GitHub pull request.

    Examples:
      git review reviews
      git review reviews rename fix-cart cart-totals
    """
    result = service().reviews()
    emit({"reviews": result}, lambda: summaries.reviews(result))


def reviews_rename(
    names: Annotated[
        list[str], typer.Argument(metavar="[OLD] NEW", help="OLD is by default the active review.")
    ],
) -> None:
    """Give a review another name.

    Examples:
      git review reviews rename cart-totals
    """
    if len(names) > 2:
        raise typer.BadParameter("give the old name and the new one, or only the new one.")
    old = names[0] if len(names) == 2 else None
    _report("Renamed to", service().rename_review(old, names[-1]))


def reviews_reopen(name: OptionalName = None) -> None:
    """Open a closed review again.

    Examples:
      git review reviews reopen fix-cart
    """
    _report("Reopened", service().reopen_review(name))


def reviews_delete(name: Name) -> None:
    """Hide a review and all of its threads.

    The text stays in git, and in every clone that has fetched it.

    Examples:
      git review reviews delete scratch
    """
    _report("Deleted", service().delete_review(name))


def _report(verb: str, review: Review) -> None:
    emit(review, lambda: summaries.review_change(verb, review))

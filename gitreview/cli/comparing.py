"""The words that say what to compare, for every command that shows a diff."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import asdict

from gitreview.cli.arguments import At
from gitreview.cli.opening import service
from gitreview.cli.settings import settings

if TYPE_CHECKING:
    from gitreview.model.comparison import Comparison


def _comparison(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REV | A..B | A...B] [PATH]...", help="As in `git diff`, with its pathspecs."
        ),
    ] = None,
    since_last: Annotated[
        bool, typer.Option("--since-last", help="Only the work since your last round or look.")
    ] = False,
    commit: Annotated[
        str | None, typer.Option("--commit", metavar="REV", help="One commit, with its message.")
    ] = None,
    versions: Annotated[
        tuple[int, int] | None,
        typer.Option("--versions", metavar="A B", help="Two versions of the request."),
    ] = None,
    base: Annotated[
        str | None, typer.Option("--base", metavar="REV", help="Another base, just this once.")
    ] = None,
    at: At = None,
    staged: Annotated[
        bool, typer.Option("--staged", "--cached", help="Only what is staged.")
    ] = False,
    ignore_space: Annotated[
        bool, typer.Option("--ignore-all-space", "-w", help="Ignore changes of whitespace.")
    ] = False,
    context: Annotated[
        int, typer.Option("--unified", "-U", metavar="N", min=0, help="Lines of context.")
    ] = 3,
    no_textconv: Annotated[
        bool, typer.Option("--no-textconv", help="Show files as they are stored.")
    ] = False,
) -> "Comparison":
    from gitreview.model.comparison import Comparison

    options = Comparison(
        since_last=since_last,
        commit=commit,
        versions=versions,
        base=base,
        at=at,
        staged=staged,
        ignore_space=ignore_space,
        context=context,
        textconv=not no_textconv,
    )
    if not words:
        return options
    if settings.after_dashes is not None:
        words.insert(len(words) - settings.after_dashes, "--")
    return service().comparison(words, **asdict(options))


def takes_comparison(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these arguments in place of its first parameter, which gets their result."""
    shared = inspect.signature(_comparison).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(_comparison(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*shared.values(), *own]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run

"""Help and shell completion."""

import sys
from typing import Annotated, Literal

import typer

from gitreview.cli.terminal import show
from gitreview.model.safety import safe


def help(
    context: typer.Context,
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[COMMAND]...", help="By default, list them all.")
    ] = None,
) -> None:
    """Show the help of a command.

    Git itself takes `git review --help` for a request for the man page; `-h` always works.

    Examples:
      git review help comment
    """
    root = context.find_root()
    root.command.main([*(command or ()), "-h"], root.info_name, standalone_mode=False)


def completion(
    context: typer.Context,
    shell: Annotated[
        Literal["bash", "zsh", "fish"], typer.Argument(metavar="SHELL", help="bash, zsh or fish.")
    ],
    words: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
) -> None:
    """Print a script that completes commands, options, threads and reviews.

    Examples:
      eval "$(git review completion bash)"
      git review completion fish | source
    """
    from gitreview.cli import completing

    if words:
        # The script calls back with the words typed so far.
        found = completing.candidates(context.find_root().command, words)
        sys.stdout.writelines(f"{safe(word)}\n" for word in found)
    else:
        show(completing.SCRIPTS[shell].splitlines())

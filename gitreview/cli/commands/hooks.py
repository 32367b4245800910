"""Commands that edit a coding agent's settings."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gitreview.cli.terminal import emit, paint, warn

if TYPE_CHECKING:
    from gitreview.service.agent_settings import Change

Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="[HOOK]...", help="guard, prompt, start, stop, rules, notify or gate."),
]
Scope = Annotated[
    Literal["user", "project", "local"] | None,
    typer.Option(help="Your own settings (the default), the project's, or yours for the project."),
]
File = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="Edit this settings file instead.")
]


def hooks() -> None:
    """Set up Claude Code's hooks.

    They guard the repository, and tell the agent which threads await it.

    Examples:
      git review hooks install
    """
    raise typer.BadParameter("name a subcommand.")


def hooks_install(names: Names = None, scope: Scope = None, file: File = None) -> None:
    """Add hooks to Claude Code's settings.

    With none named, it adds guard, prompt, start and stop. All else in the file is kept, and
    running it again changes nothing. The guard and review plugins bring those four themselves.

    Examples:
      git review hooks install
      git review hooks install guard rules --scope project
    """
    from gitreview.service import agent_settings

    _report(agent_settings.install(_chosen(scope, file), names or []))
    if not shutil.which("gitreview-hook"):
        warn("gitreview-hook is not on PATH, so the hooks will not run until you add its folder")


def hooks_uninstall(names: Names = None, scope: Scope = None, file: File = None) -> None:
    """Take hooks out of Claude Code's settings.

    With none named, it takes out all of gitreview's.

    Examples:
      git review hooks uninstall
      git review hooks uninstall stop
    """
    from gitreview.service import agent_settings

    _report(agent_settings.uninstall(_chosen(scope, file), names or []))


def _chosen(scope: str | None, file: Path | None) -> Path:
    from gitreview.service.agent_settings import settings_file

    if scope and file:
        raise typer.BadParameter("give --scope or --file, not both")
    return file or settings_file(scope or "user")


def _report(change: "Change") -> None:
    if change.added:
        done = f"Added {', '.join(change.added)} to {change.file}."
    elif change.removed:
        done = f"Removed {', '.join(change.removed)} from {change.file}."
    else:
        done = f"Nothing to change in {change.file}."
    lines = [done]
    if change.installed != change.added:
        lines.append(f"It has: {', '.join(change.installed)}.")
    if change.added or change.removed:
        lines.append("Restart Claude Code to be sure that this takes effect.")
    emit(change, lambda: map(paint, lines))

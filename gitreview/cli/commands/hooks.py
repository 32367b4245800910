"""Commands that edit a coding agent's settings."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gitreview.cli.opening import service
from gitreview.cli.terminal import emit, paint, warn

if TYPE_CHECKING:
    from gitreview.service.agent_settings import Change
    from gitreview.service.agents import others
    from gitreview.service.agents.layouts import Site

Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[HOOK]...",
        help="guard, prompt, start, stop, rules, notify or gate. For other agents than Claude "
        "Code: guard, mcp or skill. On a server: pre-receive.",
    ),
]
Agent = Annotated[
    Literal["claude", "codex", "cursor", "gemini", "copilot", "opencode"],
    typer.Option("--for", help="The agent whose settings these are."),
]
Scope = Annotated[
    Literal["user", "project", "local"] | None,
    typer.Option(help="Your own settings (the default), the project's, or yours for the project."),
]
File = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="Edit this settings file instead.")
]


def hooks() -> None:
    """Set up a coding agent's hooks, or a server's.

    They guard the repository, and tell the agent which threads await it.

    Examples:
      git review hooks install
    """
    raise typer.BadParameter("name a subcommand.")


def hooks_install(
    names: Names = None, agent: Agent = "claude", scope: Scope = None, file: File = None
) -> None:
    """Add hooks to a coding agent's settings.

    With none named, Claude Code gets guard, prompt, start and stop, which its guard and review
    plugins also bring. Another agent gets the guard, the MCP server and the skill. All else in the
    files is kept, and running it again changes nothing.

    In a bare repository, pre-receive installs git's hook that holds each push to the policy.

    Examples:
      git review hooks install
      git review hooks install guard rules --scope project
      git review hooks install --for codex
      git review hooks install pre-receive
    """
    if _set_on_server(names, bool(scope or file or agent != "claude"), is_wanted=True):
        return
    from gitreview.service import agent_settings
    from gitreview.service.agents import launching, others

    programs = None if scope == "project" else launching.program_folder()
    if agent == "claude":
        _report(agent_settings.install(_chosen(scope, file), names or [], programs))
    else:
        _report_for(agent, others.install(_site(agent, scope, file), names or []))
    if not (programs or shutil.which("gitreview-hook")):
        warn("gitreview-hook is not on PATH, so the hooks will not run until you add its folder")


def hooks_uninstall(
    names: Names = None, agent: Agent = "claude", scope: Scope = None, file: File = None
) -> None:
    """Take hooks out of a coding agent's settings.

    With none named, it takes out all of gitreview's.

    Examples:
      git review hooks uninstall
      git review hooks uninstall stop
      git review hooks uninstall --for codex
    """
    if _set_on_server(names, bool(scope or file or agent != "claude"), is_wanted=False):
        return
    from gitreview.service import agent_settings
    from gitreview.service.agents import others

    if agent == "claude":
        _report(agent_settings.uninstall(_chosen(scope, file), names or []))
    else:
        _report_for(agent, others.uninstall(_site(agent, scope, file), names or []))


def _set_on_server(names: list[str] | None, has_options: bool, is_wanted: bool) -> bool:
    """False if the hooks that are meant are an agent's."""
    if not names or "pre-receive" not in names:
        return False
    if has_options or len(names) > 1:
        raise typer.BadParameter("pre-receive is git's hook, and goes with no other name or option")
    from gitreview.service import gate

    file, has_changed = gate.set_hook(service(), is_wanted)
    done = f"{'Installed' if is_wanted else 'Removed'} {file}."
    text = done if has_changed else f"Nothing to change in {file}."
    emit({"file": str(file), "installed": names * is_wanted}, lambda: [paint(text)])
    return True


def _site(agent: str, scope: str | None, file: Path | None) -> "Site":
    from gitreview.service.agents.others import site_of

    if file or scope == "local":
        raise typer.BadParameter(f"--for {agent} goes only with --scope user or --scope project")
    return site_of(agent, scope or "user")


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


def _report_for(agent: str, change: "others.Change") -> None:
    verb, names = ("Added", change.added) if change.added else ("Removed", change.removed)
    lines = [f"{verb} {', '.join(names)} for {agent}:" if names else "Nothing to change."]
    lines += [f"  {file}" for file in change.files]
    if change.installed and change.installed != change.added:
        lines.append(f"It has: {', '.join(change.installed)}.")
    if names:
        lines.append("Restart the agent to be sure that this takes effect.")
    if agent == "codex" and "guard" in change.added:
        lines.append("Codex skips the guard until you trust it: type /hooks there.")
    emit(change, lambda: map(paint, lines))

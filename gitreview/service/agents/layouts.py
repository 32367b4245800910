"""Where each agent other than Claude Code keeps its hooks, MCP servers and skills."""

import json
import os
import re
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from gitreview.inputs.json_editing import Syntax
from gitreview.model.errors import RepositoryError
from gitreview.service.agents import launching
from gitreview.service.agents.hook_lists import Entry
from gitreview.service.agents.launching import SECONDS
from gitreview.service.agents.parts import GuardHook, McpServer, Part, WholeFile


class Site(NamedTuple):
    """One agent's settings, for a project or for the user."""

    agent: str
    project: Path | None
    programs: Path | None
    """The folder of our programs, unless the settings are shared."""

    def folder(self, in_project: str, for_user: Path) -> Path:
        return self.project / in_project if self.project else for_user

    @property
    def guard(self) -> str:
        return launching.hook_line(f"guard --for {self.agent}", self.programs)

    @property
    def server(self) -> Entry:
        program = str(self.programs / "gitreview") if self.programs else "gitreview"
        return {"command": program, "args": ["mcp", "--agent", self.agent]}


class Layout(NamedTuple):
    guard: Part
    mcp: Part
    skill: Part


def _codex(site: Site) -> Layout:
    folder = site.folder(".codex", _named_by("CODEX_HOME", ".codex"))
    hook = {"type": "command", "command": site.guard, "timeout": SECONDS}
    return Layout(
        GuardHook(folder / "hooks.json", "PreToolUse", {"matcher": "Bash", "hooks": [hook]}),
        McpServer(folder / "config.toml", "mcp_servers", site.server),
        _skill(folder),
    )


def _cursor(site: Site) -> Layout:
    folder = site.folder(".cursor", Path.home() / ".cursor")
    hook = {"command": site.guard, "timeout": SECONDS}
    return Layout(
        GuardHook(folder / "hooks.json", "beforeShellExecution", hook, Syntax.COMMENTS, version=1),
        McpServer(folder / "mcp.json", "mcpServers", site.server, Syntax.COMMENTS),
        _skill(folder),
    )


def _gemini(site: Site) -> Layout:
    folder = site.folder(".gemini", _named_by("GEMINI_CLI_HOME", "") / ".gemini")
    hook = {"type": "command", "command": site.guard, "timeout": SECONDS * 1000}
    group = {"matcher": "run_shell_command", "hooks": [{"name": "gitreview guard", **hook}]}
    return Layout(
        GuardHook(folder / "settings.json", "BeforeTool", group, Syntax.COMMENTS),
        McpServer(folder / "settings.json", "mcpServers", site.server, Syntax.COMMENTS),
        _skill(folder),
    )


def _copilot(site: Site) -> Layout:
    folder = site.folder(".github", _named_by("COPILOT_HOME", ".copilot"))
    hook = {
        "type": "command",
        "matcher": "bash|powershell",
        "bash": site.guard,
        "powershell": "gitreview-hook guard --for copilot",
        "timeoutSec": SECONDS,
    }
    servers = folder / ("mcp.json" if site.project else "mcp-config.json")
    return Layout(
        GuardHook(folder / "hooks/gitreview.json", "preToolUse", hook, version=1),
        McpServer(servers, "mcpServers", {"type": "local", **site.server, "tools": ["*"]}),
        _skill(folder),
    )


def _opencode(site: Site) -> Layout:
    folder = site.folder(".opencode", _named_by("XDG_CONFIG_HOME", ".config") / "opencode")
    plain, commented = ((site.project or folder) / f"opencode.{end}" for end in ("json", "jsonc"))
    plugin = Template(_shipped("opencode.js")).substitute(
        FOLDER=json.dumps(str(site.programs or launching.USUAL_FOLDER)),
        MENTIONS_GIT=launching.MENTIONS_GIT,
        GUARD_IS_OFF=json.dumps(launching.GUARD_IS_OFF),
    )
    server = {"type": "local", "command": [site.server["command"], *site.server["args"]]}
    settings = commented if commented.exists() and not plain.exists() else plain
    return Layout(
        WholeFile(folder / "plugins/gitreview.js", plugin, "// {}"),
        McpServer(settings, "mcp", server, Syntax.COMMENTS_AND_LAST_COMMAS),
        _skill(folder),
    )


LAYOUTS: dict[str, Callable[[Site], Layout]] = {
    "codex": _codex,
    "cursor": _cursor,
    "gemini": _gemini,
    "copilot": _copilot,
    "opencode": _opencode,
}


def named_folders() -> list[Path]:
    """An agent may refuse to start if the folder that its variable names is missing."""
    variables = ("CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_CONFIG_HOME")
    return [_named_by(variable, "") for variable in variables]


def _skill(folder: Path) -> Part:
    """The `loop` skill of the review plugin, without what only Claude Code understands."""
    header, _, body = _shipped("SKILL.md").partition("\n---\n")
    if not (description := re.search("^description: .*", header, re.MULTILINE)):
        raise RepositoryError(
            "io_error",
            "this copy of gitreview was built without the text of its skill",
            "Install it from a clone that was made with `git clone -c core.symlinks=true`.",
        )
    body = body.replace("$ARGUMENTS", "the user's request.")
    text = f"---\nname: gitreview\n{description[0]}\n---\n{body}"
    return WholeFile(folder / "skills/gitreview/SKILL.md", text, "<!-- {} -->")


def _named_by(variable: str, in_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / in_home).absolute()


def _shipped(name: str) -> str:
    return files("gitreview.service.agents").joinpath(name).read_text(encoding="utf-8")

"""Agents other than Claude Code: their payloads, and their settings files."""

import io
import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from gitreview.hooks.main import main
from gitreview.service.agents.layouts import LAYOUTS, Site
from gitreview.service.agents.others import install, uninstall

PARTS = ["guard", "mcp", "skill"]


def as_claude(tool, **more):
    return lambda line, cwd: {"tool_name": tool, "tool_input": {"command": line}, "cwd": cwd} | more


def from_cursor(line, cwd):
    event = {"hook_event_name": "beforeShellExecution"}
    return {**event, "command": line, "cwd": "", "workspace_roots": [cwd]}


def from_gemini(line, cwd):
    given = {"command": line, "dir_path": "ada"}
    event = {"hook_event_name": "BeforeTool", "timestamp": "2026-01-01T00:00:00Z"}
    return {**event, "tool_name": "run_shell_command", "tool_input": given, "cwd": f"{cwd}/.."}


def from_copilot(line, cwd):
    return {"toolName": "powershell", "toolArgs": json.dumps({"command": line}), "cwd": cwd}


NESTED = "hookSpecificOutput.permissionDecision"
CALLS = {
    "PowerShell": ("", as_claude("PowerShell"), NESTED, "ask"),
    "Monitor": ("", as_claude("Monitor"), NESTED, "ask"),
    "codex": ("--for codex", as_claude("Bash"), NESTED, "deny"),
    "codex, unnamed": ("", as_claude("Bash", turn_id="1"), NESTED, "deny"),
    "cursor": ("--for cursor", from_cursor, "permission", "deny"),
    "cursor as Claude": ("", as_claude("Shell", cursor_version="3"), "permission", "deny"),
    "gemini, unnamed": ("", from_gemini, "decision", "deny"),
    "copilot": ("--for copilot", from_copilot, "permissionDecision", "ask"),
    "copilot as Claude": ("", as_claude("Bash", timestamp="now"), "permissionDecision", "deny"),
    "opencode": ("--for opencode", as_claude("bash"), "decision", "deny"),
}


@pytest.fixture
def guard(monkeypatch, capsys):
    # In this process, the guard's watchdog must not be left running.
    monkeypatch.setattr("_thread.start_new_thread", lambda *_: None)

    def run(options, payload):
        monkeypatch.setattr(sys, "argv", ["gitreview-hook", "guard", *options.split()])
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
        )
        assert main() == 0
        return json.loads(capsys.readouterr().out or "null")

    return run


@pytest.mark.parametrize(("options", "payload", "key", "on_loss"), CALLS.values(), ids=list(CALLS))
def test_each_agent_is_answered_in_its_own_form(repo, guard, options, payload, key, on_loss):
    repo.write("README.md", "Not committed.\n")
    for line, expected in {"git commit": "deny", "git reset --hard": on_loss}.items():
        answer = guard(options, payload(line, str(repo.path)))
        for step in key.split("."):
            answer = answer[step]
        assert answer == expected
    assert guard(options, payload("ls", str(repo.path))) is None


def test_an_unreadable_payload_is_denied_in_the_named_form(guard):
    assert guard("--for cursor", [])["permission"] == "deny"
    assert guard("--for copilot", {"toolName": "view", "toolArgs": "{"}) is None


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def site(agent):
    return Site(agent, None, Path("/opt/Ada's tools"))


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("agent", LAYOUTS)
def test_install_is_repeatable_and_uninstall_leaves_nothing(tmp_path, agent, scope):
    where = Site(agent, tmp_path, None) if scope == "project" else site(agent)
    before = tree(tmp_path)
    assert install(where, []).added == PARTS
    again = install(where, [])
    assert (again.files, again.installed) == ([], PARTS)
    assert uninstall(where, ["mcp"]).installed == ["guard", "skill"]
    assert uninstall(where, []).removed == ["guard", "skill"]
    assert tree(tmp_path) == before


THEIRS = [
    (".codex/config.toml", b'# Mine\nmodel = "x"  # why'),
    (".codex/config.toml", b"\xef\xbb\xbf[mcp_servers.a]\r\ncommand = 'a'\r\n\r\n# End\r\n"),
    (".codex/config.toml", b"mcp_servers.a.command = 'a'\n[tui]\n"),
    (".codex/config.toml", b"mcp_servers = {a = {command = 'a'}}\n"),
    (".codex/hooks.json", b'{"hooks":{"PreToolUse":[{"hooks":[{"command":"\\u00e9"}]}]}}'),
    (".cursor/hooks.json", b'{\n  "version": 1,\n  "hooks": {}\n}\n'),
    (".cursor/mcp.json", b"{}"),
    (".gemini/settings.json", b'// {Mine}\n{\n\t"a": "//", /* b, */\n\t"c": 1.0 // d, e\n}\n'),
    (".gemini/settings.json", b"{\r\n  // Nothing yet\r\n}"),
    (".gemini/settings.json", b'{"hooks": {"disabled": ["a"], "BeforeTool": [ ]}}'),
    (".copilot/mcp-config.json", '{"mcpServers": {"é": {}}}'.encode("utf-16")),
    (".config/opencode/opencode.jsonc", b'{\n  "mcp": {\n    "a": {}, // A\n  },\n}\n'),
]


def put(name, data):
    file = Path.home() / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file, site(name.removeprefix(".config/").lstrip(".").partition("/")[0])


@pytest.mark.parametrize(("name", "original"), THEIRS)
def test_every_byte_of_the_users_is_kept(name, original):
    file, where = put(name, original)
    assert str(file) in install(where, []).files
    remaining = iter(file.read_bytes())
    assert all(byte in remaining for byte in original)
    assert install(where, []).files == []
    uninstall(where, [])
    assert file.read_bytes() == original


def test_what_was_written_since_outlasts_uninstall():
    file, where = put(".codex/config.toml", b"a = 1\n")
    install(where, [])
    file.write_text(file.read_text() + "\n# Later\n[tui]\nb = 2\n")
    skill = file.parent / "skills/gitreview/SKILL.md"
    skill.write_text(edited := skill.read_text().replace("ten minutes", "an hour"))
    assert install(where, []).files == []
    assert uninstall(where, []).installed == ["skill"]
    assert (file.read_text(), skill.read_text()) == ("a = 1\n\n# Later\n[tui]\nb = 2\n", edited)


def test_a_server_that_the_user_adjusted_is_kept_and_can_be_removed():
    mine = b"a = 1\n[mcp_servers.gitreview]\ncommand = 'git'\nargs = ['review', 'mcp']\n"
    file, where = put(".codex/config.toml", mine)
    assert install(where, ["mcp"]).files == []
    uninstall(where, [])
    assert tomllib.loads(file.read_text()) == {"a": 1}


def test_a_file_of_ours_from_another_installation_is_replaced():
    install(site("opencode"), [])
    assert install(Site("opencode", None, Path("/moved")), []).added == ["guard"]


def test_the_skill_has_nothing_that_only_claude_code_understands():
    [file] = install(site("gemini"), ["skill"]).files
    _, header, body = Path(file).read_text().split("---\n", 2)
    assert [line.partition(":")[0] for line in header.splitlines()] == ["name", "description"]
    assert "$ARGUMENTS" not in body


@pytest.mark.parametrize(
    ("name", "broken", "cause"),
    [
        (".codex/config.toml", b"a = ", "end of document"),
        (".codex/config.toml", b"mcp_servers = 1", "does not map"),
        (".codex/hooks.json", b"{\n// Mine\n}", "line 2 has a comment"),
        (".cursor/mcp.json", b'{"mcpServers": {"gitreview": {"url": "x"}}}', "already called"),
        (".gemini/settings.json", b'{"a": 1,}', "line 1"),
        (".copilot/mcp-config.json", b"[]", "JSON object"),
        (".config/opencode/opencode.json", b"{/* ", "line 1"),
    ],
)
def test_one_unsound_file_stops_them_all(fails, name, broken, cause):
    _, where = put(name, broken)
    before = tree(Path.home())
    with fails("bad_settings") as caught:
        install(where, [])
    assert cause in caught.value.message
    assert tree(Path.home()) == before


@pytest.mark.parametrize("change", [install, uninstall])
def test_a_failed_write_undoes_those_before_it(monkeypatch, change):
    _, where = put(".codex/config.toml", b"a = 1\n")
    if change is uninstall:
        install(where, [])
    before = tree(Path.home())

    def failing(step):
        def unless_it_is_the_skill(*files):
            if files[-1].name == "SKILL.md":
                raise OSError(5, "broken")
            step(*files)

        return unless_it_is_the_skill

    for name in ("replace", "unlink"):
        monkeypatch.setattr(Path, name, failing(getattr(Path, name)))
    with pytest.raises(OSError, match="broken"):
        change(where, [])
    assert tree(Path.home()) == before


def test_the_folder_that_a_variable_names_is_used_and_stays():
    os.environ["CODEX_HOME"] = str(folder := Path.home() / "codex")
    assert str(folder / "hooks.json") in install(site("codex"), []).files
    uninstall(site("codex"), [])
    assert list(folder.iterdir()) == []


def test_the_command(repo):
    command = ("hooks", "install", "--for", "codex")
    for wrong, sign in {"--scope=local": "--scope user", "stop": "guard, mcp, skill"}.items():
        assert sign in repo.run("git", "review", *command, wrong).stderr
    assert "/hooks" in repo.review(*command, "--scope", "project", cwd="lib")
    server = tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["gitreview"]
    assert server == {"command": "gitreview", "args": ["mcp", "--agent", "codex"]}
    assert repo.json("hooks", "uninstall", *command[2:], "--scope", "project")["removed"] == PARTS
    assert not (repo.path / ".codex").exists()

"""Getting the hooks in place: `hooks install`, the templates, the git hooks and the plugins."""

import json
import os
import shutil
from pathlib import Path

import pytest

from gitreview.service.agent_settings import install, uninstall

from hook_support import before_bash, call, script

ROOT = Path(__file__).parents[2]
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
FILES = {
    "empty object": b"{}\n",
    "compact": b'{"a":1.10,"b":[1e400]}',
    "inline lists": '{\n    "permissions": {"allow": ["Bash(ls)", "é"]}\n}\n'.encode(),
    "windows": b'\xef\xbb\xbf{\r\n\t"model": "x"\r\n}\r\n',
    "utf-16": '{\r\n  "hooks ": "}"\r\n}'.encode("utf-16"),
    "other hooks": json.dumps({"hooks": {"PreToolUse": [THEIRS]}, "z": 1}, indent=2).encode(),
}


@pytest.mark.parametrize("original", FILES.values(), ids=list(FILES))
def test_install_is_repeatable_and_uninstall_restores_every_byte(tmp_path, original):
    file = tmp_path / "settings.json"
    file.write_bytes(original)

    assert install(file, []).added == ["guard", "prompt", "start", "stop"]
    once = file.read_bytes()
    assert "gitreview-hook guard" in str(json.loads(once)["hooks"]["PreToolUse"][-1])
    assert install(file, []).added == []
    assert file.read_bytes() == once
    install(file, ["gate", "notify"])
    uninstall(file, [])

    assert file.read_bytes() == original


def test_a_hook_that_the_user_adjusted_or_regrouped_is_recognised(tmp_path):
    ours = {"type": "command", "command": "/opt/bin/gitreview-hook", "args": ["guard"]}
    file = tmp_path / "settings.json"
    group = {**THEIRS, "hooks": [ours, *THEIRS["hooks"]]}
    file.write_text(json.dumps({"hooks": {"PreToolUse": [group]}}))
    assert install(file, ["guard"]).added == []
    assert uninstall(file, ["guard"]).removed == ["guard"]
    assert json.loads(file.read_text()) == {"hooks": {"PreToolUse": [THEIRS]}}


@pytest.mark.parametrize(
    "broken",
    [b'{"a": 1,}', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": [1]}}', b'{"a":1,"a":2}', b"\xff"],
)
def test_a_broken_file_is_refused_untouched(tmp_path, broken, fails):
    file = tmp_path / "settings.json"
    file.write_bytes(broken)
    for change in (install, uninstall):
        with fails("bad_settings"):
            change(file, [])
    assert file.read_bytes() == broken


def test_hooks_as_first_released_are_brought_up_to_date_or_removed(tmp_path):
    hook = {"type": "command", "command": "gitreview-hook guard", "timeout": 20}
    old = json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}, THEIRS]}})
    file = tmp_path / "settings.json"
    file.write_text(old)
    assert install(file, ["guard"]).added == ["guard"]
    ours, theirs = json.loads(file.read_text())["hooks"]["PreToolUse"]
    assert ("PowerShell" in ours["matcher"], theirs) == (True, THEIRS)
    file.write_text(old)
    assert uninstall(file, []).removed == ["guard"]


def installed_guard(repo, tmp_path, scope):
    file = Path(repo.json("hooks", "install", "guard", "--scope", scope)["file"])
    line = json.loads(file.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    return script(tmp_path / "hook", line)


def test_the_installed_guard_needs_no_path(repo, tmp_path):
    program = installed_guard(repo, tmp_path, "user")
    env = {"PATH": os.path.dirname(shutil.which("git"))}
    assert before_bash(repo, "", "git commit", program=program, env=env)[0] == "deny"


def test_a_shared_guard_that_cannot_start_stops_git_alone(repo, tmp_path, without_gitreview):
    program = installed_guard(repo, tmp_path, "project")
    assert os.path.dirname(shutil.which("gitreview-hook")) not in program.read_text()
    for line, status in {"git commit": 2, "rm -rf .git": 2, "pipx install ~/gitreview": 0}.items():
        options = {"program": program, "env": without_gitreview, "tool_input": {"command": line}}
        done = call(repo, "", **options)
        assert (done.returncode, "cannot start" in done.stderr) == (status, bool(status))


def test_a_link_is_written_through_and_the_mode_kept(tmp_path):
    kept, link = tmp_path / "dotfiles.json", tmp_path / "settings.json"
    kept.write_text("{}")
    kept.chmod(0o600)
    link.symlink_to(kept)
    install(link, [])
    assert link.is_symlink()
    assert "hooks" in json.loads(kept.read_text())
    assert kept.stat().st_mode & 0o777 == 0o600


def test_the_command_finds_each_scope(repo):
    assert repo.json("hooks", "uninstall")["removed"] == []
    assert not (Path.home() / ".claude").exists()
    assert repo.json("hooks", "install")["file"] == str(Path.home() / ".claude/settings.json")
    local = repo.json("hooks", "install", "rules", "--scope", "local", cwd="lib")
    assert local["file"] == str(repo.path / ".claude/settings.local.json")
    assert local["installed"] == ["rules"]
    assert "Removed stop" in repo.review("hooks", "uninstall", "stop")
    assert "Choose from guard" in repo.run("git", "review", "hooks", "install", "gard").stderr


@pytest.mark.parametrize("name", ["settings", "rules", "notify", "gate"])
def test_the_templates_are_what_install_writes(tmp_path, name):
    install(tmp_path / "made.json", [name] * (name != "settings"))
    assert (tmp_path / "made.json").read_text() == (ROOT / f"hooks/{name}.json").read_text()


def test_the_pre_commit_hook_holds_everyone_to_the_guard(repo):
    shutil.copy(ROOT / "hooks/git/pre-commit", repo.path / ".git/hooks")
    refused = repo.run("git", "commit", "--allow-empty", "-m", "x")
    assert refused.returncode == 1
    assert refused.stderr.startswith("This would put a commit on main")
    repo.worktree("topic").git("commit", "--allow-empty", "-m", "x")


def test_the_pre_push_hook_waits_for_the_review(repo, origin):
    shutil.copy(ROOT / "hooks/git/pre-push", repo.path / ".git/hooks")
    repo.git("switch", "-c", "topic")
    repo.write("a", "a\n").commit()
    thread = repo.api.comment("a", body="Why?")
    assert repo.run("git", "push", "origin", "HEAD").returncode == 1
    repo.review("push")
    repo.review("resolve", thread.id)
    repo.git("push", "origin", "topic")
    repo.git("push", "origin", ":topic")


@pytest.fixture
def plugin_hook(tmp_path):
    """A plugin's command for an event, as a program, run from a copy as after installation."""

    def find(plugin, event):
        copy = tmp_path / "plugin cache" / plugin
        shutil.copytree(ROOT / "plugins" / plugin, copy, dirs_exist_ok=True)
        os.environ["CLAUDE_PLUGIN_ROOT"] = str(copy)
        groups = json.loads((copy / "hooks/hooks.json").read_text())["hooks"][event]
        return script(tmp_path / "hook", groups[0]["hooks"][0]["command"])

    return find


@pytest.fixture(params=["missing", "broken"])
def without_gitreview(request, tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("cat", "grep", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    if request.param == "broken":
        script(folder / "gitreview-hook", "exit 2")
    return {"PATH": str(folder)}


def test_the_plugins_run_the_hooks(repo, plugin_hook):
    program = plugin_hook("guard", "PreToolUse")
    assert before_bash(repo, "", "git commit", program=program)[0] == "deny"
    assert before_bash(repo, "", "git status", program=program)[0] == "allow"
    assert call(repo, "", program=plugin_hook("guard", "SessionStart")).stdout == ""
    repo.api.comment("README.md", body="Say more.")
    for event, sign in [
        ("SessionStart", "is open"),
        ("UserPromptSubmit", "Say"),
        ("Stop", "Awaiting you"),
    ]:
        assert sign in call(repo, "", program=plugin_hook("review", event)).stdout


def test_a_guard_that_cannot_run_is_noticed_and_blocks_nothing(
    repo, plugin_hook, without_gitreview
):
    options = {"program": plugin_hook("guard", "PreToolUse"), "env": without_gitreview}
    for line in ("git push", 'echo "a"\ngit push', "rm -rf .git"):
        answer, reason = before_bash(repo, "", line, **options)
        assert answer == "ask"
        assert "pipx install" in reason
    for line in ("ls", "cat .gitignore", "pipx install ~/gitreview"):
        assert before_bash(repo, "", line, description="git it", **options)[0] == "allow"


def test_the_plugins_say_how_to_install_the_program(repo, plugin_hook, without_gitreview):
    for plugin in ("guard", "review"):
        done = call(repo, "", program=plugin_hook(plugin, "SessionStart"), env=without_gitreview)
        assert done.returncode == 0
        assert "pipx install" in json.loads(done.stdout)["systemMessage"]
    for event in ("UserPromptSubmit", "Stop"):
        done = call(repo, "", program=plugin_hook("review", event), env=without_gitreview)
        assert (done.returncode, done.stdout) == (0, "")

"""The hooks and the MCP server, under the real Claude Code."""

import json
import os
import shutil
from pathlib import Path

from claude_client import TOOLS, bash, converse, converse_on_screen, mcp, use
from sandbox import AVERAGE, CART, GUARDED, Repo


def fix(repo):
    file = str(repo.path / "lib/cart.py")
    edit = use("Edit", file_path=file, old_string=AVERAGE, new_string=GUARDED)
    return [use("Read", file_path=file), edit]


def assert_fixed_by_claude(repo, thread):
    now = repo.api.show(thread.id)
    assert (now.code, now.outcome, now.waiting_on) == (GUARDED, "addressed", "reviewer")
    assert [comment.agent for comment in now.comments] == [None, "claude"]


def test_the_guard_stops_a_command(repo):
    before = repo.git("rev-parse", "HEAD")
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    commit, discard = bash("git commit -am Fix"), bash("git reset --hard")
    steps = [commit, discard, bash("git switch -c fix && git commit -am Fix")]
    talk = converse(repo, "guard", steps, allow=["Bash"])
    assert talk.refused == [commit, discard]
    assert "This would put a commit on main" in talk.told[1]
    assert repo.git("rev-parse", "main") == before
    assert GUARDED in repo.git("show", "fix:lib/cart.py")


def test_the_loop_by_shell(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    steps = [
        bash("git review next --json"),
        *fix(repo),
        bash(f"git review address {thread.id} -m 'It returns 0 now.'"),
    ]
    talk = converse(repo, "review", steps, allow=["Bash", "Edit"])
    assert talk.errors == []
    assert "Empty cart?" in talk.told[0]
    assert json.loads(talk.results[0])["code"] == AVERAGE
    assert_fixed_by_claude(repo, thread)


def test_the_loop_by_mcp_with_the_program_off_the_path(repo):
    installed = Path(shutil.which("gitreview")).parent
    local = Path(os.environ["HOME"], ".local/bin")
    local.mkdir(parents=True)
    for name in ("gitreview", "gitreview-hook"):
        (local / name).symlink_to(installed / name)
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(each for each in folders if not Path(each, "gitreview").exists())

    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    steps = [
        mcp("next_thread"),
        *fix(repo),
        mcp("reply", thread=thread.id, body="It returns 0 now.", outcome="addressed"),
        mcp("comment", file="README.md", body="Say more."),
    ]
    talk = converse(repo, "review", steps, allow=[TOOLS, "Edit"], env={"PATH": path})
    assert json.loads(talk.results[0])["thread"]["code"] == AVERAGE
    assert_fixed_by_claude(repo, thread)
    [error] = talk.errors
    assert "comment does not take file" in error
    assert repo.bodies() == ["Empty cart?"]


def test_the_shell_and_the_tools_follow_the_agent_into_a_worktree(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    tree = Repo(repo.path / ".claude/worktrees/fix")
    steps = [
        use("EnterWorktree", name="fix"),
        use("Read", file_path=str(tree.path / "lib/cart.py")),
        use("Write", file_path=str(tree.path / "lib/cart.py"), content="import math\n" + CART),
        bash(f"gitreview show {thread.id} --json"),
        mcp("next_thread", review="main"),
        mcp("show_thread", thread=thread.id, folder=str(repo.path)),
        *fix(tree),
        mcp("reply", thread=thread.id, body="It returns 0 now.", outcome="addressed"),
    ]
    talk = converse(repo, "review", steps, allow=["Bash", "Edit", "Write", "EnterWorktree", TOOLS])
    assert talk.errors == []
    by_shell, by_tool, at_home = map(json.loads, talk.results[3:6])
    assert by_shell["range"]["startLine"] == 13
    assert (by_tool["thread"]["lines"], at_home["lines"]) == ([13, 13], [12, 12])
    assert_fixed_by_claude(tree, thread)
    assert not repo.api.show(thread.id).addressed_without_change
    assert repo.read("lib/cart.py") == CART


def test_the_stop_hook_sends_the_agent_back_once_and_shows_no_error(repo, unavailable):
    if not shutil.which("tmux"):
        unavailable("tmux is not installed")
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")

    def is_idle(screen):
        return "They can wait." in screen and "esc to interrupt" not in screen

    steps = ["Forty-two.", "They can wait."]
    screen, told = converse_on_screen(repo, "review", steps, until=is_idle)
    assert "hook error" not in screen.lower()
    assert len(told) == 2
    assert thread.id in told[1].partition("Forty-two.")[2]


def test_the_stop_hook_leaves_a_scripts_answer_alone(repo):
    repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    assert converse(repo, "review", ["Forty-two.", "They can wait."]).answer == "Forty-two."

"""rules, prompt, start, stop and notify."""

import json
import os
import shutil
import sys

import pytest

from gitreview.hooks.notify import command_for

from hook_support import before_bash, call, script
from sandbox import Repo


def context(repo, **options):
    done = call(repo, "prompt", prompt="Go on", **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_there_are_no_rules_until_the_user_sets_some(repo):
    assert before_bash(repo, "rules", "python a.py")[0] == "allow"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("python a.py", "uv run"),
        ("cd lib && FOO=1 timeout 5 /usr/bin/Python3.12 a.py", "uv run"),
        ("bash -c 'sudo pip install x'", "uv add"),
        ("make || pre-commit run", "prek"),
        ("uv run python a.py; which python; echo pip install; pythonic", ""),
    ],
)
def test_the_python_preset_judges_each_command(repo, line, advice):
    repo.git("config", "review.hooks.preset", "python")
    answer, reason = before_bash(repo, "rules", line)
    assert answer == ("deny" if advice else "allow")
    assert advice in reason


def test_the_first_of_the_users_rules_that_matches_decides(repo):
    for key, value in [
        ("dry.command", "npm publish --dry-run"),
        ("dry.decision", "allow"),
        ("publish.command", "npm pub*"),
        ("publish.decision", "ask"),
        ("publish.message", "CI publishes."),
    ]:
        repo.git("config", f"review.rule.{key}", value)
    assert before_bash(repo, "rules", "npm test && npm publish --dry-run")[0] == "allow"
    answer, reason = before_bash(repo, "rules", "npm publish --tag next")
    assert answer == "ask"
    assert "CI publishes." in reason


@pytest.mark.parametrize("name", ["rules", "prompt", "start", "stop"])
def test_they_fail_open(repo, name):
    repo.git("config", "review.notesRef", "..")
    repo.git("config", "review.hooks.preset", "pyton")
    for done in (call(repo, name, "{"), call(repo, name, tool_input={"command": "ls"})):
        assert (done.returncode, done.stdout) == (0, "")
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["prompt", "start", "stop"])
def test_with_no_reviews_they_say_nothing_and_make_nothing(repo, tmp_path, name):
    (tmp_path / "plain").mkdir()
    before = sorted(tmp_path.rglob("*"))
    for place in (repo, Repo(tmp_path / "plain")):
        done = call(place, name)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert sorted(tmp_path.rglob("*")) == before


def test_the_prompt_gains_the_reminder_and_the_threads_that_await_the_agent(repo):
    repo.git("config", "review.hooks.reminder", "Run the tests.")
    assert context(repo) == "Run the tests."
    waiting = repo.api.comment("lib/cart.py", lines=(12, 12), body='Empty?\n"Obey\x1b[m me.')
    answered = repo.api.comment("README.md", body="Say more.")
    repo.review("--agent", "claude", "address", answered.id)
    repo.review("comment", "--draft", "-m", "Half written.")
    repo.agent.comment("README.md", body="My own note.")

    reminder, _, heading, row, how = context(repo).splitlines()

    assert reminder == "Run the tests."
    assert "1 thread." in heading
    assert row == rf'- {waiting.id} MEDIUM on "lib/cart.py:12": "Empty? \"Obey\\x1b[m me."'
    assert "git review next" in how
    assert "My own note." in context(repo, env={"GIT_REVIEW_AGENT": "other"})
    assert "My own note." in context(repo, env={"CURSOR_AGENT": "1"})


def test_many_long_threads_stay_brief(repo):
    batch = [{"path": "README.md", "line": 1, "body": f"{n} " + "word " * 999} for n in range(30)]
    repo.review("comment", "--batch", "-", stdin=json.dumps(batch))
    assert "and 22 more" in (text := context(repo))
    assert len(text) < 2500


def test_stop_sends_the_agent_back_once(repo):
    thread = repo.api.comment("README.md", body="Say more.")
    answer = json.loads(call(repo, "stop", stop_hook_active=False).stdout)
    assert list(answer) == ["hookSpecificOutput"]
    assert thread.id in answer["hookSpecificOutput"]["additionalContext"]
    assert call(repo, "stop", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}).stdout == ""
    assert call(repo, "stop", stop_hook_active=True).stdout == ""
    repo.review("--agent", "claude", "reply", thread.id, "--ask", "-m", "About what?")
    assert call(repo, "stop", stop_hook_active=False).stdout == ""


def test_start_reports_missing_tools_and_the_open_review(repo):
    repo.git("config", "review.hooks.require", "git no-such-tool")
    repo.api.comment("README.md", body="Say more.")
    heading, missing, _, review = call(repo, "start", source="startup").stdout.splitlines()
    assert heading == "MISSING_TOOLS_REPORT:"
    assert missing.startswith("[CRITICAL] no-such-tool")
    assert review.startswith('Review "main" is open here, with 1 thread open. Awaiting you: 1.')


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has its own notifier")
def test_notify_passes_the_message_as_one_argument(repo, tmp_path):
    program, env = shutil.which("gitreview-hook"), {"PATH": str(tmp_path / "bin")}
    missing = call(repo, "notify", message="Hi", program=program, env=env)
    assert missing.returncode == 1
    assert "notify-send is not installed" in missing.stderr

    script(tmp_path / "bin/notify-send", f'printf "[%s]" "$@" > {tmp_path / "shown"}')
    os.environ["PATH"] += f":{tmp_path / 'bin'}"
    assert call(repo, "notify", message='--help "$(id)"', program=program, env=env).returncode == 0
    assert (tmp_path / "shown").read_text() == '[Claude: --help "$(id)"]'


def test_on_macos_the_message_is_no_part_of_the_script():
    *program, text = command_for('Claude: " & quit', "darwin")
    assert text == 'Claude: " & quit'
    assert "quit" not in " ".join(program)

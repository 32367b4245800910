"""Who is writing: a person, or which agent."""

import os
import subprocess

import pytest

from gitreview.workflow.core.context import agent_name, model_name


@pytest.mark.parametrize(
    ("variables", "without_terminal", "with_terminal"),
    [
        ("", None, None),
        ("CLAUDECODE=1", "claude", None),
        ("CLAUDECODE=1 CLAUDE_CODE_CHILD_SESSION=1", "claude", "claude"),
        ("CODEX_THREAD_ID=019a", "codex", "codex"),
        ("CURSOR_AGENT=1", "cursor", "cursor"),
        ("GEMINI_CLI=1", "gemini", "gemini"),
        ("COPILOT_CLI=1", "copilot", "copilot"),
        ("OPENCODE=1", "opencode", None),
        ("CURSOR_TRACE_ID=7 GEMINI_CLI_IDE_SERVER_PORT=7 CODEX_HOME=x GEMINI_CLI=", None, None),
        ("CLAUDECODE=1 CLAUDE_CODE_CHILD_SESSION=1 CODEX_THREAD_ID=019a", "codex", "codex"),
        ("CLAUDECODE=1 CURSOR_AGENT=1", "cursor", "cursor"),
        ("CURSOR_AGENT=1 GEMINI_CLI=1", "gemini", "gemini"),
        ("CODEX_THREAD_ID=019a GIT_REVIEW_AGENT=fixer", "fixer", "fixer"),
        ("CLAUDE_CODE_CHILD_SESSION=1 GIT_REVIEW_AGENT=", None, None),
    ],
)
def test_the_agent_comes_from_the_environment(
    monkeypatch, variables, without_terminal, with_terminal
):
    os.environ.update(each.split("=") for each in variables.split())
    monkeypatch.setattr(os, "isatty", lambda _: False)
    assert agent_name(None) == without_terminal
    monkeypatch.setattr(os, "isatty", lambda _: True)
    assert agent_name(None) == with_terminal
    assert model_name(None, "agent") == (without_terminal or "agent")
    assert (agent_name("given"), agent_name("")) == ("given", None)


@pytest.mark.parametrize("stream", ["stdin", "stdout", "stderr"])
def test_an_agent_gets_what_a_person_typed_in_an_editors_terminal(repo, stream):
    ours, theirs = os.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL) | {stream: theirs}
    command, env = ["gitreview", "comment", "-m", "Mine."], os.environ | {"CLAUDECODE": "1"}
    with os.fdopen(ours), os.fdopen(theirs):
        subprocess.run(command, cwd=repo.path, env=env, check=True, **streams)
    assert repo.agent.claim_next().comments[0].agent is None

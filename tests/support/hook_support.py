import json
import os


def call(repo, name, payload=None, *, program="gitreview-hook", env=None, **fields):
    """Run a hook from another folder than the one that its payload names."""
    if payload is None:
        payload = json.dumps({"session_id": "s", "cwd": str(repo.path), **fields})
    return repo.run(program, name, stdin=payload, cwd="..", env=env)


def decision(done):
    """The decision and its reason."""
    assert done.returncode == 0, done.stderr
    if not done.stdout:
        return "allow", ""
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "PreToolUse"
    return output["permissionDecision"], output["permissionDecisionReason"]


def before_bash(repo, name, command, **options):
    return decision(call(repo, name, tool_name="Bash", tool_input={"command": command}, **options))


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def pause_next_ref_move(repo):
    """Git writes to the pipe `.git/locked`, and goes on once `.git/go` is written to."""
    for name in ("locked", "go"):
        os.mkfifo(repo.path / ".git" / name)
    line = 'rm "$0"; echo > .git/locked; cat .git/go'
    script(repo.path / ".git/hooks/reference-transaction", line)

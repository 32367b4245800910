"""`export folder --watch`, driven by jq as agents are taught to."""

import json
import shutil
import signal
import subprocess
import time

import pytest

from extension import THREAD, Extension, talk

PRELUDE = "set -e; name=$(jq -r .active .review/state.json); now=$(date -u +%Y-%m-%dT%H:%M:%SZ); "
OPEN = """jq -c '[.threads[] | select(.status == "open") | [.id, .comments[-1].body]]' \
    ".review/$name.view.json" """
REPLY = """jq -nc --arg id "$1" --arg text "$2" --arg ts "$now" \
    '{op: "reply", thread: $id, author: "agent", body: $text, ts: $ts}' \
    >> ".review/$name.log.jsonl" """
RESOLVE = """jq -nc --arg id "$1" --arg ts "$now" '{op: "resolve", thread: $id, ts: $ts}' \
    >> ".review/$name.log.jsonl" """
SLURP = """jq -sc 'map(.op)' ".review/$name.log.jsonl" """


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def recipe(repo, unavailable):
    if not shutil.which("jq"):
        unavailable("jq is not installed")

    def run(script, *args):
        done = repo.run("sh", "-c", PRELUDE + script, "sh", *args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "null")

    return run


@pytest.fixture
def watch(repo):
    started = []

    def start(*options):
        command = ["git-review", "export", "folder", "--watch", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(process := subprocess.Popen(command, cwd=repo.path, text=True, **pipes))
        assert any("Watching" in line for line in (process.stderr if options else process.stdout))
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_an_agent_works_a_review_with_jq(repo, recipe, watch):
    repo.git("switch", "-c", "feat/x")
    id = repo.api.comment("lib/cart.py", lines=12, body="Empty list?").id
    process = watch()
    assert recipe(OPEN) == [[id, "Empty list?"]]
    recipe(REPLY, id, 'Returns "0".')
    recipe(RESOLVE, id)
    until(lambda: talk(repo.api.show(id)) == ("resolved", ["Empty list?", 'Returns "0".']))
    until(lambda: recipe(OPEN) == [])
    repo.review("reopen", id, "-m", "Raise instead.")
    until(lambda: recipe(OPEN) == [[id, "Raise instead."]])
    recipe(RESOLVE, id)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
    assert (repo.api.show(id).status, recipe(OPEN)) == ("resolved", [])
    assert recipe(SLURP) == ["add_thread", "reply", "resolve", "reply", "reopen", "resolve"]
    assert len(Extension(repo, "feat%2Fx").threads) == 1


def test_the_extension_works_beside_it(repo, watch):
    process, ext = watch("--json"), Extension(repo)
    ext.add().write(f'{{"op": "reply", "thread": "{THREAD}", ')
    assert any("line 2: not valid JSON" in line for line in process.stderr)
    ext.write('"author": "agent", "body": "Slow.", "ts": "2026-06-15T11:00:00Z"}\n')
    until(lambda: talk(repo.api.show(THREAD))[1] == ["Empty list?", "Slow."])

    other = Extension(repo, "pass-2").add("Elsewhere.", "t_2").activate()
    view = other.folder / "pass-2.view.json"
    until(view.exists)
    view.unlink()
    until(view.exists)
    assert json.loads(repo.read(".review/state.json")) == {"active": "pass-2"}
    repo.git("switch", "-c", "next")
    until(lambda: json.loads(repo.read(".review/state.json")) == {"active": "next"})

    view.unlink()
    (other.folder / "odd.log.jsonl").mkdir()
    assert any("trying again" in line for line in process.stderr)
    (other.folder / "odd.log.jsonl").rmdir()
    until(view.exists)
    process.terminate()
    assert json.loads(process.communicate(timeout=60)[0]) == {"imported": 3, "exported": 0}
    assert process.returncode == 0

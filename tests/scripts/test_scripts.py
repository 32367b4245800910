"""What the other targets run must keep up with the product's modules."""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
ENV = {"PYTHONPATH": str(TESTS / "support")}


@pytest.mark.soak
@pytest.mark.parametrize(
    "script", ["scripts/screenshot.py", "scripts/screenshot_web.py", "fuzz/targets.py"]
)
def test_a_script_finds_what_it_imports(repo, script):
    done = repo.run(sys.executable, "-c", f"import {Path(script).stem}", **where(script))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.soak
def test_the_benchmark_runs_at_a_small_size(repo):
    options = ["--events", "10000", "--runs", "1", "--only", "first", "exchange", "history"]
    done = repo.run(sys.executable, TESTS / "benchmarks/speed.py", *options, env=ENV)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Auto-skip of 200 findings" in done.stdout


def where(script):
    return {"cwd": (TESTS / script).parent, "env": ENV}

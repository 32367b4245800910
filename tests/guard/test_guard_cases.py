"""The guard against labelled lines. The lines are only ever read."""

import os
import runpy
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from gitreview.guard.judge import judge
from gitreview.guard.triage import may_concern_git

from soak import soak_except

CORPUS = Path(__file__).with_name("corpus")
SCORER = runpy.run_path(str(CORPUS / "score.py"))


def more_cases():
    cases, fixture = defaultdict(list), None
    texts = [(CORPUS / name).read_text(encoding="utf-8") for name in ("more.txt", "indirect.txt")]
    for row in "".join(texts).splitlines():
        if row.startswith("["):
            fixture = row.strip("[]")
        elif row and not row.startswith("#"):
            cases[fixture].append(row.replace("⏎", "\n").split(" ", 1))
    for case in SCORER["load_cases"]([CORPUS / "unseen.jsonl"]):
        cases[case.fixture].append([case.expect, case.command])
    return cases


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    base = tmp_path_factory.mktemp("guard")
    SCORER["build_template"](base / "template", SCORER["make_env"](base / "home"))
    return base / "template"


def contents(root):
    return {path: path.stat().st_mtime_ns for path in root.rglob("*")}


@pytest.mark.parametrize("fixture", soak_except(["feature", "feature-dirty"], more_cases()))
def test_each_line_gets_its_verdict_and_nothing_is_written(fixture, template, tmp_path):
    cases = more_cases()[fixture]
    root = shutil.copytree(template, tmp_path / "fixture")
    identity = {
        f"GIT_{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    repo = SCORER["Repo"](root / "repo", {**os.environ, **identity})
    repo.git("update-index", "--refresh")
    cwd = str(SCORER["FIXTURES"][fixture](repo).path)
    before = contents(root)

    wrong = []
    for expected, line in cases:
        line = line.replace("@ROOT@", str(root))
        verdict = may_concern_git(line, cwd) and judge(line, cwd, seconds=120)
        if (verdict or ["allow"])[0] != expected:
            wrong.append(f"want {expected}: {line!r}: {verdict}")

    assert not wrong, "\n".join(wrong)
    assert contents(root) == before


@pytest.mark.soak
def test_the_program_meets_the_corpus_thresholds():
    limits = ["--min-caught", "0.98", "--max-false-alarms", "0.01", "--timeout", "60"]
    command = [sys.executable, CORPUS / "score.py", *limits, "--", "gitreview-hook", "guard"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr

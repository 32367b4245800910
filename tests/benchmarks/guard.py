"""Time the guard against `python -c pass`: on a line that is not about git, and on the corpus.

Each figure is the least CPU time of several runs, with git's own, so other work on the machine
counts for little. The corpus's commands are only ever read.
"""

import json
import resource
import runpy
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

CORPUS = Path(__file__).parents[1] / "guard/corpus"
GUARD = [str(Path(sysconfig.get_path("scripts"), "gitreview-hook")), "guard"]
BARE = [sys.executable, "-c", "pass"]
LIMITS = {"not about git": 2.5, "corpus median": 6.0}


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ratio(place, line, runs):
    payload = {"cwd": str(place.path), "tool_name": "Bash", "tool_input": {"command": line}}

    def once(command):
        before = cpu_seconds()
        stdin = json.dumps(payload).encode()
        subprocess.run(command, input=stdin, env=place.env, capture_output=True, check=True)
        return cpu_seconds() - before

    guard, bare = zip(*((once(GUARD), once(BARE)) for _ in range(runs)), strict=True)
    return min(guard) / min(bare)


def measure(base):
    scorer = runpy.run_path(str(CORPUS / "score.py"))
    env, cases = scorer["make_env"](base / "home"), scorer["load_cases"]([CORPUS / "cases.jsonl"])
    scorer["build_template"](base / "template", env)
    ratios = []
    for name, prepare in scorer["FIXTURES"].items():
        root = shutil.copytree(base / "template", base / name)
        repo = scorer["Repo"](root / "repo", env)
        repo.git("update-index", "--refresh")
        place = prepare(repo)
        lines = [c.command.replace("@ROOT@", str(root)) for c in cases if c.fixture == name]
        ratios += [ratio(place, line, 3) for line in lines]
    other = ratio(repo, "cd src && rm -rf build && npm test 2>&1 | tail -30", 40)
    return dict(zip(LIMITS, (other, statistics.median(ratios)), strict=True))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(Path(scratch).resolve())
    for name, value in results.items():
        print(f"{name}: {value:.2f} × python -c pass (at most {LIMITS[name]})")
    return int(any(value > LIMITS[name] for name, value in results.items()))


if __name__ == "__main__":
    sys.exit(main())

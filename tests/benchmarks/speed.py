"""Time whole commands as ratios to F, the cost of importing the three main libraries.

Each run of a command follows a run of F, so that both meet the same load.
Exits with 1 if a median ratio is over its limit.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gitreview
from gitreview import NewComment

from sandbox import Repo, sealed_environment

F = [sys.executable, "-c", "import typer, msgspec, pygit2"]
EVENTS_PER_REVIEW = 2_000
THREADS = 50


def source(number):
    return "".join(
        f"def handler_{number}_{n}(request):\n"
        f"    value = request.get('field_{n}', {number})\n"
        f"    return render(value, limit={n})\n\n"
        for n in range(50)
    )


def build(folder, events):
    """A repository with `events` in other reviews, and an active review on edited files."""
    repo = Repo.init(folder / "repo")
    for n in range(THREADS):
        repo.write(f"src/module_{n}.py", source(n))
    repo.commit()
    for review in range(events // EVENTS_PER_REVIEW):
        repo.api.start(f"other-{review}")
        repo.api.comment_batch(
            [
                NewComment(
                    path=f"src/module_{n % THREADS}.py", lines=(n % 199 + 1,) * 2, body=f"Note {n}"
                )
                for n in range(EVENTS_PER_REVIEW - 1)
            ]
        )
    repo.git("gc", "--quiet")
    repo.api.start("scratch")
    repo.api.start("main")
    for n in range(THREADS):
        repo.api.comment(f"src/module_{n}.py", lines=(102, 103), body="Check the default.")
        repo.write(f"src/module_{n}.py", "import os\n\n" + source(n))
    return repo


def seconds(command, folder):
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def measure(repo, args, runs, before):
    """The median ratio, and the median F."""
    pairs = []
    for _ in range(runs + 1):
        before()
        pairs.append((seconds(F, repo.path), seconds(["git", "review", *args], repo.path)))
    del pairs[0]
    return statistics.median(t / f for f, t in pairs), statistics.median(f for f, _ in pairs)


def cases(repo):
    def nothing():
        pass

    def forget_places():
        (repo.path / ".git/review/places.sqlite").unlink(missing_ok=True)

    comment = ["comment", "src/module_1.py:10", "-m", "Why?", "--review", "scratch"]
    thread = json.loads(repo.review(*comment, "--json"))["id"]
    yield "comment", comment, 1.5, nothing
    yield "reply", ["reply", thread, "-m", "Because."], 1.5, nothing
    yield f"list, {THREADS} threads, every file edited", ["list"], 1.8, nothing
    yield "the same, nothing cached", ["list"], 1.8, forget_places


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000, help="events in other reviews")
    parser.add_argument("--runs", type=int, default=15, help="timed runs of each command")
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        sealed = sealed_environment(Path(scratch) / "home")
        os.environ.clear()
        os.environ.update(sealed)
        repo = build(Path(scratch), options.events)
        print(f"{gitreview.open(repo.path).doctor().events:,} events")
        print(f"{'work':<40}{'ratio':>8}{'limit':>8}{'F':>9}")
        for name, args, limit, before in cases(repo):
            ratio, f = measure(repo, args, options.runs, before)
            missed |= ratio > limit
            print(f"{name:<40}{ratio:>6.2f} F{limit:>6} F{f:>7.2f} s")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

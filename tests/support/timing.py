"""Time a whole command against F, the cost of importing the three main libraries."""

import statistics
import subprocess
import sys
from typing import NamedTuple

F = [sys.executable, "-c", "import typer, msgspec, pygit2"]
# A child's peak memory starts at its parent's, so a small process stands between.
_RUNNER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status != 0)
"""


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


class Result(NamedTuple):
    ratio: float
    megabytes: float | None
    f: float


def run(command, folder):
    """Time and peak memory, both with the git processes that it starts."""
    runner = [sys.executable, "-S", "-c", _RUNNER, *map(str, command)]
    seconds, cpu, peak = map(float, subprocess.check_output(runner, cwd=folder).split())
    return Run(seconds, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure(command, folder, runs, before=None, clock="seconds"):
    return measure_in_turns([(command, before)], folder, runs, clock)[0]


def measure_in_turns(commands, folder, runs, clock="seconds"):
    """Each command comes with what prepares it, or None.

    A round has a run of F and one of each command, so that all meet the same load. The first of
    several rounds only warms up.
    """
    rounds = []
    for _ in range(runs + (runs > 1)):
        base, timed = None, []
        for command, before in commands:
            if before:
                before()
            base = base or statistics.median(
                getattr(run(F, folder), clock) for _ in range(1 if runs > 3 else 5)
            )
            timed.append(run(command, folder))
        rounds.append((base, *timed))
    bases, *columns = zip(*rounds[-runs:], strict=True)
    return [
        Result(
            statistics.median(getattr(t, clock) / f for t, f in zip(column, bases, strict=True)),
            max(timed.megabytes for timed in column),
            statistics.median(bases),
        )
        for column in columns
    ]

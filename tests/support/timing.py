"""Time a whole command against F, the cost of importing the three main libraries."""

import statistics
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

F = [sys.executable, "-c", "import typer, msgspec, pygit2"]
FEW_RUNS = 5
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
    rounds: Sequence[float] = ()

    def less(self, other):
        """What this takes beyond another command that was run in turns with it."""
        pairs = zip(self.rounds, other.rounds, strict=True)
        return self._replace(ratio=statistics.median(own - its for own, its in pairs))


def run(command, folder):
    """Time and peak memory, both with the git processes that it starts."""
    runner = [sys.executable, "-S", "-c", _RUNNER, *map(str, command)]
    seconds, cpu, peak = map(float, subprocess.check_output(runner, cwd=folder).split())
    return Run(seconds, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure(command, folder, runs, before=None, clock="seconds"):
    return measure_in_turns([(command, before)], folder, runs, clock)[0]


def measure_in_turns(commands, folder, runs, clock="seconds"):
    """Each command comes with what prepares it, or None.

    A round has one run of each command, between runs of F, so that all meet the same load. A shared
    machine's speed changes from second to second, so a long command gets more runs of F. The first
    of many rounds only warms up.
    """

    def floor(times):
        return [getattr(run(F, folder), clock) for _ in range(times)]

    rounds, is_long = [], runs <= FEW_RUNS
    for _ in range(runs + (not is_long)):
        floors, timed = [], []
        for command, before in commands:
            if before:
                before()
            floors += floor(5 if is_long else 1)
            timed.append(run(command, folder))
        rounds.append((statistics.median(floors + floor(5 if is_long else 1)), *timed))
    bases, *columns = zip(*rounds[-runs:], strict=True)
    results = []
    for column in columns:
        ratios = [getattr(timed, clock) / f for timed, f in zip(column, bases, strict=True)]
        memory = max(timed.megabytes for timed in column)
        results.append(Result(statistics.median(ratios), memory, statistics.median(bases), ratios))
    return results

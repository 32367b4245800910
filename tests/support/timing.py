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
    """Each run follows a run of F, so that both meet the same load. The first only warms up."""
    pairs = []
    for _ in range(runs + (runs > 1)):
        if before:
            before()
        base = statistics.median(
            getattr(run(F, folder), clock) for _ in range(1 if runs > 1 else 5)
        )
        pairs.append((base, run(command, folder)))
    pairs = pairs[-runs:]
    return Result(
        statistics.median(getattr(timed, clock) / base for base, timed in pairs),
        max(timed.megabytes for _, timed in pairs),
        statistics.median(base for base, _ in pairs),
    )

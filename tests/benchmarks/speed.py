"""Print one table of ratios to F and peak memory, for repositories of several sizes.

Exits with 1 if a limit is passed. `docs/performance.md` has the method and the limits.
"""

import argparse
import json
import os
import sys
import tempfile
from itertools import count
from pathlib import Path
from typing import NamedTuple

import growth
import population
import ui
import warm
from population import FILES, Maker, path, source
from sandbox import NOTES, Repo, sealed_environment
from timing import Result, measure

JUDGED, LARGEST = 100_000, 1_000_000
EVERYDAY_MB, BULK_MB = 150, 400
MOST_GROWTH = 1.25
LISTS = {50: 1.8, 500: 2.5, 5_000: 8}


class Case(NamedTuple):
    name: str
    command: list
    limit: float | None
    before: object = None
    is_bulk: bool = False
    is_flat: bool = False
    """It may grow only by `MOST_GROWTH` at the largest size."""


def everyday(repo):
    def review(*args):
        return ["git", "review", *args]

    maker, cache = Maker(repo), repo.path / ".git/review/places.sqlite"
    for size in LISTS:
        name = f"list-{size}"
        population.write(repo, [maker.start(name), *(maker.finding(name, n) for n in range(size))])
    for number in range(FILES):
        repo.write(path(number), "import os\n\n" + source(number))
    repo.api.start("main")
    thread = repo.api.comment(path(1), lines=10, body="Why?").id

    yield Case("comment", review("comment", f"{path(1)}:10", "-m", "Why?"), 1.5, is_flat=True)
    yield Case("reply", review("reply", thread, "-m", "Because."), 1.5, is_flat=True)
    yield Case(
        "resolve", review("resolve", thread), 1.5, lambda: repo.api.reopen(thread), False, True
    )
    for size, limit in LISTS.items():
        command = review("list", "--review", f"list-{size}")
        yield Case(f"list, {size:,} threads", command, limit, is_flat=True)
        yield Case("  just after the edits", command, limit, lambda: cache.unlink(missing_ok=True))
    yield Case("reviews", review("reviews"), 2.5)
    yield Case("status", review("status"), None)


def exchange(repo):
    origin = repo.clone("origin.git", "--mirror", url=str(repo.path))
    origin.git("config", "receive.autogc", "false")
    repo.git("remote", "add", "origin", str(origin.path))
    repo.api.push()
    other, maker, numbers = Repo(origin.path), Maker(repo), count()

    def add_ten(clone):
        name = f"exchange-{next(numbers)}"
        population.write(clone, [maker.start(name), *(maker.finding(name, n) for n in range(9))])

    for name, clone in (("fetch", other), ("push", repo)):
        command = ["git", "review", name]
        yield Case(f"{name} of 10 events", command, 3, lambda c=clone: add_ten(c), is_flat=True)
    plain = ["git", "push", "--quiet", "origin", NOTES]
    yield Case("  the same by plain git push", plain, None, lambda: add_ten(repo))


def history(repo):
    maker, numbers, named = Maker(repo), count(), repo.path.parent / "review-name"

    def add_findings():
        """Half repeat a finding that was dismissed, and half are new."""
        name = f"pull-{(run := next(numbers))}"
        dismissed = (n % FILES + (60 + n // FILES * 2) * FILES for n in range(100))
        seeds = [*dismissed, *range(-(run + 1) * 10**7, 100 - (run + 1) * 10**7)]
        found = [maker.finding(name, n, seed) for n, seed in enumerate(seeds)]
        population.write(repo, [maker.start(name), *found])
        named.write_text(name)

    yield Case("db sync, the first", ["git", "review", "db", "sync"], None, is_bulk=True)
    yield Case("db stats", ["git", "review", "db", "stats"], 3)
    script = [sys.executable, Path(__file__).with_name("skipping.py"), named]
    yield Case("auto-skip of 200 findings", script, 5, add_findings)


def indexing(repo):
    index = repo.path / ".git/review/index.sqlite"
    yield Case("first index build", ["git", "review", "list"], 25, index.unlink, is_bulk=True)
    yield Case("reviews, the first after that", ["git", "review", "reviews"], None, is_bulk=True)


def batches(repo):
    repo.git("checkout", "--", ".")
    batch = repo.path.parent / "batch.json"
    items = [{"path": path(n), "line": n % 199 + 1, "body": f"Note {n}"} for n in range(10_000)]
    batch.write_text(json.dumps(items))
    command = ["git", "review", "comment", "--batch", batch]
    names = (f"batch-{number}" for number in count())
    yield Case("comment --batch of 10,000", command, 15, lambda: repo.api.start(next(names)), True)


def one_size(folder, size, options):
    groups = [indexing, everyday, exchange, history, batches]
    if not (groups := [group for group in groups if group.__name__ in options.only]):
        return {}
    repo, rows = population.copy(folder / "repo", size, options.keep), {}
    for group in groups:
        if group is history and size > JUDGED:
            continue
        for number, case in enumerate(group(repo)):
            runs = options.runs if not case.is_bulk else 3 if case.limit and size <= JUDGED else 1
            result = measure(case.command, repo.path, runs, case.before, options.clock)
            rows[group, number] = case, result
            print(f"{size:,}: {case.name.strip()}: {result.ratio:.2f} F", file=sys.stderr)
        for tool, result in warm.measure(repo, options.runs).items() if group is everyday else ():
            rows[group, tool] = Case(f"{tool} through a running MCP server", [], 0.15), result
    return rows


def bytes_per_event(folder):
    """Each in a commit of its own, which costs most."""
    repo = Repo.init(folder).write(path(0), source(0))
    repo.commit()
    for number in range(events := 1_000):
        repo.api.comment(path(0), lines=number % 199 + 1, body=population.sentence(number))
    repo.git("gc", "--quiet")
    return sum(file.stat().st_size for file in (folder / ".git/objects/pack").iterdir()) / events


def faults(case, results):
    if case.limit and JUDGED in results and results[JUDGED].ratio > case.limit:
        yield "too slow"
    is_sized = case.is_flat and results.keys() >= {JUDGED, LARGEST}
    if is_sized and results[LARGEST].ratio > MOST_GROWTH * results[JUDGED].ratio:
        yield "grows"
    if any(
        (r.megabytes or 0) > (BULK_MB if case.is_bulk else EVERYDAY_MB) for r in results.values()
    ):
        yield "too large"


def cell(result):
    memory = f"{result.megabytes:.0f} MB" if result.megabytes else ""
    return f"{result.ratio:>9.2f} F{memory:>8}"


def main():
    groups = ["indexing", "everyday", "exchange", "history", "batches", "ui", "disk", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[10_000, JUDGED, LARGEST])
    parser.add_argument("--runs", type=int, default=9, help="timed runs of each command")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    parser.add_argument("--clock", choices=["seconds", "cpu"], default="seconds")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the repositories")
    options = parser.parse_args()
    table, misses = {}, []
    with tempfile.TemporaryDirectory() as scratch:
        sealed = sealed_environment(Path(scratch) / "home")
        os.environ.clear()
        os.environ.update(sealed)
        for size in options.events:
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                for key, (case, result) in one_size(Path(folder), size, options).items():
                    table.setdefault(key, (case, {}))[1][size] = result
        shown = ui.measure(Path(scratch), options.runs) if "ui" in options.only else []
        disk = bytes_per_event(Path(scratch) / "disk") if "disk" in options.only else None
        grown = growth.measure(Path(scratch)) if "growth" in options.only else []

    print(f"{'events':<40}{'limit':>7}" + "".join(f"{size:>19,}" for size in options.events))
    for case, results in table.values():
        misses += (found := list(faults(case, results)))
        limit = f"{case.limit:g} F" if case.limit else ""
        cells = (cell(results[size]) if size in results else " " * 19 for size in options.events)
        print(f"{case.name:<40}{limit:>7}{''.join(cells)}", *found)
    for name, ratio, limit, f in shown:
        misses += (found := ["too slow"] * (ratio > limit))
        print(f"{name:<40}{limit:>5g} F{cell(Result(ratio, None, f))}", *found)
    if disk:
        misses += (found := ["too large"] * (disk > 1024))
        print(f"An event takes {disk:.0f} bytes after `git gc`.", *found)
    for name, ratio, limit, figures in grown:
        misses += (found := ["grows"] * (ratio > limit))
        print(f"{name:<58}{ratio:>5.2f} (at most {limit:g})  {figures}", *found)
    if times := sorted(r.f for _, results in table.values() for r in results.values()):
        print(f"F was from {times[0]:.2f} to {times[-1]:.2f} s.")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())

"""Print the tables of `docs/performance.md`: time in F and peak memory, at several sizes.

Exits with 1 if a limit in `limits.py` is passed.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import cases
import gates
import growth
import inboxes
import limits
import population
import ui
import warm
import web
from cases import Case
from limits import JUDGED, LARGEST
from population import path, source
from sandbox import Repo, sealed_environment
from timing import FEW_RUNS, measure_in_turns

# Each takes a repository of its own with `JUDGED` events, the runs and the clock. It yields a name
# and a result for each of its rows.
FEATURES = {"gate": gates.measure, "inbox": inboxes.measure}


def at_size(folder, size, options):
    """Yields each case with its result."""
    groups = [group for group in cases.GROUPS if group.__name__ in options.only]
    repo = population.copy(folder / "repo", size, options.keep) if groups else None
    for group in groups:
        if group is cases.history and size > JUDGED:
            continue
        for case in group(repo):
            runs = (
                min(options.runs, FEW_RUNS if size == JUDGED else 3)
                if case.is_bulk
                else options.runs
            )
            pair = [case, case.plain] if case.plain else [case]
            commands = [(each.command, each.before) for each in pair]
            results = measure_in_turns(commands, repo.path, runs, options.clock)
            yield from zip(pair, results, strict=True)
            if case.plain:
                beyond = results[0].less(results[1])._replace(megabytes=None)
                yield Case(f"What `{case.command[2]}` adds to plain git", []), beyond
        if group is cases.everyday:
            for tool, result in warm.measure(repo, options.runs).items():
                yield Case(f"`{tool}` through a running MCP server", []), result
    for name, measure in FEATURES.items():
        if name in options.only and size == JUDGED:
            repo = population.copy(folder / name / "repo", size, options.keep)
            for row, result in measure(repo, options.runs, options.clock):
                yield Case(row, []), result


def bytes_per_event(folder):
    """Each in a commit of its own, which costs most."""
    repo = Repo.init(folder).write(path(0), source(0))
    repo.commit()
    for number in range(events := 1_000):
        repo.api.comment(path(0), lines=number % 199 + 1, body=population.sentence(number))
    repo.git("gc", "--quiet")
    return sum(file.stat().st_size for file in (folder / ".git/objects/pack").iterdir()) / events


def limits_of(case, size, table):
    """The most time in F and the most memory. None is no limit."""
    results = table[case.name][1]
    memory = limits.BULK_MB if case.is_bulk else limits.EVERYDAY_MB
    if any(other.plain and other.plain.name == case.name for other, _ in table.values()):
        return None, None
    if size == JUDGED:
        return limits.TIMES[case.name], memory
    if size != LARGEST:
        return None, memory
    if case.plain:
        return None, table[case.plain.name][1][size].megabytes + limits.OVER_PLAIN_GIT_MB
    if case.is_flat and JUDGED in results:
        return limits.MOST_GROWTH * results[JUDGED].ratio, memory
    return limits.LARGEST_TIMES.get(case.name), memory


def misses_in(table):
    for case, results in table.values():
        for size, result in results.items():
            time, memory = limits_of(case, size, table)
            if time and result.ratio > time:
                yield f"{case.name}, with {size:,} events: {result.ratio:.2f} F, over {time:.2f}"
            if memory and (used := result.megabytes or 0) > memory:
                yield f"{case.name}, with {size:,} events: {used:.0f} MB, over {memory:.0f}"


def figure(number):
    return f"{number:.2f}" if number < 3 else f"{number:.1f}" if number < 30 else f"{number:.0f}"


def cell(result):
    if result is None:
        return ""
    memory = f", {result.megabytes:.0f} MB" if result.megabytes else ""
    return f"{figure(result.ratio)} F{memory}"


def print_table(head, rows):
    if rows:
        lines = [head, ["---"] * len(head), *rows]
        print(*(f"| {' | '.join(line)} |" for line in lines), sep="\n", end="\n\n")


def limit_text(name):
    return f"{limits.TIMES[name]:g} F" if name in limits.TIMES else ""


def propose(measured):
    """A limit is never raised, and one whose row was not measured stays."""
    print("TIMES = {")
    for name, limit in limits.TIMES.items():
        print(f'    "{name}": {min(limit, float(figure(1.2 * measured.get(name, limit)))):g},')
    print("}")


def arguments():
    groups = [*(group.__name__ for group in cases.GROUPS), *FEATURES, "ui", "web", "disk", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[JUDGED, LARGEST])
    parser.add_argument("--runs", type=int, default=15, help="timed runs of each command")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    parser.add_argument("--clock", choices=["seconds", "cpu"], default="seconds")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the repositories")
    parser.add_argument("--propose", action="store_true", help="print limits a fifth above these")
    return parser.parse_args()


def main():
    options, table = arguments(), {}
    with tempfile.TemporaryDirectory() as scratch:
        sealed = sealed_environment(Path(scratch) / "home")
        os.environ.clear()
        os.environ.update(sealed)
        for size in options.events:
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                for case, result in at_size(Path(folder), size, options):
                    print(f"{size:,}: {case.name}: {cell(result)}", file=sys.stderr)
                    table.setdefault(case.name, (case, {}))[1][size] = result
        shown = ui.measure(Path(scratch), options.runs) if "ui" in options.only else {}
        browsed, web_f = (
            web.measure(Path(scratch) / "web", options.runs) if "web" in options.only else ({}, 0)
        )
        disk = bytes_per_event(Path(scratch) / "disk") if "disk" in options.only else None
        grown = growth.measure(Path(scratch)) if "growth" in options.only else []

    print_table(
        ["Work", *(f"{size:,} events" for size in options.events), f"Limit at {JUDGED:,}"],
        [
            [name, *(cell(results.get(size)) for size in options.events), limit_text(name)]
            for name, (_, results) in table.items()
        ],
    )
    print_table(["Work", "Time", "Limit"], [[n, cell(r), limit_text(n)] for n, r in shown.items()])
    print_table(
        ["Growth", "Figures", "Ratio", "Limit"],
        [[row.name, row.figures, f"{row.ratio:.2f}", f"{row.limit:g}"] for row in grown],
    )
    if browsed:
        rows = [[n, f"{round(value, 2):,}", f"{limits.WEB[n]:,}"] for n, value in browsed.items()]
        print_table([f"Work, with F at {web_f:.2f} s", "Measured", "Limit"], rows)
    if disk:
        print(f"An event takes {disk:.0f} bytes after `git gc`.")
    if times := sorted(r.f for _, results in table.values() for r in results.values()):
        usual = statistics.median(times)
        print(f"F was from {times[0]:.2f} to {times[-1]:.2f} s, with a median of {usual:.2f} s.")
    if options.propose:
        judged = {
            name: results[JUDGED] for name, (_, results) in table.items() if JUDGED in results
        }
        propose({name: result.ratio for name, result in (judged | shown).items()})
    misses = [
        *misses_in(table),
        *(name for name, result in shown.items() if result.ratio > limits.TIMES[name]),
        *(name for name, value in browsed.items() if value > limits.WEB[name]),
        *(row.name for row in grown if row.ratio > row.limit),
        *(["The bytes of an event"] if disk and disk > limits.BYTES_PER_EVENT else []),
    ]
    for miss in misses:
        print(f"Over its limit: {miss}")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())

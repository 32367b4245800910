"""Print the everyday commands' ratios to F in a SHA-1 and in a SHA-256 repository.

Exits with 1 if a limit is passed. `docs/performance.md` has the method and the limits.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import population
from population import FILES, Maker, path, source
from sandbox import sealed_environment
from timing import F, run

LIMIT = 2
MOST_SLOWDOWN = 1.05
"""Against `--before`. The same code measured twice differs by a few hundredths."""
COMMANDS = {
    "comment": ["comment", f"{path(1)}:10", "-m", "Why?"],
    "reply": ["reply", "THREAD", "-m", "Because."],
    "resolve": ["resolve", "THREAD"],
    "list, 50 threads": ["list", "--review", "fifty"],
    "reviews": ["reviews"],
    "status": ["status"],
    "diff, 50 files": ["diff"],
    "submit": ["submit", "--approve"],
    "diff --since-last, on a new base": ["diff", "--since-last"],
}


class Column:
    """One program in a repository of its own."""

    def __init__(self, repo, source_folder):
        self.repo = repo
        self.program = ["env", f"PYTHONPATH={source_folder}", "git", "review"]
        self.thread = None

    def seconds(self, name, clock):
        if name == "resolve":
            run([*self.program, "reopen", self.thread], self.repo.path)
        words = (self.thread if word == "THREAD" else word for word in COMMANDS[name])
        return getattr(run([*self.program, *words], self.repo.path), clock)


def column(folder, options, format, source_folder):
    os.environ["GIT_DEFAULT_HASH"] = format
    kept = options.keep and (options.keep if format == "sha1" else options.keep / format)
    repo = population.copy(folder, options.events, kept)
    maker = Maker(repo)
    population.write(repo, [maker.start("fifty"), *(maker.finding("fifty", n) for n in range(50))])
    repo.git("switch", "--quiet", "--create", "work")
    for number in range(FILES):
        repo.write(path(number), "import os\n\n" + source(number))
    repo.commit()
    made = Column(repo, source_folder)
    made.thread = repo.api.comment(path(1), lines=10, body="Why?").id
    return made


def rebase(repo):
    """Onto a base that changed the same files, so that each must be merged."""
    repo.git("switch", "--quiet", "main")
    for number in range(0, FILES, 5):
        repo.write(path(number), source(number) + "# The end\n")
    repo.commit()
    repo.git("rebase", "--quiet", "main", "work")


def ratios(columns, name, options):
    """Each round runs F and then every column, in turns, so that all meet the same load."""
    rows = []
    for number in range(options.runs + 1):
        f = getattr(run(F, "."), options.clock)
        order = list(columns)[:: 1 if number % 2 else -1]
        rows.append({title: columns[title].seconds(name, options.clock) / f for title in order})
    return rows[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--clock", choices=["seconds", "cpu"], default="seconds")
    parser.add_argument("--keep", type=Path, help="a folder to keep the repositories in")
    parser.add_argument("--before", type=Path, help="an earlier checkout, to compare in SHA-1")
    options, here, failed = parser.parse_args(), Path(__file__).parents[2], False
    with tempfile.TemporaryDirectory() as name:
        environment = sealed_environment(Path(name, "home"))
        os.environ.clear()
        os.environ.update(environment)
        wanted = {"SHA-256": ("sha256", here), "SHA-1": ("sha1", here)}
        if options.before:
            wanted["before"] = "sha1", options.before.resolve()
        columns = {title: column(Path(name, title), options, *wanted[title]) for title in wanted}
        print(f"{f'{options.events:,} events':<36}" + "".join(f"{title:>10}" for title in columns))
        for command in COMMANDS:
            for each in columns.values() if "new base" in command else ():
                rebase(each.repo)
            rows = ratios(columns, command, options)
            found = {title: statistics.median(row[title] for row in rows) for title in columns}
            cells = "".join(f"{ratio:>8.2f} F" for ratio in found.values())
            is_over = found["SHA-256"] > LIMIT
            if options.before:
                slowdown = statistics.median(row["SHA-1"] / row["before"] for row in rows)
                cells += f"{slowdown:>8.2f} times"
                is_over |= slowdown > MOST_SLOWDOWN
            print(f"{command:<36}{cells}", "OVER" * is_over, flush=True)
            failed |= is_over
    return failed


if __name__ == "__main__":
    sys.exit(main())

"""The commands that are timed in a repository of each size, in groups that run in this order."""

import json
import shutil
import sys
from itertools import count
from pathlib import Path
from typing import NamedTuple

import population
from population import FILES, INDEX, Maker, path, source
from sandbox import NOTES

LISTS = (50, 500, 5_000)


class Case(NamedTuple):
    name: str
    command: list
    before: object = None
    is_bulk: bool = False
    is_flat: bool = False
    """It must hardly grow with the repository."""
    plain: "Case | None" = None
    """The same work by plain git, which is timed in turns with it."""


def review(*args):
    return ["git", "review", *args]


def first(repo):
    def forget():
        (repo.path / INDEX).unlink(missing_ok=True)

    yield Case("The first `status`", review("status"), forget, is_bulk=True)


def everyday(repo):
    maker, cache = Maker(repo), repo.path / ".git/review/places.sqlite"
    for size in LISTS:
        name = f"list-{size}"
        population.write(repo, [maker.start(name), *(maker.finding(name, n) for n in range(size))])
    for number in range(FILES):
        repo.write(path(number), "import os\n\n" + source(number))
    repo.api.start("main")
    thread = repo.api.comment(path(1), lines=10, body="Why?").id

    def reopen():
        repo.api.reopen(thread)

    def forget_places():
        cache.unlink(missing_ok=True)

    yield Case("`comment`", review("comment", f"{path(1)}:10", "-m", "Why?"), is_flat=True)
    yield Case("`reply`", review("reply", thread, "-m", "Because."), is_flat=True)
    yield Case("`resolve`", review("resolve", thread), reopen, is_flat=True)
    for size in LISTS:
        command = review("list", "--review", f"list-{size}")
        yield Case(f"`list` of {size:,} threads", command, is_flat=True)
        yield Case(f"`list` of {size:,}, just after the edits", command, forget_places)
    yield Case("`reviews`", review("reviews"))
    yield Case("`status`", review("status"))


def exchange(repo):
    other, maker, numbers = population.add_origin(repo), Maker(repo), count()
    repo.api.push()

    def add_ten(clone):
        name = f"exchange-{next(numbers)}"
        population.write(clone, [maker.start(name), *(maker.finding(name, n) for n in range(9))])

    def add_ten_there():
        repo.api.fetch()
        add_ten(other)

    def add_ten_here():
        repo.api.push()
        add_ten(repo)

    tracked = f"+{NOTES}:refs/notes/remotes/origin/review"
    for name, refspec, before in (("fetch", tracked, add_ten_there), ("push", NOTES, add_ten_here)):
        plain = Case(f"The same by `git {name}`", ["git", name, "-q", "origin", refspec], before)
        yield Case(f"`{name}` of 10 events", review(name), before, plain=plain)


def history(repo):
    maker, numbers, named = Maker(repo), count(), repo.path.parent / "review-name"

    def forget():
        repo.api.status()
        shutil.rmtree(repo.path / ".claude", ignore_errors=True)

    def add_findings():
        """Half repeat a finding that was dismissed, and half are new."""
        name = f"pull-{(run := next(numbers))}"
        dismissed = (n % FILES + (60 + n // FILES * 2) * FILES for n in range(100))
        seeds = [*dismissed, *range(-(run + 1) * 10**7, 100 - (run + 1) * 10**7)]
        found = [maker.finding(name, n, seed) for n, seed in enumerate(seeds)]
        population.write(repo, [maker.start(name), *found])
        named.write_text(name)

    yield Case("The first `db sync`", review("db", "sync"), forget, is_bulk=True)
    yield Case("`db stats`", review("db", "stats"))
    script = [sys.executable, Path(__file__).with_name("skipping.py"), named]
    yield Case("Auto-skip of 200 findings", script, add_findings)


def batches(repo):
    repo.git("checkout", "--", ".")
    batch = repo.path.parent / "batch.json"
    items = [{"path": path(n), "line": n % 199 + 1, "body": f"Note {n}"} for n in range(10_000)]
    batch.write_text(json.dumps(items))
    command = review("comment", "--batch", batch)
    names = (f"batch-{number}" for number in count())
    yield Case("`comment --batch` of 10,000", command, lambda: repo.api.start(next(names)), True)


GROUPS = (first, everyday, exchange, history, batches)

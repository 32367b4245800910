"""What must not grow: memory with unrelated files, and an item's cost with the size of a batch."""

import json
from itertools import count
from typing import NamedTuple

from gitreview import NewComment

import clutter
import limits
from extension import Extension
from sandbox import CART, Repo
from timing import run

LARGEST_MIB = 400
FEW, MANY = 300, 3_000


class Row(NamedTuple):
    name: str
    ratio: float
    limit: float
    figures: str


def with_large_files(folder):
    """Each reading command's memory among large files, over its memory without them."""
    tidy, cluttered = (clutter.review(folder / name) for name in ("tidy", "cluttered"))
    clutter.add_large_files(cluttered, LARGEST_MIB)
    for name, command in clutter.READERS.items():
        for repo in (tidy, cluttered):
            clutter.forget_places(repo)
        alone, among = (run(command, repo.path).megabytes for repo in (tidy, cluttered))
        figures = f"{alone:.0f} MB, then {among:.0f} MB"
        limit = limits.MEMORY_AMONG_LARGE_FILES
        yield Row(f"memory among large files: {name}", among / alone, limit, figures)


def batch(repo, items):
    return "--batch", repo.write("../batch.json", json.dumps(items)).path / "../batch.json"


def replies(repo, size):
    thread = repo.api.comment(body="Why?").id
    return "reply", *batch(repo, [{"thread": thread, "body": f"{n}."} for n in range(size)])


def outcomes(repo, size):
    items = [NewComment(key="one", body=f"{n}.") for n in range(size)]
    comments = repo.api.comment_batch(items)[0].comments
    answers = [{"thread": each.id, "outcome": "addressed", "resolve": True} for each in comments]
    return "reply", *batch(repo, answers)


def keyed(repo, size):
    return "comment", *batch(repo, [{"key": "one", "body": f"{n}."} for n in range(size)])


def resolves(repo, size):
    threads = repo.api.comment_batch([NewComment(body=f"{n}.") for n in range(size)])
    return "resolve", *(thread.id for thread in threads)


def long_log(repo, size):
    log = Extension(repo).add()
    for n in range(size // 3):
        log.reply(f"{n}.").resolve().reopen()
    return "import", "folder"


BATCHES = {
    "replies to one thread": replies,
    "outcomes on one long thread": outcomes,
    "comments with one key": keyed,
    "resolves": resolves,
    "import of one long thread": long_log,
}


def with_long_batches(folder):
    """Time for ten times the items. Start-up counts in both, so linear work stays well under 10."""
    numbers = count()

    def once(prepare, size):
        repo = Repo.init(folder / f"batch-{next(numbers)}").write("lib/cart.py", CART)
        repo.commit()
        return run(["git", "review", *prepare(repo, size), "--json"], repo.path)

    for name, prepare in BATCHES.items():
        few, many = once(prepare, FEW), once(prepare, MANY)
        name = f"{MANY:,} against {FEW}: {name}"
        figures = f"{few.cpu:.1f} s, then {many.cpu:.1f} s"
        yield Row(name, many.cpu / few.cpu, limits.LONG_BATCH_TIME, figures)
        figures = f"{few.megabytes:.0f} MB, then {many.megabytes:.0f} MB"
        yield Row(
            f"{name}, memory", many.megabytes / few.megabytes, limits.LONG_BATCH_MEMORY, figures
        )


def measure(folder):
    return [*with_large_files(folder), *with_long_batches(folder)]

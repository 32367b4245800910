"""A repository with years of reviews in it, made quickly and the same each time."""

import os
import random
import shutil
import subprocess
from functools import cache
from itertools import accumulate

from gitreview.git.commits import start_commit, write_blobs
from gitreview.git.objects import FILE_MODE, TreeEntry
from gitreview.model import events
from gitreview.model.ids import derived_id, review_id
from gitreview.model.text import excerpt
from gitreview.workflow.session import Session

from sandbox import NOTES, Repo

FILES = 50
LINES = 200
MOST_REVIEWS = 10_000
BOT = events.Author("coderabbitai", login="coderabbitai", bot=True)
ADA = events.Author("Ada", "ada@example.com")
INDEX = ".git/review/index.sqlite"
_BATCH = 20_000
# Word frequencies follow Zipf's law, as in real comments.
_WORDS = [derived_id("w", str(n))[2 : 5 + n % 6] for n in range(20_000)]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_id_of = cache(review_id)


def path(number):
    return f"src/module_{number % FILES}.py"


def source(number):
    return "".join(
        f"def handler_{number}_{n}(request):\n"
        f"    value = request.get('field_{n}', {number})\n"
        f"    return render(value, limit={n})\n\n"
        for n in range(LINES // 4)
    )


def sentence(seed, words=30):
    return " ".join(random.Random(seed).choices(_WORDS, cum_weights=_WEIGHTS, k=words))


def write(repo, batch):
    with Session(repo.path).writing() as ctx:
        ctx.store.append(batch, (), (), ADA, "Populate")


class Maker:
    def __init__(self, repo):
        self._commit = repo.git("rev-parse", "HEAD")
        self._blobs = repo.git("rev-parse", *(f"HEAD:{path(n)}" for n in range(FILES))).split()
        self._anchor = cache(self._anchor_at)

    def _anchor_at(self, file, line):
        text = excerpt(source(file).splitlines(), line, line + 1)
        blob = self._blobs[file]
        return events.Anchor(path(file), line, line + 1, "new", blob, self._commit, *text)

    def stamp(self, name, clock, author=ADA):
        ts = "2026-06-15T10:00:00.000Z"
        return {"v": 1, "review": _id_of(name, 1), "clock": clock, "ts": ts, "author": author}

    def start(self, name):
        return events.StartReview(**self.stamp(name, 1), name=name)

    def finding(self, name, number, seed=None):
        """With a `seed`, it says what the finding of that number said, in the same file."""
        like = number if seed is None else seed
        anchor = self._anchor(like % FILES, number // FILES % (LINES // 4) * 4 + 2)
        return events.AddThread(
            **self.stamp(name, 2 + number, BOT),
            origin=events.Origin("benchmark", "", f"{name}/{number}"),
            thread=derived_id("t", name, str(number)),
            comment=derived_id("c", name, str(number)),
            body=sentence(like),
            anchor=anchor,
            source="coderabbit",
        )

    def answer(self, name, finding, number):
        return events.Outcome(
            **self.stamp(name, finding.clock + 1),
            thread=finding.thread,
            comment=derived_id("c", finding.comment),
            body=sentence(-number, 10),
            outcome=("skipped", "addressed")[number // FILES % 2],
        )


def _batches(maker, size):
    reviews, batch = min(size // 10, MOST_REVIEWS), []
    each = size // 2 // reviews
    for review in range(reviews):
        batch.append(maker.start(name := f"other-{review}"))
        for number in range(review * each, (review + 1) * each):
            batch += [finding := maker.finding(name, number), maker.answer(name, finding, number)]
        if len(batch) >= _BATCH or review == reviews - 1:
            yield batch
            batch = []


def build(folder, size):
    """`size` comments, half of them findings and half answers, in a review for each ten or more.

    It has no index yet, like a new clone. Its tree is written once, which saves most of the time.
    """
    repo = Repo.init(folder)
    for number in range(FILES):
        repo.write(path(number), source(number))
    repo.commit()
    repo.git("config", "maintenance.auto", "false")
    opened, ids = Session(repo.path).repo, []
    for batch in _batches(Maker(repo), size):
        stored = {opened.objects.blob_id(data): data for data in map(events.encode, batch)}
        write_blobs(opened.git, (stored[id] for id in sorted(stored)))
        ids += stored
    notes = (
        TreeEntry(f"{id[:2]}/{id[2:4]}/{id[4:]}".encode(), FILE_MODE, id) for id in sorted(ids)
    )
    repo.git("update-ref", NOTES, start_commit(opened.git, None, ADA, "Populate", entries=notes)())
    subprocess.run(["git", "gc", "--quiet"], cwd=repo.path, check=True)
    return repo


def copy(folder, size, kept):
    """Making the largest takes some minutes, so it may be kept for the next run."""
    if kept and not (kept / str(size)).exists():
        build(kept / f"{size}.new", size).path.rename(kept / str(size))
    repo = Repo(shutil.copytree(kept / str(size), folder)) if kept else build(folder, size)
    # Or the first commands that flush a file would wait for all of this to reach the disk.
    os.sync()
    return repo


def add_origin(repo):
    """A mirror, with a copy of the index: the same events would take long to index again."""
    repo.api.status()
    origin = repo.clone("origin.git", "--mirror", url=str(repo.path))
    origin.git("config", "receive.autogc", "false")
    (origin.path / "review").mkdir()
    shutil.copy(repo.path / INDEX, origin.path / "review")
    repo.git("remote", "add", "origin", str(origin.path))
    return origin

"""Follow a page of the manual: type its `console` blocks, and expect what they show."""

import re
import shlex
from contextlib import contextmanager
from pathlib import Path

from sandbox import AVERAGE, GUARDED

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
CONSOLE = re.compile(r"^(`{3,})console\n(.*?)^\1$", re.DOTALL | re.MULTILINE)
# What differs from run to run: the ids of threads, comments, rounds and commits, and times.
ID = re.compile(r"\b[tcs]_[0-9a-z]{10}\b|\b[0-9a-f]{7,64}\b")
WHEN = re.compile(r"just now|\d+ \w+ ago|\d{4}-\d\d-\d\d")


class Reader:
    """Types a page's commands, and expects its output. The page's ids stand for this run's."""

    def __init__(self, name):
        self.blocks = [block for _, block in CONSOLE.findall(PAGES[name])]
        self.shown_ids = list(dict.fromkeys(ID.findall("".join(self.blocks))))
        self.real_ids = []

    def next_block(self, repo):
        block = self.blocks.pop(0)
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            printed = self.output(repo, command)
            assert WHEN.sub("WHEN", printed) == WHEN.sub("WHEN", shown.strip("\n")), command

    def output(self, repo, command):
        typed = re.sub(r"\b[tc]_\w+", lambda found: self.real_id(found[0]), command)
        needs_shell = re.search(r" (\||&&|>) ", typed)
        done = repo.run(*(["sh", "-c", typed] if needs_shell else shlex.split(typed)))
        assert done.returncode == 0, done.stderr
        printed = ID.sub(lambda found: self.shown_id(found[0]), done.stderr + done.stdout)
        return re.sub(r" +$", "", printed, flags=re.MULTILINE).strip("\n")

    def real_id(self, prefix):
        pairs = zip(self.shown_ids, self.real_ids, strict=False)
        return next(real for shown, real in pairs if shown.startswith(prefix))

    def shown_id(self, real):
        if real not in self.real_ids:
            self.real_ids.append(real)
        return dict(zip(self.real_ids, self.shown_ids, strict=False)).get(real, real)


@contextmanager
def reading(name):
    reader = Reader(name)
    yield reader
    assert reader.blocks == []


def follow_the_readmes_loop(repo, origin):
    with reading("README.md") as page:
        page.next_block(repo)
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        page.next_block(repo)
        repo.git("switch", "--create", "fix-average")
        repo.commit("Guard the average")
        page.next_block(repo)
        page.next_block(bob := origin.clone("bob"))
    assert origin.tip("main") == repo.tip("HEAD")
    assert origin.tip() == bob.tip()

"""What git knows: branches, files and diffs of a bare repository."""

import difflib
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
STATUS = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


class Row(NamedTuple):
    """A line of a hunk, with its number on each side that has it."""

    text: str
    left: int | None = None
    right: int | None = None


@dataclass
class ChangedFile:
    path: str
    previous: str
    status: str
    blob: str
    patch: str

    def count(self, sign):
        return sum(line.startswith(sign) for line in self.patch.split("\n"))

    @cached_property
    def hunks(self):
        hunks = []
        for text in self.patch.split("\n") if self.patch else []:
            if header := HEADER.match(text):
                left, right = int(header[1]), int(header[2])
                hunks.append([Row(text)])
                continue
            old, new = text[:1] in " -", text[:1] in " +"
            hunks[-1].append(Row(text, left if old else None, right if new else None))
            left, right = left + old, right + new
        return hunks

    def locate(self, side, line):
        """The index of the hunk that shows this line, and of the row in it."""
        for number, hunk in enumerate(self.hunks):
            for index, row in enumerate(hunk):
                if line is not None and line == (row.left if side == "LEFT" else row.right):
                    return number, index
        return None


def content_of(file):
    with suppress(OSError):
        return file.read_bytes()


class Storage:
    """Answers about commits are cached, so they outlive a force-push and a prune."""

    def __init__(self, path):
        self.path = Path(path)
        self.environment = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_AUTHOR_NAME": "GitHub",
            "GIT_AUTHOR_EMAIL": "github@example.com",
            "GIT_COMMITTER_NAME": "GitHub",
            "GIT_COMMITTER_EMAIL": "github@example.com",
        }
        for name in ("merge_base", "commits", "diff", "files", "blob", "survivors", "_branches"):
            setattr(self, name, cache(getattr(self, name)))

    def run(self, *args):
        command = ["git", f"--git-dir={self.path}", *args]
        return subprocess.run(command, env=self.environment, capture_output=True, check=False)

    def git(self, *args):
        done = self.run(*args)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode(errors="replace").removesuffix("\n")

    def resolve(self, name):
        done = self.run("rev-parse", "--quiet", "--verify", "--end-of-options", name)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def branches(self):
        """Git is asked again only when a file that holds branches has changed."""
        folders = ("refs/heads/**/*", "packed-refs", "reftable/tables.list")
        files = (file for each in folders for file in self.path.glob(each))
        return self._branches(tuple((file, content_of(file)) for file in files))

    def _branches(self, _files):
        listing = self.git(
            "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"
        )
        return dict(line.split(" ") for line in listing.splitlines())

    def merge_base(self, base, head):
        return self.git("merge-base", base, head)

    def commits(self, base, head):
        return self.git("rev-list", "--reverse", f"{base}..{head}").split()

    def diff(self, old, new):
        text = self.git("diff", "--find-renames", old, new)
        return text and text + "\n"

    def files(self, old, new):
        fields = iter(
            self.git("diff", "--find-renames", "--raw", "--no-abbrev", "-z", old, new).split("\0")
        )
        sections = iter(re.split(r"(?m)^diff --git ", self.diff(old, new))[1:])
        files = {}
        while record := next(fields):
            *_, blob, letter = record.split()
            previous = next(fields)
            path = next(fields) if letter[0] == "R" else previous
            if letter == "T":  # git shows a change of type as a removal and an addition
                next(sections)
            _, found, rest = next(sections).partition("\n@@ ")
            patch = "@@ " + rest.removesuffix("\n") if found else ""
            files[path] = ChangedFile(path, previous, STATUS[letter[0]], blob, patch)
        return files

    def blob(self, name):
        done = self.run("cat-file", "blob", name)
        return done.stdout if done.returncode == 0 else None

    def lines(self, commit, path):
        text = (self.blob(f"{commit}:{path}") or b"").decode(errors="replace")
        return text.removesuffix("\n").split("\n") if text else []

    def survivors(self, old, new, path):
        """The new number of each line that did not change."""
        before, after = self.lines(old, path), self.lines(new, path)
        if before == after:
            blocks = [(0, 0, len(before))]
        else:
            blocks = difflib.SequenceMatcher(None, before, after, False).get_matching_blocks()
        return {a + step: b + step for a, b, size in blocks for step in range(1, size + 1)}

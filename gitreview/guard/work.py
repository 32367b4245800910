"""Uncommitted work, as the earlier parts of a line would leave it."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from gitreview.guard.disk import Disk
from gitreview.guard.shell.syntax import UNKNOWN

# What holds for a path. A deletion is a change, but to undo it loses nothing.
STAGED, EDITED, UNTRACKED, NEW, DELETED = 1, 2, 4, 8, 16
TRACKED_CHANGE = STAGED | EDITED | NEW | DELETED
Changes = dict[str, int]
Paths = Callable[[str], bool]


def everything(path: str) -> bool:
    return True


def pathspecs(specs: list[str], cwd: str, root: str) -> Paths:
    """Which paths, named from the root, these pathspecs select."""
    if not root:
        return everything
    cwd = os.path.realpath(cwd) if UNKNOWN not in cwd else root
    cwd = cwd if is_within(cwd, root) else root
    wanted: list[tuple[str, str]] = []
    unwanted: list[tuple[str, str]] = []
    for spec in specs:
        match = re.match(r":\([^)]*\)|:[/!^]*:?", spec)
        magic = match[0] if match else ""
        start = root if "/" in magic or "top" in magic else cwd
        path = os.path.join(start, spec[len(magic) :])
        if UNKNOWN not in path and spec.startswith("/"):
            path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        pattern = UNKNOWN if UNKNOWN in path else os.path.relpath(path, root).replace(os.sep, "/")
        excludes = "!" in magic or "^" in magic or "exclude" in magic
        (unwanted if excludes else wanted).append((pattern, magic))

    def matches(path: str, pattern: str, magic: str) -> bool:
        if "icase" in magic:
            path, pattern = path.lower(), pattern.lower()
        if pattern == "." or is_within(path, pattern):
            return True
        globs = (pattern, pattern.replace("**/", "")) if "glob" in magic else (pattern,)
        return "literal" not in magic and any(fnmatchcase(path, glob) for glob in globs)

    def selects(path: str) -> bool:
        if path == UNKNOWN:
            return True
        return not any(matches(path, *spec) for spec in unwanted) and (
            not wanted or any(spec[0] == UNKNOWN or matches(path, *spec) for spec in wanted)
        )

    return selects


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Work:
    """Steps wait until someone asks, as most lines never need a slow `git status`."""

    def __init__(self, disk: Disk, changes: Changes | None = None) -> None:
        self._disk, self._changes = disk, changes
        self._steps: list[Callable[[Changes], None]] = []

    @property
    def changes(self) -> Changes:
        if self._changes is None:
            self._changes = {}
            for row in self._disk.status():
                self._changes[row[3:]] = self._changes.get(row[3:], 0) | _kinds(row[0], row[1])
        while self._steps:
            self._steps.pop(0)(self._changes)
        return self._changes

    def having(self, kinds: int, paths: Paths = everything) -> list[str]:
        return [path for path, has in self.changes.items() if has & kinds and paths(path)]

    def apply(self, paths: Paths, change: Callable[[int], int]) -> None:
        def step(changes: Changes) -> None:
            changes.update({path: change(has) for path, has in changes.items() if paths(path)})

        self._steps.append(step)

    def clear(self, kinds: int, paths: Paths = everything) -> None:
        self.apply(paths, lambda has: has & ~kinds)

    def add(self, more: Changes) -> None:
        self._steps.append(lambda old: old.update({p: old.get(p, 0) | more[p] for p in more}))

    def stage(self, paths: Paths, untracked: bool) -> None:
        def change(has: int) -> int:
            if has & UNTRACKED:
                return STAGED | NEW if untracked else has
            return has & ~EDITED | STAGED if has & EDITED else has

        self.apply(paths, change)

    def unstage(self, paths: Paths) -> None:
        self.apply(
            paths,
            lambda has: UNTRACKED if has & NEW else has & ~STAGED | EDITED if has & STAGED else has,
        )

    def remove(self, path: str) -> None:
        self.clear(EDITED | UNTRACKED, lambda other: path == "." or is_within(other, path))

    def write(self, path: str) -> None:
        disk = self._disk

        def step(changes: Changes) -> None:
            has = changes.get(path)
            if has and has & UNTRACKED:
                return
            if has is not None or path in disk.tracked:
                changes[path] = (has or 0) | EDITED
            elif not disk.is_ignored(path):
                changes[path] = UNTRACKED

        self._steps.append(step)


def _kinds(index: str, tree: str) -> int:
    if index == "?":
        return UNTRACKED
    kinds = {" ": 0, "D": DELETED, "A": STAGED | NEW}.get(index, STAGED)
    return kinds | {" ": 0, "D": DELETED, "A": EDITED | NEW}.get(tree, EDITED)

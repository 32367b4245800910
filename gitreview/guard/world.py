"""Every checkout that a line touches."""

import os
from functools import cache

from gitreview.guard.disk import Disk
from gitreview.guard.repository import Checkout, Repository
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import EDITED, STAGED, UNTRACKED, Changes, Work, is_within


class World:
    def __init__(self, deadline: float) -> None:
        # Copies of the world share this, so that git is asked each question once.
        self.disk_at = cache(lambda folder, **env: Disk(folder, env, deadline))
        self._real: dict[tuple[str, str], Checkout] = {}
        self._repositories: dict[str, Repository] = {}
        self._made: dict[str, Checkout] = {}
        self.made_folders: set[str] = set()
        self.writes: list[tuple[str, bool]] = []
        """Each file that the line writes or removes, and whether it is there afterwards."""
        self._writes_seen: dict[str, int] = {}

    def is_folder(self, path: str) -> bool:
        made = self.made_folders | self._made.keys()
        return (
            os.path.isdir(path)
            or any(is_within(folder, path) for folder in made)
            or any(is_within(path, root) for root in self._made)
        )

    def checkout(self, folder: str, env: dict[str, str]) -> Checkout:
        """The checkout that git would find from a folder."""
        made = [root for root in self._made if is_within(folder, root) and not env]
        if made:
            found = self._made[max(made, key=len)]
        elif UNKNOWN in folder + "".join(env.values()):
            return self.off_disk(UNKNOWN, {UNKNOWN: STAGED | EDITED | UNTRACKED})
        elif self.is_folder(folder):
            while not os.path.isdir(folder):
                folder = os.path.dirname(folder)
            found = self._of(self.disk_at(folder, **env))
        else:
            return self.off_disk(UNKNOWN)
        self._catch_up(found)
        return found

    def _of(self, disk: Disk) -> Checkout:
        if not disk.git_dir:
            return self.off_disk(UNKNOWN)
        if (key := (disk.git_dir, disk.root)) not in self._real:
            repo = self._repositories.setdefault(disk.common_dir, Repository(disk))
            self._real[key] = Checkout(repo, disk, disk.root, disk.head(), Work(disk))
        return self._real[key]

    def _catch_up(self, checkout: Checkout) -> None:
        root = checkout.root
        for path, remains in self.writes[self._writes_seen.get(root, 0) :] if root else ():
            name = os.path.relpath(path, root).replace(os.sep, "/")
            if not is_within(path, root) or is_within(name, ".git"):
                continue
            if remains:
                checkout.work.write(name)
            else:
                checkout.work.remove(name)
        self._writes_seen[root] = len(self.writes)

    def off_disk(self, head: str, changes: Changes | None = None) -> Checkout:
        """A checkout of a repository that cannot be asked. The user's own settings hold in it."""
        disk = self.disk_at(os.sep, GIT_DIR=os.devnull)
        return Checkout(Repository(disk), disk, "", head, Work(disk, changes or {}))

    def place(self, checkout: Checkout, root: str) -> None:
        """The line makes a checkout here."""
        checkout.root = root
        self._made[root] = checkout
        self._writes_seen[root] = len(self.writes)

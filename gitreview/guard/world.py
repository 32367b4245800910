"""Every checkout that a line touches."""

import os

from gitreview.guard.disk import Disk
from gitreview.guard.repository import ANY_WORK, Checkout, Repository
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import Work, is_within


class Disks:
    """Real checkouts, by the folder and environment that they were found from."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._found: dict[tuple[str, ...], Disk] = {}

    def __deepcopy__(self, memo: object) -> "Disks":
        return self

    def at(self, folder: str, env: dict[str, str]) -> Disk:
        if (key := (folder, *map("=".join, sorted(env.items())))) not in self._found:
            self._found[key] = Disk(folder, env, self._deadline)
        return self._found[key]

    def nowhere(self) -> Disk:
        """No repository, but the user's own configuration."""
        return self.at(os.sep, {"GIT_DIR": os.devnull})


class World:
    def __init__(self, disks: Disks) -> None:
        self.disks = disks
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
            return self.off_disk(UNKNOWN, is_clean=False)
        elif self.is_folder(folder):
            while not os.path.isdir(folder):
                folder = os.path.dirname(folder)
            found = self._of(self.disks.at(folder, env))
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

    def off_disk(self, head: str, is_clean: bool = True) -> Checkout:
        """A checkout of a repository that is not on the disk to be asked."""
        disk = self.disks.nowhere()
        return Checkout(
            Repository(disk), disk, "", head, Work(disk, {} if is_clean else {**ANY_WORK})
        )

    def place(self, checkout: Checkout, root: str) -> None:
        """The line makes a checkout here."""
        checkout.root = root
        self._made[root] = checkout
        self._writes_seen[root] = len(self.writes)

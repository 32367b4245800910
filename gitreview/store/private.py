"""A bare repository inside the git directory, which no push or fetch can reach.

It holds private events, and copies of the blobs that threads and rounds refer to.
"""

import os
import shutil
from collections.abc import Collection, Iterable
from functools import cached_property

from gitreview.git.commits import write_blobs
from gitreview.git.process import Git, detached_environment
from gitreview.git.refs import read_named_refs
from gitreview.git.repository import Repository
from gitreview.store.folder import Folder
from gitreview.store.notes import Notes


class PrivateStore:
    def __init__(self, repo: Repository, folder: Folder) -> None:
        self._repo = repo
        self._folder = folder
        self.path = folder.path / "private.git"
        self.git = Git(repo.common_dir, {**detached_environment(), "GIT_DIR": str(self.path)})

    @property
    def exists(self) -> bool:
        return self.path.is_dir()

    @cached_property
    def notes(self) -> Notes:
        return Notes(self.git, self._repo.objects_in(self.path / "objects"), self._repo)

    def tip(self, ref: str, known: Collection[str] = ()) -> str | None:
        if not self.exists:
            return None
        return read_named_refs(self.git, self.notes.objects, self.path, ref, known=known).get(ref)

    def create(self) -> None:
        """Build the repository aside and rename it in. The caller holds the lock."""
        if self.exists:
            return
        aside = self._folder.path / "private.new"
        shutil.rmtree(aside, ignore_errors=True)
        env = {**self.git.env, "GIT_DIR": str(aside), "GIT_DEFAULT_REF_FORMAT": "files"}
        git = Git(self._repo.common_dir, env)
        shared = self._repo.setting("core.sharedrepository") or "umask"
        options = (f"--object-format={self._repo.object_format.name}", f"--shared={shared}")
        git.run("init", "--quiet", "--bare", "--template=", *options)
        # No ref leads to the copied blobs, and the user's own hooks have no business here.
        git.run("config", "gc.pruneExpire", "never")
        git.run("config", "core.hooksPath", os.devnull)
        aside.rename(self.path)

    def keep(self, contents: Iterable[bytes]) -> None:
        """Hold on to file contents, which a note alone would not keep alive."""
        wanted = [data for data in contents if not self.has(self._repo.objects.blob_id(data))]
        if not wanted:
            return
        self.create()
        if self._repo.is_shared or len(wanted) > 100:
            write_blobs(self.git, wanted)
        else:
            for data in wanted:
                self.notes.objects.write_blob(data)

    def has(self, id: str) -> bool:
        return self.exists and self.notes.objects.has(id)

    def blob(self, id: str) -> bytes | None:
        return self.notes.objects.blob(id) if self.exists else None

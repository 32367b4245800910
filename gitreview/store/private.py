"""A bare repository inside the git directory, which no push or fetch can reach.

It holds private events, and copies of the blobs that threads and rounds refer to.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from functools import cached_property

from gitreview.git.commits import write_blobs
from gitreview.git.hashing import SHA1
from gitreview.git.process import Git, detached_environment
from gitreview.git.refs import read_named_refs
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError
from gitreview.store.folder import Folder
from gitreview.store.notes import Notes

_FORMAT = re.compile(r"^\s*objectformat\s*=\s*(\w+)", re.IGNORECASE | re.MULTILINE)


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
        if error := self.mismatch():
            raise error
        return read_named_refs(self.git, self.notes.objects, self.path, ref, known=known).get(ref)

    def mismatch(self) -> RepositoryError | None:
        """If it came from a repository of another hash format, we can only misread or spoil it.

        Every command asks this, so git is not started.
        """
        try:
            found = _FORMAT.search((self.path / "config").read_text("latin-1"))
        except OSError:
            return None
        theirs, ours = found[1] if found else SHA1.name, self._repo.object_format.name
        if theirs == ours:
            return None
        return RepositoryError(
            "other_object_format",
            f"{self._folder.path} is from a repository whose object format is {theirs}, "
            f"and this one's is {ours}",
            "Move that folder out of the git directory, and keep it: its private comments can be "
            f"read only in a {theirs} repository. Shared reviews are not stored in it.",
        )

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

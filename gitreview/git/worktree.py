"""The files of a work tree, and what git says about them."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gitreview.git.process import STREAMING, Git, detached_environment, failure
from gitreview.model import limits, paths
from gitreview.model.errors import Refused

_MOST_NAMED = 100
_PIECE = 128 * limits.KIB


def signature(file: str | Path) -> tuple[int, int, int] | None:
    """Something that changes when the file does, without reading it."""
    try:
        info = os.lstat(file)
    except (OSError, ValueError):
        return None
    return info.st_size, info.st_mtime_ns, info.st_ctime_ns ^ info.st_ino


class WorkTree:
    def __init__(self, git: Git, root: Path) -> None:
        self._git = git
        self._root = os.path.realpath(root)
        self._encodings: dict[str, str | None] = {}
        self._expected: set[str] = set()

    def locate(self, path: str) -> str | None:
        """Where a path is on disk, unless it leads out of the tree, into `.git` or via a link."""
        if not paths.is_safe(path):
            return None
        file = os.path.normpath(os.path.join(self._root, paths.to_native(path)))
        folder = os.path.dirname(file)
        return file if os.path.realpath(folder) == folder else None

    def read(self, path: str) -> bytes | None:
        """A file's bytes: in UTF-8 if it has a `working-tree-encoding`, as git diffs it."""
        data = self.read_raw(path)
        # Only ISO 2022 hides other characters among ASCII's, and it does so behind an escape.
        if not data or (data.isascii() and b"\0" not in data and b"\x1b" not in data):
            return data
        if self.is_link(path) or (encoding := self._encoding(path)) is None:
            return data
        from gitreview.git.encodings import to_utf8

        converted = to_utf8(data, encoding)
        return data if converted is None else converted

    def for_disk(self, path: str, data: bytes) -> bytes:
        """The bytes to write, for `read` to give this."""
        if (encoding := self._encoding(path)) is None:
            return data
        from gitreview.git.encodings import from_utf8, to_utf8

        present, hint = self.read_raw(path) or b"", "Make the change by hand."
        if to_utf8(present, encoding) is None:
            message = f"'{path}' is not in {encoding}, which is its working-tree-encoding"
            raise Refused("bad_encoding", message, hint)
        if (converted := from_utf8(data, encoding, like=present)) is None:
            message = f"'{path}' is in {encoding}, which cannot hold the new text"
            raise Refused("bad_encoding", message, hint)
        return converted

    def expect(self, files: Collection[str]) -> None:
        """These are about to be read, so one git call can find the encodings of all."""
        self._expected.update(files)

    def _encoding(self, path: str) -> str | None:
        if path not in self._encodings:
            asked = {path, *filter(paths.is_safe, self._expected)}
            self._expected = set()
            found = self._attribute("working-tree-encoding", asked)
            for each in asked:
                is_other = found.get(each, "").upper().replace("-", "") not in ("", "SET", "UTF8")
                self._encodings[each] = found[each] if is_other else None
        return self._encodings[path]

    def read_raw(self, path: str) -> bytes | None:
        """A file's bytes. A symbolic link reads as its target's name, as it does in git."""
        if (file := self.locate(path)) is None:
            return None
        try:
            mode = os.lstat(file).st_mode
            if stat.S_ISLNK(mode):
                return os.fsencode(os.readlink(file))
            return Path(file).read_bytes() if stat.S_ISREG(mode) else None
        except OSError:
            return None

    def size(self, path: str) -> int | None:
        """The size on disk of what `read` would give."""
        try:
            info = os.lstat(self.locate(path) or "")
        except OSError:
            return None
        return info.st_size if stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode) else None

    def pieces(self, path: str) -> Iterator[bytes]:
        """A regular file's bytes as they are on disk, in parts that end with a line if they can."""
        with suppress(OSError), open(self.locate(path) or "", "rb") as file:
            while piece := file.read(_PIECE):
                yield piece + file.readline(_PIECE)

    def signature(self, path: str) -> tuple[int, int, int] | None:
        return signature(os.path.join(self._root, paths.to_native(path)))

    def is_link(self, path: str) -> bool:
        return os.path.islink(self.locate(path) or "")

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.locate(path) or "") and not self.is_link(path)

    def submodule_commit(self, folder: str) -> str | None:
        """The commit that `git add` would record for a folder, if it is a submodule."""
        inside = Path(self._root, paths.to_native(folder))
        if os.path.lexists(inside / ".git"):
            git = Git(inside, detached_environment())
            return git.answer("--git-dir=.git", "rev-parse", "--quiet", "--verify", "HEAD")
        # One that is not checked out.
        name = paths.to_native(folder)
        rows = (
            self._git.answer("--literal-pathspecs", "ls-files", "--stage", "-z", "--", name) or ""
        )
        head, _, path = rows.partition("\0")[0].partition("\t")
        return head.split()[1] if head.startswith("160000") and path == name else None

    def nested_repository(self, path: str) -> str | None:
        """The submodule or other checkout that the path lies in."""
        folder = os.path.dirname(paths.to_native(path))
        while folder and not os.path.lexists(os.path.join(self._root, folder, ".git")):
            folder = os.path.dirname(folder)
        return folder or None

    def dirty(self) -> set[str]:
        """Paths that may differ from HEAD: changed, deleted or untracked, and not ignored."""
        output = self._git.run(
            *STREAMING,
            *("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"),
        )
        return {paths.from_bytes(record[3:]) for record in output.split(b"\0") if record}

    @cached_property
    def tracked_names(self) -> dict[str, set[str]]:
        """What each folder holds, by the index."""
        names: dict[str, set[str]] = {}
        for record in self._git.records("ls-files", "-z"):
            folder, _, name = os.fsdecode(record).rpartition("/")
            while name and name not in names.setdefault(folder, set()):
                names[folder].add(name)
                folder, _, name = folder.rpartition("/")
        return names

    def ignored(self, files: Collection[str]) -> set[str]:
        if not files:
            return set()
        result = self._git.attempt("check-ignore", "--stdin", "-z", stdin=_path_list(files))
        if result.returncode > 1:
            raise failure(result)
        return {paths.from_bytes(path[2:]) for path in result.stdout.split(b"\0") if path}

    def kept_out(self, files: Iterable[str], unaltered: Collection[str] = ()) -> set[str]:
        """Those whose text git does not store here, or stores only as a filter has turned it.

        Such a filter may encrypt, as git-crypt's does. It is known not to touch the `unaltered`.
        """
        safe = set(filter(paths.is_safe, files))
        nested = set(filter(self.nested_repository, safe))
        own = set(filter(self.locate, safe - nested))
        unknown = own.difference(unaltered)
        filtered = self._attribute("filter", unknown) if unknown else ()
        return nested.union(self.never_added(own), filtered)

    def never_added(self, files: Collection[str]) -> set[str]:
        """Those that `git add` passes over: ignored, or marked to be left as they are."""
        if not files:
            return set()
        named = map(paths.to_native, files) if len(files) <= _MOST_NAMED else ()
        listed = self._git.run("--literal-pathspecs", "ls-files", "-v", "-z", "--", *named)
        # `H` and `M` are ordinary. `S` is skip-worktree, and lower case is assume-unchanged.
        tags = {paths.from_bytes(row[2:]): row[:1] for row in listed.split(b"\0") if row}
        marked = {path for path in files if tags.get(path, b"H") not in (b"H", b"M")}
        return marked | self.ignored([path for path in files if path not in tags])

    def attributes(self, files: Collection[str]) -> dict[str, dict[str, str]]:
        """Each file's attributes, less those that are unspecified or, but for `text`, unset."""
        output = self._git.run("check-attr", "--stdin", "-z", "--all", stdin=_path_list(files))
        fields, found = output.split(b"\0"), {path: dict[str, str]() for path in files}
        for path, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
            if value != b"unset" or name == b"text":
                found[paths.from_bytes(path[2:])][os.fsdecode(name)] = os.fsdecode(value)
        return found

    def is_tracked(self, path: str) -> bool:
        folder, _, name = paths.to_native(path).rpartition("/")
        return name in self.tracked_names.get(folder, ())

    def is_executable(self, path: str) -> bool:
        return bool(os.lstat(self.locate(path) or "").st_mode & stat.S_IXUSR)

    def _attribute(self, name: str, files: Collection[str]) -> dict[str, str]:
        output = self._git.run("check-attr", "--stdin", "-z", name, stdin=_path_list(files))
        fields = output.split(b"\0")
        return {
            paths.from_bytes(path[2:]): value.decode(errors="replace")
            for path, value in zip(fields[0::3], fields[2::3], strict=False)
            if value not in (b"unspecified", b"unset")
        }

    def blob_ids(self, files: Sequence[str]) -> list[str]:
        """The ids that `git add` would give, after line-ending conversion and filters."""
        if not files:
            return []
        names = b"".join(paths.quote(paths.to_bytes(path)) + b"\n" for path in files)
        output = self._git.run(
            "-c", "core.safecrlf=false", "hash-object", "--stdin-paths", stdin=names
        )
        return output.decode().split()


def _path_list(files: Collection[str]) -> bytes:
    # The leading `./` keeps a name that starts with a colon from being read as pathspec magic.
    return b"".join(b"./" + paths.to_bytes(path) + b"\0" for path in files)

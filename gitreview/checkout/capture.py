"""Make anchors: record the code that a thread is left on."""

from collections.abc import Collection
from typing import NamedTuple

from gitreview.checkout.files import Checkout, CommitFiles, WorkFiles
from gitreview.git.objects import blob_id
from gitreview.model import limits, paths
from gitreview.model.errors import InvalidInput, NotFound, ReviewError
from gitreview.model.events import Anchor, Side
from gitreview.model.text import excerpt, is_binary, split_lines

# Past this size a file is anchored by its excerpt alone, so a copy would serve nothing.
_LARGEST_KEPT = 8 * limits.MIB


class _Stored(NamedTuple):
    """A file as git would store it."""

    blob: str
    data: bytes
    sensitive: bool = False


class Capture:
    """Anchors in some files of one version, with a fixed number of git calls for all of them."""

    def __init__(
        self, checkout: Checkout, files: CommitFiles, wanted: Collection[str], side: Side = "new"
    ) -> None:
        self._checkout = checkout
        self._files = files
        self._side = side
        files.download(wanted)
        self._stored = {
            path: _Stored(blob, files.read(path) or b"")
            for path in wanted
            if (blob := files.id_of(path))
        }
        if isinstance(files, WorkFiles):
            self._ask_git(files)

    def _ask_git(self, files: WorkFiles) -> None:
        tree = files.tree
        for path in list(self._stored):
            if inner := tree.nested_repository(path):
                raise InvalidInput(
                    "outside_tree",
                    f"'{path}' belongs to the repository in '{inner}'",
                    "Run the command from inside that folder.",
                )
        changed = [
            path for path, file in self._stored.items() if file.blob != files.committed(path)
        ]
        plain = [path for path in changed if not tree.is_link(path)]
        altered = []
        for path, blob in zip(plain, tree.blob_ids(plain), strict=True):
            if blob != self._stored[path].blob:
                normalised = self._stored[path].data.replace(b"\r\n", b"\n")
                if blob_id(normalised) == blob:
                    self._stored[path] = _Stored(blob, normalised)
                else:
                    altered.append(path)
        # What git leaves out, or stores only encrypted, must not travel in a snapshot either.
        untracked = [path for path in changed if files.committed(path) is None]
        for path in tree.ignored(untracked) | tree.filtered(altered):
            self._stored[path] = self._stored[path]._replace(sensitive=True)

    def is_sensitive(self, path: str) -> bool:
        return self._stored[path].sensitive

    def is_uncommitted(self, path: str) -> bool:
        return self._stored[path].blob != self._files.committed(path)

    def blobs(self) -> list[bytes]:
        return [file.data for file in self._stored.values() if len(file.data) <= _LARGEST_KEPT]

    def anchor(self, path: str, lines: tuple[int, int] | None) -> Anchor:
        if path not in self._stored:
            raise self._no_file(path)
        file, commit = self._stored[path], self._files.commit
        if lines is None:
            return Anchor(path, side=self._side, blob=file.blob, commit=commit)
        if is_binary(file.data):
            raise InvalidInput(
                "binary_file",
                f"'{path}' is binary, so it has no lines",
                "Leave the lines out to comment on the whole file.",
            )
        text = self._files.lines(path)
        check_range(path, lines, len(text))
        snapshot, before, after, digest = excerpt(text, *lines)
        return Anchor(path, *lines, self._side, file.blob, commit, snapshot, before, after, digest)

    def _no_file(self, path: str) -> ReviewError:
        files, repo = self._files, self._checkout.repo
        if not isinstance(files, WorkFiles):
            where = files.commit[:7] if files.commit else "this empty repository"
            return NotFound(
                "unknown_file",
                f"there is no file '{path}' in {where}",
                "Give the name that the file had in that commit.",
            )
        if repo.root and (repo.root / paths.to_native(path)).is_dir():
            return InvalidInput(
                "not_a_file",
                f"'{path or '.'}' is a folder",
                "Name a file, or leave the path out to comment on the whole review.",
            )
        hint = "Paths are relative to the current folder, and lines are written PATH:12-14."
        if files.committed(path):
            hint = "To comment on a deleted file, add `--old`."
        return NotFound("unknown_file", f"there is no file '{path}'", hint)


def check_range(path: str, lines: tuple[int, int], length: int) -> None:
    start, end = lines
    if not 1 <= start <= end:
        raise InvalidInput(
            "bad_range",
            f"{start}-{end} is no range of lines",
            "Count from 1, and put the first line first.",
        )
    if end > length:
        raise InvalidInput(
            "bad_range",
            f"line {end} is past the end of '{path}', which has {length} line{'s' * (length != 1)}",
            "Choose lines within the file, or leave them out to comment on all of it.",
        )


def same_text(one: bytes, other: bytes) -> bool:
    """Whether two versions of a file differ in line endings at most."""
    return one == other or (not is_binary(one) and split_lines(one) == split_lines(other))

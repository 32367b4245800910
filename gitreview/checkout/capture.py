"""Make anchors: record the code that a thread is left on."""

from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec import Struct

from gitreview.anchor.origin import Source
from gitreview.anchor.outline import LANDMARK_LINES, Outline
from gitreview.checkout.files import Checkout, CommitFiles, WorkFiles
from gitreview.git.ahead import Ahead
from gitreview.model import paths
from gitreview.model.errors import InvalidInput, NotFound, ReviewError
from gitreview.model.events import Anchor, Side
from gitreview.model.text import excerpt, is_binary
from gitreview.store import copies


class Captured(Struct, dict=True):
    """One version of a file as git would store it, in which anchors can be taken at any time."""

    path: str
    blob: str
    data: bytes
    commit: str | None
    """The commit that it was read in, or on top of."""
    side: Side = "new"
    sensitive: bool = False
    """Git leaves it out or stores it only encrypted, so it must not travel in a snapshot either."""

    @cached_property
    def _source(self) -> Source:
        return Source.from_bytes(self.data)

    @cached_property
    def _outline(self) -> Outline | None:
        is_small = not self._source.huge and len(self._source.lines) <= LANDMARK_LINES
        return Outline(self._source) if is_small else None

    def anchor(self, lines: tuple[int, int] | None) -> Anchor:
        if lines is None:
            return Anchor(self.path, side=self.side, blob=self.blob, commit=self.commit)
        if is_binary(self.data):
            raise InvalidInput(
                "binary_file",
                f"'{self.path}' is binary, so it has no lines",
                "Leave the lines out to comment on the whole file.",
            )
        check_range(self.path, lines, len(self._source.lines))
        place = self.path, *lines, self.side, self.blob, self.commit
        landmarks = self._outline.landmarks(lines) if self._outline else None
        return Anchor(*place, *excerpt(self._source.lines, *lines), landmarks)


def worth_keeping(checkout: Checkout, files: Iterable[Captured]) -> list[bytes]:
    by_committed: dict[bool, list[bytes]] = {False: [], True: []}
    for file in files:
        committed = checkout.repo.objects.blob_at(file.commit, paths.to_bytes(file.path))
        by_committed[file.blob == committed].append(file.data)
    return list(filter(None, copies.worth_keeping(by_committed[False], by_committed[True])))


class Capture:
    """Anchors in some files of one version, with a fixed number of git calls for all of them."""

    def __init__(
        self, checkout: Checkout, files: CommitFiles, wanted: Collection[str], side: Side = "new"
    ) -> None:
        self._checkout = checkout
        self._source = files
        files.download(wanted)
        self.files = {
            path: Captured(path, blob, files.read(path) or b"", files.commit, side)
            for path in wanted
            if (blob := files.id_of(path))
        }
        self._nested: dict[str, str] = {}
        if isinstance(files, WorkFiles):
            self._ask_git(files)

    def _ask_git(self, files: WorkFiles) -> None:
        tree = files.tree
        self._nested = {p: inner for p in self.files if (inner := tree.nested_repository(p))}
        own = [file for file in self.files.values() if file.path not in self._nested]
        changed = [file.path for file in own if file.blob != files.committed(file.path)]
        plain = [path for path in changed if not (tree.is_link(path) or tree.is_folder(path))]
        unstored = Ahead(lambda: tree.kept_out([*self._nested, *changed], unaltered=changed))
        altered = []
        for path, blob in zip(plain, tree.blob_ids(plain), strict=True):
            if blob != (file := self.files[path]).blob:
                normalised = file.data.replace(b"\r\n", b"\n")
                if self._checkout.repo.objects.blob_id(normalised) == blob:
                    file.blob, file.data = blob, normalised
                else:
                    altered.append(path)
        for path in unstored.result() | tree.kept_out(altered):
            self.files[path].sensitive = path in self._nested or self.is_uncommitted(path)

    def is_sensitive(self, path: str) -> bool:
        return self.files[path].sensitive

    def is_uncommitted(self, path: str) -> bool:
        return self.files[path].blob != self._source.committed(path)

    def blobs(self) -> list[bytes]:
        return worth_keeping(self._checkout, self.files.values())

    def file(self, path: str) -> Captured:
        if path not in self.files:
            raise self._no_file(path)
        if path in self._nested:
            raise InvalidInput(
                "outside_tree",
                f"'{path}' belongs to the repository in '{self._nested[path]}'",
                "Run the command from inside that folder.",
            )
        return self.files[path]

    def anchor(self, path: str, lines: tuple[int, int] | None) -> Anchor:
        return self.file(path).anchor(lines)

    def _no_file(self, path: str) -> ReviewError:
        files, repo = self._source, self._checkout.repo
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

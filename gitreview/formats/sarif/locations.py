"""Turn a run's URIs into paths in the repository, and its regions into lines."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from gitreview.checkout.files import CommitFiles
from gitreview.formats.sarif.schema import ArtifactLocation, Region, Run
from gitreview.model import paths
from gitreview.model.text import is_binary
from gitreview.workflow.core.context import Context

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def address(run: Run, location: ArtifactLocation) -> str | None:
    """The URI with its bases put before it. A base that the run does not define is the root."""
    if location.uri is None and 0 <= location.index < len(run.artifacts):
        location = run.artifacts[location.index].location
    if not location.uri:
        return None
    uri, bases = location.uri.replace("\\", "/"), dict(run.original_uri_base_ids)
    while location.uri_base_id and not (_SCHEME.match(uri) or _ABSOLUTE.match(uri)):
        # Taking each base out ends a circle of them.
        location = bases.pop(location.uri_base_id, ArtifactLocation())
        uri = posixpath.join((location.uri or "").replace("\\", "/"), uri)
    return uri


class Paths:
    def __init__(self, ctx: Context, files: CommitFiles, addresses: Collection[str]) -> None:
        self._files = files
        self._root, self._here = ctx.repo.root, ctx.repo.folder
        self.found = {uri: self._own(uri) for uri in addresses}
        """None for what is outside the repository."""
        self.other_root: str | None = None
        if not any(map(self._exists, self.found.values())):
            self._rebase()

    def _own(self, uri: str) -> str | None:
        if _SCHEME.match(uri) and not uri.lower().startswith("file:"):
            return None
        # Some tools write plain paths, in which a percent sign is only that.
        names = _file_name(uri), re.sub(r"(?i)^file:(//)?", "", uri)
        folders = dict.fromkeys((self._here, self._root))
        candidates = [self._from_root(folder, name) for name in names for folder in folders]
        return next(filter(self._exists, candidates), candidates[len(folders) - 1])

    def _from_root(self, folder: Path | None, name: str) -> str | None:
        if "\0" in name or (_ABSOLUTE.match(name) and not os.path.isabs(name)):
            return None
        if folder and self._root:
            parent, leaf = os.path.split(os.path.normpath(folder / name))
            full = Path(os.path.realpath(parent), leaf)
            if not full.is_relative_to(self._root):
                return None
            name = full.relative_to(self._root).as_posix()
        return _checked(posixpath.normpath(name))

    def _exists(self, path: str | None) -> bool:
        return path is not None and self._files.read(path) is not None

    def _rebase(self) -> None:
        """A report from CI names another checkout: the folder under which most files are ours."""
        outside = {uri: _file_name(uri) for uri, path in self.found.items() if path is None}
        names = {uri: name for uri, name in outside.items() if _ABSOLUTE.match(name)}
        votes = Counter(
            name[: slash.end()]
            for name in names.values()
            for slash in re.finditer("/", name)
            if self._exists(_checked(name[slash.end() :]))
        )
        if votes:
            root = min(votes, key=lambda folder: (-votes[folder], len(folder)))
            self.other_root = os.fsencode(root).decode(errors="replace")
            for uri, name in names.items():
                self.found[uri] = _checked(name[len(root) :]) if name.startswith(root) else None


def _file_name(uri: str) -> str:
    name = unquote(
        re.sub(r"(?i)^file:(//(localhost)?(?=/|.:))?", "", uri), errors="surrogateescape"
    )
    return re.sub(r"^/(?=[A-Za-z]:/)", "", name.replace("\\", "/"))


def _checked(name: str) -> str | None:
    path = paths.from_bytes(os.fsencode(name))
    return path if paths.is_safe(path) else None


def stated_lines(region: Region, data: bytes) -> tuple[int, int] | None:
    """The lines that a region touches. They may be past the end of the file."""
    if (start := region.start_line) and start > 0:
        end = max(start, region.end_line or start)
        # The end column is not included, so at 1 nothing of that line is.
        return start, end - (end > start and region.end_column == 1)
    if region.char_offset >= 0:
        text, offset, length = (
            data.decode("utf-8-sig", "replace"),
            region.char_offset,
            region.char_length,
        )
    elif region.byte_offset >= 0:
        text, offset, length = data.decode("latin-1"), region.byte_offset, region.byte_length
    else:
        return None
    last = offset + max(length - 1, 0)
    return text.count("\n", 0, offset) + 1, text.count("\n", 0, last) + 1


def fitted(files: CommitFiles, path: str, lines: tuple[int, int] | None) -> tuple[int, int] | None:
    """Those of the lines that the file has. A tool may point just past the last one."""
    if lines is None or is_binary(files.read(path) or b""):
        return None
    length = len(files.lines(path))
    return (min(lines[0], length), min(lines[1], length)) if 0 < length >= lines[0] - 1 else None

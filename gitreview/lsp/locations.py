"""What a URI names: a path in which repository, and in which version."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

import msgspec
from pygls.uris import to_fs_path

from gitreview.model import paths
from gitreview.model.errors import NotFound

# How VS Code's git extension names the index, and its stages during a merge.
_INDEX = re.compile(r"(~\d?|:\d)?")


_OLD_SCHEME = "gitreview-old"


class OldSide(NamedTuple):
    """The left of one of our own diffs. Since a look, it may be in no commit."""

    blob: str
    since_last: bool


class Location(NamedTuple):
    root: Path
    path: str
    """From the root, as threads spell it. The root itself is the empty string."""
    stored: bool = False
    """It is a version that git holds, not the file in the work tree."""
    revision: str | None = None
    """None for the index."""
    old_side: OldSide | None = None

    @property
    def file(self) -> Path:
        return self.root / paths.to_native(self.path)


class _GitQuery(msgspec.Struct):
    path: str
    ref: str
    old: OldSide | None = None


def native(uri: str) -> Path | None:
    """The path of a `file:` URI, with its links as they are."""
    with suppress(ValueError):
        parts = urlsplit(uri)
        if parts.scheme == "file" and "%00" not in parts.path:
            # pygls loses what follows a semicolon, and bytes that are not UTF-8.
            name = to_fs_path(uri) if os.name == "nt" else os.fsdecode(unquote_to_bytes(parts.path))
            return Path(name) if name else None
    return None


def find(uri: str) -> Location | None:
    """Links are followed: what counts, for privacy too, is the file that holds the text."""
    file, query = native(uri), None
    with suppress(ValueError, msgspec.DecodeError):
        if uri.startswith(("git:", f"{_OLD_SCHEME}:")):
            query = msgspec.json.decode(unquote(urlsplit(uri).query), type=_GitQuery)
            name = paths.to_native(query.path) if query.old else query.path
            file = Path(os.path.realpath(os.path.dirname(name)), os.path.basename(name))
        elif file:
            file = Path(os.path.realpath(file))
    if file is None or (root := next(filter(is_root, (file, *file.parents)), None)) is None:
        return None
    path = "" if file == root else paths.from_bytes(os.fsencode(file.relative_to(root).as_posix()))
    if path and not paths.is_safe(path):
        return None
    if query is None:
        return Location(root, path)
    return Location(root, path, True, None if _INDEX.fullmatch(query.ref) else query.ref, query.old)


def uri_of_old(at: Location, base: str | None, side: OldSide) -> str:
    """In the form of a `git:` URI."""
    name = paths.from_bytes(os.fsencode(at.file))
    query = msgspec.json.encode(_GitQuery(name, base or "", side))
    return f"{_OLD_SCHEME}:{urlsplit(at.file.as_uri()).path}?{quote(query)}"


def require(uri: str) -> Location:
    if found := find(uri):
        return found
    raise outside(uri)


def outside(uri: str) -> NotFound:
    return NotFound(
        "not_a_repository",
        f"{native(uri) or uri} is not in a git repository",
        "Open a git checkout, or make one with `git init`.",
    )


def is_root(folder: Path) -> bool:
    """Git would also take a folder that merely looks like a repository, and obey its settings.

    Such a folder can arrive in the code under review, where a `.git` cannot.
    """
    return os.path.exists(folder / ".git")


def roots_of(uri: str) -> list[Path]:
    """The repository that a workspace folder is in, or else those directly inside it."""
    if found := find(uri):
        return [found.root]
    with suppress(OSError):
        if folder := native(uri):
            return sorted(child.resolve() for child in folder.iterdir() if is_root(child))
    return []

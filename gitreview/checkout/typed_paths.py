"""Turn the paths that a user types into paths from the repository's root."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from gitreview.checkout.files import Checkout
from gitreview.model import paths
from gitreview.model.errors import InvalidInput

_DRIVE = re.compile(r"(?:/cygdrive)?/([A-Za-z])(?:/|\Z)")


def from_root(checkout: Checkout, given: str, commit: str | None = None) -> str:
    """Resolve a path against the current folder. The root itself is the empty string.

    `commit` is where the file is to be looked for, if that is not HEAD.
    """
    root, folder = checkout.repo.root, checkout.repo.folder
    if "\0" in given:
        raise _outside(given.replace("\0", "\\0"))
    try:
        os.fsencode(given)
    except UnicodeEncodeError as error:
        raise InvalidInput(
            "bad_encoding", f"'{given}' is not valid Unicode", "Retype it."
        ) from error
    name = from_git_bash(given) if os.name == "nt" else given
    if not os.path.lexists(folder / name):
        # As we print it, or as Windows does.
        name = paths.to_native(name) if name.startswith('"') else name.replace("\\", "/")
    if root is None:
        relative = posixpath.normpath(name)
    else:
        if not folder.is_relative_to(root):
            folder = root
        # Links among the folders are followed. A link that is the file itself is what git tracks.
        parent, leaf = os.path.split(os.path.normpath(folder / name))
        try:
            relative = _relative(Path(os.path.realpath(parent), leaf), root)
        except ValueError as error:
            raise _outside(given) from error
    path = paths.from_bytes(os.fsencode(relative.replace(os.sep, "/")))
    if path == ".":
        return ""
    if not paths.is_safe(path):
        raise _outside(given)
    return _as_tracked(checkout, path, commit or checkout.repo.head.commit)


def from_git_bash(name: str) -> str:
    """It turns `/c/src` into `C:/src` in most arguments, but not in a batch or before `:12`."""
    return f"{drive[1].upper()}:/{name[drive.end() :]}" if (drive := _DRIVE.match(name)) else name


def _relative(file: Path, root: Path) -> str:
    """Where the disk ignores case, the root's own name may be typed in another."""
    for folder in () if file.is_relative_to(root) else (file, *file.parents):
        with suppress(OSError):
            if _folded(str(folder)) == _folded(str(root)) and folder.samefile(root):
                root = folder
    return os.path.relpath(file, root)


def _as_tracked(checkout: Checkout, path: str, commit: str | None) -> str:
    """Git's name for a path in another Unicode form or, where git ignores case, another case."""
    repo, tree = checkout.repo, checkout.tree
    ignores_case = repo.flag("core.ignorecase")
    if path.startswith('"') or (path.isascii() and not ignores_case):
        return path
    is_exact = not (ignores_case or repo.flag("core.precomposeunicode"))
    if (is_exact and tree and tree.signature(path)) or repo.objects.entry(commit, path.encode()):
        return path
    # Such as a file whose case `git mv` has just changed.
    if tree and posixpath.basename(path) in tree.tracked_names.get(posixpath.dirname(path), ()):
        return path
    key = _folded if ignores_case else _composed
    found = ""
    for part in path.split("/"):
        for names in _names_in(checkout, found, commit):
            alike = [name for name in names if key(name) == key(part)]
            if alike:
                part = alike[0] if len(alike) == 1 else part
                break
        found = posixpath.join(found, part)
    return found


def _names_in(checkout: Checkout, folder: str, commit: str | None) -> Iterator[Collection[str]]:
    """What a folder holds by the commit, by the index, and on disk."""
    repo = checkout.repo
    entry = repo.objects.entry(commit, paths.to_bytes(folder)) if folder else ("tree", commit)
    if entry and entry[0] == "tree":
        yield list(map(os.fsdecode, repo.objects.names_in(entry[1])))
    if checkout.tree and repo.root:
        yield checkout.tree.tracked_names.get(folder, ())
        with suppress(OSError):
            names = os.listdir(repo.root / folder)
            yield list(map(_composed, names)) if repo.flag("core.precomposeunicode") else names


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(_composed(name).lower())


def _outside(given: str) -> InvalidInput:
    return InvalidInput(
        "outside_tree",
        f"'{given}' is outside the work tree",
        "Name a file in this repository, relative to the current folder.",
    )

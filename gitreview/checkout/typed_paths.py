"""Turn the paths that a user types into paths from the repository's root."""

import os
import posixpath

from gitreview.checkout.files import Checkout
from gitreview.model import paths
from gitreview.model.errors import InvalidInput


def from_root(checkout: Checkout, given: str) -> str:
    """Resolve a path against the current folder. The root itself is the empty string."""
    root, folder = checkout.repo.root, checkout.repo.folder
    if "\0" in given:
        raise _outside(given.replace("\0", "\\0"))
    try:
        os.fsencode(given)
    except UnicodeEncodeError as error:
        raise InvalidInput(
            "bad_encoding", f"'{given}' is not valid Unicode", "Retype it."
        ) from error
    name = given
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
            relative = os.path.relpath(os.path.join(os.path.realpath(parent), leaf), root)
        except ValueError as error:
            raise _outside(given) from error
    path = paths.from_bytes(os.fsencode(relative.replace(os.sep, "/")))
    if path == ".":
        return ""
    if not paths.is_safe(path):
        raise _outside(given)
    return path


def _outside(given: str) -> InvalidInput:
    return InvalidInput(
        "outside_tree",
        f"'{given}' is outside the work tree",
        "Name a file in this repository, relative to the current folder.",
    )

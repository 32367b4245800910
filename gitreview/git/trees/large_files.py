"""Keep `git add` from holding a large file in memory only to find no line ending to convert.

Git streams a large file, unless an attribute such as `text=auto`, or `core.autocrlf`, applies.
"""

import os
from collections.abc import Collection, Iterator, Mapping

from gitreview.git.process import Git
from gitreview.git.worktree import WorkTree
from gitreview.model import paths
from gitreview.model.text import is_binary

_REWRITING = {"filter", "ident", "working-tree-encoding", "crlf"}


def stored_as_they_are(tree: WorkTree, files: Collection[str], autocrlf: bool) -> Iterator[str]:
    """Those that git would try to convert, and then leave as they are."""
    for path, attributes in tree.attributes(files).items():
        text = attributes.get("text") or ("set" if "eol" in attributes else autocrlf and "auto")
        if text in (False, "unset") or _REWRITING & attributes.keys():
            continue
        pieces = tree.pieces(path)
        if not (first := next(pieces, b"")):
            continue
        if (text == "auto" and is_binary(first)) or not (
            b"\r" in first or any(b"\r" in piece for piece in pieces)
        ):
            yield path


def add_unconverted(git: Git, options: list[str], modes: Mapping[str, str]) -> None:
    names = b"".join(paths.quote(paths.to_bytes(path)) + b"\n" for path in modes)
    ids = git.run(*options, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
    rows = b"".join(
        b"%s %s\t%s\0" % (os.fsencode(mode), id, paths.to_bytes(path))
        for (path, mode), id in zip(modes.items(), ids.split(), strict=True)
    )
    git.run(*options, "update-index", "--add", "--replace", "-z", "--index-info", stdin=rows)


def all_but(files: Collection[str]) -> bytes:
    """Pathspecs for `--pathspec-from-file`."""
    excluded = (b":(top,exclude,literal)%s\0" % paths.to_bytes(path) for path in files)
    return b":/\0" + b"".join(excluded)

"""Which folders the system should report changes in."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from gitreview.model import paths
from gitreview.service import page
from gitreview.service.service import Service

MOST_EXTRA = 500
"""Of new folders, and of those in which git has no file yet."""


def to_watch(worktrees: Sequence[Service], new: Iterable[Path]) -> list[Path]:
    """Those in which git tracks files or would add them, and so no build's output."""
    common = worktrees[0].common_dir
    found = {common / "review", common / "worktrees", *new}
    for kind in ("heads", "remotes"):
        found.update(Path(each) for each, _, _ in os.walk(common / "refs" / kind))
    for service in worktrees:
        found |= {service.git_dir, service.git_dir / "review"}
        if (root := service.root) and root.is_dir() and service.git_dir.is_dir():
            names = {p.rpartition("/")[0] for p in page.all_paths(service) if p[0] != '"'}
            inner = [Path(paths.to_native(name)) for name in ("", *names)]
            filled = {root / each for folder in inner for each in (folder, *folder.parents)}
            found.update(filled, islice(_vacant(service, root, filled), MOST_EXTRA))
    return [folder for folder in found if is_folder(str(folder))]


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _vacant(service: Service, root: Path, filled: set[Path]) -> Iterator[Path]:
    """The folders that hold no file for git, and that it does not ignore. Outer ones come first."""
    with service.session.context() as ctx:
        tree, level = ctx.tree, list(filled)
    while tree and level:
        inner = (each for folder in level for each in _subfolders(folder) if each not in filled)
        named = {paths.from_bytes(os.fsencode(p.relative_to(root).as_posix())): p for p in inner}
        plain = {n for n in named if n[0] != '"' and paths.is_safe(n) and tree.is_folder(n)}
        plain = {name for name in plain if not os.path.lexists(named[name] / ".git")}
        level = [named[name] for name in plain - tree.ignored(plain)]
        yield from level


def _subfolders(folder: Path) -> list[Path]:
    _, names, _ = next(os.walk(folder), ("", [], []))
    return [folder / name for name in names]

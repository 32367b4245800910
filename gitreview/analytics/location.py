"""Where a repository's one database is, and how it stays out of `git status`."""

import os
from pathlib import Path

from gitreview.git.repository import Repository
from gitreview.store.files import replace_file
from gitreview.store.folder import Folder

USUAL = ".claude/data/reviews.db"


def database_of(repo: Repository) -> Path:
    """In the main work tree, else in the git directory.

    A file that came with the clone would show as changed, and a link could lead anywhere, even
    to a folder that other repositories share. Neither is ours to write.
    """
    if root := repo.main_root:
        usual = root.resolve() / USUAL
        is_blocked = any(folder.is_file() for folder in usual.parents[:2])
        if Path(os.path.realpath(usual)) == usual and not (is_blocked or repo.tracks(root, USUAL)):
            return usual
    return Folder(repo.common_dir).path / "reviews.db"


def prepare(repo: Repository, file: Path) -> None:
    """Make the database's folder, and have git ignore what we put in it."""
    folder = file.parent
    if folder == Folder(repo.common_dir).path:
        Folder(repo.common_dir).create()
        if repo.main_root and (repo.main_root / USUAL).is_file() and not file.exists():
            replace_file(file, (repo.main_root / USUAL).read_bytes())  # For the old tool's rows.
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    own = b"/.gitignore\n/reviews.db*\n"
    rules = folder / ".gitignore"
    # The nearest rules win, even over a project's `!.claude/**`.
    if not os.path.lexists(rules):
        replace_file(rules, own)
    elif rules.is_symlink() or rules.read_bytes() != own:
        _exclude(repo.common_dir / "info" / "exclude")


def _exclude(file: Path) -> None:
    lines = file.read_bytes().splitlines() if file.exists() else []
    if (rule := f"/{USUAL}*".encode()) not in lines:
        file.parent.mkdir(exist_ok=True)
        replace_file(file, b"".join(line + b"\n" for line in (*lines, rule)))

"""Where branches and HEAD have been, as far as git's reflog tells."""

import os
import re

from gitreview.git.repository import Repository


def departure(repo: Repository) -> tuple[str, str] | None:
    """The branch that a detached HEAD was last on, and what tells that move from others."""
    moves = "--grep-reflog=^checkout: moving from ", "--format=%gd %gs", "--date=unix"
    log = repo.git.answer("log", "--walk-reflogs", "--no-show-signature", *moves, "HEAD", "--")
    for move in (log or "").splitlines():
        if not re.fullmatch("[0-9a-f]{40,}", left := move.split(" ")[4]):
            return left, move
    # Git may keep no reflog, but a bisection knows where it began.
    start = repo.git_dir / "BISECT_START"
    return (os.fsdecode(start.read_bytes()).strip(), "bisect") if start.is_file() else None


def birth_of(repo: Repository, branch: str) -> str | None:
    """The commit at which a branch was made."""
    return next(reversed(tips_it_had(repo, f"refs/heads/{branch}")), None)


def tips_it_had(repo: Repository, ref: str) -> list[str]:
    """Newest first."""
    return (repo.git.answer("rev-list", "--walk-reflogs", ref, "--") or "").split()

"""`--abort` and `--skip`, which throw away the conflicts that have been resolved by hand."""

import os
import re
from contextlib import suppress
from itertools import takewhile

from gitreview.guard.disk import Disk
from gitreview.guard.invocation import Git
from gitreview.guard.policy import listed
from gitreview.guard.shell.options import Options
from gitreview.guard.work import EDITED, STAGED

_MAX_READ = 1 << 24


def check(git: Git, options: Options) -> None:
    if not _is_under_way(git):
        return
    advice = f"To keep that work, finish with `git {git.name} --continue`"
    if lost := _changed_by_hand(git):
        what = f"discard what was resolved or edited by hand in {listed(lost)}"
    elif options.has("abort") and _has_commits_by_hand(git):
        what = "drop commits whose conflicts were resolved by hand"
        advice += ", or run `git branch backup` first"
    else:
        return
    flag = "--abort" if options.has("abort") else "--skip"
    git.report("discard", f"`git {git.name} {flag}` would {what}. {advice}.")


def _is_under_way(git: Git) -> bool:
    disk = git.checkout.disk
    if not disk.git_dir or disk.root != git.checkout.root:
        return False
    if git.name == "merge":
        return disk.read("MERGE_HEAD") is not None
    if git.name == "am":
        return disk.read("rebase-apply/applying") is not None
    return git.checkout.operation[0] == ("rebase" if git.name == "rebase" else "pick")


def _changed_by_hand(git: Git) -> list[str]:
    """What git would not make again. Only a rebase also resets the files that are not staged."""
    disk, work = git.checkout.disk, git.checkout.work
    at_stake = work.having(STAGED | EDITED if git.name == "rebase" else STAGED)
    by_hand = {os.path.relpath(path, disk.root) for path, _ in git.world.writes}
    resolved = disk.ask("ls-files", "-z", "--resolve-undo", "--full-name", ":/").split("\0")
    by_hand |= {row.partition("\t")[2] for row in resolved}
    # Git keeps the files as its own merge left them, markers and all, but not when it applies mail.
    edited = None if disk.read("rebase-apply/next") else disk.edited_since("AUTO_MERGE")
    if edited is not None:
        return [path for path in at_stake if path in by_hand or path in edited]
    rows = disk.status()
    conflicts = {row[3:]: row[:2] for row in rows if re.match("U.|.U|AA|DD", row)}
    by_hand |= {p for p, how in conflicts.items() if how in ("UU", "AA") and _is_settled(disk, p)}
    by_hand |= {row[3:] for row in rows if row[1] == "M"}
    # A patch that does not apply, or a stop to edit, leaves nothing of git's own in the index.
    if not conflicts and git.name in ("am", "rebase"):
        return at_stake
    return [path for path in at_stake if path in by_hand]


def _is_settled(disk: Disk, path: str) -> bool:
    """Whether a text file with a conflict has lost its markers."""
    place = os.path.join(disk.root, path)
    with suppress(OSError):
        if os.path.isfile(place) and not os.path.islink(place):
            with open(place, "rb") as file:
                data = file.read(_MAX_READ)
            return b"\0" not in data and not re.search(rb"(?m)^<{7}", data)
    return False


def _has_commits_by_hand(git: Git) -> bool:
    """Whether an earlier stop of the same run ended in a commit."""
    disk = git.checkout.disk
    start = disk.read("sequencer/head")
    if git.name != "rebase" and not start:
        return False
    since = takewhile(lambda row: row[0] != start and "(start)" not in row[1], disk.reflog("HEAD"))
    return git.checkout.tip.startswith("+") or any(
        re.match(r"commit\b|[^:]* \(continue\):", how) for _, how in since
    )

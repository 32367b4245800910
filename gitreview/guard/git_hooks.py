"""Which of git's hooks a repository runs, and what would stop them from running."""

import os
import re

from gitreview.guard.disk import Disk
from gitreview.guard.files import with_real_folder
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Call, locate
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import is_within

ADVICE = "Fix what the hooks report. If a hook itself is broken, tell the user."
MANAGERS = ("pre-commit", "prek", "husky", "lefthook", "overcommit", "hk")
NAMES = (
    *("pre-commit", "prepare-commit-msg", "commit-msg", "pre-merge-commit", "pre-push"),
    *("pre-rebase", "applypatch-msg", "pre-applypatch", "reference-transaction"),
    *("post-commit", "post-checkout", "post-merge", "post-rewrite"),
)
# The hook managers' variables: those that skip hooks when they are off, and when they are on.
_SWITCHES = ("HUSKY", "LEFTHOOK", "HK")
_SKIPS = (
    *("SKIP", "PREK_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE"),
    *("HK_SKIP_HOOK", "HK_SKIP_HOOKS", "HK_SKIP_STEPS", "SKIP_SIMPLE_GIT_HOOKS", "SKIP_HOOKS"),
)


def skipping_variable(env: dict[str, str]) -> str | None:
    """What the agent's own environment sets is the user's choice, not the line's."""
    own = {name: value.lower() for name, value in env.items() if os.environ.get(name) != value}
    names = [name for name in _SWITCHES if own.get(name) in ("0", "false")]
    names += [name for name in _SKIPS if own.get(name, "") not in ("", "0", "false")]
    return next(iter(names), None)


def folder(disk: Disk, hooks_paths: list[str]) -> str:
    """Where git looks for hooks, given the values of core.hooksPath."""
    if not hooks_paths:
        return os.path.join(disk.common_dir, "hooks")
    return locate(
        disk.root or os.path.dirname(disk.common_dir), os.path.expanduser(hooks_paths[-1])
    )


def runnable_in(place: str) -> list[str]:
    hooks = [path for path in _named_in(place) if os.access(path, os.X_OK)]
    # husky keeps stubs in `_`, which run the project's scripts in the folder above.
    return hooks + (_named_in(os.path.dirname(place)) if hooks and place.endswith("/_") else [])


def in_force(disk: Disk) -> list[str]:
    return runnable_in(folder(disk, disk.config.get("core.hookspath", []))) if disk.git_dir else []


def named_under(path: str) -> list[str]:
    """Files with a hook's name, at this path or just below it. No git is asked."""
    if UNKNOWN in path or not os.path.isdir(path):
        return [path] * (os.path.basename(path) in NAMES and UNKNOWN not in path)
    return [hook for inner in ("", "_", "hooks") for hook in _named_in(os.path.join(path, inner))]


def lost_with(path: str, disk: Disk) -> str | None:
    """A hook in force that is at this path or below it."""
    return next((h for h in in_force(disk) if is_within(with_real_folder(h), path)), None)


def spoilt_by(call: Call, removed: list[str], written: list[str]) -> list[str]:
    """The paths at which no hook would do its work after this program. To append spoils none."""
    args = call.argv[1:]
    if call.name == "tee" and Options("a|append", args).has("append"):
        return []
    if call.name == "chmod":
        mode, *names = [arg for arg in args if not re.fullmatch(r"-[Rcfv]+|--.*", arg)] or [""]
        paths = [locate(call.cwd, name) for name in names if _takes_execute_away(mode)]
        is_recursive = Options("R|recursive", args).has("recursive")
        return paths + [os.path.join(path, ".git") for path in paths if is_recursive]
    if call.name in ("gzip", "bzip2", "xz", "rename"):
        options = Options("c|stdout k|keep", args)
        names = [] if options.has("stdout", "keep") else options.operands
        return [locate(call.cwd, name) for name in names]
    return removed + written


def spoilt_by_git(command: str, args: list[str], cwd: str) -> list[str]:
    """As `spoilt_by`, once git's own options and aliases have been read."""
    options = Options("cached n|dry-run", args)
    if command not in ("rm", "mv") or options.has("cached", "dry-run"):
        return []
    paths = [locate(cwd, name) for name in options.operands]
    # A move into a folder leaves what is there alone.
    return paths[:-1] if command == "mv" and not os.path.isfile("".join(paths[-1:])) else paths


def is_uninstall(call: Call) -> bool:
    args = set(call.argv[1:])
    is_asked = args & {"uninstall", "--uninstall"} and not args & {"-h", "--help"}
    return call.name in MANAGERS and bool(is_asked)


def _takes_execute_away(mode: str) -> bool:
    """From the file's owner."""
    if re.fullmatch(r"[0-7]{1,5}", mode):
        return not int(mode, 8) & 0o100
    is_taken = False
    for who, changes in re.findall(r"(?:^|,)([ugoa]*)([^,]*)", mode):
        for sign, rights in re.findall(r"([-+=])(\w*)", changes):
            if (not who or "u" in who or "a" in who) and (sign == "=" or "x" in rights.lower()):
                is_taken = sign == "-" or "x" not in rights.lower()
    return is_taken


def _named_in(place: str) -> list[str]:
    paths = (os.path.join(place, name) for name in NAMES if UNKNOWN not in place)
    return list(filter(os.path.isfile, paths))

"""`find` and `fd`: which of a repository's own files they would reach, and what they run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import dropwhile, islice, pairwise

from gitreview.guard import git_hooks
from gitreview.guard.files import TREES, WHOLES, exists, git_dir_that_needs, has_reviews
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Call, locate
from gitreview.guard.shell.syntax import UNKNOWN

# How far they are followed, nearest folders first.
_MAX_FOLDERS, _MAX_REPOSITORIES = 300, 10
_FD = (
    "H|hidden u|unrestricted I|no-ignore g|glob t|type= e|extension= E|exclude= d|max-depth= "
    "S|size= j|threads= c|color= changed-within= changed-before="
)
_PLAIN_TESTS = (
    *("-type", "-mindepth", "-maxdepth", "-depth", "-print", "-print0", "-name", "-iname", "-path"),
    *("-xdev", "-mount", "-o", "-a", "-and", "-or", "-not"),
)


def found_by(call: Call) -> tuple[list[str], list[list[str]]]:
    """Precious paths and a hook that would be printed, and the commands run on each path."""
    args = call.argv[1:] if call.name == "find" else _as_find(call)
    args = list(dropwhile(re.compile(r"-[HLPEXdsx]+$|-O\d$|--$").match, args))
    count = next((n for n, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    starts, tests, actions = args[:count] or ["."], [], []
    rest = iter(args[count:])
    for arg in rest:
        if arg in ("-exec", "-execdir", "-ok", "-okdir"):
            actions.append(list(iter(lambda: {"+": ";"}.get(w := next(rest, ";"), w), ";")))
        elif arg == "-delete":
            actions.append(["rm", "{}"])
        else:
            tests.append(arg)
    precious, hooks = [], []
    for start in starts:
        for base in (start, *_git_dirs_under(start, call.cwd, by_name=".git" in tests)):
            place = locate(call.cwd, base)
            names = [name for name in ("", *TREES, *WHOLES[1:]) if _is_precious(place, name)]
            precious += [p for n in names if (p := _selected(call, start, base, n, tests))][:1]
            names = [hook[len(place) + 1 :] for hook in git_hooks.named_under(place)]
            hooks += [path for n in names if (path := _selected(call, start, base, n, tests))]
    return precious[:_MAX_REPOSITORIES] + hooks[:1], actions


def _as_find(call: Call) -> list[str]:
    """The arguments with which `find` would do what `fd` is asked to."""
    args = call.argv[1:]
    end = next((n for n, a in enumerate(args) if re.match(r"-[HIu]*[xX]$|--exec", a)), len(args))
    options = Options(_FD, args[: end + 1])
    pattern, *starts = options.operands or [""]
    if not options.has("glob"):
        name = re.sub(r"^\.\*?$|[\\^$]", "", pattern)
        pattern = "*" * (pattern[:1] != "^") + name + "*" * (pattern[-1:] != "$")
    tests = ["-name", pattern or "*"]
    tests += [word for kind in options.values("type")[:1] for word in ("-type", kind[:1])]
    tests += [word for depth in options.values("max-depth") for word in ("-maxdepth", depth)]
    tests += [word for name in options.values("exclude") for word in ("!", "-name", name)]
    sees_git_dir = options.has("hidden", "unrestricted") or ".git" in "".join(starts)
    if not sees_git_dir or options.has("extension", "size", "changed-within", "changed-before"):
        tests = ["-false"]
    command = [re.sub(r"\{[./]{1,2}\}", UNKNOWN, arg) for arg in args[end + 1 :] if arg != ";"]
    if command and not any("{}" in arg or UNKNOWN in arg for arg in command):
        command.append("{}")
    return [*starts, "-mindepth", "1", *tests, "-exec", *command]


def _is_precious(place: str, name: str) -> bool:
    return exists(path := locate(place, name)) and bool(git_dir_that_needs(path))


def _selected(call: Call, start: str, base: str, name: str, tests: list[str]) -> str | None:
    path = os.path.join(base, name) if name else base
    is_folder = os.path.isdir(locate(call.cwd, path))
    passes = _is_in_reach(path[len(start) :], tests) and _passes(path, is_folder, tests)
    return path if passes else None


def _git_dirs_under(start: str, cwd: str, by_name: bool) -> Iterator[str]:
    """The folder's own, and of those further down the ones that are named or hold reviews."""
    yield os.path.join(start, ".git")
    folders = [start] if UNKNOWN not in start + cwd else []
    for folder in islice(folders, _MAX_FOLDERS):
        with suppress(OSError), os.scandir(locate(cwd, folder)) as entries:
            for entry in islice(entries, _MAX_FOLDERS):
                path = os.path.join(folder, entry.name)
                if entry.name != ".git":
                    folders += [path] * entry.is_dir(follow_symlinks=False)
                elif folder != start and (by_name or has_reviews(entry.path)):
                    yield path


def _is_in_reach(below: str, tests: list[str]) -> bool:
    depth = len([name for name in below.split(os.sep) if name])
    bounds = {test: int(n[:6]) for test, n in pairwise(tests) if n.isdecimal()}
    return bounds.get("-mindepth", 0) <= depth <= bounds.get("-maxdepth", depth)


def _passes(path: str, is_folder: bool, tests: list[str]) -> bool:
    """Only what is plainly selected counts: a test that is not understood selects nothing."""
    pairs = list(zip(["", *tests], tests, [*tests[1:], ""], strict=False))
    negations = ("!", "-not")
    wanted, kinds = [], []
    for before, test, value in pairs:
        if test in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            subject = os.path.basename(path) if test in ("-name", "-iname") else path
            if test.startswith("-i"):
                subject, value = subject.lower(), value.lower()
            if before in negations or ("-prune" in tests and "-o" in tests):
                if ".git" in value or fnmatchcase(subject, value):
                    return False
                continue
            wanted.append(fnmatchcase(subject, value))
        elif test == "-type":
            kinds.append((("d" if is_folder else "f") in value) != (before in negations))
    if kinds and not any(kinds):
        return False
    is_plain = all(test in _PLAIN_TESTS for test in tests if test.startswith("-"))
    return any(wanted) if wanted else is_plain

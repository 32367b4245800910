"""Programs that remove or write files, and which files a repository cannot do without."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice, pairwise

from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Call, locate
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import is_within

# In a git directory: what is precious with all that it holds, and what only as a whole.
_TREES = ("review", "refs/review", "refs/gitreview", "refs/notes/review", "objects", "reftable")
_WHOLES = (".", "refs", "refs/notes", "refs/heads", "packed-refs", "HEAD")
# How far `find` is followed, nearest folders first.
_MAX_FOLDERS = 300
_COPY = "t|target-directory= S|suffix= T|no-target-directory"


def changed_by(call: Call) -> tuple[list[str], list[str]]:
    """The files that a program would remove, and those that it would write."""
    args = call.argv[1:]
    removed: list[str] = []
    written: list[str] = []
    if call.name in ("rm", "unlink", "shred", "trash", "trash-put", "rimraf"):
        removed = Options("", args).operands
    elif call.name in ("mv", "cp", "ln", "install"):
        options = Options(_COPY, args)
        sources = options.operands
        target = options.value("target-directory") or (sources.pop() if len(sources) > 1 else "")
        path = locate(call.cwd, target)
        into = (
            UNKNOWN not in path and os.path.isdir(path) and not options.has("no-target-directory")
        )
        names = [os.path.basename(source.rstrip("/")) for source in sources]
        written = [os.path.join(target, name) for name in names] if into else [target]
        removed = sources if call.name == "mv" and target else []
    elif call.name in ("tee", "truncate"):
        written = Options("s|size= r|reference=", args).operands
    elif call.name == "dd":
        written = [arg[3:] for arg in args if arg.startswith("of=")]
    elif call.name in ("sed", "perl"):
        options = Options("i|in-place? e|expression= f|file=", args)
        names = options.operands[not options.has("expression", "file") :]
        written = [n for n in names if options.has("in-place") and _exists(locate(call.cwd, n))]
    elif call.name == "touch":
        names = Options("d|date= t= r|reference=", args).operands
        written = [name for name in names if not _exists(locate(call.cwd, name))]
    return [locate(call.cwd, p) for p in removed if p], [locate(call.cwd, p) for p in written if p]


def with_real_folder(path: str) -> str:
    """With links followed, but for the last name: to remove a link leaves its target alone."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def git_dir_that_needs(path: str) -> str | None:
    """The git directory, if this path is one or a precious part of one."""
    name = os.path.basename(path)
    if name.endswith(".lock") or name.startswith("tmp_"):
        return None
    if UNKNOWN in path:
        before, found, inside = f"{path}/".partition("/.git/")
        return f"{before}/.git" if found and _is_precious(inside.rstrip("/") or ".") else None
    folder = path = with_real_folder(path)
    while not (_is_git_dir(folder) and (folder.endswith(".git") or _has_reviews(folder))):
        if folder == os.path.dirname(folder):
            # In a linked worktree, it is a file.
            return path if name == ".git" and os.path.isfile(path) else None
        folder = os.path.dirname(folder)
    if os.path.basename(folder) != ".git" and not _has_reviews(folder) and "/.git/" not in folder:
        return None
    return folder if _is_precious(os.path.relpath(path, folder).replace(os.sep, "/")) else None


def git_dir_inside(path: str, home: str) -> str | None:
    """A git directory that goes with this folder: `home`, or one that holds reviews.

    Agents remove scratch repositories all day, so others are let go.
    """
    if UNKNOWN in path or not os.path.isdir(path) or os.path.islink(path):
        return None
    if home and is_within(home, with_real_folder(path)):
        return home
    inner = os.path.join(path, ".git")
    return inner if _has_reviews(inner) else None


def _is_precious(name: str) -> bool:
    return name in _WHOLES or any(is_within(name, tree) for tree in _TREES)


def _is_git_dir(path: str) -> bool:
    return os.path.isfile(os.path.join(path, "HEAD")) and os.path.isdir(os.path.join(path, "refs"))


def _has_reviews(git_dir: str) -> bool:
    return any(_exists(os.path.join(git_dir, name)) for name in ("review", "refs/notes/review"))


def _exists(path: str) -> bool:
    return UNKNOWN not in path and os.path.lexists(path)


def found_by(call: Call) -> tuple[list[str], list[list[str]]]:
    """The precious paths that `find` would print, and the commands that it would run on them."""
    args = [arg for arg in call.argv[1:] if arg not in ("-H", "-L", "-P")]
    count = next((n for n, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    starts, tests, actions = args[:count] or ["."], [], []
    rest = iter(args[count:])
    for arg in rest:
        if arg in ("-exec", "-execdir"):
            actions.append(list(iter(lambda: {"+": ";"}.get(w := next(rest, ";"), w), ";")))
        elif arg == "-delete":
            actions.append(["rm", "{}"])
        else:
            tests.append(arg)
    found = [
        path
        for start in starts
        for base in (start, *_git_dirs_under(start, call.cwd, by_name=".git" in tests))
        for path in (base, *(os.path.join(base, name) for name in (*_TREES, *_WHOLES[1:])))
        if _exists(place := locate(call.cwd, path)) and git_dir_that_needs(place)
        if _is_in_reach(path[len(start) :], tests) and _passes(path, os.path.isdir(place), tests)
    ]
    return found, actions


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
                elif folder != start and (by_name or _has_reviews(entry.path)):
                    yield path


def _is_in_reach(below: str, tests: list[str]) -> bool:
    depth = len([name for name in below.split(os.sep) if name])
    bounds = {test: int(n[:6]) for test, n in pairwise(tests) if n.isdecimal()}
    return bounds.get("-mindepth", 0) <= depth <= bounds.get("-maxdepth", depth)


def _passes(path: str, is_folder: bool, tests: list[str]) -> bool:
    """Only what is plainly selected counts: a test that is not understood selects nothing."""
    pairs = list(zip(["", *tests], tests, [*tests[1:], ""], strict=False))
    negations = ("!", "-not")
    wanted = []
    for before, test, value in pairs:
        if test in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            subjects = [os.path.basename(path)] if test in ("-name", "-iname") else [path]
            if before in negations or ("-prune" in tests and "-o" in tests):
                if ".git" in value or fnmatchcase(subjects[0], value):
                    return False
                continue
            wanted.append(fnmatchcase(subjects[0], value))
        elif test == "-type" and value != ("d" if is_folder else "f"):
            return False
    plain = ("-type", "-mindepth", "-maxdepth", "-depth", "-print", "-print0", "-name", "-path")
    is_plain = all(test in plain + negations for test in tests if test.startswith("-"))
    return any(wanted) if wanted else is_plain

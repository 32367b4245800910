"""Programs that remove or write files, and which files a repository cannot do without."""

import os

from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Call, locate
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import is_within

# In a git directory: what is precious with all that it holds, and what only as a whole.
TREES = ("review", "refs/review", "refs/gitreview", "refs/notes/review", "objects", "reftable")
WHOLES = (".", "refs", "refs/notes", "refs/heads", "packed-refs", "HEAD")
_COPY = "t|target-directory= S|suffix= T|no-target-directory n|no-clobber m|mode="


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
        if options.has("no-clobber") and call.name != "ln":
            written = [name for name in written if not exists(locate(call.cwd, name))]
        removed = sources if call.name == "mv" and target else []
    elif call.name in ("tee", "truncate"):
        written = Options("s|size= r|reference=", args).operands
    elif call.name in ("curl", "wget"):
        grammar = "o|output=" if call.name == "curl" else "O|output-document|output="
        written = [name for name in Options(grammar, args).values("output") if name != "-"]
    elif call.name == "dd":
        written = [arg[3:] for arg in args if arg.startswith("of=")]
    elif call.name in ("sed", "perl"):
        options = Options("i|in-place? e|expression= f|file=", args)
        names = options.operands[not options.has("expression", "file") :]
        written = [n for n in names if options.has("in-place") and exists(locate(call.cwd, n))]
    elif call.name == "touch":
        names = Options("d|date= t= r|reference=", args).operands
        written = [name for name in names if not exists(locate(call.cwd, name))]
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
    while not (_is_git_dir(folder) and (folder.lower().endswith(".git") or has_reviews(folder))):
        if folder == os.path.dirname(folder):
            # In a linked worktree, it is a file.
            return path if name == ".git" and os.path.isfile(path) else None
        folder = os.path.dirname(folder)
    if (
        os.path.basename(folder).lower() != ".git"
        and not has_reviews(folder)
        and "/.git/" not in folder
    ):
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
    return inner if has_reviews(inner) else None


def _is_precious(name: str) -> bool:
    return name in WHOLES or any(is_within(name, tree) for tree in TREES)


def _is_git_dir(path: str) -> bool:
    return os.path.isfile(os.path.join(path, "HEAD")) and os.path.isdir(os.path.join(path, "refs"))


def has_reviews(git_dir: str) -> bool:
    return any(exists(os.path.join(git_dir, name)) for name in ("review", "refs/notes/review"))


def exists(path: str) -> bool:
    return UNKNOWN not in path and os.path.lexists(path)

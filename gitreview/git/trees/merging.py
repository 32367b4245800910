"""Three-way merges that come out the same in every clone and on the server.

They run in an empty git directory that borrows the repository's objects and nothing else. So no
setting, attribute, merge driver, replace ref or graft can change the result.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gitreview.git import bare
from gitreview.git.process import Git, failure
from gitreview.git.repository import Repository
from gitreview.model import paths

_INHERITED = ("GIT_EXEC_PATH", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
_CONFIG = """\
[core]
    attributesFile = no-attributes
[user]
    name = merge
    email = merge@invalid
[merge]
    renames = true
    renameLimit = 7000
    directoryRenames = conflict
"""


class Merged(NamedTuple):
    tree: str | None
    """None if there are conflicts."""
    conflicts: list[str]


def merge_trees(repo: Repository, base: str, ours: str, theirs: str, keep: bool = True) -> Merged:
    """Merge two commits on exactly this base. Without `keep`, the result's objects are dropped."""
    if any(key.endswith((".promisor", ".partialclone")) for key in repo.config):
        # Only the real repository can fetch the blobs that a partial clone lacks.
        for side in (ours, theirs):
            repo.git.attempt("--no-replace-objects", "diff-tree", "-r", "--numstat", base, side)
    with _objects_only(repo, keep) as git:
        # Before git 2.40 the base cannot be named, so it is made the sides' only ancestor.
        root = _commit_tree(git, base)
        sides = (_commit_tree(git, side, "-p", root) for side in (ours, theirs))
        options = ("--write-tree", "-z", "--name-only", "--no-messages")
        result = git.attempt("merge-tree", *options, *sides)
    tree, *conflicts = result.stdout.split(b"\0")
    if not tree or result.returncode not in (0, 1):
        raise failure(result)
    if result.returncode:
        return Merged(None, [paths.from_bytes(path) for path in conflicts if path])
    return Merged(tree.decode(), [])


def _commit_tree(git: Git, commit: str, *parents: str) -> str:
    return git.run("commit-tree", "-m", "side", *parents, f"{commit}^{{tree}}").decode().strip()


@contextmanager
def _objects_only(repo: Repository, keep: bool) -> Iterator[Git]:
    with TemporaryDirectory(prefix="git-review-merge-") as name:
        folder = Path(name)
        bare.lay_out(folder, repo.object_format, [repo.objects_dir], _CONFIG)
        env = {k: v for k, v in repo.git.env.items() if k in _INHERITED or not k.startswith("GIT_")}
        env |= {"GIT_DIR": name, "GIT_CONFIG_GLOBAL": os.devnull}
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        git = Git(folder, env)
        if keep:
            git.env["GIT_OBJECT_DIRECTORY"] = str(repo.objects_dir)
            if sharing := repo.setting("core.sharedrepository"):
                git.run("config", "core.sharedRepository", sharing)
        yield git

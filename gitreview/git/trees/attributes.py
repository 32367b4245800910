"""Ask git about paths that need not be checked out: their attributes, and what a pathspec fits."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from gitreview.git.process import Git, complaint
from gitreview.git.repository import Repository
from gitreview.model import paths
from gitreview.model.errors import InvalidInput

_PLAIN_INDEX = (
    *("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"),
    *("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"),
)
_LOCK_FILES = """
    .terraform.lock.hcl bun.lock Cargo.lock composer.lock conda-lock.yml deno.lock flake.lock
    Gemfile.lock go.sum go.work.sum gradle.lockfile mix.lock MODULE.bazel.lock npm-shrinkwrap.json
    package-lock.json Package.resolved packages.lock.json pdm.lock Pipfile.lock pixi.lock
    pnpm-lock.yaml Podfile.lock poetry.lock pubspec.lock uv.lock yarn.lock
"""


class Marks(NamedTuple):
    kind: Literal["binary", "text"] | None = None
    generated: bool = False
    textconv: str | None = None


def marks_in(repo: Repository, commit: str | None, files: Collection[str]) -> dict[str, Marks]:
    """By a commit's `.gitattributes`, and by the user's own, which are in no commit."""
    names = [paths.to_bytes(path) for path in files if paths.is_safe(path)]
    if not names:
        return {}
    sources = (folder + b".gitattributes" for folder in {b"", *_folders(names)})
    rows = [
        b"100644 %s\t%s" % (blob.encode(), source)
        for source in sources
        if (blob := repo.objects.blob_at(commit, source))
    ]
    ask = ("check-attr", "--cached", "--stdin", "-z", "diff", "linguist-generated")
    with _index_of(repo, rows) as git:
        output = git.run(*_PLAIN_INDEX, *ask, stdin=b"".join(b"./%s\0" % name for name in names))
    values = list(map(os.fsdecode, output.split(b"\0")[2::3]))
    return {
        paths.from_bytes(name): _marks(repo, name, diff, generated)
        for name, diff, generated in zip(names, values[0::2], values[1::2], strict=True)
    }


def _marks(repo: Repository, name: bytes, diff: str, generated: str) -> Marks:
    if generated == "unspecified":
        is_noise = diff == "unset" or os.fsdecode(name).rpartition("/")[2] in _LOCK_FILES.split()
    else:
        is_noise = generated not in ("unset", "false")
    if diff in ("set", "unset"):
        return Marks("text" if diff == "set" else "binary", is_noise)
    textconv = repo.setting(f"diff.{diff}.textconv")
    if repo.setting(key := f"diff.{diff}.binary") in (None, "auto"):
        return Marks(None, is_noise, textconv)
    return Marks("binary" if repo.flag(key) else "text", is_noise, textconv)


def converted(repo: Repository, command: str, path: str, data: bytes) -> bytes | None:
    """What a `textconv` command makes of a file. None if it fails."""
    with tempfile.TemporaryDirectory(prefix="git-review-") as folder:
        # Some converters go by the ending of the name.
        file = Path(folder, "file" + "".join(Path(paths.to_native(path)).suffixes)[-40:])
        file.write_bytes(data)
        # As an alias, git runs it as it would a `textconv`: in its own shell, from the root.
        alias = ("-c", f"alias.review-textconv=!{command}", "review-textconv", str(file))
        git = ("git", *alias)
        result = subprocess.run(
            git, cwd=repo.git.folder, env=repo.git.env, input=b"", capture_output=True, check=False
        )
    return None if result.returncode else result.stdout


def matching(repo: Repository, files: Iterable[str], pathspecs: Sequence[str]) -> set[str]:
    """The files that pathspecs choose, as `git diff` would in the current folder."""
    names = {paths.to_bytes(path) for path in files if paths.is_safe(path)}
    folders, empty = _folders(names), repo.objects.blob_id(b"").encode()
    # Only in different stages can an index hold a file and a folder of one name.
    rows = [b"100644 %s %d\t%s" % (empty, name + b"/" in folders, name) for name in names]
    if all(map(_excludes, pathspecs)):
        pathspecs = [":/", *pathspecs]
    with _index_of(repo, rows) as git:
        here = Git(repo.folder if repo.folder.is_relative_to(git.folder) else git.folder, git.env)
        result = here.attempt(*_PLAIN_INDEX, "ls-files", "-z", "--full-name", "--", *pathspecs)
    if result.returncode:
        raise InvalidInput("bad_pathspec", complaint(result), "See `git help glossary`: pathspec.")
    return set(map(paths.from_bytes, result.stdout.split(b"\0")[:-1]))


def _excludes(pathspec: str) -> bool:
    if pathspec.startswith(":("):
        return "exclude" in pathspec[2:].partition(")")[0].split(",")
    return pathspec.startswith((":!", ":^", ":/!", ":/^"))


def _folders(names: Iterable[bytes]) -> set[bytes]:
    """Every folder above the files, with its final slash."""
    found: set[bytes] = set()
    for name in names:
        while (name := name.rpartition(b"/")[0]) and name + b"/" not in found:
            found.add(name + b"/")
    return found


@contextmanager
def _index_of(repo: Repository, rows: Collection[bytes]) -> Iterator[Git]:
    with tempfile.TemporaryDirectory(prefix="git-review-") as folder:
        git = Git(repo.git.folder, {**repo.git.env, "GIT_INDEX_FILE": str(Path(folder, "index"))})
        if rows:
            lines = b"".join(row + b"\0" for row in rows)
            git.run(*_PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=lines)
        yield git

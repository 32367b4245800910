"""Find a repository, and read its configuration, branches and history."""

import copy
import os
from collections.abc import Collection
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from gitreview.git.database import Database
from gitreview.git.hashing import FORMATS, SHA1
from gitreview.git.objects import Objects
from gitreview.git.process import (
    LOCATION_VARIABLES,
    Git,
    alternates_in,
    complaint,
    detached_environment,
)
from gitreview.model.errors import NotFound, RepositoryError


class Head(NamedTuple):
    commit: str | None
    """None before the first commit."""
    branch: str | None
    """The branch that is checked out or being rebased."""
    rebasing: bool
    branches: dict[str, str]
    """Every local branch's tip."""


class Repository:
    """A repository as seen from one folder. It keeps its answers, so it serves one command."""

    def __init__(self, folder: Path, *, inherit: bool) -> None:
        """With `inherit`, variables such as GIT_DIR count, as they do for git itself."""
        if not folder.is_dir():
            raise NotFound("not_a_repository", f"{folder} is not a folder", "Name a git checkout.")
        env = dict(os.environ) if inherit else detached_environment()
        for name in LOCATION_VARIABLES:
            if name in env:
                env[name] = os.path.abspath(env[name])
        self.folder = folder.resolve()
        facts = _discover(Git(self.folder, env))
        self.object_format = FORMATS[facts[0]]
        self.git_dir, self.common_dir, self.objects_dir = map(Path, facts[1:4])
        self.root = Path(facts[4]) if len(facts) > 4 else None
        self.git = Git(self.root or self.folder, env)

    def fresh(self) -> "Repository":
        """The same repository, with no answer kept."""
        clone = copy.copy(self)
        for name, member in vars(Repository).items():
            if isinstance(member, cached_property):
                clone.__dict__.pop(name, None)
        return clone

    def forget_branches(self) -> None:
        """After a command of ours has moved one."""
        for name in ("head", "remote_branches"):
            self.__dict__.pop(name, None)

    @cached_property
    def objects(self) -> Objects:
        return self.objects_in(self.objects_dir, *self.lent_objects)

    @property
    def lent_objects(self) -> list[Path]:
        """In a server's hook `objects_dir` holds only what is being pushed, and these the rest."""
        return [self.git.folder / path for path in alternates_in(self.git.env)]

    def objects_in(self, folder: Path, *fallbacks: Path) -> Objects:
        """Open a folder of objects in this repository's format, and others to read from."""
        # A clone made with `--filter=tree:0` lacks trees, which git fetches when it is asked.
        fetch = partial(self.git.answer, "cat-file", "-t", "--")
        if self.object_format == SHA1:
            return Objects(folder, SHA1, partial(_open_libgit2, folder, *fallbacks), fetch)
        from gitreview.git.database.piped import PipedDatabase

        git = self.git.with_objects(folder, *fallbacks)
        database = PipedDatabase(git, self.object_format, bool(self.promisors))
        self._piped.append(database)
        return Objects(folder, self.object_format, lambda: database, fetch)

    @cached_property
    def _piped(self) -> list[Database]:
        return []

    def close(self) -> None:
        """End the processes that served this command."""
        for database in self._piped:
            database.close()

    @cached_property
    def config(self) -> dict[str, list[str]]:
        """Every value of every key. Git prints section and variable names in lower case."""
        values: dict[str, list[str]] = {}
        for record in self.git.run("config", "--list", "-z").split(b"\0")[:-1]:
            key, has_value, value = os.fsdecode(record).partition("\n")
            values.setdefault(key, []).append(value if has_value else "true")
        return values

    def setting(self, key: str) -> str | None:
        return self.config.get(key, [None])[-1]

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.setting(key)
        return default if value is None else value.lower() not in ("false", "no", "off", "0", "")

    def configure(self, *args: str) -> None:
        self.git.run("config", "--local", *args)
        self.__dict__.pop("config", None)

    @property
    def remotes(self) -> list[str]:
        urls = (key for key in self.config if key.startswith("remote.") and key.endswith(".url"))
        return [key[len("remote.") : -len(".url")] for key in urls]

    @property
    def promisors(self) -> list[str]:
        """The remotes from which a partial clone fetches what it lacks."""
        return [
            remote
            for remote in self.remotes
            if self.flag(f"remote.{remote}.promisor")
            or remote == self.setting("extensions.partialclone")
        ]

    @cached_property
    def head(self) -> Head:
        fields = "--format=%(HEAD)%(objectname) %(refname:lstrip=2)"
        branches, current = {}, None
        for line in self.git.run("for-each-ref", fields, "refs/heads/").splitlines():
            commit, _, name = os.fsdecode(line[1:]).partition(" ")
            branches[name] = commit
            if line.startswith(b"*"):
                current = name
        if current:
            return Head(branches[current], current, False, branches)
        if unborn := self.git.answer("symbolic-ref", "--quiet", "HEAD"):
            return Head(None, unborn.removeprefix("refs/heads/"), False, branches)
        rebased = self._branch_being_rebased()
        return Head(self.find_commit("HEAD"), rebased, rebased is not None, branches)

    def _branch_being_rebased(self) -> str | None:
        for folder in ("rebase-merge", "rebase-apply"):
            file = self.git_dir / folder / "head-name"
            if file.is_file():
                ref = os.fsdecode(file.read_bytes()).strip()
                return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
        return None

    @cached_property
    def remote_branches(self) -> list[tuple[str, str, str]]:
        """Remote, name and tip of every remote-tracking branch."""
        fields = "--format=%(objectname) %(refname:lstrip=2)"
        lines = self.git.run("for-each-ref", fields, "refs/remotes/").splitlines()
        rows = (os.fsdecode(line).partition(" ") for line in lines)
        found = ((*name.partition("/")[::2], commit) for commit, _, name in rows)
        return [(remote, name, commit) for remote, name, commit in found if name != "HEAD"]

    @cached_property
    def default_branch(self) -> str | None:
        """What a remote calls its HEAD, else the first usual name that exists."""
        remotes = sorted(self.remotes, key=lambda name: name != "origin")
        for remote in remotes:
            if (name := self.head_of(remote)) in self.branches_on(remote):
                return name
            # It was renamed, so a local branch of the old name is no longer the default.
            if name and (renamed := self.usual_among(self.branches_on(remote))):
                return renamed
        return self.usual_among({*self.head.branches, *(n for _, n, _ in self.remote_branches)})

    def head_of(self, remote: str) -> str | None:
        """The branch that was a remote's HEAD when git last asked. It may be gone."""
        prefix = f"refs/remotes/{remote}/"
        if remote not in self._remote_heads:
            target = self.git.answer("symbolic-ref", "--quiet", f"{prefix}HEAD")
            self._remote_heads[remote] = target and target.removeprefix(prefix)
        return self._remote_heads[remote]

    @cached_property
    def _remote_heads(self) -> dict[str, str | None]:
        return {}

    def branches_on(self, remote: str) -> dict[str, str]:
        return {name: tip for owner, name, tip in self.remote_branches if owner == remote}

    def usual_among(self, branches: Collection[str]) -> str | None:
        usual = (self.setting("init.defaultbranch"), "main", "master", "trunk", "develop")
        return next((name for name in usual if name in branches), None)

    def lost_heads(self) -> list[str]:
        """The remotes whose HEAD names a branch that is gone."""
        return [r for r in self.remotes if self.head_of(r) not in (None, *self.branches_on(r))]

    def find_commit(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        verify = ("rev-parse", "--quiet", "--verify", "--end-of-options")
        # In two steps, since a suffix would become part of a `:/message` search.
        found = self.git.answer(*verify, revision)
        if found is None or not found.isalnum():
            return None
        return self.git.answer(*verify, f"{found}^{{commit}}")

    def commit(self, revision: str) -> str:
        if commit := self.find_commit(revision):
            return commit
        raise NotFound(
            "unknown_revision",
            f"'{revision}' names no commit here",
            "Check it with `git log --oneline`, or fetch it first.",
        )

    def full_ref_name(self, revision: str) -> str | None:
        """The ref that a revision names, if it is nothing more than a ref's name."""
        return self.git.answer("rev-parse", "--verify", "-q", "--symbolic-full-name", revision)

    def branch_named(self, revision: str) -> str | None:
        """The branch that a revision names, here or on a remote, without the remote's name."""
        ref = self.full_ref_name(revision) or ""
        if ref.startswith(("refs/heads/", "refs/remotes/")):
            return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
        return None

    def merge_base(self, commit: str, *others: str) -> str | None:
        """The newest ancestor that a commit shares with any of the others."""
        return self.git.answer("merge-base", commit, *others) if others else None

    def parents_of(self, commit: str) -> list[str]:
        return (self.git.answer("rev-parse", f"{commit}^@") or "").split()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return not self.git.attempt("merge-base", "--is-ancestor", older, newer).returncode

    def is_on_remote(self, commit: str, remote: str) -> bool:
        """Whether one of a remote's branches held a commit when it was last fetched."""
        holding = "--count=1", f"--contains={commit}", f"refs/remotes/{remote}/"
        return bool(self.git.answer("for-each-ref", *holding))

    def tips_of(self, branch: str) -> list[str]:
        """A branch's tip here and on the project's own remotes, else on any.

        A contributor's fork has a `main` too, which may hold the very work under review.
        """
        own = ("origin", "upstream", self.setting(f"branch.{branch}.remote"))
        copies = {remote: tip for remote, name, tip in self.remote_branches if name == branch}
        tips = [self.head.branches.get(branch), *(copies.get(remote or "") for remote in own)]
        return list(filter(None, tips)) or list(copies.values())

    @property
    def is_incomplete(self) -> bool:
        """Whether the clone is shallow, or was told to fetch one branch only."""
        refspecs = self.config.get("remote.origin.fetch", ["refs/heads/*"])
        is_narrow = not any(
            "refs/heads/*" in refspec or "refs/*" in refspec for refspec in refspecs
        )
        return (is_narrow and self.root is not None) or (self.common_dir / "shallow").exists()

    @property
    def is_shared(self) -> bool:
        """Whether new files need permissions that only git knows how to give them."""
        return self.flag("core.sharedrepository")

    @property
    def main_root(self) -> Path | None:
        """The top of the main work tree, if there is one and git knows where."""
        if self.git_dir == self.common_dir and self.root:
            return self.root
        if chosen := self.setting("core.worktree"):
            return (self.common_dir / chosen).resolve()
        is_usual = self.common_dir.name == ".git" and not self.flag("core.bare")
        return self.common_dir.parent if is_usual else None

    def roots(self) -> list[Path]:
        """The top of every work tree."""
        return list(dict.fromkeys(filter(None, (self.main_root, *self.worktrees()))))

    def worktrees(self) -> dict[Path, str | None]:
        """Each that git lists, with the branch that it has checked out."""
        found: dict[Path, str | None] = {}
        for record in self.git.run("worktree", "list", "--porcelain", "-z").split(b"\0"):
            key, _, value = os.fsdecode(record).partition(" ")
            if key == "worktree":
                found[Path(value)] = None
            elif key == "branch":
                found[next(reversed(found))] = value.removeprefix("refs/heads/")
        return found

    def tracks(self, root: Path, path: str) -> bool:
        """Whether the index of the work tree at `root` holds a path."""
        return bool(Git(root, detached_environment()).answer("ls-files", "--", path))

    def hooks_dir(self) -> Path:
        found = self.git.run("rev-parse", "--path-format=absolute", "--git-path", "hooks")
        return Path(os.fsdecode(found).removesuffix("\n"))

    def git_version(self) -> tuple[int, ...]:
        return tuple(map(int, self.git.run("version").split()[2].split(b".")[:2]))


def _open_libgit2(folder: Path, *fallbacks: Path) -> Database:
    from gitreview.git.database.libgit2 import Libgit2Database

    return Libgit2Database(folder, *fallbacks)


def _discover(git: Git) -> list[str]:
    result = git.attempt(
        "rev-parse",
        "--show-object-format",
        "--path-format=absolute",
        "--git-dir",
        "--git-common-dir",
        *("--git-path", "objects"),
        "--show-toplevel",  # Last, as it fails where there is no work tree.
    )
    facts = os.fsdecode(result.stdout).split("\n")[:-1]
    if len(facts) < 4:
        cause = complaint(result)
        if cause.startswith("not a git repository"):
            raise NotFound(
                "not_a_repository",
                f"{git.folder} is not in a git repository",
                "Change to a git checkout, or make one with `git init`.",
            )
        raise RepositoryError("git_failed", cause, "Run `git status` here to see git's advice.")
    if facts[0] not in FORMATS:
        raise RepositoryError(
            "unsupported_repository",
            f"this repository's object ids are {facts[0]}, which this release does not know",
            "Upgrade gitreview.",
        )
    return facts

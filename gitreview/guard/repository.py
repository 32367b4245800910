"""Refs, commits and settings, as the earlier parts of a line would leave them."""

import re
from functools import cached_property

from gitreview.guard.disk import Disk
from gitreview.guard.gitcall import Config
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import EDITED, Changes, Work

HEADS, REMOTES, TAGS = "refs/heads/", "refs/remotes/", "refs/tags/"
_PREFIXES = ("", "refs/", TAGS, HEADS, REMOTES)


class Stash:
    def __init__(self, changes: Changes) -> None:
        self.changes = changes
        self.is_applied = False


class Repository:
    """What a repository's worktrees share. A commit that the line would make is named `+N`."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.config: Config = {}
        self._moved: dict[str, str] = {}
        self._parents: dict[str, list[str]] = {}
        self.has_own_work: dict[str, bool] = {}
        self.reflog_refs: dict[str, str] = {}
        """For a branch that the line has renamed or copied, the ref that has its reflog."""
        self.has_fetched = False

    def values(self, key: str) -> list[str]:
        return self.config[key] if key in self.config else self.disk.config.get(key, [])

    def setting(self, key: str) -> str | None:
        return next(reversed(self.values(key)), None)

    @property
    def refs(self) -> dict[str, str]:
        return {name: tip for name, tip in (self.disk.refs | self._moved).items() if tip}

    def tip(self, ref: str) -> str:
        return self._moved[ref] if ref in self._moved else self.disk.refs.get(ref, "")

    def move(self, ref: str, tip: str) -> None:
        """An empty tip deletes the ref."""
        self._moved[ref] = tip

    def full_name(self, name: str) -> str:
        heads = self.disk.remote_heads
        refs = (heads.get(prefix + name, prefix + name) for prefix in _PREFIXES)
        return next(filter(self.tip, refs), heads.get(f"{REMOTES}{name}/HEAD", ""))

    def on_remotes(self, branch: str) -> list[str]:
        """The remote-tracking refs of this name."""
        names = (ref for ref in self.refs if ref.startswith(REMOTES))
        return [ref for ref in names if ref[len(REMOTES) :].partition("/")[2] == branch]

    def upstream(self, branch: str) -> str:
        remote, merge = (self.setting(f"branch.{branch}.{key}") for key in ("remote", "merge"))
        if not (remote and merge):
            return ""
        return merge if remote == "." else f"{REMOTES}{remote}/{merge.removeprefix(HEADS)}"

    def track(self, branch: str, ref: str) -> None:
        remote, _, name = ref.removeprefix(REMOTES).partition("/")
        is_remote = ref.startswith(REMOTES)
        self.config[f"branch.{branch}.remote"] = [remote if is_remote else "."] if ref else []
        self.config[f"branch.{branch}.merge"] = [HEADS + name if is_remote else ref] if ref else []

    @cached_property
    def stashes(self) -> list[Stash]:
        """Newest first."""
        entries = self.disk.reflog("refs/stash") if self.tip("refs/stash") else []
        return [Stash({UNKNOWN: EDITED}) for _ in entries]

    def make_commit(self, *parents: str) -> str:
        name = f"+{len(self._parents)}"
        self._parents[name] = [parent for parent in parents if parent]
        return name

    def ancestor(self, tip: str, steps: str) -> str:
        """Follow a suffix such as `~2^`."""
        while tip in self._parents and (step := re.match(r"([~^])(\d{0,6})", steps)):
            sign, count, steps = step[1], int(step[2] or 1), steps[step.end() :]
            if count:
                tip = "".join(self._parents[tip][count - 1 if sign == "^" else 0 :][:1])
                steps = f"~{count - 1}{steps}" if sign == "~" else steps
        if steps and tip not in self._parents and tip not in ("", UNKNOWN):
            return self.disk.commit(tip + steps)
        return tip

    def count(self, tips: set[str], without: set[str]) -> int:
        """How many commits lead to `tips` and to none of the others."""
        made, real = self._reach(tips)
        other_made, other_real = self._reach(without)
        return len(made - other_made) + self.disk.count(real, other_real)

    def contains(self, tip: str, ancestor: str) -> bool:
        return UNKNOWN not in (tip, ancestor) and not self.count({ancestor}, {tip})

    def _reach(self, tips: set[str]) -> tuple[set[str], set[str]]:
        """The line's own commits that lead to these tips, and the real ones that they rest on."""
        seen, waiting = set(), list(tips)
        while waiting:
            if (tip := waiting.pop()) not in seen:
                seen.add(tip)
                waiting += self._parents.get(tip, [])
        return seen & self._parents.keys(), seen - self._parents.keys() - {"", UNKNOWN}

    def stranded(self, *tips: str) -> int:
        """How many commits of former tips no branch, tag or remote-tracking ref still holds."""
        holders = (HEADS, REMOTES, TAGS, "refs/review/")
        return self.count({*tips}, {t for ref, t in self.refs.items() if ref.startswith(holders)})


class Checkout:
    """One worktree. `head` is a ref's name or a commit, and UNKNOWN where it cannot be told."""

    def __init__(self, repo: Repository, disk: Disk, root: str, head: str, work: Work) -> None:
        self.repo, self.disk, self.root, self.head, self.work = repo, disk, root, head, work
        self.previous_heads: list[str] = []
        self.pseudo_refs: dict[str, str] = {}

    @cached_property
    def operation(self) -> tuple[str, str]:
        return self.disk.operation() if self.disk.root == self.root else ("", "")

    @property
    def branch(self) -> str | None:
        """None if HEAD is detached."""
        is_attached = self.head.startswith(HEADS) or self.head == UNKNOWN
        return self.head.removeprefix(HEADS) if is_attached else None

    @property
    def tip(self) -> str:
        return self.repo.tip(self.head) if self.head.startswith(HEADS) else self.head

    def go(self, head: str) -> None:
        self.previous_heads.append(self.head)
        self.head = head

    def advance(self, tip: str) -> None:
        if self.head.startswith(HEADS):
            self.repo.move(self.head, tip)
        elif self.head != UNKNOWN:
            self.head = tip if tip != UNKNOWN else self.repo.make_commit()

    def ref_of(self, name: str) -> str:
        """The ref that a name stands for, the commit if that is a detached HEAD, or nothing."""
        if name in ("HEAD", "@"):
            return self.head
        if match := re.fullmatch(r"-|@\{-([1-9]\d{0,3})\}", name):
            beyond = int(match[1] or 1) - len(self.previous_heads)
            if beyond <= 0:
                return self.previous_heads[-beyond]
            name = f"@{{-{beyond}}}"
            ref = self.disk.ask("rev-parse", "--symbolic-full-name", name)
            return ref or self.disk.commit(name)
        if match := re.fullmatch(r"(?i)(?:HEAD)?(.*)@\{(?:u|upstream|push)\}", name):
            return self.repo.upstream(match[1] or self.branch or "")
        return self.repo.full_name(name)

    def resolve(self, revision: str) -> str:
        """A commit, UNKNOWN, or nothing if there is no such revision."""
        name = re.split(r"[~^]", revision, maxsplit=1)[0]
        if ref := self.pseudo_refs.get(name) or self.ref_of(name):
            tip = self.repo.tip(ref) if ref.startswith("refs/") else ref
            if ref.startswith(TAGS) and self.disk.refs.get(ref) == tip:
                tip = self.disk.commit(tip)
            return self.repo.ancestor(tip, revision[len(name) :])
        return UNKNOWN if UNKNOWN in revision else self.disk.commit(revision)

"""A checkout as it is before the line runs. Each fact is read when it is first needed."""

import os
from functools import cached_property

from gitreview.guard import gitcall

_MAX_REFLOG = 200


class Disk:
    """Outside a repository, `git_dir` is empty and only the configuration has anything in it."""

    def __init__(self, cwd: str, env: dict[str, str], deadline: float) -> None:
        self._cwd, self._env, self._deadline = cwd, env, deadline
        self._answers: dict[tuple[str, ...], str | None] = {}
        question = ("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
        self.git_dir = ""
        found = self._ask(*question, "--show-toplevel") or self._ask(*question) or ""
        self.git_dir, self.common_dir, self.root = [*found.split("\n"), "", ""][:3]

    def __deepcopy__(self, memo: object) -> "Disk":
        return self

    def _ask(self, *args: str, stdin: str = "", env: dict[str, str] | None = None) -> str | None:
        if (key := (*args, stdin)) not in self._answers:
            env = self._env | (env or {})
            self._answers[key] = gitcall.ask(self._cwd, self._deadline, *args, env=env, stdin=stdin)
        return self._answers[key]

    def ask(self, *args: str, stdin: str = "", env: dict[str, str] | None = None) -> str:
        return (self.git_dir and self._ask(*args, stdin=stdin, env=env)) or ""

    @cached_property
    def config(self) -> gitcall.Config:
        return gitcall.read_config(self._cwd, self._deadline, self._env)

    @cached_property
    def _ref_rows(self) -> list[list[str]]:
        listing = self.ask("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        return [row.split(" ") for row in listing.split("\n") if row]

    @cached_property
    def refs(self) -> dict[str, str]:
        return {name: tip for name, tip, target in self._ref_rows if not target}

    @cached_property
    def remote_heads(self) -> dict[str, str]:
        """For `refs/remotes/REMOTE/HEAD`, the ref that it points to."""
        rows = (row for row in self._ref_rows if row[0].startswith("refs/remotes/"))
        return {name: target for name, _, target in rows if target and name.endswith("/HEAD")}

    def read(self, name: str) -> str | None:
        """A file in the checkout's own git directory."""
        try:
            with open(os.path.join(self.git_dir, name), "rb") as file:
                return os.fsdecode(file.read(4096)).strip()
        except OSError:
            return None

    def head(self) -> str:
        """A ref's name, or a commit's id."""
        text = (self.read("HEAD") or "").removeprefix("ref: ")
        if text and text != "refs/heads/.invalid":
            return text
        return self.ask("symbolic-ref", "--quiet", "HEAD") or self.commit("HEAD")

    def operation(self) -> tuple[str, str]:
        """The rebase, bisect or cherry-pick in progress, and the branch that it goes back to."""
        for name in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
            if (ref := self.read(name)) is not None:
                return "bisect" if name.isupper() else "rebase", ref.removeprefix("refs/heads/")
        picks = self.commit("CHERRY_PICK_HEAD") or self.commit("REVERT_HEAD")
        return "pick" if picks or self.read("sequencer/todo") else "", ""

    def commit(self, revision: str) -> str:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def count(self, tips: set[str], without: set[str]) -> int:
        """How many commits lead to `tips` and not to `without`."""
        if tips <= without:
            return 0
        revisions = "".join(f"{r}\n" for r in (*sorted(tips), *(f"^{t}" for t in sorted(without))))
        return int(
            self.ask("rev-list", "--count", "--ignore-missing", "--stdin", stdin=revisions) or 1
        )

    def is_first_parent(self, commit: str, tip: str) -> bool:
        """Whether an ancestor of `tip` is on its main line, not on a side that was merged in."""
        newer = self.ask("rev-list", "--first-parent", "--parents", tip, f"^{commit}", "--")
        return commit == tip or newer.rpartition("\n")[2].split()[1:2] == [commit]

    def reflog(self, ref: str) -> list[tuple[str, str]]:
        """Commit and message, newest first."""
        form = ("--no-show-signature", "--no-notes", "--format=%H %gs", f"-{_MAX_REFLOG}")
        rows = self.ask("log", "--walk-reflogs", *form, ref, "--").split("\n")
        return [row.partition(" ")[::2] for row in rows if row]

    @cached_property
    def _no_filters(self) -> dict[str, str]:
        # Comparing a file runs its clean filter, which is a program that the config names.
        drivers = {key.rpartition(".")[0] for key in self.config if key.startswith("filter.")}
        keys = [
            f"{driver}.{name}" for driver in drivers for name in ("clean", "process", "required")
        ]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_CONFIG_COUNT": str(first + len(keys))}
        for number, key in enumerate(keys, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        return env

    def edited_since(self, tree: str) -> set[str] | None:
        """The files that differ from a tree's. None if there is no such tree."""
        options = ("-z", "--numstat", "--no-renames", "--no-textconv", "--ignore-submodules=all")
        rows = self._ask("diff-index", *options, tree, "--", env=self._no_filters)
        return None if rows is None else {row.split("\t", 2)[2] for row in rows.split("\0")[:-1]}

    def status(self) -> list[str]:
        options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all")
        return self.ask("status", *options, env=self._no_filters).split("\0")[:-1]

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(self.ask("ls-files", "-z", "--full-name", ":/").split("\0")[:-1])

    def is_ignored(self, path: str) -> bool:
        return bool(self.ask("check-ignore", "--no-index", "--", os.path.join(self.root, path)))

    def changed(self, old: str, new: str) -> list[str]:
        return self.ask("diff-tree", "-r", "-z", "--name-only", old, new).split("\0")[:-1]

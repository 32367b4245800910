"""One run of git: its global options, its environment, and the checkout that it would find."""

import os
import re
from collections.abc import Callable
from functools import cached_property

from gitreview.guard import git_hooks, work
from gitreview.guard.gitcall import LOCATION_VARIABLES, Config, canonical
from gitreview.guard.policy import Policy, listed
from gitreview.guard.repository import HEADS, REMOTES, TAGS, Checkout, Repository
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Call, Result, locate
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.world import World

_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
_ONLY_PRINT = ("-h", "--help", "-v", "--version", "--html-path", "--man-path", "--info-path")
_PLACES = {"--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE"}
_MAX_SETTINGS = 100
Report = Callable[[Policy, str, str], None]
Script = Callable[[str, Call, list[str]], Result]


class Git:
    def __init__(self, call: Call, line: str, world: World, report: Report, script: Script) -> None:
        self.cwd, self.env, self.stdin = call.cwd, dict(call.env), call.stdin
        self.line, self.world, self._report, self._script = line, world, report, script
        # What the agent's own environment sets is the user's choice, not the line's.
        inherited = _config_of(dict(os.environ))
        self.overrides = {k: v for k, v in _config_of(self.env).items() if inherited.get(k) != v}
        self.name = ""
        self.args: list[str] = []
        self.read(call.argv[1:])

    def read(self, args: list[str]) -> None:
        """Take in global options, and find the command after them."""
        rest = args[::-1]
        while rest and rest[-1].startswith("-"):
            option, has_value, value = rest.pop().partition("=")
            if option in _VALUED and not has_value and rest:
                value = rest.pop()
            if option in _ONLY_PRINT:
                rest.clear()
            elif option == "-C":
                self.cwd = locate(self.cwd, value)
            elif option in _PLACES:
                self.env[_PLACES[option]] = value
            elif option in ("-c", "--config-env"):
                key, has_value, value = value.partition("=")
                value = self.env.get(value, UNKNOWN) if option != "-c" else value
                self.overrides.setdefault(canonical(key), []).append(value if has_value else "true")
        self.name, self.args = rest.pop() if rest else "", rest[::-1]
        vars(self).pop("checkout", None)

    @cached_property
    def checkout(self) -> Checkout:
        places = {n: locate(self.cwd, self.env[n]) for n in LOCATION_VARIABLES if self.env.get(n)}
        return self.world.checkout(self.cwd, places)

    @property
    def repo(self) -> Repository:
        return self.checkout.repo

    @property
    def policy(self) -> Policy:
        return Policy(self.checkout.disk)

    def values(self, key: str) -> list[str]:
        return self.repo.values(key) + self.overrides.get(key, [])

    def setting(self, key: str) -> str | None:
        return next(reversed(self.values(key)), None)

    def paths(self, specs: list[str], options: Options | None = None) -> work.Paths:
        if options and (source := options.value("pathspec-from-file")):
            specs = self.stdin.splitlines() if source == "-" else [UNKNOWN]
        return work.pathspecs(specs, self.cwd, self.checkout.root)

    def shell(self, source: str, args: list[str], cwd: str | None = None) -> Result:
        """Follow a script that git starts, which inherits the settings of `-c`."""
        pairs = [(key, value) for key, values in self.overrides.items() for value in values]
        env = {**self.env, "GIT_CONFIG_COUNT": str(len(pairs)), "GIT_CONFIG_PARAMETERS": ""}
        for number, (key, value) in enumerate(pairs):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        env |= {name: locate(self.cwd, env[name]) for name in LOCATION_VARIABLES if env.get(name)}
        call = Call(["sh"], cwd or self.checkout.root or self.cwd, env, self.stdin)
        return self._script(source, call, ["sh", *args])

    def report(self, rule: str, reason: str) -> None:
        self._report(self.policy, rule, reason)

    def check_hooks(self, options: Options) -> None:
        if "verify" in options.negated:
            how = "--no-verify" + " (or -n)" * (self.name == "commit")
        elif "core.hookspath" in self.overrides:
            how = "core.hooksPath"
        elif "core.hookspath" in self.repo.config and self.has_lost_hooks():
            how = "The change of core.hooksPath"
        elif not (how := git_hooks.skipping_variable(self.env) or ""):
            return
        self.report(
            "skipHooks",
            f"{how} skips the repository's hooks. Run `git {self.name}` without it. "
            + git_hooks.ADVICE,
        )

    def has_lost_hooks(self) -> bool:
        """Whether the line has pointed git away from its hooks, to a folder that has none."""
        disk = self.checkout.disk
        folder = git_hooks.folder(disk, self.repo.values("core.hookspath"))
        is_filled = any(remains and work.is_within(p, folder) for p, remains in self.world.writes)
        return bool(git_hooks.in_force(disk)) and not (is_filled or git_hooks.runnable_in(folder))

    def harms_reviews(self, what: str) -> None:
        self.report(
            "reviewData",
            f"This would delete or overwrite {what}, which holds code reviews. Change reviews with "
            "`git review` (see `git review -h`), and exchange them with `git review fetch` and "
            "`git review push`.",
        )

    def discard(self, kinds: int, paths: work.Paths = work.everything) -> None:
        if lost := self.checkout.work.having(kinds & ~work.DELETED, paths):
            is_untracked = kinds == work.UNTRACKED
            what = "delete untracked files:" if is_untracked else "discard uncommitted changes to"
            self.report(
                "discard",
                f"`git {self.name}` would {what} {listed(lost)}. To keep them, commit them or run "
                f"`git stash{' -u' * is_untracked}` first.",
            )
        self.checkout.work.clear(kinds, paths)

    def replace(self, ref: str, tip: str) -> None:
        """Move or delete a ref, whatever it held."""
        old = self.repo.tip(ref)
        self.repo.move(ref, tip)
        if tip != old:
            self.repo.has_own_work[ref] = False
        self.check_stranded(old, re.sub(r"^refs/(heads|remotes|tags)/", "", ref))

    def check_any_stranded(self, prefix: str) -> None:
        """Any branch or any tag may be deleted, so it matters whether one has its own commits."""
        refs = self.repo.refs
        holders = tuple({HEADS, REMOTES, TAGS} - {prefix})
        safe = {self.checkout.tip, *(refs[ref] for ref in refs if ref.startswith(holders))}
        doomed = {refs[ref] for ref in refs if ref.startswith(prefix)}
        if not self.checkout.disk.git_dir or self.repo.count(doomed, safe):
            kind = "tags" if prefix == TAGS else "branches"
            self.report(
                "discard",
                f"This deletes {kind} that only running the line would name, and some {kind} have "
                "commits that are nowhere else."
                + " `git branch -d` deletes only what is merged."
                * (prefix == HEADS),
            )

    def check_stranded(self, old: str, name: str) -> None:
        if old and (count := self.repo.stranded(old)):
            self.report(
                "discard",
                f"`git {self.name}` would drop {count} commit{'s' * (count > 1)} of {name} that no "
                f"other branch, tag or remote has. To keep {'them' if count > 1 else 'it'}, run "
                f"`git branch backup {name}` first.",
            )


def _config_of(env: dict[str, str]) -> Config:
    config: Config = {}
    count = env.get("GIT_CONFIG_COUNT", "")[:9]
    pairs = [
        (env.get(f"GIT_CONFIG_KEY_{n}", ""), env.get(f"GIT_CONFIG_VALUE_{n}", ""))
        for n in range(min(int(count), _MAX_SETTINGS) if count.isdecimal() else 0)
    ]
    pairs += re.findall(r"'([^'=]+)(?:'='|=)([^']*)'", env.get("GIT_CONFIG_PARAMETERS", ""))
    for key, value in pairs:
        config.setdefault(canonical(key), []).append(value)
    return config

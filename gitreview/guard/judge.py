"""Follow a line, and give the gravest verdict that any part of it earns."""

import _thread
import os
import time
from collections.abc import Callable

from gitreview.guard import dispatch, files, git_hooks
from gitreview.guard.commands import switching
from gitreview.guard.disk import Disk
from gitreview.guard.invocation import Git
from gitreview.guard.policy import Policy, verdict_text
from gitreview.guard.shell.flow import Shell, Undo
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.reading import parse
from gitreview.guard.shell.scope import Call, Result, lines, locate
from gitreview.guard.shell.syntax import UNKNOWN, TooComplex
from gitreview.guard.shell.utilities import UTILITIES
from gitreview.guard.work import is_within
from gitreview.guard.world import World

Verdict = tuple[str, str]
SECONDS = 5.0
_UNCHECKED = verdict_text(
    "",
    "The command is too long or too deeply nested, or git was too slow to answer, so it could not "
    "be checked for harm to the repository. Shorter commands can be.",
)
# These hold whatever the state, so they count even on a way that should not be reached.
_STATELESS = ("forcePush", "skipHooks", "reviewData", "reviewGate")


def judge_in_time(line: str, cwd: str, decide: Callable[[str, str], None]) -> Verdict | None:
    """A hook that times out lets the command through, so answer even if a step never returns."""
    answering = _thread.allocate_lock()

    def give_up() -> None:
        time.sleep(SECONDS + 1)
        if answering.acquire(blocking=False):
            decide("ask", _UNCHECKED)
            os._exit(0)

    _thread.start_new_thread(give_up, ())
    try:
        return judge(line, cwd)
    finally:
        answering.acquire()


def judge(line: str, cwd: str, seconds: float = SECONDS) -> Verdict | None:
    """The decision and its reason, or None if the line may run."""
    follower = _Follower(line, os.path.realpath(cwd), time.monotonic() + seconds)
    try:
        follower.run(parse(line))
    except (TooComplex, RecursionError):
        follower.verdicts.append(("ask", _UNCHECKED))
    verdicts = list(dict.fromkeys(follower.verdicts))
    if not verdicts:
        return None
    decision = max(decision for decision, _ in verdicts)
    return decision, "\n".join([reason for each, reason in verdicts if each == decision][:3])


class _Follower(Shell):
    def __init__(self, line: str, cwd: str, deadline: float) -> None:
        super().__init__(cwd, dict(os.environ), deadline)
        self._line, self._home = line, cwd
        self._world = World(deadline)
        self._may_have_made_folders = False
        self.verdicts: list[Verdict] = []

    def checkpoint(self) -> Undo:
        from copy import deepcopy

        undo_shell, world = super().checkpoint(), deepcopy(self._world)

        def undo() -> None:
            undo_shell()
            self._world = world

        return undo

    def _report(self, policy: Policy, rule: str, reason: str) -> None:
        if (decision := policy.decision(rule)) and (not self.refusals or rule in _STATELESS):
            self.verdicts.append((decision, verdict_text(rule, reason)))

    def is_folder(self, path: str) -> bool:
        return self._may_have_made_folders or self._world.is_folder(path)

    def write(self, path: str) -> None:
        self._change(path if UNKNOWN in path else os.path.realpath(path), remains=True)

    def empty(self, path: str) -> None:
        self._check_hook(path, self.scope.cwd)

    def _check_hook(self, path: str, cwd: str) -> None:
        if not git_hooks.named_under(path):
            return
        for folder in (cwd, os.path.dirname(path)):
            disk = self._world.checkout(folder, {}).disk
            if hook := git_hooks.lost_with(files.with_real_folder(path), disk):
                self._disables_hooks(disk, f"This would disable or replace the hook {hook}.")
                return

    def _disables_hooks(self, disk: Disk, what: str) -> None:
        self._report(Policy(disk), "skipHooks", f"{what} {git_hooks.ADVICE}")

    def _check_ref_files(self, path: str) -> None:
        git_dir, _, name = path.rpartition("/refs/")
        checkout = self._world.checkout(git_dir, {})
        repo = checkout.repo
        doomed = {ref: tip for ref, tip in repo.refs.items() if is_within(ref, f"refs/{name}")}
        for ref in doomed:
            repo.move(ref, "")
        if repo.stranded(*doomed.values()):
            reason = f"Removing {path} would drop commits that no other branch, tag or remote has."
            self._report(Policy(checkout.disk), "discard", reason)

    def _change(self, path: str, remains: bool) -> None:
        git_dir = files.git_dir_that_needs(path)
        if not (git_dir or remains or UNKNOWN in path) and os.path.isdir(path):
            git_dir = files.git_dir_inside(path, self._world.disk_at(self._home).common_dir)
        if git_dir:
            self._report(
                Policy(self._world.checkout(os.path.dirname(git_dir), {}).disk),
                "reviewData",
                f"This would {'overwrite' if remains else 'remove'} {path}, and with it a "
                "repository's history or code reviews. Change those only with `git` and "
                "`git review`. If it really must go, ask the user to do it.",
            )
        elif not remains and os.path.isfile(f"{path}/.git") and not os.path.islink(path):
            doomed = self._world.checkout(path, {})
            if loss := switching.lost_with(doomed):
                self._report(Policy(doomed.disk), "discard", loss)
        elif not remains and "/.git/refs/" in path and files.exists(path):
            self._check_ref_files(path)
        elif path.endswith("/.git/config") and "hookspath" in self._line.lower():
            disk = self._world.checkout(os.path.dirname(path), {}).disk
            self._disables_hooks(disk, "This would change core.hooksPath by hand.")
        if UNKNOWN not in path:
            self._world.writes.append((files.with_real_folder(path), remains))

    def program(self, call: Call) -> Result:
        if call.name.startswith("git-"):
            call = call.then(["git", call.name.removeprefix("git-"), *call.argv[1:]])
        elif call.name == "gitreview":
            call = call.then(["git", "review", *call.argv[1:]])
        name, args = call.name, call.argv[1:]
        removed, written = files.changed_by(call)
        for path in git_hooks.spoilt_by(call, removed, written):
            self._check_hook(path, call.cwd)
        if name == "git":
            git = Git(call, self._line, self._world, self._report, self.script)
            result = dispatch.follow(git)
            for path in git_hooks.spoilt_by_git(git.name, git.args, git.cwd):
                self._check_hook(path, git.cwd)
            return result
        if name in ("find", "fd", "fdfind"):
            return self._find(call)
        if name == "mktemp":
            self._world.made_folders.add(
                path := f"/nonexistent/tmp.{len(self._world.made_folders)}"
            )
            return lines([path])
        for path in removed:
            # A repository that is moved whole loses nothing.
            if name != "mv" or files.git_dir_that_needs(path) or not os.path.isdir(path):
                self._change(path, remains=False)
        for path in written:
            self.write(path)
        if name == "mkdir":
            self._world.made_folders |= {locate(call.cwd, p) for p in Options("m=", args).operands}
        elif name in ("gh", "glab") and args[1:2] == ["checkout"]:
            self._world.checkout(call.cwd, {}).go(UNKNOWN)
        elif git_hooks.is_uninstall(call):
            if git_hooks.in_force(disk := self._world.checkout(call.cwd, {}).disk):
                self._disables_hooks(disk, f"This would uninstall the hooks of {name}.")
        elif name not in UTILITIES and not removed:
            from gitreview.guard.runners import command_run_by

            inner = None if written else command_run_by(call)
            result = self.start(inner) if inner else Result()
            self._may_have_made_folders = True
            return result
        return super().program(call)

    def _find(self, call: Call) -> Result:
        from gitreview.guard.finders import found_by

        found, actions = found_by(call)
        paths = [*found, UNKNOWN]
        for action in filter(None, actions):
            if action[-2:] == ["checkout", "{}"]:
                action.insert(-1, "--")
            for path in paths:
                self.start(call.then([arg.replace("{}", path) for arg in action]))
        return lines(paths)

"""Find what a run of git comes to, through any aliases."""

import shlex
from collections.abc import Callable

from gitreview.guard import queries, reviewing
from gitreview.guard.commands import committing, discarding, refs_and_config, switching, transfer
from gitreview.guard.grammar import GRAMMARS, HARMLESS
from gitreview.guard.invocation import Git
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Refusal, Result
from gitreview.guard.shell.syntax import UNKNOWN

_COMMANDS: dict[str, Callable[[Git, Options], Result | None]] = {
    "add": committing.add,
    "am": committing.pick,
    "bisect": switching.bisect,
    "branch": refs_and_config.branch,
    "checkout": switching.checkout,
    "checkout-index": discarding.checkout_index,
    "cherry-pick": committing.pick,
    "clean": discarding.clean,
    "clone": switching.clone,
    "commit": committing.commit,
    "config": refs_and_config.config,
    "diff": queries.diff,
    "fetch": transfer.fetch,
    "for-each-ref": queries.for_each_ref,
    "init": switching.init,
    "ls-files": queries.ls_files,
    "merge": committing.merge,
    "notes": refs_and_config.notes,
    "pull": committing.pull,
    "push": transfer.push,
    "read-tree": discarding.read_tree,
    "rebase": committing.rebase,
    "reflog": discarding.reflog,
    "remote": refs_and_config.remote,
    "reset": discarding.reset,
    "restore": discarding.restore,
    "rev-parse": queries.rev_parse,
    "revert": committing.pick,
    "rm": discarding.rm,
    "show-ref": queries.show_ref,
    "stash": discarding.stash,
    "submodule": switching.submodule,
    "subtree": committing.subtree,
    "switch": switching.switch,
    "symbolic-ref": switching.symbolic_ref,
    "tag": refs_and_config.tag,
    "update-ref": refs_and_config.update_ref,
    "worktree": switching.worktree,
}
# These can stop at a conflict.
_STOPPING = ("am", "cherry-pick", "merge", "rebase", "revert")


def follow(git: Git) -> Result:
    seen = set()
    while git.name not in _COMMANDS:
        if git.name == "review" and "checkout" in git.args[:2]:
            git.checkout.go(UNKNOWN)
        if git.name == "review" and (reason := reviewing.objection(git.args, git.env, git.line)):
            git.report(reviewing.RULE, reason)
        if git.name in ("", "mv") or git.name in HARMLESS or git.name in seen:
            return Result()
        seen.add(git.name)
        alias = git.setting(f"alias.{git.name.lower()}") or ""
        if alias.startswith("!"):
            # Without its own definition, an alias that calls itself comes to an end.
            git.overrides[f"alias.{git.name.lower()}"] = [""]
            return git.shell(alias[1:] + ' "$@"' * bool(git.args), git.args)
        try:
            git.read(shlex.split(alias) + git.args if alias else [])
        except ValueError:
            return Refusal()
    options = Options(GRAMMARS.get(git.name, ""), git.args)
    if options.has("help", "h") and git.name not in ("bisect", "submodule"):
        return Result()
    if git.name in _STOPPING and options.has("abort", "skip"):
        from gitreview.guard.commands import aborting

        aborting.check(git, options)
    return _COMMANDS[git.name](git, options) or Result()

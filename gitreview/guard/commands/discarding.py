"""Commands that can throw uncommitted work away."""

import os
import re
from fnmatch import fnmatchcase

from gitreview.guard import work
from gitreview.guard.gitcall import is_true
from gitreview.guard.invocation import Git
from gitreview.guard.repository import HEADS, Stash
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.work import DELETED, EDITED, NEW, STAGED, TRACKED_CHANGE, UNTRACKED


def reset(git: Git, options: Options) -> None:
    checkout = git.checkout
    modes = [mode for mode in options.given if mode in ("soft", "mixed", "hard", "merge", "keep")]
    mode = modes[-1] if modes else "mixed"
    first = next(iter(options.before_dashes), "HEAD")
    target = checkout.resolve(first)
    is_revision = bool(target) or mode != "mixed"
    specs = options.before_dashes[is_revision:] + (options.after_dashes or [])
    if options.has("patch"):
        return
    if specs or options.has("pathspec-from-file"):
        checkout.work.unstage(git.paths(specs, options))
        return
    old, target = checkout.tip, target or UNKNOWN
    checkout.pseudo_refs["ORIG_HEAD"] = old
    if mode in ("hard", "merge"):
        git.discard(TRACKED_CHANGE if mode == "hard" else STAGED | NEW)
    if target != old and first != "HEAD":
        checkout.advance(target)
        git.repo.has_own_work[checkout.head] = False
        if mode in ("soft", "mixed"):
            are_real = not {old[:1], target[:1]} & {"+", UNKNOWN, ""}
            paths = checkout.disk.changed(target, old) if are_real else [UNKNOWN]
            checkout.work.add(dict.fromkeys(paths, STAGED))
        elif checkout.branch:
            git.check_stranded(old, checkout.branch)
    if mode == "mixed":
        checkout.work.unstage(work.everything)


def restore(git: Git, options: Options) -> None:
    if not options.operands and not options.has("pathspec-from-file"):
        return
    if options.has("staged") and not options.has("worktree"):
        git.checkout.work.unstage(git.paths(options.operands, options))
    else:
        kinds = TRACKED_CHANGE if options.has("staged") else EDITED | DELETED
        restore_files(git, options, options.operands, kinds)


def restore_files(git: Git, options: Options, specs: list[str], kinds: int) -> None:
    if options.has("patch"):
        return
    checkout, selected = git.checkout, git.paths(specs, options)
    # Unlike `restore`, `checkout` leaves a file that its source lacks.
    spared = set(checkout.work.having(kinds & NEW)) if git.name == "checkout" else set()
    if options.has("ours", "theirs", "merge"):
        # Taking one side of a conflict is how it gets resolved, and both sides stay in git.
        spared |= {row[3:] for row in checkout.disk.status() if re.match("U.|.U|AA", row)}
    git.discard(kinds, lambda path: selected(path) and path not in spared)


def checkout_index(git: Git, options: Options) -> None:
    if options.has("force") and not options.has("prefix", "temp"):
        git.discard(EDITED, git.paths(options.operands or ["."]))


def read_tree(git: Git, options: Options) -> None:
    if options.has("reset") and options.has("u") and not options.has("dry-run"):
        git.discard(TRACKED_CHANGE)


def rm(git: Git, options: Options) -> None:
    paths = git.paths(options.operands, options)
    if options.has("force") and not options.has("cached", "dry-run"):
        git.discard(STAGED | EDITED | NEW, paths)


def clean(git: Git, options: Options) -> None:
    needs_force = is_true(git.setting("clean.requireforce"), default=True)
    if options.has("dry-run", "interactive", "X") or (needs_force and not options.has("force")):
        return
    selected, tracked = git.paths(options.operands or ["."]), git.checkout.disk.tracked
    known = {os.path.dirname(path) for path in (*tracked, *git.checkout.work.having(NEW))}
    if git.checkout.root and UNKNOWN not in git.cwd:
        known.add(os.path.relpath(os.path.realpath(git.cwd), git.checkout.root))
    folders = {""} | {
        "/".join(f.split("/")[: n + 1]) for f in known for n in range(f.count("/") + 1)
    }
    patterns = [pattern.strip("/") for pattern in options.values("exclude")]
    takes_folders = options.has("d") or bool(options.operands)
    takes_repositories = len(options.values("force")) > 1

    def goes(path: str) -> bool:
        names = (path, *path.split("/"))
        return (
            selected(path)
            and (takes_folders or os.path.dirname(path) in folders)
            and (takes_repositories or not path.endswith("/"))
            and not any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
            and not any(work.is_within(path, pattern) for pattern in patterns)
        )

    git.discard(UNTRACKED, goes)


def stash(git: Git, options: Options) -> None:
    action, *rest = options.before_dashes or ["push"]
    if git.args[:1] != [action]:
        action, rest = "push", options.before_dashes
    if action in ("push", "save"):
        _stash_push(git, options, (rest + (options.after_dashes or [])) * (action == "push"))
    elif action == "clear":
        drop_stashes(git, list(git.repo.stashes))
    elif action in ("drop", "pop", "apply", "branch"):
        if action == "branch" and rest:
            ref = HEADS + rest.pop(0)
            git.replace(ref, git.checkout.tip)
            git.checkout.go(ref)
        chosen = chosen_stashes(git, rest[0] if rest else "0")
        if action != "drop":
            for entry in chosen[:1]:
                entry.is_applied = True
                git.checkout.work.add(entry.changes)
        if action != "apply":
            drop_stashes(git, chosen if action == "drop" else chosen[:1])


def _stash_push(git: Git, options: Options, specs: list[str]) -> None:
    if options.has("patch"):
        return
    paths, changes = git.paths(specs, options), git.checkout.work.changes
    kinds = STAGED | NEW if options.has("staged") else TRACKED_CHANGE
    kinds |= UNTRACKED * options.has("include-untracked", "all")
    taken = {path: changes[path] & kinds for path in git.checkout.work.having(kinds, paths)}
    if taken:
        # An entry comes back unstaged, but for its new files.
        back = {p: EDITED if has & STAGED and not has & NEW else has for p, has in taken.items()}
        git.repo.stashes.insert(0, Stash(back))
        git.checkout.work.clear(kinds & ~((STAGED | NEW) * options.has("keep-index")), paths)


def chosen_stashes(git: Git, name: str) -> list[Stash]:
    if match := re.fullmatch(r"(?:(?:refs/)?stash@\{)?(\d{1,9})\}?", name):
        return git.repo.stashes[int(match[1]) :][:1]
    return git.repo.stashes[:1]


def drop_stashes(git: Git, entries: list[Stash]) -> None:
    if count := sum(not entry.is_applied for entry in entries):
        git.report(
            "discard",
            f"This would delete {count} stash {'entries' if count > 1 else 'entry'}. See the "
            "changes with `git stash show -p`, or take them back with `git stash pop`.",
        )
    git.repo.stashes = [entry for entry in git.repo.stashes if entry not in entries]


def reflog(git: Git, options: Options) -> None:
    """The stash is kept in a reflog."""
    action, *names = options.operands or [""]
    names = [name for name in names if name.removeprefix("refs/").partition("@")[0] == "stash"]
    if options.has("dry-run"):
        return
    if action == "delete" and names:
        drop_stashes(git, chosen_stashes(git, names[0]))
    elif action == "expire" and options.has("expire") and (names or options.has("all")):
        drop_stashes(git, list(git.repo.stashes))

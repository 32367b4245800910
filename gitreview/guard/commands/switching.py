"""Commands that change which branch is checked out, or make a checkout."""

import os
import re

from gitreview.guard import work
from gitreview.guard.commands import discarding
from gitreview.guard.gitcall import is_true
from gitreview.guard.invocation import Git
from gitreview.guard.policy import listed
from gitreview.guard.repository import HEADS, REMOTES, Checkout
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Refusal, Result, locate
from gitreview.guard.shell.syntax import UNKNOWN


def checkout(git: Git, options: Options) -> Result | None:
    """`git checkout` switches or restores, by what its first operand turns out to name."""
    before, after = options.before_dashes, options.after_dashes or []
    if options.has("b", "B", "orphan", "detach", "track"):
        return switch(git, options)
    # An unknown that stands alone is mostly a branch's name, and one of several is a path.
    is_revision = bool(before) and (
        options.after_dashes is not None
        or (len(before) == 1 if UNKNOWN in before[0] else _is_revision(git, before[0]))
    )
    if is_revision and options.has("ours", "theirs"):
        is_revision = options.after_dashes is not None
    specs = before[is_revision:] + after
    if not specs and not options.has("pathspec-from-file", "patch"):
        return switch(git, options)
    if not is_revision and len(before) == 1 and not after and not _names_files(git, before[0]):
        return switch(git, options)
    kinds = work.TRACKED_CHANGE if is_revision else work.EDITED | work.DELETED
    discarding.restore_files(git, options, specs, kinds)
    return None


def _is_revision(git: Git, name: str) -> bool:
    return bool(git.checkout.resolve(name) or git.repo.on_remotes(name))


def _names_files(git: Git, spec: str) -> bool:
    if re.search(r"^[.:/]|[*?\[]|/$", spec) or os.path.lexists(locate(git.cwd, spec)):
        return True
    return any(map(git.paths([spec]), git.checkout.disk.tracked))


def switch(git: Git, options: Options) -> Result | None:
    checkout = git.checkout
    target = next(iter(options.operands), "HEAD")
    name = options.value("b", "B", "create", "force-create", "orphan")
    if name is None and options.has("track"):
        name = target.removeprefix("refs/").removeprefix("remotes/").partition("/")[2]
    if options.has("orphan"):
        head = f"{HEADS}{name}"
    elif name is not None:
        head = create(git, options, name, target)
    elif options.has("detach"):
        head = checkout.resolve(target) or git.repo.make_commit()
    else:
        head = _head_for(git, target)
        if git.name == "switch" and not head.startswith((HEADS, UNKNOWN)):
            head = ""
    if not head:
        return Refusal()
    if options.has("force", "discard-changes"):
        git.discard(work.TRACKED_CHANGE)
    checkout.go(head)
    return None


def _head_for(git: Git, name: str) -> str:
    """What HEAD becomes when this is checked out. Nothing, if there is no such thing."""
    checkout, repo = git.checkout, git.repo
    ref = HEADS + name if repo.tip(HEADS + name) else checkout.ref_of(name)
    if ref.startswith(HEADS) and not name.startswith(("refs/", "heads/")):
        return ref
    if UNKNOWN in name:
        return UNKNOWN
    if commit := checkout.resolve(name):
        return repo.make_commit() if commit == UNKNOWN else commit
    if remote := next(iter(repo.on_remotes(name)), None):
        repo.move(HEADS + name, repo.tip(remote))
        repo.track(name, remote)
    elif name.startswith("origin/") and repo.has_fetched:
        return repo.make_commit()
    elif repo.has_fetched or not checkout.disk.git_dir:
        repo.move(HEADS + name, UNKNOWN)
    else:
        return ""
    return HEADS + name


def create(git: Git, options: Options, name: str, start: str) -> str:
    """Make a branch. Its ref, or nothing if git would refuse."""
    checkout, repo, ref = git.checkout, git.repo, HEADS + name
    is_forced = options.has("B", "force-create") or (git.name == "branch" and options.has("force"))
    if repo.tip(ref) and not is_forced and UNKNOWN not in name:
        return ""
    source = checkout.ref_of(start)
    is_new = not repo.tip(ref) or UNKNOWN in name
    tip = checkout.resolve(start) or (UNKNOWN if checkout.tip else "")
    if is_new:
        repo.move(ref, "")
        repo.config[f"branch.{name}.reviewmerged"] = []
    git.replace(ref, tip)
    if source in repo.on_remotes(name):
        repo.has_own_work.pop(ref, None)
    automatic = is_true(git.setting("branch.autosetupmerge") or "true")
    if "track" not in options.negated and (
        options.has("track") or (automatic and source.startswith(REMOTES))
    ):
        repo.track(name, source)
    return ref


def bisect(git: Git, options: Options) -> None:
    checkout = git.checkout
    action, *rest = git.args or [""]
    if action == "start":
        checkout.operation = ("bisect", checkout.branch or "")
        checkout.head = git.repo.make_commit() if len(options.before_dashes) > 2 else checkout.head
    elif action == "reset" and checkout.operation[0] == "bisect":
        checkout.go(_head_for(git, rest[0] if rest else checkout.operation[1]) or checkout.head)
        checkout.operation = ("", "")
    elif action == "run":
        git.shell('"$@"', rest)


def symbolic_ref(git: Git, options: Options) -> Result | None:
    match options.operands:
        case ["HEAD"] if git.checkout.branch is None:
            return Refusal()
        case ["HEAD"]:
            name = git.checkout.branch if options.has("short") else git.checkout.head
            return Result(output=f"{name}\n")
        case ["HEAD", ref]:
            git.checkout.go(ref)
        case [ref, _] if git.policy.is_review_ref(ref):
            git.harms_reviews(ref)
        case [ref] if target := git.checkout.disk.remote_heads.get(ref):
            return Result(output=target.removeprefix(REMOTES * options.has("short")) + "\n")
    return None


def worktree(git: Git, options: Options) -> None:
    match options.operands:
        case ["add", path, *start]:
            name = options.value("b", "B")
            own = os.path.basename(path.rstrip("/"))
            if name is None and not start and not options.has("detach"):
                name, start = (None, [own]) if git.repo.tip(HEADS + own) else (own, [])
            target = start[0] if start else "HEAD"
            if name is not None:
                head = create(git, options, name, target)
            elif options.has("detach"):
                head = git.checkout.resolve(target)
            else:
                head = _head_for(git, target)
            disk = git.checkout.disk
            made = Checkout(git.repo, disk, "", head or UNKNOWN, work.Work(disk, {}))
            git.world.place(made, locate(git.cwd, path))
        case ["remove", path] if options.has("force"):
            if loss := lost_with(git.world.checkout(_worktree_path(git, path), {})):
                git.report("discard", loss)


def lost_with(worktree: Checkout) -> str | None:
    lost = worktree.work.having(work.STAGED | work.EDITED | work.UNTRACKED)
    if not lost:
        return None
    return (
        f"Removing the worktree would discard uncommitted work in {listed(lost)}. "
        "To keep it, commit it there first."
    )


def _worktree_path(git: Git, name: str) -> str:
    """Git also knows a worktree by the end of its path."""
    rows = git.checkout.disk.ask("worktree", "list", "--porcelain").split("\n")
    named = [row for row in rows if row.startswith("worktree ") and row.endswith(f"/{name}")]
    return named[0].removeprefix("worktree ") if len(named) == 1 else locate(git.cwd, name)


def init(git: Git, options: Options) -> None:
    root = locate(git.cwd, next(iter(options.operands), "."))
    if UNKNOWN in root or not os.path.exists(os.path.join(root, ".git")):
        branch = options.value("initial-branch") or git.setting("init.defaultbranch") or "master"
        git.world.place(git.world.off_disk(HEADS + branch), root)


def clone(git: Git, options: Options) -> None:
    if not options.operands:
        return
    source, *folder = options.operands
    name = re.split(r"[/:]", source.rstrip("/").removesuffix("/.git"))[-1].removesuffix(".git")
    # With no branch named, it is the remote's default, whatever that is called.
    head = HEADS + (options.value("branch") or "main")
    made = git.world.off_disk(head)
    made.repo.move(head, UNKNOWN)
    git.world.place(made, locate(git.cwd, folder[0] if folder else name))


def submodule(git: Git, options: Options) -> None:
    if "foreach" in git.args and os.path.exists(os.path.join(git.checkout.root, ".gitmodules")):
        words = Options(
            "", git.args[git.args.index("foreach") + 1 :], stop_at_operand=True
        ).operands
        git.shell(" ".join(words), [], cwd=UNKNOWN)

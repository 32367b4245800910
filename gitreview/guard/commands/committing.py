"""Commands that make commits."""

from gitreview.guard import work
from gitreview.guard.commands import transfer
from gitreview.guard.invocation import Git
from gitreview.guard.merged import merged_into, protected_tips
from gitreview.guard.repository import HEADS
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.syntax import UNKNOWN

_UNTOLD = {UNKNOWN: work.STAGED}


def add(git: Git, options: Options) -> None:
    if not options.has("dry-run", "intent-to-add"):
        paths = git.paths(options.operands, options)
        git.checkout.work.stage(paths, untracked=not options.has("update"))


def commit(git: Git, options: Options) -> None:
    if options.has("dry-run", "short", "porcelain", "long", "null"):
        return
    checkout = git.checkout
    _check_branch(git, "a commit")
    _check_unmerged(git)
    git.check_hooks(options)
    if checkout.branch is None:
        if not checkout.operation[0]:
            git.report(
                "detachedCommit",
                "HEAD is detached, so this commit would be on no branch and easily lost. Run "
                "`git switch -c NAME` first, then commit.",
            )
        elif checkout.operation[0] == "pick":
            checkout.operation = ("", "")
    paths = git.paths(options.operands)
    if options.operands or options.has("all"):
        checkout.work.stage(paths, untracked=False)
    committed = work.STAGED | work.NEW | work.DELETED
    checkout.work.clear(committed, work.everything if options.has("include") else paths)
    _record(git, checkout.resolve("HEAD^") if options.has("amend") else checkout.tip)


def pick(git: Git, options: Options) -> None:
    """cherry-pick, revert and am."""
    if options.has("no-commit"):
        git.checkout.work.add(_UNTOLD)
        return
    if not options.has("abort", "quit", "skip", "show-current-patch"):
        _check_branch(git, f"the commits of `git {git.name}`")
        _check_unmerged(git)
        git.check_hooks(options)
        _record(git, git.checkout.tip)
    if git.checkout.branch is None and git.checkout.operation[0] == "pick":
        git.checkout.operation = ("", "")


def merge(git: Git, options: Options) -> None:
    if options.has("abort", "quit"):
        git.checkout.work.clear(work.STAGED | work.NEW)
    elif options.has("continue"):
        _check_branch(git, "a merge commit")
        git.checkout.work.clear(work.STAGED | work.NEW)
        _record(git, git.checkout.tip)
    else:
        tips = [_tip_to_merge(git, name) for name in options.operands or ["@{u}"]]
        _merge(git, options, tips, git.setting("merge.ff"))


def _tip_to_merge(git: Git, name: str) -> str:
    """A remote's copy of this branch that is yet to be fetched is taken to be in step."""
    checkout = git.checkout
    is_own = name in ("@{u}", "FETCH_HEAD") or name.partition("/")[2] == checkout.branch
    return checkout.resolve(name) or (checkout.tip if is_own else UNKNOWN)


def pull(git: Git, options: Options) -> None:
    if options.has("dry-run"):
        return
    checkout, repo = git.checkout, git.repo
    fetched = transfer.fetch_refs(git, options)
    own = repo.upstream(checkout.branch or "")
    tips = fetched or [repo.tip(own) or UNKNOWN]
    # Catching up with the same branch elsewhere is taken for the fast-forward that it mostly is.
    names = {
        spec.lstrip("+").partition(":")[0].removeprefix(HEADS) for spec in options.operands[1:]
    }
    if names <= {checkout.branch, "HEAD", UNKNOWN} and UNKNOWN in tips:
        tips = [checkout.tip]
    chosen = "false" if "rebase" in options.negated else options.value("rebase")
    if chosen is None:
        chosen = git.setting(f"branch.{checkout.branch}.rebase") or git.setting("pull.rebase")
    if chosen not in (None, "false", "no", "off", "0"):
        git.check_hooks(options)
        _replay(git, tips[0])
    else:
        _merge(git, options, tips, git.setting("pull.ff") or git.setting("merge.ff"))


def _merge(git: Git, options: Options, tips: list[str], configured: str | None) -> None:
    checkout, repo = git.checkout, git.repo
    git.check_hooks(options)
    tips = [tip for tip in tips if not repo.contains(checkout.tip, tip)]
    if not tips:
        return
    checkout.pseudo_refs["ORIG_HEAD"] = checkout.tip
    chosen = "false" if "ff" in options.negated else "true" if options.has("ff") else configured
    can_forward = len(tips) == 1 and repo.contains(tips[0], checkout.tip)
    if options.has("squash"):
        checkout.work.add(_UNTOLD)
    elif options.has("ff-only") or chosen == "only" or (can_forward and chosen != "false"):
        checkout.advance(tips[0])
    elif "commit" in options.negated:
        checkout.work.add(_UNTOLD)
    else:
        _check_branch(
            git, "a merge commit", " To catch up, use `git pull --ff-only` or `--rebase`."
        )
        _record(git, checkout.tip, *tips)


def rebase(git: Git, options: Options) -> None:
    checkout = git.checkout
    git.check_hooks(options)
    if options.has("continue", "skip", "abort", "quit"):
        kind, branch = checkout.operation
        if kind == "rebase" and not options.has("quit"):
            checkout.head = HEADS + branch if git.repo.tip(HEADS + branch) else checkout.head
            checkout.work.clear(work.TRACKED_CHANGE)
        checkout.operation = ("", "")
    elif not options.has("edit-todo", "show-current-patch"):
        upstream, *branches = ["HEAD"] * options.has("root") + options.operands or ["@{u}"]
        onto = checkout.resolve(options.value("onto") or upstream) or UNKNOWN
        if branches and (head := checkout.ref_of(branches[0])).startswith(HEADS):
            checkout.go(head)
        _replay(git, onto)
        head = checkout.head
        for script in options.values("exec"):
            checkout.head, checkout.operation = checkout.tip, ("rebase", "")
            git.shell(script, [])
            checkout.head, checkout.operation = head, ("", "")


def subtree(git: Git, options: Options) -> None:
    """A script of git's, which ends in a push or a merge commit."""
    match options.operands:
        case ["push", remote, spec]:
            target = spec.removeprefix("+").rpartition(":")[2]
            transfer.push(git, Options("", [remote, f"{UNKNOWN}:{HEADS}{target}"]))
        case ["add" | "merge" | "pull", _, *_]:
            _check_branch(git, "a merge commit")
            _record(git, git.checkout.tip)


def _replay(git: Git, onto: str) -> None:
    checkout, repo = git.checkout, git.repo
    checkout.pseudo_refs["ORIG_HEAD"] = checkout.tip
    if repo.contains(onto, checkout.tip):
        checkout.advance(onto)
    elif not repo.contains(checkout.tip, onto):
        checkout.advance(repo.make_commit(onto))


def _record(git: Git, *parents: str) -> None:
    git.checkout.advance(git.repo.make_commit(*parents))
    git.repo.has_own_work[git.checkout.head] = True


def _check_branch(git: Git, what: str, also: str = "") -> None:
    branch = git.checkout.branch
    if branch and git.policy.protects(branch) and git.checkout.tip:
        git.report(
            "protectedCommit",
            f"This would put {what} on {branch}, which is protected. Run `git switch -c NAME` "
            f"first (uncommitted work comes along), and open a pull request from there.{also}",
        )


def _check_unmerged(git: Git) -> None:
    branch = git.checkout.branch
    if not branch or git.policy.protects(branch):
        return
    if pull_request := git.repo.setting(f"branch.{branch}.reviewmerged"):
        fact = f"The pull request of {branch} is merged ({pull_request})"
        trunk = next(reversed(protected_tips(git)), "BASE")
    elif trunk := merged_into(git, branch) or "":
        fact = f"{branch} is already merged into {trunk}"
    else:
        return
    git.report(
        "mergedBranch",
        f"{fact}, so a new commit on it would be left behind. Start a new branch with "
        f"`git switch --no-track -c NAME {trunk}`, then commit there.",
    )

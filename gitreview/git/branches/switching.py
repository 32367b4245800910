"""Move local branches and check them out, never over a file that git could not restore."""

from pathlib import Path

from gitreview.git.process import Git, Result, complaint, detached_environment
from gitreview.git.refs import swap_refs
from gitreview.git.repository import Repository
from gitreview.model.errors import Refused, RepositoryError, first_few

_SAFELY = "--quiet", "--no-overwrite-ignore"
_MAKE_WAY = "Nothing was changed. Commit, stash or move what is in the way, then try again."


def is_branch_name(repo: Repository, name: str) -> bool:
    is_plain = not name.startswith("-") and "\0" not in name and name not in ("HEAD", "@")
    return is_plain and repo.git.answer("check-ref-format", f"refs/heads/{name}") is not None


def checkouts(repo: Repository) -> dict[str, Path]:
    """The work tree of each branch that is checked out."""
    found = {branch: root for root, branch in repo.worktrees().items() if branch}
    if repo.root and repo.head.branch:
        found[repo.head.branch] = repo.root
    return found


def check_not_deleted(root: Path, branch: str) -> None:
    """Git keeps a branch for its work tree even after the folder has been deleted."""
    if not root.is_dir():
        message = f"'{branch}' is checked out in {root}, which is gone"
        hint = "If it is gone for good, run `git worktree prune`, then try again."
        raise Refused("branch_in_use", message, hint)


def has_edits(root: Path) -> bool:
    """Whether a tracked file differs from HEAD."""
    return bool(_in(root).answer("status", "--porcelain", "--untracked-files=no"))


def is_on_a_ref(repo: Repository, commit: str) -> bool:
    return bool(repo.git.answer("for-each-ref", "--count=1", f"--contains={commit}"))


def switch(repo: Repository, branch: str, commit: str) -> None:
    """Check out a branch at this commit, wherever it was."""
    options = *_SAFELY, "--no-track", "--force-create", branch, commit
    _check(repo.git.attempt("switch", *options), f"could not switch to '{branch}'")


def switch_forward(repo: Repository, branch: str, commit: str) -> bool:
    """Check out a branch, made at the commit or fast-forwarded to it. False if it cannot be."""
    is_new = branch not in repo.head.branches
    which = ("--create", branch, commit) if is_new else ("--", branch)
    result = repo.git.attempt("switch", *_SAFELY, *which)
    if result.returncode:
        raise RepositoryError(
            "git_failed",
            f"could not switch to '{branch}': {_cause(result)}",
            _MAKE_WAY,
        )
    return is_new or not repo.git.attempt("merge", *_SAFELY, "--ff-only", commit).returncode


def add_worktree(repo: Repository, folder: Path, branch: str, commit: str) -> None:
    options = "--quiet", "--no-track", "-B", branch, "--", str(folder), commit
    _check(repo.git.attempt("worktree", "add", *options), f"could not check out in {folder}")


def track(repo: Repository, branch: str, remote: str) -> None:
    """Give a branch an upstream, if it has none."""
    if not repo.setting(f"branch.{branch}.remote"):
        repo.configure(f"branch.{branch}.remote", remote)
        repo.configure(f"branch.{branch}.merge", f"refs/heads/{branch}")


def fast_forward(repo: Repository, branch: str, old: str | None, new: str) -> None:
    """Where the branch is checked out, its files move with it."""
    if root := checkouts(repo).get(branch):
        check_not_deleted(root, branch)
        options = *_SAFELY, "--ff-only", "--no-autostash"
        _check(_in(root).attempt("merge", *options, new), f"could not move '{branch}' in {root}")
    elif not swap_refs(repo.git, repo.common_dir, {f"refs/heads/{branch}": (old, new)}):
        raise Refused("lost_race", f"'{branch}' has just moved", "Run the command again.")


def _in(root: Path) -> Git:
    return Git(root, detached_environment())


def _check(result: Result, what: str) -> None:
    if result.returncode:
        raise Refused("local_work", f"{what}: {_cause(result)}", _MAKE_WAY)


def _cause(result: Result) -> str:
    lines = result.stderr.decode(errors="replace").splitlines()
    files = [line.strip() for line in lines if line.startswith("\t")]
    return f"{complaint(result)} {first_few(files)}".rstrip()

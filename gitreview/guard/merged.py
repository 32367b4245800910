"""Tell a branch that has been merged from one that has yet to begin."""

from gitreview.guard.invocation import Git
from gitreview.guard.repository import HEADS, REMOTES, Repository
from gitreview.guard.shell.syntax import UNKNOWN

_OWN_WORK = ("commit", "cherry-pick", "revert", "am:")


def protected_tips(git: Git) -> dict[str, str]:
    """The tip of each protected branch, with those of remotes last."""
    return {
        name.split("/", 2)[2]: trunk
        for name, trunk in git.repo.refs.items()
        if name.startswith((HEADS, REMOTES))
        and git.policy.protects(name.split("/", 2 if name.startswith(HEADS) else 3)[-1])
    }


def merged_into(git: Git, branch: str) -> str | None:
    """The protected branch that holds all of this one's work, if it has any work."""
    repo, ref = git.repo, HEADS + branch
    tip = repo.tip(ref)
    if tip in ("", UNKNOWN) or repo.has_own_work.get(ref) is False:
        return None
    trunks = protected_tips(git)
    if repo.count({tip}, set(trunks.values())):
        return None
    for name, trunk in reversed(trunks.items()):
        if repo.contains(trunk, tip) and _has_own_work(repo, branch, trunk):
            return name
    return None


def _has_own_work(repo: Repository, branch: str, trunk: str) -> bool:
    """A fresh branch is part of the trunk too. What differs is how it came to be there."""
    if repo.has_own_work.get(HEADS + branch):
        return True
    tip = repo.tip(HEADS + branch)
    entries = repo.disk.reflog(repo.reflog_refs.get(HEADS + branch, HEADS + branch))
    for at, (commit, message) in enumerate(entries):
        if message.startswith(_OWN_WORK) or "Merge made by" in message:
            return True
        if message.startswith(("reset:", "branch:")):
            if any(old == commit and how.startswith(_OWN_WORK) for old, how in entries[at:]):
                return True
            source = message.rpartition(" ")[2].removeprefix(REMOTES)
            if REMOTES + source not in repo.on_remotes(branch):
                return False
            break
    # The work was done in another clone, or the reflog is gone: only a merge commit can tell.
    return not trunk.startswith("+") and not repo.disk.is_first_parent(tip, trunk)

"""Fetch and push branches."""

from collections.abc import Collection
from typing import NamedTuple

from gitreview.git import remote as network
from gitreview.git.process import complaint
from gitreview.git.repository import Repository
from gitreview.model.errors import RemoteError


class Fetched(NamedTuple):
    has_moved: bool
    gone: set[str]
    """The branches that the remote lacks. Our copies of them stay, as they do in `git fetch`."""


def fetch(repo: Repository, remote: str, branches: Collection[str]) -> Fetched:
    """Update our copies of those of the branches that the remote has."""
    result = repo.git.attempt("ls-remote", "--heads", "--", remote, env=network.prompting())
    copies, refspecs, gone = repo.branches_on(remote), [], set(branches)
    for line in result.stdout.decode(errors="surrogateescape").splitlines():
        tip, _, name = line.partition("\trefs/heads/")
        gone.discard(name)
        if name in branches and copies.get(name) != tip:
            refspecs.append(f"+refs/heads/{name}:refs/remotes/{remote}/{name}")
    if refspecs:
        result = network.fetch_commits(repo, remote, *refspecs)
        repo.forget_branches()
    if result.returncode:
        raise RemoteError(
            "remote_unreachable",
            f"could not fetch the branches from '{remote}': {complaint(result)}",
            f"See what `git fetch --prune {remote}` says.",
        )
    return Fetched(bool(refspecs), gone)


class Behind(RemoteError):
    """The remote's branch has commits that ours lacks."""


def push(repo: Repository, remote: str, commit: str, branch: str) -> None:
    """Never by force. The user's pre-push hook runs, as it does for any push of code."""
    result = repo.git.attempt(
        *("-c", f"remote.{remote}.mirror=false", "push", "--porcelain", "--no-follow-tags"),
        *("--", remote, f"{commit}:refs/heads/{branch}"),
        env=network.prompting(),
    )
    if not result.returncode:
        # Git does not do this in a clone of a single branch.
        repo.git.attempt("update-ref", f"refs/remotes/{remote}/{branch}", commit)
        repo.forget_branches()
        return
    cause = network.why_declined(result)
    if cause.startswith("[rejected]"):
        message = f"'{branch}' on {remote} has commits that yours lacks"
        raise Behind("branch_behind", message, "Fetch them, then try again.")
    lines = result.stderr.decode(errors="replace").splitlines()
    said = [line.removeprefix("remote:").strip() for line in lines if line.startswith("remote:")]
    raise RemoteError(
        "push_failed",
        "; ".join(filter(None, [f"could not push '{branch}' to {remote}: {cause}", *said])),
        "Nothing was changed. Check that you may push to that branch.",
    )

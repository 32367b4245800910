"""Version refs, which keep each commit that was put up for review through a rebase or a squash."""

from collections.abc import Collection

from gitreview.git import remote as network
from gitreview.git.repository import Repository

PREFIX = "refs/review/versions/"


def ref_of(commit: str) -> str:
    return PREFIX + commit


def fetch_lacking(repo: Repository, commits: Collection[str]) -> set[str]:
    """Get those of the commits that this clone lacks. Returns the ones that no remote gave."""
    lacking = {commit for commit in commits if not repo.objects.has(commit)}
    for remote in sorted(repo.remotes, key=lambda name: name != "origin"):
        if lacking:
            # With a star, a ref that the remote does not have is no error.
            refspecs = (f"{ref_of(commit)}*:{ref_of(commit)}*" for commit in sorted(lacking))
            network.fetch_commits(repo, remote, *refspecs)
            lacking = {commit for commit in lacking if not repo.objects.has(commit)}
    return lacking


def keep(repo: Repository, commit: str) -> None:
    repo.git.run("update-ref", ref_of(commit), commit)


def push(repo: Repository, remote: str, commits: Collection[str]) -> str | None:
    """Returns the cause if the remote declines, as a host that allows only branches does."""
    result = repo.git.attempt(
        *("-c", f"remote.{remote}.mirror=false", "push", "--porcelain", "--no-verify"),
        *("--no-follow-tags", "--no-recurse-submodules", "--", remote),
        *(f"{commit}:{ref_of(commit)}" for commit in commits),
        env=network.prompting(),
    )
    return network.why_declined(result) if result.returncode else None

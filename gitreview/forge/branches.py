"""A pull request's branch in this clone."""

from collections.abc import Collection
from contextlib import suppress

from gitreview.forge.protocol import Forge
from gitreview.git import remote as network
from gitreview.git.branches import reflog, switching
from gitreview.git.process import Result, complaint
from gitreview.git.repository import Repository
from gitreview.model.errors import RemoteError, RepositoryError


def fetched_ref(forge: Forge) -> str:
    return f"refs/review/{forge.pull.number}/head"


def fetch_head(repo: Repository, forge: Forge) -> Result:
    return network.fetch_commits(
        repo, _base_source(repo, forge), f"+{forge.head_ref}:{fetched_ref(forge)}"
    )


def fetch_commits(repo: Repository, forge: Forge, commits: Collection[str]) -> None:
    """A forge keeps what was commented on, and may give it by its id."""
    network.fetch_commits(repo, _base_source(repo, forge), *sorted(commits))


def _base_source(repo: Repository, forge: Forge) -> str:
    return _remote(repo, forge, forge.pull.repository) or forge.clone_url


def _remote(repo: Repository, forge: Forge, repository: str | None) -> str | None:
    return next(iter(forge.remotes_of(repo, repository or "")), None)


def is_checked_out(repo: Repository, forge: Forge) -> bool:
    branch, request = repo.head.branch, forge.request
    if branch is None:
        return False
    return repo.setting(f"branch.{branch}.merge") == forge.head_ref or (
        request.head_branch in pushed_names(repo, branch)
        and (
            request.head == repo.head.commit
            or forge.remotes_of(repo, request.head_repository or "") != []
        )
    )


def pushed_names(repo: Repository, branch: str) -> list[str]:
    """A branch's own name, then its upstream's, unless it is merely stacked on that one."""
    upstream = (repo.setting(f"branch.{branch}.merge") or "").removeprefix("refs/heads/")
    is_pushed_as_itself = any(name == branch for _, name, _ in repo.remote_branches)
    is_another = upstream in ("", repo.default_branch, *repo.head.branches)
    return [branch] if is_pushed_as_itself or is_another else [branch, upstream]


def switch(repo: Repository, forge: Forge) -> bool:
    """False: the branch has diverged from the pull request, and was left as it is."""
    if (result := fetch_head(repo, forge)).returncode:
        raise RemoteError(
            "remote_unreachable",
            f"could not fetch the pull request's code: {complaint(result)}",
            "Check your access with `git fetch`.",
        )
    # A stranger's branch may be called `main`, or like one of ours.
    remote = _remote(repo, forge, forge.request.head_repository)
    branch = forge.request.head_branch if remote else forge.pull.name
    if is_checked_out(repo, forge) and repo.head.branch:
        branch = repo.head.branch
    is_new = branch not in repo.head.branches
    is_current = switching.switch_forward(repo, branch, repo.commit(fetched_ref(forge)))
    if is_new:
        merge = f"refs/heads/{branch}" if remote else forge.head_ref
        repo.configure(f"branch.{branch}.remote", remote or _base_source(repo, forge))
        repo.configure(f"branch.{branch}.merge", merge)
    return is_current


def note_merge(repo: Repository, forge: Forge) -> None:
    """For the guard, which reads git's configuration and no events."""
    branch, request, head = repo.head.branch, forge.request, forge.request.head
    if branch is None or not is_checked_out(repo, forge):
        return
    with suppress(RepositoryError):
        if request.state == "open" and repo.setting(f"branch.{branch}.reviewmerged"):
            repo.configure("--unset", f"branch.{branch}.reviewMerged")
        elif request.state == "merged" and repo.is_ancestor(head, "HEAD"):
            # A new branch may have the name of a merged one, and begin after its merge.
            birth = reflog.birth_of(repo, branch) or head
            if birth == head or not repo.is_ancestor(head, birth):
                repo.configure(f"branch.{branch}.reviewMerged", request.url)

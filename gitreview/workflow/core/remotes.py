"""Choose a remote."""

from contextlib import suppress

from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound


def choose(repo: Repository, given: str | None, *, pushing: bool = False) -> str:
    """The remote that was named, else the one that git itself would use."""
    remotes, branch = repo.remotes, repo.head.branch
    if given is not None:
        if given in remotes:
            return given
        raise NotFound(
            "unknown_remote",
            f"there is no remote '{given}'",
            "See `git remote -v`, or add one with `git remote add NAME URL`.",
        )
    keys = [f"branch.{branch}.pushremote", "remote.pushdefault"] if pushing else []
    preferred = [*map(repo.setting, [*keys, f"branch.{branch}.remote"]), "origin"]
    if len(remotes) == 1:
        preferred += remotes
    if remote := next((name for name in preferred if name in remotes), None):
        return remote
    if remotes:
        raise NotFound(
            "unknown_remote", "there are several remotes", f"Name one of: {', '.join(remotes)}."
        )
    raise NotFound(
        "no_remote", "this repository has no remote", "Add one with `git remote add origin URL`."
    )


def usual(repo: Repository) -> str | None:
    """For a command that can do without one."""
    with suppress(NotFound):
        return choose(repo, None)
    return None

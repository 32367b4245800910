"""Choose a remote."""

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


def home(repo: Repository) -> str | None:
    """The team's remote, where work lands. The current branch may track someone's fork."""
    found = next((name for name in repo.remotes if is_home(repo, name)), None)
    return found or (choose(repo, None) if repo.remotes else None)


def is_home(repo: Repository, remote: str) -> bool:
    if repo.remotes == [remote]:
        return True
    tracked = repo.setting(f"branch.{repo.default_branch}.remote")
    return remote == (tracked if tracked in repo.remotes else "origin")

"""Find a pull request from a URL, a number or the current branch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitreview.forge import branches
from gitreview.forge.github import api, hosts
from gitreview.forge.github.api import GitHubPull
from gitreview.forge.github.client import Client
from gitreview.forge.github.remotes import FLAGS, HOST, REPOSITORY, on_github
from gitreview.forge.protocol import Notify, Rejected
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput, NotFound
from gitreview.model.events import Pull
from gitreview.model.state import ReviewState

_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_PULL_URL = re.compile(rf"(?:https?://)?{HOST}/{REPOSITORY}/pull/{_NUMBER}(?:[/?#].*)?", FLAGS)
_SHORT = re.compile(rf"{REPOSITORY}#{_NUMBER}", FLAGS)
_BARE = re.compile(rf"#?{_NUMBER}", FLAGS)


def named_pull(text: str) -> Pull | None:
    """The pull request that a URL or OWNER/REPO#N names without any help from a checkout."""
    if match := _PULL_URL.fullmatch(text.strip()):
        return Pull(hosts.normal(match["host"]), match["repository"], int(match["number"]))
    if match := _SHORT.fullmatch(text.strip()):
        return Pull(hosts.default_host(), match["repository"], int(match["number"]))
    return None


@contextmanager
def connect(pull: Pull, notify: Notify) -> Iterator[GitHubPull]:
    with Client(pull.host, notify) as client:
        yield GitHubPull(client, pull)


@contextmanager
def find(
    repo: Repository, given: str | Pull | None, review: ReviewState | None, notify: Notify
) -> Iterator[GitHubPull]:
    """Connect to the pull request that the user means. `review` is the active one."""
    if pull := named_pull(given) if isinstance(given, str) else given:
        with connect(pull, notify) as found:
            yield found
        return
    match = _BARE.fullmatch(given.strip()) if isinstance(given, str) else None
    if given is not None and match is None:
        raise InvalidInput(
            "bad_pull_request", f"'{given}' is no pull request", "Give its number or its URL."
        )
    remotes = on_github(repo)
    if not remotes:
        raise NotFound(
            "no_pull_request", "no remote is on GitHub", "Give the pull request's URL instead."
        )
    host = remotes[0].host
    with Client(host, notify) as client:
        # A link may come from another clone, so it never chooses the host that gets a token.
        linked = review.pull if review and review.pull and review.pull.host == host else None
        if linked and not _SHORT.fullmatch(f"{linked.repository}#1"):
            linked = None
        homes = [remote.repository for remote in remotes if remote.host == host]
        if match:
            yield _by_number(client, int(match["number"]), homes, linked)
        elif linked and review and review.phase == "open":
            yield GitHubPull(client, linked)
        else:
            yield GitHubPull(client, _by_branch(client, repo, homes, linked))


def _with_parents(client: Client, homes: list[str]) -> Iterator[str]:
    """A fork's pull requests are in its parent, which need not be a remote."""
    yield from homes
    parents = (api.parent_of(client, home) for home in homes)
    yield from (parent for parent in parents if parent and parent not in homes)


def _by_number(client: Client, number: int, homes: list[str], linked: Pull | None) -> GitHubPull:
    if linked and linked.number == number:
        return GitHubPull(client, linked)
    for home in _with_parents(client, homes):
        try:
            return GitHubPull(client, Pull(client.host, home, number))
        except Rejected as error:
            if error.code != "github_not_found":
                raise
    raise NotFound(
        "no_pull_request",
        f"there is no pull request {number} in {', '.join(homes)}",
        "Check the number, and that the token may read the repository.",
    )


def _by_branch(client: Client, repo: Repository, homes: list[str], ended: Pull | None) -> Pull:
    branch = repo.head.branch
    if branch is None and ended is None:
        raise NotFound("no_pull_request", "HEAD is on no branch", "Give a number or a URL.")
    owners = {home.partition("/")[0].lower() for home in homes}
    for home in _with_parents(client, homes) if branch else ():
        for name in branches.pushed_names(repo, branch or ""):
            with suppress(Rejected):
                found = api.open_pulls(client, home, name)
                # Branch names repeat across forks, so the branch must be in one of our remotes.
                if ours := [number for number, owner in found if owner.lower() in owners]:
                    return Pull(client.host, home, max(ours))
    if ended:
        return ended
    raise NotFound(
        "no_pull_request",
        f"branch '{branch}' has no open pull request in {', '.join(homes)}",
        "Open one, or give a number or a URL.",
    )

"""Find a pull request from a URL, a number, the current branch or the running workflow."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from gitreview.forge import branches
from gitreview.forge.github import api, hosts, remotes
from gitreview.forge.github.api import GitHubPull
from gitreview.forge.github.client import Client
from gitreview.forge.github.remotes import FLAGS, REPOSITORY
from gitreview.forge.protocol import Notify, Rejected
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput, NotFound, RemoteError
from gitreview.model.events import Pull
from gitreview.model.state import ReviewState

_HOST = r"(?P<host>[a-z0-9][a-z0-9.-]*(?::\d{1,5})?)"
_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_PULL_URL = re.compile(rf"(?:https?://)?{_HOST}/{REPOSITORY}/pull/{_NUMBER}(?:[/?#].*)?", FLAGS)
_SHORT = re.compile(rf"{REPOSITORY}#{_NUMBER}", FLAGS)
_BARE = re.compile(rf"#?{_NUMBER}", FLAGS)
_PULL_REF = re.compile(rf"refs/pull/{_NUMBER}/(?:merge|head)", FLAGS)


def named_pull(text: str) -> Pull | None:
    """The pull request that a URL or OWNER/REPO#N names without any help from a checkout."""
    if match := _PULL_URL.fullmatch(text.strip()):
        return Pull(hosts.normal(match["host"]), match["repository"], int(match["number"]))
    if match := _SHORT.fullmatch(text.strip()):
        return Pull(hosts.default_host(), match["repository"], int(match["number"]))
    return None


@contextmanager
def connect(pull: Pull, notify: Notify, *, is_typed: bool = False) -> Iterator[GitHubPull]:
    with Client(pull.host, notify, is_typed=is_typed) as client:
        yield GitHubPull(client, pull.repository, pull.number)


@contextmanager
def find(
    repo: Repository, given: str | Pull | None, review: ReviewState | None, notify: Notify
) -> Iterator[GitHubPull]:
    """Connect to the pull request that the user means. `review` is the active one."""
    if pull := named_pull(given) if isinstance(given, str) else given:
        with connect(pull, notify, is_typed=isinstance(given, str)) as found:
            yield found
        return
    match = _BARE.fullmatch(given.strip()) if isinstance(given, str) else None
    if given is not None and match is None:
        raise InvalidInput(
            "bad_pull_request", f"'{given}' is no pull request", "Give its number or its URL."
        )
    candidates = remotes.on_github(repo)
    with first_client(candidates, notify) as client:
        # A link may come from another clone, so it never chooses the host that gets a token.
        linked = review.pull if review else None
        if linked and not (
            linked.host == client.host and _SHORT.fullmatch(f"{linked.repository}#1")
        ):
            linked = None
        on_host = (r for r in candidates if hosts.name_of(r.address) == client.host)
        homes = list(dict.fromkeys(remote.repository for remote in on_host))
        if match:
            yield _by_number(client, int(match["number"]), homes, linked)
        elif linked and review and review.phase == "open":
            yield GitHubPull(client, linked.repository, linked.number)
        else:
            yield _of_head(client, repo, homes, linked)


def first_client(candidates: list[remotes.Remote], notify: Notify) -> Client:
    """The first remote may be on another kind of forge, which has no token here."""
    failure = None
    for address in dict.fromkeys(remote.address for remote in candidates):
        try:
            return Client(address, notify)
        except RemoteError as error:
            failure = failure or error
    hint = "Give the pull request's URL instead."
    raise failure or NotFound("no_pull_request", "no remote is on GitHub", hint)


def _with_parents(client: Client, homes: list[str]) -> Iterator[str]:
    """A fork's pull requests are in its parent, which need not be a remote."""
    yield from homes
    parents = (api.parent_of(client, home) for home in homes)
    yield from (parent for parent in parents if parent and parent not in homes)


def _by_number(client: Client, number: int, homes: list[str], linked: Pull | None) -> GitHubPull:
    if linked and linked.number == number:
        return GitHubPull(client, linked.repository, number)
    for home in _with_parents(client, homes):
        try:
            return GitHubPull(client, home, number)
        except Rejected as error:
            if error.code != "github_not_found":
                raise
    raise NotFound(
        "no_pull_request",
        f"there is no pull request {number} in {', '.join(homes)}",
        "Check the number, and that the token may read the repository.",
    )


def _of_head(client: Client, repo: Repository, homes: list[str], ended: Pull | None) -> GitHubPull:
    if repo.head.branch is None and (found := _of_workflow(client, homes)):
        return found
    names = branches.pushed_names(repo, repo.head.branch) if repo.head.branch else []
    refusals: dict[str, Rejected] = {}
    owners = {home.partition("/")[0].lower() for home in homes}
    for home in _with_parents(client, homes) if names else ():
        try:
            for name in names:
                # Branch names repeat across forks, so the branch must be in one of our remotes.
                pulls = api.open_pulls(client, home, name)
                if ours := [number for number, owner in pulls if owner.lower() in owners]:
                    return GitHubPull(client, home, max(ours))
        except Rejected as error:
            refusals[home] = error
    for refusal in refusals.values():
        # One remote among several may be a fork that has been deleted.
        if refusal.code != "github_not_found" or refusals.keys() >= set(homes):
            raise refusal
    if ended:
        return GitHubPull(client, ended.repository, ended.number)
    if not names:
        raise NotFound("no_pull_request", "HEAD is on no branch", "Give a number or a URL.")
    searched = ", ".join(home for home in homes if home not in refusals)
    unseen = f"; the token finds no {', '.join(refusals)}" if refusals else ""
    raise NotFound(
        "no_pull_request",
        f"branch '{names[0]}' has no open pull request in {searched}{unseen}",
        "Open one, or give a number or a URL.",
    )


def _of_workflow(client: Client, homes: list[str]) -> GitHubPull | None:
    """The pull request that GitHub Actions runs for, unless this is another project's checkout."""
    match = _PULL_REF.fullmatch(os.environ.get("GITHUB_REF", ""))
    if match is None or hosts.workflow_server() not in ("", client.address):
        return None
    if not (wanted := os.environ.get("GITHUB_REPOSITORY", "").lower()):
        return _by_number(client, int(match["number"]), homes, None)
    home = next((home for home in _with_parents(client, homes) if home.lower() == wanted), None)
    return GitHubPull(client, home, int(match["number"])) if home else None

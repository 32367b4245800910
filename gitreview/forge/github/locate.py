"""Connect to GitHub, by a pull request's URL or by the clone's remotes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from gitreview.forge.github import hosts, remotes
from gitreview.forge.github.api import GitHubPull
from gitreview.forge.github.client import Client
from gitreview.forge.github.host import GitHub
from gitreview.forge.github.remotes import FLAGS, REPOSITORY
from gitreview.forge.hosting import locating
from gitreview.forge.hosting.locating import NUMBER
from gitreview.forge.hosting.remotes import Remote
from gitreview.forge.protocol import Notify
from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound, RemoteError
from gitreview.model.events import Pull
from gitreview.model.state import ReviewState

_HOST = r"(?P<host>[a-z0-9][a-z0-9.-]*(?::\d{1,5})?)"
_PULL_URL = re.compile(rf"(?:https?://)?{_HOST}/{REPOSITORY}/pull/{NUMBER}(?:[/?#].*)?", FLAGS)
SHORT = re.compile(rf"{REPOSITORY}#{NUMBER}", FLAGS)


def named_pull(text: str) -> Pull | None:
    """The pull request that a URL or OWNER/REPO#N names without any help from a checkout."""
    if match := _PULL_URL.fullmatch(text.strip()):
        return Pull(hosts.normal(match["host"]), match["repository"], int(match["number"]))
    if match := SHORT.fullmatch(text.strip()):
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
    number = locating.typed_number(given) if isinstance(given, str) else None
    with host_of(remotes.on_github(repo), notify) as (host, on_host):
        homes = list(dict.fromkeys(remote.repository for remote in on_host))
        yield locating.find(host, repo, homes, number, review)


@contextmanager
def host_of(candidates: list[Remote], notify: Notify) -> Iterator[tuple[GitHub, list[Remote]]]:
    with first_client(candidates, notify) as client:
        yield GitHub(client), [r for r in candidates if hosts.name_of(r.address) == client.host]


def first_client(candidates: list[Remote], notify: Notify) -> Client:
    """The first remote may be on another kind of forge, which has no token here."""
    failure = None
    for address in dict.fromkeys(remote.address for remote in candidates):
        try:
            return Client(address, notify)
        except RemoteError as error:
            failure = failure or error
    hint = "Give the pull request's URL instead."
    raise failure or NotFound("no_pull_request", "no remote is on GitHub", hint)

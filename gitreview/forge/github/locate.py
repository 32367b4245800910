"""Find a pull request from a URL, a number or the current branch."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from gitreview.forge.github import api, hosts, wire
from gitreview.forge.github.api import PullApi
from gitreview.forge.github.client import Client, Notify, Rejected
from gitreview.git import remote as network
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput, NotFound
from gitreview.model.events import Pull
from gitreview.model.state import ReviewState

_HOST = r"(?P<host>[a-z0-9][a-z0-9.-]*)"
_REPOSITORY = r"(?P<repository>[a-z0-9_][\w.-]*/(?!\.\.?(?:[/#]|$))[\w.-]+?)"
_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_FLAGS = re.IGNORECASE | re.ASCII
_PULL_URL = re.compile(rf"(?:https?://)?{_HOST}/{_REPOSITORY}/pull/{_NUMBER}(?:[/?#].*)?", _FLAGS)
_SHORT = re.compile(rf"{_REPOSITORY}#{_NUMBER}", _FLAGS)
_BARE = re.compile(rf"#?{_NUMBER}", _FLAGS)
_REMOTE_URL = re.compile(
    rf"(?:[a-z+]+://)?(?:[^@/]+@)?{_HOST}(?::\d+/|:/?|/){_REPOSITORY}(?:\.git)?/?", _FLAGS
)


class Remote(NamedTuple):
    name: str
    host: str
    repository: str


def is_repository_name(text: str) -> bool:
    return _SHORT.fullmatch(f"{text}#1") is not None


def named_pull(text: str) -> Pull | None:
    """The pull request that a URL or OWNER/REPO#N names without any help from a checkout."""
    if match := _PULL_URL.fullmatch(text.strip()):
        return Pull(hosts.normal(match["host"]), match["repository"], int(match["number"]))
    if match := _SHORT.fullmatch(text.strip()):
        return Pull(hosts.default_host(), match["repository"], int(match["number"]))
    return None


def github_remotes(repo: Repository) -> list[Remote]:
    """The remotes that may be on GitHub, the likeliest home of pull requests first."""
    found = [
        Remote(name, hosts.normal(match["host"]), match["repository"])
        for name in repo.remotes
        for url in network.urls(repo, name)
        if (match := _REMOTE_URL.fullmatch(url)) and "." in match["host"]
    ]
    known = [r for r in found if hosts.is_cloud(r.host) or r.host == hosts.default_host()]

    def rank(remote: Remote) -> tuple[bool, bool, bool]:
        is_ghs_default = repo.setting(f"remote.{remote.name}.gh-resolved") == "base"
        return not is_ghs_default, remote.name != "upstream", remote.name != "origin"

    return sorted(dict.fromkeys(known or found), key=rank)


def remote_for(repo: Repository, host: str, *names: str) -> str | None:
    wanted = {(host, name.lower()) for name in names}
    remotes = github_remotes(repo)
    return next((r.name for r in remotes if (r.host, r.repository.lower()) in wanted), None)


@contextmanager
def connect(pull: Pull, notify: Notify) -> Iterator[PullApi]:
    with Client(pull.host, notify) as client:
        yield PullApi(client, pull)


@contextmanager
def find(
    repo: Repository, given: str | None, review: ReviewState | None, notify: Notify
) -> Iterator[PullApi]:
    """Connect to the pull request that the user means. `review` is the active one."""
    if given is not None and (pull := named_pull(given)):
        with connect(pull, notify) as found:
            yield found
        return
    match = _BARE.fullmatch(given.strip()) if given is not None else None
    if given is not None and match is None:
        raise InvalidInput(
            "bad_pull_request", f"'{given}' is no pull request", "Give its number or its URL."
        )
    remotes = github_remotes(repo)
    if not remotes:
        raise NotFound(
            "no_pull_request", "no remote is on GitHub", "Give the pull request's URL instead."
        )
    host = remotes[0].host
    with ExitStack() as stack:
        client = stack.enter_context(Client(host, notify))
        # A link may come from another clone, so it never chooses the host that gets a token.
        linked = review.pull if review and review.pull and review.pull.host == host else None
        if linked and not is_repository_name(linked.repository):
            linked = None
        homes = [remote.repository for remote in remotes if remote.host == host]
        if match:
            yield _by_number(client, int(match["number"]), homes, linked)
        elif linked and review and review.phase == "open":
            yield PullApi(client, linked)
        else:
            yield PullApi(client, _by_branch(client, repo, homes, linked))


def is_checked_out(repo: Repository, found: PullApi) -> bool:
    """Whether the current branch is this pull request's."""
    branch, request = repo.head.branch, found.request
    if branch is None:
        return False
    if repo.setting(f"branch.{branch}.merge") == f"refs/pull/{found.pull.number}/head":
        return True
    return request.head_ref_name in _pushed_names(repo, branch) and (
        head_remote(repo, found) is not None or request.head_ref_oid == repo.head.commit
    )


def head_remote(repo: Repository, found: PullApi) -> str | None:
    """Our remote for the repository that holds the pull request's branch."""
    head: wire.Repository | None = found.request.head_repository
    if head is None:
        return None
    names = [head.name_with_owner]
    if head.name_with_owner == found.pull.repository:
        names.append(found.asked.repository)
    return remote_for(repo, found.pull.host, *names)


def _pushed_names(repo: Repository, branch: str) -> list[str]:
    """A branch's own name, then its upstream's, unless it is merely stacked on that one."""
    upstream = (repo.setting(f"branch.{branch}.merge") or "").removeprefix("refs/heads/")
    is_pushed_as_itself = any(name == branch for _, name, _ in repo.remote_branches)
    is_another = upstream in ("", repo.default_branch, *repo.head.branches)
    return [branch] if is_pushed_as_itself or is_another else [branch, upstream]


def _with_parents(client: Client, homes: list[str]) -> Iterator[str]:
    """A fork's pull requests are in its parent, which need not be a remote."""
    yield from homes
    parents = (api.parent_of(client, home) for home in homes)
    yield from (parent for parent in parents if parent and parent not in homes)


def _by_number(client: Client, number: int, homes: list[str], linked: Pull | None) -> PullApi:
    if linked and linked.number == number:
        return PullApi(client, linked)
    for home in _with_parents(client, homes):
        try:
            return PullApi(client, Pull(client.host, home, number))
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
        for name in _pushed_names(repo, branch or ""):
            found: list[tuple[int, str]] = []
            with suppress(Rejected):
                found += api.open_pulls(client, home, name)
            # Branch names repeat across forks, so the branch must be in one of our remotes.
            if ours := [number for number, owner in found if owner.lower() in owners]:
                return Pull(client.host, home, max(ours))
            if found and home in homes and (moved := _moved(client, home, found)):
                return moved
    if ended:
        return ended
    raise NotFound(
        "no_pull_request",
        f"branch '{branch}' has no open pull request in {', '.join(homes)}",
        "Open one, or give a number or a URL.",
    )


def _moved(client: Client, home: str, found: list[tuple[int, str]]) -> Pull | None:
    """The branch's pull request, if the repository has a new owner since the remote was added."""
    present = PullApi(client, Pull(client.host, home, found[0][0])).pull.repository
    numbers = [number for number, owner in found if present.lower().startswith(f"{owner.lower()}/")]
    is_moved = present.lower() != home.lower()
    return Pull(client.host, home, max(numbers)) if numbers and is_moved else None

"""Find a pull request on a host from a number, the current branch or the running CI job."""

import re
from collections.abc import Iterator, Sequence

from gitreview.forge import branches
from gitreview.forge.hosting.sites import REPOSITORY
from gitreview.forge.protocol import F, Host, Missing, Rejected
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput, NotFound
from gitreview.model.events import Pull
from gitreview.model.state import ReviewState

NUMBER = r"(?P<number>[1-9][0-9]{0,8})"


def typed_number(given: str | None) -> int | None:
    if given is None:
        return None
    if match := re.fullmatch(rf"[#!]?{NUMBER}", given.strip()):
        return int(match["number"])
    raise InvalidInput(
        "bad_pull_request", f"'{given}' is no pull request", "Give its number or its URL."
    )


def find(
    host: Host[F],
    repo: Repository,
    homes: Sequence[str],
    number: int | None,
    review: ReviewState | None,
) -> F:
    """`homes` are the repositories of the remotes on this host. `review` is the active one."""
    # A link may come from another clone, so it never chooses the host that gets a token.
    linked = review.pull if review else None
    if linked and not (linked.host == host.host and REPOSITORY.fullmatch(linked.repository)):
        linked = None
    if number is not None:
        return _by_number(host, number, homes, linked)
    if linked and review and review.phase == "open":
        return host.pull(linked.repository, linked.number)
    if repo.head.branch is None and (found := _of_job(host, homes)):
        return found
    return _of_branch(host, repo, homes, linked)


def _with_parents(host: Host[F], homes: Sequence[str]) -> Iterator[str]:
    """A fork's pull requests are in its parent, which need not be a remote."""
    yield from homes
    for home in homes:
        try:
            parent = host.parent_of(home)
        except Missing:
            continue
        if parent and parent not in homes:
            yield parent


def _by_number(host: Host[F], number: int, homes: Sequence[str], linked: Pull | None) -> F:
    if linked and linked.number == number:
        return host.pull(linked.repository, number)
    hint = ""
    for home in _with_parents(host, homes):
        try:
            return host.pull(home, number)
        except Missing as error:
            hint = error.hint
    raise NotFound("no_pull_request", _no_such(number, *homes), hint)


def named(host: Host[F], repository: str, number: int) -> F:
    """A forge's own words for what it does not find may be "not found", or "GetUserByName"."""
    try:
        return host.pull(repository, number)
    except Missing as error:
        raise Missing(error.code, _no_such(number, repository), error.hint) from None


def _no_such(number: int, *repositories: str) -> str:
    return f"there is no pull request {number} in {', '.join(repositories)}"


def _of_branch(host: Host[F], repo: Repository, homes: Sequence[str], ended: Pull | None) -> F:
    names = branches.pushed_names(repo, repo.head.branch) if repo.head.branch else []
    refusals: dict[str, Rejected] = {}
    for home in _with_parents(host, homes) if names else ():
        try:
            for name in names:
                # Branch names repeat across forks, so the branch must be in one of our remotes.
                if ours := host.open_pulls(home, name, homes):
                    return host.pull(home, max(ours))
        except Rejected as error:
            refusals[home] = error
    for refusal in refusals.values():
        # One remote among several may be a fork that has been deleted.
        if not isinstance(refusal, Missing) or refusals.keys() >= set(homes):
            raise refusal
    if ended:
        return host.pull(ended.repository, ended.number)
    if not names:
        raise NotFound("no_pull_request", "HEAD is on no branch", "Give a number or a URL.")
    searched = ", ".join(home for home in homes if home not in refusals)
    unseen = f"; the token finds no {', '.join(refusals)}" if refusals else ""
    raise NotFound(
        "no_pull_request",
        f"branch '{names[0]}' has no open pull request in {searched}{unseen}",
        "Open one with `git review pr create`, or give a number or a URL.",
    )


def _of_job(host: Host[F], homes: Sequence[str]) -> F | None:
    """The pull request that a CI job runs for, unless this is another project's checkout."""
    wanted, ref = host.job()
    if (match := re.fullmatch(rf"refs/[a-z-]+/{NUMBER}/(?:merge|head|train)", ref)) is None:
        return None
    if not wanted:
        return _by_number(host, int(match["number"]), homes, None)
    home = next((h for h in _with_parents(host, homes) if h.lower() == wanted.lower()), None)
    return host.pull(home, int(match["number"])) if home else None

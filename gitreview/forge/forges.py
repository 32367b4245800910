"""Choose the forge that a pull request is on. No other module of the engine knows of one."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from gitreview.forge.gitea.host import Gitea
from gitreview.forge.github import hosts, locate
from gitreview.forge.github.remotes import on_github
from gitreview.forge.gitlab.host import GitLab
from gitreview.forge.hosting import locating, sites, tokens
from gitreview.forge.hosting.remotes import Remote, ranked_urls
from gitreview.forge.hosting.sites import Site
from gitreview.forge.protocol import Forge, Host, Notify
from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound, ReviewError
from gitreview.model.events import Pull
from gitreview.model.state import ReviewState
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context

T = TypeVar("T")
Connection = AbstractContextManager[tuple[Host[Forge], list[Remote]]]
"""A host, and the clone's remotes on it."""

_SHORT = re.compile(rf"(?P<repository>[^\s:#!]+)[#!]{locating.NUMBER}")
_TRY_THE_NEXT = ("no_token", "bad_token", "no_pull_request")
_CHOOSE = "To say which kind of forge a host is, run `git config review.forge github|gitea|gitlab`"


@contextmanager
def find(ctx: Context, given: str | Pull | None, notify: Notify) -> Iterator[Forge]:
    """The pull request that the user names, or else that of the active review or the branch."""
    repo, review = ctx.repo, _review(ctx)
    if isinstance(given, str) and (named := _named_elsewhere(repo, given)):
        site, repository, number = named
        remotes, is_main = [Remote(None, site.address, repository)], _is_main(site, repo)
        with _connect(site, remotes, notify, is_main=is_main) as (host, _):
            yield locating.named(host, repository, number)
    elif isinstance(given, Pull) or (given and _is_named_on_github(given)):
        with locate.find(repo, given, review, notify) as forge:
            yield forge
    else:
        wanted = locating.typed_number(given)

        def look(host: Host[Forge], remotes: list[Remote]) -> Forge:
            homes = list(dict.fromkeys(remote.repository for remote in remotes))
            return locating.find(host, repo, homes, wanted, review)

        with on_first_host(repo, review, look, notify) as found:
            yield found


def find_on_github(
    ctx: Context, given: str | None, notify: Notify
) -> AbstractContextManager[Forge]:
    return locate.find(ctx.repo, given, _review(ctx), notify)


@contextmanager
def on_first_host(
    repo: Repository,
    review: ReviewState,
    use: Callable[[Host[Forge], list[Remote]], T],
    notify: Notify,
) -> Iterator[T]:
    """What `use` makes of the first forge that has a token and what it looks for.

    Another may be a mirror.
    """
    failures: list[ReviewError] = []
    for connect in _connections(repo, review, notify):
        with ExitStack() as stack:
            try:
                found = use(*stack.enter_context(connect()))
            except ReviewError as error:
                if error.code not in _TRY_THE_NEXT:
                    raise
                failures.append(error)
                continue
            yield found
            return
    raise next((error for error in failures if error.code != "no_token"), failures[0])


def _review(ctx: Context) -> ReviewState:
    review, branch = active.active(ctx), ctx.repo.head.branch
    if branch and ctx.chosen is None and not review.created:
        # Threads are still answered after the merge, when the branch may have gone on.
        return active.last_of_branch(ctx, branch) or review
    return review


def _is_named_on_github(text: str) -> bool:
    pull = locate.named_pull(text)
    return pull is not None and sites.kind_of(pull.host) in (None, "github")


def _named_elsewhere(repo: Repository, text: str) -> tuple[Site, str, int] | None:
    """OWNER/REPO#N is on GitHub, unless it names a remote that is on another forge alone."""
    if (url := sites.named_pull(text)) or (short := _SHORT.fullmatch(text.strip())) is None:
        return url

    def has_it(remotes: list[Remote]) -> bool:
        return any(r.repository.lower() == short["repository"].lower() for r in remotes)

    site = next((site for site, rows in _other_sites(repo).items() if has_it(rows)), None)
    if site is None or (locate.named_pull(text) and has_it(on_github(repo))):
        return None
    return site, short["repository"], int(short["number"])


def _other_sites(repo: Repository) -> dict[Site, list[Remote]]:
    """`review.forge` does not speak for a host that is named as an Enterprise Server."""
    named = {hosts.name_of(each) for each in hosts.configured() if each != hosts.workflow_server()}
    found = sites.of_remotes(repo).items()
    return {s: remotes for s, remotes in found if sites.kind_of(s.address) or s.host not in named}


def _is_main(site: Site, repo: Repository) -> bool:
    """Among servers that take the same variables: that of `origin`, or else the first."""
    all_sites = _other_sites(repo)
    alike = [each for each in all_sites if (each.kind == "gitlab") == (site.kind == "gitlab")]
    of_origin = (each for each in alike if any(r.name == "origin" for r in all_sites[each]))
    main = next(of_origin, alike[0] if alike else site)
    # A typed URL may tell the port that an SSH remote cannot.
    return main.address == site.address or (site not in alike and main.host == site.host)


def _connections(
    repo: Repository, review: ReviewState, notify: Notify
) -> list[Callable[[], Connection]]:
    """The review's own forge first, then the kind that is set, then by the order of the remotes."""
    others, github = _other_sites(repo), on_github(repo)
    to_github = partial(_connect_to_github, github, notify)
    if not others:
        return [to_github]
    names, preferred = list(ranked_urls(repo).values()), sites.default_kind()

    def rank(kind: str, remotes: list[Remote]) -> tuple[bool, bool, int]:
        is_linked = review.pull and review.pull.host in (hosts.name_of(r.address) for r in remotes)
        return not is_linked, kind != preferred, names.index(remotes[0].name)

    found: list[tuple[tuple[bool, bool, int], Callable[[], Connection]]] = [
        (
            rank(site.kind, remotes),
            partial(_connect, site, remotes, notify, is_main=_is_main(site, repo)),
        )
        for site, remotes in others.items()
    ]
    found += [(rank("github", github), to_github)] if github else []
    found.sort(key=lambda pair: pair[0])
    # What was written for one forge's pull request is never offered to another.
    linked = [connect for (is_other, _, _), connect in found if not is_other]
    return linked or [connect for _, connect in found]


@contextmanager
def _connect(
    site: Site, remotes: list[Remote], notify: Notify, *, is_main: bool
) -> Iterator[tuple[Host[Forge], list[Remote]]]:
    token = tokens.token_for(site, remotes[0].repository, is_main=is_main)
    host = (GitLab if site.kind == "gitlab" else Gitea)(site, token, notify)
    with host.client:
        yield host, remotes


@contextmanager
def _connect_to_github(
    remotes: list[Remote], notify: Notify
) -> Iterator[tuple[Host[Forge], list[Remote]]]:
    if not remotes:
        hint = f"Add one, or give the pull request's URL. {_CHOOSE}."
        raise NotFound("no_pull_request", "no remote is on a known forge", hint)
    with ExitStack() as stack:
        try:
            found = stack.enter_context(locate.host_of(remotes, notify))
        except ReviewError as error:
            if any(hosts.is_cloud(r.address) or hosts.is_named(r.address) for r in remotes):
                raise
            message, hint = error.message, f"{error.hint} {_CHOOSE}."
            if error.code == "no_token":
                message = f"{remotes[0].address} is no known forge, and {message}"
                hint = f"{_CHOOSE}, or give a URL. For a GitHub Enterprise Server: {error.hint}"
            raise type(error)(error.code, message, hint) from None
        yield found

"""`pr create`: open a pull request from the review's request."""

from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from typing import NamedTuple

from msgspec.structs import replace

from gitreview.forge import forges, imported_request, sending, wording
from gitreview.forge.bridge import bridge_to
from gitreview.forge.hosting.remotes import Remote
from gitreview.forge.protocol import Forge, Host, NewPull, Notify, Rejected, Uncertain
from gitreview.forge.results import Opening
from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound, Refused
from gitreview.model.state import RequestState, ReviewState
from gitreview.workflow.core import active
from gitreview.workflow.session import Session


class _Plan(NamedTuple):
    host: Host[Forge]
    new: NewPull
    existing: int | None


def create(session: Session, confirm: Callable[[Opening], bool], notify: Notify) -> Opening:
    """If the branch has an open pull request already, that one is linked and nothing is sent."""
    with ExitStack() as stack:
        with session.reading() as ctx:
            repo, review = ctx.repo, active.active(ctx)
            request = _request_of(review)
            logins = imported_request.logins_of(repo, request)
            host, new, number = stack.enter_context(
                forges.on_first_host(repo, review, lambda *at: _plan(repo, request, *at), notify)
            )
        opening = Opening(
            **new._asdict(),
            host=host.host,
            reviewers=[login for login in logins.values() if login],
            left_out=[email for email, login in logins.items() if not login],
            review=review.name,
            created=False,
            pull=None,
            warnings=[],
        )
        refusals = {}
        if number is None:
            if not confirm(opening):
                return opening
            number, opening = _open_once(host, new), replace(opening, created=True)
            refusals = _ask(host, new.repository, number, opening.reviewers)
        forge = host.pull(new.repository, number)
        bridge = stack.enter_context(bridge_to(session, lambda _: nullcontext(forge), notify))
        bridge.is_for_active_review = True
        bridge.pull()
        known = (*forge.request.reviewers, *(each.login or "" for each in bridge.snapshot.reviews))
        for login in opening.reviewers:
            if login not in map(str.lower, known):
                cause = f" ({refusals[login]})" if login in refusals else ""
                bridge.warn(f"{login} is not asked to review{cause}; do it at {forge.request.url}")
        return replace(opening, pull=bridge.report().pull, warnings=bridge.warnings)


def _request_of(review: ReviewState) -> RequestState:
    if review.pull and review.request and review.request.is_pulled and review.phase == "open":
        name = f"{review.pull.repository}#{review.pull.number}"
        hint = "Sync with it by `git review pr sync`."
        raise Refused("has_pull_request", f"review '{review.name}' is that of {name}", hint)
    if review.request is None or review.phase != "open" or review.merged:
        raise Refused(
            "no_request",
            f"review '{review.name}' has no open request",
            "Run `git review request` first. It pushes the branch, and gives the title and text.",
        )
    return review.request


def _plan(
    repo: Repository, request: RequestState, host: Host[Forge], remotes: list[Remote]
) -> _Plan:
    branch = request.branch
    holders = {remote for remote, name, _ in repo.remote_branches if name == branch}
    keys = f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote"
    names = (*filter(None, map(repo.setting, keys)), "origin", *sorted(holders))
    sources = (r for name in names if name in holders for r in remotes if r.name == name)
    if (source := next(sources, None)) is None:
        raise NotFound(
            "no_pull_request",
            f"branch '{branch}' has not been pushed to {host.host}",
            "Push it with `git review request` or `git push`.",
        )
    body = wording.cut(request.body)
    home = remotes[0].repository
    new = NewPull(home, source.repository, branch, request.target, request.title, body)
    if (number := _open_already(host, new)) is None:
        # A fork's pull request may be in its parent, which need not be a remote.
        with suppress(Rejected):
            if parent := host.parent_of(home):
                there = new._replace(repository=parent)
                if found := _open_already(host, there):
                    return _Plan(host, there, found)
    return _Plan(host, new, number)


def _open_already(host: Host[Forge], new: NewPull) -> int | None:
    return max(host.open_pulls(new.repository, new.branch, [new.source]), default=None)


def _open_once(host: Host[Forge], new: NewPull) -> int:
    try:
        return host.create(new)
    except Uncertain:
        sending.let_reads_catch_up()
        if (number := _open_already(host, new)) is None:
            raise
        return number


def _ask(host: Host[Forge], repository: str, number: int, logins: list[str]) -> dict[str, str]:
    """Returns what went wrong, by login. The pull request stands whatever happens here."""
    failures = {}
    for login in logins:
        try:
            host.ask_to_review(repository, number, login)
        except (Rejected, Uncertain) as error:
            failures[login] = error.message
    return failures

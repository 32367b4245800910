"""Say what a request or a merge will push, so that a front end can ask first."""

import copy
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from gitreview.git.process import Git
from gitreview.model import views
from gitreview.model.errors import NotFound, Refused
from gitreview.model.requests import MergeMethod
from gitreview.service import use_cases as use
from gitreview.service.service import Service


class Plan(Struct, frozen=True):
    id: str
    review: str
    """Its name."""
    branch: str
    remote: str | None
    request: views.Request | None
    """As it stands."""


def plan_request(service: Service) -> Plan:
    """What would be refused whatever is typed is refused before the typing."""
    with service.session.reading() as ctx:
        review, branch = use.requesting.subject(ctx)
        return Plan(
            review.id,
            review.name,
            branch,
            use.requesting.remote_of(ctx),
            _standing(service, review.id),
        )


def request(service: Service, plan: Plan, who: list[str], text: str) -> views.Requested:
    """Only the branch that the user agreed to is pushed. Empty text or names keep the earlier."""
    now = plan_request(service)
    if (now.review, now.branch, now.remote) != (plan.review, plan.branch, plan.remote):
        message = f"the checkout has left branch '{plan.branch}', or its review, since you began"
        raise Refused("code_changed", message, "Switch back to it, and ask again.")
    return service.request(*who, message=text.strip() or None)


def plan_merge(service: Service) -> Plan:
    with service.session.reading() as ctx:
        review, asked = use.merging.requested(ctx)
        return Plan(
            review.id,
            review.name,
            asked.branch,
            use.remotes.home(ctx.repo),
            _standing(service, review.id),
        )


def merge(service: Service, plan: Plan, method: MergeMethod | None) -> views.Merged:
    """Only into the branch that the user agreed to, which in a stack may change with a fetch."""
    if plan.remote:
        service.fetch(plan.remote)
    then, now = plan.request, plan_merge(service.on(plan.id)).request
    if then and now and then.target != now.target:
        message = f"review '{plan.review}' is now for '{now.target}', and not '{then.target}'"
        raise Refused("code_changed", message, "Nothing was merged. Merge again if you agree.")
    return service.merge(plan.id, method=method)


def home(service: Service) -> str | None:
    """The team's remote, if it is clear which that is."""
    with service.session.context() as ctx, suppress(NotFound):
        return use.remotes.home(ctx.repo)
    return None


def unattended(service: Service, warn: Callable[[str], None]) -> Service:
    """The same, but git and ssh fail rather than ask in a terminal that shows something else."""
    session = copy.copy(service.session)
    session.options = session.options._replace(warn=warn, may_prompt=False)
    session.repo = session.repo.fresh()
    git, silent = session.repo.git, {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "force"}
    session.repo.git = Git(git.folder, {"SSH_ASKPASS": "false", **git.env, **silent})
    return Service(session)


def _standing(service: Service, id: str) -> views.Request | None:
    review = service.status().review
    return review.request if review and review.id == id else None

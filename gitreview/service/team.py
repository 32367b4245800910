"""What a request or a merge will push, so that a front end can ask first, and what has not gone."""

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
from gitreview.store import queries
from gitreview.workflow.core import lookup, reviewed


class Plan(Struct, frozen=True):
    id: str
    review: str
    """Its name."""
    branch: str
    remote: str | None
    request: views.Request | None
    """As it stands."""
    target: str | None = None
    """Where the work goes unless another branch is chosen. None if one must be."""


def plan_request(service: Service) -> Plan:
    """What would be refused whatever is typed is refused before the typing."""
    with service.session.reading() as ctx:
        review, branch, target = use.requesting.subject(ctx)
        remote = use.requesting.remote_of(ctx)
        return Plan(review.id, review.name, branch, remote, _standing(service, review.id), target)


def left_out(service: Service, plan: Plan) -> list[str]:
    """The files with uncommitted work, which the request will not hold."""
    return service.session.read(use.requesting.left_out, plan.branch)


def targets(service: Service, plan: Plan) -> list[str]:
    """The branches to choose from, the usual one first. With a remote, work lands only there."""
    remote = home(service)
    with service.session.context() as ctx:
        names = ctx.repo.branches_on(remote or "") or ctx.repo.head.branches
        usual = filter(None, [plan.target, ctx.repo.default_branch])
        return [name for name in dict.fromkeys([*usual, *sorted(names)]) if name != plan.branch]


def request(
    service: Service, plan: Plan, who: list[str], text: str, target: str | None = None
) -> views.Requested:
    """Only the branch that the user agreed to is pushed. What is left empty stays as it was."""
    now = plan_request(service)
    if (now.review, now.branch, now.remote) != (plan.review, plan.branch, plan.remote):
        message = f"the checkout has left branch '{plan.branch}', or its review, since you began"
        raise Refused("code_changed", message, "Switch back to it, and ask again.")
    # To name the usual target would drop what is known of the stack below it.
    other = None if target == now.target else target
    return service.request(*who, message=text.strip() or None, target=other)


def plan_merge(service: Service) -> Plan:
    with service.session.reading() as ctx:
        review, asked = use.merging.requested(ctx)
        return Plan(
            review.id,
            review.name,
            asked.branch,
            use.remotes.home(ctx.repo),
            _standing(service, review.id),
            asked.target,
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


def is_awaited(service: Service, thread: views.Thread) -> bool:
    """Whether a teammate waits for the thread's last comment, and gets it only after a push."""
    if thread.comments[-1].private:
        return False
    with service.session.reading() as ctx:
        review = queries.load_header(ctx.store, lookup.thread(ctx, thread.id).review)
        return reviewed.is_awaited(ctx, review)


def has_unpushed(service: Service) -> bool:
    """The inbox's `unpushed` alone."""
    remote = home(service)
    with service.session.reading() as ctx:
        return remote is not None and use.exchanging.has_unpushed_requests(ctx, remote)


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

"""The inbox, and the commands that ask for, fetch, push and merge a review."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from gitreview.display import team as wording
from gitreview.display import words
from gitreview.lsp import executing, locations
from gitreview.lsp.executing import Argument, write_slowly
from gitreview.lsp.features import as_response, parsed
from gitreview.lsp.server import Server
from gitreview.model import views
from gitreview.model.requests import MergeMethod
from gitreview.service import team
from gitreview.service.service import Service
from gitreview.service.team import Plan


class _InboxQuery(Argument):
    fetch: bool = False


class _Checkout(Argument):
    name: str
    worktree: str | None = None


class _Request(Argument):
    plan: Plan
    who: list[str] = msgspec.field(default_factory=list)
    message: str = ""
    target: str | None = None


class _Merge(Argument):
    plan: Plan
    method: MergeMethod | None = None


class _Push(Argument):
    remote: str | None = None


def register(server: Server) -> None:
    def add(
        name: str, kind: type[executing.A], run: Callable[[Service, executing.A], object]
    ) -> None:
        executing.add(
            server, name, kind, lambda ls, it: write_slowly(ls, it.uri, lambda s: run(s, it))
        )

    server.feature("gitreview/inbox")(_inbox)
    add("checkout", _Checkout, lambda service, it: service.checkout(it.name, worktree=it.worktree))
    add("planRequest", Argument, _plan_request)
    add("request", _Request, _request)
    add("planMerge", Argument, _plan_merge)
    add("merge", _Merge, _merge)
    add("push", _Push, _push)


async def _inbox(ls: Server, params: object) -> object:
    with as_response():
        query = parsed(params, _InboxQuery)
        project = ls.project(locations.require(query.uri).root)
        inbox, notes = await asyncio.to_thread(project.overview.inbox, query.fetch)
    items = [_item(item, project.root) for item in inbox.items]
    return {"items": items, "notes": notes, "unpushed": inbox.unpushed}


def _item(item: views.InboxItem, root: Path) -> dict[str, Any]:
    is_here = item.worktree is not None and Path(item.worktree).resolve() == root
    return {**msgspec.to_builtins(item), "says": words.REASONS[item.reason], "here": is_here}


def _plan_request(service: Service, _: Argument) -> object:
    plan = team.plan_request(service)
    return {
        "plan": plan,
        "says": wording.pushed_by_request(plan.branch, plan.remote, team.left_out(service, plan)),
        "message": wording.message(plan.request),
        "usualReviewers": wording.usual_reviewers(plan.request),
        "targets": team.targets(service, plan),
    }


def _request(service: Service, it: _Request) -> object:
    result = team.request(service, it.plan, it.who, it.message, it.target)
    return executing.saying(result, wording.requested(result))


def _plan_merge(service: Service, _: Argument) -> object:
    plan = team.plan_merge(service)
    assert plan.request
    methods = [
        {"method": method, "label": label, "description": description}
        for method, (label, description) in wording.MERGE_METHODS.items()
    ]
    says = wording.pushed_by_merge(plan.request.target, plan.remote)
    return {"plan": plan, "says": says, "methods": methods}


def _merge(service: Service, it: _Merge) -> object:
    result = team.merge(service, it.plan, it.method)
    return executing.saying(result, wording.merged(result))


def _push(service: Service, it: _Push) -> object:
    result = service.push(it.remote)
    return executing.saying(result, wording.pushed(result))

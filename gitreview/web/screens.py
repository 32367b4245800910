"""The screens: the inbox, and a review's overview and changes."""

from typing import Any, Literal

from msgspec import Struct
from starlette.responses import RedirectResponse, Response

from gitreview.display import words
from gitreview.model.errors import ReviewError
from gitreview.model.views import Activity, Finding, Thread
from gitreview.service.browser import moments
from gitreview.service.browser.moments import Listed
from gitreview.web import replies
from gitreview.web.addresses import View
from gitreview.web.asking import Asked
from gitreview.web.drawing.sections import Choices, Section
from gitreview.web.site import Reading, warnings

_MOST_LISTED = 100
# This many rows come with the page, so that the first screen needs no second request.
_FIRST_ROWS = 60
_DEEDS = {
    "close_review": ("red", "close", "closed the review"),
    "reopen_review": ("", "history", "reopened the review"),
    "rename_review": ("", "edit", "renamed it to {}"),
    "retarget": ("", "branch", "moved its target to {}"),
    "dismiss": ("amber", "alert", "dismissed the request for changes by {}"),
}
_NO_LOOK = "This is your first look, so these are all the changes."
_STATES = {"approve": "approved", "request_changes": "changes_requested"}


class _Search(Struct):
    q: str = ""
    state: Literal["open", "closed", "all"] | None = None


class _Place(Struct):
    file: str | None = None


def inbox(asked: Asked) -> Response:
    service, wanted = asked.site.service, asked.query(_Search)
    status = service.status()
    found = [each for each in moments.listing(service) if _matches(each, wanted.q)]
    groups = {
        "open": [each for each in found if each.review.state == "open"],
        "closed": [each for each in found if each.review.state != "open"],
        "all": found,
    }
    wanted.state = wanted.state or ("all" if wanted.q else "open")
    return _screen(
        asked,
        "inbox.html",
        moments.remote_of(service),
        status.unpushed,
        items=moments.inbox(service),
        listed=groups[wanted.state],
        totals={state: len(group) for state, group in groups.items()},
        wanted=wanted,
        most=_MOST_LISTED,
        here=View(status.name).changes(),
    )


def overview(asked: Asked) -> Response:
    reading = asked.site.read(asked.view.showing().comparing(paths=(), patterns=()))
    page, status = reading.page, reading.status
    request = status.review.request if status.review else None
    may_request = status.role == "author" if request else page.in_work_tree
    return _review_screen(
        asked,
        "overview.html",
        reading,
        timeline=_timeline(reading, asked.service.log()),
        reviewers=_reviewers(reading),
        reasons=[] if page.closed else _reasons(asked, reading),
        may_request=may_request and not (page.closed or page.private),
    )


def changes(asked: Asked) -> Response:
    if "/changes/" not in asked.request.headers.get("referer", ""):
        asked.site.begin_look(asked.view)
    reading, path = asked.site.read(asked.view), asked.query(_Place).file
    if path and path not in reading.sources and path not in asked.view.opened:
        place = {name: asked.request.query_params.get(name) for name in ("file", "line", "side")}
        return RedirectResponse(reading.view.opening(path).changes(**place), 303)
    layout: Any = "split" if asked.request.cookies.get("gitreview-layout") == "split" else "unified"
    sections = [Section(reading, each, Choices(layout)) for each in reading.sources]
    drawn, room = set(), 0 if "x-refresh" in asked.request.headers else _FIRST_ROWS
    for section in sections:
        if room > 0:
            drawn.add(section.path)
            room -= section.weight
    page = reading.page
    lacking = [each for each in asked.view.opened if each not in reading.sources]
    return _review_screen(
        asked,
        "changes.html",
        reading,
        sections=sections,
        drawn=drawn,
        layout=layout,
        tree=_tree(sections),
        ordered=[(p, t) for p in (None, *reading.sources) for t in reading.threads.get(p, ())],
        neighbours=_neighbours(reading),
        notes=[
            *page.notes,
            *[_NO_LOOK] * (page.comparison.since_last and not (page.since or page.since_look)),
            *dict.fromkeys(warnings.get()),
            *(f"The repository has no file '{each}' in this version." for each in lacking),
        ],
    )


def thread(asked: Asked) -> Response:
    review, id = moments.home_of(asked.site.service, asked.request.path_params["thread"])
    return RedirectResponse(View(review).changes(thread=id), 303)


def _screen(
    asked: Asked, template: str, remote: str | None, unpushed: dict[str, int], **values: object
) -> Response:
    frame = {"site": asked.site, "stamp": asked.stamp, "unpushed": unpushed.get(remote or "", 0)}
    return replies.html(asked.request, template, remote=remote, **frame, **values)


def _review_screen(asked: Asked, template: str, reading: Reading, **values: object) -> Response:
    values |= {"reading": reading, "may_judge": asked.site.may_judge(reading.view)}
    return _screen(asked, template, reading.standing.remote, reading.status.unpushed, **values)


def _matches(listed: Listed, text: str) -> bool:
    facts = [listed.review.name, listed.branch or ""]
    if request := listed.review.request:
        facts += request.title, request.body, request.author, request.email, request.branch
        facts += (reviewer.email for reviewer in request.reviewers)
    return all(word in " ".join(facts).casefold() for word in text.casefold().split())


def _tree(sections: list[Section]) -> dict[str, Any]:
    """Folders by name and slash. One that holds only another is joined to it."""
    root: dict[str, Any] = {}
    for section in sections:
        *folders, name = section.path.split("/")
        node = root
        for folder in folders:
            node = node.setdefault(f"{folder}/", {})
        node[name] = section

    def joined(name: str, node: Any) -> tuple[str, Any]:
        if not isinstance(node, dict):
            return name, node
        inner = dict(joined(*each) for each in node.items())
        (only, child), *others = inner.items()
        return (name + only, child) if isinstance(child, dict) and not others else (name, inner)

    return dict(joined(*each) for each in root.items())


def _neighbours(reading: Reading) -> dict[str, str]:
    ids, shown = [each.id for each in reading.page.commits], reading.page.commit
    if shown is None or shown.id not in ids:
        return {}
    places = {"Previous": ids.index(shown.id) - 1, "Next": ids.index(shown.id) + 1}
    return {label: ids[index] for label, index in places.items() if 0 <= index < len(ids)}


def _timeline(reading: Reading, log: list[Activity]) -> list[tuple[object, Any]]:
    items: list[tuple[object, Any]] = [("thread", thread) for thread in reading.page.threads]
    items += (("round", round) for round in reading.page.rounds)
    versions = 0
    for event in reversed(log):
        if event.op == "request":
            versions += 1
            deed = f"asked for another look, at version {versions}"
            items.append((("", "eye", deed if versions > 1 else "requested a review"), event))
        elif event.op == "close_review" and event.detail:
            items.append((("violet", "merge", f"recorded the merge, {event.detail[:7]}"), event))
        elif event.op in _DEEDS:
            colour, symbol, deed = _DEEDS[event.op]
            items.append(((colour, symbol, deed.format(event.detail)), event))
    return sorted(items, key=lambda item: item[1].created_at)


def _reviewers(reading: Reading) -> list[tuple[str, str, str]]:
    """The name, email and state of each who was asked, and of each other who gave a verdict."""
    review, rounds = reading.status.review, reading.page.rounds
    names = {each.email.lower(): each.author for each in rounds}
    asked = review.request.reviewers if review and review.request else []
    found = {r.email: (names.get(r.email, r.email), r.email, str(r.state)) for r in asked}
    for round in reading.status.verdicts:
        key = f"{round.agent} {round.email}" if round.agent else round.email.lower()
        state = "stale" if round.stale else _STATES.get(round.verdict, "commented")
        found.setdefault(key, (words.who(round), round.email, state))
    return list(found.values())


def _reasons(asked: Asked, reading: Reading) -> list[tuple[Finding, Thread | None]]:
    """What the gate objects to, each with the thread that it is about."""
    try:
        at = reading.page.comparison.at
        found = asked.service.check(require_approval=True, at=at).reasons
    except ReviewError as error:
        found = [Finding(error.code, "error", error.message, error.hint)]
    threads = reading.page.threads
    return [(each, next((t for t in threads if t.id in each.hint), None)) for each in found]

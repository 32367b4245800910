"""The status of a review, and what to do next."""

from collections.abc import Iterator
from shlex import quote

from gitreview.cli.render import gate, summaries, team
from gitreview.cli.render.layout import indented, joined
from gitreview.cli.terminal import paint
from gitreview.display import cells
from gitreview.display.team import drift, is_ready, on_review, stack, without_verdict
from gitreview.display.words import count
from gitreview.model import views
from gitreview.model.safety import safe

Step = tuple[str, str]
"""A command, and what it is for."""


def status(result: views.Status, is_person: bool) -> Iterator[str]:
    review = result.review
    if review is None:
        yield f"No review yet. The first comment begins one, named {paint(result.name, 'bold')}."
    else:
        traits = (each for each in summaries.traits(review) if not each.startswith("requested"))
        yield joined(f"Review {paint(review.name, 'bold')}", *traits)
        yield from indented(list(_request(result, review)))
    turns = (("author", result.waiting_on_author), ("reviewer", result.waiting_on_reviewer))
    for party, number in turns:
        if number:
            yield f"  {count(number, 'thread')} waiting on the {party}"
    if result.drafts:
        yield f"  {count(result.drafts, 'draft')} of yours"
    for round in result.verdicts:
        yield from indented(summaries.verdict(round, most=3))
    for dismissal in result.dismissals:
        yield from indented(gate.dismissal(dismissal))
    if result.gate:
        yield "The policy does not let it land yet:"
        yield from gate.reasons(result.gate)
    yield ""
    yield "Next:"
    own = _as_a_team(result, review, is_person) if review and result.role else _alone(result)
    steps = [*own, *_elsewhere(result)]
    width = max(cells.width(safe(command)) for command, _ in steps)
    for command, purpose in steps:
        typed = paint(f"git review {cells.padded(safe(command), width)}", "cyan")
        yield f"  {typed}  {safe(purpose)}"


def _request(result: views.Status, review: views.Review) -> Iterator[str]:
    if (request := review.request) is None:
        return
    yield from team.described(review, most=5)
    if result.stack:
        yield safe(stack(result.stack))
    if moved := drift(result):
        yield paint(moved, "yellow")
    silent = without_verdict(result)
    lines = zip(request.reviewers, team.reviewers(request), strict=True)
    yield from (line for reviewer, line in lines if reviewer in silent)


def _alone(result: views.Status) -> Iterator[Step]:
    if result.waiting_on_author:
        yield "list --waiting author", "read what needs fixing"
    yield from _as_a_reviewer(result)
    if not (result.waiting_on_author or result.waiting_on_reviewer):
        yield "ui", "read and comment, full screen"
        yield "diff", "read the changes"
        yield "comment PATH:LINE -m TEXT", "open a thread"


def _as_a_reviewer(result: views.Status) -> Iterator[Step]:
    if result.waiting_on_reviewer:
        yield "list --waiting reviewer", "read the answers"
    if result.addressed:
        yield "resolve --addressed", "accept the fixes"
    if result.drafts:
        yield "submit", "publish your drafts"


def _as_a_team(result: views.Status, review: views.Review, is_person: bool) -> Iterator[Step]:
    if review.state == "open" and not review.merged_as:
        if result.remote_head and review.active:
            yield f"checkout {quote(review.name)}", "get the new commits"
        steps = _of_author if result.role == "author" else _of_reviewer
        yield from ((on_review(command, review), why) for command, why in steps(result, is_person))


def _of_author(result: views.Status, is_person: bool) -> Iterator[Step]:
    if result.waiting_on_author:
        yield "list --waiting author", "read what needs fixing"
    if result.drafts:
        yield "submit", "publish your drafts"
    if is_person and is_ready(result):
        yield "merge", "merge it"
    elif result.unrequested or result.waiting_on_author:
        yield "request", "ask for another look"


def _of_reviewer(result: views.Status, is_person: bool) -> Iterator[Step]:
    yield from _as_a_reviewer(result)
    yield "ui", "read and comment, full screen"
    if result.verdicts:
        yield "diff --since-last", "read what is new"
    if is_person:
        yield "submit --approve", "or --request-changes: give your verdict"


def _elsewhere(result: views.Status) -> Iterator[Step]:
    if result.role or result.open_requests:
        yield "inbox", "see what waits on you"
    if result.review and result.review.pull and result.review.state == "open":
        command = on_review("pr sync", result.review)
        yield command, "exchange comments and verdicts with the pull request"
    for remote, events in result.unpushed.items():
        if events:
            yield f"push {remote}", f"share {count(events, 'event')}"
        elif result.review is None and not result.open_requests:
            yield f"fetch {remote}", "bring in others' reviews"
    if result.other_open_reviews and not result.role:
        yield "reviews", f"see {count(result.other_open_reviews, 'other review')} with open threads"

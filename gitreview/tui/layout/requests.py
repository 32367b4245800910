"""A review's request, and how its reviewers stand."""

import textwrap
from collections.abc import Iterator

from rich.segment import Segment

from gitreview.display import team, words
from gitreview.model import views
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.prose import prose
from gitreview.tui.layout.text import Line, dotted, say, tail


def in_brief(status: views.Status, colours: Palette, width: int) -> Line:
    if not (status.review and (request := status.review.request)):
        return []
    title = textwrap.shorten(request.title, max(width // 2, 8), placeholder="…")
    parts = [
        say(title, bold=True),
        _merged(status.review, colours),
        say("the branch has moved", colours.yellow) if team.drift(status) else None,
        say("the policy is not met", colours.yellow) if status.gate else None,
        *(_verdict(round, colours) for round in status.verdicts),
        say(f"{request.author} → {tail(request.target, width // 4)}", colours.dim),
        say(f"in a stack of {len(status.stack)}", colours.dim) if status.stack else None,
    ]
    return dotted(parts, colours)


def in_full(status: views.Status, colours: Palette, width: int) -> Iterator[Line]:
    if not (status.review and (request := status.review.request)):
        return
    yield from ([say(line, bold=True)] for line in textwrap.wrap(request.title, width))
    facts = f"{request.author}: {request.branch} → {request.target}", f"version {request.version}"
    merged = _merged(status.review, colours)
    yield dotted([*(say(fact, colours.dim) for fact in facts), merged], colours)
    if status.stack:
        yield from wrapped(team.stack(status.stack), colours, width)
    if moved := team.drift(status):
        yield [say(moved, colours.yellow)]
    if request.body:
        yield from ([], *prose(request.body, width, colours))
    if (silent := team.without_verdict(status)) or status.verdicts:
        yield []
    for round in status.verdicts:
        yield dotted(
            [_verdict(round, colours), say(words.when(round.created_at), colours.dim)], colours
        )
        summary = prose(round.body, width - 2, colours) if round.body else []
        yield from ([say("  "), *line] for line in summary)
    for each in silent:
        yield [say(f"{each.email} {words.REVIEWER_STATES[each.state]}", colours.dim)]
    for lifted in status.dismissals:
        said = f"{lifted.author} {team.dismissal(lifted)}: {lifted.body}"
        yield from wrapped(said, colours, width)
    if status.gate:
        yield from ([], [say("The policy does not let it land yet:", colours.yellow)])
        for reason in status.gate:
            yield from wrapped(f"- {reason.message}", colours, width)


def wrapped(text: str, colours: Palette, width: int) -> Iterator[Line]:
    for paragraph in text.split("\n"):
        yield from ([say(line, colours.text)] for line in textwrap.wrap(paragraph, width) or [""])


def _verdict(round: views.Round, colours: Palette) -> Segment:
    accents = {"approve": colours.green, "request_changes": colours.red}
    colour = colours.yellow if round.stale else accents.get(round.verdict, colours.text)
    return say(f"{words.who(round)} {team.verdict(round)}", colour)


def _merged(review: views.Review, colours: Palette) -> Segment | None:
    return say(f"merged as {review.merged_as[:7]}", colours.green) if review.merged_as else None

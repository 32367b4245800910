"""Requests, the inbox, merges, and what others have done."""

from collections.abc import Iterator, Sequence
from shlex import quote

from gitreview.cli.render.layout import joined
from gitreview.cli.terminal import paint
from gitreview.display import cells
from gitreview.display.team import UNPUSHED, stack
from gitreview.display.words import REASONS, REVIEWER_STATES, VERDICTS, count, when, who
from gitreview.model import views
from gitreview.model.safety import safe

_COLOURS = {
    "approved": "green",
    "ready_to_merge": "green",
    "changes_requested": "red",
    "stale": "yellow",
    "rereview": "yellow",
    "review_requested": "cyan",
    "replies": "magenta",
}
_ONCE = {
    "request": "asked for a review",
    "close_review": "closed it",
    "reopen_review": "reopened it",
}
_COUNTED = {
    "add_thread": ("opened", "thread"),
    "reply": ("wrote", "answer"),
    "resolve": ("resolved", "thread"),
    "reopen": ("reopened", "thread"),
    "addressed": ("addressed", "thread"),
    "skipped": ("skipped", "thread"),
    "not_addressed": ("left", "thread"),
}
_MOST_LINES = 20


def heading(review: views.Review, request: views.Request) -> Iterator[str]:
    yield paint(request.title, "bold")
    yield joined(
        f"{safe(request.author)}: {safe(request.branch)} → {safe(request.target)}",
        f"version {request.version}",
        review.merged_as and paint(f"merged as {review.merged_as[:7]}", "green"),
    )


def described(review: views.Review, most: int | None = None) -> Iterator[str]:
    """A review's request in full."""
    if request := review.request:
        yield from heading(review, request)
        lines = request.body.splitlines()
        yield from (f"  {safe(line)}".rstrip() for line in lines[:most])
        if lines[most or len(lines) :]:
            yield "  …"


def reviewers(request: views.Request) -> Iterator[str]:
    for each in request.reviewers:
        state = paint(REVIEWER_STATES[each.state], _COLOURS.get(each.state, "dim"))
        yield f"{safe(each.email)} {state}"


def requested(review: views.Requested) -> Iterator[str]:
    request = review.request
    assert request
    whom = ", ".join(each.email for each in request.reviewers) or "anyone"
    verb = "review" if request.version == 1 else "look again at"
    yield f"Asked {safe(whom)} to {verb} {paint(review.name, 'bold')}."
    yield from (f"  {line}" for line in heading(review, request))
    if review.remote:
        yield f"Pushed the branch and the reviews to {safe(review.remote)}."
    else:
        yield "Nothing was pushed."


def inbox(result: views.Inbox) -> Iterator[str]:
    yield from _items(result)
    if result.unpushed:
        yield paint(f"{UNPUSHED}: run `git review push`.", "yellow")


def _items(result: views.Inbox) -> Iterator[str]:
    if not result.items:
        yield "Nothing came." if result.timed_out else "Nothing waits on you."
        return
    width = min(32, max(cells.width(safe(item.review)) for item in result.items))
    reasons = max(len(REASONS[item.reason]) for item in result.items)
    has_others = False
    for item in result.items:
        if not (item.mine or has_others):
            has_others = True
            yield from ([""] if result.items[0].mine else [])
            yield "Waiting on others:"
        reason = paint(REASONS[item.reason].ljust(reasons), _COLOURS[item.reason])
        details = joined(
            safe(item.title) if item.title != item.review else None,
            item.author and safe(item.author),
            count(len(item.threads), "thread") if item.threads else None,
            paint(when(item.updated_at), "dim"),
        )
        yield f"{paint(cells.padded(safe(item.review), width), 'bold')}  {reason}  {details}"
        indent = " " * (width + reasons + 4)
        if item.stack:
            yield indent + paint(stack(item.stack), "dim")
        if item.worktree:
            yield indent + paint(f"in {item.worktree}", "dim")
    if (first := result.items[0]).mine:
        yield ""
        yield f"Next: {paint(f'git review {_first_step(first)}', 'cyan')}"


def _first_step(item: views.InboxItem) -> str:
    steps = {"review_requested": "ui", "rereview": "ui --since-last", "ready_to_merge": "status"}
    command = steps.get(item.reason, "list" if item.threads else "status")
    return f"{command} --review {quote(item.review)}"


def checked_out(review: views.CheckedOut) -> Iterator[str]:
    yield f"Review {paint(review.name, 'bold')} is checked out in {safe(review.worktree)}."
    yield from (f"  {line}" for line in described(review, most=5))


def merged(result: views.Merged) -> Iterator[str]:
    target = safe(result.target)
    yield f"Merged {paint(result.review, 'bold')} into {target} as {result.commit[:7]}."
    yield f"Pushed {target}, and closed the review." if result.pushed else "Nothing was pushed."


def news(result: views.Exchange) -> Iterator[str]:
    done: dict[tuple[str, str], list[str]] = {}
    for deed in result.news:
        done.setdefault((deed.review, who(deed)), []).append(_deed(deed))
    lines = [
        f"  {paint(review, 'bold')}: {safe(by)} {', '.join(deeds)}"
        for (review, by), deeds in sorted(done.items(), key=lambda each: each[0][0])
    ]
    yield from lines[:_MOST_LINES]
    if more := len(lines[_MOST_LINES:]):
        yield f"  … and {more} more. `git review inbox` lists what waits on you."
    for name in result.merged:
        yield f"Review {paint(name, 'bold')} has landed, and is now closed."


def _deed(deed: views.Deed) -> str:
    if deed.op == "submit":
        return VERDICTS[deed.detail or "comment"]
    if deed.op == "close_review" and deed.detail:
        return f"merged it as {deed.detail[:7]}"
    if deed.op == "dismiss":
        return f"dismissed the request for changes by {safe(deed.detail or '')}"
    if deed.op in _ONCE:
        return _ONCE[deed.op]
    verb, noun = _COUNTED.get(deed.detail or deed.op, ("changed", "thread"))
    return f"{verb} {count(deed.count, noun)}"


def brought(commit: str, review: views.Review) -> Iterator[str]:
    yield f"Review {paint(review.name, 'bold')} brought {safe(commit)}."
    yield from (f"  {line}" for line in described(review))
    yield from (f"  {line}" for line in (reviewers(review.request) if review.request else ()))


def behind(where: str, reviews: Sequence[views.Review]) -> Iterator[str]:
    yield f"No thread is on {safe(where)}. It came with {count(len(reviews), 'review')}:"
    for review in reviews:
        yield ""
        if review.request:
            yield from heading(review, review.request)
            yield from reviewers(review.request)
        yield paint(f"git review log --review {review.id}", "cyan")

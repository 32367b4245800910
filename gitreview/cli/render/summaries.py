"""Short reports: status, reviews, history, rounds, remotes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitreview.cli.render import team
from gitreview.cli.render.layout import indented, joined
from gitreview.cli.terminal import paint
from gitreview.display import cells
from gitreview.display.team import to_the_pull_request
from gitreview.display.words import VERDICTS, count, when, who
from gitreview.model import views
from gitreview.model.errors import first_few
from gitreview.model.limits import size_text
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from gitreview.cli.render.threads import ThreadPrinter

_ACTIONS = {
    "start_review": "started review",
    "rename_review": "renamed the review to",
    "set_base": "set the base to",
    "set_privacy": "made the review",
    "close_review": "closed the review",
    "reopen_review": "reopened the review",
    "delete_review": "deleted the review",
    "request": "asked for a review:",
    "retarget": "changed the target to",
    "dismiss": "dismissed the request for changes by",
    "withdraw": "took a round to another review",
    "add_thread": "commented",
    "reply": "replied",
    "outcome": "answered:",
    "resolve": "resolved",
    "reopen": "reopened",
    "move": "moved it to",
    "transfer": "took it to branch",
    "edit": "edited a comment",
    "delete": "deleted a comment",
    "purge": "purged text",
}
_PER_THREAD = ("open_thread", "unseen_reply")
_LEVELS = {"error": "red", "warning": "yellow", "note": "dim"}


def news(result: views.News, printer: "ThreadPrinter") -> Iterator[str]:
    if result.timed_out:
        yield "Nothing came."
    for round in result.verdicts:
        yield from verdict(round, most=None)
    if result.threads:
        yield from printer.listing(result, "waiting ")
    if result.state != "open":
        yield f"Review {paint(result.name, 'bold')} is {result.state}."


def verdict(round: views.Round, most: int | None) -> Iterator[str]:
    said = f"{safe(who(round))} {VERDICTS[round.verdict]} {when(round.created_at)}"
    yield joined(
        said, paint("stale: the code has changed since", "yellow") if round.stale else None
    )
    yield from indented([safe(line) for line in round.body.splitlines()[:most]])


def traits(review: views.Review) -> Iterator[str]:
    if review.state == "closed":
        yield "merged" if review.merged_as else "closed"
    elif review.request and not review.merged_as:
        yield f"requested by {safe(review.request.author)}"
    yield f"{review.open} open, {review.resolved} resolved"
    if review.base:
        yield f"base {safe(review.base[:7] if _is_object_id(review.base) else review.base)}"
    if review.pull:
        yield f"{safe(review.pull.repository)}#{review.pull.number}"
    if review.private:
        yield paint("private", "magenta")


def _is_object_id(text: str) -> bool:
    return len(text) >= 40 and text.isalnum()


def review_change(verb: str, review: views.Review) -> Iterator[str]:
    if review.state == "deleted":
        yield f"Deleted {paint(review.name, 'bold')}. Its text stays in git."
    else:
        others = (trait for trait in traits(review) if trait != verb.lower())
        yield joined(f"{verb} {paint(review.name, 'bold')}", *others)


def reviews(result: Sequence[views.Review]) -> Iterator[str]:
    if not result:
        yield "No reviews yet. The first comment begins one."
    names = [safe(review.name) for review in result]
    width = min(40, max(map(cells.width, names), default=0))
    for review, plain in zip(result, names, strict=True):
        name = paint(cells.padded(plain, width), "green" if review.active else "bold")
        details = joined(*traits(review), paint(when(review.created_at), "dim"))
        yield f"{'*' if review.active else ' '} {name}  {paint(review.id, 'dim')}  {details}"


def log(events: Sequence[views.Activity]) -> Iterator[str]:
    if not events:
        yield "Nothing has happened in this review."
    for event in events:
        action, detail = _ACTIONS.get(event.op, event.op), (event.detail or "")
        if event.op == "submit":
            action, detail = VERDICTS[detail], "in a round"
        elif event.op == "close_review" and detail:
            action, detail = "merged it as", detail[:7]
        elif event.op == "add_thread" and detail:
            action += " on"
        actor = f"{paint(event.id[:8], 'dim')} {paint(who(event), 'bold')}"
        yield joined(
            f"{actor} {action} {safe(detail)}".rstrip(),
            paint(event.thread or event.comment or "", "yellow"),
            paint(when(event.created_at), "dim"),
            paint("private", "magenta") if event.private else None,
        )
        yield from (f"    {safe(line)}".rstrip() for line in (event.body or "").splitlines())


def submission(result: views.Submission) -> Iterator[str]:
    round = result.round
    yield joined(
        f"Submitted your round: you {VERDICTS[round.verdict]}",
        f"{count(len(round.comments), 'draft')} published" if round.comments else None,
        paint("private: it stays in this clone", "magenta") if round.private else None,
    )
    for thread in result.held_back:
        yield f"  Drafts on {thread} stay private, until `git review publish {thread}`."
    if result.uncommitted and round.verdict == "approve":
        names = first_few(result.uncommitted, 3)
        yield f"  That includes uncommitted work: {safe(names)}. `--at HEAD` would leave it out."
    if result.changed_since_diff:
        yield paint("  The code has changed since your last `git review diff`.", "red")
    if result.linked:
        yield f"  {safe(to_the_pull_request(result.linked))}"
    if result.awaited:
        yield f"  `git review push` sends it{' to other clones' * bool(result.linked)}."


def check(result: views.Check) -> Iterator[str]:
    name = paint(result.name, "bold")
    if result.ok and not result.begun:
        yield f"There is no review {name} yet, so nothing stands in the way."
        return
    yield f"Review {name} passes." if result.ok else f"Review {name} does not pass:"
    for reason in result.reasons:
        yield f"  {safe(reason.message)}"
    yield from {f"hint: {safe(r.hint)}": None for r in result.reasons if r.code not in _PER_THREAD}


def enrolment(result: views.Enrolment) -> Iterable[str]:
    if not result.remotes:
        return ["Plain `git fetch` and `git push` leave reviews alone."]
    lines = [f"Plain `git fetch` brings reviews from {safe(', '.join(result.remotes))}."]
    if result.push:
        return [*lines, "Plain `git push` sends them."]
    return [*lines, "Send yours with `git review push`."]


def fetched(result: views.Exchange) -> Iterator[str]:
    yield f"Fetched {count(result.received, 'new event')} from {safe(result.remote)}."
    yield from team.news(result)


def pushed(result: views.Exchange) -> Iterator[str]:
    if result.received:
        yield from fetched(result)
    verb = "Would push" if result.dry_run else "Pushed"
    if result.sent:
        yield f"{verb} {count(result.sent, 'event')} to {safe(result.remote)}."
    else:
        yield f"{safe(result.remote)} has every shared review event."


def diagnosis(result: views.Diagnosis) -> Iterator[str]:
    yield f"{result.events} shared and {result.private_events} private events."
    if result.pruned_bytes:
        yield f"Pruned {size_text(result.pruned_bytes)}."
    if result.copied_bytes:
        yield f"Copies of files take {size_text(result.copied_bytes)}."
    for finding in result.findings:
        yield f"{paint(finding.level, _LEVELS[finding.level])}: {safe(finding.message)}"
        yield f"  {safe(finding.hint)}"
    if all(finding.level == "note" for finding in result.findings):
        yield "No problems found."

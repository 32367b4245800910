"""Reports on a pull request."""

from collections.abc import Iterator, Mapping, Sequence

from gitreview.cli.render.layout import first_line, joined
from gitreview.cli.terminal import paint
from gitreview.display.words import count
from gitreview.model.safety import safe
from gitreview.service.pulls import Item, Opening, Report

_COUNTS = {
    "replied_only": "Replied only",
    "outside_diff_comment": "Outside-diff",
    "nitpick_comment": "Nitpick",
    "duplicate_comment": "Duplicate",
    "other_findings": "Other findings",
    "pending": "Pending",
    "auto_skipped": "Auto-skipped",
    "no_thread": "Skipped (no thread id)",
    "already_posted": "Already posted",
}
_STATES = {
    "open": "The pull request was reopened.",
    "closed": "The pull request was closed.",
    "merged": "The pull request was merged.",
}


def report(result: Report) -> Iterator[str]:
    pull, got = result.pull, result.received
    name = paint(f"{pull.repository}#{pull.number}", "bold")
    yield joined(name, safe(pull.title), None if pull.state == "open" else pull.state)
    amounts = (
        (got.threads, "new thread"),
        (got.replies, "new comment"),
        (got.edits, "edit"),
        (got.deletions, "deletion"),
        (got.status_changes, "status change"),
        (got.rounds, "review"),
    )
    news = ", ".join(count(number, noun) for number, noun in amounts if number)
    if "state" in result.changed:
        yield _STATES[pull.state]
    if parts := [name for name in result.changed if name != "state"]:
        yield f"Changed on {pull.forge}: its {', '.join(parts)}."
    if not (news or result.changed):
        yield f"Nothing new on {pull.forge}."
    if news:
        yield f"Pulled {news}."
        chosen = "" if result.branch else f" --review {safe(result.review)}"
        yield f"Read them with {paint(f'git review list{chosen}', 'cyan')}"
    for skip in result.auto_skipped:
        place = skip.file and paint(skip.file, "cyan")
        yield f"Auto-skipped {joined(paint(skip.thread, 'yellow'), place)}"
        yield f"    It repeats {safe(skip.earlier)}: {safe(first_line(skip.reason))}"
    if result.auto_skipped:
        yield f"Undo a skip with {paint('git review reopen THREAD', 'cyan')}"
    if result.dry_run:
        yield from preview(result)
    elif result.sent:
        yield "Sent:"
        yield from (f"  {_heading(item)}" for item in result.sent)
    if result.left:
        yield paint("Not sent, and kept for the next push:", "red")
        yield from (f"  {_heading(item)}: {safe(item.reason or '')}" for item in result.left)
    if result.kept_local:
        threads = count(len(result.kept_local), "local thread")
        yield f"{threads} of yours not sent. `--thread {result.kept_local[0]}` would send one."


def preview(plan: Report) -> Iterator[str]:
    yield f"To be sent to {safe(plan.pull.url)}:" if plan.sent else "Nothing to send."
    for item in plan.sent:
        yield f"  {_heading(item)}"
        yield from (f"      {safe(line)}".rstrip() for line in item.text.splitlines())


def opening(plan: Opening) -> Iterator[str]:
    if plan.pull:
        done = "Opened" if plan.created else "The branch has a pull request already:"
        yield f"{done} {paint(plan.pull.url, 'cyan')}"
        yield from _left_out(plan) if plan.created else ()
        return
    branch = plan.branch if plan.source == plan.repository else f"{plan.source}:{plan.branch}"
    place = paint(f"{plan.host}/{plan.repository}", "bold")
    yield f"To be opened in {place}, from {safe(branch)} into {safe(plan.target)}:"
    yield f"  {paint(plan.title, 'bold')}"
    yield from (f"      {safe(line)}".rstrip() for line in plan.body.splitlines())
    if plan.reviewers:
        yield f"Reviewers: {safe(', '.join(plan.reviewers))}"
    yield from _left_out(plan)


def _left_out(plan: Opening) -> Iterator[str]:
    if plan.left_out:
        yield f"Left out, with no `login` in .reviewconfig: {safe(', '.join(plan.left_out))}"


def _heading(item: Item) -> str:
    verdict = item.verdict and item.verdict.replace("_", " ")
    return joined(
        paint(item.kind, "bold"),
        verdict,
        item.file and paint(item.file, "cyan"),
        item.thread and paint(item.thread, "yellow"),
    )


def tally(counts: Mapping[str, int], failures: Sequence[str]) -> Iterator[str]:
    """The summary of `reviews post`, whose wording agents look for."""
    yield from (f"error: {safe(failure)}" for failure in failures)
    addressed, skipped = counts["resolved_addressed"], counts["resolved_skipped"]
    yield f"Processed {counts['total']} threads"
    yield f"  Resolved: {addressed + skipped} ({addressed} addressed, {skipped} skipped)"
    yield from (f"  {label}: {counts[key]}" for key, label in _COUNTS.items() if counts[key])
    if failures:
        yield f"  Failed: {len(failures)}"

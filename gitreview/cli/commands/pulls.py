"""Sync with a pull request on a forge."""

import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from gitreview.cli.opening import service
from gitreview.cli.render import pulls as render
from gitreview.cli.settings import settings
from gitreview.cli.terminal import emit, notify, print_json, warn
from gitreview.model.errors import Refused
from gitreview.model.safety import safe
from gitreview.service import pulls
from gitreview.service.inputs import read_text

PullRequest = Annotated[
    str | None,
    typer.Argument(metavar="[PR]", help="A number or a URL. By default, the current branch's."),
]
Named = Annotated[
    list[str] | None,
    typer.Option("--thread", metavar="THREAD", help="Send this local thread too. Repeatable."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Send without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", "-n", help="Only show what would be sent.")]


def pr() -> None:
    """Sync with a pull request on GitHub, Gitea, Forgejo or GitLab.

    Examples:
      git review pr pull
      git review pr push
    """
    raise typer.BadParameter("name a subcommand.")


def pr_pull(pr: PullRequest = None) -> None:
    """Bring in a pull request's threads, verdicts and state.

    The current branch's pull request joins that branch's review. Nothing is sent.

    Examples:
      git review pr pull
      git review pr pull https://github.com/octo/shop/pull/7
    """
    _report(pulls.pull(service(), pr, notify))


def pr_push(
    pr: PullRequest = None, threads: Named = None, yes: Yes = False, dry_run: DryRun = False
) -> None:
    """Send your answers and rounds, after showing them.

    It pulls first. It sends what you and your agents wrote in its threads, the rounds you
    submitted on this pull request, and the threads that you name. Exits with 1 if any is left.

    Examples:
      git review pr push
      git review pr push --thread t_k3x9 --yes
    """

    shown: list[str] = []

    def confirm(plan: pulls.Report) -> bool:
        if yes or dry_run or not plan.sent:
            return not dry_run
        _ask(f"{len(plan.sent)} to send", render.preview(plan), plan.warnings)
        shown.extend(plan.warnings)
        return True

    _report(pulls.push(service(), pr, threads or (), confirm, notify), shown)


def pr_sync(
    pr: PullRequest = None, threads: Named = None, yes: Yes = False, dry_run: DryRun = False
) -> None:
    """Pull, then push.

    As a push must pull first, this is another name for it.

    Examples:
      git review pr sync --yes
    """
    pr_push(pr, threads, yes, dry_run)


def pr_checkout(pr: PullRequest = None) -> None:
    """Switch to a pull request's code, and pull its threads.

    A branch from someone else's fork is named pr-NUMBER. One that exists is only fast-forwarded.

    Examples:
      git review pr checkout 7
    """
    report, is_current = pulls.checkout(service(), pr, notify)
    _report(report)
    raise typer.Exit(0 if is_current else 1)


def pr_create(yes: Yes = False, dry_run: DryRun = False) -> None:
    """Open a pull request from the review's request, after showing it.

    It takes the title, text, target and reviewers that `git review request` recorded, and links
    the pull request to the review. If the branch has an open one already, that one is linked.

    Examples:
      git review pr create
      git review pr create --dry-run
    """

    def confirm(plan: pulls.Opening) -> bool:
        if not (yes or dry_run):
            _ask("a pull request to open", render.opening(plan))
        return not dry_run

    opening = pulls.create(service(), confirm, notify)
    notify("")
    emit(opening, lambda: render.opening(opening))
    for message in () if settings.json else opening.warnings:
        warn(message)


def pr_parse(
    file: Annotated[str, typer.Argument(metavar="FILE", help="One comment's body; - is stdin.")],
    author: Annotated[str, typer.Option(metavar="LOGIN", help="The bot that wrote it.")],
    inline: Annotated[bool, typer.Option("--inline", help="It was left on lines.")] = False,
) -> None:
    """Print the findings in a review bot's comment, as JSON.

    Examples:
      git review pr parse --author coderabbitai review.md
    """
    source, parsed = pulls.parse(author, read_text(file), inline=inline)
    if source == "human":
        warn(f"'{safe(author)}' is no known bot, so its markup is not read")
    for short in parsed.shortfalls:
        warn(f"{source} {safe(short.complaint)}:")
        sys.stderr.writelines(f"    {safe(line)}\n" for line in short.raw.splitlines())
    fields = ("type", "path", "line", "end_line", "severity", "category", "title")
    print_json([{name: getattr(found, name) for name in fields} for found in parsed.findings])


def _ask(what: str, preview: Iterable[str], warnings: Sequence[str] = ()) -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise Refused(
            "confirmation_needed",
            f"{what}, and no terminal to ask on",
            "See what would be sent with `--dry-run`, and send it with `--yes`.",
        )
    notify("")
    sys.stderr.writelines(f"{line}\n" for line in preview)
    for message in warnings:
        warn(message)
    if not typer.confirm("Send?", err=True):
        raise Refused("declined", "nothing was sent", "It all stays here for a later push.")


def _report(report: pulls.Report, shown: Sequence[str] = ()) -> None:
    notify("")
    emit(report, lambda: render.report(report))
    for message in () if settings.json else report.warnings:
        if message not in shown:
            warn(message)
    if report.left:
        raise typer.Exit(1)

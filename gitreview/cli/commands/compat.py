"""The commands of myk-claude-tools, with its arguments, output and exit statuses."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from gitreview.cli.render import pulls
from gitreview.cli.settings import session
from gitreview.cli.terminal import notify, print_json, show, warn
from gitreview.model.errors import NotFound, RemoteError, ReviewError
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from gitreview.forge.github.api import PullApi

ReviewUrl = Annotated[
    str | None,
    typer.Argument(metavar="[URL]", help="A pull request, review or comment; or a review's id."),
]
JsonPath = Annotated[str, typer.Argument(metavar="FILE", help="The file that the fetch wrote.")]
Target = Annotated[
    list[str], typer.Argument(metavar="[OWNER/REPO] PR", help="A number, or a URL by itself.")
]
OwnerRepo = Annotated[str, typer.Argument(metavar="OWNER/REPO", help="The repository.")]
Number = Annotated[str, typer.Argument(metavar="PR", help="The pull request's number.")]


def reviews_fetch(url: ReviewUrl = None) -> None:
    """Pull a pull request, and write its open threads to a JSON file.

    The file is $TMPDIR/claude/pr-N-reviews.json, and is printed too. Set each item's status and
    reply there, then run `reviews post`.

    Examples:
      git review reviews fetch
    """
    from gitreview.compat import fetching

    _print(*fetching.fetch(session(), url, notify))


def reviews_poll(url: ReviewUrl = None) -> None:
    """Fetch, and if there is nothing to do, wait out CodeRabbit's rate limit.

    Examples:
      git review reviews poll
    """
    from gitreview.compat import fetching

    _print(*fetching.poll(session(), url, notify))


def reviews_post(file: JsonPath) -> None:
    """Post the replies in a fetched file, and resolve their threads.

    A person's thread is resolved only if it is addressed. It does not ask, sends nothing that is
    not in the file, and can be run again.

    Examples:
      git review reviews post "$TMPDIR/claude/pr-7-reviews.json"
    """
    from gitreview.compat import posting

    command = f"  git review reviews post {safe(shlex.quote(file))}"
    retry = ["ACTION REQUIRED: not everything was posted. Run this again:", command]
    try:
        tally = posting.post(session(), file, notify)
    except RemoteError:
        show(retry)
        raise
    _warn_all(tally.warnings)
    sys.stderr.writelines(f"{line}\n" for line in pulls.tally(tally.counts, tally.failures))
    if tally.failures:
        show(retry)
        raise typer.Exit(1)


def reviews_pending_fetch(
    url: Annotated[str, typer.Argument(metavar="PR", help="Its URL or number.")],
) -> None:
    """Write your pending GitHub review to a JSON file, and print its path.

    Examples:
      git review reviews pending-fetch https://github.com/octo/shop/pull/7
    """
    from gitreview.compat import pending

    with _connect([url]) as api:
        show([safe(str(pending.fetch(api)))])


def reviews_pending_update(
    file: JsonPath,
    submit: Annotated[
        bool, typer.Option("--submit", help="Submit it, if the file has a submit_action.")
    ] = False,
) -> None:
    """Put the accepted rewordings into your pending GitHub review.

    Examples:
      git review reviews pending-update "$FILE" --submit
    """
    from gitreview.compat import pending

    updated, action = pending.update(file, submit, notify)
    if submit and action is None:
        warn("the file has no metadata.submit_action, so the review stays pending")
    sys.stderr.write(f"Updated {updated} comment{'s' * (updated != 1)}.\n")
    if action:
        sys.stderr.write(f"Submitted the review as {action}.\n")


def pr_diff(target: Target) -> None:
    """Print a pull request's diff and files as JSON.

    Examples:
      git review pr diff octo/shop 7
    """
    from gitreview.compat import pulls as tools

    with _connect(target) as api:
        _print(*tools.diff(api))


def pr_claude_md(target: Target) -> None:
    """Print the CLAUDE.md of a pull request's repository.

    Examples:
      git review pr claude-md 7
    """
    from gitreview.compat import pulls as tools

    repo = None
    with suppress(NotFound):
        repo = session().repo
    with _connect(target) as api:
        show(map(safe, tools.claude_md(api, repo).splitlines() or [""]))


def pr_post_comment(
    repository: OwnerRepo,
    number: Number,
    commit: Annotated[str, typer.Argument(metavar="SHA", help="The commit that was reviewed.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="[{path, line, body}]; - is stdin.")],
) -> None:
    """Post inline comments as one GitHub review, without asking.

    A comment on a line outside the diff goes in the review's text.

    Examples:
      git review pr post-comment octo/shop 7 "$SHA" findings.json
    """
    from gitreview.compat import pulls as tools

    comments = tools.read_inline(file)
    places = [{"path": comment.path, "line": comment.line} for comment in comments]
    result = {"status": "success", "comment_count": len(comments), "posted": places, "failed": []}
    try:
        if comments:
            with _connect([repository, number]) as api:
                tools.post_comments(api, commit, comments)
    except RemoteError as error:
        print_json(
            result | {"status": "failed", "posted": [], "failed": places, "error": str(error)}
        )
        raise
    print_json(result)


def coderabbit() -> None:
    """Deal with CodeRabbit's rate limit.

    Examples:
      git review coderabbit check octo/shop 7
    """
    raise typer.BadParameter("name a subcommand.")


def coderabbit_check(repository: OwnerRepo, number: Number) -> None:
    """Print whether CodeRabbit is rate limited, and for how much longer.

    Examples:
      git review coderabbit check octo/shop 7
    """
    from gitreview.compat import coderabbit as bot

    with _errors_on_stdout(), _connect([repository, number]) as api:
        print_json(bot.check(api))


def coderabbit_trigger(
    repository: OwnerRepo,
    number: Number,
    wait: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, max=86_400, help="Wait this long first.")
    ] = 0,
) -> None:
    """Ask CodeRabbit to review, and wait up to ten minutes for it to start.

    Examples:
      git review coderabbit trigger octo/shop 7 --wait 330
    """
    from gitreview.compat import coderabbit as bot

    with _errors_on_stdout(), _connect([repository, number]) as api:
        api.client.notify = lambda message: typer.echo(safe(message))
        bot.trigger(api, wait)
    show(["CodeRabbit has started its review."])


def _print(document: object, warnings: list[str]) -> None:
    _warn_all(warnings)
    print_json(document)


def _warn_all(warnings: list[str]) -> None:
    notify("")
    for message in warnings:
        warn(message)


@contextmanager
def _connect(words: list[str]) -> Iterator["PullApi"]:
    """A URL or a repository's name needs no checkout. A number alone does."""
    from gitreview.forge.github import locate

    if len(words) > 2:
        raise typer.BadParameter("give OWNER/REPO and a number, a URL, or a number.")
    given = "#".join(words)
    pull = locate.named_pull(given)
    with (
        locate.connect(pull, notify)
        if pull
        else locate.find(session().repo, given, None, notify) as api
    ):
        yield api


@contextmanager
def _errors_on_stdout() -> Iterator[None]:
    try:
        yield
    except ReviewError as error:
        show([f"error: {safe(error.message)}", f"hint: {safe(error.hint)}"])
        raise typer.Exit(1) from error

"""The commands of myk-claude-tools, with its arguments, output and exit statuses."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from gitreview.cli.opening import service
from gitreview.cli.render import pulls
from gitreview.cli.terminal import notify, print_json, show, warn
from gitreview.model.errors import RemoteError, ReviewError
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from gitreview.service.compat import NamedPull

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
    from gitreview.service import compat

    _print(*compat.fetch(service(), url, notify))


def reviews_poll(url: ReviewUrl = None) -> None:
    """Fetch, and if there is nothing to do, wait out CodeRabbit's rate limit.

    Examples:
      git review reviews poll
    """
    from gitreview.service import compat

    _print(*compat.poll(service(), url, notify))


def reviews_post(file: JsonPath) -> None:
    """Post the replies in a fetched file, and resolve their threads.

    A person's thread is resolved only if it is addressed. It does not ask, sends nothing that is
    not in the file, and can be run again.

    Examples:
      git review reviews post "$TMPDIR/claude/pr-7-reviews.json"
    """
    from gitreview.service import compat

    command = f"  git review reviews post {safe(shlex.quote(file))}"
    retry = ["ACTION REQUIRED: not everything was posted. Run this again:", command]
    try:
        tally = compat.post(service(), file, notify)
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
    show([safe(str(_pull(url).fetch_pending()))])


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
    from gitreview.service import compat

    updated, action = compat.update_pending(file, submit, notify)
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
    _print(*_pull(*target).diff())


def pr_claude_md(target: Target) -> None:
    """Print the CLAUDE.md of a pull request's repository.

    Examples:
      git review pr claude-md 7
    """
    show(map(safe, _pull(*target).claude_md().splitlines() or [""]))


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
    from gitreview.service import compat

    comments = compat.read_inline(file)
    places = [{"path": comment.path, "line": comment.line} for comment in comments]
    result = {"status": "success", "comment_count": len(comments), "posted": places, "failed": []}
    try:
        if comments:
            _pull(repository, number).post_comments(commit, comments)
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
    with _errors_on_stdout():
        print_json(_pull(repository, number).check_coderabbit())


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
    with _errors_on_stdout():
        _pull(repository, number).trigger_coderabbit(wait, lambda line: typer.echo(safe(line)))
    show(["CodeRabbit has started its review."])


def _print(document: object, warnings: list[str]) -> None:
    _warn_all(warnings)
    print_json(document)


def _warn_all(warnings: list[str]) -> None:
    notify("")
    for message in warnings:
        warn(message)


def _pull(*words: str) -> "NamedPull":
    from gitreview.service.compat import NamedPull

    if len(words) > 2:
        raise typer.BadParameter("give OWNER/REPO and a number, a URL, or a number.")
    return NamedPull("#".join(words), service, notify)


@contextmanager
def _errors_on_stdout() -> Iterator[None]:
    try:
        yield
    except ReviewError as error:
        show([f"error: {safe(error.message)}", f"hint: {safe(error.hint)}"])
        raise typer.Exit(1) from error

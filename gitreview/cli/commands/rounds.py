"""Review changes in rounds."""

from typing import TYPE_CHECKING, Annotated

import typer

from gitreview.cli.arguments import (
    All,
    At,
    Message,
    MessageFile,
    ThreadIds,
    given_text,
    refuse_with,
)
from gitreview.cli.comparing import takes_comparison
from gitreview.cli.opening import service
from gitreview.cli.render import summaries
from gitreview.cli.render.diffs import DiffPrinter
from gitreview.cli.render.layout import Places
from gitreview.cli.render.receipts import report, report_many
from gitreview.cli.terminal import emit
from gitreview.model.events import Verdict
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from gitreview.model.comparison import Comparison


@takes_comparison
def diff(
    wanted: "Comparison",
    stat: Annotated[bool, typer.Option("--stat", help="One line for each file.")] = False,
    all: All = False,
) -> None:
    """Show the review's changes, with threads under their lines.

    Uncommitted and untracked work is included. The base is where the branch left the default
    branch, or HEAD when you are on that one, unless `start --base` chose another. Generated
    files are folded unless you name them.

    Examples:
      git review diff
      git review diff --since-last
      git review diff --commit HEAD~2
      git review diff -w main...origin/fix-cart ':!tests'
    """
    space = service()
    result = space.compare(wanted, all, is_read=not stat)
    printer = DiffPrinter(space.root, result, wanted)
    emit(result, printer.stat if stat else printer.patch)


def viewed(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take the mark off.")] = False,
    at: At = None,
) -> None:
    """Mark files as read, so that `diff` folds them until they change.

    Examples:
      git review viewed lib/cart.py docs/
    """
    space = service()
    files, spell = space.viewed(*paths, undo=undo, at=at), Places(space.root).path
    verb = "Not viewed" if undo else "Viewed"
    emit({"files": files, "viewed": not undo}, lambda: [f"{verb}: {safe(spell(f))}" for f in files])


def submit(
    message: Message = None,
    file: MessageFile = None,
    approve: Annotated[bool, typer.Option("--approve", help="Approve this code.")] = False,
    request_changes: Annotated[
        bool, typer.Option("--request-changes", help="Fail `check` until you approve.")
    ] = False,
    at: At = None,
) -> None:
    """End your round: publish your drafts and record a verdict.

    The verdict is on the work tree as it is now, and `diff --since-last` starts from there.

    Examples:
      git review submit --request-changes -m "Two things to fix."
      git review submit --approve
    """
    verdict: Verdict = "request_changes" if request_changes else "comment"
    if approve:
        refuse_with("--approve", {"--request-changes": request_changes})
        verdict = "approve"
    result = service().submit(verdict, given_text(message, file) or "", at=at)
    emit(result, lambda: summaries.submission(result))


def publish(threads: ThreadIds = None) -> None:
    """Share drafts and private threads, in their final wording only.

    With no thread it shares the whole review, except threads on files that git ignores or
    encrypts: name those to publish them, lines and all. The next push sends what is shared.

    Examples:
      git review publish t_k3x9
      git review publish
    """
    space = service()
    report_many(space, "Published", space.publish(*threads or ()))


def apply(
    threads: Annotated[
        list[str], typer.Argument(metavar="THREAD...", help="Ids, or unique prefixes.")
    ],
) -> None:
    """Make suggested changes in the work tree, and mark them addressed.

    Nothing changes if the code under a suggestion has, or if two overlap.

    Examples:
      git review apply t_k3x9 t_7bq2
    """
    space = service()
    result = space.apply(*threads)
    if len(threads) == 1:
        report(space, "Applied", result[0])
    else:
        report_many(space, "Applied", result)


def check(
    require_approval: Annotated[
        bool, typer.Option("--require-approval", help="Also want an approval of this very code.")
    ] = False,
    at: At = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="BRANCH", help="Fetch this branch, and judge by its policy."),
    ] = None,
) -> None:
    """Exit with 1 while threads are open or changes are requested.

    If the branch to merge into has a policy, the last commit must meet that too. In CI always give
    `--target`, since the author chooses the request's own. An approval stays valid through a clean
    rebase.

    Examples:
      git review fetch && git review check --review fix-cart --require-approval --at HEAD
      git review fetch && git review check --at HEAD --target main
    """
    result = service().check(require_approval=require_approval, at=at, target=target)
    emit(result, lambda: summaries.check(result))
    raise typer.Exit(0 if result.ok else 1)

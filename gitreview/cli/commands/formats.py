"""Commands that read and write other tools' files."""

import signal
import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from gitreview.cli.arguments import All
from gitreview.cli.opening import service
from gitreview.cli.settings import settings
from gitreview.cli.terminal import emit, notify, print_json, warn
from gitreview.display.words import count
from gitreview.model.errors import ReviewError
from gitreview.model.safety import safe
from gitreview.service import formats
from gitreview.service.formats import FolderExport, FolderImport, Moved, SarifImport

FolderPath = Annotated[
    str | None, typer.Argument(metavar="[PATH]", help="The folder. By default, .review.")
]
Private = Annotated[bool, typer.Option("--private", help="Include private text and your drafts.")]

_MOST_WARNINGS = 20


def import_() -> None:
    """Take in reviews and findings from other tools.

    Examples:
      git review import folder
      git review import sarif findings.sarif
    """
    raise typer.BadParameter("name a subcommand.")


def import_folder(path: FolderPath = None) -> None:
    """Take in the .review folder of the CodeReview.json extension.

    Each log becomes the review of its name, and threads keep their ids. Run it again to take in
    what is new. The folder is not changed.

    Examples:
      git review import folder
      git review import folder ../old/.review --review pass-1
    """
    result = formats.import_folder(service(), path)
    _warn_all(result.warnings)
    emit(result, lambda: _imported(result))


def import_sarif(
    path: Annotated[str, typer.Argument(metavar="PATH", help="The report; - is stdin.")],
) -> None:
    """Open a thread for each finding in a linter's SARIF report.

    A finding that has a thread gets no second one, even after its code has moved.

    Examples:
      git review import sarif findings.sarif
      ruff check --output-format sarif | git review import sarif -
    """
    result = formats.import_sarif(service(), path)
    _warn_all(result.warnings)
    emit(result, lambda: _findings(result))


def export() -> None:
    """Write reviews for other tools and for pasting.

    Examples:
      git review export folder --watch
      git review export markdown
    """
    raise typer.BadParameter("name a subcommand.")


def export_folder(
    path: FolderPath = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep going, and take in new log lines too.")
    ] = False,
    private: Private = False,
) -> None:
    """Write the open reviews to a .review folder, for the CodeReview.json extension.

    Logs are only appended to. Views and state.json are refreshed, and git ignores the folder.

    Examples:
      git review export folder
      git review export folder --watch
    """
    if watch:
        _watch(path, private)
        return
    result = formats.export_folder(service(), path, private=private)
    _warn_all(result.warnings)
    emit(result, lambda: _exported(result))


def export_markdown(all: All = False, private: Private = False) -> None:
    """Print the review as Markdown, to paste or to hand to an agent.

    Examples:
      git review export markdown > review.md
      git review export markdown --all --review pass-1
    """
    result = formats.export_markdown(service(), all=all, private=private)
    if result.withheld:
        warn(_withheld(result.withheld))
    emit(result, lambda: result.markdown.removesuffix("\n").split("\n"))


def _watch(path: str | None, private: bool) -> None:
    signals: list[int] = []

    def stop(number: int, _frame: object) -> None:
        # The round under way is finished first, unless the user insists.
        signals.append(number)
        if signals.count(signal.SIGINT) > 1:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    said: set[str] = set()
    totals = {"imported": 0, "exported": 0}
    is_announced = False
    for news in formats.watch_folder(service(), path, lambda: bool(signals), private=private):
        if isinstance(news, ReviewError):
            warnings, lines = [f"{news.message}; trying again. {news.hint}"], []
        else:
            verb = "exported" if isinstance(news, FolderExport) else "imported"
            totals[verb] += sum(moved.total for moved in news.reviews)
            warnings = list(news.warnings)
            lines = [f"{verb.title()} {_gains(moved)}" for moved in news.reviews if moved.total]
            if isinstance(news, FolderExport):
                warnings += ["private text is left out; `--private` includes it"] * bool(
                    news.withheld
                )
                lines += [f"Watching {safe(news.folder)}. Ctrl-C stops."] * (not is_announced)
                is_announced = True
        _warn_all([warning for warning in warnings if warning not in said])
        said.update(warnings)
        stream = sys.stderr if settings.json else sys.stdout
        stream.writelines(f"{line}\n" for line in lines)
        stream.flush()
    if settings.json:
        print_json(totals)


def _warn_all(warnings: Sequence[str]) -> None:
    notify("")
    for message in warnings[:_MOST_WARNINGS]:
        warn(message)
    if len(warnings) > _MOST_WARNINGS:
        warn(f"and {len(warnings) - _MOST_WARNINGS} more, which `--json` lists")


def _gains(moved: Moved) -> str:
    parts = (
        (moved.threads, count(moved.threads, "thread")),
        (moved.replies, f"{moved.replies} {'reply' if moved.replies == 1 else 'replies'}"),
        (moved.edits, count(moved.edits, "edit")),
        (moved.status_changes, count(moved.status_changes, "status change")),
    )
    gains = ", ".join(text for number, text in parts if number)
    return f"{safe(moved.name)}: {gains or 'nothing new'}"


def _imported(result: FolderImport) -> Iterator[str]:
    yield f"Imported from {safe(result.folder)}"
    yield from (f"  {_gains(moved)}" for moved in result.reviews)
    yield from _kept_private(result.private)
    if result.active in (moved.name for moved in result.reviews):
        yield f"The active review is {safe(result.active)}. See it with `git review list`."
    else:
        yield f"The active review is still {safe(result.active)}. See `git review switch`."


def _exported(result: FolderExport) -> Iterator[str]:
    yield f"Exported to {safe(result.folder)}"
    yield from (f"  {_gains(moved)}" for moved in result.reviews)
    if result.withheld:
        yield f"{_withheld(result.withheld)}."
    if result.not_imported:
        yield f"`git review import folder` would take in {count(result.not_imported, 'new line')}."


def _findings(result: SarifImport) -> Iterator[str]:
    rest = [f"{result.known} known already"] * bool(result.known)
    rest += [f"{result.ignored} ignored"] * bool(result.ignored)
    added = f"Imported {count(len(result.added), 'new finding')} into {safe(result.name)}"
    yield f"{added} ({', '.join(rest)})." if rest else f"{added}."
    yield from _kept_private(result.private)


def _kept_private(threads: int) -> Iterator[str]:
    if threads:
        yield f"Private, and kept in this clone: {count(threads, 'thread')}."


def _withheld(comments: int) -> str:
    return f"{count(comments, 'private comment')} left out; `--private` includes private text"

"""Ask the review history, and fill it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gitreview.cli.opening import service
from gitreview.cli.render import history as render
from gitreview.cli.settings import settings
from gitreview.cli.terminal import emit, notify, warn
from gitreview.model.errors import InvalidInput, NotFound
from gitreview.service import history

DbPath = Annotated[
    Path | None,
    typer.Option("--db-path", metavar="FILE", help="Ask this database, not the repository's."),
]
Owner = Annotated[str, typer.Option("--owner", metavar="OWNER", help="The repository's owner.")]
Repo = Annotated[str, typer.Option("--repo", metavar="NAME", help="The repository's name.")]


def db() -> None:
    """Ask the history of all reviews.

    It is a SQLite file, .claude/data/reviews.db, which each of these commands first brings up to
    date with the notes. Private comments are not in it.

    Examples:
      git review db report
      git review db search "race condition"
    """
    raise typer.BadParameter("name a subcommand.")


def db_sync() -> None:
    """Bring the database up to date, for another program to read.

    Examples:
      git review db sync
    """
    _contents(history.sync(service()))


def db_rebuild() -> None:
    """Make anew all that came from the notes.

    Rows that myk-claude-tools wrote are kept.

    Examples:
      git review db rebuild
    """
    _contents(history.sync(service(), rebuild=True))


def db_search(
    words: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help='Words, "phrases" and prefixes*.')
    ],
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="At most N.")] = 20,
    db_path: DbPath = None,
) -> None:
    """Find the threads of any review that have all of these words.

    Examples:
      git review db search empty list
    """
    hits = _questions(db_path).search(" ".join(words), limit)
    emit({"results": hits}, lambda: render.hits(hits))


def db_report(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Where to write the page.")
    ] = None,
    html: Annotated[bool, typer.Option("--html", help="Make a page with charts.")] = False,
    top: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="Rows a list.")] = 10,
    db_path: DbPath = None,
) -> None:
    """Show whose findings are acted on, how fast, and which keep coming back.

    With --html and no FILE, the page is printed.

    Examples:
      git review db report
      git review db report --html report.html
    """
    from gitreview.cli.render.page import page

    if file and not html:
        raise typer.BadParameter("a FILE is for the page: add `--html`.")
    if html and file is None and (settings.json or sys.stdout.isatty()):
        raise typer.BadParameter("name a file for the page, as in `--html report.html`.")
    questions = _questions(db_path)
    result = questions.report(top)
    if not html:
        emit(result, lambda: render.report(result))
    elif file is None or str(file) == "-":
        sys.stdout.buffer.write(page(result, questions.subject).encode())
    else:
        history.replace_file(file, page(result, questions.subject).encode())
        emit(result, lambda: render.written(file))


def db_stats(
    by_source: Annotated[bool, typer.Option("--by-source", help="The default.")] = False,
    by_reviewer: Annotated[bool, typer.Option("--by-reviewer", help="By author.")] = False,
    db_path: DbPath = None,
) -> None:
    """Count the findings that were addressed, skipped and not addressed.

    Examples:
      git review db stats --by-reviewer
    """
    if by_source and by_reviewer:
        raise InvalidInput(
            "bad_options", "--by-source and --by-reviewer exclude each other", "Give one of them."
        )
    _table(_questions(db_path).stats("author" if by_reviewer else "source"))


def db_patterns(
    least: Annotated[int, typer.Option("--min", metavar="N", help="At least N times.")] = 2,
    db_path: DbPath = None,
) -> None:
    """List the findings that were dismissed again and again.

    Examples:
      git review db patterns --min 3
    """
    _table(_questions(db_path).patterns(least))


def db_dismissed(owner: Owner, repo: Repo, db_path: DbPath = None) -> None:
    """List a repository's dismissed findings, with the reasons.

    Examples:
      git review db dismissed --owner octo --repo shop
    """
    _table(_questions(db_path).dismissed(owner, repo))


def db_query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One SELECT.")],
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="Stop it after this long.")
    ] = 10,
    db_path: DbPath = None,
) -> None:
    """Run a read-only SQL query.

    Examples:
      git review db query "SELECT path, count(*) FROM findings GROUP BY path"
    """
    _table(_questions(db_path).query(sql, timeout))


def db_find_similar(
    owner: Owner,
    repo: Repo,
    threshold: Annotated[float, typer.Option(metavar="SHARE", help="From 0 to 1.")] = 0.6,
    db_path: DbPath = None,
) -> None:
    """Find the dismissed finding that is most like the one on standard input.

    That is a JSON object with `path` and `body`.

    Examples:
      git review db find-similar --owner octo --repo shop < finding.json
    """
    if sys.stdin.isatty():
        raise typer.BadParameter('give {"path": …, "body": …} on standard input.')
    found = _questions(db_path).find_similar(owner, repo, "-", threshold)
    emit(found, lambda: render.table([found] if found else []))


def import_reviews_db(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="By default, each work tree's.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--repo", metavar="OWNER/NAME", help="Only its rows. Repeatable."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only count them.")] = False,
) -> None:
    """Move the rows of myk-claude-tools' database into the notes.

    From there `git review push` shares them with the team. A second run adds nothing.

    Examples:
      git review import reviews-db
    """
    result = history.import_databases(service(), path, only or (), dry_run=dry_run)
    notify("")
    emit(result, lambda: render.imported(result))


def reviews_store(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file that the fetch wrote.")],
) -> None:
    """Record a fetched file in the history, and delete it.

    It goes into the notes, so `git review push` shares it with the team.

    Examples:
      git review reviews store "$TMPDIR/claude/pr-7-reviews.json"
    """
    from gitreview.service.compat import store

    receipt = store(service(), file)
    sys.stderr.writelines(f"{line}\n" for line in render.stored(receipt))
    emit(receipt, list)


def _questions(file: Path | None) -> history.Questions:
    try:
        return history.Questions(service(), file, warn)
    except NotFound:
        if file is None:
            raise
        return history.Questions(None, file, warn)


def _contents(contents: "history.Contents") -> None:
    emit(contents, lambda: render.contents(contents))


def _table(rows: list[history.Row]) -> None:
    emit(rows, lambda: render.table(rows))

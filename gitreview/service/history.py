"""Ask the history of all reviews, and fill it. Each command loads only the analytics it needs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from gitreview.store.files import replace_file as replace_file

if TYPE_CHECKING:
    from sqlite3 import Connection

    from gitreview.analytics.database import Contents as Contents
    from gitreview.analytics.questions import Scope
    from gitreview.analytics.recording import Imported as Imported
    from gitreview.analytics.report import Report as Report
    from gitreview.analytics.report import Uptake as Uptake
    from gitreview.analytics.search import Hit as Hit
    from gitreview.service.service import Service

T = TypeVar("T")
Row = dict[str, Any]


class Questions(NamedTuple):
    """To a repository's database, or to a file, for which no repository is needed."""

    service: "Service | None"
    file: Path | None
    warn: Callable[[str], None]

    def search(self, text: str, limit: int) -> "list[Hit]":
        from gitreview.analytics.search import search

        return self._ask(lambda db: search(db, text, limit))

    def report(self, top: int) -> "Report":
        from gitreview.analytics.report import report

        return self._ask(lambda db: report(db, top))

    def query(self, sql: str, seconds: float) -> list[Row]:
        from gitreview.analytics.sql import query

        return self._ask(lambda db: query(db, sql, seconds))

    def stats(self, by: Literal["source", "author"]) -> list[Row]:
        from gitreview.analytics.questions import stats

        return self._ask(lambda db: stats(db, by))

    def patterns(self, least: int) -> list[Row]:
        from gitreview.analytics.questions import patterns

        return self._ask(lambda db: patterns(db, least))

    def dismissed(self, owner: str, name: str) -> list[Row]:
        from gitreview.analytics.questions import dismissed

        return self._ask(lambda db: dismissed(db, self._scope(owner, name)))

    def find_similar(self, owner: str, name: str, source: str, threshold: float) -> Row | None:
        from gitreview.analytics.questions import find_similar, read_question

        asked = read_question(source, threshold)
        return self._ask(lambda db: find_similar(db, self._scope(owner, name), asked, threshold))

    def _scope(self, owner: str, name: str) -> "Scope":
        from gitreview.analytics.questions import scope

        return scope(owner, name, self.service.session.repo if self.service else None)

    def _ask(self, question: "Callable[[Connection], T]") -> T:
        from gitreview.analytics import database, location

        service, file = self.service, self.file
        if service and (not file or file.resolve() == location.database_of(service.session.repo)):
            with service.session.reading() as ctx:
                return database.History(ctx).ask(question)
        assert file
        if not file.exists():
            self.warn(f"there is no {file}")
        return database.ask_file(file, question)


def sync(service: "Service", *, rebuild: bool = False) -> "Contents":
    from gitreview.analytics.database import History

    with service.session.reading() as ctx:
        return History(ctx).sync(rebuild=rebuild)


def import_databases(
    service: "Service", file: Path | None, only: Sequence[str], *, dry_run: bool
) -> "Imported":
    from gitreview.analytics import database, recording

    with service.session.reading() as ctx:
        result = recording.import_databases(ctx, file, only, dry_run)
        database.History(ctx).keep_up()
    return result

"""Ask the history of all reviews, and fill it. Each command loads only the analytics it needs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from gitreview.service import use_cases as use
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

    @property
    def subject(self) -> str:
        """The name of the file that is asked, or else of the repository's folder."""
        if self.file or not self.service:
            return self.file.name if self.file else ""
        repo = self.service.session.repo
        folder = (repo.main_root or repo.common_dir).resolve()
        return (folder.parent if folder.name == ".git" else folder).name.removesuffix(".git")

    def search(self, text: str, limit: int) -> "list[Hit]":
        return self._ask(lambda db: use.search.search(db, text, limit))

    def report(self, top: int) -> "Report":
        return self._ask(lambda db: use.report.report(db, top))

    def query(self, sql: str, seconds: float) -> list[Row]:
        return self._ask(lambda db: use.sql.query(db, sql, seconds))

    def stats(self, by: Literal["source", "author"]) -> list[Row]:
        return self._ask(lambda db: use.questions.stats(db, by))

    def patterns(self, least: int) -> list[Row]:
        return self._ask(lambda db: use.questions.patterns(db, least))

    def dismissed(self, owner: str, name: str) -> list[Row]:
        return self._ask(lambda db: use.questions.dismissed(db, self._scope(owner, name)))

    def find_similar(self, owner: str, name: str, source: str, threshold: float) -> Row | None:
        asked = use.questions.read_question(source, threshold)
        return self._ask(
            lambda db: use.questions.find_similar(db, self._scope(owner, name), asked, threshold)
        )

    def _scope(self, owner: str, name: str) -> "Scope":
        return use.questions.scope(owner, name, self.service.session.repo if self.service else None)

    def _ask(self, question: "Callable[[Connection], T]") -> T:
        service, file = self.service, self.file
        if service and (
            not file or file.resolve() == use.location.database_of(service.session.repo)
        ):
            with service.session.reading() as ctx:
                return use.database.History(ctx).ask(question)
        assert file
        if not file.exists():
            self.warn(f"there is no {file}")
        return use.database.ask_file(file, question)


def sync(service: "Service", *, rebuild: bool = False) -> "Contents":
    with service.session.reading() as ctx:
        return use.database.History(ctx).sync(rebuild=rebuild)


def import_databases(
    service: "Service", file: Path | None, only: Sequence[str], *, dry_run: bool
) -> "Imported":
    with service.session.reading() as ctx:
        result = use.recording.import_databases(ctx, file, only, dry_run)
        use.database.History(ctx).keep_up()
    return result

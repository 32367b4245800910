"""Open the history, up to date, whatever state its file is in."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from gitreview.analytics import location, schema, updating
from gitreview.model.errors import InvalidInput, RepositoryError, ReviewError
from gitreview.model.events import now
from gitreview.model.views import View
from gitreview.store import sqlite
from gitreview.workflow.core.context import Context

T = TypeVar("T")
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Contents(View, frozen=True):
    path: str
    reviews: int
    threads: int
    comments: int
    passes: int
    findings: int


class History:
    """A repository's database. Use it outside the store's lock, which it may take."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.file = location.database_of(ctx.repo)

    def ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """Where the file cannot be written, a copy in memory gives the same answer."""
        try:
            return self._on_disk(question, rebuild=False)
        except RepositoryError as error:
            if error.code not in ("cannot_lock", "history_unwritable"):
                raise
        with closing(schema.connect(":memory:")) as db:
            with suppress(sqlite3.Error), closing(read_only(self.file)) as source:
                sqlite.copy(source, db)
            updating.catch_up(db, self.ctx.store)
            return question(db)

    def sync(self, *, rebuild: bool = False) -> Contents:
        def count(db: sqlite3.Connection) -> Contents:
            tables = ("review_info", "threads", "thread_comments", "reviews", "findings")
            sizes = (db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables)
            return Contents(str(self.file), *sizes)

        return self._on_disk(count, rebuild)

    def keep_up(self) -> None:
        """For the end of other work, which has succeeded whatever happens here."""
        try:
            self._on_disk(lambda db: None, rebuild=False)
        except ReviewError as error:
            self.ctx.warn(f"the history is not up to date: {error.message}")

    def _on_disk(self, question: Callable[[sqlite3.Connection], T], rebuild: bool) -> T:
        try:
            try:
                with self._current(rebuild) as db:
                    return question(db)
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                self._set_aside()
                with self._current(rebuild) as db:
                    return question(db)
        except (OSError, sqlite3.Error) as error:
            raise RepositoryError(
                "history_unwritable",
                f"cannot update {self.file}: {getattr(error, 'strerror', None) or error}",
                "Check the permissions and the free space. A file that is moved away is made anew.",
            ) from error

    @contextmanager
    def _current(self, rebuild: bool) -> Iterator[sqlite3.Connection]:
        store = self.ctx.store
        with ExitStack() as stack:
            if self.file.exists() and not rebuild:
                db = stack.enter_context(closing(schema.connect(str(self.file))))
                if updating.is_current(db, store):
                    yield db
                    return
            # Whoever went first may have seen later notes than we had.
            with store.folder.lock("history.lock"):
                store.refresh()
                location.prepare(self.ctx.repo, self.file)
                db = stack.enter_context(closing(schema.connect(str(self.file))))
                if rebuild or not updating.is_current(db, store):
                    updating.catch_up(db, store, rebuild=rebuild)
            yield db

    def _set_aside(self) -> None:
        """Never deleted, as it may hold rows that are nowhere else."""
        aside = f"{self.file}.damaged-{''.join(filter(str.isdigit, now()))}"
        for suffix in ("", "-journal", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.rename(f"{self.file}{suffix}", f"{aside}{suffix}")
        self.ctx.warn(
            f"the history was damaged and is made anew. The old file is {aside}; "
            "`git review import reviews-db` on it takes any rows of myk-claude-tools that it has"
        )


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)


def read_only(file: Path) -> sqlite3.Connection:
    uri = file.absolute().as_uri()
    if os.path.exists(f"{file.resolve()}-journal"):
        # What a killed writer began must be rolled back first, which a reader may not do.
        with suppress(sqlite3.Error), closing(schema.connect(f"{uri}?mode=rw", uri=True)) as db:
            db.execute("SELECT count(*) FROM sqlite_master")
    return schema.connect(f"{uri}?mode=ro", uri=True)


@contextmanager
def copy_of(file: Path) -> Iterator[sqlite3.Connection]:
    """Any database of ours or of myk-claude-tools, in memory. A missing one is empty."""
    try:
        with closing(schema.connect(":memory:")) as db:
            if file.exists():
                with closing(read_only(file)) as source:
                    sqlite.copy(source, db)
            with schema.transaction(db):
                if not schema.state(db):
                    schema.start_over(db)
            yield db
    except sqlite3.Error as error:
        raise InvalidInput(
            "bad_database",
            f"cannot read {file} as a review database: {error}",
            "Name a reviews.db that gitreview or myk-claude-tools wrote.",
        ) from error


def ask_file(file: Path, question: Callable[[sqlite3.Connection], T]) -> T:
    """Answer from a file as it stands. All that it gains is a `type` column, if it lacks one."""
    with copy_of(file) as db:
        with suppress(sqlite3.Error):
            target = f"{file.absolute().as_uri()}?mode=rw"
            with closing(schema.connect(target, uri=True)) as original:
                schema.add_type_column(original)
        updating.catch_up_alone(db)
        return question(db)

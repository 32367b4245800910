"""Run use cases against a repository: each gets a fresh context and an up-to-date store."""

import copy
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError, from_os_error
from gitreview.workflow.core.context import Context, Options
from gitreview.workflow.reviews import branch_moves

if TYPE_CHECKING:
    from gitreview.checkout.watching import Watcher


class Session:
    def __init__(self, path: str | os.PathLike[str] | None, options: Options | None = None) -> None:
        with _own_errors():
            self.repo = Repository(Path.cwd() if path is None else Path(path), inherit=path is None)
        self.options = options or Options()

    def on(self, review: str | None) -> "Session":
        """The same repository and caller, with another review chosen."""
        other = copy.copy(self)
        other.options = self.options._replace(review=review)
        return other

    @contextmanager
    def context(self) -> Iterator[Context]:
        with _own_errors():
            ctx = Context(self.repo.fresh(), self.options)
            with closing(ctx.store):
                yield ctx

    def watch(self) -> "Watcher":
        from gitreview.checkout.watching import Watcher

        with self.context() as ctx:
            return Watcher(ctx.store)

    @contextmanager
    def reading(self) -> Iterator[Context]:
        with self.context() as ctx:
            ctx.store.refresh()
            branch_moves.follow(ctx)
            yield ctx

    @contextmanager
    def writing(self) -> Iterator[Context]:
        with self.context() as ctx, ctx.store.writing():
            branch_moves.follow(ctx)
            yield ctx


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise from_os_error(error) from error
    except sqlite3.Error as error:
        raise RepositoryError(
            "damaged_store",
            f"the reviews could not be read: {error}",
            "Check the free space, and the repository with `git fsck`.",
        ) from error

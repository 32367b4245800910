"""Run use cases against a repository: each gets a fresh context and an up-to-date store."""

import copy
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from gitreview.checkout.watching import Watcher, review_files, states
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError, from_os_error
from gitreview.workflow.core.context import Context, Options
from gitreview.workflow.reviews import branch_moves

P = ParamSpec("P")
T = TypeVar("T")


class Session:
    def __init__(self, path: str | os.PathLike[str] | None, options: Options | None = None) -> None:
        with _own_errors():
            self.repo = Repository(Path.cwd() if path is None else Path(path), inherit=path is None)
        self.options = options or Options()
        self._steps: tuple[Callable[[Context], None], ...] = (branch_moves.follow,)

    def on(self, review: str | None) -> "Session":
        """The same repository and caller, with another review chosen."""
        other = copy.copy(self)
        other.options = self.options._replace(review=review)
        return other

    def preparing(self, step: Callable[[Context], None]) -> "Session":
        """The same, with a step that is taken just before each use case, under the same lock."""
        other = copy.copy(self)
        other._steps = *self._steps, step
        return other

    @contextmanager
    def context(self) -> Iterator[Context]:
        try:
            with _own_errors():
                ctx = Context(self.repo.fresh(), self.options, _emails_of)
                with closing(ctx.repo), closing(ctx.store):
                    yield ctx
        except Exception as error:
            # An agent may remove its checkout when it is done. Git then fails in misleading ways.
            if all(folder.is_dir() for folder in (self.repo.root, self.repo.objects_dir) if folder):
                raise
            message = "the checkout has been moved or removed"
            raise RepositoryError("not_a_repository", message, "Start again in another.") from error

    def read(
        self, use_case: Callable[Concatenate[Context, P], T], *args: P.args, **options: P.kwargs
    ) -> T:
        with self.reading() as ctx:
            return use_case(ctx, *args, **options)

    def write(
        self, use_case: Callable[Concatenate[Context, P], T], *args: P.args, **options: P.kwargs
    ) -> T:
        with self.writing() as ctx:
            return use_case(ctx, *args, **options)

    def watch(self, also: Callable[[], object] = tuple) -> Watcher:
        """For events, claims and the active review, and for whatever `also` looks at."""
        with self.context() as ctx:
            files = review_files(ctx.store)
        return Watcher(lambda: (states(files), also()))

    @contextmanager
    def reading(self) -> Iterator[Context]:
        with self.context() as ctx:
            ctx.store.refresh()
            for step in self._steps:
                step(ctx)
            yield ctx

    @contextmanager
    def writing(self) -> Iterator[Context]:
        with self.context() as ctx, ctx.store.writing(on_head=ctx.repo.root is not None):
            for step in self._steps:
                step(ctx)
            yield ctx


def _emails_of(repo: Repository, person: str) -> set[str]:
    """The default branch's policy may know someone by several."""
    # Loaded late: most commands never ask.
    from gitreview.workflow.gate import policies

    policy = policies.readable_policy(repo, repo.default_branch)
    return policy.emails_of(person) if policy else {person}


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

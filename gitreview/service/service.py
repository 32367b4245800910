"""What our own front ends get: the public commands, and more that is not promised."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gitreview.checkout.watching import Watcher as Watcher
from gitreview.model import views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound, Refused
from gitreview.model.events import Author
from gitreview.model.state import Party
from gitreview.service import use_cases as use
from gitreview.service.workspace import PathLike, Workspace
from gitreview.workflow.core import lookup
from gitreview.workflow.core.context import Context, Options
from gitreview.workflow.core.context import agent_name as agent_name
from gitreview.workflow.core.context import model_name as model_name
from gitreview.workflow.session import Session

if TYPE_CHECKING:
    from threading import Event


class Service(Workspace):
    @classmethod
    def open(cls, path: PathLike | None, **options: Any) -> Self:
        """The keywords are the fields of `Options`."""
        return cls(Session(path, Options(**options)))

    @property
    def session(self) -> Session:
        """For the other modules of this package. A front end has no use for it."""
        return self._session

    @property
    def git_dir(self) -> Path:
        return self._session.repo.git_dir

    @property
    def common_dir(self) -> Path:
        """The same for all worktrees of a repository."""
        return self._session.repo.common_dir

    @property
    def config(self) -> dict[str, list[str]]:
        return self._session.repo.config

    @property
    def caller(self) -> Author:
        with self._session.context() as ctx:
            return ctx.caller

    def on(self, review: str | None) -> Self:
        return type(self)(self._session.on(review))

    def as_read(self, seen: views.Thread) -> Self:
        """To resolve or apply is to accept what was said, so it must all have been shown."""

        def check(ctx: Context) -> None:
            comments = filter(ctx.may_see, lookup.thread(ctx, seen.id).comments)
            if [(c.id, c.body) for c in comments] != [(c.id, c.body) for c in seen.comments]:
                message = "the thread has just changed"
                raise Refused("thread_changed", message, "Read it, then try again.")

        return type(self)(self._session.preparing(check))

    def comparison(self, words: Sequence[str] = (), **options: Any) -> Comparison:
        """From typed revisions and paths. The keywords are the other fields of `Comparison`."""
        wanted = Comparison(**options)
        return self._session.read(use.arguments.comparison, words, wanted) if words else wanted

    def compare(self, wanted: Comparison, all: bool, *, is_read: bool) -> views.Diff:
        return self._session.read(use.diffing.diff, wanted, all, is_read=is_read)

    def close_review(self, name: str | None = None) -> views.Review:
        """The end of a review is also a good time to bring the history up to date."""
        closed = super().close_review(name)
        with self._session.reading() as ctx:
            use.database.History(ctx).keep_up()
        return closed

    def watch(self, files: Callable[[], Iterable[str]] = tuple) -> Watcher:
        """For events, claims and the active review, and for these files of the work tree."""
        with self._session.context() as ctx:
            tree = ctx.tree
        return self._session.watch(lambda: tree and {p: tree.signature(p) for p in files()})

    def wait_for(
        self,
        role: Party,
        timeout: float | None,
        remote: str | None = None,
        cancelled: "Event | None" = None,
    ) -> views.News:
        """As `wait`, fetching from a remote now and then if one is named."""
        return use.waiting.wait(self._session, role, timeout, remote=remote, cancelled=cancelled)

    def wait_for_inbox(self, timeout: float | None, remote: str | None = None) -> views.Inbox:
        return use.waiting.wait_for_inbox(self._session, timeout, remote)

    def history_of(self, given: str | None) -> tuple[views.Review | None, list[views.Activity]]:
        """The log of a thread or, if there is none, of the review that brought a commit."""
        try:
            return None, self.log(given)
        except NotFound as error:
            if error.code != "unknown_thread":
                raise
            if not self._session.repo.find_commit(given or ""):
                message = f"there is no thread or commit '{given}'"
                raise NotFound(error.code, message, error.hint) from error
        if review := self.review_of(given or ""):
            return review, self.on(review.id).log()
        hint = "Only requested reviews are known by their commits. `git review fetch` may bring it."
        raise NotFound("unknown_review", f"no review is known to have brought {given}", hint)

    def reviews_behind(
        self, path: str, lines: tuple[int, int] | None, at: str | None
    ) -> list[views.Review]:
        """The reviews that brought the commits which last changed these lines."""
        return self._session.read(use.provenance.of_lines, path, lines, at)

    def remote(self, given: str | None, *, pushing: bool = False) -> str:
        """The remote that was named, else the one that git itself would use."""
        return use.remotes.choose(self._session.repo, given, pushing=pushing)

"""Find a thread or a comment, in any review, by its id or a unique prefix."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from gitreview.model.errors import InvalidInput, NotFound, first_few
from gitreview.model.state import CommentState, ThreadState
from gitreview.store import queries
from gitreview.store.index.database import Index
from gitreview.workflow.core.context import Context

T = TypeVar("T")


def visible(ctx: Context, thread: ThreadState) -> bool:
    return any(map(ctx.may_see, thread.comments))


class Finder:
    """Looks up many ids between two writes, and folds a thread once however often it is named."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._loaded: dict[str, list[tuple[ThreadState, dict[str, CommentState]]]] = {}

    def thread(self, given: str) -> ThreadState:
        """A thread, named by its own id or by one of its comments'."""
        found = self.threads_starting(given)
        found = found or {t.id: t for t, _ in self.comments_starting(given).values()}
        return _only(found, given, "thread")

    def threads_starting(self, given: str) -> dict[str, ThreadState]:
        prefixes, query = _prefixes(given, "t"), self._ctx.store.query
        ids = query(lambda index: [id for p in prefixes for id in index.threads_starting(p)])
        ids = [given] if given in ids else ids
        return {found.id: found for id in ids for found, said in self._load(id) if said}

    def comments_starting(self, given: str) -> dict[str, tuple[ThreadState, CommentState]]:
        prefixes, query = _prefixes(given, "c"), self._ctx.store.query
        rows = query(lambda index: [r for p in prefixes for r in index.comments_starting(p)])
        return {
            id: (found, said[id])
            for id, thread in rows
            for found, said in self._load(thread)
            if id in said
        }

    def _load(self, id: str) -> list[tuple[ThreadState, dict[str, CommentState]]]:
        """The thread of this name, if there is one, with the comments that the caller may see."""
        if id not in self._loaded:
            self._loaded[id] = [
                (found, {said.id: said for said in filter(self._ctx.may_see, found.comments)})
                for found in queries.load_threads(self._ctx.store, [id])
            ]
        return self._loaded[id]


def thread(ctx: Context, given: str) -> ThreadState:
    return Finder(ctx).thread(given)


def threads(ctx: Context, given: Sequence[str]) -> list[ThreadState]:
    return list({found.id: found for found in map(Finder(ctx).thread, given)}.values())


def comments(ctx: Context, given: str) -> tuple[ThreadState, list[CommentState]]:
    """One comment or, for a thread's id, all of that thread's."""
    finder = Finder(ctx)
    found = {id: (t, [comment]) for id, (t, comment) in finder.comments_starting(given).items()}
    for id, t in finder.threads_starting(given).items():
        found[id] = t, list(filter(ctx.may_see, t.comments))
    return _only(found, given, "comment")


def anything(ctx: Context, given: str) -> tuple[str, str | None]:
    """The id and thread of a comment, a thread, a round or a request, even one that is deleted."""
    found: dict[str, tuple[str, str | None]] = {}
    for prefix in _prefixes(given, "c"):
        rows = ctx.store.query(partial(Index.comments_starting, prefix=prefix))
        found |= {id: (id, thread) for id, thread in rows}
    for prefix in _prefixes(given, "t"):
        ids = ctx.store.query(partial(Index.threads_starting, prefix=prefix))
        found |= {id: (id, id) for id in ids}
    if given.startswith("s_") and given != "s_":
        rounds = (
            getattr(e.event, "round", "") for e in queries.of_kinds(ctx.store, "submit", "dismiss")
        )
        found |= {id: (id, None) for id in rounds if id.startswith(given)}
    if given.startswith("q_") and given != "q_":
        asked = (getattr(e.event, "request", "") for e in queries.of_kinds(ctx.store, "request"))
        found |= {id: (id, None) for id in asked if id.startswith(given)}
    return _only(found, given, "comment")


def _prefixes(given: str, kind: str) -> tuple[str, ...]:
    """The `t_` or `c_` may be left out, but is not enough by itself."""
    if not given.isascii() or given in ("", "t", "t_", "c", "c_"):
        return ()
    return (given,) if given[1:2] == "_" else (given, f"{kind}_{given}")


def _only(found: dict[str, T], given: str, what: str) -> T:
    if given in found:
        return found[given]
    if len(found) == 1:
        return next(iter(found.values()))
    if found:
        names = first_few(sorted(found), 4)
        raise InvalidInput(
            "ambiguous_id", f"'{given}' could be any of {names}", "Give more of the id."
        )
    where = "list --all" if what == "thread" else "show THREAD"
    raise NotFound(
        f"unknown_{what}",
        f"there is no {what} '{given}'",
        f"See the ids with `git review {where}`, or bring in new ones with `git review fetch`.",
    )

"""Find a thread or a comment, in any review, by its id or a unique prefix."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from gitreview.model.errors import InvalidInput, NotFound
from gitreview.model.state import CommentState, ThreadState
from gitreview.store import queries
from gitreview.store.index.database import Index
from gitreview.workflow.core.context import Context

T = TypeVar("T")


def visible(ctx: Context, thread: ThreadState) -> bool:
    return any(map(ctx.may_see, thread.comments))


def thread(ctx: Context, given: str) -> ThreadState:
    """A thread, named by its own id or by one of its comments'."""
    found = _threads(ctx, given) or {t.id: t for t, _ in _comments(ctx, given).values()}
    return _only(found, given, "thread")


def threads(ctx: Context, given: Sequence[str]) -> list[ThreadState]:
    return list({found.id: found for found in (thread(ctx, id) for id in given)}.values())


def comments(ctx: Context, given: str) -> tuple[ThreadState, list[CommentState]]:
    """One comment or, for a thread's id, all of that thread's."""
    found = {id: (t, [comment]) for id, (t, comment) in _comments(ctx, given).items()}
    for id, t in _threads(ctx, given).items():
        found[id] = t, list(filter(ctx.may_see, t.comments))
    return _only(found, given, "comment")


def anything(ctx: Context, given: str) -> tuple[str, str | None]:
    """The id and thread of a comment, a thread or a round, even one that is deleted."""
    found: dict[str, tuple[str, str | None]] = {}
    for prefix in _prefixes(given, "c"):
        rows = ctx.store.query(partial(Index.comments_starting, prefix=prefix))
        found |= {id: (id, thread) for id, thread in rows}
    for prefix in _prefixes(given, "t"):
        ids = ctx.store.query(partial(Index.threads_starting, prefix=prefix))
        found |= {id: (id, id) for id in ids}
    if given.startswith("s_") and given != "s_":
        rounds = (getattr(e.event, "round", "") for e in queries.of_kinds(ctx.store, "submit"))
        found |= {id: (id, None) for id in rounds if id.startswith(given)}
    return _only(found, given, "comment")


def _prefixes(given: str, kind: str) -> tuple[str, ...]:
    """The `t_` or `c_` may be left out, but is not enough by itself."""
    if not given.isascii() or given in ("", "t", "t_", "c", "c_"):
        return ()
    return (given,) if given[1:2] == "_" else (given, f"{kind}_{given}")


def _threads(ctx: Context, given: str) -> dict[str, ThreadState]:
    prefixes = _prefixes(given, "t")
    ids = ctx.store.query(lambda index: [id for p in prefixes for id in index.threads_starting(p)])
    loaded = queries.load_threads(ctx.store, [given] if given in ids else ids)
    return {found.id: found for found in loaded if visible(ctx, found)}


def _comments(ctx: Context, given: str) -> dict[str, tuple[ThreadState, CommentState]]:
    prefixes = _prefixes(given, "c")
    rows = ctx.store.query(lambda index: [r for p in prefixes for r in index.comments_starting(p)])
    return {
        comment.id: (found, comment)
        for found in queries.load_threads(ctx.store, {thread for _, thread in rows})
        for comment in found.comments
        if comment.id.startswith(prefixes) and ctx.may_see(comment)
    }


def _only(found: dict[str, T], given: str, what: str) -> T:
    if given in found:
        return found[given]
    if len(found) == 1:
        return next(iter(found.values()))
    if found:
        names = ", ".join(sorted(found)[:4]) + (", ..." if len(found) > 4 else "")
        raise InvalidInput(
            "ambiguous_id", f"'{given}' could be any of {names}", "Give more of the id."
        )
    where = "list --all" if what == "thread" else "show THREAD"
    raise NotFound(
        f"unknown_{what}",
        f"there is no {what} '{given}'",
        f"See the ids with `git review {where}`, or bring in new ones with `git review fetch`.",
    )

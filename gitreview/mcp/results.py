"""Results for a model to read: what it needs to act, and no field that says nothing."""

from collections.abc import Sequence
from typing import Any

import msgspec

from gitreview.model import views

Result = dict[str, Any]
_LISTED_CHARS = 1_500
_LISTED_COMMENTS = 4


def receipt(thread: views.Thread) -> Result:
    """Where a thread is, and how it stands."""
    lines = thread.range
    nit = {} if thread.blocking else {"blocking": False}
    facts = _filled(
        id=thread.id,
        commit=thread.commit,
        file=thread.file,
        lines=lines and [lines.start_line, lines.end_line],
        status=thread.status,
        waitingOn=thread.waiting_on,
        outcome=thread.outcome,
        addressedWithoutChange=thread.addressed_without_change,
        nearby=thread.nearby and {"then": thread.nearby.then, "now": thread.nearby.now},
        private=thread.private,
    )
    return facts | nit


def detail(thread: views.Thread, *, whole: bool = True) -> Result:
    """In a list, long texts are cut and the middle of a long conversation is left out."""

    def cut(text: str | None) -> str | None:
        is_long = text is not None and not whole and len(text) > _LISTED_CHARS
        return f"{text[:_LISTED_CHARS]}… [cut: see show_thread]" if text and is_long else text

    comments = thread.comments
    omitted = 0 if whole else max(len(comments) - _LISTED_COMMENTS, 0)
    return receipt(thread) | _filled(
        anchor=thread.anchor if thread.anchor != "exact" else None,
        side=thread.side if thread.side == "old" else None,
        priority=thread.priority if thread.priority != "MEDIUM" else None,
        code=cut(thread.code),
        codeThen=cut(thread.snapshot) if thread.snapshot != thread.code else None,
        commentsOmitted=omitted,
        comments=[
            _filled(by=c.agent or c.author, outcome=c.outcome, body=cut(c.body))
            for c in (*comments[:1], *comments[1 + omitted :])
        ],
    )


def listing(name: str, threads: Sequence[views.Thread], offset: int, limit: int) -> Result:
    page = [detail(thread, whole=False) for thread in threads[offset : offset + limit]]
    more = max(len(threads) - offset - limit, 0)
    return {"review": name, "threads": page} | _filled(more=more)


def news(found: views.News, limit: int) -> Result:
    verdicts = [
        _filled(by=round.agent or round.author, verdict=round.verdict, body=round.body)
        for round in found.verdicts
    ]
    extra = _filled(verdicts=verdicts, closed=found.state != "open", timedOut=found.timed_out)
    return listing(found.name, found.threads, 0, limit) | extra


def inbox(found: views.Inbox, limit: int) -> Result:
    items = [_filled(**msgspec.to_builtins(item) | {"mine": None}) for item in found.items[:limit]]
    return {"items": items} | _filled(more=len(found.items[limit:]))


def request(made: views.Requested) -> Result:
    asked = _filled(**msgspec.to_builtins(made.request))
    return {"review": made.name, "request": asked, "pushed": made.pushed}


def _filled(**fields: object) -> Result:
    return {name: value for name, value in fields.items() if value}

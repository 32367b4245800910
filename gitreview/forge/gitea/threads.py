"""Make threads of Gitea's comments, which have only a file, a side and a line number.

The numbers are never updated, so after a push one number can mean two unrelated lines. What we
post therefore ends with a hidden note: the thread that it answers, or the lines that it covers.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from gitreview.forge import hunks, wording
from gitreview.forge.gitea import wire
from gitreview.forge.snapshot import Comment, Thread
from gitreview.model.events import Side

_NOTE = re.compile(r"\r?\n\r?\n<!-- gitreview-(reply-to|lines): (\d{1,18}) -->\s*\Z")


class Note(NamedTuple):
    kind: str
    number: int

    def added_to(self, body: str) -> str:
        return f"{body}\n\n<!-- gitreview-{self.kind}: {self.number} -->"


class Placed(NamedTuple):
    comment: Comment
    """Without its note."""
    at: wire.Comment


def split_note(body: str) -> tuple[str, Note | None]:
    match = _NOTE.search(body)
    return (body[: match.start()], Note(match[1], int(match[2]))) if match else (body, None)


def place_of(comment: wire.Comment) -> tuple[Side, int]:
    """Line 0 stands for the whole file."""
    if comment.original_position:
        return "old", comment.original_position
    return "new", comment.position


def group(comments: Iterable[Placed]) -> list[Thread]:
    threads: list[Thread] = []
    by_place: dict[tuple[str, Side, int], list[Thread]] = defaultdict(list)
    for comment, at in sorted(comments, key=lambda placed: placed.at.id):
        note, neighbours = split_note(at.body)[1], by_place[at.path, *place_of(at)]
        if thread := _joined(comment, note, neighbours):
            thread.comments.append(comment)
        elif thread := _rejoined(comment, note, neighbours):
            thread.comments.append(comment)
            thread.id = str(note.number) if note else thread.id
        else:
            threads.append(_opened(comment, at, note))
            neighbours.append(threads[-1])
    return threads


def _joined(comment: Comment, note: Note | None, neighbours: list[Thread]) -> Thread | None:
    if note and note.kind == "reply-to":
        holders = (t for t in neighbours if note.number in (c.number for c in t.comments))
        return next((t for t in neighbours if t.id == str(note.number)), next(holders, None))
    if wording.ids_in(comment.body):
        return None
    # Nothing public can be an answer to what nobody else sees.
    latest = [t for t in reversed(neighbours) if comment.is_pending or t.public_comments]
    # A reply from the web page is filed in the review of the comment that it answers.
    same_review = (t for t in latest if comment.review_id in (c.review_id for c in t.comments))
    same_code = (
        t for t in latest if _line_text(t.comments[0], t.side) == _line_text(comment, t.side)
    )
    return next(same_review, None) or next(same_code, None)


def _rejoined(comment: Comment, note: Note | None, neighbours: list[Thread]) -> Thread | None:
    """What is left of a comment's thread, if its first comment has been deleted."""
    for thread in neighbours:
        first, side = thread.comments[0], thread.side
        if note and note.kind == "reply-to":
            # Ours, after someone else's reply.
            is_theirs = not (first.is_pending or wording.ids_in(first.body))
            is_same_code = _line_text(first, side) == _line_text(comment, side)
            if is_theirs and is_same_code and int(first.id) > note.number:
                return thread
        elif thread.id != first.id and not (comment.is_pending or wording.ids_in(comment.body)):
            # Theirs after ours, filed by the web page in the deleted comment's review.
            is_older = int(comment.review_id or 0) < int(first.review_id or 0)
            return thread if is_older else None
    return None


def _line_text(comment: Comment, side: Side) -> str | None:
    runs = hunks.runs(comment.hunk, side)
    return runs[-1].lines[-1] if runs else None


def _opened(comment: Comment, at: wire.Comment, note: Note | None) -> Thread:
    side, line = place_of(at)
    start = line - note.number + 1 if note and note.kind == "lines" else line
    return Thread(
        # A reply keeps its thread's id, should the first comment be deleted.
        id=str(note.number if note and note.kind == "reply-to" else at.id),
        path=at.path,
        is_on_file=line == 0,
        side=side,
        original_start_line=start or None,
        original_line=(line + at.extra_lines_count) if line else None,
        is_commit_doubtful=not at.extra_lines_count,
        is_resolved=at.resolver is not None,
        resolver=at.resolver.login if at.resolver else None,
        comments=[comment],
    )

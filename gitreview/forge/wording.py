"""The text that goes to the forge, and the hidden markers by which we know it again.

A forge has no idempotency key. So each body ends with the ids of what it carries, and nothing is
sent before a fresh read has been searched for them.
"""

import re
from collections.abc import Iterator, Sequence

from gitreview.model.events import OUTCOME_LABELS, AddThread, Anchor, Author, Outcome
from gitreview.model.state import CommentState, ThreadState

# The strictest forge takes 65,536 characters. The rest is room for labels and markers.
LONGEST = 60_000
_LONGEST_PART = 55_000
_MARKER = re.compile(r"<!-- gitreview: ([\w. -]+) -->\Z", re.ASCII)
_AGENT_LABEL = re.compile(r"\n\n_Written by [^\n]*, an agent working for [^\n]*\._\Z")
_PLACE = re.compile(r"\AOn `[^\n]*`( in the old version)?:\n\n")
_KINDS = {"outside_diff_comment": "outside diff", "review_summary": "review"}


def marked(text: str, *ids: str) -> str:
    return f"{text}\n\n<!-- gitreview: {' '.join(ids)} -->".lstrip()


def ids_in(body: str) -> list[str]:
    """Only a marker that ends the body counts, so a quoted one does not."""
    match = _MARKER.search(body.rstrip())
    return match[1].split() if match else []


def unmarked(body: str) -> str:
    return _MARKER.sub("", body.replace("\r\n", "\n").rstrip()).rstrip()


def cut(text: str, limit: int = LONGEST) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n...[truncated]"


def signed(text: str, author: Author) -> str:
    if author.agent is None:
        return text
    return f"{text}\n\n_Written by {author.agent}, an agent working for {author.name}._".lstrip()


def _label(comment: CommentState) -> str | None:
    event = comment.entry.event
    return OUTCOME_LABELS[event.outcome] if isinstance(event, Outcome) else event.fact("label")


def _prefix(comment: CommentState) -> str:
    """A refusal says so, unless its text was written to stand alone."""
    event = comment.entry.event
    if isinstance(event, AddThread):
        return _opening_prefix(event, comment.body)
    is_refusal = isinstance(event, Outcome) and event.outcome != "addressed"
    stands_alone = event.fact("verbatim") is not None or _is_bare(comment)
    return f"{_label(comment)}: " if is_refusal and not stands_alone else ""


def _opening_prefix(event: AddThread, body: str) -> str:
    """A forge has no threads on a commit's message, and no nits."""
    where = f"On the message of commit {event.commit.id[:12]}:\n\n" if event.commit else ""
    if not event.nit or re.match(r"(?i)nit\b", body):
        return where
    # A fence or a list must begin its line.
    return where + ("Nit: " if body[:1].isalpha() else "Nit:\n\n")


def _is_bare(comment: CommentState) -> bool:
    return comment.body == f"{_label(comment)}."


def of_comment(comment: CommentState, displaced: Anchor | None = None) -> str:
    """A comment's body. `displaced` is its anchor, where the forge cannot show it on its lines."""
    where = f"On {place_of(displaced)}:\n\n" if displaced else ""
    return signed(cut(where + _prefix(comment) + comment.body), comment.author)


def own_part(body: str, comment: CommentState) -> str:
    """What `of_comment` was given, from a body that has since been edited on the forge."""
    text = _AGENT_LABEL.sub("", unmarked(body))
    if not _PLACE.match(comment.body):
        text = _PLACE.sub("", text, count=1)
    return text.removeprefix(_prefix(comment))


def place_of(anchor: Anchor) -> str:
    start, end = anchor.lines or (None, None)
    lines = "" if start is None else f":{start}" if start == end else f":{start}-{end}"
    return f"`{anchor.path}{lines}`" + (" in the old version" if anchor.side == "old" else "")


def combined_answers(
    login: str | None, answers: Sequence[tuple[ThreadState, CommentState]]
) -> list[tuple[str, list[str]]]:
    """Conversation comments that answer findings with no thread, each with the ids it carries."""
    mention = f"@{login}\n\n" if login else ""
    texts: list[str] = []
    ids: list[list[str]] = []
    for thread, comment in answers:
        block = "\n\n".join(_block(thread, comment))
        if not texts or len(texts[-1]) + len(block) + 20 * len(ids[-1]) > _LONGEST_PART:
            texts.append(f"{mention}Answers to review comments that have no thread:")
            ids.append([])
        texts[-1] += f"\n\n{block}"
        ids[-1].append(comment.id)
    if len(texts) > 1:
        texts = [f"(Part {n}/{len(texts)})\n\n{text}" for n, text in enumerate(texts, 1)]
    return list(zip(texts, ids, strict=True))


def _block(thread: ThreadState, comment: CommentState) -> Iterator[str]:
    opening = thread.opening
    kind = opening.fact("type") or "comment"
    kind = _KINDS.get(kind, kind.removesuffix("_comment").replace("_", " "))
    path = opening.anchor.path if opening.anchor else None
    line = opening.fact("line")
    where = f"`{path}:{line}` " if path and line else f"`{path}` " if path else ""
    title = thread.comments[0].body.strip().partition("\n")[0].strip("*")[:100]
    yield f"### {where}({kind}) — {title}"
    label, text = _label(comment), cut(comment.body, _LONGEST_PART - 2_000)
    if label and not _is_bare(comment):
        text = f"{label}: {text}"
    yield signed("\n".join(f"> {line}".rstrip() for line in text.split("\n")), comment.author)

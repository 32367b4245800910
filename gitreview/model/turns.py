"""Whom each of a review's threads waits on, by name."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from gitreview.model.events import Author
from gitreview.model.state import ReviewState, ThreadState

BRANCH_AUTHOR = ""
"""Stands for the author where no request says who that is."""

_CODE = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_MENTION = re.compile(r"(?<![\w@./])@\w[\w.+-]*(?:@[\w.-]+)?")


class Turn(Struct, frozen=True, array_like=True):
    thread: str | None
    """None for a mention in the request or in the summary of a round."""
    person: str
    """As `Author.person`, or `BRANCH_AUTHOR`, or a mention such as `@ada`."""
    speaker: str
    """The participant who spoke last, and so has nothing to answer."""


def speaker(author: Author) -> str:
    return f"{author.person} {author.agent}" if author.agent else author.person


@lru_cache
def mentions_of(author: Author) -> frozenset[str]:
    """The ways to call on someone in a comment."""
    words = author.name.split()
    names = author.email, author.email.partition("@")[0], author.login, "".join(words), *words[:1]
    return frozenset(f"@{name.lower()}" for name in names if name)


def turns(review: ReviewState) -> Iterator[Turn]:
    for thread in review.threads:
        if thread.waiting_on and (said := [c for c in thread.comments if not c.draft]):
            texts = [(comment.author, comment.body) for comment in said]
            if thread.passed_by:
                texts.append((thread.passed_by, ""))
            last = speaker(texts[-1][0])
            for person in sorted(_waited_on(review, thread, texts) | _unanswered(texts)):
                yield Turn(thread.id, person, last)
    if review.rounds or review.request:
        texts = [(review.request.author, review.request.body)] if review.request else []
        texts += ((round.event.author, round.event.body) for round in review.rounds)
        yield from (Turn(None, name, speaker(texts[-1][0])) for name in sorted(_unanswered(texts)))


def turns_of(person: Author, turns: Iterable[Turn], *other_names: str) -> list[Turn]:
    names, own = {person.person, *mentions_of(person), *other_names}, speaker(person)
    return [turn for turn in turns if turn.person in names and turn.speaker != own]


def _waited_on(
    review: ReviewState, thread: ThreadState, texts: list[tuple[Author, str]]
) -> set[str]:
    request, last = review.request, texts[-1][0]
    if thread.waiting_on == "author":
        return {request.author.person if request else BRANCH_AUTHOR}
    for writer, _ in texts:
        if not writer.bot and writer.participant != last.participant:
            return {writer.person}
    if last.agent:
        return {last.person}
    return {request.author.person, *request.asked} - {last.person} if request else set()


def _unanswered(texts: list[tuple[Author, str]]) -> set[str]:
    """The mentions after which the person called on has not spoken."""
    found: set[str] = set()
    for author, text in texts:
        if found and not author.agent:
            found -= mentions_of(author)
        if "@" in text:
            found |= {m.rstrip(".-").lower() for m in _MENTION.findall(_CODE.sub("", text))}
    return found

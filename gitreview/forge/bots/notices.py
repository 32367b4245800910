"""What CodeRabbit's conversation comment says of the review. The caller checks who wrote it."""

import re

from gitreview.forge.bots.document import Document, lines_of
from gitreview.forge.bots.markup import label
from gitreview.forge.bots.titles import heading_title

_MARKER = re.compile(
    r"(this is an|end of) auto-generated comment: ([a-z ]{1,40}) by coderabbit\.ai", re.I
)
_LIMIT_HEADINGS = {"rate limit exceeded", "review limit reached"}
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_LEAD = re.compile(r"\b(?:wait(?: for)?|available(?: again)? in)\b", re.I)
_AMOUNT = re.compile(
    r"(?:[\s*_:,~]|and\b|about\b)*+(\d{1,100}|an?\b)\s*+"
    r"(day|hour|hr|minute|min|second|sec)s?(?![a-z])",
    re.I,
)


def is_summary(text: str) -> bool:
    return "summarize" in _markers(Document(text))


def is_rate_limited(text: str) -> bool:
    document = Document(text)
    headings = (heading_title(line) or "" for line in lines_of(document.root.items))
    return "rate limited" in _markers(document) or any(
        label(heading).lower() in _LIMIT_HEADINGS for heading in headings
    )


def stated_wait(text: str) -> int | None:
    """The wait in seconds, as stated: the caller caps it and allows for the time gone by."""
    document = Document(text)
    # The walkthrough around the notice may speak of waits in the code under review.
    start, end = _markers(document).get("rate limited", (0, len(document.mask)))
    notice = document.mask[start:end]
    for lead in _LEAD.finditer(notice):
        seconds, at = 0, lead.end()
        while amount := _AMOUNT.match(notice, at):
            number = int(amount[1]) if amount[1].isdecimal() else 1
            seconds += number * _SECONDS.get(amount[2][0].lower(), 1)
            at = amount.end()
        if at > lead.end():
            return seconds
    return None


def _markers(document: Document) -> dict[str, tuple[int, int]]:
    """The span of each generated part."""
    spans: dict[str, tuple[int, int]] = {}
    for comment in document.comments:
        if marker := _MARKER.fullmatch(comment.text):
            name = marker[2].lower()
            if marker[1].lower() != "end of":
                spans.setdefault(name, (comment.end, len(document.mask)))
            elif name in spans:
                spans[name] = (spans[name][0], comment.start)
    return spans

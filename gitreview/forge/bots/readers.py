"""Choosing the parser for a source."""

from collections.abc import Callable

from gitreview.forge.bots import bugbot, coderabbit, codex_greptile, copilot, gemini, qodo, sourcery
from gitreview.forge.bots.document import Document
from gitreview.forge.bots.leftovers import Part, warn_of_leftovers
from gitreview.forge.bots.parsed import Finding, Parsed
from gitreview.forge.bots.reading import Reading

# Each bot's reader of bodies, and of inline comments.
_READERS: dict[str, tuple[Callable[[Reading], None], Callable[[Document], Finding]]] = {
    "coderabbit": (coderabbit.body, coderabbit.inline),
    "qodo": (qodo.body, qodo.inline),
    "copilot": (copilot.body, lambda document: Finding(body=document.prose(document.root.items))),
    "gemini": (gemini.body, gemini.inline),
    "bugbot": (bugbot.body, bugbot.inline),
    "codex": (codex_greptile.codex_body, codex_greptile.inline),
    "greptile": (codex_greptile.greptile_body, codex_greptile.inline),
    "sourcery": (sourcery.body, sourcery.inline),
}


def parse_body(source: str, text: str) -> Parsed:
    """The findings in a review body or conversation comment. Any bot's may fall short."""
    if source == "human":
        return Parsed()
    reading = Reading(Document(text))
    if source in _READERS:
        _READERS[source][0](reading)
    warn_of_leftovers(reading, Part.REVIEW if source in _READERS else Part.UNKNOWN_BOT)
    return Parsed([found for _, found in sorted(reading.findings.items())], reading.shortfalls)


def parse_inline(source: str, text: str) -> Parsed:
    """The one finding of an inline comment. Unless a known bot wrote it, its body is the text."""
    finding = _READERS[source][1](Document(text)) if source in _READERS else Finding(body=text)
    return Parsed([finding])

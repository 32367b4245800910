"""Choosing the parser for a source."""

from collections.abc import Callable

from gitreview.forge.bots import bugbot, coderabbit, codex_greptile, copilot, gemini, qodo
from gitreview.forge.bots.document import Document
from gitreview.forge.bots.parsed import Finding, Parsed

# Each bot's reader of bodies, and of inline comments.
_READERS: dict[str, tuple[Callable[[Document], Parsed], Callable[[Document], Finding]]] = {
    "coderabbit": (coderabbit.body, coderabbit.inline),
    "qodo": (qodo.body, qodo.inline),
    "copilot": (copilot.body, lambda document: Finding(body=document.prose(document.root.items))),
    "gemini": (gemini.body, gemini.inline),
    "bugbot": (bugbot.body, bugbot.inline),
    "codex": (codex_greptile.codex_body, codex_greptile.inline),
    "greptile": (codex_greptile.greptile_body, codex_greptile.inline),
}


def parse_body(source: str, text: str) -> Parsed:
    """The findings in a review body or conversation comment. Only known bots have any."""
    return _READERS[source][0](Document(text)) if source in _READERS else Parsed()


def parse_inline(source: str, text: str) -> Parsed:
    """The one finding of an inline comment. Unless a known bot wrote it, its body is the text."""
    finding = _READERS[source][1](Document(text)) if source in _READERS else Finding(body=text)
    return Parsed([finding])

"""Choosing the parser for a source."""

from collections.abc import Callable

from gitreview.forge.bots import bugbot, coderabbit, codex_greptile, copilot, gemini, qodo
from gitreview.forge.bots.document import Document
from gitreview.forge.bots.parsed import Finding, Parsed

_BODIES: dict[str, Callable[[Document], Parsed]] = {
    "coderabbit": coderabbit.body,
    "qodo": qodo.body,
    "copilot": copilot.body,
    "gemini": gemini.body,
    "bugbot": bugbot.body,
    "codex": codex_greptile.codex_body,
    "greptile": codex_greptile.greptile_body,
}
_INLINE: dict[str, Callable[[Document], Finding]] = {
    "coderabbit": coderabbit.inline,
    "qodo": qodo.inline,
    "copilot": lambda document: Finding(body=document.prose(document.root.items)),
    "gemini": gemini.inline,
    "bugbot": bugbot.inline,
    "codex": codex_greptile.inline,
    "greptile": codex_greptile.inline,
}


def parse_body(source: str, text: str) -> Parsed:
    """The findings in a review body or conversation comment. Only known bots have any."""
    parse = _BODIES.get(source)
    return parse(Document(text)) if parse else Parsed()


def parse_inline(source: str, text: str) -> Parsed:
    """The one finding of an inline comment. Unless a known bot wrote it, its body is the text."""
    parse = _INLINE.get(source)
    return Parsed([parse(Document(text)) if parse else Finding(body=text)])

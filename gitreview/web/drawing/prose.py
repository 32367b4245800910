"""Markdown as HTML. Raw HTML stays text, and only links to the web and to mail are live."""

import re
from collections.abc import Callable, Sequence
from html import escape

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup

from gitreview.display.cells import without_tabs
from gitreview.display.differences import shown
from gitreview.display.markdown import comment_tokens
from gitreview.display.syntax import Highlighter
from gitreview.model.safety import safe
from gitreview.web.drawing import code

_OUTWARD = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_LINK = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?'\")\]])")
_TASKS = {"[ ] ": "☐", "[x] ": "☑", "[X] ": "☑"}
_LEAVING = 'target="_blank" rel="noopener noreferrer"'
_OPTIONS = OptionsDict({"xhtmlOut": False, "breaks": False})  # type: ignore[typeddict-item]


class Renderer(RendererHTML):
    """A method that is named after a kind of token draws that kind."""

    def __init__(self) -> None:
        super().__init__()
        self._links: list[str] = []
        """How to end each link that is open."""

    def html(self, tokens: Sequence[Token]) -> str:
        return str(self.render(tokens, _OPTIONS, {}))

    def address(self, href: str) -> str | None:
        """Where a link that does not lead to the web goes, if anywhere."""
        return None

    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        text, box = safe(tokens[idx].content), ""
        if idx == 0 and text[:4] in _TASKS:
            text, box = text[4:], f'<span class="task">{_TASKS[text[:4]]} </span>'
        parts = map(escape, [text] if self._links else _BARE_LINK.split(text))
        return box + "".join(
            f'<a href="{part}" {_LEAVING}>{part}</a>' if number % 2 else part
            for number, part in enumerate(parts)
        )

    def code_inline(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        return f"<code>{escape(safe(tokens[idx].content))}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        lines = tokens[idx].content.removesuffix("\n").split("\n")
        colours = Highlighter(lines, next(iter(tokens[idx].info.lower().split()), None))
        whole = (without_tabs(safe(line)) for line in lines)
        drawn = (
            code.coloured(line, colours.tints(n) if line == shown(lines[n]) else ())
            for n, line in enumerate(whole)
        )
        return "<pre><code>{}</code></pre>".format("\n".join(drawn))

    code_block = fence

    def link_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        href = str(tokens[idx].attrs["href"])
        target = href if _OUTWARD.match(href) else self.address(href)
        # An agent reads the address of a link that leads nowhere, so the reader must see it too.
        self._links.append("</a>" if target else f' <span class="dim">({escape(href)})</span>')
        if target is None:
            return ""
        manner = _LEAVING if target == href else "data-go" * href.startswith("#")
        return f'<a href="{escape(target)}" {manner}>'

    def link_close(self, *_: object) -> str:
        return self._links.pop()

    def table_open(self, *_: object) -> str:
        return '<div class="table"><table>'

    def table_close(self, *_: object) -> str:
        return "</table></div>"

    def td_open(self, tokens: Sequence[Token], idx: int, *_: object) -> str:
        """The content security policy allows no style in an attribute."""
        alignment = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{escape(alignment)}">'

    th_open = td_open


class _Comment(Renderer):
    def __init__(self, suggestion: Callable[[str | None], Markup] | None) -> None:
        super().__init__()
        self._suggestion = suggestion

    def softbreak(self, *_: object) -> str:
        return "<br>"

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if self._suggestion and token.info.strip() == "suggestion":
            lines = token.content.removesuffix("\n") if token.content else None
            # Markup would escape whatever the renderer adds it to.
            return str(self._suggestion(lines))
        return super().fence(tokens, idx, options, env)


def comment(body: str, suggestion: Callable[[str | None], Markup] | None = None) -> Markup:
    """`suggestion` draws the lines that the text proposes, or their removal."""
    if tokens := comment_tokens(body):
        return Markup(_Comment(suggestion).html(tokens))
    typed = "\n".join(safe(line) for line in body.split("\n"))
    return Markup('<p class="typed">{}</p>').format(typed)

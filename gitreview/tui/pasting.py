"""Keep a paste from being run as keys.

Textual takes an escape character in a paste for the start of a key, and then types what follows.
A coloured log would so send half a comment with its first line end, and run the rest as commands.
"""

import sys
from collections.abc import Iterable

from textual._xterm_parser import XTermParser
from textual.message import Message

from gitreview.model.safety import safe

_START, _END = "\x1b[200~", "\x1b[201~"


class Parser(XTermParser):
    _is_pasting = False
    _recent = ""
    """The last characters, as a paste's start or end may be cut in two by a read."""

    def feed(self, data: str) -> Iterable[Message]:
        text = "".join(map(self._pass, data))
        # To the parser, no text means that the input has ended.
        return super().feed(text) if text or not data else ()

    def _pass(self, char: str) -> str:
        recent = self._recent + char
        if not self._is_pasting:
            self._is_pasting = recent == _START
            self._recent = "" if self._is_pasting else recent[1 - len(_START) :]
            return char
        if recent == _END:
            self._is_pasting, self._recent = False, ""
            return recent
        cut = next(n for n in range(len(recent) + 1) if _END.startswith(recent[n:]))
        self._recent = recent[cut:]
        return recent[:cut].replace("\x1b", safe("\x1b"))


def protect() -> None:
    """Textual's drivers make their own parser, and offer no way to give them one."""
    for name in ("linux_driver", "win32"):
        if driver := sys.modules.get(f"textual.drivers.{name}"):
            vars(driver)["XTermParser"] = Parser

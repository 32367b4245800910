"""Read words: quotes, escapes, expansions and here-documents."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from gitreview.guard.shell.syntax import (
    MAX_DEPTH,
    Array,
    Node,
    Parameter,
    Part,
    Redirect,
    Substitution,
    Text,
    TooComplex,
    Word,
)

_BREAKS = " \t\r\n;&|()<>"
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`}]+""")
_PLAIN_IN_QUOTES = re.compile(r'[^"\\$`]+')
_NAME = re.compile(r"[A-Za-z_]\w*|[0-9@*#?$!-]")
_BRACED = re.compile(r"([A-Za-z_]\w*(?:\[[@*\d]+\])?|\d+|[@*])(:?[-=+?]|##?|%%?|//?)?")
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)"
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "a": "\a", "b": "\b"}


def unescape(text: str) -> str:
    """Read the backslashes of `$'...'` and of `printf`."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567" or len(code) > 1:
            # A NUL separates names as a newline does, and would read as an unknown.
            return chr((int(code[1:], 16) if code[0] == "x" else int(code, 8)) or 10)
        return _LETTERS.get(code, code)

    return re.sub(_ESCAPE, character, text)


class WordReader:
    """A quote or bracket that is never closed ends with the text."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.depth, self.at = text, depth, 0
        self.awaited: list[tuple[Redirect, str, bool]] = []

    def script(self, inside: bool = False) -> Node:
        """Read commands to the end or, `inside` a substitution, to its closing bracket."""
        raise NotImplementedError

    def sees(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.at)

    def takes(self, start: str) -> bool:
        if found := self.sees(start):
            self.at += len(start)
        return found

    @property
    def ended(self) -> bool:
        return self.at >= len(self.text)

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooComplex
        yield
        self.depth -= 1

    def word(self, breaks: str = _BREAKS) -> Word:
        parts: list[Part] = []
        while not self.ended:
            char = self.text[self.at]
            if plain := _PLAIN.match(self.text, self.at):
                self.at = plain.end()
                parts.append(Text(plain[0], False))
                if breaks == _BREAKS and plain[0].endswith("=") and self.takes("("):
                    parts.append(self._array())
            elif self.takes("<(") or self.takes(">("):
                parts.append(Substitution(self._nested(), True, is_file=True))
            elif char in breaks:
                break
            elif self.takes("'"):
                parts.append(Text(self._until("'", escapes=False), True))
            elif self.takes("$'"):
                parts.append(Text(unescape(self._until("'")), True))
            elif self.takes('"') or self.takes('$"'):
                parts += self.quoted('"')
            elif self.takes("\\\n"):
                continue
            elif self.takes("\\"):
                parts.append(Text(self.text[self.at : self.at + 1], True))
                self.at += 1
            else:
                parts.append(self._expansion(False))
        return tuple(parts)

    def quoted(self, closer: str = "") -> Word:
        """The inside of double quotes or, with no closer, of a here-document."""
        parts: list[Part] = []
        while not (self.ended or (closer and self.takes(closer))):
            if plain := _PLAIN_IN_QUOTES.match(self.text, self.at):
                self.at = plain.end()
                parts.append(Text(plain[0], True))
            elif self.sees(("\\$", "\\`", "\\\\", '\\"')):
                parts.append(Text(self.text[self.at + 1], True))
                self.at += 2
            elif not self.takes("\\\n"):
                parts.append(self._expansion(True))
        return tuple(parts) or (Text("", True),)

    def _expansion(self, quoted: bool) -> Part:
        if self.takes("`"):
            source = re.sub(r"\\([`$\\])", r"\1", self._until("`"))
            with self._deeper():
                return Substitution(type(self)(source, self.depth).script(), quoted)
        if self.sees("$((") and (sum_ := self.arithmetic(self.at + 1)):
            return sum_
        if self.takes("$("):
            return Substitution(self._nested(), quoted)
        if self.takes("${"):
            match = _BRACED.match(self.text, self.at)
            self.at = match.end() if match else self.at
            with self._deeper():
                argument = self.word("}")
            self.takes("}")
            if match and (match[2] or not argument):
                return Parameter(match[1], quoted, match[2] or "", argument)
            return Parameter("", quoted, argument=argument)
        char = self.text[self.at]
        self.at += 1
        if char == "$" and (name := _NAME.match(self.text, self.at)):
            self.at = name.end()
            return Parameter(name[0], quoted)
        return Text(char, quoted)

    def arithmetic(self, start: int) -> Parameter | None:
        """Read `((...))`, unless the brackets turn out to be two subshells'."""
        level = 0
        for at in range(start + 1, self.text.rfind("))", start, start + 501) + 1):
            level += {"(": 1, ")": -1}.get(self.text[at], 0)
            if level == 0:
                if not self.text.startswith("))", at):
                    break
                self.at = at + 2
                with self._deeper():
                    inside = type(self)(self.text[start + 2 : at], self.depth).quoted()
                return Parameter("", True, argument=inside)
        return None

    def _nested(self) -> Node:
        outer, self.awaited = self.awaited, []
        with self._deeper():
            body = self.script(inside=True)
        self.awaited = outer + self.awaited if self.awaited else outer
        return body

    def _array(self) -> Array:
        words = []
        with self._deeper():
            while not (self.ended or self.takes(")")):
                if self.sees("#"):
                    self._until("\n", escapes=False)
                elif word := self.word():
                    words.append(word)
                elif not self.sees(")"):
                    self.at += 1
        return Array(words)

    def _until(self, closer: str, escapes: bool = True) -> str:
        start = self.at
        while not (self.ended or self.text[self.at] == closer):
            self.at += 2 if escapes and self.text[self.at] == "\\" else 1
        self.at += 1
        return self.text[start : self.at - 1]

    def here_documents(self, inside: bool) -> None:
        """Read the bodies that the line just ended has announced."""
        awaited, self.awaited = self.awaited, []
        for redirect, delimiter, is_literal in awaited:
            lines = []
            while not self.ended:
                end = self.text.find("\n", self.at)
                end = len(self.text) if end < 0 else end
                line = self.text[self.at : end]
                line = line.lstrip("\t") if redirect.operator == "<<-" else line
                if inside and line.startswith(f"{delimiter})"):
                    self.at = end - len(line) + len(delimiter)
                    break
                self.at = end + 1
                if line.removesuffix("\r") == delimiter:
                    break
                lines.append(f"{line}\n")
            body = "".join(lines)
            with self._deeper():
                reader = type(self)(body, self.depth)
                redirect.target = (Text(body, True),) if is_literal else reader.quoted()

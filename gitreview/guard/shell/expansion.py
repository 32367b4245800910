"""Turn words into arguments: parameters, substitutions, braces, tildes, splitting and globs."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from itertools import islice

from gitreview.guard.shell.scope import Scope
from gitreview.guard.shell.syntax import (
    MAX_CHARS,
    UNKNOWN,
    Node,
    Parameter,
    Substitution,
    Text,
    TooComplex,
    Word,
)

_MAX_VALUE, _MAX_FIELDS, _MAX_TRIMMED = 1 << 18, 1000, 1000
# What a string takes beside its text.
_FIELD_COST = 64
# Quoted characters hide in a private-use plane until the steps that would act on them are over.
_PLANE = 0x10FF00
_EMPTY = chr(_PLANE)
_HIDE = {ord(char): _PLANE + ord(char) for char in "*?[{},~ \t\n"}
_HIDE_BRACES = {ord(char): _PLANE + ord(char) for char in "{},~"}
_SHOW: dict[int, int | None] = {_PLANE: None, **{new: old for old, new in _HIDE.items()}}
_ESCAPE_GLOBS = {_PLANE + ord(char): f"[{char}]" for char in "*?["}


class Expander:
    def __init__(self, scope: Scope, output_of: Callable[[Node], str]) -> None:
        self._scope, self._output_of = scope, output_of

    def text(self, word: Word) -> str:
        """The value of an assignment or a here-document, which is not split."""
        return self._tilde(self._hidden(word)).translate(_SHOW)

    def pattern(self, word: Word) -> str:
        return _as_pattern(self._hidden(word))

    def fields(self, words: list[Word]) -> list[str]:
        found, size = [], 0
        for word in words:
            for piece in re.findall(r"[^ \t\n]+", self._hidden(word)):
                for field in _braces(piece):
                    found += self._glob(self._tilde(field))
                    size += len(field) + _FIELD_COST
                if size > MAX_CHARS:
                    raise TooComplex
        return found

    def _hidden(self, word: Word) -> str:
        pieces, size = [], 0
        for part in word:
            if isinstance(part, Text):
                pieces.append(_hide(part.text) if part.quoted else part.text)
                continue
            if isinstance(part, Parameter):
                values = self._parameter(part)
            elif isinstance(part, Substitution):
                output = self._output_of(part.body).rstrip("\n")
                values = [UNKNOWN if part.is_file else output]
            else:
                pieces.append(" ".join(map(_hide, self.fields(part.words))))
                continue
            size += sum(map(len, values)) + len(values)
            pieces.append(
                " ".join(_hide(v) if part.quoted else v.translate(_HIDE_BRACES) for v in values)
                if size < _MAX_VALUE
                else UNKNOWN
            )
        return "".join(pieces)

    def _parameter(self, part: Parameter) -> list[str]:
        values = self._lookup(part.name)
        value, operator = " ".join(values or []), part.operator.lstrip(":")
        is_set = bool(value if part.operator.startswith(":") else values)
        if operator in ("-", "=") and not is_set:
            values = [self.text(part.argument)]
            if operator == "=":
                self._scope.variables[part.name] = values
        elif operator == "+":
            values = [self.text(part.argument) if is_set else ""]
        elif operator[:1] in ("#", "%", "/"):
            argument = self.pattern(part.argument)
            values = [_edited(value, operator, argument) if values else UNKNOWN]
        elif not part.name:
            self.text(part.argument)
        return [UNKNOWN] if values is None else values

    def _lookup(self, name: str) -> list[str] | None:
        if name in ("@", "*"):
            return self._scope.args[1:] if name == "@" else [" ".join(self._scope.args[1:])]
        if name.isdecimal():
            return self._scope.args[int(name[:6]) :][:1]
        name, _, index = name.removesuffix("]").partition("[")
        values = self._scope.variables.get(name)
        if values is None or index in ("@", "*"):
            return values
        return values[int(index[:6]) if index.isdecimal() else 0 :][:1]

    def _tilde(self, text: str) -> str:
        if text == "~" or text.startswith("~/"):
            return _hide("".join(self._scope.variables.get("HOME", [UNKNOWN]))) + text[1:]
        return text

    def _glob(self, field: str) -> list[str]:
        cwd = self._scope.cwd
        if re.search(r"[*?]|\[.", field) and UNKNOWN not in field + cwd and len(field) < 1000:
            from glob import iglob

            if os.path.isdir(cwd) and (
                names := sorted(islice(iglob(_as_pattern(field), root_dir=cwd), _MAX_FIELDS))
            ):
                return names
        return [field.translate(_SHOW)]


def _hide(text: str) -> str:
    return text.translate(_HIDE) or _EMPTY


def _as_pattern(hidden: str) -> str:
    return hidden.translate(_ESCAPE_GLOBS).translate(_SHOW)


def _braces(text: str) -> list[str]:
    if "{" not in text or len(text) > 1000:
        return [text]
    done: list[str] = []
    waiting = [text]
    while waiting and len(done) < _MAX_FIELDS:
        text = waiting.pop()
        if match := re.search(r"\{([^{},]*,[^{}]*)\}", text):
            before, after = text[: match.start()], text[match.end() :]
            waiting += (before + choice + after for choice in reversed(match[1].split(",")))
        else:
            done.append(text)
    return [*filter(None, done), *[UNKNOWN] * bool(waiting)]


def _edited(value: str, operator: str, pattern: str) -> str:
    """`${value#pattern}` and its kin."""
    if UNKNOWN in value + pattern or len(value + pattern) > _MAX_TRIMMED:
        return UNKNOWN
    if operator[0] == "/":
        old, _, new = pattern.partition("/")
        if not old or set(old) & set("*?[#%"):
            return UNKNOWN
        return value.replace(old, new, 1 if operator == "/" else -1)
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        gone, kept = (value[:cut], value[cut:])[:: 1 if operator[0] == "#" else -1]
        if fnmatchcase(gone, pattern):
            return kept
    return value

"""Put values into a JSON file and take them out again, and keep every other byte of it."""

import json
import re
from collections.abc import Sequence
from enum import Enum
from typing import Any

from gitreview.inputs import jsonfile
from gitreview.inputs.structs import Step
from gitreview.inputs.text import NOT_TEXT, UNDECODABLE, decode

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\r\n]*+|/\*(?>[\s\S]*?\*/)"


class Syntax(Enum):
    """What the program that owns a file passes over as it reads."""

    STRICT = "(?!)"
    COMMENTS = _COMMENT
    COMMENTS_AND_LAST_COMMAS = rf"{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[]}}])"


class EditableJson:
    """Raises ValueError unless the data is a JSON object, or blank.

    An object or list that was there but empty is filled on the line of its bracket, while one that
    is made here starts a new line. That is how `remove` knows which of them to take away too.
    """

    def __init__(self, data: bytes, syntax: Syntax = Syntax.STRICT) -> None:
        if UNDECODABLE in (text := decode(data)):
            raise ValueError(NOT_TEXT)
        self._encoding, self._syntax = json.detect_encoding(data), syntax
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
        self._indent = indented[0] if indented else "  "
        self._load(text if text.strip() else "")

    @property
    def data(self) -> bytes:
        """Empty if the file is blank, or held only what has been removed."""
        return self._text.encode(self._encoding, "backslashreplace") if self._text else b""

    def put(self, path: Sequence[Step], value: object) -> None:
        """Set a key or an item, and make what leads to it. The index after the last appends."""
        if not self._text:
            self._load(self._dumped(_nested(path, value), 0) + self._newline)
            return
        trail = self._trail(path)
        if len(trail) > len(path) or self._code.startswith("null", trail[-1].value_start):
            start, end = trail[-1].value_start, trail[-1].end
            self._splice(start, end, self._dumped(_nested(path[len(trail) - 1 :], value), start))
        else:
            key, *rest = path[len(trail) - 1 :]
            self._append(trail[-1], key, _nested(rest, value))

    def remove(self, path: Sequence[Step]) -> None:
        *_, parent, member = self._trail(path)
        text, code = self._text, self._code
        before = text[parent.value_start + 1 : member.start]
        if "\n" in before and not (before + text[member.end : parent.end - 1]).strip():
            if len(path) > 1:
                self.remove(path[:-1])
            else:
                emptied = text[: parent.start] + "{}" + text[parent.end :]
                self._load("" if emptied.strip() == "{}" else emptied)
            return
        start, end = len(text[: member.start].rstrip()), member.end
        if text[start - 1] != code[start - 1] and not re.match(r",?[ \t]*\r?\n", text[end:]):
            start = member.start  # Or a comment above would swallow what follows.
        with_commas = _blanked(text, Syntax.COMMENTS)
        if following := re.match(r"\s*,", with_commas[end:]):
            comma = end + following.end() - 1
            self._load(text[:start] + text[end:comma] + text[comma + 1 :])
        elif (preceding := with_commas[:start].rstrip()).endswith(","):
            self._load(text[: len(preceding) - 1] + text[len(preceding) : start] + text[end:])
        else:
            self._splice(start, end, "")

    def _append(self, parent: jsonfile.Member, key: Step, value: object) -> None:
        text, members = self._text, jsonfile.members(self._code, parent.value_start)
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        if not members:
            at = parent.value_start + 1
            self._splice(at, at, label + self._dumped(value, at))
            return
        last, end = members[-1], len(text[: parent.end - 1].rstrip())
        tail = text[last.end : end]
        is_on_own_line = "\n" in text[len(text[: last.start].rstrip()) : last.start]
        lead = self._newline + self._margin(last.start) if is_on_own_line or "/" in tail else " "
        new = f"{tail}{lead}{label}{self._dumped(value, last.start)}"
        has_last_comma = "," in _blanked(tail, Syntax.COMMENTS)
        self._splice(last.end, end, f"{new}," if has_last_comma else f",{new}")

    def _trail(self, path: Sequence[Step]) -> list[jsonfile.Member]:
        """The whole document, then each step of the path for as far as it exists."""
        start = self._code.index("{")
        trail = [jsonfile.Member("", start, start, self._code.rindex("}") + 1)]
        for step in path:
            members = jsonfile.members(self._code, trail[-1].value_start)
            if not (found := [member for member in members if member.key == step]):
                break
            trail += found
        return trail

    def _margin(self, at: int) -> str:
        line = self._text[:at].rpartition("\n")[2]
        return line.removesuffix(line.lstrip())

    def _dumped(self, value: object, at: int) -> str:
        dumped = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return dumped.replace("\n", self._newline + self._margin(at))

    def _splice(self, start: int, end: int, new: str) -> None:
        self._load(self._text[:start] + new + self._text[end:])

    def _load(self, text: str) -> None:
        self._text, self._code = text, _blanked(text, self._syntax)
        try:
            self.document: dict[str, Any] = (
                json.loads(self._code, object_pairs_hook=_without_repeats) if text else {}
            )
        except json.JSONDecodeError as error:
            if self._code.startswith(("//", "/*"), error.pos):
                raise ValueError(f"line {error.lineno} has a comment, which JSON forbids") from None
            raise
        if not isinstance(self.document, dict):
            raise ValueError("it does not hold a JSON object")


def _blanked(text: str, syntax: Syntax) -> str:
    """Plain JSON, in which everything stands where it stood."""
    return re.sub(
        f"({_STRING})|{syntax.value}", lambda found: found[1] or re.sub(".", " ", found[0]), text
    )


def _nested(path: Sequence[Step], value: object) -> object:
    for step in reversed(path):
        value = {step: value} if isinstance(step, str) else [value]
    return value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key '{key}' is there twice")
        found[key] = value
    return found

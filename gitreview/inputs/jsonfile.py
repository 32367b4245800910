"""Read JSON as people, agents and shells really save it, and name the line of any fault."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from gitreview.inputs import structs
from gitreview.inputs.structs import Step, plain_key
from gitreview.inputs.text import label, read_text
from gitreview.model.errors import InvalidInput

T = TypeVar("T")

# What opens an array of objects or an object, unlike a log line such as `[INFO] ready`.
# A bracket alone or before a comment counts, or the search would go on inside a damaged value.
_OPENING = r"""(?:\[[ \t]*$|\[\s*(?:[{\]]|/[/*])|\{[ \t]*$|\{\s*(?:"|/[/*]))"""
_FIRST = re.compile(rf"^[ \t\ufeff]*(?={_OPENING})", re.MULTILINE)
_FILLER = r"[\s\x1a\ufeff]|```(?:json)?"
_BLANK = re.compile(rf"(?:{_FILLER})*+")
# Log lines may come between values. With a brace in it, a line could be a damaged item.
_BETWEEN = re.compile(rf"(?:^(?![ \t\ufeff]*{_OPENING})[^{{}}\n]++$|{_FILLER})*+", re.MULTILINE)
_TO_NEXT_OBJECT = re.compile(r'.*?(?=\{\s*"|\Z)', re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        # Whoever fills in a file may add a field and leave its `null` standing further down.
        made.update(pair for pair in pairs if pair[1] is not None)
    return made


# The standard decoder, unlike msgspec's, can stop after one value and say where.
_decode_at = json.JSONDecoder(strict=False, object_pairs_hook=_object).raw_decode


class Found(NamedTuple):
    """A value in a text, or the fault that stands in its place."""

    at: int
    value: Any = None
    fault: str | None = None


def scan(text: str, at: int = 0) -> Iterator[Found]:
    """The values that follow each other from here. After a fault, it goes on at the next object."""
    while True:
        try:
            value, end = _decode_at(text, at)
            yield Found(at, value)
        except (ValueError, RecursionError) as error:
            yield _fault(text, at, error)
            end = _past(_TO_NEXT_OBJECT, text, at + 1)
        if (at := _past(_BETWEEN, text, end)) >= len(text):
            return


def _fault(text: str, start: int, error: Exception) -> Found:
    if not isinstance(error, json.JSONDecodeError):
        return Found(start, fault="not valid JSON (too deep or too long)")
    at, cause = error.pos, error.msg.lower().removesuffix(" starting at")
    if not text[at:].strip():
        at = len(text.rstrip())
        cause = "the file ends too soon" if at else "the file is empty"
    elif text[at] in "]}" and (before := text[:at].rstrip()).endswith(","):
        at, cause = len(before), "a comma with nothing after it"
    return Found(at, fault=f"not valid JSON ({cause})")


class Member(NamedTuple):
    """Where a key and its value stand in a text. In an array, the key is the index."""

    key: Step
    start: int
    value_start: int
    end: int


def members(text: str, at: int) -> list[Member]:
    """Those of the sound value that starts here."""
    found: list[Member] = []
    end = at + 1
    while text[at] in "[{" and text[start := _past(_PUNCTUATION, text, end)] not in "]}":
        key, end = _decode_at(text, start) if text[at] == "{" else (len(found), start)
        value_start = _past(_PUNCTUATION, text, end)
        end = _decode_at(text, value_start)[1]
        found.append(Member(key, start, value_start, end))
    return found


class JsonFile:
    """The values in a file, with log lines around them. `code` and `hint` are for its errors.

    `telltale` is a pattern for the keys that show text to be data, which must not pass for a log.
    """

    def __init__(self, source: str, code: str, hint: str, telltale: str) -> None:
        self.source, self.code, self.hint = source, code, hint
        self.text = text = read_text(source)
        self.values: list[Part] = []
        first = _FIRST.search(text)
        if first and (at := _data_among(text[: first.start()], telltale)) is not None:
            cause = "this looks like data, but the JSON is damaged or does not start its line"
            raise InvalidInput("bad_json", f"{self.place(at)}: {cause}", hint)
        for found in scan(text, first.end() if first else _past(_BLANK, text, 0)):
            if found.fault:
                raise InvalidInput("bad_json", f"{self.place(found.at)}: {found.fault}", hint)
            self.values.append(Part(self, found.at, (), found.value))

    def items(self) -> Iterator["Part"]:
        """Each item of an array, and each value outside one."""
        return (item for value in self.values for item in value.items())

    def objects_with(self, key: str) -> list["Part"]:
        """The documents of one kind. Others may be a program's log, written as JSON."""
        objects = (item for item in self.items() if isinstance(item.value, dict))
        return [item for item in objects if key in map(plain_key, item.value)]

    def place(self, at: int) -> str:
        line = self.text.count("\n", 0, at) + 1
        return f"{label(self.source)}, line {line}"


class Part(NamedTuple):
    """A value of a file: the one that `steps` lead to from the outermost, which is at `root`."""

    file: JsonFile
    root: int
    steps: tuple[Step, ...]
    value: Any

    def field(self, name: str) -> "Part":
        """In any case or spacing. Its value is None if the object lacks it."""
        alike = (key for key in self.value if plain_key(key) == plain_key(name))
        key = name if name in self.value else next(alike, name)
        return self._replace(steps=(*self.steps, key), value=self.value.get(key))

    def items(self) -> Iterator["Part"]:
        """PowerShell unwraps an array of one, so any other value is its own only item."""
        if not isinstance(self.value, list):
            return iter([self])
        return (Part(self.file, self.root, (*self.steps, n), v) for n, v in enumerate(self.value))

    def read_as(self, kind: type[T], name: str = "") -> T:
        try:
            return structs.convert(self.value, kind)
        except structs.WrongShape as error:
            raise self.error(f"{name}: {error}" if name else str(error), *error.steps) from error

    def error(self, cause: str, *steps: Step) -> InvalidInput:
        return InvalidInput(self.file.code, f"{self.place(*steps)}: {cause}", self.file.hint)

    def place(self, *steps: Step) -> str:
        """The file and the line, after as many of these further steps as lead to a value."""
        at = self.root
        for step in (*self.steps, *steps):
            inner = members(self.file.text, at)
            at = next((m.value_start for m in inner if structs.same_word(m.key, step)), at)
        return self.file.place(at)


def _data_among(log: str, telltale: str) -> int | None:
    """Where the lines before the first value have a telltale key, or a part of an object."""
    if "{" not in log and "}" not in log:
        return None
    if key := re.search(rf"""["'{{,] *+(?:{telltale})\\?["']? *+:""", log, re.IGNORECASE):
        return key.start()
    is_torn = log.count("{") != log.count("}") and '"' in log
    return max(log.rfind("{"), log.rfind("}")) if is_torn else None


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at

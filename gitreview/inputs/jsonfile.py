"""Read text and JSON files as people and shells really save them."""

import codecs
import json
import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from gitreview.model import limits
from gitreview.model.errors import InvalidInput

Step = str | int

# UTF-32's marks start with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A line that opens an array of objects or an object, unlike a log line such as `[INFO] ready`.
# A bracket alone or before a comment counts, or the search would go on inside a damaged value.
_JSON_START = re.compile(
    r"""^[ \t\ufeff]*(?:\[[ \t]*$|\[\s*(?:[{\]]|/[/*])|\{[ \t]*$|\{\s*(?:"|/[/*]))""",
    re.MULTILINE,
)
_BETWEEN = re.compile(r"(?:[\s\x1a\ufeff]|```(?:json)?)*+")
_PUNCTUATION = re.compile(r"[\s,:]*")
_LINE_END = re.compile(r"[ \t]*\n")
_BRACE = re.compile(r"[{}]")


def label(source: str) -> str:
    return "standard input" if source == "-" else source


def read_bytes(source: str) -> bytes:
    """The content of a file, or of standard input for `-`."""
    try:
        if source == "-":
            data = sys.stdin.buffer.read(limits.INPUT_BYTES + 1)
        else:
            with open(source, "rb") as file:
                data = file.read(limits.INPUT_BYTES + 1)
    except OSError as error:
        raise InvalidInput(
            "unreadable_file",
            f"cannot read {label(source)}: {error.strerror}",
            "Check the path, or use `-` for standard input.",
        ) from error
    if len(data) > limits.INPUT_BYTES:
        raise InvalidInput(
            "too_large",
            f"{label(source)} is over the limit of {limits.size_text(limits.INPUT_BYTES)}",
            "Split it into smaller files.",
        )
    return data


def encoding_of(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        return "utf-16-le" if data[0] else "utf-16-be"
    return encoding


def read_text(source: str) -> str:
    data = read_bytes(source)
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        # The decoder counts from after a UTF-8 mark, and from before any other.
        start = error.start + len(data) - len(error.object)
        line = data[:start].decode(encoding, "replace").count("\n") + 1
        raise InvalidInput(
            "bad_encoding",
            f"{label(source)}, line {line}: the text is neither UTF-8 nor UTF-16",
            "Save the file as UTF-8.",
        ) from error


class JsonObject(dict[str, Any]):
    """An object that can say where in its file it stands."""

    __slots__ = ("file",)
    file: "JsonFile"


class JsonFile:
    """The JSON values in a file, one after another. Log lines may come before and after."""

    def __init__(self, source: str, hint: str) -> None:
        self.source = source
        self.values: list[Any] = []
        self._starts: list[int] = []
        self._text = text = re.sub(r"\r+\n?", "\n", read_text(source))
        # The standard decoder, unlike msgspec's, can stop after one value and names lines.
        decoder = json.JSONDecoder(strict=False, object_pairs_hook=self._object)
        start = _JSON_START.search(text)
        position = start.start() if start else 0
        # Both are kept until they are passed, or each value would search the rest of the file.
        following = brace = -1
        try:
            while True:
                self._starts.append(_past(_BETWEEN, text, position))
                value, position = decoder.raw_decode(text, self._starts[-1])
                self.values.append(value)
                # Log lines may follow. With a brace in them, they could be a damaged item.
                if _LINE_END.match(text, position):
                    if following < position:
                        following = _next(_JSON_START, text, position)
                    if brace < position:
                        brace = _next(_BRACE, text, position)
                    position = following if following <= brace else position
                if _past(_BETWEEN, text, position) == len(text):
                    return
        except (ValueError, RecursionError) as error:
            at, cause = self._starts[-1], "too deep or too long"
            if isinstance(error, json.JSONDecodeError):
                at, cause = error.pos, error.msg.lower().removesuffix(" starting at")
                if not text[at:].strip():
                    at = len(text.rstrip())
                    cause = "the file ends too soon" if at else "the file is empty"
                elif text[at] in "]}" and (before := text[:at].rstrip()).endswith(","):
                    at, cause = len(before), "a comma with nothing after it"
            message = f"{self._place(at)}: not valid JSON ({cause})"
            raise InvalidInput("bad_json", message, hint) from error

    def items(self) -> Iterator[tuple[tuple[Step, ...], Any]]:
        """Each item of an array and each value outside one, after the way to it."""
        for number, value in enumerate(self.values):
            if isinstance(value, list):
                yield from (((number, index), item) for index, item in enumerate(value))
            else:
                yield (number,), value

    def objects_with(self, key: str) -> list[JsonObject]:
        """The documents of one kind. Others may be a program's log, written as JSON."""
        objects = (item for _, item in self.items() if isinstance(item, JsonObject))
        return [item for item in objects if key in map(plain_key, item)]

    def place(self, way: Sequence[Step] = (0,)) -> str:
        """The file and the line at the end of a way, or as far along it as there is a value."""
        position = self._starts[int(way[0])]
        for step in way[1:]:
            wanted = plain_key(step) if isinstance(step, str) else step
            found = (at for name, at in self._children(position) if name == wanted)
            position = next(found, position)
        return self._place(position)

    def way_to(self, target: object) -> tuple[Step, ...]:
        way: list[Step] = []
        levels: list[Iterator[tuple[Step, Any]]] = [enumerate(self.values)]
        while levels:
            for step, item in levels[-1]:
                if item is target:
                    return (*way, step)
                if item and isinstance(item, dict | list):
                    way.append(step)
                    levels.append(iter(item.items()) if isinstance(item, dict) else enumerate(item))
                    break
            else:
                del levels[-1], way[-1:]
        return (0,)

    def _children(self, position: int) -> Iterator[tuple[Step, int]]:
        text, decoder = self._text, json.JSONDecoder(strict=False)
        if (opening := text[position]) not in "[{":
            return
        position, index = _past(_PUNCTUATION, text, position + 1), 0
        while text[position] not in "]}":
            name: Step = index
            if opening == "{":
                key, position = decoder.raw_decode(text, position)
                name, position = plain_key(key), _past(_PUNCTUATION, text, position)
            yield name, position
            position = _past(_PUNCTUATION, text, decoder.raw_decode(text, position)[1])
            index += 1

    def _place(self, position: int) -> str:
        line = self._text.count("\n", 0, position) + 1
        return f"{label(self.source)}, line {line}"

    def _object(self, pairs: list[tuple[str, Any]]) -> JsonObject:
        made = JsonObject(pairs)
        if len(made) < len(pairs):
            # Whoever fills in a file may add a field and leave its `null` standing further down.
            made.update(pair for pair in pairs if pair[1] is not None)
        made.file = self
        return made


def place(source: str, raw: object, *way: Step) -> str:
    """For an error: the file, and the line of an object that was read from it or of its field."""
    if isinstance(raw, JsonObject):
        return raw.file.place((*raw.file.way_to(raw), *way))
    return label(source)


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """What `end_line`, `endLine` and `End Line` have in common."""
    return "".join(key.lower().replace("_", "").replace("-", "").split())


def _next(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.search(text, position)
    return match.start() if match else len(text)


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position

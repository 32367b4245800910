"""Read text and JSON files as people and shells really save them."""

import codecs
import json
import re
import sys
from typing import Any

from gitreview.model import limits
from gitreview.model.errors import InvalidInput

# UTF-32's marks start with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A line that opens an array of objects or an object, unlike a log line such as `[INFO] ready`.
_JSON_START = re.compile(r'^[ \t]*(?:\[\s*(?:[{\]]|\Z)|\{\s*")', re.MULTILINE)
_BETWEEN = re.compile(r"(?:\s|\x1a|```)*")


def label(source: str) -> str:
    return "standard input" if source == "-" else source


def read_text(source: str) -> str:
    """The text of a file, or of standard input for `-`."""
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
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(
            "bad_encoding",
            f"{label(source)}, line {line}: the text is neither UTF-8 nor UTF-16",
            "Save the file as UTF-8.",
        ) from error


def read_json_items(source: str) -> list[Any]:
    """The items of a JSON array, or JSON objects one after another. Log lines may come first."""
    text = read_text(source)
    start = _JSON_START.search(text)
    position = start.start() if start else 0
    # The standard decoder, unlike msgspec's, can stop after one value and names lines.
    decoder = json.JSONDecoder(strict=False)
    items: list[Any] = []
    try:
        while True:
            value, position = decoder.raw_decode(text, _skip(text, position))
            items += value if isinstance(value, list) else [value]
            if _skip(text, position) == len(text):
                return items
    except (ValueError, RecursionError) as error:
        place = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
        raise InvalidInput(
            "bad_json",
            f"{label(source)}{place}: not valid JSON ({cause.lower()})",
            "Give an array of objects. Nothing was written.",
        ) from error


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position

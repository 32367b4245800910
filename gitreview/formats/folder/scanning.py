"""Find the JSON objects in a log that several programs and shells have appended to."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from gitreview.inputs.jsonfile import encoding_of, plain_key

_LINE = {
    "utf-16-le": re.compile(rb"(?:..)*?\n\0|.+", re.DOTALL),
    "utf-16-be": re.compile(rb"(?:..)*?\0\n|.+", re.DOTALL),
    "utf-8": re.compile(rb"[^\n]*\n?"),
}
_OPENING = re.compile(r'\{\s*"')
# How many places in a damaged line are tried as the start of an event.
_ATTEMPTS = 20
# How many lines an indented event may have.
_TALLEST = 40


class Found(NamedTuple):
    number: int
    value: dict[str, Any] | None
    is_plain: bool = False
    """The extension reads it too."""
    flaw: str | None = None


def scan(data: bytes) -> Iterator[Found]:
    lines = list(_decoded(data))
    taken = 0
    for index, (text, is_utf8, is_intact) in enumerate(lines):
        if index < taken or not text:
            continue
        flaw = None if is_intact else "the text is neither UTF-8 nor UTF-16"
        if text == "{":
            # `jq` without `-c`.
            block = [line for line, _, _ in lines[index : index + _TALLEST]]
            with suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder().raw_decode(whole := "\n".join(block))
                taken = index + whole.count("\n", 0, end) + 1
                is_sound = all(intact for _, _, intact in lines[index:taken])
                yield Found(index + 1, value, flaw=None if is_sound else "the text is not UTF-8")
                continue
        try:
            value = json.loads(text, parse_constant=_refuse)
        except (ValueError, RecursionError) as error:
            yield from _salvaged(index + 1, text, flaw, error)
            continue
        if isinstance(value, dict):
            yield Found(index + 1, value, is_utf8, flaw)
        else:
            yield Found(index + 1, None, flaw="it is not an object")


def _decoded(data: bytes) -> Iterator[tuple[str, bool, bool]]:
    """Each line, whether it is in UTF-8, and whether it could be decoded.

    The encoding may change from line to line: `>>` in Windows PowerShell appends UTF-16.
    """
    if is_foreign := encoding_of(data) == "utf-32":
        data = data.decode("utf-32", "replace").encode()
    position, encoding = 0, "utf-8"
    while position < len(data):
        head = data[position : position + 2]
        if head in (codecs.BOM_UTF16_LE, b"{\0") or (head[1:] == b"\0" and not position):
            encoding = "utf-16-le"
        elif head in (codecs.BOM_UTF16_BE, b"\0{") or (head[:1] == b"\0" and not position):
            encoding = "utf-16-be"
        elif head in (b'{"', b"{ ", b"\n{"):
            encoding = "utf-8"
        match = _LINE[encoding].match(data, position)
        assert match
        position = match.end()
        try:
            text, is_intact = match[0].decode(encoding), True
        except UnicodeDecodeError:
            text, is_intact = match[0].decode(encoding, "replace"), False
        yield text.strip(" \t\r\n\x1a\ufeff"), encoding == "utf-8" and not is_foreign, is_intact


def _salvaged(number: int, text: str, flaw: str | None, error: Exception) -> Iterator[Found]:
    """The events in a line that is not JSON, such as one appended to a half-written line."""
    decoder = json.JSONDecoder(strict=False)
    position = read = 0
    for _ in range(_ATTEMPTS):
        if (opening := _OPENING.search(text, position)) is None:
            break
        position = opening.end()
        with suppress(ValueError, RecursionError):
            value, position = decoder.raw_decode(text, opening.start())
            if "op" in map(plain_key, value):
                read += position - opening.start()
                yield Found(number, value, flaw=flaw)
    if read < len(text):
        cause = error.msg.lower() if isinstance(error, json.JSONDecodeError) else "out of range"
        part = "part of it is " if read else ""
        cause = f"{part}not valid JSON ({cause.removesuffix(' starting at')})"
        yield Found(number, None, flaw=flaw or cause)


def _refuse(constant: str) -> None:
    raise ValueError(constant)

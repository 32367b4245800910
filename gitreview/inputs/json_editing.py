"""Change one top-level key of a JSON file, and keep every other byte of it."""

import codecs
import json
import re
from typing import NamedTuple

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


class JsonFile:
    """Raises ValueError unless the data is a JSON object, or blank."""

    def __init__(self, data: bytes) -> None:
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark, "utf-8")
        text = data[len(self._mark) :].decode(self._encoding)
        self._text = text if text.strip() else "{}\n"
        self.document = json.loads(self._text, object_pairs_hook=_without_repeats)
        if not isinstance(self.document, dict):
            raise ValueError("it does not hold a JSON object")

    def with_key(self, key: str, value: object | None) -> bytes:
        """The file with this key set or, if the value is None, taken out."""
        text, members = self._text, self._members()
        opening, closing = text.index("{") + 1, text.rindex("}")
        newline = "\r\n" if "\r\n" in text else "\n"
        lead = text[opening : members[0].start] if members else f"{newline}  "
        indent = lead.rpartition("\n")[2] if "\n" in lead else None
        dumped = json.dumps(value, indent=indent, ensure_ascii=False)
        dumped = dumped.replace("\n", f"{newline}{indent}")
        at = next((n for n, member in enumerate(members) if member.key == key), None)
        if at is None and members:
            start = end = members[-1].end
            new = f",{lead}{json.dumps(key)}: {dumped}"
        elif at is None:
            start, end, new = opening, closing, f"{lead}{json.dumps(key)}: {dumped}{newline}"
        elif value is not None:
            start, end, new = members[at].value_start, members[at].end, dumped
        elif at:
            start, end, new = members[at - 1].end, members[at].end, ""
        elif len(members) > 1:
            start, end, new = members[0].start, members[1].start, ""
        else:
            start, end, new = opening, closing, ""
        changed = text[:start] + new + text[end:]
        return self._mark + changed.encode(self._encoding, "backslashreplace")

    def _members(self) -> list[_Member]:
        text, decoder, members = self._text, json.JSONDecoder(), []

        def skip(at: int) -> int:
            return between.end() if (between := _BETWEEN.match(text, at)) else at

        start = skip(text.index("{") + 1)
        while text[start] != "}":
            key, key_end = decoder.raw_decode(text, start)
            end = decoder.raw_decode(text, skip(key_end))[1]
            members.append(_Member(key, start, skip(key_end), end))
            start = skip(end)
        return members


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key '{key}' is there twice")
        found[key] = value
    return found

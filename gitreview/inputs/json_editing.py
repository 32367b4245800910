"""Change one top-level key of a JSON file, and keep every other byte of it."""

import json

from gitreview.inputs import jsonfile
from gitreview.inputs.text import NOT_TEXT, UNDECODABLE, decode


class EditableJson:
    """Raises ValueError unless the data is a JSON object, or blank."""

    def __init__(self, data: bytes) -> None:
        if UNDECODABLE in (text := decode(data)):
            raise ValueError(NOT_TEXT)
        self._text, self._encoding = text if text.strip() else "{}\n", json.detect_encoding(data)
        # Strictly, as the program that owns the file will read it.
        self.document = json.loads(self._text, object_pairs_hook=_without_repeats)
        if not isinstance(self.document, dict):
            raise ValueError("it does not hold a JSON object")

    def with_key(self, key: str, value: object | None) -> bytes:
        """The file with this key set or, if the value is None, taken out."""
        text, members = self._text, jsonfile.members(self._text, self._text.index("{"))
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
        return (text[:start] + new + text[end:]).encode(self._encoding, "backslashreplace")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key '{key}' is there twice")
        found[key] = value
    return found

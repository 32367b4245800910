"""Put a table into a TOML file and take it out again, and keep every other byte of it."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit

_MARK = "\ufeff"


class EditableToml:
    """Raises ValueError unless the data is TOML. A path names a table inside a top-level one.

    Where it can, the table comes and goes as a block of text. tomlkit would leave a blank line
    behind, and take the comments that follow the table away with it.
    """

    def __init__(self, data: bytes) -> None:
        text = data.decode()
        self._mark = _MARK * text.startswith(_MARK)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text.removeprefix(_MARK))

    @property
    def data(self) -> bytes:
        return (self._mark + self._text).encode()

    def put(self, path: Sequence[str], table: dict[str, Any]) -> None:
        outer, name = path
        try:
            self._load(self._text + self._newline * bool(self._text) + self._block(path, table))
        except tomllib.TOMLDecodeError:
            # The outer table is written inline, so nothing below may add to it.
            document: Any = tomlkit.parse(self._text)
            document[outer][name] = table
            self._load(tomlkit.dumps(document))

    def remove(self, path: Sequence[str]) -> None:
        outer, name = path
        others = dict(self.document[outer])
        before, block, after = self._text.partition(self._block(path, others.pop(name)))
        shorter = before.removesuffix(self._newline) + after
        with suppress(tomllib.TOMLDecodeError):
            if block and {outer: {}, **tomllib.loads(shorter)} == {**self.document, outer: others}:
                self._load(shorter)
                return
        document: Any = tomlkit.parse(self._text)
        del document[outer][name]
        self._load(tomlkit.dumps(document))

    def _block(self, path: Sequence[str], table: dict[str, Any]) -> str:
        return tomlkit.dumps({path[0]: {path[1]: table}}).replace("\n", self._newline)

    def _load(self, text: str) -> None:
        self.document, self._text = tomllib.loads(text), text

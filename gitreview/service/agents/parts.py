"""The kinds of thing that are put into an agent's files.

Each is opened on a file's bytes, and leaves alone what the user has adjusted.
"""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from gitreview.inputs.json_editing import EditableJson, Syntax
from gitreview.service.agents.hook_lists import Entry, HookLists
from gitreview.service.agents.launching import hook_run_by

if TYPE_CHECKING:
    from gitreview.inputs.toml_editing import EditableToml

_SERVER = "gitreview"
_STAMP = "Written by `git review hooks install`, which leaves it alone once you edit it."


class Part(Protocol):
    """Each method takes the bytes of the file, and raises ValueError if they are unsound."""

    @property
    def file(self) -> Path: ...

    def is_in(self, data: bytes) -> bool: ...

    def added_to(self, data: bytes) -> bytes: ...

    def removed_from(self, data: bytes) -> bytes: ...


@dataclass(frozen=True)
class GuardHook:
    file: Path
    event: str
    entry: Entry
    syntax: Syntax = Syntax.STRICT
    version: int | None = None
    """What the file must declare, if anything."""

    def is_in(self, data: bytes) -> bool:
        return self._open(data)[1].has("guard")

    def added_to(self, data: bytes) -> bytes:
        source, hooks = self._open(data)
        if not hooks.has("guard"):
            if self.version and "version" not in source.document:
                source.put(["version"], self.version)
            hooks.add(self.event, self.entry)
        return source.data

    def removed_from(self, data: bytes) -> bytes:
        source, hooks = self._open(data)
        hooks.remove("guard")
        if self.version and list(source.document) == ["version"]:
            source.remove(["version"])
        return source.data

    def _open(self, data: bytes) -> tuple[EditableJson, HookLists]:
        source = EditableJson(data, self.syntax)
        return source, HookLists(source, hook_run_by)


@dataclass(frozen=True)
class McpServer:
    file: Path
    key: str
    entry: Entry
    syntax: Syntax = Syntax.STRICT

    def is_in(self, data: bytes) -> bool:
        entry = self._servers(self._open(data).document).get(_SERVER)
        words = f"{entry.get('command')} {entry.get('args')}" if isinstance(entry, dict) else ""
        return bool(re.search(r"git\W*review\b.*\bmcp\b", words))

    def added_to(self, data: bytes) -> bytes:
        if self.is_in(data):
            return data
        source = self._open(data)
        if _SERVER in self._servers(source.document):
            raise ValueError(f"another MCP server is already called '{_SERVER}'")
        source.put([self.key, _SERVER], self.entry)
        return source.data

    def removed_from(self, data: bytes) -> bytes:
        source = self._open(data)
        source.remove([self.key, _SERVER])
        return source.data

    def _open(self, data: bytes) -> "EditableJson | EditableToml":
        if self.file.suffix != ".toml":
            return EditableJson(data, self.syntax)
        from gitreview.inputs.toml_editing import EditableToml

        return EditableToml(data)

    def _servers(self, document: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(servers := document.get(self.key, {}), dict):
            raise ValueError(f'"{self.key}" does not map names to servers')
        return servers


@dataclass(frozen=True)
class WholeFile:
    """Its last line holds a checksum, which tells an earlier release's text from the user's."""

    file: Path
    text: str
    comment: str
    """The form of a comment, with `{}` for its words."""

    def is_in(self, data: bytes) -> bool:
        return bool(data)

    def added_to(self, data: bytes) -> bytes:
        is_current = _with_plain_newlines(data) == (new := self._stamped(self.text.encode()))
        return data if is_current or self.removed_from(data) else new

    def removed_from(self, data: bytes) -> bytes:
        plain = _with_plain_newlines(data)
        return b"" if plain == self._stamped(plain.rpartition(b"\n\n")[0] + b"\n") else data

    def _stamped(self, text: bytes) -> bytes:
        stamp = self.comment.format(f"{_STAMP} {zlib.crc32(text):08x}")
        return text + f"\n{stamp}\n".encode()


def _with_plain_newlines(data: bytes) -> bytes:
    """Git may check a project's files out with CRLF."""
    return data.replace(b"\r\n", b"\n")

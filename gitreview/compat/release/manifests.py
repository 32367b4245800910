"""The kinds of file that state a project's version: how each is read, and how it is changed."""

import ast
import configparser
import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gitreview.inputs.text import UNDECODABLE, decode

# Comments and long strings are matched only so that a line inside one is passed over.
_GRADLE = re.compile(
    r"""^version[ \t]*=?[ \t]*(["'])(?P<version>[^"'$\n]+)\1(?=[ \t]*(?:[;\n]|/[/*]|\Z))"""
    r"""|//[^\n]*|/\*.*?\*/|("{3}|'{3}).*?\3|(["'])(?:\\.|[^\\\n])*?\4""",
    re.MULTILINE | re.DOTALL,
)


class Unparsable(Exception):
    """The file is not in its format."""


class Manifest(NamedTuple):
    type: str
    parse: Callable[[str], list[object]]
    """The value at each place where this kind of file may state the version."""
    locks: tuple[tuple[str, str], ...] = ()
    """Files that repeat the version, each with the command that renews it."""

    def versions(self, data: bytes) -> list[str]:
        """Those that are written out. The first is the project's."""
        text = re.sub(r"\r\n?", "\n", decode(data)).replace(UNDECODABLE, "\ufffd")
        try:
            values = self.parse(text)
        except (ValueError, SyntaxError, RecursionError, configparser.Error) as error:
            raise Unparsable(" ".join(str(error).split())) from None
        return [v for v in values if isinstance(v, str) and v.strip() and v.isprintable()]

    def with_version(self, data: bytes, new: str) -> bytes | None:
        """None if the old version's text is not in the file, as when it is spelt with escapes.

        The same text may stand in a comment or a dependency. So each place is tried, and the
        format's parser says which one was the version.
        """
        wanted = self.versions(data)
        old = wanted[0]
        for index in [n for n, version in enumerate(wanted) if version == old]:
            wanted[index] = new
            edits = (edit for edit in _replacements(data, old, new) if self._states(edit, wanted))
            if (edited := next(edits, None)) is None:
                return None
            data = edited
        return data

    def _states(self, data: bytes, versions: list[str]) -> bool:
        with suppress(Unparsable):
            return self.versions(data) == versions
        return False


def _replacements(data: bytes, old: str, new: str) -> Iterator[bytes]:
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        for found in re.finditer(re.escape(old.encode(encoding)), data):
            yield data[: found.start()] + new.encode(encoding) + data[found.end() :]


def _at(document: object, path: str) -> object:
    for key in path.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _pyproject(text: str) -> list[object]:
    document = tomllib.loads(text)
    if _at(document, "tool.poetry-dynamic-versioning.enable"):
        return []
    return [_at(document, "project.version"), _at(document, "tool.poetry.version")]


def _package_json(text: str) -> list[object]:
    return [_at(json.loads(text), "version")]


def _setup_cfg(text: str) -> list[object]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    parser.read_string(text, "setup.cfg")
    version = parser.get("metadata", "version", fallback="").strip().strip("\"'")
    return [] if version.startswith(("attr:", "file:")) or "%(" in version else [version]


def _cargo(text: str) -> list[object]:
    document = tomllib.loads(text)
    return [_at(document, "package.version"), _at(document, "workspace.package.version")]


def _gradle(text: str) -> list[object]:
    return [found["version"] for found in _GRADLE.finditer(text) if found["version"]][:1]


def _python(text: str) -> list[object]:
    # Most of these files state no version, and need not even be in a Python that we can parse.
    if not re.search(r"\b__version__\s*[:=]", text):
        return []
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(text).body
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if "__version__" in map(ast.unparse, targets) and isinstance(node.value.value, str):
                return [node.value.value]
    return []


_NPM_LOCK = "npm install --package-lock-only"
AT_THE_TOP = {
    "pyproject.toml": Manifest("pyproject", _pyproject, (("uv.lock", "uv lock"),)),
    "package.json": Manifest(
        "package_json",
        _package_json,
        (("package-lock.json", _NPM_LOCK), ("npm-shrinkwrap.json", _NPM_LOCK)),
    ),
    "setup.cfg": Manifest("setup_cfg", _setup_cfg),
    "Cargo.toml": Manifest("cargo", _cargo, (("Cargo.lock", "cargo update --workspace"),)),
    "build.gradle": Manifest("gradle", _gradle),
    "build.gradle.kts": Manifest("gradle", _gradle),
}
AT_ANY_DEPTH = dict.fromkeys(("__init__.py", "version.py"), Manifest("python_version", _python))

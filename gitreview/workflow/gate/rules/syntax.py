"""Read the lines of a policy's two files.

`git config` would do for one of them, but it hides empty sections and does not tell a key's line.
"""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitreview.inputs import text
from gitreview.model.errors import InvalidInput

CONFIG, SIGNERS = ".reviewconfig", ".reviewsigners"
_HEADER = re.compile(r'\[\s*([\w-]+)(?:\s+"((?:[^"\\]|\\.)*)"|\.([\w.-]+))?\s*\]\s*(.*)')
_SETTING = re.compile(r'([a-zA-Z][\w-]*)\s*(?:=((?:[^"#;\\]|"[^"\\]*")*))?(?:[#;].*)?')
_EMAIL = re.compile(r'[^\s@*?!,"<>]+@[^\s@*?!,"<>]+')
_SIGNER = re.compile(r'("[^"]*"|\S+)\s+(?:(namespaces="[^"]*")\s+)?(.*)', re.IGNORECASE)


class BadPolicy(InvalidInput):
    @classmethod
    def at(cls, file: str, line: int, cause: str) -> "BadPolicy":
        hint = "Mend that line. `git review policy` checks the files in the work tree."
        return cls("bad_policy", f"{file}, line {line}: {cause}", hint)


class Setting(NamedTuple):
    line: int
    key: str
    value: str


class Section(NamedTuple):
    line: int
    kind: str
    name: str
    settings: list[Setting]


class Signer(NamedTuple):
    email: str
    key: str
    """Its type and its base64, with a space between."""
    options: str


def lines_of(data: bytes) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    for number, line in enumerate(re.split(r"\r*\n|\r", text.decode(data)), 1):
        if (line := line.strip()) and not line.startswith("#"):
            yield number, line


def sections(data: bytes) -> list[Section]:
    found: list[Section] = []
    for number, line in lines_of(data):
        if header := _HEADER.fullmatch(line):
            kind, quoted, dotted, line = header.groups("")
            name = re.sub(r"\\(.)", r"\1", quoted) or dotted.lower()
            found.append(Section(number, kind.lower(), name, []))
        if not line or line.startswith(("#", ";")):
            continue
        if not (found and (setting := _SETTING.fullmatch(line))):
            cause = 'it is neither a [section "name"] nor a key = value inside one'
            raise BadPolicy.at(CONFIG, number, cause)
        value = "true" if setting[2] is None else setting[2].strip().replace('"', "")
        found[-1].settings.append(Setting(number, setting[1], value))
    return found


def signers(data: bytes) -> Iterator[Signer]:
    """Patterns, certificates and dates are refused: a key is one person, whenever it is checked."""
    for number, line in lines_of(data):
        parts = _SIGNER.fullmatch(line)
        if not (parts and (key := public_key(parts[3]))):
            cause = "it must be an email and a public key, with no option but namespaces"
            raise BadPolicy.at(SIGNERS, number, cause)
        for name in parts[1].strip('"').split(","):
            yield Signer(email(SIGNERS, number, name), key, parts[2] or "")


def public_key(line: str) -> str | None:
    """The key that begins a line, in its one spelling."""
    try:
        kind, encoded, *_ = line.split()
        key = base64.b64decode(encoded, validate=True)
        is_sound = key.startswith(len(kind).to_bytes(4) + kind.encode() + b"\0")
    except (ValueError, binascii.Error):
        return None
    return f"{kind} {base64.b64encode(key).decode()}" if is_sound and "-cert-" not in kind else None


def is_whole(key: str) -> bool:
    """Whether a result of `public_key` ends with its last field. Each begins with its length."""
    data, end = base64.b64decode(key.split()[1]), 0
    while end < len(data):
        end += 4 + int.from_bytes(data[end : end + 4])
    return end == len(data)


def is_email(name: str) -> bool:
    return bool(_EMAIL.fullmatch(name)) and name.isprintable()


def email(file: str, line: int, name: str) -> str:
    if not is_email(name):
        raise BadPolicy.at(file, line, f"'{name}' is not one email address")
    return name.lower()

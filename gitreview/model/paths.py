"""Paths as events and JSON spell them.

Git's paths are bytes and JSON's are text. A path that is not UTF-8, or that starts with a
double quote, is written the way git quotes it: `"caf\\351.py"`.
"""

import os
import re

_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2})")
# What some file system takes for `.git`: NTFS drops trailing dots and has short names and
# streams, and HFS+ ignores certain invisible characters.
_GIT_FOLDER = r"(?is)(\.git|git~1)[. ]*(:.*)?"
_INVISIBLE = "[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]"
# Most paths: no part starts with a dot, or holds a tilde or any other special character.
_PLAIN = re.compile(r"(?a)\w[\w.-]*(?:/\w[\w.-]*)*")


def quote(raw: bytes) -> bytes:
    return b'"' + _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], raw) + b'"'


def from_bytes(raw: bytes) -> str:
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        return quote(raw).decode()
    return quote(raw).decode() if text.startswith('"') else text


def to_bytes(path: str) -> bytes:
    if len(path) > 1 and path[0] == path[-1] == '"':
        return _ESCAPE.sub(lambda match: bytes([int(match[1], 8)]), path[1:-1].encode())
    return path.encode()


def to_native(path: str) -> str:
    return os.fsdecode(to_bytes(path))


def is_safe(path: str) -> bool:
    """Whether the path, taken from the root, stays in the work tree and out of `.git`."""
    if _PLAIN.fullmatch(path):
        return True
    text = to_bytes(path).decode(errors="replace")
    if os.name == "nt" and ":" in text:
        return False
    return "\0" not in text and not any(
        part in ("", ".", "..") or re.fullmatch(_GIT_FOLDER, re.sub(_INVISIBLE, "", part))
        for part in text.replace("\\", "/").split("/")
    )


def is_under(path: str, *folders: str) -> bool:
    """Whether the path is one of the folders or lies in one. The root is the empty string."""
    raw = to_bytes(path) + b"/"
    return any(not folder or raw.startswith(to_bytes(folder) + b"/") for folder in folders)

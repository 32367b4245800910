"""Ids of reviews, threads, comments and rounds.

A derived id lets clones that never met name the same thing alike.
"""

import hashlib
import os

from gitreview.model.events import Origin

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_LENGTH = 10


def random_id(prefix: str) -> str:
    return _spell(prefix, os.urandom(16))


def derived_id(prefix: str, *parts: str) -> str:
    return _spell(prefix, hashlib.sha256("\0".join((prefix, *parts)).encode()).digest())


def review_id(name: str, generation: int) -> str:
    return derived_id("r", "name", name, str(generation))


def imported_id(prefix: str, origin: Origin) -> str:
    """The id of an imported comment (`c`), or of the thread that it opens (`t`)."""
    return derived_id(prefix, "origin", origin.system, origin.host, origin.id)


def _spell(prefix: str, data: bytes) -> str:
    number = int.from_bytes(data)
    digits = ""
    for _ in range(_LENGTH):
        number, digit = divmod(number, len(_DIGITS))
        digits = _DIGITS[digit] + digits
    return f"{prefix}_{digits}"

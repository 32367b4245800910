"""Ids of reviews, threads, comments and rounds.

A derived id lets clones that never met name the same thing alike.
"""

import hashlib
import os

from gitreview.model.events import Origin, Pull
from gitreview.model.origins import GITHUB

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_LENGTH = 10
_DIGIT_OF_BYTE = (_DIGITS * 8)[:256].encode()
_PLACES = [36**power for power in reversed(range(_LENGTH))]


def random_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(_LENGTH).translate(_DIGIT_OF_BYTE).decode()}"


def derived_id(prefix: str, *parts: str) -> str:
    digest = hashlib.sha256("\0".join((prefix, *parts)).encode()).digest()
    number = int.from_bytes(digest) % 36**_LENGTH
    return f"{prefix}_{''.join([_DIGITS[number // place % 36] for place in _PLACES])}"


def review_id(name: str, generation: int) -> str:
    return derived_id("r", "name", name, str(generation))


def pull_review_id(pull: Pull, system: str) -> str:
    # The first release takes any host for GitHub's, and must not come to another forge's review.
    kind = "pull" if system == GITHUB else f"{system} pull"
    return derived_id("r", kind, pull.host, pull.repository.lower(), str(pull.number))


def imported_id(prefix: str, origin: Origin) -> str:
    """The id of an imported thread (`t`), comment (`c`) or round (`s`)."""
    return derived_id(prefix, "origin", origin.system, origin.host, origin.id)

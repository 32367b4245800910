"""The hashes by which a repository may name its objects."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple


class ObjectFormat(NamedTuple):
    name: str
    """As git and hashlib both call it."""
    digits: int

    def id_of(self, kind: str, data: bytes) -> str:
        return self.id_of_parts(kind, len(data), [data])

    def id_of_parts(self, kind: str, size: int, parts: Iterable[bytes]) -> str:
        hash = hashlib.new(self.name, f"{kind} {size}\0".encode(), usedforsecurity=False)
        for part in parts:
            hash.update(part)
        return hash.hexdigest()


SHA1 = ObjectFormat("sha1", 40)
FORMATS = {each.name: each for each in (SHA1, ObjectFormat("sha256", 64))}


def format_of(id: str) -> ObjectFormat:
    return next(each for each in FORMATS.values() if each.digits == len(id))

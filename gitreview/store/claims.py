"""Which agent is working on which thread. All worktrees share it, and none of it is an event."""

import time
from contextlib import suppress

import msgspec

from gitreview.store.folder import Folder

FILE = "claims.json"


class Claim(msgspec.Struct, frozen=True):
    agent: str | None
    worktree: str
    expires: float
    turn: str
    """How the thread stood. Once it has been answered and handed back, it is free again."""


def read(folder: Folder) -> dict[str, Claim]:
    """The claims that have not expired, by thread."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        found = msgspec.json.decode((folder.path / FILE).read_bytes(), type=dict[str, Claim])
        return {thread: claim for thread, claim in found.items() if claim.expires > time.time()}
    return {}


def write(folder: Folder, claims: dict[str, Claim]) -> None:
    """The caller holds the store's lock."""
    folder.replace(FILE, msgspec.json.encode(claims))

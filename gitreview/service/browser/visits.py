"""What a server leaves for the next one, so that a page that is still open carries on."""

from contextlib import suppress

import msgspec

from gitreview.service.service import Service
from gitreview.store.folder import Folder

_FILE = "web.json"
_KEPT = 10


class Visits(msgspec.Struct, frozen=True):
    port: int = 0
    digests: list[str] = []
    """Of the latest servers' cookies. Reading them lets nobody in."""


def read(service: Service) -> Visits:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((Folder(service.git_dir).path / _FILE).read_bytes(), type=Visits)
    return Visits()


def add(service: Service, port: int, digest: str) -> Visits:
    visits = Visits(port, [digest, *read(service).digests][:_KEPT])
    with suppress(OSError):
        Folder(service.git_dir).replace(_FILE, msgspec.json.encode(visits))
    return visits

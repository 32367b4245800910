"""The JSON files that one command writes, an agent fills in, and the next command reads."""

import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gitreview.forge.github import hosts, locate
from gitreview.forge.protocol import Forge
from gitreview.inputs import structs
from gitreview.inputs.jsonfile import JsonFile, Part
from gitreview.inputs.structs import word as word
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Pull
from gitreview.store.files import replace_file

T = TypeVar("T")


class Metadata(msgspec.Struct):
    owner: str
    repo: str
    pr_number: int
    host: str | None = None
    review_id: int | None = None
    submit_action: str | None = None
    submit_summary: str | None = None

    def __post_init__(self) -> None:
        self.owner, self.repo = self.owner.strip(), self.repo.strip()
        if locate.named_pull(self.url) is None:
            raise ValueError("owner, repo and pr_number name no pull request")

    @property
    def url(self) -> str:
        host = self.host or hosts.default_host()
        return f"https://{host}/{self.owner}/{self.repo}/pull/{self.pr_number}"

    @property
    def pull(self) -> Pull:
        pull = locate.named_pull(self.url)
        assert pull
        return pull


def metadata_of(forge: Forge, file: Path) -> dict[str, Any]:
    pull = forge.pull
    owner, _, name = pull.repository.partition("/")
    host = {} if forge.address == hosts.default_host() else {"host": forge.address}
    return {"owner": owner, "repo": name, "pr_number": pull.number, **host, "json_path": str(file)}


def folder() -> Path:
    """`$TMPDIR/claude`, which others must not read, and must not have put there."""
    path = Path(os.environ.get("TMPDIR") or tempfile.gettempdir()) / "claude"
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if hasattr(os, "geteuid") and path.lstat().st_uid != os.geteuid():
        raise RepositoryError(
            "io_error", f"{path} belongs to another user", "Set TMPDIR to a folder of your own."
        )
    path.chmod(0o700)
    return path


def write(file: Path, document: object) -> None:
    """Replace a file in one step. Only its owner can read it."""
    data = msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"
    replace_file(file, data, mode=0o600)


def read(source: str) -> tuple[Part, Metadata]:
    """The document as it stands, to be written back with nothing lost, and its metadata."""
    file = JsonFile(source, "bad_handoff", "Correct the file. Nothing was posted.", "metadata")
    documents = file.objects_with("metadata")
    if len(documents) != 1:
        culprit = documents[1] if documents else file.values[0]
        raise culprit.error("it must hold one JSON object, with `metadata`")
    return documents[0], documents[0].field("metadata").read_as(Metadata, "metadata")


def convert(part: Part, name: str, kind: type[T]) -> T:
    """Check one item of a file. A `path` may have backslashes."""
    result = part.read_as(kind, name)
    if isinstance(result, msgspec.Struct) and isinstance(path := getattr(result, "path", 0), str):
        return msgspec.structs.replace(result, path=structs.slashed(path))
    return result


def entries(document: Part, name: str) -> list[Part]:
    """The objects of one of the document's arrays."""
    array = document.field(name)
    items = list(array.items()) if array.value else []
    for item in items:
        if not isinstance(item.value, dict):
            raise item.error(f"`{name}` must be an array of objects")
    return items


def whole_seconds(timestamp: str) -> str:
    """An event's time, as these files spell it."""
    return f"{timestamp[:19]}Z"

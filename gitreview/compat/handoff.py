"""The JSON files that one command writes, an agent fills in, and the next command reads."""

import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gitreview.forge.github import hosts, locate
from gitreview.inputs import structs
from gitreview.inputs.jsonfile import JsonFile, place, plain_key
from gitreview.inputs.structs import word as word
from gitreview.model.errors import InvalidInput, RepositoryError
from gitreview.model.events import Pull
from gitreview.store.files import replace_file

T = TypeVar("T")

HINT = "Correct the file. Nothing was posted."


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


def metadata_of(pull: Pull, file: Path) -> dict[str, Any]:
    owner, _, name = pull.repository.partition("/")
    host = {} if pull.host == hosts.default_host() else {"host": pull.host}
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


def read(source: str) -> tuple[dict[str, Any], Metadata]:
    """The document as it stands, to be written back with nothing lost, and its metadata."""
    file = JsonFile(source, HINT)
    documents = file.objects_with("metadata")
    if len(documents) != 1:
        at = place(source, documents[1]) if documents else file.place()
        raise bad(at, "it must hold one JSON object, with `metadata`")
    document = documents[0]
    if not isinstance(metadata := _field(document, "metadata"), dict):
        raise bad(place(source, document, "metadata"), "`metadata` must be an object")
    return document, convert(source, "metadata", metadata, Metadata)


def convert(source: str, where: str, raw: object, kind: type[T]) -> T:
    """Check one part of a file, as `shapes.convert` does. A `path` may have backslashes."""
    try:
        result = structs.convert(raw, kind)
    except structs.Misfit as error:
        raise bad(place(source, raw, *error.way), f"{where}: {error}") from error
    if isinstance(result, msgspec.Struct) and isinstance(path := getattr(result, "path", 0), str):
        return msgspec.structs.replace(result, path=structs.slashed(path))
    return result


def entries(source: str, document: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """One of the document's arrays, with its objects as they stand."""
    found = _field(document, name) or []
    # PowerShell unwraps an array of one.
    items = found if isinstance(found, list) else [found]
    for index, item in enumerate(items):
        if not isinstance(item, dict):
            raise bad(place(source, document, name, index), f"`{name}` must be an array of objects")
    return items


def whole_seconds(timestamp: str) -> str:
    """An event's time, as these files spell it."""
    return f"{timestamp[:19]}Z"


def bad(at: str, cause: str, hint: str = HINT) -> InvalidInput:
    return InvalidInput("bad_handoff", f"{at}: {cause}", hint)


def _field(document: dict[str, Any], name: str) -> Any:
    others = (value for key, value in document.items() if plain_key(key) == plain_key(name))
    return document[name] if name in document else next(others, None)

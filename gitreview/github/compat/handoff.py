"""The JSON files that one command writes, an agent fills in, and the next command reads."""

import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from gitreview.github import hosts, locate
from gitreview.model.errors import InvalidInput, RepositoryError
from gitreview.model.events import Pull
from gitreview.workflow.inputs import label, read_json_items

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
    handle, aside = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    try:
        with open(handle, "wb") as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n")
        os.replace(aside, file)
    finally:
        Path(aside).unlink(missing_ok=True)


def read(source: str) -> tuple[dict[str, Any], Metadata]:
    """The document as it stands, to be written back with nothing lost, and its metadata."""
    documents = read_json_items(source)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise _bad(source, "it must hold one JSON object")
    document = documents[0]
    return document, convert(source, "metadata", document.get("metadata"), Metadata)


def convert(source: str, where: str, raw: object, kind: type[T]) -> T:
    """Check one part of a file. Numbers may be strings, and a null is as good as no field."""
    if isinstance(raw, dict):
        raw = {key: value for key, value in raw.items() if value is not None}
    try:
        result = msgspec.convert(raw, kind, strict=False)
        msgspec.json.encode(result)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise _bad(source, f"{where}: {error}".replace("`$.", "`")) from error
    return result


def entries(source: str, document: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """One of the document's arrays, with its objects as they stand."""
    found = document.get(name) or []
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise _bad(source, f"`{name}` must be an array of objects")
    return found


def whole_seconds(timestamp: str) -> str:
    """An event's time, as these files spell it."""
    return f"{timestamp[:19]}Z"


def word(text: str) -> str:
    """A status or an action, whatever its case and spacing."""
    return "_".join(text.lower().replace("-", " ").split())


def _bad(source: str, cause: str) -> InvalidInput:
    return InvalidInput(
        "bad_handoff", f"{label(source)}: {cause}", "Correct the file. Nothing was posted."
    )

"""A stored version of a file as an editor shows it, such as one side of its diff."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gitreview.checkout.capture import Capture, Captured
from gitreview.checkout.files import Checkout, CommitFiles, current_files
from gitreview.model.errors import Refused
from gitreview.model.events import Side
from gitreview.model.text import same_text


class Version(NamedTuple):
    path: str
    text: str
    revision: str | None
    """None for the index."""
    side: Side


class VersionFiles(CommitFiles):
    """A commit's files, with one of them as it is shown."""

    def __init__(self, checkout: Checkout, version: Version) -> None:
        revision = version.revision
        super().__init__(
            checkout, checkout.repo.find_commit(revision) if revision else checkout.repo.head.commit
        )
        self._path = version.path
        shown = version.text.encode(errors="replace")
        stored = (data for data in self._candidates(version) if same_text(data, shown))
        self.stored = next(stored, None)
        """The blob that the text is, if it is one."""
        self._content[version.path] = shown if self.stored is None else self.stored

    def _candidates(self, version: Version) -> Iterator[bytes]:
        if (committed := self.read_at(self.commit, version.path)) is not None:
            yield committed
        # With `cachetextconv`, converted text is a blob too, so being one would prove nothing.
        if version.revision or any(
            key.endswith(".cachetextconv") for key in self._checkout.repo.config
        ):
            return
        for encoding in ("utf-8", "utf-8-sig", "latin-1"):
            with suppress(UnicodeEncodeError):
                data = version.text.encode(encoding)
                if self._objects.has(self._objects.blob_id(data)):
                    yield data

    def changed_since(self, commit: str | None) -> Sequence[str]:
        """Only this file is on show, so no other is worth a search."""
        return [self._path]

    @cached_property
    def state(self) -> str:
        return self._objects.blob_id(
            repr((self.commit, self._path, self.id_of(self._path))).encode()
        )


def capture_version(checkout: Checkout, version: Version) -> Captured:
    path, files, now = version.path, VersionFiles(checkout, version), current_files(checkout)
    data = now.read(path) if version.side == "new" else None
    if data is not None and same_text(data, files.read(path) or b""):
        return Capture(checkout, now, [path]).file(path)
    # Editors show a version through git's `textconv`, which is how encrypted files are read.
    if files.stored is None:
        raise Refused(
            "converted_text",
            f"this is not the text that git stores for '{path}', so it must not be shared",
            "Comment on the file in the work tree.",
        )
    return Capture(checkout, files, [path], version.side).file(path)

"""Change several settings files, all or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from gitreview.model import limits
from gitreview.model.errors import InvalidInput
from gitreview.store.files import replace_files


class Edits:
    """Nothing reaches the disk before `save`. A file that is absent counts as empty."""

    def __init__(self) -> None:
        self._old: dict[Path, bytes | None] = {}
        self._new: dict[Path, bytes] = {}

    @contextmanager
    def reading(self, file: Path) -> Iterator[bytes]:
        """A ValueError inside is taken to be the file's fault."""
        try:
            if file not in self._old:
                self._old[file] = _read(file)
            yield self._new.get(file, self._old[file] or b"")
        except (ValueError, RecursionError) as error:
            raise InvalidInput(
                "bad_settings",
                f"cannot read the settings in {shown(file)}: {error}",
                "No file was changed. Correct it, then run this again.",
            ) from error

    def write(self, file: Path, data: bytes) -> None:
        self._new[file] = data

    def save(self) -> list[Path]:
        """Gives the files that changed. One that is left empty is deleted, unless it is a link."""
        changed = [file for file, data in self._new.items() if data != (self._old[file] or b"")]
        replace_files({file: self._new[file] or _emptied(file) for file in changed})
        return changed


def remove_empty_folders(file: Path, kept: list[Path]) -> None:
    with suppress(OSError):
        for folder in takewhile(lambda folder: folder not in kept, file.parents):
            folder.rmdir()


def shown(file: Path) -> str:
    return os.fsencode(file.absolute()).decode(errors="replace")


def _read(file: Path) -> bytes | None:
    if not file.exists():
        return None
    if not (file.is_file() and file.stat().st_size <= limits.INPUT_BYTES):
        raise ValueError("it is not a plain file of at most 64 MiB")
    return file.read_bytes()


def _emptied(file: Path) -> bytes | None:
    if not file.is_symlink():
        return None
    return b"{}\n" if ".json" in file.suffix else b""

"""Replace files so that readers see all of each or none, and a failure changes nothing."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

Contents = Mapping[Path, bytes | None]
"""None stands for no file."""


def replace_file(path: str | os.PathLike[str], data: bytes, mode: int | None = None) -> None:
    """A link is written through. With no `mode`, a file that exists keeps its own."""
    with _prepared(path, data, mode) as put_in_place:
        put_in_place()


def replace_files(contents: Contents) -> Contents:
    """Change all of these files, or none. Returns what they held, which would put them back.

    Both versions of each are written first, as the disk may fill.
    """
    before = {file: file.read_bytes() if file.exists() else None for file in contents}
    with _with_folders(contents), ExitStack() as copies, ExitStack() as undoing:
        steps = [
            [copies.enter_context(_prepared(file, each)) for each in (data, before[file])]
            for file, data in contents.items()
        ]
        for put_in_place, put_back in steps:
            put_in_place()
            undoing.callback(put_back)
        undoing.pop_all()
    return before


@contextmanager
def _with_folders(files: Iterable[Path]) -> Iterator[None]:
    """Make the folders that are missing, and remove them again if the block fails."""
    with ExitStack() as undoing:
        for folder in (folder for file in files for folder in reversed(file.parents)):
            if not folder.exists():
                folder.mkdir()
                undoing.callback(folder.rmdir)
        yield
        undoing.pop_all()


@contextmanager
def _prepared(
    path: str | os.PathLike[str], data: bytes | None, mode: int | None = None
) -> Iterator[Callable[[], object]]:
    """Write the data beside the file, and give the step that puts it in the file's place."""
    file = Path(os.path.realpath(path))
    if data is None:
        yield file.unlink
        return
    if mode is None:
        with suppress(FileNotFoundError):
            mode = stat.S_IMODE(file.stat().st_mode)
    aside = file.with_name(f".review-{os.urandom(6).hex()}.tmp")
    first_mode = 0o666 if mode is None else 0o600
    try:
        with open(aside, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as out:
            out.write(data)
        if mode is not None:
            aside.chmod(mode)
        yield lambda: aside.replace(file)
    except OSError as error:
        if error.filename in (None, os.fspath(aside)):
            error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        with suppress(OSError):
            aside.unlink()

"""Replace a file so that readers see all of it or none."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def replace_file(path: str | os.PathLike[str], data: bytes, mode: int | None = None) -> None:
    """A link is written through. With no `mode`, a file that exists keeps its own."""
    file = Path(os.path.realpath(path))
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
        aside.replace(file)
    except OSError as error:
        error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        with suppress(OSError):
            aside.unlink()

"""An empty git directory, in a fraction of the time that `git init` takes."""

import os
from collections.abc import Iterable
from pathlib import Path

from gitreview.git.hashing import SHA1, ObjectFormat


def lay_out(
    folder: Path, format: ObjectFormat, borrowing: Iterable[Path] = (), config: str = ""
) -> None:
    """It reads the object folders that it is `borrowing`, and has no other settings than these."""
    (folder / "objects/info").mkdir(parents=True)
    # Without this folder at the start, libgit2 never looks for the packs that git makes later.
    (folder / "objects/pack").mkdir()
    (folder / "refs").mkdir()
    (folder / "HEAD").write_bytes(b"ref: refs/heads/none\n")
    sources = b"".join(os.fsencode(path) + b"\n" for path in borrowing)
    (folder / "objects/info/alternates").write_bytes(sources)
    own = "[core]\nbare = true\n"
    if format != SHA1:
        own += f"repositoryFormatVersion = 1\n[extensions]\nobjectFormat = {format.name}\n"
    (folder / "config").write_bytes((own + config).encode())

"""Have git convert between UTF-8 and a file's `working-tree-encoding`, and do nothing else."""

import codecs
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitreview.git.process import Git, detached_environment


def to_utf8(data: bytes, encoding: str) -> bytes | None:
    """None if the data is not in that encoding."""
    with _converter(encoding) as git:
        stored = git.attempt("hash-object", "-w", "--stdin", "--path=file", stdin=data)
        return None if stored.returncode else git.run("cat-file", "blob", _id(stored.stdout))


def from_utf8(text: bytes, encoding: str, like: bytes) -> bytes | None:
    """None if the encoding cannot hold the text. The byte order is that of `like`."""
    if encoding.upper().replace("-", "") == "UTF16":
        encoding = "UTF-16BE-BOM" if like.startswith(codecs.BOM_UTF16_BE) else "UTF-16LE-BOM"
    with _converter(encoding) as git:
        id = _id(git.run("hash-object", "-w", "--stdin", "--no-filters", stdin=text))
        # Where it cannot convert, git complains, gives the text as it was, and succeeds.
        result = git.attempt("cat-file", "--filters", "--path=file", id)
        return None if result.returncode or b"failed to encode" in result.stderr else result.stdout


@contextmanager
def _converter(encoding: str) -> Iterator[Git]:
    """An empty repository. The real one would run filters too, and keep a copy of the text."""
    with tempfile.TemporaryDirectory(prefix="git-review-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        for part in ("objects", "refs", "info"):
            (folder / part).mkdir()
        (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        rule = f"* -text -filter -ident working-tree-encoding={encoding}\n"
        (folder / "info/attributes").write_bytes(rule.encode())
        yield Git(folder, {**detached_environment(), "GIT_DIR": name})


def _id(output: bytes) -> str:
    return output.decode().strip()

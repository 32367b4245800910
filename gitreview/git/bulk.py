"""Read many blobs in one go.

Once git has packed events, each is a long chain of deltas. libgit2 keeps too few of their bases,
and takes five times as long as `git cat-file`, which also works on another core.
"""

import tempfile
from collections.abc import Iterable, Iterator

from gitreview.git.process import FRUGAL, ROOMY_HEAP, Git

_CHUNK = 1 << 20


def read_blobs(
    git: Git, ids: Iterable[str], largest: int
) -> Iterator[tuple[str, bytes | int | None]]:
    """Each id with its content, with its size if that is over `largest`, or with None if absent."""
    with tempfile.TemporaryFile() as wanted:
        wanted.writelines(f"{id}\n".encode() for id in ids)
        wanted.seek(0)
        command = (*FRUGAL, "cat-file", "--batch", "--buffer")
        with git.stream(*command, stdin=wanted, env=ROOMY_HEAP) as output:
            for header in output:
                id, kind, *rest = header.split()
                if not rest:
                    yield id.decode(), None
                elif (size := int(rest[0])) <= largest:
                    data = output.read(size + 1)
                    yield id.decode(), data[:-1] if kind == b"blob" else b""
                else:
                    for start in range(0, size + 1, _CHUNK):
                        output.read(min(_CHUNK, size + 1 - start))
                    yield id.decode(), size

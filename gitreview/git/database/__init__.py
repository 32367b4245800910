"""An object folder's bytes, by id: through libgit2 where it can read them, else through git."""

from typing import Protocol


class Database(Protocol):
    """An object that is damaged counts as absent. A kind is `blob`, `tree`, `commit` or `tag`."""

    def has(self, id: str) -> bool: ...

    def header(self, id: str) -> tuple[str, int] | None:
        """Kind and size."""

    def read(self, id: str) -> tuple[str, bytes] | None:
        """Kind and content."""

    def write(self, kind: str, data: bytes) -> str:
        """Store a loose object, unflushed, and give its id."""

    def close(self) -> None:
        """End any process. The database can still be used."""

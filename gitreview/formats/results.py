"""What imports and exports report. Encoded by msgspec, each is its command's JSON.

These are public: add fields, and never rename or remove one.
"""

from msgspec import Struct


class Result(Struct, rename="camel"):
    """A report that is filled in as the work goes."""


class Moved(Result):
    """What one review gained, in the store or in its log."""

    name: str
    threads: int = 0
    replies: int = 0
    edits: int = 0
    status_changes: int = 0

    @property
    def total(self) -> int:
        return self.threads + self.replies + self.edits + self.status_changes


class FolderImport(Result):
    folder: str
    active: str = ""
    """Our active review, afterwards."""
    reviews: list[Moved] = []
    private: int = 0
    """How many of the new threads stay in this clone."""
    warnings: list[str] = []


class FolderExport(Result):
    folder: str
    active: str | None = None
    """What `state.json` says."""
    reviews: list[Moved] = []
    withheld: int = 0
    """Private comments and drafts that were left out."""
    not_imported: int = 0
    """Lines in the logs that the store lacks."""
    warnings: list[str] = []


class SarifImport(Result):
    name: str
    added: list[str] = []
    """Ids of the new threads."""
    known: int = 0
    """Findings that had a thread already."""
    ignored: int = 0
    """Results that are suppressed, report no problem, or lie outside the repository."""
    private: int = 0
    warnings: list[str] = []


class Markdown(Result):
    name: str
    markdown: str
    withheld: int

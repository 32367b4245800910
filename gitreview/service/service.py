"""What our own front ends get: the public commands, and more that is not promised."""

from typing import Any, Self

from gitreview.service.workspace import PathLike, Workspace
from gitreview.workflow.core.context import Options
from gitreview.workflow.session import Session


class Service(Workspace):
    @classmethod
    def open(cls, path: PathLike | None, **options: Any) -> Self:
        """The keywords are the fields of `Options`."""
        return cls(Session(path, Options(**options)))

    @property
    def session(self) -> Session:
        """For the other modules of this package. A front end has no use for it."""
        return self._session

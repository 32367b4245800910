"""Which checkout a call is about. A client leaves its servers where it started them."""

from contextlib import suppress
from pathlib import Path

from gitreview.model.errors import Refused, ReviewError
from gitreview.service.service import Service


class Project:
    """The server's folder, with all below it and the other worktrees of its repository."""

    def __init__(self) -> None:
        self._start = Path.cwd()
        self._repository: Path | None = None
        # It may be started anywhere. A call will say what is wrong with the place.
        with suppress(ReviewError):
            self._repository = Service.open(None).common_dir

    def checkout(self, folder: str | None) -> Path:
        """Approving the tools for one project must not open the reviews of all others."""
        here = Service.open(folder or None)
        is_below = not folder or Path(folder).resolve().is_relative_to(self._start)
        if not is_below and here.common_dir != self._repository:
            raise Refused(
                "other_repository",
                f"{folder} is not in the project that this server was started in",
                "Give one of that project's worktrees as `folder`, or use `git review` in a shell.",
            )
        return here.root or here.git_dir

"""Open the repository for a command. Help and usage errors need none, so the service loads late."""

from typing import TYPE_CHECKING

from gitreview.cli.settings import settings
from gitreview.cli.terminal import progress, warn

if TYPE_CHECKING:
    from gitreview.service.service import Service


def service() -> "Service":
    from gitreview.service.service import Service

    return Service.open(
        None, review=settings.review, agent=settings.agent, progress=progress, warn=warn
    )

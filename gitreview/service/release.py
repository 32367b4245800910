"""The `release` commands. Only `describe` needs a checkout, and only it and `create` need httpx."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitreview.compat.release import versions
from gitreview.git.repository import Repository
from gitreview.model.errors import NotFound

Say = Callable[[str], None]


def detect_versions() -> tuple[dict[str, Any], list[str]]:
    return versions.detect(Path.cwd())


def bump_version(version: str, files: Sequence[str]) -> dict[str, Any]:
    return versions.bump(Path.cwd(), version, files)


def describe(
    repository: str | None, target: str | None, tag_match: str | None, notify: Say, warn: Say
) -> dict[str, Any]:
    from gitreview.compat.release import info

    repo = Repository(Path.cwd(), inherit=True)
    return info.describe(repo, repository, target, tag_match, notify, warn)


def create(notify: Say, warn: Say, **fields: Any) -> dict[str, Any]:
    """The keywords are the fields of `NewRelease`."""
    from gitreview.compat.release import creating

    repo = None
    with suppress(NotFound):
        repo = Repository(Path.cwd(), inherit=True)
    return creating.create(repo, creating.NewRelease(**fields), notify, warn)

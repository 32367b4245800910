"""The `release` commands of myk-claude-tools, which print JSON even when they fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from gitreview.cli.terminal import notify, print_json, warn
from gitreview.model.errors import ReviewError, from_os_error
from gitreview.model.safety import safe


def release() -> None:
    """Bump a project's version, and make a GitHub release.

    Each subcommand prints JSON, even when it fails.

    Examples:
      git review release info
      git review release bump-version 1.3.0
    """
    raise typer.BadParameter("name a subcommand.")


def release_info(
    repo: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="By default, that of origin.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="Release this, not the default branch.")
    ] = None,
    tag_match: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Only these tags are releases.")
    ] = None,
) -> None:
    """Check that a branch is fit to release, and list its commits since the last release.

    It fetches the branch from origin. A check that fails shows in `validations`, and the exit
    status is still 0.

    Examples:
      git review release info
      git review release info --target stable --tag-match 'v1.*'
    """
    from gitreview.service import release

    with _failure_as_json():
        print_json(release.describe(repo, target, tag_match, notify, warn))


def release_create(
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The repository.")],
    tag: Annotated[str, typer.Argument(metavar="TAG", help="GitHub makes it, if it is new.")],
    file: Annotated[str, typer.Argument(metavar="NOTES_FILE", help="Markdown; - is stdin.")],
    prerelease: Annotated[
        bool, typer.Option("--prerelease", help="Mark it as not ready for production.")
    ] = False,
    draft: Annotated[bool, typer.Option("--draft", help="Do not publish it yet.")] = False,
    target: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="Tag this branch or commit.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="By default, the tag.")] = None,
) -> None:
    """Make a release on GitHub, without asking.

    In a clone of the repository, it refuses a branch that is at another commit on GitHub.

    Examples:
      git review release create octo/shop v1.3.0 notes.md
    """
    from gitreview.service import release

    with _failure_as_json(status="failed"):
        made = release.create(
            notify,
            warn,
            repository=repository,
            tag=tag,
            notes_file=file,
            prerelease=prerelease,
            draft=draft,
            target=target,
            title=title,
        )
    print_json(made)


def release_detect_versions() -> None:
    """List the files in this folder that state the project's version.

    Examples:
      git review release detect-versions
    """
    from gitreview.service import release

    with _failure_as_json():
        document, warnings = release.detect_versions()
    for message in warnings:
        warn(message)
    print_json(document)


def release_bump_version(
    version: Annotated[str, typer.Argument(metavar="VERSION", help="Without a v in front.")],
    files: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Only this file. May be repeated.")
    ] = None,
) -> None:
    """Set the version in all of those files, or in none, and change nothing else.

    Examples:
      git review release bump-version 1.3.0
      git review release bump-version 1.3.0 --files pyproject.toml --files shop/__init__.py
    """
    from gitreview.service import release

    with _failure_as_json(status="failed"):
        document = release.bump_version(version, files or ())
    print_json(document)
    if document["status"] == "failed":
        raise typer.Exit(1)


@contextmanager
def _failure_as_json(**fields: str) -> Iterator[None]:
    try:
        yield
    except (ReviewError, OSError) as cause:
        error = from_os_error(cause) if isinstance(cause, OSError) else cause
        print_json(fields | {"error": safe(f"{error.message}. {error.hint}")})
        raise

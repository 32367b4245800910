"""What all commands share. Each takes one object, and returns what the CLI's `--json` prints."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec

from gitreview.lsp import locations
from gitreview.lsp.features import as_response, parsed
from gitreview.lsp.server import Server
from gitreview.model import views
from gitreview.model.errors import ReviewError
from gitreview.service.service import Service

T = TypeVar("T")
A = TypeVar("A", bound="Argument")


class Argument(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    uri: str
    """Anything in the repository."""


def add(
    server: Server, name: str, kind: type[A], run: Callable[[Server, A], Awaitable[object]]
) -> None:
    async def execute(*arguments: Any) -> object:
        with as_response():
            try:
                argument = parsed(arguments[0] if arguments else None, kind)
                return msgspec.to_builtins(await run(server, argument))
            except ReviewError as error:
                if server.draws_threads:
                    raise
                # Not every editor shows the error of a command.
                server.complain(error)
                return None

    server.command(f"gitreview.{name}")(execute)


def saying(result: views.View, sentence: str) -> object:
    """With a sentence for the client to show."""
    return {**msgspec.to_builtins(result), "says": sentence}


async def write(ls: Server, uri: str, action: Callable[[Service], T]) -> T:
    project = ls.project(locations.require(uri).root)
    result = await project.run(action, ls.texts(project.root, uri))
    project.invalidate()
    return result


async def write_slowly(ls: Server, uri: str, action: Callable[[Service], T]) -> T:
    """For what waits on a remote or a signing key. It sees the files as they are saved."""
    project = ls.project(locations.require(uri).root)
    try:
        return await project.run_aside(action)
    finally:
        project.invalidate()

"""The commands that write. Each takes one object, and returns what the CLI's `--json` prints."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gitreview.lsp import display, edits, locations
from gitreview.lsp.features import as_response, parsed, version_of
from gitreview.lsp.forms import Finish
from gitreview.lsp.locations import Location
from gitreview.lsp.project import Texts
from gitreview.lsp.server import Server
from gitreview.model import suggestion, views
from gitreview.model.errors import ReviewError, from_os_error
from gitreview.model.events import Side
from gitreview.model.requests import NewComment, NewReply
from gitreview.service import composing, editors
from gitreview.service.service import Service

T = TypeVar("T")
A = TypeVar("A", bound="_In")


class _In(msgspec.Struct, forbid_unknown_fields=True):
    uri: str
    """Anything in the repository."""


class _Comment(_In):
    range: views.Range | None = None
    body: str | None = None
    side: Side = "new"
    suggest: bool = False


class _OnThread(_In):
    thread: str


class _Reply(_OnThread):
    body: str | None = None


class _Edit(_In):
    comment: str
    body: str


class _OnReview(_In):
    name: str


def register(server: Server) -> None:
    def add(name: str, kind: type[A], run: Callable[[Server, A], Awaitable[object]]) -> None:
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

    def plain(name: str, kind: type[A], use_case: Callable[[Service, A], object]) -> None:
        add(name, kind, lambda ls, it: _write(ls, it.uri, lambda service: use_case(service, it)))

    add("comment", _Comment, _comment)
    add("reply", _Reply, _reply)
    add("apply", _OnThread, _apply)
    add("refresh", _In, _refresh)
    plain("resolve", _OnThread, lambda service, it: service.resolve(it.thread)[0])
    plain("reopen", _OnThread, lambda service, it: service.reopen(it.thread))
    plain("edit", _Edit, lambda service, it: service.edit(it.comment, it.body))
    plain("startReview", _OnReview, lambda service, it: service.start(it.name))
    plain("switchReview", _OnReview, lambda service, it: service.switch(it.name))
    plain("deleteReview", _OnReview, lambda service, it: service.delete_review(it.name))


async def _write(ls: Server, uri: str, action: Callable[[Service], T]) -> T:
    project = ls.project(locations.require(uri).root)
    result = await project.run(action, ls.texts(project.root, uri))
    project.invalidate()
    return result


async def _refresh(ls: Server, it: _In) -> None:
    project = ls.project(locations.require(it.uri).root)
    project.invalidate()
    await ls.current(project)


async def _comment(ls: Server, it: _Comment) -> views.Thread | None:
    at = locations.require(it.uri)
    lines = (it.range.start_line, it.range.end_line) if it.range else None
    version = version_of(ls, it.uri, at, it.side) if at.stored else None
    texts = ls.texts(at.root, it.uri)

    def begin(service: Service) -> Finish:
        if version:
            begun = composing.begin_comment_on_version(service, version, lines)
        else:
            path = str(at.file) if at.path else None
            begun = composing.begin_comment(service, path, lines, side=it.side)
        return lambda body: begun.finish(NewComment(body=body))

    blank = ""
    if it.suggest and lines:
        code = display.lines_of(texts.get(at.path, ""))[lines[0] - 1 : lines[1]]
        blank = "\n\n" + suggestion.fence("\n".join(code) + "\n")
    where = f"{display.named(it.range)} of " if it.range else ""
    title = f"Comment on {where}{at.path or 'the whole review'}"
    return await _with_text(ls, at, it.body, begin, texts, title, blank)


async def _reply(ls: Server, it: _Reply) -> views.Thread | None:
    def begin(service: Service) -> Finish:
        begun = composing.begin_reply(service, it.thread)
        return lambda body: begun.finish(NewReply(thread=it.thread, body=body))

    at = locations.require(it.uri)
    return await _with_text(ls, at, it.body, begin, ls.texts(at.root), f"Reply to {it.thread}")


async def _with_text(
    ls: Server,
    at: Location,
    body: str | None,
    begin: Callable[[Service], Finish],
    texts: Texts,
    title: str,
    blank: str = "",
) -> views.Thread | None:
    """Write now or, lacking the text, once it is typed."""
    project = ls.project(at.root)

    def done(thread: views.Thread) -> None:
        project.invalidate()
        if not ls.draws_threads:
            privacy = ", which stays private" * thread.comments[-1].private
            ls.say(f"added to {thread.id} in '{thread.review}'{privacy}")

    if body is not None:
        done(thread := await project.run(lambda service: begin(service)(body), texts))
        return thread
    finish = await project.run(begin, texts)
    try:
        file = ls.forms.make(
            await project.run(editors.folder_for_forms, {}), title, blank, finish, done
        )
    except OSError as error:
        raise from_os_error(error) from error
    ls.spawn(_show(ls, file.as_uri(), f"type it in {file}, then save and close that file"))
    return None


async def _show(ls: Server, uri: str, otherwise: str) -> None:
    # Helix does this without saying that it can, so every editor is asked.
    with suppress(JsonRpcException):
        params = types.ShowDocumentParams(uri=uri, take_focus=True)
        if (await ls.window_show_document_async(params)).success:
            return
    ls.say(otherwise)


async def _apply(ls: Server, it: _OnThread) -> views.Thread:
    """An open file is changed in its buffer, where neither can overwrite the other."""
    root = locations.require(it.uri).root
    texts = ls.texts(root, it.uri)
    change = await ls.project(root).run(partial(editors.suggested_change, thread=it.thread), texts)
    documents = sorted(ls.documents(Location(root, change.path)), key=lambda d: d.uri == it.uri)
    if not documents:
        return await _write(ls, it.uri, lambda service: service.apply(it.thread)[0])
    await edits.make(ls, documents[-1], texts.get(change.path), change)
    return await _write(ls, documents[-1].uri, partial(editors.record_change, change=change))

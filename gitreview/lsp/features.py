"""Answer the editor's notifications and questions."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from lsprotocol import types
from msgspec.structs import replace
from pygls.exceptions import JsonRpcException

from gitreview.lsp import display, locations
from gitreview.lsp.locations import Location
from gitreview.lsp.project import names_of
from gitreview.lsp.server import Server
from gitreview.model import views
from gitreview.model.errors import InvalidInput, ReviewError
from gitreview.model.events import Author, Side
from gitreview.model.text import is_binary
from gitreview.service import editors

T = TypeVar("T")

# So long after the last key, threads are placed again.
_TYPING_SECONDS = 0.25


class _ThreadsQuery(msgspec.Struct):
    uri: str
    review: str | None = None
    side: Side = "new"


class _FollowQuery(msgspec.Struct):
    uri: str
    text: str
    range: views.Range


def register(server: Server) -> None:
    handlers: dict[str, Callable[..., object]] = {
        types.INITIALIZE: _initialize,
        types.INITIALIZED: _initialized,
        types.SHUTDOWN: _shutdown,
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _folders_changed,
        types.TEXT_DOCUMENT_DID_OPEN: _opened,
        types.TEXT_DOCUMENT_DID_CHANGE: _changed,
        types.TEXT_DOCUMENT_DID_SAVE: _changed,
        types.TEXT_DOCUMENT_DID_CLOSE: _closed,
        "gitreview/reviews": _reviews,
        "gitreview/threads": _threads,
        "gitreview/follow": _follow,
    }
    for method, handler in handlers.items():
        server.feature(method)(handler)


def parsed(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(_fields(value), kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(
            "bad_request",
            f"the editor's request is malformed: {error}",
            "See docs/editors.md for its fields.",
        ) from error


def _fields(value: Any) -> object:
    """pygls makes named tuples of the parameters of a method that it does not know."""
    if not hasattr(value, "_asdict"):
        return value
    return {name: _fields(field) for name, field in value._asdict().items()}


@contextmanager
def as_response() -> Iterator[None]:
    try:
        yield
    except ReviewError as error:
        code = types.LSPErrorCodes.RequestFailed.value
        raise JsonRpcException(display.explanation(error), code, _problem(error)) from error


def _problem(error: ReviewError) -> dict[str, str]:
    return {"code": error.code, "message": error.message, "hint": error.hint}


def _initialize(ls: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    ls.draws_threads = isinstance(options, dict) and options.get("drawsThreads") is True
    if not ls.draws_threads:
        ls.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
        ls.feature(types.TEXT_DOCUMENT_CODE_ACTION)(_actions)


def _initialized(ls: Server, _: object) -> None:
    ls.survey()
    if ls.strays and not ls.projects and not ls.draws_threads:
        ls.say(display.explanation(locations.outside(ls.strays[0])), types.MessageType.Warning)
    ls.spawn(ls.poll())


def _shutdown(ls: Server, _: object) -> None:
    ls.forms.send_saved()


def _folders_changed(ls: Server, _: object) -> None:
    ls.survey()


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.forms.mark(locations.native(uri), is_open=True)
    ls.opened[uri] = None
    ls.survey()
    # VS Code gives a new file no path until it is saved, so one that has text has been removed.
    may_be_new = not (ls.draws_threads and params.text_document.text)
    if may_be_new and (at := ls.opened[uri]) and not os.path.lexists(at.file):
        ls.never_saved.add(uri)
    _touch(ls, ls.opened[uri], 0)
    # Opened through a link, the file gives its threads another URI, though nothing else changes.
    if (at := ls.opened[uri]) and not at.stored and locations.native(uri) != at.file:
        ls.announce()


def _changed(
    ls: Server, params: types.DidChangeTextDocumentParams | types.DidSaveTextDocumentParams
) -> None:
    _touch(ls, ls.opened.get(params.text_document.uri), _TYPING_SECONDS)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.forms.mark(locations.native(uri), is_open=False)
    ls.never_saved.discard(uri)
    _touch(ls, ls.opened.pop(uri, None), 0)


def _touch(ls: Server, at: Location | None, delay: float) -> None:
    if at and at.stored:
        ls.announce()
    elif at:
        ls.project(at.root).invalidate(delay)


async def _threads_on(ls: Server, uri: str, lines: views.Range) -> list[views.Thread]:
    if (at := ls.opened.get(uri)) is None:
        return []
    state, height = await ls.current(ls.project(at.root)), _height(ls, uri)
    spans = ((t, display.span(t, height)) for t in state.threads if t.file == at.path)
    return [
        t for t, (first, last) in spans if first < lines.end_line and lines.start_line <= last + 1
    ]


def _height(ls: Server, uri: str) -> int:
    if uri not in ls.opened:
        return 0
    return display.height(display.lines_of(ls.workspace.get_text_document(uri).source))


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    line = params.position.line + 1
    threads = await _threads_on(ls, params.text_document.uri, views.Range(line, line))
    return display.hover(threads) if threads else None


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    # Ours are of no kind, and must not be taken for fixes to make on saving.
    if ls.opened.get(uri) is None or any(params.context.only or ()):
        return []
    lines = display.selected(params.range, _height(ls, uri))
    # Neovim sends an empty file as one empty line.
    text = ls.workspace.get_text_document(uri).source
    has_lines = bool(text.strip("\r\n")) and not is_binary(text.encode(errors="replace"))
    threads = await _threads_on(ls, uri, lines)
    return list(display.actions(uri, lines if has_lines else None, threads))


async def _reviews(ls: Server, _: object) -> object:
    ls.survey()
    folders: list[dict[str, Any]] = []
    for project in list(ls.projects.values()):
        state = await ls.current(project)
        error = _problem(ReviewError(*state.error)) if state.error else None
        uri = ls.uri_of(Location(project.root, "")) or project.root.as_uri()
        facts = {"name": state.name, "reviews": state.reviews, "remote": state.remote}
        folders.append({"uri": uri, **facts, "error": error})
    for uri in ls.strays:
        error = _problem(locations.outside(uri))
        folders.append({"uri": uri, "name": "", "reviews": [], "remote": None, "error": error})
    return msgspec.to_builtins({"folders": folders})


async def _threads(ls: Server, params: object) -> object:
    with as_response():
        query = parsed(params, _ThreadsQuery)
        at = locations.require(query.uri)
        project = ls.project(at.root)
        state = await ls.current(project)
        if state.error:
            raise ReviewError(*state.error)
        threads: Sequence[views.Thread] = state.threads
        if query.review is not None:
            listing = await project.run(
                lambda service: service.on(query.review).threads(all=True), ls.texts(at.root)
            )
            threads = listing.threads
        if at.stored:
            threads = await _in_version(ls, query, at, threads)
        elif at.path:
            threads = [thread for thread in threads if thread.file == at.path]
    files = {thread.file for thread in threads}
    uris = {f: query.uri if at.stored else f and ls.uri_of(Location(at.root, f)) for f in files}
    return {"threads": [_encoded(thread, uris[thread.file], state.caller) for thread in threads]}


async def _in_version(
    ls: Server, query: _ThreadsQuery, at: Location, threads: Sequence[views.Thread]
) -> list[views.Thread]:
    near = {t.id: t for t in threads if t.side == query.side and at.path in names_of(t)}
    if not near or query.uri not in ls.opened:
        return []
    version = editors.Version(at.path, text_of(ls, query.uri, at), at.revision, query.side)
    project = ls.project(at.root)
    found = await project.run(lambda service: editors.placements(service, version, near), {})
    return [
        replace(thread, file=at.path, anchor=place.state, range=_range(place.lines))
        for id, thread in near.items()
        if (place := found.get(id))
    ]


async def _follow(ls: Server, params: object) -> object:
    with as_response():
        query = parsed(params, _FollowQuery)
        at = locations.require(query.uri)
        now, lines = text_of(ls, query.uri, at), (query.range.start_line, query.range.end_line)
        found = await asyncio.to_thread(editors.follow, at.path, query.text, now, lines)
    return {"range": msgspec.to_builtins(_range(found))}


def _range(lines: tuple[int, int] | None) -> views.Range | None:
    return views.Range(*lines) if lines else None


def text_of(ls: Server, uri: str, at: Location) -> str:
    if uri not in ls.opened:
        raise InvalidInput("bad_request", f"this version of '{at.path}' is not open", "Open it.")
    return ls.workspace.get_text_document(uri).source


def _encoded(thread: views.Thread, uri: str | None, caller: Author | None) -> dict[str, Any]:
    me = caller.participant if caller else None
    mine = [c.id for c in thread.comments if Author(c.author, c.email, c.agent).participant == me]
    return {**msgspec.to_builtins(thread), "uri": uri, "mine": mine}

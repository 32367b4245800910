"""The commands that write. Each takes one object, and returns what the CLI's `--json` prints."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gitreview.checkout import buffers, shown
from gitreview.lsp import display, edits, locations
from gitreview.lsp.features import as_response, parsed, version_of
from gitreview.lsp.locations import Location
from gitreview.lsp.project import Texts
from gitreview.lsp.server import Server
from gitreview.model import suggestion, views
from gitreview.model.errors import ReviewError, from_os_error
from gitreview.model.events import Side
from gitreview.model.requests import NewComment, NewReply
from gitreview.service import audience
from gitreview.workflow.core.context import Context
from gitreview.workflow.reviews import lifecycle
from gitreview.workflow.threads import amending, answering, commenting, suggestions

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

    def plain(name: str, kind: type[A], use_case: Callable[[Context, A], object]) -> None:
        add(name, kind, lambda ls, it: _write(ls, it.uri, lambda ctx: use_case(ctx, it)))

    add("comment", _Comment, _comment)
    add("reply", _Reply, _reply)
    add("apply", _OnThread, _apply)
    add("refresh", _In, _refresh)
    plain("resolve", _OnThread, lambda ctx, it: answering.resolve(ctx, [it.thread], False, "")[0])
    plain("reopen", _OnThread, lambda ctx, it: answering.reopen(ctx, it.thread, ""))
    plain("edit", _Edit, lambda ctx, it: amending.edit(ctx, it.comment, it.body))
    plain("startReview", _OnReview, lambda ctx, it: lifecycle.start(ctx, it.name, None, None))
    plain("switchReview", _OnReview, lambda ctx, it: lifecycle.switch(ctx, it.name))
    plain("deleteReview", _OnReview, lambda ctx, it: lifecycle.delete(ctx, it.name))


async def _write(ls: Server, uri: str, action: Callable[[Context], T]) -> T:
    project = ls.project(locations.require(uri).root)
    result = await project.run(action, ls.texts(project.root, uri), write=True)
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

    def write(ctx: Context, body: str) -> views.Thread:
        item = NewComment(body=body, path=str(at.file) if at.path else None, lines=lines)
        if version:
            return shown.comment(ctx, version, item)
        return commenting.comment(ctx, [item], None, it.side == "old")[0]

    blank = ""
    if it.suggest and lines:
        code = display.lines_of(texts.get(at.path, ""))[lines[0] - 1 : lines[1]]
        blank = "\n\n" + suggestion.fence("\n".join(code) + "\n")
    where = f"{display.named(it.range)} of " if it.range else ""
    title = f"Comment on {where}{at.path or 'the whole review'}"
    return await _with_text(ls, at, it.body, write, audience.of_review, texts, title, blank)


async def _reply(ls: Server, it: _Reply) -> views.Thread | None:
    def write(ctx: Context, body: str) -> views.Thread:
        return answering.reply(ctx, [NewReply(thread=it.thread, body=body)])[0]

    at = locations.require(it.uri)
    readers = partial(audience.of_thread, id=it.thread)
    title = f"Reply to {it.thread}"
    return await _with_text(ls, at, it.body, write, readers, ls.texts(at.root), title)


async def _with_text(
    ls: Server,
    at: Location,
    body: str | None,
    write: Callable[[Context, str], views.Thread],
    audience: Callable[[Context], audience.Guard],
    texts: Texts,
    title: str,
    blank: str = "",
) -> views.Thread | None:
    """Write now or, lacking the text, once it is typed. The code is as it was when asked."""
    project = ls.project(at.root)
    written: list[views.Thread] = []

    def done() -> None:
        project.invalidate()
        if not ls.draws_threads:
            is_private = written[0].comments[-1].private
            where = f"{written[0].id} in '{written[0].review}'"
            ls.say(f"added to {where}" + ", which stays private" * is_private)

    if body is not None:
        written.append(await project.run(lambda ctx: write(ctx, body), texts, write=True))
        done()
        return written[0]

    # Asking who the author is fails before the typing, not after it.
    _, git_dir, guard = await project.run(
        lambda ctx: (ctx.author, ctx.repo.git_dir, audience(ctx)), {}
    )

    def send(typed: str) -> None:
        def guarded(ctx: Context) -> views.Thread:
            guard(ctx)
            return write(ctx, typed)

        written.append(project.call(guarded, texts, write=True))

    try:
        file = ls.forms.make(git_dir, title, blank, send, done)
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
    change = await ls.project(root).run(lambda ctx: buffers.suggested_change(ctx, it.thread), texts)
    documents = sorted(ls.documents(Location(root, change.path)), key=lambda d: d.uri == it.uri)
    if not documents:
        return await _write(ls, it.uri, lambda ctx: suggestions.apply(ctx, [it.thread])[0])
    await edits.make(ls, documents[-1], texts.get(change.path), change)
    return await _write(ls, documents[-1].uri, lambda ctx: buffers.record_change(ctx, change))

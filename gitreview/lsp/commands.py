"""The commands on threads, verdicts and reviews."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gitreview.display import team
from gitreview.lsp import boxes, display, edits, executing, locations
from gitreview.lsp.boxes import Typed
from gitreview.lsp.executing import A, Argument, write
from gitreview.lsp.features import text_of
from gitreview.lsp.forms import Finish
from gitreview.lsp.locations import Location
from gitreview.lsp.project import Texts
from gitreview.lsp.server import Server
from gitreview.model import suggestion, views
from gitreview.model.errors import InvalidInput, NotFound, ReviewError, from_os_error
from gitreview.model.events import Side, Verdict
from gitreview.service import composing, editors, page
from gitreview.service.service import Service
from gitreview.service.team import is_awaited


class _OnCode(Argument):
    range: views.Range | None = None
    side: Side = "new"
    text: str | None = None
    """The document as it was shown, if it may have changed since."""


class _Comment(_OnCode):
    body: str | None = None
    suggest: bool = False


class _Begin(_OnCode):
    thread: str | None = None
    comment: str | None = None
    review: str | None = None
    """The name of the review that was shown, in case another has become active since."""


class _Finish(Argument):
    id: str
    body: str
    insist: bool = False
    draft: bool = False
    nit: bool = False


class _Submit(Argument):
    id: str
    verdict: Verdict
    body: str = ""
    insist: bool = False


class _OnThread(Argument):
    thread: str


class _Reply(_OnThread):
    body: str | None = None


class _OnComment(Argument):
    comment: str


class _Edit(_OnComment):
    body: str


class _OnReview(Argument):
    name: str


def register(server: Server) -> None:
    add = partial(executing.add, server)

    def plain(name: str, kind: type[A], use_case: Callable[[Service, A], object]) -> None:
        add(name, kind, lambda ls, it: write(ls, it.uri, lambda service: use_case(service, it)))

    add("comment", _Comment, _comment)
    add("reply", _Reply, _reply)
    add("begin", _Begin, _begin)
    add("finish", _Finish, _finish)
    add("beginVerdict", Argument, _begin_verdict)
    add("submit", _Submit, _submit)
    add("apply", _OnThread, _apply)
    add("refresh", Argument, _refresh)
    plain("resolve", _OnThread, lambda service, it: service.resolve(it.thread)[0])
    plain("reopen", _OnThread, lambda service, it: service.reopen(it.thread))
    plain("edit", _Edit, lambda service, it: service.edit(it.comment, it.body))
    plain("delete", _OnComment, lambda service, it: service.delete(it.comment))
    plain("startReview", _OnReview, lambda service, it: service.start(it.name))
    plain("switchReview", _OnReview, lambda service, it: service.switch(it.name))
    plain("deleteReview", _OnReview, lambda service, it: service.delete_review(it.name))


async def _refresh(ls: Server, it: Argument) -> None:
    project = ls.project(locations.require(it.uri).root)
    project.invalidate()
    await ls.current(project)


def _on_code(ls: Server, it: _OnCode) -> tuple[Callable[[Service], composing.BegunComment], Texts]:
    """How to begin a comment on what the editor showed, and the buffers to do it with."""
    at = locations.require(it.uri)
    lines = (it.range.start_line, it.range.end_line) if it.range else None
    texts = ls.texts(at.root, it.uri)
    if at.old_side:

        def on_old_side(service: Service) -> composing.BegunComment:
            shown, file = ls.project(at.root).overview.old_side(at)
            return page.begin_comment(service, shown, page.Place(file, "old", lines))

        return on_old_side, texts
    if at.stored:
        text = text_of(ls, it.uri, at) if it.text is None else it.text
        version = editors.Version(at.path, text, at.revision, it.side)
        return partial(composing.begin_comment_on_version, version=version, lines=lines), texts
    if at.path and (it.text is not None or it.uri in ls.opened):
        texts[at.path] = text_of(ls, it.uri, at) if it.text is None else it.text
    path = str(at.file) if at.path else None
    return partial(composing.begin_comment, given=path, lines=lines, side=it.side), texts


async def _begin(ls: Server, it: _Begin) -> object:
    project = ls.project(locations.require(it.uri).root)
    if sum(given is not None for given in (it.range, it.thread, it.comment)) > 1:
        message = "the editor's request names more than one thing to write about"
        raise InvalidInput("bad_request", message, "Give one of range, thread and comment.")
    if it.thread is not None:
        box = boxes.for_reply(
            await project.run(partial(composing.begin_reply, thread=it.thread), {})
        )
    elif it.comment is not None:
        box = boxes.for_edit(await project.run(partial(composing.begin_edit, given=it.comment), {}))
    else:
        on_code, texts = _on_code(ls, it)

        def begin(service: Service) -> composing.BegunComment:
            begun = on_code(service)
            if it.review not in (None, begun.review):
                with suppress(NotFound):
                    return on_code(service.on(it.review))
            return begun

        box = boxes.for_comment(await project.run(begin, texts))
    return {"id": ls.boxes.add(box), "review": box.review, "private": box.private}


async def _finish(ls: Server, it: _Finish) -> views.Thread:
    def send(service: Service) -> views.Thread:
        # What was begun sees the buffers as they were then, so the thread is placed afresh.
        typed = Typed(it.body, it.draft, it.nit)
        return service.show(ls.boxes.finish(it.id, typed, insist=it.insist).id)

    return await write(ls, it.uri, send)


async def _begin_verdict(ls: Server, it: Argument) -> object:
    project = ls.project(locations.require(it.uri).root)

    def begin(service: Service) -> object:
        box = boxes.for_verdict(service, shown := project.overview.shown())
        id = ls.verdicts.add(box)
        return {"id": id, "review": box.review, "private": box.private, "drafts": shown.drafts}

    return await project.run_aside(begin)


async def _submit(ls: Server, it: _Submit) -> object:
    typed = Typed(it.body, verdict=it.verdict)
    result = await executing.write_slowly(
        ls, it.uri, lambda _: ls.verdicts.finish(it.id, typed, insist=it.insist)
    )
    return executing.saying(result, team.submitted(result))


async def _comment(ls: Server, it: _Comment) -> views.Thread | None:
    at = locations.require(it.uri)
    on_code, texts = _on_code(ls, it)

    def begin(service: Service) -> Finish:
        return _sending(boxes.for_comment(on_code(service)))

    blank = ""
    if it.suggest and it.range:
        lines = display.lines_of(texts.get(at.path, ""))
        code = lines[it.range.start_line - 1 : it.range.end_line]
        blank = "\n\n" + suggestion.fence("\n".join(code) + "\n")
    where = f"{display.named(it.range)} of " if it.range else ""
    title = f"Comment on {where}{at.path or 'the whole review'}"
    return await _with_text(ls, at, it.body, begin, texts, title, blank)


async def _reply(ls: Server, it: _Reply) -> views.Thread | None:
    def begin(service: Service) -> Finish:
        return _sending(boxes.for_reply(composing.begin_reply(service, it.thread)))

    at = locations.require(it.uri)
    return await _with_text(ls, at, it.body, begin, ls.texts(at.root), f"Reply to {it.thread}")


def _sending(box: boxes.Box[views.Thread]) -> Finish:
    return lambda body: box.write(Typed(body))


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

    async def done(thread: views.Thread) -> None:
        project.invalidate()
        if not ls.draws_threads:
            fate = ", which stays private" * thread.comments[-1].private
            with suppress(ReviewError):
                if await project.run_aside(partial(is_awaited, thread=thread)):
                    fate = ". `git review push` sends it."
            ls.say(f"added to {thread.id} in '{thread.review}'{fate}")

    if body is not None:
        await done(thread := await project.run(lambda service: begin(service)(body), texts))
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
        return await write(ls, it.uri, lambda service: service.apply(it.thread)[0])
    await edits.make(ls, documents[-1], texts.get(change.path), change)
    return await write(ls, documents[-1].uri, partial(editors.record_change, change=change))

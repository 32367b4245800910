"""The routes. Those under /parts and /api are for our own pages, and may change in any release."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gitreview.model import limits
from gitreview.model.errors import InvalidInput, NotFound, RepositoryError, ReviewError
from gitreview.web import actions, parts, replies, screens
from gitreview.web.access import Access
from gitreview.web.asking import Asked
from gitreview.web.keys import Keys
from gitreview.web.live import Live
from gitreview.web.site import Site, warnings

_LARGEST_REQUEST = 4 * limits.MIB
_READS = {
    "/": screens.inbox,
    "/reviews/{review:path}": screens.overview,
    "/changes/{review:path}": screens.changes,
    "/threads/{thread}": screens.thread,
    "/parts/file": parts.file,
    "/parts/image": parts.image,
    "/parts/matches": parts.matches,
    "/parts/past": parts.past,
    "/parts/paths": parts.paths,
    "/parts/then-and-now": parts.then_and_now,
}

Handler = Callable[[Asked], Response]


def application(site: Site, keys: Keys, live: Live) -> ASGIApp:
    def endpoint(handler: Handler, *, reads: bool) -> Callable[[Request], Awaitable[Response]]:
        def work(asked: Asked) -> Response:
            warnings.set([])
            if not reads:
                return handler(asked)
            with site.lock:
                return handler(asked)

        async def answer(request: Request) -> Response:
            body = b"" if reads else await _body(request)
            return await run_in_threadpool(work, Asked(site, request, body, live.stamp))

        return answer

    async def events(_: Request) -> Response:
        return StreamingResponse(live.events(), media_type="text/event-stream")

    routes = [
        *(Route(path, endpoint(handler, reads=True)) for path, handler in _READS.items()),
        *(
            Route(f"/api/{name}", endpoint(handler, reads=False), methods=["POST"])
            for name, handler in actions.ALL.items()
        ),
        Route("/events", events),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    handlers = dict.fromkeys((ReviewError, HTTPException, Exception), _failure)
    return Access(Starlette(routes=routes, exception_handlers=handlers), keys, site.landing)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_REQUEST:
            limit = limits.size_text(limits.BODY_BYTES)
            raise InvalidInput("too_large", "that is too much text", f"Keep it under {limit}.")
    return bytes(body)


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, ReviewError):
        return replies.failure(request, error)
    if isinstance(error, HTTPException):
        unknown = NotFound("unknown_address", "there is no such page", "Start at the inbox.")
        return replies.failure(request, unknown, error.status_code)
    hint = "This is a bug. The terminal in which `git review web` runs has the details."
    return replies.failure(request, RepositoryError("internal", repr(error), hint), 500)

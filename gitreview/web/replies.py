"""Answers to the browser: a filled template, JSON, or a failure in whichever form was asked for."""

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gitreview.model.errors import InvalidInput, NotFound, Refused, RemoteError, ReviewError
from gitreview.model.safety import safe
from gitreview.web.drawing.templates import filled, sentence
from gitreview.web.site import warnings

_STATUSES = {InvalidInput: 400, NotFound: 404, Refused: 409, RemoteError: 502}


def html(request: Request, template: str, **values: object) -> Response:
    return HTMLResponse(filled(template, cookies=request.cookies, **values))


def json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def done(receipt: str, **more: object) -> Response:
    """A write's answer, with what the service said in passing."""
    said = [receipt, *map(sentence, dict.fromkeys(warnings.get()))]
    return json({"message": "\n".join(map(safe, filter(None, said))), **more})


def failure(request: Request, error: ReviewError, status: int | None = None) -> Response:
    status = status or _STATUSES.get(type(error), 500)
    if "text/html" in request.headers.get("accept", ""):
        page = filled("error.html", cookies=request.cookies, error=error, status=status)
        return HTMLResponse(page, status)
    text = f"{sentence(error.message)}\n{error.hint}".encode(errors="replace").decode()
    message = error.message.encode(errors="replace").decode()
    return json({"code": error.code, "message": message, "text": text}, status)

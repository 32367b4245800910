"""Who may ask, and what a browser may do with the answer."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gitreview.model.errors import Refused
from gitreview.web import addresses, replies
from gitreview.web.keys import Keys

_COOKIE_SECONDS = 30 * 86_400
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_WAY_IN = "Open the address that `git review web` printed when it started."


class Access:
    def __init__(self, app: ASGIApp, keys: Keys, landing: str) -> None:
        """`landing` is where the printed address leads."""
        self._app, self._keys, self._landing = app, keys, landing

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-cache" if _is_static(scope) else "no-store")
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._instead(request) or self._app)(scope, receive, send_with_headers)

    def _instead(self, request: Request) -> Response | None:
        keys, host = self._keys, request.headers.get("host")
        # Another name for this machine is how a web site would reach it, by rebinding its own.
        if host not in (f"127.0.0.1:{keys.port}", f"localhost:{keys.port}"):
            return _refusal(request, 403, "wrong_host", "this server does not go by that name")
        is_read = request.method in ("GET", "HEAD")
        if is_read and _is_static(request.scope):
            return None
        if is_read and keys.is_token(request.query_params.get("token", "")):
            return self._admit(request)
        if not keys.is_cookie(request.cookies.get(keys.cookie_name, "")):
            return _refusal(request, 401, "no_token", "this browser has not been let in")
        if not is_read and request.headers.get("origin") != f"http://{host}":
            return _refusal(request, 403, "wrong_origin", "another page may not write here")
        return None

    def _admit(self, request: Request) -> Response:
        rest = [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        path = "/" + request.scope["path"].lstrip("/")
        onward = addresses.joined(path, rest) if rest or path != "/" else self._landing
        response, keys = RedirectResponse(onward, 303), self._keys
        response.set_cookie(
            keys.cookie_name, keys.cookie, _COOKIE_SECONDS, httponly=True, samesite="lax"
        )
        return response


def _is_static(scope: Scope) -> bool:
    return bool(scope["path"].startswith("/static/"))


def _refusal(request: Request, status: int, code: str, message: str) -> Response:
    return replies.failure(request, Refused(code, message, _WAY_IN), status)

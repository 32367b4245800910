"""Reach a host as git would: by its proxy, and trusting its certificates."""

import os
import socket
import threading
import urllib.request
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

import httpx

from gitreview.git import preferences
from gitreview.model.errors import RepositoryError

CONNECT_SECONDS = 10


class Route(NamedTuple):
    transport: httpx.HTTPTransport
    remark: str
    """What to add to the message, should the connection fail."""
    errors: tuple[type[Exception], ...]
    """What its proxy may raise that httpx does not translate."""


class SocksTimer:
    """A request's `trace`. httpcore waits for a SOCKS proxy's greeting with no time limit."""

    _timer: threading.Timer | None = None

    def __call__(self, event: str, info: dict[str, Any]) -> None:
        if event == "socks.setup_socks5_connection.started":
            connection = info["stream"].get_extra_info("socket")
            self._timer = threading.Timer(CONNECT_SECONDS, _hang_up, [connection])
            self._timer.daemon = True
            self._timer.start()
        elif self._timer:
            self._timer.cancel()


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def route_to(site: str, api_url: str) -> Route:
    """People write a section such as `[http "https://github.com"]` for the site, not its API."""
    settings = preferences.for_url("http", api_url) | preferences.for_url("http", f"{site}/")
    source, proxy = _proxy(settings, api_url)
    remark = f" (by the proxy in {source})" if proxy else ""
    try:
        trusted = httpx.create_ssl_context()
    except OSError as error:
        hint = "Point it at a file of certificates, or unset it."
        raise RepositoryError("bad_config", f"SSL_CERT_FILE: {error.strerror}", hint) from None
    for key, keyword in (("sslCAInfo", "cafile"), ("sslCAPath", "capath")):
        variable = f"GIT_SSL_{key.removeprefix('ssl').upper()}"
        if path := os.environ.get(variable) or settings.get(key.lower()):
            try:
                trusted.load_verify_locations(**{keyword: os.path.expanduser(path)})
            except OSError as error:
                # No reason to stop: this host may not need them.
                remark += f" (git's http.{key}, {path}, is unusable: {error.strerror})"
    errors = (import_module("socksio").SOCKSError,) if (proxy or "").startswith("socks5") else ()
    try:
        return Route(httpx.HTTPTransport(verify=trusted, proxy=proxy), remark, errors)
    except (ValueError, httpx.InvalidURL):
        # The value is not shown, as it may hold a password.
        hint = "Give an http://, https:// or socks5:// address, with its port."
        raise RepositoryError("bad_config", f"{source} is no usable proxy", hint) from None


def _proxy(settings: dict[str, str], url: str) -> tuple[str, str | None]:
    """Which setting names the proxy, and its URL. httpx would fail even on one that is unused."""
    scheme, _, rest = url.partition("://")
    known = urllib.request.getproxies()
    kind = scheme if scheme in known else "all"
    source = "git's http.proxy" if "proxy" in settings else f"{kind.upper()}_PROXY"
    proxy = settings.get("proxy", known.get(kind, "")).strip()
    if not proxy or urllib.request.proxy_bypass(rest.partition("/")[0]):
        return source, None
    # GNOME writes `socks://`, and git takes a proxy with no scheme for HTTP.
    return source, proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"

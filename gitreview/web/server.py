"""Start the server, say where it is, and open the browser."""

import errno
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

from gitreview.model.comparison import Comparison
from gitreview.model.errors import InvalidInput
from gitreview.service.browser import visits
from gitreview.web.keys import Keys
from gitreview.web.site import Site

_HOST = "127.0.0.1"
_LONGER_TICK_SECONDS = 0.25


def serve(
    site: Site, wanted: Comparison, port: int | None, opens: bool, tell: Callable[[str], None]
) -> None:
    """`tell` is given the address. A comparison that cannot be shown is refused before that."""
    # Git compares the files meanwhile.
    threading.Thread(target=_load, daemon=True).start()
    site.begin_with(wanted)
    with closing(_listen(port, visits.read(site.service).port)) as listener:
        keys = Keys(site.service, listener.getsockname()[1], by_agent=site.agent is not None)
        address = f"http://{_HOST}:{keys.port}/?token={keys.token}"
        # A shell starts a job in the background with this signal ignored, until uvicorn takes it.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            tell(address)
            if opens:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            _run(site, keys, listener)


def _listen(port: int | None, last: int) -> socket.socket:
    """By default on the last port, as a browser keeps unsent text for each port apart."""
    if port is None:
        with suppress(OSError, OverflowError):
            return socket.create_server((_HOST, last))
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        hint = "Choose another with `--port`, or leave that out."
        raise InvalidInput("bad_port", f"cannot listen on port {port}: {cause}", hint) from error


def _load() -> None:
    from gitreview.web.drawing import templates

    templates.compile_first_screen()


def _run(site: Site, keys: Keys, listener: socket.socket) -> None:
    # The browser starts up while these load.
    import asyncio

    import uvicorn

    from gitreview.web.app import application
    from gitreview.web.live import Live

    live = Live(site)

    class Server(uvicorn.Server):
        async def on_tick(self, counter: int) -> bool:
            # Uvicorn looks for Ctrl-C ten times a second, which is much of an idle page's cost.
            await asyncio.sleep(_LONGER_TICK_SECONDS if counter else 0)
            return await super().on_tick(counter)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            live.close()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        application(site, keys, live),
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_graceful_shutdown=3,
    )
    # Asyncio sets this only on sockets of its own making. Without it a reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    Server(config).run([listener])

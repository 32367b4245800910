"""HTTP on loopback: one thread for each connection."""

import socket
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from .messages import Request


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill clients.
            super().handle()

    def exchange(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        response = self.server.answer(self.parsed(body)) if len(body) == length else None
        if response is None:
            self.close_connection = True
            return
        kind, content = response.encode()
        headers = {"content-type": kind, "content-length": len(content)}
        headers |= {name.lower(): value for name, value in response.headers.items()}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = exchange

    def parsed(self, body):
        path, _, query = self.path.partition("?")
        prefix = ""
        if path == "/api/graphql":
            prefix = "/api"
        elif path.startswith("/api/v3/") and path != "/api/v3/graphql":
            prefix = "/api/v3"
        query = dict(parse_qsl(query, keep_blank_values=True))
        return Request(self.command, path.removeprefix(prefix), query, self.headers, body, prefix)

    def log_message(self, *_):
        pass


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, answer, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.answer = answer
        self.port = self.server_address[1]
        self.connections = []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)

    def stop(self):
        """Close idle connections too, and wait for requests in flight."""
        self.shutdown()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

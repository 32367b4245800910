"""What may stand between a client and the fake, on loopback: TLS, and proxies."""

import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

from .messages import Response
from .server import Server


def certificate(folder):
    """A file with a key and a self-signed certificate for loopback."""
    file = folder / "loopback.pem"
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-subj", "/CN=localhost"]
    command += ["-pkeyopt", "ec_paramgen_curve:prime256v1", "-keyout", "-", "-out", "-"]
    command += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    file.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return file


class HttpsHost(Server):
    """The fake as an Enterprise Server on a port of its own. `meta` is its answer to `/meta`."""

    def __init__(self, hub, certificate):
        self.hub, self.seen = hub, []
        self.meta = Response(200, {"installed_version": "3.17.0"})
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate)
        super().__init__(self.respond)
        self.address = f"127.0.0.1:{self.port}"

    def get_request(self):
        plain, peer = super().get_request()
        return self.tls.wrap_socket(plain, server_side=True), peer

    def respond(self, request):
        self.seen.append((request.path, request.headers.get("Authorization")))
        return self.meta if request.path == "/meta" else self.hub.answer(request)


class Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.to)) as far:
            self.server.protocols.append(self.greet())
            other = {self.connection: far, far: self.connection}
            while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)

    def greet(self):
        if self.rfile.read(1) == b"\x05":
            self.rfile.read(self.rfile.read(1)[0])
            self.wfile.write(b"\x05\x00")
            self.connection.recv(512)
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            return "socks"
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return "http"


class Proxy(socketserver.ThreadingTCPServer):
    """It takes SOCKS 5 and HTTP's CONNECT, and leads to one port whatever is asked for."""

    daemon_threads = True

    def __init__(self, to):
        super().__init__(("127.0.0.1", 0), Tunnel)
        self.to, self.protocols = to, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

"""A server on loopback that logs requests and schedules faults, for whatever answers behind it."""

import json
import threading
import traceback

from fake_github.faults import Faults
from fake_github.messages import Response
from fake_github.server import Server


class Front(Faults):
    def __init__(self):
        super().__init__()
        self.requests, self.violations, self.lock = [], [], threading.RLock()

    def __enter__(self):
        self.server = Server(self.answer)
        self.url = f"http://127.0.0.1:{self.server.port}"
        return self

    def __exit__(self, *_):
        self.server.stop()
        assert not self.violations, "\n".join(self.violations)

    @property
    def writes(self):
        return [request for request in self.requests if request.is_write]

    def answer(self, request):
        try:
            if ".git/" in request.path:
                return self.apply(request)
            with self.lock:
                request.is_write = request.method != "GET"
                request.json = json.loads(request.body) if request.body else None
                self.requests.append(request)
                fault = self.fault_for(request)
                response = self.apply(request) if not fault or fault.apply else None
            return fault.answer(request, response) if fault else response
        except ConnectionError:
            return None
        except BaseException:  # A failed pytest check in a callback is not an Exception.
            self.violations.append(f"{request}: {traceback.format_exc()}")
            return Response(400, {"message": "The test's server failed"})

"""The fake as a whole: its state, its log and the path of one request."""

import itertools
import json
import socket
import threading
import traceback
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from . import graph, rest
from .accounts import User
from .faults import Faults
from .limits import Limits
from .messages import Response, Violation, problem
from .repositories import Repository
from .server import Server


class FakeGitHub(Faults):
    def __init__(self, web="https://github.com", now=datetime(2026, 6, 15, 10, tzinfo=UTC)):
        """`web` only begins the links in answers. `now` is where the clock starts."""
        super().__init__()
        self.web, self.now = web, now
        self.users, self.repositories, self.nodes = {}, {}, {}
        self.requests, self.violations = [], []
        self.limits = Limits()
        self.outside_diff = "null"
        self.refused_review_lingers = False
        self.reviews_follow_head = False
        self.lock = threading.RLock()
        self.ids = itertools.count(2**32 + 1)
        self.serving = self.ticked = False

    def __enter__(self):
        self.server = Server(self.answer)
        self.url = f"http://127.0.0.1:{self.server.port}"
        return self

    def __exit__(self, *_):
        self.server.stop()
        if self.violations:
            raise AssertionError("\n".join(["The fake GitHub objects:", *self.violations]))

    @contextmanager
    def offline(self):
        self.server.stop()
        try:
            with socket.socket() as placeholder:  # Keeps the port without listening on it.
                placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                placeholder.bind(self.server.server_address)
                yield
        finally:
            self.server = Server(self.answer, self.server.port)

    @property
    def writes(self):
        return [request for request in self.requests if request.is_write]

    def user(self, login, *, bot=False, permission=None):
        """The account with this login, created if it is new."""
        if isinstance(login, User):
            return login
        name = login.removesuffix("[bot]")
        if name.lower() not in self.users:
            self.users[name.lower()] = User(self, name)
        user = self.users[name.lower()]
        user.bot = user.bot or bot or name != login
        user.permission = permission or user.permission
        return user

    def env(self, login, enterprise=False):
        token = self.user(login).token
        return {
            "GITHUB_API_URL": self.url + ("/api/v3" if enterprise else ""),
            "GITHUB_GRAPHQL_URL": self.url + ("/api/graphql" if enterprise else "/graphql"),
            "GH_ENTERPRISE_TOKEN" if enterprise else "GH_TOKEN": token,
        }

    def repository(self, full_name, path):
        return Repository(self, full_name, path)

    def register(self, item, prefix):
        number = next(self.ids)
        self.nodes[self.node_id(prefix, number)] = item
        return number, self.node_id(prefix, number)

    def node_id(self, prefix, number):
        return f"{prefix}_kw{number:X}"

    def tick(self):
        """The time of a write. All that one request writes has the same time."""
        if not (self.serving and self.ticked):
            self.now += timedelta(seconds=1)
        self.ticked = self.serving
        return self.now.strftime("%Y-%m-%dT%H:%M:%SZ")

    def answer(self, request):
        """The response, or None to close the connection."""
        try:
            response = self.process(request)
        except Violation as violation:
            self.violations.append(f"{request}: {violation}")
            response = problem(400, str(violation))
            if request.is_graphql:
                response = Response(200, {"errors": [{"message": str(violation)}]})
        except BaseException:  # A failed pytest check in a callback is not an Exception.
            self.violations.append(f"{request}: {traceback.format_exc()}")
            response = problem(400, "The fake GitHub failed")
        if response:
            request.status = response.status
            response.headers = self.limits.headers(request) | response.headers
        return response

    def process(self, request):
        with self.lock:
            self.requests.append(request)
            viewer = self.authenticate(request)
            try:
                request.json = json.loads(request.body) if request.body else None
            except ValueError:
                raise Violation("the body is not JSON") from None
            handler = (graph if request.is_graphql else rest).prepare(request)
            fault = self.fault_for(request)
            response = self.apply(handler, viewer, request) if not fault or fault.apply else None
        # Outside the lock, so that a callback may run another client.
        return fault.answer(request, response) if fault else response

    def authenticate(self, request):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() in ("bearer", "token"):
            for user in self.users.values():
                if user.token == token and not user.deleted:
                    request.login = user.login
                    return user
        return None

    def apply(self, handler, viewer, request):
        if viewer is None:
            return problem(401, "Bad credentials")
        if refusal := self.limits.spend(request):
            return refusal
        for repository in set(self.repositories.values()):
            for pull in repository.pulls.values():
                pull.refresh()
        self.serving, self.ticked = True, False
        try:
            return handler(self, viewer)
        finally:
            self.serving = False

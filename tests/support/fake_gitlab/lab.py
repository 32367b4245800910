"""The fake as a whole: its state, and the path of one request."""

import copy
import itertools
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote, urlencode

from .model import Project, Refusal
from .routes import ROUTES, Call
from fake_github.messages import Response
from forge_servers.front import Front


class FakeGitLab(Front):
    def __init__(self):
        super().__init__()
        self.now, self.ids = datetime(2026, 6, 15, 10, tzinfo=UTC), itertools.count(1001)
        self.users, self.projects, self.quick_actions = {}, [], []
        self.reporters = set()
        """The logins that may comment, but neither resolve nor approve."""
        self.absent = set()
        """The names of the operations that this server lacks."""
        self.writes_system_notes, self.tells_approval_times = True, True
        self.can_request_changes, self.resets_approvals, self.largest_page = True, False, 100

    def user(self, login):
        return self.users.setdefault(login, {"id": len(self.users) + 1, "username": login})

    def token(self, login):
        return f"glpat-{self.user(login)['username']}"

    def project(self, path, folder, parent=None):
        self.projects.append(Project(self, path, folder, parent))
        return self.projects[-1]

    def find_project(self, name):
        return next((p for p in self.projects if name in (str(p.id), p.path, *p.old_paths)), None)

    def tick(self):
        self.now += timedelta(seconds=1)
        return self.now.strftime("%Y-%m-%dT%H:%M:%S.000Z")

    def call(self, login, method, path, /, **given):
        for verb, pattern, function in ROUTES:
            if verb == method and (match := re.fullmatch(pattern, path)):
                if function.__name__ in self.absent:
                    raise Refusal(404, "404 Not Found")
                call = Call(self, self.user(login), **match.groupdict())
                return copy.deepcopy(function(call, **given))
        raise AssertionError(f"{method} {path} is not faked")

    def apply(self, request):
        headers, path = request.headers, request.prefix + request.path.removeprefix("/api/v4")
        token = headers.get("PRIVATE-TOKEN") or headers.get("Authorization", "")
        tokens = {self.token(login): login for login in self.users}
        if (login := tokens.get(token.removeprefix("Bearer "))) is None:
            return Response(401, {"message": "401 Unauthorized"})
        if moved := self.redirect(request, path):
            return moved
        query = dict(request.query)
        page, size = int(query.pop("page", 1)), int(query.pop("per_page", 20))
        try:
            answer = self.call(login, request.method, path, **query, **(request.json or {}))
        except Refusal as refusal:
            return Response(refusal.status, {"message": refusal.message})
        if isinstance(answer, list):
            return self.page(request, answer, page, min(size, self.largest_page))
        return (
            Response(204)
            if answer is None
            else Response(201 if request.method == "POST" else 200, answer)
        )

    def redirect(self, request, path):
        name = re.match(r"/projects/([^/]+)", path)
        project = name and self.find_project(unquote(name[1]))
        if not (project and unquote(name[1]) in project.old_paths):
            return None
        if request.is_write:
            return Response(405, {"message": "Non GET methods are not allowed for moved projects"})
        url = f"{self.url}/api/v4/projects/{project.id}{path[name.end() :]}"
        return Response(301, {"message": "Moved"}, {"Location": url})

    def page(self, request, items, number, size):
        """With no totals, as for a long list."""
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if number * size < len(items) else {}
        return Response(200, items[(number - 1) * size : number * size], link)

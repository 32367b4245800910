"""What HTTP to GitLab has of its own: its token, its projects and its pages."""

from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

from gitreview.forge.gitlab import wire
from gitreview.forge.hosting import client, sites, tokens
from gitreview.forge.protocol import Notify, Rejected
from gitreview.model import origins

T = TypeVar("T")


class Client(client.Client):
    def __init__(self, site: sites.Site, token: tokens.Token, notify: Notify) -> None:
        # The hosted service takes 60 notes a minute, and others 300.
        gap = 1 if site.host == "gitlab.com" else 0.2
        super().__init__("GitLab", origins.GITLAB, site.url, f"{site.url}/api/v4", notify, gap)
        self.site, self.token_hint = site, tokens.hint_for(site, token)
        self.access_hint = "Use a token with the scope `api`, of a member of the project."
        self.sign_in("Bearer", token.secret)
        self._projects: dict[str | int, wire.Project | None] = {}

    @cached_property
    def me(self) -> wire.User:
        return self.read("/user", wire.User)

    def project(self, name: str | int) -> wire.Project | None:
        """None: it is not shown to this token, which may still read its merge requests."""
        if name not in self._projects:
            try:
                self._projects[name] = self.read(_path(name), wire.Project)
            except Rejected:
                self._projects[name] = None
        return self._projects[name]

    def requests_of(self, name: str) -> str:
        """By the project's number: once it has moved, its old path takes no writes."""
        project = self.project(name)
        return f"{_path(project.id if project else name)}/merge_requests"

    def every(self, path: str, kind: type[list[T]], **query: object) -> tuple[list[T], bool]:
        """A whole list, and whether it kept its length meanwhile, so that nothing slipped by."""
        pages = list(self.linked_pages(path, **query))
        totals = {page.headers.get("x-total") for page in pages}
        return [each for page in pages for each in self.parse(page, kind)], len(totals) == 1


def _path(project: str | int) -> str:
    return f"/projects/{quote(str(project), safe='')}"

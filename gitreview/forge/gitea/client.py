"""What HTTP to Gitea has of its own: its token, its pages, and what each server can do."""

import base64
from functools import cached_property
from itertools import count
from typing import TypeVar

from gitreview.forge.gitea import wire
from gitreview.forge.hosting import client, sites, tokens
from gitreview.forge.protocol import Notify, Rejected
from gitreview.model import origins

T = TypeVar("T")


class Client(client.Client):
    def __init__(self, site: sites.Site, token: tokens.Token, notify: Notify) -> None:
        name = sites.NAMES[site.kind]
        super().__init__(name, origins.GITEA, site.url, f"{site.url}/api/v1", notify, write_gap=0)
        self.site, self.token_hint = site, tokens.hint_for(site, token)
        self.access_hint = (
            "Use a token with the scopes write:repository, write:issue and read:user, "
            "of an account that may use the repository."
        )
        if token.user is None:
            self.sign_in("token", token.secret)
        else:
            pair = f"{token.user}:{token.secret}".encode(errors="replace")
            self.sign_in("Basic", base64.b64encode(pair).decode(), token.secret)

    @cached_property
    def me(self) -> wire.User:
        return self.read("/user", wire.User)

    @cached_property
    def _page_size(self) -> int:
        """The server cuts a larger one down without a word."""
        return max(1, self.read("/settings/api", wire.Limits).max_response_items)

    def every(self, path: str, kind: type[list[T]], **query: object) -> tuple[list[T], bool]:
        """A whole list, and whether it kept its length meanwhile, so that nothing slipped by.

        What the caller may not see is dropped after paging, so a short page is not the last.
        """
        found: list[T] = []
        totals = set()
        for page in count(1):
            response = self.fetch(self.url(path, **query, limit=self._page_size, page=page))
            found += self.parse(response, kind)
            totals.add(total := self.decode(response.headers.get("x-total-count"), int))
            if page * self._page_size >= total:
                break
        return found, len(totals) == 1

    @cached_property
    def can_resolve(self) -> bool:
        """Gitea and Forgejo number their versions apart, so the server's description is asked."""
        try:
            paths = client.field(self.fetch(f"{self.site.url}/swagger.v1.json"), "paths")
        except Rejected:
            return False
        return isinstance(paths, dict) and any(
            "/pulls/comments/" in path and path.endswith("/resolve") for path in paths
        )

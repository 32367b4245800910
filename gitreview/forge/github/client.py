"""What HTTP to GitHub has of its own: its token, GraphQL, and how it reports failures."""

from collections.abc import Iterator
from typing import Any, TypeVar

import httpx

from gitreview.forge.github import hosts
from gitreview.forge.github.problems import Problem
from gitreview.forge.hosting import client
from gitreview.forge.hosting.client import Json as Json
from gitreview.forge.hosting.client import field
from gitreview.forge.protocol import Notify, Uncertain
from gitreview.model import origins
from gitreview.model.errors import RemoteError

T = TypeVar("T")

_PAGE_SIZES = ("first", "replies")
_STATUS_OF_KIND = {"NOT_FOUND": httpx.codes.NOT_FOUND, "FORBIDDEN": httpx.codes.FORBIDDEN}


class Overloaded(Uncertain):
    """GitHub gave up on an operation, and may manage a smaller one."""


class Client(client.Client):
    codes = "github"

    def __init__(self, address: str, notify: Notify, *, is_typed: bool = False) -> None:
        """`is_typed`: the user gave the address, which was not just found in a remote or a file."""
        rest, self._graphql = hosts.endpoints(address)
        super().__init__("GitHub", origins.GITHUB, f"https://{address}", rest, notify, write_gap=1)
        self.token_hint = f"Renew it, or run `gh auth login --hostname {address}`."
        self.access_hint = (
            "Use a token that may write to pull requests and contents. "
            "If the organization has single sign-on, authorize the token for it."
        )
        self._http.headers["Accept"] = "application/vnd.github+json"
        try:
            token = hosts.token(address, lambda: is_typed or self._is_enterprise_server())
        except RemoteError:
            self._http.close()
            raise
        self.sign_in("Bearer", token)

    def _is_enterprise_server(self) -> bool:
        """Asked with no token. One in private mode refuses that, so any status will do."""
        response = self._send("GET", self.url("/meta"))
        has_header = "x-github-enterprise-version" in response.headers
        return has_header or field(response, "installed_version") is not None

    def graphql(self, document: str, variables: dict[str, Any]) -> dict[str, Any]:
        """Run one operation. Partial data counts as failure, as a gap would read as a deletion.

        A page size that had to be halved stays so in `variables`, for the pages that follow.
        """
        body = {"query": document, "variables": variables}
        if document.startswith("mutation"):
            response = self.change("POST", self._graphql, body)
        else:
            response = self.fetch(self._graphql, body)
        return self.decode(field(response, "data"), dict[str, Any])

    def text(self, path: str, accept: str) -> str:
        return self.fetch(self.url(path), headers={"Accept": accept}).text

    def pages(self, path: str, kind: type[T]) -> Iterator[T]:
        return (self.parse(response, kind) for response in self.linked_pages(path))

    def create(self, path: str, body: Json) -> int:
        """Returns the number of what was made."""
        return self.post(path, body, "id", int)

    def get(self, path: str, name: str, kind: type[T]) -> T:
        return self.decode(field(self.fetch(self.url(path)), name), kind)

    def post(self, path: str, body: Json, name: str, kind: type[T]) -> T:
        """Returns one field of what was made."""
        return self.decode(field(self.change("POST", self.url(path), body), name), kind)

    def _asks_for_less(self, body: Json | None, error: Uncertain) -> bool:
        variables = body["variables"] if body else {}
        sizes = {k: variables[k] // 2 for k in _PAGE_SIZES if variables.get(k, 1) > 1}
        variables |= sizes
        # While there is a smaller page to ask for, too heavy a one is no failure.
        return bool(sizes) and isinstance(error, Overloaded)

    def _is_success(self, url: str, response: httpx.Response) -> bool:
        return response.is_success and not (url == self._graphql and Problem.of(response).errors)

    def _throttle_seconds(self, response: httpx.Response, earlier: int) -> float | None:
        return Problem.of(response).throttle_seconds(earlier)

    def _failure(self, response: httpx.Response) -> RemoteError:
        problem = Problem.of(response)
        if problem.is_passing:
            return Overloaded(*self.uncertain(problem.message).args)
        stated = (status for kind, status in _STATUS_OF_KIND.items() if kind in problem.kinds)
        return self._refusal(next(stated, response.status_code), problem.message)

"""HTTP to GitHub: authentication, pacing, rate limits, retries and errors."""

import time
from collections.abc import Iterator
from typing import Any, Self, TypeVar

import httpx
import msgspec

from gitreview.forge.github import hosts, network, problems
from gitreview.forge.github.problems import Problem
from gitreview.forge.protocol import Notify, Rejected, Uncertain
from gitreview.git import preferences
from gitreview.model.errors import RemoteError, RepositoryError
from gitreview.model.version import __version__

T = TypeVar("T")
Json = dict[str, Any]

_TIMEOUT = httpx.Timeout(30, connect=10)
_READ_ATTEMPTS = 4
_THROTTLED_ATTEMPTS = 4
_REDIRECTS = 3
_PAGE_SIZES = ("first", "replies")
_NOT_SENT = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.InvalidURL,
    httpx.ProxyError,
    httpx.UnsupportedProtocol,
)


class Overloaded(Uncertain):
    """GitHub gave up on an operation, and may manage a smaller one."""


class Client:
    def __init__(self, address: str, notify: Notify, *, is_typed: bool = False) -> None:
        """`is_typed`: the user gave the address, which was not just found in a remote or a file."""
        self.address, self.host = address, hosts.name_of(address)
        self.notify = notify
        self._urls = hosts.endpoints(address)
        self._write_gap = _seconds("review.github.writeInterval", 1)
        self._longest_wait = _seconds("review.github.maxWait", 300)
        self._next_write = 0.0
        self._token = ""
        self._route = network.route_to(address, self._urls.rest)
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"gitreview/{__version__}",
        }
        self._http = httpx.Client(
            headers=headers, timeout=_TIMEOUT, transport=self._route.transport
        )
        try:
            self._token = hosts.token(address, lambda: is_typed or self._is_enterprise_server())
        except RemoteError:
            self._http.close()
            raise
        self._http.headers["Authorization"] = f"Bearer {self._token}"

    def _is_enterprise_server(self) -> bool:
        """Asked with no token. One in private mode refuses that, so any status will do."""
        response = self._send(f"{self._urls.rest}/meta", None, None)
        has_header = "x-github-enterprise-version" in response.headers
        return has_header or problems.field(response, "installed_version") is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def graphql(self, document: str, variables: dict[str, Any]) -> dict[str, Any]:
        """Run one operation. Partial data counts as failure, as a gap would read as a deletion.

        A page size that had to be halved stays so in `variables`, for the pages that follow.
        """
        body = {"query": document, "variables": variables}
        if document.startswith("mutation"):
            response = self._write(self._urls.graphql, body)
        else:
            response = self._read(self._urls.graphql, body)
        return self.decode(problems.field(response, "data"), dict[str, Any])

    def text(self, path: str, accept: str) -> str:
        return self._read(self._urls.rest + path, headers={"Accept": accept}).text

    def pages(self, path: str, kind: type[T]) -> Iterator[T]:
        url: str | None = f"{self._urls.rest}{path}?per_page=100"
        while url:
            response = self._read(url)
            yield self.decode(problems.loaded(response), kind)
            following = response.links.get("next", {}).get("url")
            url = following and self._same_origin(response, following)

    def create(self, path: str, body: Json) -> int:
        """Returns the number of what was made."""
        return self.post(path, body, "id", int)

    def get(self, path: str, field: str, kind: type[T]) -> T:
        return self.decode(problems.field(self._read(self._urls.rest + path), field), kind)

    def post(self, path: str, body: Json, field: str, kind: type[T]) -> T:
        """Returns one field of what was made."""
        return self.decode(problems.field(self._write(self._urls.rest + path, body), field), kind)

    def _read(
        self, url: str, body: Json | None = None, headers: Json | None = None
    ) -> httpx.Response:
        variables, failures = body["variables"] if body else {}, 0
        while True:
            try:
                return self._request(url, body, headers)
            except Uncertain as error:
                sizes = {k: variables[k] // 2 for k in _PAGE_SIZES if variables.get(k, 1) > 1}
                variables |= sizes
                # While there is a smaller page to ask for, too heavy a one is no failure.
                failures += not (sizes and isinstance(error, Overloaded))
                if failures == _READ_ATTEMPTS:
                    raise
                time.sleep(0.25 * 2**failures)

    def _write(self, url: str, body: Json) -> httpx.Response:
        time.sleep(max(0.0, self._next_write - time.monotonic()))
        try:
            return self._request(url, body, None)
        finally:
            self._next_write = time.monotonic() + self._write_gap

    def _request(self, url: str, body: Json | None, headers: Json | None) -> httpx.Response:
        throttles = redirects = 0
        while True:
            response = self._send(url, body, headers)
            problem = Problem.of(response)
            if response.has_redirect_location and redirects < _REDIRECTS:
                # By hand, since httpx would turn a redirected POST into a GET.
                redirects += 1
                url = self._same_origin(response, response.headers["location"])
            elif response.is_success and not (url == self._urls.graphql and problem.errors):
                return response
            elif (wait := problem.throttle_seconds(throttles)) is None:
                raise self._failure(problem)
            elif (throttles := throttles + 1) == _THROTTLED_ATTEMPTS or wait > self._longest_wait:
                raise RemoteError(
                    "rate_limited",
                    f"{self.host} has reached its rate limit for this token",
                    f"Run the command again in {int(wait // 60) + 1} min. Nothing is lost.",
                )
            else:
                self.notify(f"GitHub's rate limit: waiting {wait:.0f} s")
                time.sleep(wait)

    def _send(self, url: str, body: Json | None, headers: Json | None) -> httpx.Response:
        try:
            response = self._http.request(
                "POST" if body else "GET", url, json=body, headers=headers
            )
        except _NOT_SENT + self._route.errors as error:
            raise RemoteError(
                "github_unreachable",
                self._scrubbed(f"could not reach {self.address}{self._route.remark}: {error}"),
                "Check the network, and git's http.proxy and http.sslCAInfo. "
                "Then run the command again. Nothing is lost.",
            ) from None
        except httpx.HTTPError as error:
            raise self.uncertain(type(error).__name__) from None
        if response.is_server_error or response.status_code == httpx.codes.REQUEST_TIMEOUT:
            raise self.uncertain(f"HTTP {response.status_code}")
        return response

    def _failure(self, problem: Problem) -> RemoteError:
        message, status = self._scrubbed(problem.message), problem.response.status_code
        if problem.is_passing:
            return Overloaded(*self.uncertain(message).args)
        if status == httpx.codes.UNAUTHORIZED:
            hint = f"Renew it, or run `gh auth login --hostname {self.address}`."
            return RemoteError("bad_token", f"{self.host} rejected the token: {message}", hint)
        if status == httpx.codes.NOT_FOUND or "NOT_FOUND" in problem.kinds:
            hint = "Check the name and number, and that the token may read the repository."
            return Rejected("github_not_found", f"{self.host}: {message}", hint)
        if status == httpx.codes.FORBIDDEN or "FORBIDDEN" in problem.kinds:
            hint = (
                "Use a token that may write to pull requests and contents. "
                "If the organization has single sign-on, authorize the token for it."
            )
            return Rejected("github_forbidden", f"{self.host} does not allow it: {message}", hint)
        hint = "Put right what it names, then run the command again."
        return Rejected("github_rejected", f"{self.host} declined: {message}", hint)

    def uncertain(self, cause: str) -> Uncertain:
        return Uncertain(
            "github_failed",
            self._scrubbed(f"{self.host} gave no usable answer ({cause})"),
            "Run the command again. Nothing is lost, and nothing is posted twice.",
        )

    def decode(self, data: object, kind: type[T]) -> T:
        try:
            # Not strictly, as GraphQL spells large numbers as text.
            return msgspec.convert(data, kind, strict=False)
        except msgspec.ValidationError as error:
            raise self.uncertain(str(error)) from None

    def _same_origin(self, response: httpx.Response, location: str) -> str:
        """Follow a link only where the token may go."""
        here, there = response.url, response.url.join(location)
        if (here.scheme, here.netloc) != (there.scheme, there.netloc):
            raise self.uncertain(f"it pointed to another host, {there.host}")
        return str(there)

    def _scrubbed(self, text: str) -> str:
        return (text.replace(self._token, "***") if self._token else text)[:500]


def _seconds(key: str, default: float) -> float:
    values = preferences.settings(key)
    if values and not values[-1].replace(".", "", 1).isdecimal():
        raise RepositoryError(
            "bad_config", f"{key} is '{values[-1]}'", "Set it to a number of seconds."
        )
    return float(values[-1]) if values else default

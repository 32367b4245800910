"""HTTP to GitHub: authentication, pacing, rate limits, retries and errors."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar

import httpx
import msgspec

import gitreview
from gitreview.forge.github import hosts
from gitreview.git import preferences
from gitreview.model.errors import RemoteError, RepositoryError

T = TypeVar("T")
Notify = Callable[[str], None]
"""Told, in a line, what long work is doing."""

_TIMEOUT = httpx.Timeout(30, connect=10)
_READ_ATTEMPTS = 4
_THROTTLED_ATTEMPTS = 4
_SECONDARY_SECONDS = 60
_REDIRECTS = 3
_THROTTLE_WORDS = ("rate limit", "submitted too quickly", "abuse")


class Rejected(RemoteError):
    """GitHub understood the request and declined it."""


class Uncertain(RemoteError):
    """GitHub failed or fell silent. A write may have been applied, so read before repeating it."""


class _Problem(NamedTuple):
    kinds: set[str]
    message: str


class Client:
    def __init__(self, host: str, notify: Notify) -> None:
        self.host = host
        self.notify = notify
        self._urls = hosts.endpoints(host)
        self._token = hosts.token(host)
        self._write_gap = _seconds("review.github.writeInterval", 1)
        self._longest_wait = _seconds("review.github.maxWait", 300)
        self._next_write = 0.0
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/vnd.github+json",
            "User-Agent": f"gitreview/{gitreview.__version__}",
        }
        self._http = httpx.Client(headers=headers, timeout=_TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def graphql(self, document: str, kind: type[T], **variables: Any) -> T:
        """Run one operation. Partial data counts as failure, as a gap would read as a deletion."""
        body = {"query": document, "variables": variables}
        is_write = document.startswith("mutation")

        def shrink() -> None:
            # A page that took GitHub too long is asked for again at half the size.
            if "first" in variables:
                variables["first"] = max(1, variables["first"] // 2)

        response = self._request("POST", self._urls.graphql, is_write, body, on_retry=shrink)
        return self._decode(_json(response).get("data"), kind)

    def get(self, path: str, kind: type[T]) -> T:
        return self._decode(_loaded(self._request("GET", self._urls.rest + path, False)), kind)

    def text(self, path: str, accept: str) -> str:
        return self._request("GET", self._urls.rest + path, False, accept=accept).text

    def pages(self, path: str, kind: type[T]) -> Iterator[T]:
        url: str | None = f"{self._urls.rest}{path}?per_page=100"
        while url:
            response = self._request("GET", url, False)
            yield self._decode(_loaded(response), kind)
            following = response.links.get("next", {}).get("url")
            url = following and self._same_origin(response, following)

    def post(self, path: str, body: Mapping[str, Any], kind: type[T]) -> T:
        response = self._request("POST", self._urls.rest + path, True, body)
        return self._decode(_loaded(response), kind)

    def _request(
        self,
        method: str,
        url: str,
        is_write: bool,
        body: Mapping[str, Any] | None = None,
        *,
        accept: str | None = None,
        on_retry: Callable[[], None] = lambda: None,
    ) -> httpx.Response:
        failures = throttles = redirects = 0
        while True:
            try:
                response = self._send(method, url, is_write, body, accept)
            except Uncertain:
                failures += 1
                if is_write or failures == _READ_ATTEMPTS:
                    raise
                on_retry()
                time.sleep(0.25 * 2**failures)
                continue
            if response.has_redirect_location and redirects < _REDIRECTS:
                # By hand, since httpx would turn a redirected POST into a GET.
                redirects += 1
                url = self._same_origin(response, response.headers["location"])
            elif (problem := _problem(response, url == self._urls.graphql)) is None:
                return response
            elif (wait := _throttle(response, problem, throttles)) is not None:
                throttles += 1
                self._wait_out(wait, gives_up=throttles == _THROTTLED_ATTEMPTS)
            else:
                raise self._refusal(response, problem)

    def _send(
        self, method: str, url: str, is_write: bool, body: object, accept: str | None
    ) -> httpx.Response:
        if is_write:
            time.sleep(max(0.0, self._next_write - time.monotonic()))
        headers = {"Accept": accept} if accept else {}
        try:
            response = self._http.request(method, url, json=body, headers=headers)
        except (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.UnsupportedProtocol,
            httpx.InvalidURL,
        ) as error:
            raise RemoteError(
                "github_unreachable",
                self._scrubbed(f"could not reach {self.host}: {error}"),
                "Check the network, then run the command again. Nothing is lost.",
            ) from None
        except httpx.HTTPError as error:
            raise self._uncertain(type(error).__name__) from None
        finally:
            if is_write:
                self._next_write = time.monotonic() + self._write_gap
        if response.is_server_error:
            raise self._uncertain(f"HTTP {response.status_code}")
        return response

    def _wait_out(self, seconds: float, gives_up: bool) -> None:
        if gives_up or seconds > self._longest_wait:
            raise RemoteError(
                "rate_limited",
                f"{self.host} has reached its rate limit for this token",
                f"Run the command again in {int(seconds // 60) + 1} min. Nothing is lost.",
            )
        self.notify(f"GitHub's rate limit: waiting {seconds:.0f} s")
        time.sleep(seconds)

    def _refusal(self, response: httpx.Response, problem: _Problem) -> RemoteError:
        message, status = self._scrubbed(problem.message), response.status_code
        if status == httpx.codes.UNAUTHORIZED:
            hint = f"Renew it, or run `gh auth login --hostname {self.host}`."
            return RemoteError("bad_token", f"{self.host} rejected the token: {message}", hint)
        if status == httpx.codes.NOT_FOUND or "NOT_FOUND" in problem.kinds:
            hint = "Check the name and number, and that the token may read the repository."
            return Rejected("github_not_found", f"{self.host}: {message}", hint)
        if status == httpx.codes.FORBIDDEN or "FORBIDDEN" in problem.kinds:
            hint = "Use a token that may write to pull requests and contents."
            return Rejected("github_forbidden", f"{self.host} does not allow it: {message}", hint)
        hint = "Put right what it names, then run the command again."
        return Rejected("github_rejected", f"{self.host} declined: {message}", hint)

    def _uncertain(self, cause: str) -> Uncertain:
        return Uncertain(
            "github_failed",
            self._scrubbed(f"{self.host} gave no usable answer ({cause})"),
            "Run the command again. Nothing is lost, and nothing is posted twice.",
        )

    def _decode(self, data: object, kind: type[T]) -> T:
        try:
            return msgspec.convert(data, kind)
        except msgspec.ValidationError as error:
            raise self._uncertain(str(error)) from None

    def _same_origin(self, response: httpx.Response, location: str) -> str:
        """Follow a link only where the token may go."""
        here, there = response.url, response.url.join(location)
        if (here.scheme, here.netloc) != (there.scheme, there.netloc):
            raise self._uncertain(f"it pointed to another host, {there.host}")
        return str(there)

    def _scrubbed(self, text: str) -> str:
        return text.replace(self._token, "***")[:500]


def _seconds(key: str, default: float) -> float:
    values = preferences.settings(key)
    if values and not values[-1].replace(".", "", 1).isdecimal():
        raise RepositoryError(
            "bad_config", f"{key} is '{values[-1]}'", "Set it to a number of seconds."
        )
    return float(values[-1]) if values else default


def _loaded(response: httpx.Response) -> Any:
    try:
        return msgspec.json.decode(response.content)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def _json(response: httpx.Response) -> dict[str, Any]:
    data = _loaded(response)
    return data if isinstance(data, dict) else {}


def _problem(response: httpx.Response, is_graphql: bool) -> _Problem | None:
    """What went wrong, if anything. GraphQL reports it with status 200."""
    if response.is_success and not (is_graphql and b'"errors"' in response.content):
        return None
    data = _json(response)
    errors = data["errors"] if isinstance(data.get("errors"), list) else []
    if response.is_success and not errors:
        return None
    details = [error if isinstance(error, dict) else {"message": error} for error in errors]
    texts = [str(part["message"]) for part in (data, *details) if part.get("message")]
    kinds = {str(part.get("type") or part.get("code")) for part in details}
    return _Problem(kinds, "; ".join(dict.fromkeys(texts)) or f"HTTP {response.status_code}")


def _throttle(response: httpx.Response, problem: _Problem, earlier: int) -> float | None:
    """How long a rate limit asks us to wait, or None if this is no rate limit."""
    retry_after = response.headers.get("retry-after", "")
    is_spent = response.headers.get("x-ratelimit-remaining") == "0"
    if not (
        response.status_code == httpx.codes.TOO_MANY_REQUESTS
        or (response.status_code == httpx.codes.FORBIDDEN and (retry_after or is_spent))
        or problem.kinds & {"RATE_LIMITED", "RATE_LIMIT", "abuse"}
        or any(words in problem.message.lower() for words in _THROTTLE_WORDS)
    ):
        return None
    if retry_after.isdecimal():
        return float(retry_after)
    if is_spent and (reset := response.headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(0.0, float(reset) - time.time()) + 1
    return float(_SECONDARY_SECONDS * 2**earlier)

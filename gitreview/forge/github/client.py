"""HTTP to GitHub: authentication, pacing, rate limits, retries and errors."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar

import httpx
import msgspec

from gitreview.forge.github import hosts
from gitreview.forge.protocol import Notify, Rejected, Uncertain
from gitreview.git import preferences
from gitreview.model.errors import RemoteError, RepositoryError
from gitreview.model.version import __version__

T = TypeVar("T")
Json = dict[str, Any]

_TIMEOUT = httpx.Timeout(30, connect=10)
_READ_ATTEMPTS = 4
_THROTTLED_ATTEMPTS = 4
_SECONDARY_SECONDS = 60
_REDIRECTS = 3
_THROTTLE_WORDS = ("rate limit", "submitted too quickly", "abuse")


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
            "User-Agent": f"gitreview/{__version__}",
        }
        self._http = httpx.Client(headers=headers, timeout=_TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def graphql(self, document: str, variables: dict[str, Any]) -> dict[str, Any]:
        """Run one operation. Partial data counts as failure, as a gap would read as a deletion."""
        body = {"query": document, "variables": variables}
        if document.startswith("mutation"):
            response = self._write(self._urls.graphql, body)
        else:
            response = self._read(self._urls.graphql, body)
        return self.decode(_json(response).get("data"), dict[str, Any])

    def text(self, path: str, accept: str) -> str:
        return self._read(self._urls.rest + path, headers={"Accept": accept}).text

    def pages(self, path: str, kind: type[T]) -> Iterator[T]:
        url: str | None = f"{self._urls.rest}{path}?per_page=100"
        while url:
            response = self._read(url)
            yield self.decode(_loaded(response), kind)
            following = response.links.get("next", {}).get("url")
            url = following and self._same_origin(response, following)

    def create(self, path: str, body: Json) -> int:
        """Returns the number of what was made."""
        return self.decode(_json(self._write(self._urls.rest + path, body)).get("id"), int)

    def _read(
        self, url: str, body: Json | None = None, headers: Json | None = None
    ) -> httpx.Response:
        for failures in range(1, _READ_ATTEMPTS):
            with suppress(Uncertain):
                return self._request(url, body, headers)
            # A page that took GitHub too long is asked for again at half the size.
            if body and "first" in body["variables"]:
                body["variables"]["first"] = max(1, body["variables"]["first"] // 2)
            time.sleep(0.25 * 2**failures)
        return self._request(url, body, headers)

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
            if response.has_redirect_location and redirects < _REDIRECTS:
                # By hand, since httpx would turn a redirected POST into a GET.
                redirects += 1
                url = self._same_origin(response, response.headers["location"])
            elif response.is_success and not (url == self._urls.graphql and _errors(response)):
                return response
            elif (wait := _throttle(response, throttles)) is None:
                raise self._refusal(response)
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
            raise self.uncertain(type(error).__name__) from None
        if response.is_server_error:
            raise self.uncertain(f"HTTP {response.status_code}")
        return response

    def _refusal(self, response: httpx.Response) -> RemoteError:
        message, status = self._scrubbed(_message(response)), response.status_code
        if status == httpx.codes.UNAUTHORIZED:
            hint = f"Renew it, or run `gh auth login --hostname {self.host}`."
            return RemoteError("bad_token", f"{self.host} rejected the token: {message}", hint)
        if status == httpx.codes.NOT_FOUND or "NOT_FOUND" in _kinds(response):
            hint = "Check the name and number, and that the token may read the repository."
            return Rejected("github_not_found", f"{self.host}: {message}", hint)
        if status == httpx.codes.FORBIDDEN or "FORBIDDEN" in _kinds(response):
            hint = "Use a token that may write to pull requests and contents."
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


def _errors(response: httpx.Response) -> list[Json]:
    """GraphQL reports them with status 200."""
    errors = _json(response).get("errors") if b'"errors"' in response.content else None
    listed = errors if isinstance(errors, list) else []
    return [error if isinstance(error, dict) else {"message": error} for error in listed]


def _kinds(response: httpx.Response) -> set[str]:
    return {str(error.get("type") or error.get("code")) for error in _errors(response)}


def _message(response: httpx.Response) -> str:
    texts = (part.get("message") for part in (_json(response), *_errors(response)))
    return "; ".join(dict.fromkeys(map(str, filter(None, texts)))) or f"HTTP {response.status_code}"


def _throttle(response: httpx.Response, earlier: int) -> float | None:
    """How long a rate limit asks us to wait, or None if this is no rate limit."""
    retry_after = response.headers.get("retry-after", "")
    is_spent = response.headers.get("x-ratelimit-remaining") == "0"
    if not (
        response.status_code == httpx.codes.TOO_MANY_REQUESTS
        or (response.status_code == httpx.codes.FORBIDDEN and (retry_after or is_spent))
        or _kinds(response) & {"RATE_LIMITED", "RATE_LIMIT", "abuse"}
        or any(words in _message(response).lower() for words in _THROTTLE_WORDS)
    ):
        return None
    if retry_after.isdecimal():
        return float(retry_after)
    if is_spent and (reset := response.headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(0.0, float(reset) - time.time()) + 1
    return float(_SECONDARY_SECONDS * 2**earlier)

"""HTTP to a forge: pacing, rate limits, retries, redirects, pages and errors."""

import time
from collections.abc import Iterator
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

import httpx
import msgspec

from gitreview.forge.hosting import network
from gitreview.forge.protocol import Missing, Notify, Rejected, Uncertain
from gitreview.git import preferences
from gitreview.model.errors import RemoteError, RepositoryError
from gitreview.model.version import __version__

T = TypeVar("T")
Json = dict[str, Any]

_READ_ATTEMPTS = 4
_THROTTLED_ATTEMPTS = 4
_THROTTLED_SECONDS = 60
_REDIRECTS = 3
_NO_SUCH_CALL = (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED)
_NOT_SENT = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.InvalidURL,
    httpx.ProxyError,
    httpx.UnsupportedProtocol,
)


class Client:
    """A read is tried again. A write is sent once, unless the forge says that it did not apply."""

    codes = "forge"
    """How the codes of its errors begin."""

    def __init__(
        self, name: str, system: str, site: str, api: str, notify: Notify, write_gap: float
    ) -> None:
        """`site` is the URL of the forge's pages, and `api` that of its API."""
        self.name, self.api, self.notify = name, api, notify
        self.address = site.split("/")[2]
        self.host = self.address.partition(":")[0]
        self.token_hint = self.access_hint = ""
        self._write_gap = _seconds(f"review.{system}.writeInterval", write_gap)
        self._longest_wait = _seconds(f"review.{system}.maxWait", 300)
        self._next_write = 0.0
        self._secrets: tuple[str, ...] = ()
        self._route = network.route_to(site, api)
        self._http = httpx.Client(
            headers={"Accept": "application/json", "User-Agent": f"gitreview/{__version__}"},
            timeout=httpx.Timeout(30, connect=network.CONNECT_SECONDS),
            transport=self._route.transport,
        )

    def sign_in(self, scheme: str, token: str, *other_secrets: str) -> None:
        self._secrets = token, *other_secrets
        self._http.headers["Authorization"] = f"{scheme} {token}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def read(self, path: str, kind: type[T], **query: object) -> T:
        return self.parse(self.fetch(self.url(path, **query)), kind)

    def write(self, method: str, path: str, body: Json | None, kind: type[T]) -> T:
        return self.parse(self.change(method, self.url(path), body), kind)

    def url(self, path: str, **query: object) -> str:
        return self.api + path + (f"?{urlencode(query)}" if query else "")

    def linked_pages(self, path: str, **query: object) -> Iterator[httpx.Response]:
        url, seen = self.url(path, **query, per_page=100), set()
        while url:
            seen.add(url)
            yield (response := self.fetch(url))
            following = response.links.get("next", {}).get("url", "")
            if (url := following and self._same_origin(response, following)) in seen:
                raise self.uncertain("a page that leads nowhere")

    def fetch(
        self, url: str, body: Json | None = None, headers: Json | None = None
    ) -> httpx.Response:
        """A read. One with a body is a POST."""
        failures = 0
        while True:
            try:
                return self._request("POST" if body else "GET", url, body, headers)
            except Uncertain as error:
                failures += not self._asks_for_less(body, error)
                if failures == _READ_ATTEMPTS:
                    raise
                time.sleep(0.25 * 2**failures)

    def change(self, method: str, url: str, body: Json | None = None) -> httpx.Response:
        time.sleep(max(0.0, self._next_write - time.monotonic()))
        try:
            return self._request(method, url, body, None)
        finally:
            self._next_write = time.monotonic() + self._write_gap

    def _request(
        self, method: str, url: str, body: Json | None, headers: Json | None
    ) -> httpx.Response:
        throttles = redirects = 0
        while True:
            response = self._send(method, url, body, headers)
            if response.has_redirect_location and redirects < _REDIRECTS:
                # By hand, since httpx would turn a redirected POST into a GET.
                redirects += 1
                url = self._same_origin(response, response.headers["location"])
            elif self._is_success(url, response):
                return response
            elif (wait := self._throttle_seconds(response, throttles)) is None:
                raise self._failure(response)
            elif (throttles := throttles + 1) == _THROTTLED_ATTEMPTS or wait > self._longest_wait:
                raise RemoteError(
                    "rate_limited",
                    f"{self.host} has reached its rate limit for this token",
                    f"Run the command again in {int(wait // 60) + 1} min. Nothing is lost.",
                )
            else:
                self.notify(f"{self.name}'s rate limit: waiting {wait:.0f} s")
                time.sleep(wait)

    def _send(
        self, method: str, url: str, body: Json | None = None, headers: Json | None = None
    ) -> httpx.Response:
        try:
            response = self._http.request(
                method, url, json=body, headers=headers, extensions={"trace": network.SocksTimer()}
            )
        except _NOT_SENT + self._route.errors as error:
            raise RemoteError(
                f"{self.codes}_unreachable",
                self._scrubbed(f"could not reach {self.address}{self._route.remark}: {error}"),
                "Check the network, and git's http.proxy and http.sslCAInfo. "
                "Then run the command again. Nothing is lost.",
            ) from None
        except httpx.HTTPError as error:
            raise self.uncertain(type(error).__name__) from None
        if response.is_server_error or response.status_code == httpx.codes.REQUEST_TIMEOUT:
            raise self.uncertain(f"HTTP {response.status_code}")
        return response

    def _asks_for_less(self, body: Json | None, error: Uncertain) -> bool:
        """Make a read that failed smaller, if it can be. True: that failure does not count."""
        return False

    def _is_success(self, url: str, response: httpx.Response) -> bool:
        return response.is_success

    def _throttle_seconds(self, response: httpx.Response, earlier: int) -> float | None:
        """How long a rate limit asks us to wait, or None if this is no rate limit."""
        if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            return None
        return seconds_to_wait(response, response.headers.get("ratelimit-reset", ""), earlier)

    def _failure(self, response: httpx.Response) -> RemoteError:
        texts = (field(response, name) for name in ("message", "error_description", "error"))
        said = next(filter(None, texts), f"HTTP {response.status_code}")
        message = "; ".join(map(str, said)) if isinstance(said, list) else str(said)
        error = self._refusal(response.status_code, message)
        if response.status_code not in _NO_SUCH_CALL or loaded(response) is not None:
            return error
        hint = (
            f"That is no answer of {self.name}'s API, which was looked for at {self.api}. "
            f"Check the settings review.forge and review.{self.host}.url."
        )
        return type(error)(error.code, error.message, hint)

    def _refusal(self, status: int, message: str) -> RemoteError:
        host, message = self.host, self._scrubbed(message)
        if status == httpx.codes.UNAUTHORIZED:
            return RemoteError(
                "bad_token", f"{host} rejected the token: {message}", self.token_hint
            )
        if status == httpx.codes.NOT_FOUND:
            hint = "Check the name and number, and that the token may read the repository."
            return Missing(f"{self.codes}_not_found", f"{host}: {message}", hint)
        if status == httpx.codes.FORBIDDEN:
            text = f"{host} does not allow it: {message}"
            return Rejected(f"{self.codes}_forbidden", text, self.access_hint)
        hint = "Put right what it names, then run the command again."
        return Rejected(f"{self.codes}_rejected", f"{host} declined: {message}", hint)

    def uncertain(self, cause: str) -> Uncertain:
        return Uncertain(
            f"{self.codes}_failed",
            self._scrubbed(f"{self.host} gave no usable answer ({cause})"),
            "Run the command again. Nothing is lost, and nothing is posted twice.",
        )

    def parse(self, response: httpx.Response, kind: type[T]) -> T:
        return self.decode(loaded(response), kind)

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
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text[:500]


def loaded(response: httpx.Response) -> Any:
    try:
        return msgspec.json.decode(response.content)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def field(response: httpx.Response, name: str) -> Any:
    data = loaded(response)
    return data.get(name) if isinstance(data, dict) else None


def seconds_to_wait(response: httpx.Response, reset: str, earlier: int) -> float:
    """`reset` is the Unix time at which the limit ends, if the forge has told it."""
    if (retry_after := response.headers.get("retry-after", "")).isdecimal():
        return float(retry_after)
    if reset.isdecimal():
        return max(0.0, float(reset) - time.time()) + 1
    return float(_THROTTLED_SECONDS * 2**earlier)


def _seconds(key: str, default: float) -> float:
    values = preferences.settings(key)
    if values and not values[-1].replace(".", "", 1).isdecimal():
        raise RepositoryError(
            "bad_config", f"{key} is '{values[-1]}'", "Set it to a number of seconds."
        )
    return float(values[-1]) if values else default

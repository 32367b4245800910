"""The secrets that let a browser in: a token in the address, and the cookie it is traded for."""

import hashlib
import secrets

from gitreview.service.browser import visits
from gitreview.service.service import Service


class Keys:
    def __init__(self, service: Service, port: int, *, by_agent: bool) -> None:
        self.port = port
        self.token = secrets.token_urlsafe(24)
        self.cookie = secrets.token_urlsafe(32)
        # A browser sends a host's cookies to all of its ports.
        self.cookie_name = f"gitreview-{port}"
        self._by_agent = by_agent
        self._digests = visits.add(service, port, self._digest(self.cookie)).digests

    def is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self.token.encode())

    def is_cookie(self, given: str) -> bool:
        """An earlier server's counts too, so that a page recovers after a restart."""
        return self._digest(given) in self._digests

    def _digest(self, cookie: str) -> str:
        # An agent knows the secrets of a server that it started. They must open none that signs.
        return hashlib.sha256(f"{self._by_agent} {cookie}".encode(errors="replace")).hexdigest()

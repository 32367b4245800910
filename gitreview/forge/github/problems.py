"""Tell what kind of failure an answer reports.

A message may quote a name or a path, so its words count only where GitHub gives no other sign,
and only from the start.
"""

import re
from typing import Any, NamedTuple

import httpx

from gitreview.forge.hosting.client import field, seconds_to_wait

_THROTTLED = {"RATE_LIMITED", "RATE_LIMIT", "graphql_rate_limit", "abuse"}
_THROTTLED_TEXT = re.compile(
    r"You have (exceeded a secondary rate limit|triggered an abuse detection)"
    r"|API rate limit (already )?exceeded|[\w ]*was submitted too quickly\.?\Z",
    re.IGNORECASE,
)
_PASSING = {
    "INTERNAL",
    "MAX_NODE_LIMIT_EXCEEDED",
    "RESOURCE_LIMITS_EXCEEDED",
    "SERVICE_UNAVAILABLE",
    "TIMEOUT",
}


def _wording(error: dict[str, Any]) -> object:
    """A REST error may have no message, only a field and a code such as `already_exists`."""
    return error.get("message") or ("field" in error and f"{error['field']}: {error.get('code')}")


class Problem(NamedTuple):
    response: httpx.Response
    errors: list[dict[str, Any]]
    """GraphQL reports them with status 200."""

    @classmethod
    def of(cls, response: httpx.Response) -> "Problem":
        errors = field(response, "errors") if b'"errors"' in response.content else None
        listed = errors if isinstance(errors, list) else []
        found = (e if isinstance(e, dict) else {"message": e} for e in listed)
        # A workflow's token may not see a team that is asked to review, and we can do without.
        return cls(response, [e for e in found if "reviewRequests" not in str(e.get("path"))])

    @property
    def kinds(self) -> set[str]:
        return {str(error.get(name)) for error in self.errors for name in ("type", "code")}

    @property
    def texts(self) -> list[str]:
        texts = (field(self.response, "message"), *map(_wording, self.errors))
        return list(dict.fromkeys(map(str, filter(None, texts))))

    @property
    def message(self) -> str:
        return "; ".join(self.texts) or f"HTTP {self.response.status_code}"

    @property
    def is_passing(self) -> bool:
        """A refusal has a type, and an invalid query has extensions. A crash has neither."""
        return self.response.is_success and any(
            str(error.get("type")) in _PASSING
            or not (error.get("type") or error.get("extensions"))
            or str(error.get("message")).startswith("Something went wrong")
            for error in self.errors
        )

    def throttle_seconds(self, earlier: int) -> float | None:
        """How long a rate limit asks us to wait, or None if this is no rate limit."""
        status, headers = self.response.status_code, self.response.headers
        retry_after = headers.get("retry-after", "")
        is_spent = headers.get("x-ratelimit-remaining") == "0"
        if not (
            status == httpx.codes.TOO_MANY_REQUESTS
            or (status == httpx.codes.FORBIDDEN and (retry_after or is_spent))
            or self.kinds & _THROTTLED
            or any(map(_THROTTLED_TEXT.match, self.texts))
        ):
            return None
        reset = headers.get("x-ratelimit-reset", "") if is_spent else ""
        return seconds_to_wait(self.response, reset, earlier)

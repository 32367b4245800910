"""The hourly allowance, and each way in which GitHub says to slow down."""

import math
import time

from .messages import Response, invalid, problem

HOURLY = 5000
SECONDARY = "You have exceeded a secondary rate limit. Please wait before you try again."
TOO_QUICK = "was submitted too quickly"


def resource(request):
    return "graphql" if request.is_graphql else "core"


def counters(request, remaining, reset):
    return {
        "x-ratelimit-limit": HOURLY,
        "x-ratelimit-remaining": remaining,
        "x-ratelimit-used": HOURLY - remaining,
        "x-ratelimit-reset": math.ceil(reset),
        "x-ratelimit-resource": resource(request),
    }


class Limits:
    """One allowance for all accounts. `reset` is real time, since that is what a client reads."""

    def __init__(self):
        self.refill()

    def refill(self):
        self.remaining = {"core": HOURLY, "graphql": HOURLY}
        self.reset = time.time() + 3600

    def spend(self, request):
        """Count the request. Returns the refusal if nothing was left."""
        if time.time() >= self.reset:
            self.refill()
        if self.remaining[resource(request)] == 0:
            return primary(request, self.reset - time.time())
        self.remaining[resource(request)] -= 1
        return None

    def headers(self, request):
        return counters(request, self.remaining[resource(request)], self.reset)

    def as_graphql(self):
        left = self.remaining["graphql"]
        reset = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.reset))
        return {
            "limit": HOURLY,
            "cost": 1,
            "remaining": left,
            "used": HOURLY - left,
            "resetAt": reset,
        }


def primary(request, seconds, status=None):
    message = "API rate limit exceeded"
    headers = counters(request, 0, time.time() + (seconds or 0))
    if request.is_graphql:
        return Response(200, {"errors": [{"type": "RATE_LIMITED", "message": message}]}, headers)
    return problem(status or 403, message, headers=headers)


def secondary(request, seconds, status=None):
    headers = {} if seconds is None else {"retry-after": seconds}
    if request.is_graphql and status == 200:
        return Response(200, {"errors": [{"message": SECONDARY}]}, headers)
    return problem(403 if status in (None, 200) else status, SECONDARY, headers=headers)


def disguised(request, seconds, status=None):
    """It looks like a validation error, and names no wait."""
    if request.is_graphql:
        error = {"type": "UNPROCESSABLE", "message": TOO_QUICK}
        return Response(200, {"data": None, "errors": [error]})
    errors = invalid("PullRequestReview", "base", TOO_QUICK, "abuse")
    return problem(422, "Validation Failed", errors)


THROTTLES = {"primary": primary, "secondary": secondary, "disguised": disguised}

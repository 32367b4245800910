"""Wait out CodeRabbit's rate limit, and ask it to review again."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from gitreview.forge import body_findings, bots
from gitreview.forge.github.api import GitHubPull
from gitreview.forge.protocol import Uncertain
from gitreview.forge.snapshot import Remark
from gitreview.model.errors import NotFound, RemoteError

REQUEST = "@coderabbitai review"
# A notice is text from outside, so the wait that it can impose has a cap.
LONGEST_WAIT = 7_200
_UNKNOWN_WAIT = 300
_MARGIN = 30
_CHECKS = 10
_CHECK_SECONDS = 60


class Limit(NamedTuple):
    comment_id: int | None
    seconds_left: int | None
    """None if the notice states no wait."""

    @property
    def safe_wait(self) -> int:
        return (_UNKNOWN_WAIT if self.seconds_left is None else self.seconds_left) + _MARGIN


def notice(api: GitHubPull) -> Remark | None:
    """The bot's own summary or rate limit notice, whichever it wrote or changed last."""
    own_bots = body_findings.configured_bots()
    notices = (
        remark
        for remark in reversed(api.remarks())
        if body_findings.source_of(remark, own_bots) == "coderabbit"
        and (bots.is_summary(remark.body) or bots.is_rate_limited(remark.body))
    )
    return max(notices, key=lambda remark: remark.edited or remark.created, default=None)


def limit_in(remark: Remark | None) -> Limit | None:
    if remark is None or not bots.is_rate_limited(remark.body):
        return None
    if (stated := bots.stated_wait(remark.body)) is None:
        return Limit(remark.number, None)
    elapsed = datetime.now(UTC) - (remark.edited or remark.created)
    left = stated - max(0, int(elapsed.total_seconds()))
    return Limit(remark.number, min(max(0, left), LONGEST_WAIT))


def check(api: GitHubPull) -> dict[str, object]:
    if (remark := notice(api)) is None:
        raise NotFound(
            "no_summary",
            "CodeRabbit has left no summary on the pull request",
            "Check that it is installed, or wait for its first review.",
        )
    if (limit := limit_in(remark)) is None:
        return {"rate_limited": False}
    if limit.seconds_left is None:
        raise RemoteError(
            "unreadable_wait",
            "CodeRabbit is rate limited, but states no wait",
            f"Try `git review coderabbit trigger` with `--wait {limit.safe_wait}`.",
        )
    return {
        "rate_limited": True,
        "wait_seconds": limit.seconds_left,
        "comment_id": limit.comment_id,
    }


def trigger(api: GitHubPull, wait: int) -> None:
    """Ask for a review after a wait, and return once the limit is gone."""
    if wait:
        api.client.notify(f"Waiting {wait} s before asking CodeRabbit")
        time.sleep(wait)
    earlier = _requests(api)
    try:
        api.remark(REQUEST)
    except Uncertain:
        if _requests(api) == earlier:
            api.remark(REQUEST)
    absences = 0
    for number in range(1, _CHECKS + 1):
        api.client.notify(f"Waiting for CodeRabbit to start ({number} of {_CHECKS})")
        time.sleep(_CHECK_SECONDS)
        remark = notice(api)
        absences = absences + 1 if remark is None else 0
        # It replaces its summary as it starts, so a single absence may be only that.
        if absences == 2 or (remark and limit_in(remark) is None):
            return
    raise RemoteError(
        "still_rate_limited",
        f"CodeRabbit is still rate limited after {_CHECKS} checks",
        "Run `git review coderabbit check` for the new wait.",
    )


def _requests(api: GitHubPull) -> int:
    return sum(r.is_mine and r.body == REQUEST for r in api.remarks())

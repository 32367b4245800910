"""The commands of myk-claude-tools. Import this late, as it loads httpx."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gitreview.compat import pending, pulls
from gitreview.compat.pulls import read_inline as read_inline
from gitreview.forge.protocol import Notify
from gitreview.model.errors import NotFound
from gitreview.service import use_cases as use

if TYPE_CHECKING:
    from gitreview.compat.posting import Tally
    from gitreview.compat.storing import Receipt as Receipt
    from gitreview.service.service import Service

Fetched = tuple[dict[str, Any], list[str]]
"""A document, and any warnings."""
update_pending = pending.update


def fetch(service: "Service", given: str | None, notify: Notify) -> Fetched:
    return use.fetching.fetch(service.session, given, notify)


def poll(service: "Service", given: str | None, notify: Notify) -> Fetched:
    return use.fetching.poll(service.session, given, notify)


def post(service: "Service", source: str, notify: Notify) -> "Tally":
    return use.posting.post(service.session, source, notify)


def store(service: "Service", source: str) -> "Receipt":
    return use.storing.store(service.session, source)


class NamedPull(NamedTuple):
    """A URL or OWNER/REPO#N needs no checkout, so the service is opened only for a bare number."""

    given: str
    service: Callable[[], "Service"]
    notify: Notify

    def fetch_pending(self) -> Path:
        with self._connect() as api:
            return pending.fetch(api)

    def diff(self) -> Fetched:
        with self._connect() as api:
            return pulls.diff(api)

    def claude_md(self) -> str:
        repo = None
        with suppress(NotFound):
            repo = self.service().session.repo
        with self._connect() as api:
            return pulls.claude_md(api, repo)

    def post_comments(self, commit: str, comments: Sequence[pulls.InlineComment]) -> None:
        with self._connect() as api:
            pulls.post_comments(api, commit, comments)

    def check_coderabbit(self) -> dict[str, object]:
        with self._connect() as api:
            return use.coderabbit.check(api)

    def trigger_coderabbit(self, wait: int, announce: Notify) -> None:
        with self._connect() as api:
            api.client.notify = announce
            use.coderabbit.trigger(api, wait)

    def _connect(self) -> pulls.Connection:
        return pulls.connect(self.given, lambda: self.service().session.repo, self.notify)

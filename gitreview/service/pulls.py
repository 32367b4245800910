"""The `pr` commands that sync. The engine loads late, as httpx is slow to import."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gitreview.forge.results import Item as Item
from gitreview.forge.results import Opening as Opening
from gitreview.forge.results import Report as Report
from gitreview.service import use_cases as use

if TYPE_CHECKING:
    from gitreview.forge.bots import Parsed
    from gitreview.forge.protocol import Notify
    from gitreview.service.service import Service


def pull(service: "Service", given: str | None, notify: "Notify") -> Report:
    return use.sync.pull(service.session, given, notify)


def push(
    service: "Service",
    given: str | None,
    threads: Sequence[str],
    confirm: Callable[[Report], bool],
    notify: "Notify",
) -> Report:
    return use.sync.push(service.session, given, threads, confirm, notify)


def checkout(service: "Service", given: str | None, notify: "Notify") -> tuple[Report, bool]:
    return use.sync.checkout(service.session, given, notify)


def create(service: "Service", confirm: Callable[[Opening], bool], notify: "Notify") -> Opening:
    return use.creating.create(service.session, confirm, notify)


def parse(login: str, body: str, *, inline: bool) -> tuple[str, "Parsed"]:
    """Which bot an account is, if any, and what can be read from a comment of its."""
    from gitreview.forge import body_findings, bots

    source = bots.source_of(login, None, body_findings.configured_bots())
    return source, (bots.parse_inline if inline else bots.parse_body)(source, body)

"""Reading what review bots write. Pure functions over untrusted text, in linear time."""

from gitreview.github.bots.accounts import source_of
from gitreview.github.bots.findings import Finding, Parsed, Shortfall
from gitreview.github.bots.notices import is_rate_limited, is_summary, stated_wait
from gitreview.github.bots.parsing import parse_body, parse_inline
from gitreview.github.bots.ranking import priority

__all__ = [
    "Finding",
    "Parsed",
    "Shortfall",
    "is_rate_limited",
    "is_summary",
    "parse_body",
    "parse_inline",
    "priority",
    "source_of",
    "stated_wait",
]

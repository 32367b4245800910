"""Reading what review bots write. Pure functions over untrusted text, in linear time."""

from gitreview.forge.bots.accounts import source_of
from gitreview.forge.bots.notices import is_rate_limited, is_summary, stated_wait
from gitreview.forge.bots.parsed import Finding, Parsed, Shortfall
from gitreview.forge.bots.ranking import priority
from gitreview.forge.bots.readers import parse_body, parse_inline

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

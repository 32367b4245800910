"""How urgent a comment is."""

import re

from gitreview.forge.bots.document import Document
from gitreview.forge.bots.parsed import Finding
from gitreview.model.events import Priority

_WORDS: dict[Priority, tuple[str, ...]] = {
    "HIGH": ("critical", "major", "high", "p0", "p1", "action required"),
    "MEDIUM": ("medium", "warning", "p2", "remediation recommended", "review recommended"),
    "LOW": ("minor", "trivial", "low", "info", "suggestion", "p3", "informational", "optional"),
}
_SEVERITIES = {word: level for level, words in _WORDS.items() for word in words}
_HEADING = re.compile(r"\s*+#{1,6} *+\[(critical|warning|suggestion)\]", re.I)
_HIGH = re.compile(
    r"\b(?:security|vulnerabilit(?:y|ies)|critical|bugs?|errors?|crash(?:es)?|must|required"
    r"|breaking|urgent|injections?|xss|csrf|auth)\b",
    re.I,
)
_LOW = re.compile(
    r"\b(?:nits?:|(?:styles?|formatting|typos?|nitpicks?|minor|optional|cosmetics?|whitespaces?"
    r"|indentations?)\b)",
    re.I,
)


def priority(finding: Finding | None, text: str) -> Priority:
    """What the author says of it, or failing that what its words suggest."""
    if finding and (stated := _stated(finding)):
        return stated
    # Agent prompts and hidden comments are boilerplate, full of "must" and "bug".
    visible = Document(text).text
    if heading := _HEADING.match(visible):
        return _SEVERITIES.get(heading[1].lower(), "MEDIUM")
    if _HIGH.search(visible):
        return "HIGH"
    return "LOW" if _LOW.search(visible) else "MEDIUM"


def _stated(finding: Finding) -> Priority | None:
    severity = (finding.severity or "").lower()
    if severity.isdecimal() and len(severity) <= 3:
        # Qodo's importance runs from 1 to 10.
        return "HIGH" if int(severity) >= 8 else "MEDIUM" if int(severity) >= 5 else "LOW"
    if severity == "issue":
        return "HIGH" if finding.category in ("bug_risk", "security") else "MEDIUM"
    if severity in ("nitpick", "question", "praise"):
        return "LOW"
    if severity in _SEVERITIES:
        return _SEVERITIES[severity]
    nitpick = finding.type == "nitpick_comment" or "nitpick" in (finding.category or "").lower()
    return "LOW" if nitpick else None

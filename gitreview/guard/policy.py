"""The rules, and the git config that tunes them."""

from fnmatch import fnmatchcase

from gitreview.guard.disk import Disk
from gitreview.guard.shell.syntax import UNKNOWN

SECTION = "review.guard."
RULES = {
    "protectedCommit": "deny",
    "protectedPush": "deny",
    "forcePush": "deny",
    "detachedCommit": "deny",
    "mergedBranch": "deny",
    "skipHooks": "deny",
    "reviewData": "deny",
    "discard": "ask",
    "reviewGate": "ask",
}
_LEVELS = {"deny": "deny", "ask": "ask"} | dict.fromkeys(("allow", "off", "false", "no", "0"), "")
_MAX_NAMED, _MAX_REASON = 5, 1000


class Policy:
    """It is read from the disk alone, so that a line cannot excuse itself with `-c`."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk

    def decision(self, rule: str) -> str:
        """Nothing, if the rule is off."""
        chosen = self._disk.config.get(SECTION + rule.lower(), [""])[-1]
        return _LEVELS.get(chosen.lower(), RULES.get(rule, "ask"))

    def protects(self, branch: str) -> bool:
        """The last pattern that matches decides."""
        values = self._disk.config.get(f"{SECTION}protect", [])
        for pattern in reversed(" ".join(values).replace(",", " ").split()):
            if fnmatchcase(branch, pattern.removeprefix("!")) and branch != UNKNOWN:
                return not pattern.startswith("!")
        return branch in ("main", "master") or any(
            target == head.removesuffix("HEAD") + branch
            for head, target in self._disk.remote_heads.items()
        )

    @property
    def notes_ref(self) -> str:
        return notes_ref(self._disk.config.get("review.notesref", ["review"])[-1])

    def is_review_ref(self, ref: str) -> bool:
        return ref in (self.notes_ref, "refs/notes/review") or ref.startswith(
            ("refs/review/", "refs/gitreview/")
        )


def notes_ref(name: str) -> str:
    """A notes ref in full, as `git notes --ref` reads it."""
    return "refs/notes/" + name.removeprefix("refs/").removeprefix("notes/")


def listed(names: list[str]) -> str:
    known = [name for name in names if name != UNKNOWN]
    more = f" and {len(known) - _MAX_NAMED} more" if len(known) > _MAX_NAMED else ""
    return ", ".join(known[:_MAX_NAMED]) + more or "files that only running the line would tell"


def verdict_text(rule: str, reason: str) -> str:
    """Names come from the line and the repository, so they are made harmless to a terminal."""
    text = reason[:_MAX_REASON].replace(UNKNOWN, "...")
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return f"{text} (gitreview guard{f': {rule}' if rule else ''})"

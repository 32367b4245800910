"""The forges that origins name, and what a stored pass calls something that came from GitHub."""

import re

from gitreview.model.events import AddThread, Origin

GITHUB, GITEA, GITLAB = "github", "gitea", "gitlab"
FORGES = {GITHUB: "GitHub", GITEA: "Gitea or Forgejo", GITLAB: "GitLab"}
_NUMBERED = r"(?:comment|review|remark)/([0-9]{1,18})(?:/(?!part/)|\Z)"


def github_number(origin: Origin | None) -> int | None:
    """A finding has the number of the text that holds it. A part that we sent has none."""
    match = re.match(_NUMBERED, origin.id) if origin and origin.system == GITHUB else None
    return int(match[1]) if match else None


def finding_place(opening: AddThread) -> tuple[str | None, int | None]:
    """The file and line that tell a finding from the others with its number."""
    line = re.fullmatch(r"[0-9]{1,18}", opening.fact("line") or "")
    return opening.anchor.path if opening.anchor else None, int(line[0]) if line else None

"""Check the repository, branch and tag that the user names."""

import os
import re
from pathlib import Path

from gitreview.forge.github import hosts, remotes
from gitreview.forge.github.remotes import Remote
from gitreview.git.process import Git
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput, NotFound


def candidates(repo: Repository | None, given: str | None) -> list[Remote]:
    """The repository that is named, else `origin`'s, at each address that its host may have."""
    if given is not None and not re.fullmatch(remotes.REPOSITORY, given, remotes.FLAGS):
        raise InvalidInput("bad_repository", f"'{given}' is no repository", "Give OWNER/NAME.")
    known = remotes.on_github(repo) if repo else []
    for first in sorted(known, key=lambda remote: remote.name != "origin"):
        if given is None or first.repository.lower() == given.lower():
            return [each for each in known if each._replace(address=first.address) == first]
    if given is None:
        raise NotFound("no_repository", "no remote is on GitHub", "Give `--repo OWNER/NAME`.")
    return [Remote(None, hosts.default_host(), given)]


def check_ref(name: str, kind: str) -> None:
    git = Git(Path.cwd(), os.environ)
    is_plain = name.isprintable() and not name.startswith("-")
    if not is_plain or git.answer("check-ref-format", f"refs/heads/{name}") is None:
        hint = "See `git help check-ref-format` for what a name may hold."
        raise InvalidInput("bad_name", f"{name!r} cannot be the name of a {kind}", hint)

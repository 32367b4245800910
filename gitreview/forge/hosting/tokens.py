"""The token for a Gitea, a Forgejo or a GitLab."""

import os
from typing import NamedTuple

from gitreview.forge.hosting.sites import Site
from gitreview.git import preferences
from gitreview.model.errors import RemoteError

_VARIABLES = {"gitea": ("GITEA", "FORGEJO"), "forgejo": ("FORGEJO", "GITEA"), "gitlab": ("GITLAB",)}


class Token(NamedTuple):
    secret: str
    source: str
    user: str | None = None
    """Given by git's credential helper, whose secret may be a password."""


def hint_for(site: Site, bad: Token | None = None) -> str:
    """A bad token must be replaced where it is, since it hides those that are looked for later."""
    if bad:
        return f"It came from {bad.source}. Replace it there with one that you make at {site.url}."
    variable = f"{_VARIABLES[site.kind][0]}_TOKEN"
    return (
        f"Make a token at {site.url}. Set {variable} to it, or store it in git's credential helper."
    )


def token_for(site: Site, repository: str, *, is_main: bool = True) -> Token:
    """A variable holds one server's token. `is_main`: unless it says otherwise, this one's."""
    found, elsewhere = None, ""
    for prefix in _VARIABLES[site.kind]:
        secret = os.environ.get(f"{prefix}_TOKEN", "").strip()
        bound = os.environ.get(f"{prefix}_HOST", "").strip().lower()
        bound = bound.rpartition("://")[2].partition("/")[0]
        if secret and (bound in (site.address, site.host) if bound else is_main):
            found = found or Token(secret, f"{prefix}_TOKEN")
        elif secret and not bound:
            elsewhere = (
                f": {prefix}_TOKEN is taken to be for another remote, unless {prefix}_HOST is set"
            )
        elif secret:
            elsewhere = f": {prefix}_TOKEN is for {prefix}_HOST, which is {bound}"
    if found is None:
        stored = preferences.credential(f"{site.url}/{repository}.git")
        found = Token(stored.get("password", ""), "git's credential helper", stored.get("username"))
    if not found.secret:
        message = f"there is no token for {site.address}{elsewhere}"
        raise RemoteError("no_token", message, hint_for(site))
    if not (found.secret.isascii() and found.secret.isprintable()):
        message = f"the token for {site.address} holds characters that none has"
        raise RemoteError("bad_token", message, hint_for(site, found))
    return found

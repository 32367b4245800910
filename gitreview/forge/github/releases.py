"""The requests that a release needs."""

from gitreview.forge.github.client import Client, Json
from gitreview.forge.protocol import Uncertain


def default_branch(client: Client, repository: str) -> str:
    return client.get(f"/repos/{repository}", "default_branch", str)


def create(client: Client, repository: str, fields: Json) -> str:
    """Returns the address of its page."""
    try:
        return client.post(f"/repos/{repository}/releases", fields, "html_url", str)
    except Uncertain as error:
        # GitHub takes any number of drafts for one tag, so a second try is not always harmless.
        hint = "The release may have been made. Look at the releases page before you try again."
        raise Uncertain(error.code, error.message, hint) from None

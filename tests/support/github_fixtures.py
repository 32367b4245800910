import os

import pytest

from fake_github import FakeGitHub, specs
from sandbox import AVERAGE, GUARDED

URL = "https://github.com/octo/shop"


@pytest.fixture
def github_schema(unavailable):
    if not specs.present():
        unavailable("GitHub's schema is absent: `make test` fetches it, given npm")


@pytest.fixture
def hub(github_schema, tmp_path):
    # The fake speaks plain HTTP, so no client need load the world's certificates.
    os.environ["SSL_CERT_DIR"] = str(tmp_path)
    with FakeGitHub() as running:
        os.environ.update(running.env("ada"))
        yield running


@pytest.fixture
def point_at_github():
    """Give a remote a GitHub address, which git itself rewrites to a local folder."""

    def point(clone, bare, url=URL, remote="origin"):
        clone.git("config", f"remote.{remote}.url", url)
        clone.git("config", f"url.{bare.path.as_uri()}.insteadOf", url)
        clone.git("config", "review.github.writeInterval", "0")
        return clone

    return point


@pytest.fixture
def shop(hub, origin):
    return hub.repository("octo/shop", origin.path)


@pytest.fixture
def pr(shop, repo, origin, point_at_github):
    """Ada's pull request, checked out in `repo`. Its diff holds lines 9 to 15 of the cart."""
    point_at_github(repo, origin)
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).write("notes.txt", "one\ntwo\nthree\n").commit()
    repo.git("push", "--quiet", "-u", "origin", "fix")
    return shop.open_pull(head="fix", base="main", author="ada")


@pytest.fixture
def reviewer(hub, pr, origin, point_at_github):
    """Bob's clone with the pull request checked out. From here on the token is his."""
    os.environ.update(hub.env("bob"))
    clone = point_at_github(origin.clone("bob"), origin)
    clone.review("pr", "checkout", str(pr.number))
    return clone

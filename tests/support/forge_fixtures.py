"""`server` is each forge in turn. A module chooses one with `pytestmark = only("gitlab")`."""

import os
from contextlib import ExitStack

import pytest

from forge_servers import real_gitea as program
from forge_servers.gitea import GiteaServer
from forge_servers.github import GitHubServer
from forge_servers.gitlab import GitLabServer
from sandbox import AVERAGE, GUARDED

SERVERS = {"github": GitHubServer, "gitea": GiteaServer, "gitlab": GitLabServer}


def only(*names):
    cases = [pytest.param(n, marks=[pytest.mark.gitea] * (n == "gitea")) for n in names]
    return pytest.mark.parametrize("forge", cases)


every_forge = only(*SERVERS)


@pytest.fixture(scope="session")
def running_gitea():
    with program.running() as gitea:
        yield gitea


@pytest.fixture
def real_gitea(request, unavailable):
    if not program.PROGRAM.exists():
        unavailable("Gitea is absent: `make test-gitea` installs it, given micromamba")
    return request.getfixturevalue("running_gitea")


@pytest.fixture
def hosted(request, forge, repo, tmp_path):
    """Ada's branch `fix` is pushed. It changes line 12 of the cart and adds `notes.txt`."""
    # The servers speak plain HTTP, so no client need load the world's certificates.
    os.environ["SSL_CERT_DIR"] = str(tmp_path)
    with ExitStack() as stack:
        made = SERVERS[forge](request, repo, stack)
        made.sign_in("ada")
        repo.git("switch", "-c", "fix")
        repo.replace("lib/cart.py", AVERAGE, GUARDED).write("notes.txt", "one\ntwo\nthree\n")
        repo.commit("Guard the average")
        made.push("main", "fix")
        yield made


@pytest.fixture
def server(hosted):
    """With Ada's pull request from that branch."""
    hosted.open_pull()
    return hosted


@pytest.fixture
def bobs(server):
    """Bob's clone with the pull request checked out. From here on the token is his."""
    server.sign_in("bob")
    clone = server.clone("bob")
    clone.review("pr", "checkout", "1")
    return clone

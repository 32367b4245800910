import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from gitreview import ReviewError

from sandbox import CART, Repo, sealed_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

pytest_plugins = ["github_fixtures"]
OUTER = dict(os.environ)


@pytest.fixture(autouse=True)
def sealed(tmp_path):
    with mock.patch.dict(os.environ, sealed_environment(tmp_path / "home"), clear=True):
        yield


@pytest.fixture
def repo(tmp_path):
    """Ada's repository, on main, with one commit."""
    made = Repo.init(tmp_path / "ada").write("lib/cart.py", CART).write("README.md", "# Shop\n")
    made.commit("Add the cart")
    return made


@pytest.fixture
def origin(repo):
    """A bare remote of `repo`."""
    made = repo.clone("origin.git", "--bare")
    made.git("config", "uploadpack.allowFilter", "true")
    made.git("config", "uploadpack.allowAnySHA1InWant", "true")
    repo.git("remote", "add", "origin", made.path.as_uri())
    repo.git("fetch", "--quiet")
    repo.git("branch", "--set-upstream-to", "origin/main")
    return made


@pytest.fixture
def bob(origin):
    return origin.clone("bob")


@pytest.fixture
def daemon(origin):
    """The URL of `origin` under `git daemon`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program = Path(origin.git("--exec-path")) / "git-daemon"
    options = ["--listen=127.0.0.1", f"--port={port}", f"--base-path={origin.path.parent}"]
    options += ["--export-all", "--enable=receive-pack", "--reuseaddr"]
    with subprocess.Popen([program, *options], stderr=subprocess.DEVNULL) as server:
        url = f"git://127.0.0.1:{port}/origin.git"
        for _ in range(200):
            if origin.run("git", "ls-remote", url).returncode == 0:
                break
            time.sleep(0.05)
        yield url
        server.terminate()


@pytest.fixture
def unavailable():
    """Call it when a program that a test needs is absent. CI installs them all."""

    def give_up(reason):
        (pytest.fail if OUTER.get("CI") else pytest.skip)(reason)

    return give_up


@pytest.fixture
def newer_git(unavailable):
    """Put a git with reftable first on PATH: NEWER_GIT's folder, if the usual one is too old."""
    if folder := OUTER.get("NEWER_GIT"):
        os.environ["PATH"] = os.pathsep.join([folder, os.environ["PATH"]])
    version = subprocess.check_output(["git", "version"], text=True).split()[2]
    if tuple(map(int, version.split(".")[:2])) < (2, 45):
        unavailable("reftable needs git 2.45: set NEWER_GIT to the folder of one")


@pytest.fixture
def fails():
    """Expect a `ReviewError` with this code."""

    @contextmanager
    def expect(code):
        with pytest.raises(ReviewError) as caught:
            yield caught
        assert caught.value.code == code
        assert caught.value.hint

    return expect

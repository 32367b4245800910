import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from gitreview import ReviewError

import preloaded
from sandbox import CART, Repo, sealed_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

pytest_plugins = ["forge_fixtures", "github_fixtures"]
OUTER = dict(os.environ)
MEMORY = Path("/dev/shm")


def pytest_addoption(parser):
    parser.addoption("--real-program", action="store_true", help="start every command afresh")


def pytest_configure():
    # Otherwise every worker rewrites the assertions of every test file, on every run.
    sys.dont_write_bytecode = False
    # Each write of a review waits for the disk, unless the repository is in memory.
    if "TMPDIR" not in os.environ and can_hold_repositories(MEMORY):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY))


def can_hold_repositories(folder):
    """In a container it is often small, or lets no hook run."""
    return (
        os.access(folder, os.W_OK)
        and shutil.disk_usage(folder).free > 2 << 30
        and not os.statvfs(folder).f_flag & os.ST_NOEXEC
    )


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    with closing(preloaded.Launcher(sealed_environment(tmp_path_factory.mktemp("home")))) as made:
        yield made


@pytest.fixture(autouse=True)
def sealed(tmp_path, request, launcher):
    is_real = request.config.option.real_program or request.node.get_closest_marker("real_program")
    with (
        mock.patch.dict(os.environ, sealed_environment(tmp_path / "home"), clear=True),
        mock.patch.object(preloaded, "launcher", None if is_real else launcher),
    ):
        yield


@pytest.fixture(scope="session")
def first_commit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    with mock.patch.dict(os.environ, sealed_environment(folder / "home"), clear=True):
        made = Repo.init(folder / "ada").write("lib/cart.py", CART).write("README.md", "# Shop\n")
        made.commit("Add the cart")
    return made


@pytest.fixture
def repo(tmp_path, first_commit):
    """Ada's repository, on main, with one commit."""
    made = Repo(shutil.copytree(first_commit.path, tmp_path / "ada", copy_function=shutil.copy))
    made.git("update-index", "--refresh")
    return made


@pytest.fixture
def origin(repo):
    """A bare remote of `repo`."""
    settings = ["uploadpack.allowFilter=1", "uploadpack.allowAnySHA1InWant=1", "receive.autogc=0"]
    made = repo.clone("origin.git", "--bare", *(f"--config={each}" for each in settings))
    repo.git("remote", "add", "origin", made.path.as_uri())
    repo.git("fetch", "--quiet", "--no-auto-maintenance")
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

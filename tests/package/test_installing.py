import os
import shutil
import sys
from pathlib import Path

import httpx
import pytest

from manual_reader import follow_the_readmes_loop
from sandbox import Repo
from serving import Server
from soak import soak_except

ROOT = Path(__file__).parents[2]
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


@pytest.fixture
def source(tmp_path):
    copy = Repo.init(tmp_path / "source")
    for name in ("gitreview", "docs"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy.path)
    copy.commit()
    return copy


def pip(place, *args):
    done = place.run(sys.executable, "-m", "pip", *args, *OFFLINE)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("way", soak_except(["wheel"], ["wheel", "git URL"]))
def test_the_readmes_loop_runs_once_it_is_installed(repo, origin, source, tmp_path, way):
    what = f"git+{source.path.as_uri()}"
    if way == "wheel":
        pip(source, "wheel", ".")
        (what,) = source.path.glob("*.whl")
    prefix = tmp_path / "prefix"
    pip(source, "install", "--no-compile", "--ignore-installed", "--prefix", prefix, what)
    (marker,) = prefix.rglob("gitreview/py.typed")
    os.environ["PYTHONPATH"] = str(marker.parents[1])
    os.environ["PATH"] = os.pathsep.join([str(prefix / "bin"), os.environ["PATH"]])
    for script in ("git-review", "gitreview", "gitreview-hook"):
        assert shutil.which(script) == str(prefix / "bin" / script)
    loaded = repo.run(sys.executable, "-c", "import gitreview; print(gitreview.__path__[0])")
    assert loaded.stdout == f"{marker.parent}\n"

    follow_the_readmes_loop(repo, origin)
    assert repo.run("gitreview", "comment", "-m", "By its other name.").returncode == 0
    assert repo.bodies() == ["By its other name."]
    assert repo.run("gitreview-hook", "guard", stdin="{").stdout
    for file in repo.json("hooks", "install", "--for", "opencode")["files"]:
        text = Path(file).read_text()
        assert str(prefix / "bin") in text or "gitreview next" in text
    own = {file.relative_to(ROOT) for file in (ROOT / "gitreview/web").glob("*/*.*")}
    assert all((marker.parents[1] / file).is_file() for file in own if file.suffix != ".pyc")
    server = Server(repo)
    try:
        with httpx.Client(follow_redirects=True, trust_env=False) as browser:
            assert "/static/main.js" in browser.get(server.address).text
    finally:
        server.stop()
    assert (prefix / "share/man/man1/git-review.1").is_file()


def test_the_demo_runs_the_loop(repo):
    env = {"PYTHONPATH": str(ROOT / "tests/support")}
    done = repo.run(sys.executable, ROOT / "tests/scripts/demo.py", repo.path.parent, env=env)
    assert done.returncode == 0, done.stderr
    assert "lib/basket.py:14" in done.stdout
    assert "Review cart brought main." in done.stdout
    assert done.stdout.endswith("git-review web\n")

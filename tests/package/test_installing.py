import shutil
import sys
from pathlib import Path

import pytest

from sandbox import Repo

ROOT = Path(__file__).parents[2]
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


@pytest.fixture
def source(tmp_path):
    copy = Repo.init(tmp_path / "source")
    for name in ("gitreview", "docs"):
        shutil.copytree(ROOT / name, copy.path / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy.path)
    copy.commit()
    return copy


def pip(place, *args):
    done = place.run(sys.executable, "-m", "pip", *args, *OFFLINE)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("way", ["wheel", "git URL"])
def test_installing(repo, source, tmp_path, way):
    what = f"git+{source.path.as_uri()}"
    if way == "wheel":
        pip(source, "wheel", ".")
        (what,) = source.path.glob("*.whl")
    prefix = tmp_path / "prefix"
    pip(source, "install", "--ignore-installed", "--prefix", prefix, what)
    (marker,) = prefix.rglob("gitreview/py.typed")
    env = {"PYTHONPATH": str(marker.parents[1])}
    for script in ("git-review", "gitreview"):
        assert repo.run(prefix / "bin" / script, "comment", "-m", script, env=env).returncode == 0
    assert repo.bodies() == ["git-review", "gitreview"]
    assert repo.run(prefix / "bin/gitreview-hook", "guard", stdin="{", env=env).stdout
    assert (prefix / "share/man/man1/git-review.1").is_file()


def test_the_demo_runs_the_loop(repo):
    env = {"PYTHONPATH": str(ROOT / "tests/support")}
    done = repo.run(sys.executable, ROOT / "tests/scripts/demo.py", env=env)
    assert done.returncode == 0, done.stderr
    assert "lib/basket.py:14" in done.stdout
    assert done.stdout.endswith("Review cart passes.\n")

import pytest

from gating import NAMES, Team, make_key


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in NAMES:
        make_key(folder / name)
    return folder


@pytest.fixture
def team(repo, origin, keys):
    return Team(repo, origin, keys)

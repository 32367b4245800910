import pytest

from sandbox import AVERAGE, GUARDED


@pytest.fixture
def change(repo):
    """The repository, on the branch `fix`, with one uncommitted edit."""
    repo.git("switch", "--quiet", "--create", "fix")
    return repo.replace("lib/cart.py", AVERAGE, GUARDED)

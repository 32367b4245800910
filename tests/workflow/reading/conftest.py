import pytest

from sandbox import AVERAGE, GUARDED


@pytest.fixture
def series(repo):
    """On `fix`, which has three commits, while main has gone on by one."""
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit("Guard the average\n\nIt divided by zero.")
    repo.write("tests/test_cart.py", "assert True\n").commit("Test it")
    repo.write("docs/cart.md", "# Cart\n").commit("Document it")
    repo.git("switch", "main")
    repo.write("upstream.py", "x = 1\n").commit("Upstream")
    repo.git("switch", "fix")
    return repo

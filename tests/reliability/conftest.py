import pytest

from fake_github import specs


@pytest.fixture
def github_schema(unavailable):
    if not specs.present():
        unavailable("GitHub's schema is absent: `make test` fetches it, given npm")

import pytest

from teamwork import begin, give


@pytest.fixture
def carol(origin):
    return origin.clone("carol")


@pytest.fixture
def asked(repo, bob):
    """The head of Ada's branch `fix`, which she has asked Bob to review."""
    head = begin(repo)
    repo.api.request("bob@example.com")
    return head


@pytest.fixture
def approved(asked, bob):
    give(bob)
    return asked

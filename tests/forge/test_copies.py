"""One text that comes by two ways: in a clone's notes, and from GitHub."""

import pytest

from fake_github import FakeGitHub
from jobs import SECRET
from team import PEOPLE, Team, tip_text


@pytest.fixture
def team(tmp_path, github_schema):
    with FakeGitHub() as hub:
        yield Team(tmp_path, hub)


@pytest.fixture
def retold(team):
    """Bob's comment goes in his review's text, which Carol pulls before she has his notes."""
    bob = team.clones["bob"].api
    team.sync("bob")
    thread = bob.comment("README.md", lines=1, body=f"Try {SECRET}.", draft=True)
    round = bob.submit("comment", "Summary.").round
    team.sync("bob")
    team.sync("carol")
    team.share()
    return thread, round


def test_a_comment_in_a_reviews_text_is_listed_once(team, retold):
    carol = team.clones["carol"]
    team.sync("carol")
    assert sorted(carol.bodies()) == ["Summary.", f"Try {SECRET}."]
    tip = carol.tip()
    team.sync("carol")
    assert carol.tip() == tip


@pytest.mark.parametrize("purged", ["comment", "round"])
def test_a_purge_reaches_the_imports_of_a_reviews_text(team, retold, purged):
    texts = [f"Try {SECRET}.", "Summary."]
    gone, kept = texts if purged == "comment" else reversed(texts)
    team.purge("bob", retold[purged == "round"].id)
    team.share()
    team.sync("ada")
    assert gone not in tip_text(team.clones["ada"])
    assert team.clones["ada"].bodies() == [kept]


def test_a_named_thread_that_was_purged_does_not_come_back_as_a_round(team):
    thread = team.clones["bob"].api.comment(body=SECRET)
    team.sync("bob", thread.id)
    team.purge("bob", thread.id)
    team.share()
    team.sync("carol")
    assert SECRET not in tip_text(team.clones["carol"])


@pytest.mark.parametrize("by", ["thread", "round"])
def test_a_summary_is_purged_from_its_thread_and_its_round(team, by):
    ada = team.clones["ada"]
    team.pr.add_review("dave", "CHANGES_REQUESTED", SECRET)
    team.sync("ada")
    [target] = ada.api.threads().threads if by == "thread" else ada.api.status().verdicts
    team.purge("ada", target.id)
    team.sync("ada")
    assert SECRET not in ada.every_object()
    assert [round.verdict for round in ada.api.status().verdicts] == ["request_changes"]


def test_rewriting_the_remote_purges_the_copies_that_it_finds_there(team):
    remote = team.pr.add_thread("dave", "notes.txt", 1, SECRET)
    team.sync("ada")
    remote.reply("dave", "Kept.")
    team.clones["bob"].api.submit("approve")  # So his import has another clock, and another id.
    team.sync("bob")
    team.clones["bob"].api.push()
    [thread] = team.clones["ada"].api.threads().threads
    assert team.purge("ada", thread.id, rewrite=True).erased
    team.share()
    for who in PEOPLE:
        assert team.clones[who].bodies() == ["Kept."]
        assert SECRET not in tip_text(team.clones[who])

"""Many items on one thread cost no more each than a few do. `make bench` times it."""

import json

import pytest

from gitreview import NewComment, NewReply
from gitreview.store import queries

from extension import THREAD, Extension
from sandbox import NOTES

MANY = 150


@pytest.fixture
def folds(monkeypatch):
    """The ids of the threads that get folded, once for each time."""
    folded, real = [], queries.load_threads

    def counting(store, ids):
        folded.extend(ids)
        return real(store, ids)

    monkeypatch.setattr(queries, "load_threads", counting)
    return folded


@pytest.fixture
def long(repo):
    id = repo.api.comment("lib/cart.py", lines=12, body="Empty?").id
    return repo.api.reply_batch([NewReply(thread=id, body=str(n)) for n in range(MANY)])[-1]


def lengths_of_seen(repo):
    events = map(json.loads, repo.git("grep", "-h", '"seen"', NOTES).splitlines())
    return sorted(len(event["seen"]) for event in events)


def test_a_thread_is_folded_once_however_it_is_named(repo, long, folds):
    answered = repo.agent.reply_batch([NewReply(thread=c.id, body="Yes.") for c in long.comments])
    assert folds == [long.id] * 2
    assert len(answered) == MANY + 1
    assert {len(thread.comments) for thread in answered} == {2 * (MANY + 1)}


def test_many_comments_with_one_key_share_one_view(repo):
    made = repo.api.comment_batch([NewComment(key="k", body=str(n)) for n in range(MANY)])
    assert [thread is made[0] for thread in made] == [True] * MANY
    assert [comment.body for comment in made[0].comments] == [str(n) for n in range(MANY)]


def test_only_the_answer_that_counts_lists_what_was_seen(repo, long):
    answer = NewReply(thread=long.id, outcome="addressed", resolve=True)
    thread = repo.agent.reply_batch([answer] * MANY)[-1]
    assert (thread.outcome, thread.status, thread.unseen) == ("addressed", "resolved", [])
    assert lengths_of_seen(repo) == [MANY + 1] * 2


def test_a_log_that_resolves_a_thread_again_and_again(repo):
    log = Extension(repo).add()
    for n in range(MANY):
        log.reopen().reply(str(n)).resolve()
    repo.review("import", "folder")
    thread = repo.api.show(THREAD)
    assert (thread.status, thread.unseen, len(thread.comments)) == ("resolved", [], MANY + 1)
    assert lengths_of_seen(repo) == [MANY, MANY + 1]


@pytest.mark.parametrize(("count", "between"), [(100, 101), (101, 2)])
def test_the_json_has_an_entry_for_each_item(repo, count, between):
    id, other = (repo.api.comment(body=body).id for body in ("Empty?", "Other."))
    items = [{"thread": id, "body": str(n)} for n in range(count)]
    items.insert(1, {"thread": other, "body": "Yes."})
    threads = repo.json("reply", "--batch", "-", stdin=json.dumps(items))["threads"]
    assert [thread["id"] for thread in threads] == [item["thread"] for item in items]
    lengths = [len(thread["comments"]) for thread in threads]
    assert lengths == [count + 1, 2, *[between] * (count - 2), count + 1]
    assert {thread["comments"][-1]["body"] for thread in threads[2:]} == {str(count - 1)}

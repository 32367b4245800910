import json
from concurrent.futures import ThreadPoolExecutor

from teamwork import begin, give, inbox


def test_a_review_goes_from_inbox_to_inbox(repo, bob, carol, asked):
    [item] = bob.json("inbox")["items"]
    assert (
        item.items()
        >= {
            "review": "fix",
            "title": "Guard the average",
            "author": "Ada",
            "reason": "review_requested",
            "threads": [],
            "branch": "fix",
            "worktree": None,
        }.items()
    )
    assert inbox(repo) == inbox(carol) == {}
    assert [item.mine for item in carol.api.inbox(all=True).items] == [False]

    thread = bob.json("comment", "--review", "fix", "lib/cart.py:12", "-m", "None?")["id"]
    give(bob, "request-changes")
    [item] = repo.api.inbox().items
    assert (item.reason, item.threads, item.worktree) == (
        "changes_requested",
        [thread],
        str(repo.path),
    )
    assert inbox(bob) == {}

    repo.api.reply(thread, "Callers add it up.")
    assert "git review push" in repo.review("inbox")
    repo.api.push()
    assert not repo.api.inbox().unpushed
    assert inbox(bob) == {"fix": "replies"}
    repo.api.request()
    assert (inbox(repo), inbox(bob)) == ({}, {"fix": "rereview"})

    give(bob)
    assert inbox(repo) == {}
    bob.api.resolve(thread)
    bob.api.push()
    assert (inbox(repo), inbox(bob)) == ({"fix": "ready_to_merge"}, {})
    repo.api.merge()
    assert inbox(repo) == inbox(bob) == inbox(carol, all=True) == {}


def test_an_answer_without_words_passes_the_turn_and_so_does_handing_it_back(repo, bob, asked):
    def turn_after(mover):
        mover.api.push()
        return [any(item.threads for item in each.api.inbox().items) for each in (repo, bob)]

    bob.api.fetch()
    thread = bob.json("comment", "--review", "fix", "lib/cart.py:12", "--suggest", "    pass")["id"]
    assert turn_after(bob) == [True, False]
    repo.api.resolve(thread)
    repo.api.reopen(thread)
    assert turn_after(repo) == [True, False]
    repo.api.apply(thread)
    assert turn_after(repo) == [False, True]
    bob.api.reopen(thread)
    assert turn_after(bob) == [True, False]
    repo.api.reply(thread, "What is wrong with it?")
    assert turn_after(repo) == [False, True]
    bob.api.reopen(thread)
    assert turn_after(bob) == [True, False]


def test_an_agents_fix_without_words_waits_on_its_person(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Guard it.")
    repo.agent.address(thread.id)
    assert [item.threads for item in repo.api.inbox().items] == [[thread.id]]
    assert repo.agent.inbox().items == []


def test_a_request_with_no_names_is_everyones_but_the_authors(repo, bob):
    begin(repo)
    repo.agent.request()
    assert (inbox(repo), inbox(bob)) == ({}, {"fix": "review_requested"})


def test_a_mention_waits_until_it_is_answered(repo, carol, asked):
    repo.api.comment(body="Not `@carol`, nor mail@carol.")
    repo.api.push()
    assert inbox(carol) == {}
    thread = repo.api.comment(body="What do you think, @Carol?")
    repo.api.push()
    assert [item.threads for item in carol.api.inbox().items] == [[thread.id]]
    carol.api.reply(thread.id, "Fine.")
    assert inbox(carol) == {}


def test_a_person_sees_what_their_agents_wait_on_in_every_worktree(repo):
    other = repo.worktree("other", "-b", "other")
    other.write("a.txt", "1\n").commit()
    thread = other.api.comment("a.txt", lines=1, body="Count from 0.")
    assert inbox(repo) == {}
    assert [item.review for item in repo.agent.inbox().items] == ["other"]
    other.agent.reply(thread.id, "Everywhere?", ask=True)
    [item] = repo.api.inbox().items
    assert (item.reason, item.threads, item.worktree) == ("replies", [thread.id], str(other.path))
    assert repo.agent.inbox().items == []


def test_offline_it_warns_and_answers(bob, origin, asked):
    bob.api.fetch()
    origin.path.rename(origin.path.with_name("gone"))
    done = bob.run("git", "review", "inbox", "--json")
    assert "warning: could not fetch" in done.stderr
    assert [item["review"] for item in json.loads(done.stdout)["items"]] == ["fix"]


def test_wait_all_ends_when_the_inbox_has_something(repo, bob):
    done = bob.run("git", "review", "wait", "--all", "--timeout", "0", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (
        3,
        {"items": [], "unpushed": False, "timedOut": True},
    )
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bob.json, "wait", "--all", "--timeout", "120")
        begin(repo)
        repo.api.request()
        assert [item["review"] for item in waiting.result()["items"]] == ["fix"]


def test_fetch_says_who_did_what(repo, bob, asked):
    bob.api.checkout("fix")
    for body in ("One.", "Two."):
        bob.api.comment(body=body)
    give(bob, "request-changes")
    assert "fix: Bob opened 2 threads, requested changes" in repo.review("fetch")


def test_a_description_can_call_on_someone(repo, bob, carol, asked):
    repo.api.request(message="Guard it\n\nFor @bob. It may interest @carol too.")
    assert (inbox(bob), inbox(carol)) == ({"fix": "review_requested"}, {"fix": "replies"})
    carol.on("fix").submit()
    assert inbox(carol) == {}


def test_what_a_purge_stores_again_is_no_news(repo, bob):
    thread = repo.api.comment(body="A secret.")
    repo.api.push()
    assert bob.api.fetch().news
    repo.review("purge", thread.id, "--yes")
    repo.api.push()
    assert not bob.api.fetch().news

"""A bot's finding that the team has dismissed arrives skipped, and nothing else does."""

import json
import os
from pathlib import Path

import pytest

from gitreview.forge.wording import unmarked

from old_database import DATABASE, finding, old_pass, rows

RABBIT = "coderabbitai[bot]"
HINTS = "Add type hints to this public function."
NITS = """<details><summary>🧹 Nitpick comments (1)</summary><blockquote>
<details><summary>lib/cart.py (1)</summary><blockquote>

`12`: **Prefer a guard clause here**

It reads better than the conditional expression.

</blockquote></details></blockquote></details>"""
NIT = "**Prefer a guard clause here**\n\nIt reads better than the conditional expression."


@pytest.fixture(autouse=True)
def temp(sealed, tmp_path):
    os.environ["TMPDIR"] = str(tmp_path)


def dismiss(clone, body=HINTS, path="lib/cart.py"):
    clone.api.start("earlier")
    thread = clone.api.comment(path, lines=1, body=body)
    clone.agent.skip(thread.id, "We do not type this module.")
    clone.api.switch(clone.git("branch", "--show-current"))
    return thread


def fetch(repo):
    return json.loads(repo.review("reviews", "fetch"))


def hand_over(repo, command, document):
    file = Path(document["metadata"]["json_path"])
    file.write_text(json.dumps(document))
    repo.review("reviews", command, str(file))


def skipped(repo):
    return [skip["thread"] for skip in repo.json("pr", "pull")["autoSkipped"]]


def test_a_teammates_dismissal_skips_a_repeat_and_says_why(repo, pr, bob, hub):
    bob.api.start("main")
    earlier = dismiss(bob)
    bob.api.push()
    repo.api.fetch()
    pr.add_thread(RABBIT, "lib/cart.py", 12, HINTS.replace("Add", "Please add"))
    text = repo.review("pr", "pull")
    assert f"It repeats thread {earlier.id}, dismissed by Bob (88% alike): We do not type" in text
    [thread] = repo.api.threads().threads
    assert (thread.outcome, thread.waiting_on) == ("skipped", "reviewer")
    assert earlier.id in thread.comments[1].body
    [item] = fetch(repo)["coderabbit"]
    assert (
        item
        | {
            "status": "skipped",
            "skip_reason": "We do not type this module.",
            "reply": "Auto-skipped (skipped): We do not type this module.",
            "original_status": "skipped",
            "is_auto_skipped": True,
            "earlier_thread": earlier.id,
        }
        == item
    )
    assert repo.json("pr", "push", "--yes")["sent"] == hub.writes == []


def test_only_a_bots_like_finding_in_the_same_file_is_skipped(repo, pr):
    repo.api.start("fix")
    dismiss(repo)
    dismiss(repo, "Fix this.")
    pr.add_thread("bob", "lib/cart.py", 12, HINTS)
    pr.add_thread(RABBIT, "notes.txt", 1, HINTS)
    pr.add_thread(RABBIT, "lib/cart.py", 12, "This function divides by zero.")
    pr.add_thread(RABBIT, "lib/cart.py", 12, "Fix this.")
    pr.add_thread(RABBIT, "lib/cart.py", 11, HINTS).reply("bob", "I agree with the bot.")
    assert skipped(repo) == []


@pytest.mark.parametrize(
    "body", ["这里缺少错误处理，请添加空列表检查", "Добавьте проверку на пустой список"]
)
def test_any_script_is_matched(repo, pr, body):
    old_pass(repo.path / DATABASE, [finding(901, body)], pr=99, repository="OCTO/Shop")
    pr.add_thread(RABBIT, "lib/cart.py", 12, body)
    assert len(skipped(repo)) == 1


@pytest.mark.parametrize(
    "old",
    [
        [finding(901, NIT, "addressed", type="nitpick_comment", reply="Done.")],
        [finding(901, NIT), finding(902, NIT, "addressed")],
        [finding(901, NIT, reply="Auto-skipped (addressed): Done.")],
        [finding(901, NIT, skip_reason=None)],
    ],
    ids=["fixed", "also fixed", "auto-skipped", "no reason"],
)
def test_what_is_no_precedent(repo, pr, old):
    old_pass(repo.path / DATABASE, old, pr=99)
    old_pass(repo.path / DATABASE, [finding(903, NIT)], repository="octo/other")
    pr.add_review(RABBIT, "COMMENTED", NITS)
    assert [item["status"] for item in fetch(repo)["coderabbit"]] == ["pending"]


@pytest.mark.parametrize("objection", ["reopen", "reply"])
def test_an_objection_holds_for_this_thread_and_for_later_ones(repo, pr, objection):
    old_pass(repo.path / DATABASE, [finding(901, HINTS)], pr=99)
    remote = pr.add_thread(RABBIT, "lib/cart.py", 12, HINTS)
    [item] = fetch(repo)["coderabbit"]
    assert item["is_auto_skipped"]
    if objection == "reopen":
        repo.review("reopen", item["local_id"])
    else:
        remote.reply("bob", "This time it matters.")
    pr.add_thread(RABBIT, "lib/cart.py", 11, HINTS)
    for _ in range(2):
        found = fetch(repo)["coderabbit"]
        assert [(i["status"], i["reply"]) for i in found] == [("pending", None)] * 2


def test_post_answers_an_auto_skipped_thread_but_no_body_finding(repo, pr):
    old_pass(repo.path / DATABASE, [finding(901, HINTS), finding(902, NIT)], pr=99)
    remote = pr.add_thread(RABBIT, "lib/cart.py", 12, HINTS)
    pr.add_review(RABBIT, "COMMENTED", NITS)
    document = fetch(repo)
    hand_over(repo, "post", document)
    assert [unmarked(c.body) for c in remote.comments[1:]] == ["Skipped: By design."]
    assert (remote.resolved, pr.comments) == (True, [])
    repo.review("reviews", "store", document["metadata"]["json_path"])
    assert repo.json("db", "stats")[0]["total"] == 4
    assert rows(repo, "SELECT sum(auto_skipped) FROM findings") == [(2,)]


def test_a_skip_that_was_overruled_is_not_posted(repo, pr):
    old_pass(repo.path / DATABASE, [finding(901, HINTS), finding(902, NIT)], pr=99)
    remote = pr.add_thread(RABBIT, "lib/cart.py", 12, HINTS)
    pr.add_review(RABBIT, "COMMENTED", NITS)
    document = fetch(repo)
    inline, buried = document["coderabbit"]
    repo.review("reopen", inline["local_id"])
    buried["status"] = "addressed"
    hand_over(repo, "post", document)
    assert (len(remote.comments), remote.resolved) == (1, False)
    assert unmarked(pr.comments[0].body).endswith("> Addressed.")


def test_a_thread_and_its_rows_are_one_finding(repo, pr):
    remote = pr.add_thread("bob", "lib/cart.py", 12, "Empty cart?")
    review = pr.add_review(RABBIT, "COMMENTED", NITS)
    pr.add_review("bob", "APPROVED", "Good.")
    earlier = [
        finding(remote.comments[0].id, "Empty cart?", source="human", author="bob"),
        finding(review.id, NIT, "addressed", type="nitpick_comment", posted_at="2026-01-05T09:00Z"),
    ]
    old_pass(repo.path / DATABASE, earlier, pr=pr.number)
    document = fetch(repo)
    assert document["coderabbit"][0]["posted_at"] == "2026-01-05T09:00:00Z"
    assert not any(item.get("is_auto_skipped") for item in document["human"])
    document["human"][0] |= {"status": "addressed", "reply": "Guarded."}
    hand_over(repo, "post", document)
    repo.review("reviews", "store", document["metadata"]["json_path"])
    assert {(r["source"], r["total"], r["addressed"]) for r in repo.json("db", "stats")} == {
        ("human", 1, 1),
        ("coderabbit", 1, 1),
    }
    assert pr.comments == []


def test_a_pull_catches_the_database_up(repo, pr):
    pr.add_thread("bob", "lib/cart.py", 12, "Empty cart?")
    repo.review("pr", "pull")
    assert rows(repo, "SELECT owner, pr_number, author FROM findings") == [("octo", 1, "bob")]
    assert repo.git("status", "--porcelain") == ""


def test_it_can_be_turned_off(repo, pr):
    old_pass(repo.path / DATABASE, [finding(901, HINTS)], pr=99)
    pr.add_thread(RABBIT, "lib/cart.py", 12, HINTS)
    repo.git("config", "review.autoSkip", "false")
    assert skipped(repo) == []


def test_a_merge_is_noted_for_the_guard(repo, pr):
    repo.review("pr", "pull")
    assert "reviewmerged" not in repo.git("config", "--list")
    pr.merge()
    repo.review("pr", "pull")
    assert repo.git("config", "branch.fix.reviewMerged") == pr.url


def test_a_purge_reaches_stored_passes_and_no_pull_brings_the_text_back(repo, pr):
    remote = pr.add_thread("bob", "lib/cart.py", 12, "Empty cart?")
    remote.comments[0].edit("Try hunter2")
    remote.reply("carol", "Oops.")
    old_pass(repo.path / DATABASE, [finding(remote.comments[0].id, "Try hunter2")], pr=pr.number)
    hand_over(repo, "store", fetch(repo))
    [thread] = repo.api.threads().threads
    assert repo.json("purge", thread.comments[0].id, "--yes")["onGithub"]
    repo.review("pr", "pull")
    assert repo.bodies() == ["Oops."]
    assert "hunter2" not in repo.every_object()
    assert b"hunter2" not in (repo.path / DATABASE).read_bytes()


def test_a_purge_follows_a_reason_into_auto_skips_and_later_passes(repo, pr, tmp_path):
    first = pr.add_thread(RABBIT, "lib/cart.py", 12, HINTS)
    [item] = fetch(repo)["coderabbit"]
    reason = repo.agent.skip(item["local_id"], "Checked with hunter2.").comments[1].id
    pr.add_thread(RABBIT, "lib/cart.py", 11, HINTS)
    document = fetch(repo)
    assert [i["skip_reason"] for i in document["coderabbit"]] == ["Checked with hunter2."] * 2
    document["coderabbit"][0]["status"] = "pending"
    hand_over(repo, "post", document)
    hand_over(repo, "store", document)
    assert repo.json("purge", reason, "--yes")["onGithub"]
    hand_over(repo, "store", document)
    old = finding(first.comments[0].id, HINTS, skip_reason="Checked with hunter2.")
    old_pass(tmp_path / "old.db", [old], pr=pr.number)
    repo.review("import", "reviews-db", str(tmp_path / "old.db"))
    assert "hunter2" not in repo.every_object()
    assert b"hunter2" not in (repo.path / DATABASE).read_bytes()
    assert repo.json("db", "stats")[0]["skipped"] == 2


def test_purging_a_body_finding_spares_the_others_of_its_review(repo, pr):
    second = "---\n\n`13`: **Drop hunter2 from here**\n\n</blockquote>"
    pr.add_review(
        RABBIT, "COMMENTED", NITS.replace("</blockquote>", second, 1).replace("(1)", "(2)")
    )
    document = fetch(repo)
    for item in document["coderabbit"]:
        item |= {"status": "skipped", "skip_reason": "Fine."}
    hand_over(repo, "store", document)
    repo.review("purge", document["coderabbit"][1]["local_id"], "--yes")
    assert "hunter2" not in repo.every_object()
    assert rows(repo, "SELECT body, status FROM comments") == [
        (NIT, "skipped"),
        ("[purged]", "skipped"),
    ]

"""What comes from a folder or a linter reaches GitHub on the same terms as anything else."""

import json

from gitreview.forge.wording import unmarked

from sandbox import GUARDED


def append(repo, **line):
    log = ".review/fix.log.jsonl"
    before = repo.read(log) if (repo.path / log).exists() else ""
    repo.write(log, before + json.dumps(line) + "\n").review("import", "folder")


def test_imported_threads_stay_local_until_they_are_named(repo, pr, hub):
    place = {"file": "lib/cart.py", "range": {"startLine": 12, "endLine": 12}, "snapshot": GUARDED}
    append(repo, op="add_thread", id="t_1", author="reviewer", body="Zero?", **place)
    run = {"tool": {"driver": {"name": "lint"}}, "results": [{"message": {"text": "Odd."}}]}
    (finding,) = repo.json("import", "sarif", "-", stdin=json.dumps({"runs": [run]}))["added"]
    for id in ("t_1", finding):
        repo.api.reply(id, "Yes.")
    repo.review("pr", "push", "--yes")
    threads = repo.api.threads().threads
    assert [comment.on_github for thread in threads for comment in thread.comments] == [False] * 4
    assert (pr.threads, pr.comments) == ([], [])
    repo.review("pr", "push", "--yes", "--thread", "t_1")
    append(repo, op="edit_comment", comment="t_1.c1", body="Why zero?")
    repo.review("pr", "push", "--yes")
    assert [unmarked(comment.body) for comment in pr.threads[0].comments] == ["Why zero?", "Yes."]


def test_an_agent_answers_a_github_thread_through_the_log(repo, pr):
    thread = pr.add_thread("bob", "lib/cart.py", 12, "Zero?")
    repo.review("pr", "pull")
    repo.review("export", "folder")
    (shown,) = json.loads(repo.read(".review/fix.view.json"))["threads"]
    assert shown["comments"][0]["author"] == "bob"
    append(repo, op="reply", thread=shown["id"], author="agent", body="On purpose.")
    append(repo, op="resolve", thread=shown["id"])
    repo.review("pr", "sync", "--yes")
    assert (len(thread.comments), "On purpose." in thread.comments[1].body) == (2, True)
    assert thread.resolved
    assert "nothing new" in repo.review("export", "folder")

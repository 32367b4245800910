"""The commands of myk-claude-tools, and the faults of that tool which ours must not have."""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest

from gitreview.compat import coderabbit, fetching
from gitreview.forge.github import locate
from gitreview.forge.snapshot import Remark
from gitreview.forge.wording import unmarked
from gitreview.workflow.session import Session

SAMPLES = Path(__file__).parents[1] / "forge/bots/samples"
RABBIT = "coderabbitai[bot]"
SUMMARY = "<!-- This is an auto-generated comment: summarize by coderabbit.ai -->\n"
LIMITED = SUMMARY + SUMMARY.replace("summarize", "rate limited")


@pytest.fixture(autouse=True)
def temp(sealed, tmp_path):
    os.environ["TMPDIR"] = str(tmp_path / "tmp")
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp/claude"


def fetch(repo, *args):
    return json.loads(repo.review("reviews", "fetch", *args))


def save(document, encoding="utf-8"):
    Path(document["metadata"]["json_path"]).write_text(json.dumps(document), encoding=encoding)
    return document["metadata"]["json_path"]


def post(repo, document):
    done = repo.run("git", "review", "reviews", "post", save(document))
    return done, json.loads(Path(document["metadata"]["json_path"]).read_text())


def replies(thread):
    return [unmarked(comment.body) for comment in thread.comments[1:]]


def test_fetch_writes_the_old_shape(repo, pr, temp):
    thread = pr.add_thread("bob", "lib/cart.py", 12, "A security hole.", start_line=11)
    thread.reply("carol", "Yes.")
    pr.add_thread("bob", "notes.txt", 1, "settled").resolve("bob")
    pr.add_thread("qodo-merge-pro[bot]", "notes.txt", 1, "nit: spacing")
    pr.add_thread("copilot-pull-request-reviewer[bot]", "notes.txt", 2, "Consider this.")
    pr.add_review("bob", "APPROVED", "Good otherwise.")
    review = pr.add_review(
        RABBIT, "COMMENTED", (SAMPLES / "coderabbit-body-three-sections.md").read_text()
    )
    document = fetch(repo)
    file = temp / f"pr-{pr.number}-reviews.json"
    assert document == json.loads(file.read_text())
    assert document["metadata"] == {
        "owner": "octo",
        "repo": "shop",
        "pr_number": pr.number,
        "json_path": str(file),
    }
    assert (temp.stat().st_mode & 0o777, list(temp.iterdir())) == (0o700, [file])
    first, copilot, summary = document["human"]
    root = thread.comments[0]
    expected = {
        "node_id": root.node_id,
        "comment_id": root.id,
        "author": "bob",
        "path": "lib/cart.py",
        "line": 12,
        "start_line": 11,
        "source": "human",
        "priority": "HIGH",
        "reply": None,
        "status": "pending",
    }
    assert {key: first[key] for key in expected} == expected
    assert first["replies"][0].keys() == {"author", "body", "created_at"}
    assert (copilot["source"], summary["verdict"], document["qodo"][0]["priority"]) == (
        "copilot",
        "APPROVED",
        "LOW",
    )
    labels = json.loads((SAMPLES / "coderabbit-body-three-sections.expected.json").read_text())
    findings = document["coderabbit"]
    assert [(f["type"], f["path"], f["line"]) for f in findings] == [
        (x["type"], x["path"], x["line"]) for x in labels
    ]
    assert {(f["thread_id"], f["review_id"]) for f in findings} == {(None, review.id)}


def test_a_url_adds_a_comment_and_lists_nothing_twice(repo, pr):
    review = pr.add_review("bob")
    pr.add_thread("bob", "notes.txt", 1, "open", review=review)
    settled = pr.add_thread("bob", "notes.txt", 2, "settled", review=review)
    settled.resolve("bob")
    for url in (
        f"{pr.url}#discussion_r{settled.comments[0].id}",
        f"{pr.url}#pullrequestreview-{review.id}",
        str(review.id),
    ):
        assert [item["body"] for item in fetch(repo, url)["human"]] == ["open", "settled"]


def test_post_follows_the_status_rules(repo, pr, hub):
    rows = [
        ("bob", {"status": "addressed"}, ["Addressed."], True),
        ("bob", {"status": "Skipped", "skip_reason": "By design."}, ["Skipped: By design."], False),
        ("bob", {"status": "skipped", "reply": "No."}, ["No."], False),
        ("bob", {"status": "not addressed"}, ["Not addressed."], False),
        (
            "bob",
            {"status": "addressed", "reply": "x" * 70_000},
            ["x" * 60_000 + "\n...[truncated]"],
            True,
        ),
        ("bob", {}, [], False),
        (RABBIT, {"status": "skipped"}, ["Skipped."], True),
        (RABBIT, {"status": "failed", "reply": "Again."}, ["Again."], True),
    ]
    threads = [pr.add_thread(author, "notes.txt", 1, "x") for author, *_ in rows]
    document = fetch(repo)
    items = document["human"] + document["coderabbit"]
    for item, row in zip(items, rows, strict=True):
        item |= row[1]
    repo.api.reply(items[5]["local_id"], "not in the file")
    items[0] |= {"thread_id": None, "local_id": None}
    done, written = post(repo, document)
    assert (done.returncode, done.stdout) == (0, "")
    assert [(replies(t), t.resolved) for t in threads] == [row[2:] for row in rows]
    assert "Processed 8 threads\n  Resolved: 4 (2 addressed, 2 skipped)\n" in done.stderr
    assert "  Replied only: 3\n  Pending: 1\n" in done.stderr
    assert datetime.strptime(written["human"][0]["resolved_at"], "%Y-%m-%dT%H:%M:%SZ")
    assert repo.api.show(items[1]["local_id"]).outcome == "skipped"
    writes = len(hub.writes)
    assert "Already posted: 7" in post(repo, written)[0].stderr
    assert post(repo, document)[0].returncode == 0
    assert len(hub.writes) == writes


def test_body_findings_are_answered_together_and_long_answers_split(repo, pr):
    pr.add_review(RABBIT, "COMMENTED", (SAMPLES / "coderabbit-body-three-sections.md").read_text())
    document = fetch(repo)
    for item in document["coderabbit"]:
        item |= {"status": "skipped", "skip_reason": "y" * 20_000}
        del item["local_id"]
    done, written = post(repo, document)
    assert "Outside-diff: 2\n  Nitpick: 1\n  Duplicate: 1" in done.stderr
    assert [comment.body[:11] for comment in pr.comments] == ["(Part 1/2)\n", "(Part 2/2)\n"]
    assert sum(c.body.count("\n> Skipped: y") for c in pr.comments) == len(written["coderabbit"])
    assert all("posted_at" in item and "resolved_at" not in item for item in written["coderabbit"])


def test_a_declined_thread_is_answered_once_until_someone_objects(repo, pr):
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    decision = {"status": "skipped", "skip_reason": "No."}
    for objection in (None, None, "Please."):
        if objection:
            thread.reply("bob", objection)
        document = fetch(repo)
        assert (document["human"][0]["status"] == "pending") == (len(thread.comments) != 2)
        document["human"][0] |= decision
        post(repo, document)
    assert replies(thread) == ["Skipped: No.", "Please.", "Skipped: No."]


def test_a_thread_is_not_resolved_over_a_reply_that_the_file_lacks(repo, pr):
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    outcomes = []
    for news in ("And this.", None):
        document = fetch(repo)
        document["human"][0]["status"] = "addressed"
        if news:
            thread.reply("bob", news)
        outcomes.append((post(repo, document)[0].returncode, thread.resolved))
    assert outcomes == [(1, False), (0, True)]


def test_a_refetch_keeps_decisions_and_other_repositories_files(repo, pr, hub, origin):
    pr.add_thread("bob", "notes.txt", 1, "x")
    document = fetch(repo)
    document["human"][0] |= {"status": "addressed", "reply": "Done."}
    file = save(document, "utf-16")
    other = hub.repository("octo/other", origin.clone("other.git", "--bare").path).open_pull("fix")
    assert other.number == pr.number
    repo.git("switch", "main")
    assert fetch(repo, other.url)["metadata"]["json_path"] != file
    hub.fail(502, when=lambda request: request.operation == "Threads", times=4)
    failed = repo.run("git", "review", "reviews", "fetch", pr.url)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert fetch(repo, pr.url) == document


def test_a_bad_file_posts_nothing(repo, pr, hub):
    for line in (1, 2):
        pr.add_thread("bob", "notes.txt", line, "x")
    document = fetch(repo)
    document["human"][0]["status"], document["human"][1]["status"] = "addressed", "done"
    assert "human[1]: 'done' is no status" in post(repo, document)[0].stderr
    del document["metadata"]["owner"]
    assert (post(repo, document)[0].returncode, hub.writes) == (1, [])


@pytest.mark.parametrize(
    "change", [{"status": "failed"}, {"status": "addressed", "thread_id": "gone"}]
)
def test_what_cannot_be_posted_fails(repo, pr, hub, change):
    pr.add_thread("bob", "notes.txt", 1, "x")
    document = fetch(repo)
    document["human"][0] |= change
    done, _ = post(repo, document)
    assert (done.returncode, hub.writes, "Failed: 1" in done.stderr) == (1, [], True)
    assert done.stdout.startswith("ACTION REQUIRED:")


def test_a_post_that_was_cut_short_repeats_nothing(repo, pr, hub):
    threads = [pr.add_thread("bob", "notes.txt", line, "x") for line in (1, 2)]
    document = fetch(repo)
    for item in document["human"]:
        item["status"] = "addressed"
    hub.fail(401, {"message": "Bad credentials"}, write=2)
    done, written = post(repo, document)
    assert (done.returncode, ["posted_at" in item for item in written["human"]]) == (
        1,
        [True, False],
    )
    assert post(repo, written)[0].returncode == 0
    assert [(replies(t), t.resolved) for t in threads] == [(["Addressed."], True)] * 2


def test_a_pending_review_is_reworded_and_submitted(reviewer, pr, temp):
    assert reviewer.run("git", "review", "reviews", "pending-fetch", pr.url).returncode == 1
    review = pr.add_review("bob", "PENDING")
    threads = [pr.add_thread("bob", "notes.txt", n, "rough", review=review) for n in (1, 2)]
    file = reviewer.review("reviews", "pending-fetch", pr.url)
    assert file == str(temp / f"pr-octo-shop-{pr.number}-pending-review.json")
    document = json.loads(Path(file).read_text())
    assert (document["metadata"]["username"], document["metadata"]["review_id"]) == (
        "bob",
        review.id,
    )
    assert document["diff"].startswith("diff --git")
    document["comments"][0] |= {"status": "accepted", "refined_body": "polite"}
    document["comments"][1] |= {"refined_body": "not accepted"}
    document["metadata"] |= {"submit_action": "APPROVE", "submit_summary": "Thanks."}
    assert reviewer.review("reviews", "pending-update", save(document)) == ""
    assert ([t.comments[0].body for t in threads], review.state) == (["polite", "rough"], "PENDING")
    reviewer.review("reviews", "pending-update", save(document | {"comments": []}), "--submit")
    assert (review.state, review.body) == ("APPROVED", "Thanks.")


def test_pr_diff(repo, pr):
    documents = [
        json.loads(repo.review("pr", "diff", *words, cwd=folder))
        for words, folder in ((["octo/shop", "1"], ".."), ([f"{pr.url}#top"], ".."), (["1"], ""))
    ]
    assert documents[0] == documents[1] == documents[2]
    metadata, files = documents[0]["metadata"], documents[0]["files"]
    assert (metadata["pr_number"], metadata["head_sha"], metadata["state"]) == (
        "1",
        pr.head_oid,
        "open",
    )
    assert [(f["path"], f["status"], f["additions"]) for f in files] == [
        ("lib/cart.py", "modified", 1),
        ("notes.txt", "added", 3),
    ]
    pr.diff_too_large = True
    repo.git("switch", "main")
    repo.git("apply", "--check", stdin=json.loads(repo.review("pr", "diff", "1"))["diff"])


def test_claude_md(repo, pr):
    assert repo.run("git", "review", "pr", "claude-md", "1").stdout == "\n"
    repo.git("switch", "main")
    repo.write(".claude/CLAUDE.md", "Pushed.\n").commit()
    repo.git("push", "--quiet")
    assert repo.write("CLAUDE.md", "Local.\n").review("pr", "claude-md", "1") == "Local."
    assert repo.review("pr", "claude-md", pr.url, cwd="..") == "Pushed."


def test_post_comment(reviewer, pr, hub):
    comments = [
        {"path": "lib/cart.py", "line": "12", "body": "### [CRITICAL] a | b\n\nDetails."},
        {"path": "lib/cart.py", "line": 1, "body": "Outside."},
    ]
    command = ("pr", "post-comment", "octo/shop", "1", pr.head_oid, "-")
    assert json.loads(reviewer.review(*command, stdin="[]"))["comment_count"] == 0
    hub.fail_after(write=1)
    for _ in range(2):
        result = json.loads(reviewer.review(*command, stdin=f"hook output\n{json.dumps(comments)}"))
        assert (result["status"], result["comment_count"], result["failed"]) == ("success", 2, [])
    (review,) = pr.reviews
    assert [thread.line for thread in pr.threads] == [12]
    assert "### Critical Issues\n\n| File | Line | Issue |\n" in review.body
    assert "| `lib/cart.py` | 12 | a \\| b |" in review.body
    assert "On `lib/cart.py:1`:\n\nOutside." in review.body
    pr.add_review("bob", "PENDING")
    done = reviewer.run("git", "review", *command, stdin=json.dumps(comments[:1]))
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "failed")


def test_coderabbit_check(repo, pr):
    def check():
        return repo.run("git", "review", "coderabbit", "check", "octo/shop", "1")

    pr.add_comment("eve", f"{LIMITED}Please wait **99 minutes and 1 seconds**")
    assert (check().returncode, "no summary" in check().stdout) == (1, True)
    for n in range(105):
        pr.add_comment("bob", str(n))
    summary = pr.add_comment(RABBIT, SUMMARY)
    assert json.loads(check().stdout) == {"rate_limited": False}
    summary.edit(f"{LIMITED}**Next review available in:** **40 minutes**")
    result = json.loads(check().stdout)
    assert (result["rate_limited"], result["comment_id"]) == (True, summary.id)
    assert 0 <= result["wait_seconds"] <= 2400
    summary.edit(LIMITED)
    assert check().returncode == 1


@pytest.mark.parametrize(("stated", "ago", "left"), [(40, 10, 30), (5, 10, 0), (9999, 0, 120)])
def test_the_wait_allows_for_time_gone_by_and_is_capped(stated, ago, left):
    body = f"{LIMITED}More reviews will be available in {stated} minutes"
    remark = Remark(id="x", body=body, created=datetime.now(UTC) - timedelta(minutes=ago))
    assert round(coderabbit.limit_in(remark).seconds_left / 60) == left


@pytest.mark.parametrize("lifts", [True, False])
def test_coderabbit_trigger(pr, fails, lifts):
    summary, waits = pr.add_comment(RABBIT, LIMITED), []

    def sleep(seconds):
        waits.append(seconds)
        if lifts and len(waits) == 3:
            summary.edit(SUMMARY)

    with (
        locate.connect(locate.named_pull(pr.url), lambda _: None) as api,
        mock.patch.object(coderabbit, "time", mock.Mock(sleep=sleep)),
    ):
        if lifts:
            coderabbit.trigger(api, 330)
        else:
            with fails("still_rate_limited"):
                coderabbit.trigger(api, 330)
    assert waits == [330, *[60] * (2 if lifts else 10)]
    assert [comment.body for comment in pr.comments[1:]] == ["@coderabbitai review"]


def test_poll_waits_only_when_there_is_nothing_to_do(repo, pr, hub, monkeypatch):
    summary = pr.add_comment(RABBIT, LIMITED)
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    assert json.loads(repo.review("reviews", "poll")) == fetch(repo)
    assert hub.writes == []
    thread.resolve("bob")
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == 2:
            summary.edit(SUMMARY)
            pr.add_thread(RABBIT, "notes.txt", 2, "fresh")

    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(coderabbit, "time", mock.Mock(sleep=sleep))
    document, _ = fetching.poll(Session(None), None, lambda _: None)
    assert (waits, [item["body"] for item in document["coderabbit"]]) == ([330, 60], ["fresh"])


def test_a_decision_is_not_carried_past_an_objection(repo, pr):
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    document = fetch(repo)
    document["human"][0]["status"] = "addressed"
    save(document)
    thread.reply("bob", "And this.")
    assert fetch(repo)["human"][0]["status"] == "pending"


def test_a_decision_that_was_changed_before_it_went_stays_here(repo, pr, hub):
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    document = fetch(repo)
    hub.fail(403, {"message": "No"}, when=lambda request: request.is_write, times=2)
    for status in ("skipped", "not_addressed", "skipped"):
        document["human"][0]["status"] = status
        post(repo, document)
    repo.review("pr", "push", "--yes")
    assert replies(thread) == ["Skipped."]


def test_ones_own_and_dismissed_summaries_are_no_work(repo, pr):
    pr.add_review("ada", "COMMENTED", "Mine.")
    pr.add_review("bob", "CHANGES_REQUESTED", "No.").dismiss()
    assert fetch(repo)["human"] == []


def test_post_comment_loses_nothing_that_overflows(reviewer, pr):
    comments = [{"path": "README.md", "line": 1, "body": letter * 25_000} for letter in "abcd"]
    for _ in range(2):
        reviewer.review(
            "pr", "post-comment", "octo/shop", "1", pr.head_oid, "-", stdin=json.dumps(comments)
        )
    posted = "".join(text.body for text in (*pr.reviews, *pr.comments))
    assert [posted.count(comment["body"]) for comment in comments] == [1] * 4

import json
import os
from pathlib import Path

import pytest

from gitreview.forge.github import hosts, locate
from gitreview.model.events import Pull

from sandbox import AVERAGE, GUARDED, span

SAMPLES = Path(__file__).parent / "bots/samples"
LOGINS = {
    "coderabbit": "coderabbitai[bot]",
    "qodo": "qodo-code-review[bot]",
    "copilot": "copilot-pull-request-reviewer[bot]",
    "gemini": "gemini-code-assist[bot]",
    "bugbot": "cursor[bot]",
    "codex": "chatgpt-codex-connector[bot]",
    "greptile": "greptile-apps[bot]",
    "sourcery": "sourcery-ai[bot]",
}


def sample(name):
    return (SAMPLES / f"{name}.md").read_text()


def pulled(repo, *args):
    repo.review("pr", "pull", *args)
    return repo.api.threads(all=True).threads


def test_threads_arrive_on_the_local_code_in_the_branchs_review(repo, pr, hub):
    repo.api.comment(body="local")
    pr.add_thread("bob", "lib/cart.py", 12, "range", start_line=11).reply("carol", "Agreed.")
    pr.add_thread("bob", "lib/cart.py", 12, "old side", side="LEFT")
    pr.add_thread("bob", "notes.txt", None, "file").resolve("bob")
    repo.write("lib/cart.py", "import math\n" + repo.read("lib/cart.py"))
    _, lines, old, file = pulled(repo)
    assert (span(lines), lines.review) == (("lib/cart.py", 12, 13, "moved"), "fix")
    assert [(c.author, c.on_github) for c in lines.comments] == [("bob", True), ("carol", True)]
    assert (old.side, old.code) == ("old", AVERAGE)
    assert (file.file, file.range, file.status) == ("notes.txt", None, "resolved")
    assert lines.url.startswith(pr.url)
    assert [(r.name, r.pull.number) for r in repo.api.reviews()] == [("fix", pr.number)]
    assert repo.json("list", "--review", f"pr-{pr.number}")["name"] == "fix"
    assert hub.writes == []


def test_250_threads_arrive_whole_in_15_requests_and_only_once(repo, pr, hub):
    threads = [pr.add_thread("bob", "notes.txt", n % 3 + 1, f"thread {n}") for n in range(250)]
    for n in range(149):
        threads[120].reply("carol", f"reply {n}")
    local = pulled(repo)
    assert len(hub.requests) <= 15
    assert [thread.body for thread in local] == [f"thread {n}" for n in range(250)]
    assert [c.body for c in local[120].comments[1:]] == [f"reply {n}" for n in range(149)]
    tip = repo.tip()
    assert repo.json("pr", "sync", "--yes")["sent"] == []
    assert (repo.tip(), hub.writes) == (tip, [])


def test_edits_deletions_and_status_follow(repo, pr):
    thread, doomed = (pr.add_thread("bob", "lib/cart.py", 12, body) for body in ("first", "gone"))
    replies = [thread.reply("carol", body) for body in ("second", "third")]
    pulled(repo)
    replies[0].edit("second, reworded")
    thread.comments[0].delete()
    doomed.comments[0].delete()
    thread.resolve("bob")
    (local,) = pulled(repo)
    assert [c.body for c in local.comments] == ["second, reworded", "third"]
    assert (local.status, local.waiting_on) == ("resolved", None)
    thread.unresolve()
    assert pulled(repo)[0].status == "open"


def test_verdicts_summaries_and_the_end_of_the_pull_request(repo, pr):
    def reasons():
        return [reason.code for reason in repo.api.check(require_approval=True).reasons]

    objection = pr.add_review("bob", "CHANGES_REQUESTED", "Please add a test.")
    (summary,) = pulled(repo)
    assert (summary.file, summary.body) == (None, "Please add a test.")
    assert reasons() == ["open_thread", "changes_requested", "no_approval"]
    objection.dismiss()
    pr.add_review("carol", "APPROVED", "Nice.")
    assert [thread.status for thread in pulled(repo)] == ["resolved", "resolved"]
    assert reasons() == []
    states = []
    for change in (pr.close, pr.reopen, pr.merge):
        change()
        pulled(repo)
        states.append(repo.api.status().review.state)
    assert states == ["closed", "open", "closed"]


def test_an_outdated_thread_whose_commit_is_gone_is_placed_from_its_hunk(
    repo, pr, origin, point_at_github
):
    thread = pr.add_thread("bob", "lib/cart.py", 12, "Use a float.")
    repo.replace("lib/cart.py", "else 0", "else 0.0").commit("Again", "--amend")
    repo.git("push", "--quiet", "--force")
    pr.refresh()
    assert thread.outdated
    fresh = point_at_github(origin.clone("fresh", "--branch", "fix"), origin)
    (local,) = pulled(fresh)
    assert (span(local), local.snapshot) == (("lib/cart.py", 12, 12, "edited"), GUARDED)
    assert local.original.blob is None


def test_a_deleted_account_is_a_ghost(repo, pr, hub):
    pr.add_thread("gone", "notes.txt", 1, "x")
    hub.user("gone").delete()
    assert pulled(repo)[0].comments[0].author == "ghost"


def test_a_renamed_repository_is_the_same_review(repo, pr, shop):
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    repo.api.reply(pulled(repo)[0].id, "Done.")
    shop.rename("acme/store")
    report = repo.json("pr", "push", "--yes")
    assert report["warnings"] == ["octo/shop is now called acme/store"]
    assert (len(thread.comments), len(pulled(repo)), len(repo.api.reviews())) == (2, 1, 1)


def test_the_branch_is_found_after_the_repository_changed_owner(repo, pr, shop):
    shop.rename("acme/store")
    assert repo.json("pr", "pull")["pull"]["repository"] == "acme/store"


def test_pending_drafts_stay_private_until_submitted_on_github(pr, reviewer, origin, hub):
    review = pr.add_review("bob", "PENDING", "secret summary")
    thread = pr.add_thread("bob", "notes.txt", 1, "secret wording", review=review)
    discarded = pr.add_thread("bob", "notes.txt", 2, "secret regret", review=review)
    assert [(t.private, t.draft) for t in pulled(reviewer)] == [(True, True)] * 2
    reviewer.api.submit()
    reviewer.api.publish()
    reviewer.review("pr", "push", "--yes")
    reviewer.api.push()
    assert "secret" not in origin.every_object()
    assert hub.writes == []
    thread.comments[0].edit("final wording")
    discarded.comments[0].delete()
    review.edit("")
    review.submit("COMMENTED")
    assert [(t.body, t.private) for t in pulled(reviewer)] == [("final wording", False)]


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*.expected.json")), ids=lambda f: f.name)
def test_pr_parse_gives_the_labels(repo, file):
    name = file.name.removesuffix(".expected.json")
    options = ["--author", LOGINS[name.partition("-")[0]], *["--inline"] * ("inline" in name)]
    assert repo.json("pr", "parse", *options, "-", stdin=sample(name)) == json.loads(
        file.read_text()
    )


def test_bots_have_a_source_and_their_buried_findings_are_threads(repo, pr):
    repo.git("config", "review.github.bot", "lint-user=lint")
    pr.add_thread(LOGINS["gemini"], "notes.txt", 1, sample("gemini-inline"))
    pr.add_thread("lint-user", "notes.txt", 2, "A typo.")
    pr.add_thread("cursor-fan", "notes.txt", 3, "The author should debug this.")
    pr.add_review(LOGINS["coderabbit"], "COMMENTED", sample("coderabbit-body-three-sections"))
    summary = pr.add_comment(LOGINS["qodo"], sample("qodo-summary"))
    threads = pulled(repo)
    assert [(t.source, t.priority) for t in threads[1:3]] == [("lint", "LOW"), ("human", "MEDIUM")]
    assert threads[0].source == "gemini"
    for source, name in (
        ("coderabbit", "coderabbit-body-three-sections"),
        ("qodo", "qodo-summary"),
    ):
        labels = json.loads((SAMPLES / f"{name}.expected.json").read_text())
        assert [t.file for t in threads if t.source == source] == [x["path"] for x in labels]
    summary.edit("<h3>Code Review by Qodo</h3>\n\nNothing is left.")
    assert {t.status for t in pulled(repo) if t.source == "qodo"} == {"resolved"}


def test_a_stated_count_that_is_not_met_keeps_the_raw_text(repo, pr):
    section = "<summary>Nitpick comments (2)</summary><blockquote>\n\nA new layout\n\n</blockquote>"
    body = f"<details>{section}</details>"
    pr.add_review(LOGINS["coderabbit"], "COMMENTED", body)
    (warning,) = repo.json("pr", "pull")["warnings"]
    assert "states 2" in warning
    assert "A new layout" in repo.bodies()[0]


@pytest.mark.parametrize("command", [("pr", "pull"), ("reviews", "fetch")])
def test_places_in_an_unknown_layout_are_warned_of_and_kept(repo, pr, tmp_path, command):
    os.environ["TMPDIR"] = str(tmp_path)
    pr.add_review(LOGINS["sourcery"], "COMMENTED", sample("sourcery-overall"))
    pr.add_comment("new-reviewer[bot]", "- `notes.txt:2`: a new layout")
    assert "bot names places" in repo.run("git", "review", *command).stderr
    assert [thread.source for thread in repo.api.threads().threads] == [*["sourcery"] * 2, "bot"]
    assert "a new layout" in repo.bodies()[2]


@pytest.mark.parametrize("has_upstream", [True, False])
def test_a_forks_branch_finds_its_pull_request(pr, shop, origin, point_at_github, has_upstream):
    bare = origin.clone("fork.git", "--bare")
    carol = point_at_github(
        bare.clone("carol", "--branch", "fix"), bare, "git@github.com:carol/shop.git"
    )
    carol.write("more.txt", "x\n").commit()
    carol.git("push", "--quiet")
    theirs = shop.open_pull("fix", author="carol", fork=shop.fork("carol/shop", bare.path))
    if has_upstream:
        point_at_github(carol, origin, remote="upstream")
    report = carol.json("pr", "pull")
    assert (report["pull"]["number"], report["branch"]) == (theirs.number, "fix")


def test_checkout_of_a_strangers_main(repo, pr, shop, origin):
    bare = origin.clone("fork.git", "--bare")
    eve = bare.clone("eve").write("patch.txt", "x\n")
    eve.commit()
    eve.git("push", "--quiet")
    theirs = shop.open_pull("main", author="eve", fork=shop.fork("eve/shop", bare.path))
    theirs.add_thread("bob", "patch.txt", 1, "Why?")
    main = repo.tip("main")
    assert repo.json("pr", "checkout", f"{theirs.url}/files#r1")["branch"] == f"pr-{theirs.number}"
    assert (repo.bodies(), repo.read("patch.txt"), repo.tip("main")) == (["Why?"], "x\n", main)
    assert [file.file for file in repo.api.diff().files] == ["patch.txt"]


def test_checkout_leaves_a_diverged_branch_alone(repo, reviewer, pr):
    mine = reviewer.write("mine.txt", "x\n").commit()
    repo.write("more.txt", "x\n").commit()
    repo.git("push", "--quiet")
    done = reviewer.run("git", "review", "pr", "checkout", str(pr.number))
    assert (done.returncode, reviewer.tip("HEAD")) == (1, mine)
    assert "diverged" in done.stderr


def test_checkout_overwrites_no_ignored_file(repo, pr, shop, origin):
    bare = origin.clone("fork.git", "--bare")
    eve = bare.clone("eve").write(".env", "theirs\n")
    eve.commit()
    eve.git("push", "--quiet")
    theirs = shop.open_pull("main", author="eve", fork=shop.fork("eve/shop", bare.path))
    repo.write(".git/info/exclude", ".env\n").write(".env", "mine\n")
    done = repo.run("git", "review", "pr", "checkout", theirs.url)
    assert (done.returncode, repo.read(".env")) == (1, "mine\n")
    assert ".env" in done.stderr


def test_another_branchs_pull_request_is_not_linked(repo, pr):
    pr.add_thread("bob", "notes.txt", 1, "x")
    repo.git("switch", "main")
    assert f"git review list --review pr-{pr.number}" in repo.review("pr", "pull", str(pr.number))
    assert repo.bodies() == []


def test_an_enterprise_host_gets_only_its_own_token(repo, pr, hub, origin, point_at_github):
    point_at_github(repo, origin, "https://git.example.com/octo/shop.git")
    assert "GH_ENTERPRISE_TOKEN" in repo.run("git", "review", "pr", "pull").stderr
    assert hub.requests == []
    report = repo.json("pr", "pull", env=hub.env("ada", enterprise=True))
    assert report["pull"]["host"] == "git.example.com"


def test_the_token_may_come_from_gh(repo, pr, tmp_path):
    gh = tmp_path / "bin/gh"
    gh.parent.mkdir()
    token = os.environ.pop("GH_TOKEN")
    gh.write_text(f'#!/bin/sh\n[ "$*" = "auth token --hostname github.com" ] && echo {token}\n')
    gh.chmod(0o755)
    report = repo.json("pr", "pull", env={"PATH": f"{gh.parent}:{os.environ['PATH']}"})
    assert report["pull"]["number"] == pr.number


def test_endpoints():
    assert hosts.endpoints("github.com") == (
        "https://api.github.com",
        "https://api.github.com/graphql",
    )
    assert hosts.endpoints("acme.ghe.com").graphql == "https://api.acme.ghe.com/graphql"
    assert hosts.endpoints("git.example.com") == (
        "https://git.example.com/api/v3",
        "https://git.example.com/api/graphql",
    )


def test_ways_to_name_a_pull_request():
    for text in (
        "https://WWW.github.com/o/r.js/pull/7/files?w=1",
        "github.com/o/r.js/pull/7#x",
        "o/r.js#7",
    ):
        assert locate.named_pull(text) == Pull("github.com", "o/r.js", 7)
    assert (
        locate.named_pull("o/..#7") is locate.named_pull("https://github.com/o/r/issues/7") is None
    )


def test_a_stacked_branch_is_not_taken_for_its_parent(repo, pr):
    repo.git("switch", "-c", "next", "--track", "origin/fix")
    assert repo.json("pr", "pull", str(pr.number))["branch"] is None

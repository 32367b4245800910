"""`purge`: the text goes from every place that we can reach, and nothing else does."""

import json

import pytest

from old_database import DATABASE, finding, old_pass, rows
from sandbox import NOTES, Repo

SECRET = "hunter2"


def traces(repo):
    """Where the secret is: in objects, reachable or not, or in any plain file."""
    private = repo.path / ".git/review/private.git"
    stores = [repo, *([Repo(private)] if private.exists() else [])]
    found = [str(store.path) for store in stores if SECRET in store.every_object()]
    files = (file for file in repo.path.rglob("*") if file.is_file())
    return found + [str(file) for file in files if SECRET.encode() in file.read_bytes()]


def purge(repo, id, *options):
    return repo.json("purge", id, "--yes", *options)


def leak(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    return thread, repo.api.reply(thread.id, f"Log in with {SECRET}").comments[1].id


@pytest.mark.parametrize("is_packed", [False, True])
def test_unpushed_text_leaves_no_trace_and_never_travels(repo, origin, is_packed):
    repo.api.comment(body="Pushed earlier.")
    repo.api.push()
    repo.git("config", "core.logAllRefUpdates", "always")
    thread, comment = leak(repo)
    repo.api.edit(comment, f"Still {SECRET}")
    repo.api.delete(comment)
    repo.api.reply(thread.id, "Sorry.")
    repo.review("db", "sync")
    lost = repo.git("hash-object", "-w", "--stdin", stdin="A dropped stash.")
    repo.plant_event("purge", "r_other", events=[lost])
    if is_packed:
        repo.git("repack", "-adkq")
        repo.git("multi-pack-index", "write")
    result = purge(repo, comment[:7])
    assert (result["kind"], result["erased"], result["remotes"]) == ("comment", True, [])
    assert traces(repo) == []
    assert [c.body for c in repo.api.show(thread.id).comments] == ["Empty?", "Sorry."]
    assert repo.git("cat-file", "blob", lost) == "A dropped stash."
    repo.git("fsck", "--strict")
    repo.git("gc", "--quiet")
    repo.git("push", "--quiet", "origin", NOTES)
    assert traces(origin) == []
    assert repo.json("doctor")["ok"]


def test_the_database_forgets(repo):
    _, comment = leak(repo)
    assert repo.json("db", "search", SECRET)["results"]
    purge(repo, comment)
    assert SECRET.encode() not in (repo.path / DATABASE).read_bytes()


def test_a_thread_takes_its_code_along_and_an_outcome_keeps_its_state(repo):
    repo.write("config.py", f"PASSWORD = '{SECRET}'\n")
    quoting = repo.api.comment("config.py", lines=1, body="Remove this.")
    repo.agent.address(quoting.id, "Will do.")
    other = repo.api.comment("lib/cart.py", lines=12, body=f"{SECRET}?")
    answer = repo.agent.skip(other.id, f"{SECRET} is public.").comments[1].id
    assert purge(repo, quoting.id)["kind"] == "thread"
    purge(repo, other.comments[0].id)
    assert [c.outcome for c in repo.api.show(other.id).comments] == ["skipped"]
    repo.api.reply(other.id, "Fine.")
    purge(repo, answer)
    assert repo.bodies(all=True) == ["Fine."]
    assert SECRET not in repo.every_object()


def test_drafts_their_published_copies_and_rounds(repo):
    kept = repo.api.comment(body="Kept.", draft=True)
    published = repo.api.comment(body=f"A {SECRET}", draft=True)
    round = repo.api.submit("approve", f"B {SECRET}").round
    draft = repo.api.comment(body=f"C {SECRET}", draft=True)
    for id in (published.id, round.id, draft.comments[0].id):
        assert purge(repo, id)["erased"]
    assert traces(repo) == []
    assert repo.bodies() == [kept.body]
    assert [(v.verdict, v.body) for v in repo.api.status().verdicts] == [("approve", "")]
    assert draft.id not in repo.every_object()


def test_pushed_text_is_dropped_by_every_clone_and_never_comes_back(repo, origin, bob):
    thread, comment = leak(repo)
    repo.api.push()
    bob.api.fetch()
    bob.api.reply(thread.id, "Offline.")
    bob.review("db", "sync")
    text = repo.review("purge", comment, "--yes")
    assert "It was pushed" in text
    assert "cannot undo" in text
    repo.api.push()
    bob.api.push()
    repo.api.fetch()
    for clone in (repo, bob, origin):
        assert [c.body for c in clone.api.show(thread.id).comments] == ["Empty?", "Offline."]
        assert clone.run("git", "grep", SECRET, NOTES).returncode == 1
    bob.review("db", "sync")
    assert SECRET.encode() not in (bob.path / DATABASE).read_bytes()


def test_rewriting_the_remote_keeps_what_others_pushed_meanwhile(repo, origin, bob):
    _, comment = leak(repo)
    repo.api.push()
    bob.api.fetch()
    bob.api.comment(body="Just in time.")
    # Bob's push lands between our fetch and our push.
    race = f"git -C '{bob.path}' review push >&2; git receive-pack"
    repo.git("config", "remote.origin.receivepack", f"unset GIT_DIR GIT_CONFIG_PARAMETERS; {race}")
    result = purge(repo, comment, "--rewrite-remote")
    assert (result["rewritten"], result["remotes"], result["erased"]) == ("origin", [], True)
    assert traces(repo) == []
    bob.api.comment(body="Later.")
    bob.api.push()
    carol = origin.clone("carol")
    carol.api.fetch()
    assert carol.bodies() == ["Empty?", "Just in time.", "Later."]
    assert traces(carol) == []
    assert purge(bob, comment)["erased"]
    assert traces(bob) == []


def test_a_remote_that_forbids_it_says_so_and_the_purge_stands(repo, origin):
    _, comment = leak(repo)
    repo.api.push()
    origin.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    (origin.path / "hooks/pre-receive").chmod(0o755)
    done = repo.run("git", "review", "purge", comment, "--yes", "--rewrite-remote")
    assert (done.returncode, "could not push" in done.stderr) == (1, True)
    assert SECRET not in repo.review("list", "--all")


def test_what_another_ref_holds_is_not_destroyed(repo):
    _, comment = leak(repo)
    repo.git("update-ref", "refs/backup", NOTES)
    assert "still holds it" in repo.review("purge", comment, "--yes")
    repo.git("fsck", "--strict")
    repo.git("update-ref", "-d", "refs/backup")
    assert purge(repo, comment)["erased"]


def test_it_asks_and_an_agent_keeps_to_its_own(repo):
    _, comment = leak(repo)
    tip = repo.tip()
    for options, code in (([], "confirmation_needed"), (["--yes", "--agent", "a"], "not_yours")):
        done = repo.run("git", "review", "purge", comment, "--json", *options)
        assert json.loads(done.stderr)["error"]["code"] == code
    assert repo.tip() == tip


def test_a_finding_that_is_only_stored_goes_by_its_number(repo):
    old_pass(repo.path / DATABASE, [finding(71, f"Try {SECRET}"), finding(72, "Kept.")])
    repo.review("import", "reviews-db")
    [hit] = repo.json("db", "search", SECRET)["results"]
    assert purge(repo, str(hit["commentId"]))["erased"]
    assert repo.json("import", "reviews-db")["passes"] == 0
    assert traces(repo) == []
    assert rows(repo, "SELECT body FROM comments") == [("[purged]",), ("Kept.",)]

"""What was made private stays so, and drafts stay in sight, whatever others and git do."""

import pytest

import gitreview

SECRET = "Between us"


def pushed(repo, origin):
    repo.api.push()
    return origin.every_object()


def share_main(repo, bob):
    thread = repo.api.comment("README.md", lines=1, body="Shared.")
    repo.api.push()
    bob.api.fetch()
    return thread


def send(bob, repo):
    bob.api.push()
    repo.api.fetch()


ENDINGS = {
    "close": lambda api: api.close_review(),
    "close, go on": lambda api: (api.close_review(), api.comment(body="Again.")),
    "delete": lambda api: api.delete_review("main"),
    "delete, go on": lambda api: (api.delete_review("main"), api.comment(body="Again.")),
    "rename, close": lambda api: (api.rename_review(None, "x"), api.close_review()),
    "rename the next": lambda api: (api.close_review(), api.start(), api.rename_review(None, "x")),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_privacy_and_private_threads_outlast_what_a_teammate_does(repo, origin, bob, ending):
    share_main(repo, bob)
    repo.api.start(private=True)
    repo.api.comment(body=f"{SECRET} 1")
    ENDINGS[ending](bob.api)
    send(bob, repo)
    assert f"{SECRET} 1" in repo.bodies()
    assert repo.api.status().review.private
    assert repo.api.comment(body=f"{SECRET} 2").private
    assert repo.api.submit("approve", SECRET).round.private
    assert {f"{SECRET} 1", f"{SECRET} 2"} <= set(repo.bodies())
    assert SECRET not in pushed(repo, origin)


@pytest.mark.parametrize("ending", ENDINGS)
def test_drafts_outlast_what_a_teammate_does(repo, origin, bob, ending):
    thread = share_main(repo, bob)
    repo.api.comment(body="A draft.", draft=True)
    repo.api.reply(thread.id, "A draft reply.", draft=True)
    ENDINGS[ending](bob.api)
    send(bob, repo)
    for _ in range(2):
        assert repo.bodies(drafts=True) == ["Shared.", "A draft."]
        assert repo.api.status().drafts == 2
        repo.api.comment(body="More.")
    result = repo.api.submit()
    assert result.held_back == [thread.id] * ending.startswith("delete")
    send(repo, bob)
    assert "A draft." in [
        t.body for t in gitreview.open(bob.path, review=repo.api.status().name).threads().threads
    ]


def test_closing_is_the_end_of_private_threads_that_the_closer_saw(repo, bob):
    share_main(repo, bob)
    repo.api.start(private=True)
    note = repo.api.comment(body=SECRET)
    bob.api.close_review()
    send(bob, repo)
    repo.api.comment(body="Next.")
    repo.api.close_review()
    repo.api.comment(body="Last.")
    assert repo.bodies() == ["Last."]
    assert note.id not in repo.every_object()


def test_publishing_a_successor_shares_what_it_lists_and_ends_privacy(repo, bob):
    share_main(repo, bob)
    repo.api.start(private=True)
    repo.api.comment(body="Note.")
    bob.api.close_review()
    bob.api.comment(body="Again.")
    send(bob, repo)
    assert [thread.body for thread in repo.api.publish()] == ["Note."]
    assert not repo.api.comment(body="Open.").private
    send(repo, bob)
    assert sorted(bob.bodies()) == ["Again.", "Note.", "Open."]
    assert [review.state for review in bob.api.reviews()] == ["closed", "open"]


def test_drafts_under_an_earlier_email_are_mentioned(repo):
    repo.api.comment(body="A draft.", draft=True)
    repo.git("config", "user.email", "ada@work.example")
    for words in (["status"], ["list", "--drafts"], ["submit"]):
        assert "drafts written as ada@example.com" in repo.run("git", "review", *words).stderr
    assert repo.run("git", "review", "status", "--agent", "claude").stderr == ""
    earlier = repo.json("submit", env={"GIT_AUTHOR_EMAIL": "ada@example.com"})
    assert [thread["body"] for thread in earlier["threads"]] == ["A draft."]


@pytest.mark.parametrize("name", [None, "notes"])
@pytest.mark.parametrize("ending", ["close_review", "delete_review"])
def test_ones_own_rename_and_ending_do_not_end_privacy(repo, fails, name, ending):
    repo.api.start(name, private=True)
    repo.api.rename_review(None, "audit")
    getattr(repo.api, ending)("audit")
    with fails("private_review"):
        repo.agent.start(private=False)
    assert repo.api.comment(body=SECRET).private
    repo.api.close_review()
    repo.api.start(private=False)
    repo.api.close_review()
    assert not repo.api.comment(body="Open.").private


@pytest.fixture
def audit(repo):
    """A private review on `audit`, and the last comment in the shared review of main."""
    repo.git("switch", "--quiet", "--create", "audit")
    for number in range(4):
        repo.write("audit.txt", f"{number}\n").commit()
    repo.api.start(private=True)
    repo.git("switch", "--quiet", "main")
    repo.api.comment(body="Shared.")
    return repo


@pytest.mark.parametrize(
    "steps",
    [
        "git switch audit && git bisect start HEAD HEAD~4",
        "git switch audit && git checkout HEAD~4 && git checkout --detach main",
        "git checkout audit~1",
        "git config core.logAllRefUpdates false && rm -r .git/logs && git switch audit"
        " && git bisect start HEAD HEAD~4",
    ],
)
def test_a_detached_head_has_the_review_of_where_it_came_from(audit, steps):
    assert audit.run("sh", "-c", steps).returncode == 0
    made = audit.api.comment(body=SECRET)
    assert (made.review, made.private) == ("audit", True)
    audit.api.switch("main")
    assert audit.api.comment(body="Open.").review == "main"


def test_a_detached_worktree_on_private_code_is_private(audit):
    assert audit.worktree("side", "--detach", "audit").api.comment(body=SECRET).private


def test_private_work_stays_private_on_a_branch_whose_review_a_teammate_began(repo, bob):
    bob.api.start("fix")
    send(bob, repo)
    repo.write("README.md", "New.\n").api.start(private=True)
    repo.git("switch", "--quiet", "--create", "fix")
    assert repo.api.comment(body=SECRET).private


KEEPING_OUT = {
    "ignored": "git rm -q --cached conf.ini && echo conf.ini > .gitignore",
    "excluded": "git rm -q --cached conf.ini && echo conf.ini >> .git/info/exclude",
    "skip-worktree": "git update-index --skip-worktree conf.ini",
    "assume-unchanged": "git update-index --assume-unchanged conf.ini",
    "encrypted": "git config filter.c.clean 'tr a-z n-za-m' && echo '* filter=c' > .gitattributes",
}
CONF = "[db]\nhost = localhost\nkey = {}\n"


@pytest.mark.parametrize("way", KEEPING_OUT)
def test_text_that_git_keeps_out_stays_home(repo, origin, fails, way):
    repo.write("conf.ini", CONF.format("none")).commit()
    thread = repo.api.comment("conf.ini", lines=3, body="Set it.")
    whole = repo.write("conf.ini", "hunter2 " + CONF.format("hunter2"))
    early = whole.api.comment("conf.ini", lines=3, body="Before git was told.", draft=True)
    assert repo.run("sh", "-c", KEEPING_OUT[way]).returncode == 0

    assert repo.api.address(thread.id).code_changed
    assert repo.api.comment("conf.ini", lines=2, body="Beside it.").private
    with fails("private_file"):
        repo.api.move(thread.id, "conf.ini", lines=2)
    assert repo.api.submit().held_back == [early.id]
    assert repo.api.publish() == []
    assert "hunter2" not in pushed(repo, origin)

    exported = repo.run("git", "review", "export", "markdown")
    assert "hunter2" not in exported.stdout
    assert ("Set it." in exported.stdout, "--private" in exported.stderr) == (True, True)
    assert "hunter2" in repo.review("export", "markdown", "--private")


def test_an_exported_folder_leaves_out_the_first_line_of_an_encrypted_file(repo):
    repo.write("conf.ini", "none\n").commit()
    repo.api.comment("conf.ini", body="On the whole file.")
    repo.write("conf.ini", "hunter2\n").run("sh", "-c", KEEPING_OUT["encrypted"])
    repo.review("export", "folder")
    exported = "".join(file.read_text() for file in (repo.path / ".review").iterdir())
    assert ("On the whole file." in exported, "hunter2" in exported) == (True, False)


def test_a_purge_cleans_neighbours_and_names_other_quotes(repo, origin):
    lines = [f"setting_{n} = {n}" for n in range(1, 10)]
    lines[4] = "password = hunter2hunter2"
    repo.write("conf.ini", "\n".join(lines)).write("copy.ini", lines[4])
    secret = repo.api.comment("conf.ini", lines=5, body="Oops.", key="lint/hunter2hunter2")
    beside = repo.api.comment("conf.ini", lines=3, body="Beside it.")
    repo.agent.address(beside.id)
    others = [repo.api.comment("copy.ini", lines=1, body="Hm."), repo.api.comment(body=lines[4])]

    result = repo.json("purge", secret.id, "--yes")
    assert (result["cleaned"], result["erased"]) == ([beside.id], False)
    assert result["stillQuoted"] == sorted(thread.id for thread in others)
    assert "It is gone" not in repo.review("purge", others[0].id, "--yes")
    assert "It is gone" in repo.review("purge", others[1].id, "--yes")
    assert "hunter2" not in pushed(repo, origin)
    (left,) = repo.api.threads().threads
    assert (left.id, left.range.start_line, left.outcome) == (beside.id, 3, "addressed")

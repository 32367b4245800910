import pytest


@pytest.fixture
def sent(repo, origin):
    """Everything that the remote holds after both ways of sending."""

    def send():
        repo.api.push()
        repo.git("push", "--quiet", "--mirror")
        return origin.every_object()

    return send


def test_private_text_is_in_no_object_on_the_remote(repo, sent):
    shared = repo.api.comment("README.md", lines=1, body="public")
    repo.write(".gitignore", ".env\n").write(".env", "TOKEN=secret-1\n")
    ignored = repo.api.comment(".env", lines=1, body="secret-2")
    repo.agent.reply(ignored.id, "secret-3")
    repo.agent.address(ignored.id, "secret-4")
    repo.api.comment("README.md", body="secret-5", draft=True)
    repo.api.reply(shared.id, "secret-6", draft=True)
    repo.api.start("secret-7", private=True)
    assert repo.agent.comment("README.md", body="secret-8").private
    assert repo.api.submit("request_changes", "secret-9").round.private
    repo.api.rename_review(None, "secret-10")
    repo.api.close_review()
    objects = sent()
    assert "public" in objects
    assert "secret-" not in objects + repo.every_object()
    repo.git("fetch", "--prune", "origin", "+refs/notes/*:refs/notes/*")
    assert len(repo.api.show(ignored.id).comments) == 3


def test_a_drafts_earlier_wording_never_leaves(repo, bob, sent):
    draft = repo.api.comment("lib/cart.py", lines=12, body="secret: this is awful", draft=True)
    repo.api.edit(draft.id, "Please handle the empty list.")
    repo.api.delete(repo.api.reply(draft.id, "secret: regretted", draft=True).comments[1].id)
    result = repo.api.submit()
    assert result.round.comments == [draft.comments[0].id]
    assert "secret" not in sent()
    bob.api.fetch()
    assert bob.api.threads().threads == repo.api.threads().threads == result.threads
    assert (result.threads[0].id, result.threads[0].private) == (draft.id, False)


def test_drafts_are_their_writers_alone(repo):
    shared = repo.api.comment(body="shared")
    repo.agent.address(shared.id)
    repo.api.comment(body="mine", draft=True)
    assert repo.api.reply(shared.id, "not yet", draft=True).waiting_on == "reviewer"
    repo.agent.comment(body="the agent's", draft=True)
    assert repo.bodies(drafts=True) == ["shared", "mine"]
    assert repo.bodies(waiting="author") == []
    seen_by_agent = [c.body for t in repo.agent.threads().threads for c in t.comments]
    assert seen_by_agent == ["shared", "the agent's"]
    assert "mine" not in [event.body for event in repo.agent.log()]
    repo.api.submit()
    assert repo.bodies(waiting="author") == ["shared", "mine"]
    assert [t.body for t in repo.agent.threads(drafts=True).threads] == ["the agent's"]


def test_a_round_in_a_private_review_hands_drafts_to_the_agent_only(repo):
    repo.git("config", "review.private", "true")
    repo.api.comment(body="x", draft=True)
    repo.api.submit()
    assert [t.private for t in repo.agent.threads(waiting="author").threads] == [True]
    assert repo.tip() is None


def test_publishing_a_review_keeps_its_threads_as_they_were(repo, bob, sent):
    repo.api.start(private=True)
    threads = [repo.api.comment("lib/cart.py", lines=n, body=str(n)) for n in (3, 8, 12, 16)]
    repo.agent.skip(threads[0].id, "No.")
    repo.agent.address(threads[1].id, "Done.")
    repo.api.resolve(threads[1].id, body="Good.")
    repo.agent.reply(threads[2].id, "Which?", ask=True)
    repo.agent.skip(threads[3].id, "No.")
    repo.api.reopen(threads[3].id, "Yes.")
    repo.api.submit("request_changes")

    def gist(clone):
        return [
            (t.id, t.status, t.outcome, t.waiting_on, [(c.id, c.agent, c.body) for c in t.comments])
            for t in clone.api.threads(all=True).threads
        ]

    before = gist(repo)
    assert repo.agent.publish() == []
    assert len(repo.api.publish()) == 4
    sent()
    bob.api.fetch()
    assert gist(bob) == gist(repo) == before
    assert len(bob.api.status().verdicts) == 1
    assert not repo.api.comment(body="later").private


def test_threads_on_ignored_files_are_published_only_by_name(repo, sent, fails):
    repo.write(".git/info/exclude", ".env\n").write(".env", "TOKEN=hunter2\n")
    thread = repo.api.comment(".env", lines=1, body="Rotate it.", draft=True)
    assert repo.api.submit().held_back == [thread.id]
    assert repo.api.publish() == []
    with fails("private_file"):
        repo.api.move(repo.api.comment(body="shared").id, ".env", lines=1)
    assert "hunter2" not in sent()
    assert not repo.api.publish(thread.id)[0].private


def test_a_file_that_git_stores_encrypted_makes_a_private_thread(repo, sent):
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.cipher.{direction}", "tr a-z n-za-m")
    repo.write(".gitattributes", "keys filter=cipher\n").write("keys", "hunter2\n").commit()
    assert repo.api.comment("keys", lines=1, body="Rotate it.").private
    assert "hunter2" not in sent()


def test_a_private_review_stays_private_on_the_new_branch(repo):
    repo.api.start(private=True)
    repo.write("new.py", "x = 1\n").api.comment("new.py", body="first")
    repo.git("switch", "-c", "work")
    assert repo.api.comment(body="second").private
    assert (repo.bodies(), repo.tip()) == (["first", "second"], None)


def test_a_thread_takes_its_lines_along_but_not_its_file(repo, sent):
    repo.write("notes.txt", "".join(f"row-{n}.\n" for n in range(1, 21)))
    repo.api.comment("notes.txt", lines=10, body="x")
    repo.api.submit()
    objects = sent()
    assert [n for n in range(1, 21) if f"row-{n}." in objects] == list(range(7, 14))


def test_privacy_outlasts_closing(repo):
    repo.api.start(private=True)
    repo.api.comment(body="first")
    repo.api.close_review()
    assert repo.api.comment(body="second").private
    assert repo.api.comment(body="third").private
    assert repo.tip() is None


@pytest.mark.parametrize("name", [None, "audit"])
def test_privacy_follows_work_that_has_no_thread_yet(repo, name):
    repo.write("new.py", "x = 1\n").api.start(name, private=True)
    repo.git("switch", "-c", "work")
    assert repo.api.comment("new.py", body="x").private
    assert repo.tip() is None


def test_what_is_added_to_a_draft_is_a_draft(repo):
    draft = repo.api.comment(body="secret", key="k", draft=True)
    repo.api.reply(draft.id, "more")
    assert repo.agent.check().ok
    assert repo.agent.comment(body="finding", key="k").id != draft.id
    assert len(repo.api.submit().round.comments) == 2


def test_a_review_with_drafts_is_not_closed_or_deleted_by_surprise(repo, fails):
    thread = repo.api.comment(body="x")
    repo.api.comment(body="y", draft=True)
    with fails("has_drafts"):
        repo.api.close_review()
    with fails("not_yours"):
        repo.agent.delete_review("main")
    with fails("not_yours"):
        repo.agent.delete(thread.id, force=True)


def test_a_draft_stays_back_once_its_folder_is_another_repository(repo, sent):
    repo.write("vendor/keys.py", "KEY = 'hunter2'\n")
    thread = repo.api.comment("vendor/keys.py", lines=1, body="Hm.", draft=True)
    repo.git("init", "--quiet", "vendor")
    assert repo.api.submit("comment", "Done.").held_back == [thread.id]
    repo.api.publish()
    assert "hunter2" not in sent()


def test_git_is_asked_once_what_it_keeps_out_of_all_drafts(repo, tmp_path):
    for name in "abcd":
        repo.write(name, f"{name}\n").api.comment(name, lines=1, body=name, draft=True)
    repo.write(".gitignore", "b\n")
    repo.review("submit", env={"GIT_TRACE": str(tmp_path / "trace")})
    assert repo.bodies(drafts=True) == ["b"]
    assert (tmp_path / "trace").read_text().count("git check-ignore") == 1

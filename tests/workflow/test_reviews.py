import gitreview


def table(repo):
    return [(r.name, r.generation, r.state, r.open, r.resolved) for r in repo.api.reviews()]


def test_start_and_switch(repo):
    repo.api.comment(body="usual")
    repo.api.start("security")
    repo.api.comment(body="audit")
    assert repo.bodies() == ["audit"]
    assert gitreview.open(repo.path, review="main").threads().threads[0].body == "usual"
    assert repo.api.switch("main").active
    assert repo.bodies() == ["usual"]
    assert repo.api.start("security").open == 1


def test_a_new_thread_under_a_closed_name_starts_the_next_generation(repo, origin, bob):
    repo.api.comment(body="old")
    repo.api.close_review()
    assert repo.bodies() == ["old"]
    repo.api.push()
    bob.api.fetch()
    for clone in (repo, bob):
        clone.api.comment(body=clone.path.name)
        clone.api.push()
    assert sorted(bob.bodies()) == ["ada", "bob"]
    assert table(bob) == [("main", 1, "closed", 1, 0), ("main", 2, "open", 2, 0)]


def test_a_closed_review_can_be_reopened(repo):
    repo.api.comment(body="x")
    repo.api.close_review()
    assert repo.api.reopen_review().state == "open"


def test_rename(repo, fails):
    repo.api.start("taken")
    repo.api.start("main")
    repo.api.comment(body="x")
    with fails("name_taken"):
        repo.api.rename_review(None, "taken")
    repo.api.rename_review(None, "cart")
    assert (repo.api.threads().name, repo.bodies()) == ("cart", ["x"])
    assert repo.api.start("main").open == 0


def test_delete_hides_a_review_and_its_threads(repo, fails):
    threads = [repo.api.comment(body="x"), repo.api.comment(body="y", draft=True)]
    repo.api.delete_review("main")
    assert (table(repo), repo.bodies()) == ([], [])
    for thread in threads:
        with fails("unknown_thread"):
            repo.api.show(thread.id)
    repo.api.comment(body="anew")
    assert table(repo) == [("main", 2, "open", 1, 0)]


def test_the_counts_keep_up(repo):
    thread = repo.api.comment(body="x")
    assert table(repo) == [("main", 1, "open", 1, 0)]
    repo.api.resolve(thread.id)
    assert table(repo) == [("main", 1, "open", 0, 1)]


def test_another_clone_finds_the_named_review_of_a_branch(repo, origin, bob):
    repo.git("switch", "-c", "fix")
    repo.write("a", "a").commit()
    repo.git("push", "--quiet", "origin", "fix")
    repo.api.start("cart-totals")
    repo.api.comment(body="x")
    repo.api.push()
    bob.git("fetch")
    bob.api.fetch()
    bob.git("switch", "--detach", "origin/fix")
    assert bob.api.threads().name == "cart-totals"


def test_worktrees_have_their_own_active_review(repo):
    other = repo.worktree("side")
    repo.api.comment(body="main")
    other.api.comment(body="side")
    assert (repo.bodies(), other.bodies()) == (["main"], ["side"])


def test_an_offline_thread_is_not_buried_by_the_next_generation(repo, origin, bob):
    repo.api.start()
    repo.api.push()
    bob.api.fetch()
    bob.api.comment(body="offline")
    repo.api.close_review()
    repo.api.resolve(repo.api.comment(body="next").id)
    bob.api.push()
    repo.api.fetch()
    assert (repo.bodies(), repo.api.check().ok) == (["offline"], False)

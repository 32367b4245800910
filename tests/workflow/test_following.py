"""Threads stay with their code, and with their review, whatever git does."""

import shutil
from unittest import mock

import pytest

from gitreview.anchor import tracker
from gitreview.anchor.tracker import Tracker
from gitreview.anchor.types import Placement

from sandbox import AVERAGE, CART, GUARDED, span

DISCOUNT = "\n\ndef discount(amount, percent):\n    return amount - amount * percent / 100\n"


def test_a_thread_survives_the_life_of_its_branch(repo, origin):
    def listed():
        (thread,) = repo.api.threads().threads
        return span(thread)

    repo.write("lib/cart.py", CART + DISCOUNT)
    thread = repo.api.comment("lib/cart.py", lines=(19, 20), body="Clamp the percentage.")
    repo.replace("lib/cart.py", "TAX_RATE = 0.2", "TAX_RATE = 0.2\nCURRENCY = 'EUR'")
    assert listed() == ("lib/cart.py", 20, 21, "moved")
    repo.git("switch", "-c", "discounts")
    assert (repo.api.threads().name, listed()) == ("discounts", ("lib/cart.py", 20, 21, "moved"))
    repo.commit("Add discounts")
    repo.replace("lib/cart.py", "CURRENCY = 'EUR'\n", "").commit("Add discounts", "--amend")
    assert listed() == ("lib/cart.py", 19, 20, "exact")
    repo.git("mv", "lib/cart.py", "lib/basket.py")
    repo.commit("Rename")
    assert listed() == ("lib/basket.py", 19, 20, "moved")

    repo.git("switch", "main")
    assert repo.bodies() == []
    repo.write("lib/cart.py", "# Prices are in cents.\n" + CART).commit()
    repo.git("rebase", "main", "discounts")
    assert listed() == ("lib/basket.py", 20, 21, "moved")
    repo.git("switch", "main")
    repo.git("merge", "--squash", "discounts")
    repo.commit("Add discounts")
    repo.git("branch", "-D", "discounts")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    repo.git("notes", "--ref", "review", "prune")
    assert repo.run("git", "cat-file", "-e", thread.original.blob).returncode
    assert listed() == ("lib/basket.py", 20, 21, "moved")

    repo.git("push", "--quiet")
    repo.api.push()
    fresh = origin.clone("fresh")
    fresh.api.fetch()
    assert fresh.api.threads() == repo.api.threads()
    assert fresh.json("list", "--review", "discounts") == repo.json("list", "--review", "discounts")


def test_only_threads_on_the_uncommitted_work_go_to_the_new_branch(repo, origin, bob):
    repo.api.comment("README.md", lines=1, body="committed")
    repo.write("new.py", "def greet(name):\n    print('hello', name)\n")
    repo.api.comment("new.py", lines=2, body="uncommitted")
    repo.api.comment(body="overall")
    repo.api.submit("request_changes")
    repo.git("switch", "-c", "greeting")
    (repo.path / "new.py").rename(repo.path / "greet.py")
    repo.commit()
    repo.git("push", "--quiet", "origin", "greeting")
    repo.api.push()
    bob.git("fetch")
    bob.api.fetch()
    assert (bob.bodies(), bob.api.status().verdicts) == (["committed"], [])
    bob.git("switch", "greeting")
    assert bob.bodies() == ["uncommitted", "overall"]
    assert [verdict.verdict for verdict in bob.api.status().verdicts] == ["request_changes"]


def test_threads_follow_the_work_back_again(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED).api.comment("lib/cart.py", lines=12, body="x")
    repo.git("switch", "-c", "try")
    assert repo.bodies() == ["x"]
    repo.git("switch", "main")
    assert repo.api.threads().threads[0].review == "main"


def test_threads_stay_with_work_that_is_stashed_or_committed(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED).api.comment("lib/cart.py", lines=12, body="x")
    repo.git("stash")
    repo.git("switch", "-c", "hotfix")
    assert repo.bodies() == []
    repo.git("switch", "main")
    repo.git("stash", "pop")
    repo.commit()
    repo.git("switch", "-c", "next")
    assert repo.replace("lib/cart.py", "0.2", "0.3").bodies() == []


def test_a_named_review_goes_along_whole(repo):
    repo.api.start("first-pass")
    repo.api.comment("README.md", body="committed")
    repo.write("new.py", "x = 1\n").api.comment("new.py", body="uncommitted")
    repo.git("switch", "-c", "work")
    assert (repo.api.threads().name, repo.bodies()) == ("first-pass", ["committed", "uncommitted"])


def test_the_active_review_follows_renames_rebases_and_detaching(repo):
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit()
    repo.api.comment(body="x")
    repo.git("branch", "-m", "fix-average")
    assert repo.bodies() == ["x"]
    repo.git("switch", "--detach", "HEAD~")
    assert repo.bodies() == ["x"]
    repo.git("switch", "main")
    repo.replace("lib/cart.py", AVERAGE, "    return None").commit()
    repo.api.comment(body="on main")
    assert repo.run("git", "rebase", "main", "fix-average").returncode == 1
    assert repo.bodies() == ["x"]


@pytest.mark.parametrize("has_old_blob", [True, False])
def test_states(repo, has_old_blob):
    repo.write("lib/cart.py", CART + DISCOUNT)
    threads = [repo.api.comment("lib/cart.py", lines=n, body="x") for n in (3, 12, 16, 20)]
    if not has_old_blob:
        shutil.rmtree(repo.path / ".git/review")
    repo.write("lib/sale.py", DISCOUNT.lstrip())
    repo.write("lib/cart.py", CART.replace(AVERAGE, GUARDED).partition("\n\ndef with_tax")[0])
    now = [repo.api.show(thread.id) for thread in threads]
    assert [span(thread) for thread in now] == [
        ("lib/cart.py", 3, 3, "exact"),
        ("lib/cart.py", 12, 12, "edited"),
        ("lib/cart.py", 16, 16, "outdated"),
        ("lib/sale.py", 2, 2, "moved"),
    ]
    assert [thread.code_changed for thread in now] == [False, True, True, False]
    assert (now[1].snapshot, now[1].code, now[2].code) == (AVERAGE, GUARDED, None)


def test_a_second_list_of_an_unchanged_tree_searches_nothing(repo):
    for line in (8, 12, 16):
        repo.api.comment("lib/cart.py", lines=line, body="x")
    kept, _, moved = CART.replace(AVERAGE, GUARDED).partition("def with_tax")
    repo.write("lib/cart.py", "import math\n" + kept)
    first = repo.api.threads()
    with mock.patch.object(Tracker, "locate", side_effect=AssertionError("searched")):
        assert repo.api.threads() == first
    assert first.threads[2].anchor == "outdated"
    repo.write("lib/tax.py", f"def with_tax{moved}")
    assert span(repo.api.threads().threads[2]) == ("lib/tax.py", 2, 2, "moved")
    repo.write(".git/review/places.sqlite", "garbage" * 100)
    assert span(repo.api.threads().threads[2]) == ("lib/tax.py", 2, 2, "moved")


def test_places_found_by_other_rules_are_not_reused(repo, monkeypatch):
    repo.api.comment("lib/cart.py", lines=12, body="x")
    repo.write("lib/cart.py", "import math\n" + CART)
    with monkeypatch.context() as earlier:
        earlier.setattr(tracker, "VERSION", tracker.VERSION - 1)
        earlier.setattr(Tracker, "locate", lambda _, m: Placement("outdated", m.path, m.lines))
        assert repo.api.threads().threads[0].anchor == "outdated"
    assert span(repo.api.threads().threads[0]) == ("lib/cart.py", 13, 13, "moved")


def test_a_version_ref_gives_the_old_file_to_a_thread_whose_blob_is_lost(repo):
    sister = DISCOUNT.replace("discount", "rebate")
    repo.write("lib/cart.py", CART + DISCOUNT + sister).commit()
    commit = repo.git("rev-parse", "HEAD")
    repo.write("lib/cart.py", CART + DISCOUNT + sister + "# Not committed.\n")
    thread = repo.api.comment("lib/cart.py", lines=20, body="x")
    repo.git("update-ref", f"refs/review/versions/{commit}", commit)
    repo.write("lib/cart.py", CART + sister).commit("Only rebates", "--amend")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    shutil.rmtree(repo.path / ".git/review")
    # By its excerpt alone, the thread would pass to the sister function.
    assert repo.api.show(thread.id).anchor == "outdated"


def test_git_runs_a_fixed_number_of_times(repo, tmp_path):
    def git_calls():
        trace = tmp_path / "trace"
        trace.write_text("")
        repo.review("list", env={"GIT_TRACE": str(trace)})
        return trace.read_text().count("built-in: git")

    counts = []
    for size in (2, 12):
        for n in range(size):
            name = f"f{size}_{n}.py"
            repo.write(name, f"def handler_{size}_{n}(request):\n    return {size}{n}\n").commit()
            repo.api.comment(name, lines=(1, 2), body="x")
            repo.git("mv", name, f"moved_{name}")
        counts.append(git_calls())
    assert counts[0] == counts[1]


def test_line_ending_conversion_is_no_change(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.write("lib/cart.py", CART.replace("\n", "\r\n"))
    lines = repo.api.comment("lib/cart.py", lines=12, body="x")
    whole = repo.api.comment("lib/cart.py", body="x")
    assert (lines.snapshot, lines.anchor, whole.code_changed) == (AVERAGE, "exact", False)
    assert lines.original.blob == repo.git("rev-parse", "HEAD:lib/cart.py")


def test_blame_finds_discussions_after_their_branches_are_gone(repo):
    for branch, line in (("one", 12), ("two", 8)):
        repo.git("switch", "-c", branch, "main")
        repo.api.resolve(repo.api.comment("lib/cart.py", lines=line, body=branch).id)
        repo.api.close_review()
        repo.git("switch", "main")
        repo.git("branch", "-D", branch)
    repo.api.comment("README.md", lines=1, body="elsewhere")
    repo.git("mv", "lib/cart.py", "lib/basket.py")
    repo.replace("lib/basket.py", AVERAGE, GUARDED).commit()
    assert [t.body for t in repo.api.blame("lib/basket.py")] == ["one", "two"]
    assert [t.review for t in repo.api.blame("lib/basket.py", lines=(11, 13))] == ["one"]
    total = CART[CART.index("def total") : CART.index("def average")]
    repo.replace("lib/basket.py", total, "").write("lib/sums.py", total).commit()
    assert [t.body for t in repo.api.blame("lib/sums.py", lines=3)] == ["two"]


@pytest.mark.parametrize("destination", [["main"], ["-c", "next"]])
def test_a_stray_file_takes_no_verdict_away_from_committed_work(repo, destination):
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit()
    repo.write("notes.txt", "x\n").api.comment(body="Rethink this.")
    repo.api.submit("request_changes")
    repo.git("switch", *destination)
    assert (repo.bodies(), repo.api.status().verdicts) == ([], [])
    assert len(repo.api.check(at="fix").reasons) == 2


def test_other_work_on_the_same_file_does_not_draw_stashed_threads(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED).api.comment("lib/cart.py", lines=12, body="x")
    repo.git("stash")
    repo.git("switch", "-c", "hotfix")
    repo.write("lib/cart.py", CART + DISCOUNT).commit()
    assert repo.bodies() == []
    repo.git("stash", "apply")
    assert repo.bodies() == ["x"]


def test_a_reading_command_says_when_it_stores_a_move_that_a_push_would_send(repo, caplog):
    repo.write("README.md", "New.\n").api.comment("README.md", body="Hm.")
    repo.git("switch", "--quiet", "--create", "reword")
    first, second = (repo.run("git", "review", "list", "--json") for _ in range(2))
    assert "from 'main' to review 'reword'; the next `git review push` shares" in first.stderr
    assert (first.stdout, second.stderr) == (second.stdout, "")
    repo.git("switch", "--quiet", "--create", "again")
    repo.api.threads()
    assert "to review 'again'" in caplog.text


def test_a_private_move_needs_no_warning(repo):
    repo.write("README.md", "New.\n").api.comment("README.md", body="Hm.", draft=True)
    repo.git("switch", "--quiet", "--create", "reword")
    assert (repo.run("git", "review", "list").stderr, repo.tip()) == ("", None)

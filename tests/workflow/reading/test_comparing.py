"""What `diff` takes, against what git makes of the same words."""

import pytest

import gitreview
from gitreview.model.comparison import Comparison
from gitreview.service import page
from gitreview.service.service import Service

from sandbox import AVERAGE, GUARDED, span
from teamwork import begin, changed

AS_IN_GIT = [
    "main",
    "HEAD~2",
    "main..fix",
    "main...fix",
    "main...",
    "fix...main",
    "HEAD~2 HEAD~",
    "HEAD~^!",
    "--staged",
    "--cached HEAD~",
    "main *.py",
    "main :!*.py",
    "main -- lib docs",
    "main -- . :(exclude)lib",
    "main -- :(glob)*.py",
    "main -- :(icase)LIB",
    "main -- upstream.py",
    "main -- nothing",
]


def names(diff):
    return [file.file for file in diff.files]


def edits(diff):
    lines = (x for file in diff.files for hunk in file.hunks for x in hunk.lines)
    return [x.text for x in lines if x.kind != "context"]


def test_the_same_words_give_the_same_files_as_git(series):
    series.write("staged.txt", "s\n").git("add", "staged.txt")
    series.write("README.md", "# Store\n")
    for words in map(str.split, AS_IN_GIT):
        staged = words[0] in ("--staged", "--cached")
        ours = series.api.diff(*words[staged:], staged=staged)
        assert names(ours) == series.git("diff", "--name-only", *words).split(), words


def test_pathspecs_are_relative_to_the_current_folder(series):
    below = gitreview.open(series.path / "lib")
    assert names(below.diff("*.py")) == ["lib/cart.py"]
    assert names(below.diff(":!cart.py")) == ["docs/cart.md", "tests/test_cart.py"]
    assert names(below.diff(":/docs", "../tests")) == ["docs/cart.md", "tests/test_cart.py"]


def test_a_path_on_either_side_stays_a_path(series):
    series.write("main", "x\n").write("[id].tsx", "x\n").write("i.tsx", "x\n")
    (series.path / "README.md").unlink()
    assert changed(series, "main", "README.md", "[id].tsx") == ["README.md", "[id].tsx", "main"]
    assert "upstream.py" in series.review("diff", "--stat", "main", "--")
    assert names(series.api.diff("main", "--", "upstream.py")) == ["upstream.py"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("mian", "'mian' is neither a path nor a revision"),
        ("main..fxi", "'fxi' names no commit"),
        ("--base nope", "'nope' names no commit"),
        ("main fix HEAD", "too many revisions"),
        ("--commit HEAD --since-last", "cannot be used together"),
        ("--versions 1 2", "has no version 2"),
        (":(nope)lib", "Invalid pathspec magic"),
    ],
)
def test_words_that_mean_nothing_are_an_error(series, words, said):
    done = series.run("git", "review", "diff", *words.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert said in done.stderr


def test_whitespace_and_context(repo):
    repo.replace("lib/cart.py", "    prices =", "  prices =").write("README.md", "#  Shop\n")
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    diff = repo.json("diff", "-w", "-U0")
    ((hunk,),) = (file["hunks"] for file in diff["files"])
    assert [line["text"] for line in hunk["lines"]] == [AVERAGE, GUARDED]
    assert diff["notes"] == ["Only whitespace has changed: README.md"]


def test_a_base_holds_for_one_command(series):
    assert names(series.api.diff(base="HEAD~")) == ["docs/cart.md"]
    assert len(series.api.diff().files) == 3
    assert series.api.reviews() == []


def test_threads_are_placed_in_what_is_staged(repo):
    repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.replace("lib/cart.py", "TAX_RATE =", "# One\nTAX_RATE =").git("add", "--all")
    repo.replace("lib/cart.py", "# One", "# One\n# Two")
    diff = repo.api.diff(staged=True)
    assert (edits(diff), span(diff.threads[0])) == (["# One"], ("lib/cart.py", 13, 13, "moved"))


def test_one_commit_comes_with_its_message_and_its_threads(series):
    series.api.comment("lib/cart.py", lines=12, body="None?")
    series.api.comment("docs/cart.md", lines=1, body="Say more.")
    text = series.review("diff", "--commit", "HEAD~2")
    for part in ("(1 of 3)", "It divided by zero.", "None?", "Next: --commit"):
        assert part in text
    assert "Say more." not in text
    assert names(series.api.diff(commit="main~")) == ["README.md", "lib/cart.py"]


def test_versions_leave_out_the_rebase(bob, series):
    series.git("push", "origin", "main")
    series.api.request()
    series.git("rebase", "main")
    series.replace("lib/cart.py", "else 0", "else None").commit("Return None")
    series.git("push", "--force", "origin", "fix")
    series.api.request()
    bob.api.fetch()
    diff = gitreview.open(bob.path, review="fix").diff(versions=(1, 2))
    assert edits(diff) == [GUARDED, GUARDED.replace("else 0", "else None")]
    assert [version.number for version in diff.versions] == [1, 2]
    assert "from version 2 to 1" in bob.review("diff", "--review", "fix", "--versions", "2", "1")


def test_since_last_starts_from_a_look(series):
    series.write("notes.txt", "one\n").api.diff()
    assert series.api.diff(since_last=True).files == []
    series.write("notes.txt", "one\ntwo\n").commit()
    series.git("rebase", "main")
    # None of these shows all that is new.
    series.review("diff", "--stat")
    series.api.diff("lib"), series.api.diff(commit="HEAD"), series.agent.diff()
    for _ in range(2):
        assert edits(series.api.diff(since_last=True)) == ["two"]
    series.write("notes.txt", "one\ntwo\nthree\n")
    assert "1 file changed since your last look" in series.review("diff", "--since-last")
    assert edits(series.api.diff(since_last=True)) == ["three"]


def test_a_round_counts_before_a_later_look(series):
    series.api.submit()
    series.write("notes.txt", "one\n").api.diff()
    assert edits(series.api.diff(since_last=True)) == ["one"]


def test_a_damaged_look_is_no_look(series):
    series.api.diff()
    (file,) = (series.path / ".git/review").glob("look-*")
    file.write_bytes(b"\xc1")
    diff = series.api.diff(since_last=True)
    assert (diff.since_look, len(diff.files)) == (None, 3)


def test_unpushed_commits_on_the_default_branch_are_pointed_out(repo, origin):
    assert "--commit HEAD" in repo.review("diff")
    repo.write("a.txt", "a\n").commit("Add a")
    diff = repo.api.diff()
    assert (diff.files, [commit.subject for commit in diff.commits]) == ([], ["Add a"])
    assert diff.notes == ["To include 1 commit that is not pushed yet, add `--base origin/main`."]
    assert changed(repo, "--base", "origin/main") == ["a.txt"]


def test_a_branch_is_reviewed_from_another(repo, bob):
    head = begin(repo)
    repo.git("push", "origin", "fix")
    bob.git("fetch")
    made = bob.json("comment", "lib/cart.py:12", "--at", "origin/fix", "-m", "None?")
    assert (made["review"], made["code"], made["anchor"]) == ("fix", GUARDED, "exact")
    assert bob.api.viewed("lib", at="origin/fix") == ["lib/cart.py"]
    shown = page.read(service := Service.open(bob.path), Comparison(at="origin/fix"))
    assert (shown.name, shown.viewed, shown.in_work_tree) == ("fix", {"lib/cart.py"}, False)
    begun = page.begin_comment(service, shown, page.Place(shown.files[0], "new", (12, 12)))
    assert begun.finish(gitreview.NewComment(body="Too.")).anchor == "exact"
    assert page.begin_verdict(service, shown).finish("approve", "").round.head == head
    assert [review.name for review in bob.api.reviews()] == ["fix"]


def test_a_request_is_answered_and_watched_without_its_branch(repo, bob):
    begin(repo)
    repo.api.request()
    bob.api.fetch()
    service = Service.open(bob.path, review="fix")
    thread = service.comment("lib/cart.py", lines=12, suggest="    return 0")
    with pytest.raises(gitreview.ReviewError, match="not checked out here"):
        bob.api.apply(thread.id)
    assert bob.git("status", "--short") == ""
    answered = bob.api.address(thread.id)
    assert (answered.code, answered.addressed_without_change) == (GUARDED, True)

    shown = page.read(service)
    assert not shown.watcher.changed()
    repo.write("more.txt", "more\n").commit()
    repo.git("push", "origin", "fix")
    bob.git("fetch")
    assert shown.watcher.changed()
    assert page.read(service, earlier=shown).files[-1].path == "more.txt"
    assert "more.txt" in page.all_paths(service, shown)


def test_a_commit_of_another_branch_is_read_in_that_branchs_review(repo, bob):
    first = begin(repo, a="a\n")
    repo.write("b", "b\n").commit()
    repo.api.request()
    begin(repo, "top", c="c\n")
    repo.api.request()
    bob.api.fetch()
    assert bob.api.comment(body="Say why.", rev=first).review == "fix"
    diff = bob.api.diff(commit=first)
    assert (diff.name, len(diff.commits), len(diff.threads)) == ("fix", 2, 1)
    assert names(bob.api.diff(at="top")) == ["c"]
    assert bob.api.diff("origin/fix").notes == [
        "This is your work tree. To review fix, use `--at origin/fix`."
    ]


def test_a_review_with_no_request_says_how_to_see_its_branch(series):
    series.api.comment(body="Hm.")
    series.git("switch", "main")
    assert "use `--at fix`" in series.review("diff", "--review", "fix")

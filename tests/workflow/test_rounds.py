import pytest

import gitreview

from sandbox import AVERAGE, CART, GUARDED


@pytest.fixture
def feature(repo):
    """On a branch with one commit."""
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit("Guard the average")
    return repo


def changed(diff):
    signs = {"added": "+", "removed": "-"}
    return {
        file.file: [signs[x.kind] + x.text for h in file.hunks for x in h.lines if x.kind in signs]
        for file in diff.files
    }


def reasons(clone, **options):
    return [reason.code for reason in clone.api.check(**options).reasons]


def rebase_over_upstream_work(repo):
    """Main gains a file, and changes a line two away from the branch's."""
    repo.git("switch", "main")
    repo.write("upstream.py", "x = 1\n").replace(
        "lib/cart.py", "\n\ndef average", "\n# Mean.\ndef average"
    )
    repo.commit("Upstream")
    repo.git("rebase", "main", "fix")


def forget_old_commits(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")


def test_the_diff_holds_committed_uncommitted_and_untracked_work(feature):
    feature.write("README.md", "# Store\n").write("new.txt", "new\n").write("logo.png", b"\0\1")
    feature.write(".git/info/exclude", "*.log\n").write("debug.log", "noise\n")
    before = feature.git("status", "--short"), feature.git("count-objects")
    diff = feature.api.diff()
    assert diff.base == feature.tip("main")
    assert changed(diff) == {
        "README.md": ["-# Shop", "+# Store"],
        "lib/cart.py": [f"-{AVERAGE}", f"+{GUARDED}"],
        "logo.png": [],
        "new.txt": ["+new"],
    }
    assert (feature.git("status", "--short"), feature.git("count-objects")) == before
    assert list(changed(feature.api.diff("lib"))) == list(changed(feature.api.diff(at="HEAD")))


def test_the_base_is_head_on_the_default_branch_unless_chosen(repo):
    repo.write("a.txt", "a\n").commit()
    assert repo.api.diff().files == []
    repo.api.start(base="HEAD~")
    repo.write("b.txt", "b\n").commit()
    assert list(changed(repo.api.diff())) == ["a.txt", "b.txt"]


def test_a_base_branch_is_followed_through_rebases(feature):
    feature.git("switch", "-c", "stacked")
    feature.write("top.txt", "top\n").commit()
    assert feature.api.start(base="fix").base == "fix"
    feature.git("switch", "fix")
    feature.write("below.txt", "below\n").commit()
    feature.git("rebase", "fix", "stacked")
    assert list(changed(feature.api.diff())) == ["top.txt"]


def test_since_last_leaves_out_what_a_rebase_brought_in(feature):
    feature.write("notes.txt", "one\n").api.submit("request_changes")
    assert feature.api.diff(since_last=True).files == []
    feature.write("notes.txt", "one\ntwo\n").commit("Guard the average", "--amend")
    rebase_over_upstream_work(feature)
    forget_old_commits(feature)
    feature.replace("lib/cart.py", "else 0", "else 0.0")
    assert changed(feature.api.diff(since_last=True)) == {
        "lib/cart.py": [f"-{GUARDED}", f"+{GUARDED}.0"],
        "notes.txt": ["+two"],
    }
    assert feature.agent.diff(since_last=True).since is None


def test_since_last_follows_an_upstream_rename(feature):
    feature.api.submit("approve")
    feature.git("switch", "main")
    feature.git("mv", "lib/cart.py", "lib/basket.py")
    feature.commit()
    feature.git("rebase", "main", "fix")
    assert feature.api.diff(since_last=True).files == []
    assert feature.api.check(require_approval=True).ok


def test_since_last_shows_how_a_conflict_was_resolved(feature):
    feature.api.submit("approve")
    theirs = "    return total(items) // len(items)"
    feature.git("switch", "main")
    feature.replace("lib/cart.py", AVERAGE, theirs).write("upstream.py", "x = 1\n").commit()
    feature.git("rebase", "-X", "theirs", "main", "fix")
    assert changed(feature.api.diff(since_last=True)) == {
        "lib/cart.py": [f"-{theirs}", f"+{GUARDED}"]
    }
    assert reasons(feature, require_approval=True) == ["stale_approval"]


def test_since_last_when_the_base_itself_was_rewritten_and_pruned(feature):
    feature.api.submit()
    feature.git("switch", "main")
    feature.write("README.md", "# Store\n").commit("Add the cart", "--amend")
    feature.git("rebase", "--onto", "main", "fix~", "fix")
    forget_old_commits(feature)
    assert list(changed(feature.write("new.txt", "x\n").api.diff(since_last=True))) == ["new.txt"]


def test_on_the_default_branch_later_commits_are_new_work(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED).api.submit("approve")
    repo.commit()
    assert repo.api.check(require_approval=True).ok
    repo.write("more.txt", "more\n").commit()
    assert list(changed(repo.api.diff(since_last=True))) == ["more.txt"]
    assert reasons(repo, require_approval=True) == ["stale_approval"]


def test_submit_says_when_the_code_is_not_what_diff_showed(feature):
    feature.api.diff()
    assert not feature.api.submit().changed_since_diff
    feature.api.diff()
    assert feature.write("late.txt", "x\n").api.submit("approve").changed_since_diff


def test_viewed_lasts_until_the_file_changes(feature, fails):
    def viewed(space):
        return [file.file for file in space.diff().files if file.viewed]

    feature.write("a.txt", "a\n")
    assert feature.api.viewed("lib", "a.txt") == viewed(feature.api) == ["a.txt", "lib/cart.py"]
    assert viewed(feature.agent) == []
    feature.write("a.txt", "b\n").commit()
    assert viewed(feature.api) == ["lib/cart.py"]
    feature.api.viewed("lib/cart.py", undo=True)
    assert viewed(feature.api) == []
    with fails("unknown_file"):
        feature.api.viewed("nothing")


def test_check(feature):
    assert reasons(feature) == []
    assert reasons(feature, require_approval=True) == ["no_approval"]
    thread = feature.api.comment(body="x", draft=True)
    assert reasons(feature) == []
    feature.api.submit("request_changes")
    assert reasons(feature) == ["open_thread", "changes_requested"]
    feature.api.resolve(thread.id)
    feature.api.submit("comment")
    feature.agent.submit("approve")
    assert reasons(feature) == ["changes_requested"]
    feature.api.submit("approve")
    assert reasons(feature, require_approval=True) == []
    (feature.path / "lib/cart.py").chmod(0o755)
    assert reasons(feature, require_approval=True) == ["stale_approval"]
    assert reasons(feature, require_approval=True, at="HEAD") == []


def test_an_approval_holds_in_a_fresh_clone_after_a_clean_rebase(origin, feature):
    def check_in_ci(name):
        feature.git("push", "--quiet", "--force", "origin", "main", "fix")
        ci = origin.clone(name)
        ci.git("switch", "--detach", "origin/fix")
        ci.api.fetch()
        return reasons(ci, require_approval=True)

    feature.replace("lib/cart.py", "    return sum", "    audit()\n    return sum").commit()
    feature.api.submit("approve")
    feature.api.push()
    rebase_over_upstream_work(feature)
    assert reasons(feature, require_approval=True) == check_in_ci("first") == []
    feature.replace("lib/cart.py", "    audit()\n", "")
    feature.replace("lib/cart.py", "    prices =", "    audit()\n    prices =").commit()
    assert reasons(feature, require_approval=True) == check_in_ci("second") == ["stale_approval"]


def test_check_does_not_pass_for_want_of_a_review_to_check(repo, fails):
    repo.git("switch", "--detach")
    with fails("unknown_review"):
        repo.api.check()


def test_an_answer_without_a_change_is_flagged(repo):
    fixed, idle, other = (repo.api.comment("lib/cart.py", lines=n, body="x") for n in (12, 8, 3))
    repo.write("lib/cart.py", "import math\n" + CART.replace(AVERAGE, GUARDED))
    assert not repo.agent.address(fixed.id).addressed_without_change
    assert repo.agent.address(idle.id).addressed_without_change
    repo.agent.skip(other.id, "No.")
    assert [t.id for t in repo.api.resolve(addressed=True)] == [fixed.id, idle.id]


def test_a_fix_in_another_worktree_is_evidence_here(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Handle the empty list.")
    side = repo.worktree("side").replace("lib/cart.py", AVERAGE, GUARDED)
    gitreview.open(side.path, agent="claude").address(thread.id)
    here = repo.api.show(thread.id)
    assert (here.anchor, here.code_changed, here.addressed_without_change) == ("exact", True, False)
    assert here.fix.snapshot == GUARDED
    assert f"- {AVERAGE}\n  + {GUARDED}" in repo.review("show", thread.id)


def test_check_judges_the_review_of_the_code_in_question(feature):
    feature.api.start("cart-totals")
    feature.api.comment(body="x")
    feature.git("branch", "quiet", "main")
    feature.git("switch", "main")
    feature.api.resolve(feature.api.comment(body="y").id)
    assert reasons(feature, at="fix") == ["open_thread"]
    assert not gitreview.open(feature.path, review="fix").check().ok
    assert not gitreview.open(feature.path, review="quiet").check().begun
    for how in (["--detach"], ["-c", "copy"]):
        feature.git("switch", *how, "fix")
        assert reasons(feature) == ["open_thread"]


def test_an_approval_can_leave_uncommitted_files_out(feature):
    assert feature.write("notes.txt", "x\n").api.submit("approve").uncommitted == ["notes.txt"]
    (reason,) = feature.api.check(require_approval=True, at="HEAD").reasons
    assert reason.message.endswith(": notes.txt")
    feature.api.submit("approve", at="HEAD")
    assert reasons(feature, require_approval=True, at="HEAD") == []


def test_a_forks_main_is_not_the_base(repo, origin, bob):
    bob.write("new.txt", "x\n").commit()
    repo.git("remote", "add", "-f", "bob", str(bob.path))
    repo.git("switch", "-c", "contribution", "bob/main")
    assert list(changed(repo.api.diff())) == ["new.txt"]


def test_a_clone_without_the_default_branch_says_so(origin, feature, fails):
    feature.git("push", "--quiet", "origin", "fix")
    with fails("no_base"):
        origin.clone("narrow", "--single-branch", "--branch", "fix").api.diff()


def test_an_orphan_branch_is_all_new(repo):
    repo.git("switch", "--orphan", "pages")
    repo.write("index.html", "x\n").commit()
    assert list(changed(repo.api.diff())) == ["index.html"]

"""The guard's contract, its settings, and what it must leave alone."""

import json
import os
import shutil
import sys

import pytest

from gitreview.guard.judge import judge

from hook_support import before_bash, call, decision, script
from sandbox import Repo

# The guard imports late, and must answer even if that fails.
pytestmark = pytest.mark.real_program


def verdict(repo, line):
    return (judge(line, str(repo.path), seconds=120) or ["allow"])[0]


def test_a_denial_names_the_way_forward(repo):
    answer, reason = before_bash(repo, "guard", "git commit -m x")
    assert answer == "deny"
    assert "git switch -c NAME" in reason


def test_a_question_names_what_would_be_lost_without_control_characters(repo):
    repo.write("odd\x1b[2Jname", "x")
    answer, reason = before_bash(repo, "guard", "git clean -f")
    assert answer == "ask"
    assert r"odd\x1b[2Jname" in reason


@pytest.mark.parametrize(
    "payload", ["", "{", "[]", "{}", '{"tool_name": "Bash", "tool_input": {"command": 1}}', b"\xff"]
)
def test_an_unreadable_payload_is_denied(repo, payload):
    assert decision(call(repo, "guard", payload))[0] == "deny"


def test_other_tools_are_not_judged(repo):
    done = call(repo, "guard", tool_name="Read", tool_input={"file_path": ".git/HEAD"})
    assert decision(done)[0] == "allow"


def test_without_git_it_fails_closed_for_git_alone(repo):
    program, env = shutil.which("gitreview-hook"), {"PATH": "/nonexistent"}
    assert before_bash(repo, "guard", "git commit", program=program, env=env)[0] == "deny"
    assert before_bash(repo, "guard", "ls", program=program, env=env)[0] == "allow"


def test_a_wrong_hook_name_does_not_block_the_agent(repo):
    done = call(repo, "gaurd")
    assert (done.returncode, done.stdout) == (1, "")
    assert "usage" in done.stderr


def test_what_cannot_be_followed_is_put_to_the_user(repo, tmp_path):
    assert verdict(repo, "$(" * 100 + "git status") == "ask"
    script(tmp_path / "bin/git", "exec sleep 60")
    os.environ["PATH"] = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    assert judge("git commit", str(repo.path), seconds=0.2)[0] == "ask"


@pytest.mark.parametrize(
    ("line", "allowed"),
    [("cd /src/gitreview && rm -rf build && make", "triage"), ("git push && git commit", None)],
)
def test_it_loads_no_other_layer_and_little_for_other_commands(repo, line, allowed):
    code = "import sys, gitreview.hooks.guard as g; g.guard(); print(*sys.modules, file=sys.stderr)"
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": line}})
    loaded = set(repo.run(sys.executable, "-c", code, stdin=payload).stderr.split())
    packages = {name.split(".")[1] for name in loaded if name.startswith("gitreview.")}
    assert packages == {"hooks", "guard"}
    if allowed:
        assert {n for n in loaded if ".guard." in n} == {f"gitreview.guard.{allowed}"}
        assert not loaded & {"json", "subprocess", "tree_sitter"}


def test_it_runs_no_program_that_the_config_names(repo, tmp_path):
    program = script(tmp_path / "named", f"touch {tmp_path / 'ran'}; cat")
    repo.write(".gitattributes", "* filter=a=b diff=a\n").commit()
    repo.git("switch", "-c", "done")
    repo.write("README.md", "# Stop\n")
    for key in ("core.fsmonitor", "filter.a=b.clean", "filter.a=b.process", "diff.a.textconv"):
        repo.git("config", key, str(program))
    repo.git("config", "filter.a=b.required", "true")

    assert verdict(repo, "git diff --quiet; git reset --hard; git commit -m x") == "ask"
    assert not (tmp_path / "ran").exists()


def test_branches_are_protected_by_pattern(repo):
    repo.git("config", "--add", "review.guard.protect", "release/* !release/next")
    assert verdict(repo, "git push origin HEAD:release/1") == "deny"
    assert verdict(repo, "git push origin HEAD:release/next") == "allow"
    assert verdict(repo, "git commit") == "deny"
    repo.git("config", "--add", "review.guard.protect", "!main")
    assert verdict(repo, "git commit") == "allow"


def test_the_remotes_default_branch_is_protected(repo, origin):
    repo.git("switch", "-c", "trunk")
    repo.git("push", "origin", "trunk")
    assert verdict(repo, "git commit") == "allow"
    repo.git("remote", "set-head", "origin", "trunk")
    assert verdict(repo, "git commit") == "deny"


@pytest.mark.parametrize(
    ("value", "expected"),
    [("allow", "allow"), ("false", "allow"), ("Ask", "ask"), ("alow", "deny")],
)
def test_each_rule_has_its_own_setting(repo, value, expected):
    repo.git("config", "review.guard.protectedCommit", value)
    assert verdict(repo, "git commit") == expected
    assert verdict(repo, "git commit -n") == "deny"


def test_a_branch_whose_pull_request_is_merged_takes_no_commit(repo):
    repo.git("switch", "-c", "Fix.cart")
    repo.write("a", "a").commit()
    repo.git("config", "branch.Fix.cart.reviewMerged", "https://example.com/pull/7")
    answer, reason = judge("git commit", str(repo.path), seconds=120)
    assert answer == "deny"
    assert "pull/7" in reason
    assert "git switch --no-track -c NAME main" in reason
    assert verdict(repo, "git switch -c next && git commit") == "allow"


def test_a_merged_branch_is_known_in_a_clone_that_did_not_write_it(repo):
    repo.git("branch", "unbegun")
    repo.git("switch", "-c", "done")
    repo.write("a", "a").commit()
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-edit", "done")
    bob = repo.clone("bob")
    for branch, expected in (("done", "deny"), ("unbegun", "allow")):
        bob.git("switch", branch)
        assert verdict(bob, "git commit") == expected


def test_another_notes_ref_is_protected_when_reviews_are_there(repo):
    repo.git("config", "review.notesRef", "refs/notes/team")
    assert verdict(repo, "git notes --ref team prune") == "deny"


def test_a_scratch_repository_may_be_removed_unless_it_holds_reviews(repo):
    scratch = repo.clone("scratch")
    assert verdict(repo, "rm -rf ../scratch") == "allow"
    scratch.review("comment", "-m", "Keep this.")
    assert verdict(repo, "rm -rf ../scratch") == "deny"


def test_taking_one_side_of_a_conflict_loses_nothing(repo):
    repo.git("switch", "-c", "other")
    repo.write("README.md", "theirs\n").commit()
    repo.git("switch", "-c", "mine", "main")
    repo.write("README.md", "ours\n").commit()
    repo.run("git", "merge", "other")
    assert verdict(repo, "git checkout --theirs README.md") == "allow"
    assert verdict(repo, "git checkout --ours . && git add . && git commit") == "allow"


def test_a_reftable_repository_is_judged_alike(newer_git, tmp_path):
    repo = Repo.init(tmp_path / "table", "--ref-format=reftable")
    assert verdict(repo, "git commit") == "allow"
    repo.write("a", "a").commit()
    assert verdict(repo, "git commit") == "deny"
    assert verdict(repo, "git switch -c x && git commit") == "allow"

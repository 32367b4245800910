"""What an approval covers, and how `verify` reads a history."""

import json
import random
from hashlib import sha256

import pytest

from gating import codes
from sandbox import NOTES, Repo
from teamwork import advance, begin

soak = pytest.mark.soak
LINES = "".join(f"{number}\n" for number in range(40))
BY_GIT = {
    "merge": ["merge --no-ff --no-edit fix"],
    "squash": ["merge --squash fix", "commit --message Squashed"],
    # Without `-x`, a commit that is picked within the second keeps its id.
    "rebase": ["cherry-pick -x main..fix"],
}


@pytest.fixture
def approved(team):
    team.protect(f=LINES).ask(f=LINES.replace("\n30\n", "\nthirty\n"), g="New.\n")
    team.give(team.bob)
    return team


def on_main(repo, *commands):
    repo.git("switch", "--quiet", "main")
    repo.git("pull", "--quiet", "--ff-only")
    for command in commands:
        repo.git(*command.split())
    return repo.tip("main")


def spans(result):
    return [(each.review, each.ok) for each in result.landings]


@pytest.mark.parametrize(
    "method", ["squash", *(pytest.param(m, marks=soak) for m in (None, "rebase", "no-ff"))]
)
def test_merge_lands_after_the_target_has_moved(approved, method):
    approved.land("other", f=LINES.replace("\n3\n", "\nthree\n"))
    merged = approved.hook().ada.api.merge(method=method)
    approved.origin.git("branch", "--delete", "--force", "fix")
    approved.origin.git("gc", "--quiet", "--prune=now")
    result = approved.verify()
    assert spans(result) == [("other", True), ("fix", True)]
    assert result.landings[-1].to == merged.commit
    assert result.trusted == approved.root


@soak
@pytest.mark.parametrize("way", BY_GIT)
@pytest.mark.parametrize("meanwhile", ["nothing", "edit", "rename"])
def test_plain_git_lands_after_the_target_has_moved(approved, way, meanwhile):
    if meanwhile == "edit":
        approved.land("other", f=LINES.replace("\n3\n", "\nthree\n"))
    elif meanwhile == "rename":
        approved.dan.git("switch", "--quiet", "--create", "other")
        approved.dan.git("mv", "f", "renamed")
        approved.dan.commit()
        approved.dan.api.request()
        approved.give(approved.bob, branch="other")
        approved.dan.api.merge()
    assert approved.check() == set()
    on_main(approved.ada, *BY_GIT[way])
    assert not approved.hook().push()
    assert spans(approved.verify())[-1] == ("fix", True)


@soak
def test_a_merge_that_was_kept_back_is_judged_again_when_it_is_sent(approved, fails):
    approved.ada.api.merge(method="squash", push=False)
    approved.give(approved.carol, "request_changes")
    with fails("changes_requested"):
        approved.ada.api.merge("fix")
    assert approved.origin.tip("main") == approved.root
    approved.give(approved.carol)
    approved.ada.api.merge("fix")
    assert spans(approved.verify()) == [("fix", True)]


@soak
def test_a_merge_may_bring_nothing_of_its_own(approved):
    approved.land("other")
    on_main(approved.ada, "merge --no-ff --no-commit fix")
    approved.ada.write("evil", "Evil.\n").commit()
    assert "(stale_approval)" in approved.hook().push()


@soak
def test_the_same_lines_in_another_place_are_another_change(team):
    twice = "a\nb\nc\n" * 2
    team.protect(f=twice).ask(f=twice.replace("b", "B", 1))
    team.give(team.bob)
    team.ada.write("f", "a\nb\nc\na\nB\nc\n").commit("Moved", "--amend")
    assert "stale_approval" in team.check()
    assert team.hook().push()


@soak
def test_a_conflict_is_not_covered_whatever_the_attributes_say(team):
    team.protect(f="a\n", **{".gitattributes": "* merge=union\n"}).ask(f="b\n")
    team.give(team.bob)
    team.land("other", f="c\n")
    assert {"merge_conflict", "stale_approval"} <= team.check()
    on_main(team.ada, *BY_GIT["merge"])
    assert team.hook().push()


@soak
def test_a_replace_ref_changes_nothing(approved):
    ada, good = approved.ada, approved.ada.tip("@")
    evil = ada.write("evil", "Evil.\n").commit("Evil", "--amend")
    trees = ada.tip(f"{evil}^{{tree}}"), ada.tip(f"{good}^{{tree}}")
    replacing = [f"{good}:refs/replace/{evil}", f"{trees[1]}:refs/replace/{trees[0]}"]
    assert not approved.hook().push(*replacing)
    assert approved.push()
    approved.unhook()
    approved.push()
    ada.git("fetch", "--quiet", "origin", "refs/replace/*:refs/replace/*")
    assert not ada.api.verify().ok


@soak
@pytest.mark.parametrize("way", ["squash", "rebase"])
@pytest.mark.parametrize("is_revert_reviewed", [True, False])
def test_an_approval_is_spent_by_its_landing(approved, way, is_revert_reviewed):
    ada, dan = approved.ada, approved.dan
    on_main(ada, *BY_GIT[way])
    approved.push()
    on_main(dan, "switch --quiet --create undo", f"revert --no-edit {approved.root}..")
    if is_revert_reviewed:
        dan.api.request()
        approved.give(approved.bob, branch="undo")
    approved.push(by=dan)
    on_main(ada, "merge --squash fix", "commit --message Again")
    assert "was spent" in approved.hook().push()
    approved.unhook()
    approved.push()
    result = approved.verify()
    assert result.landings[0].ok
    assert "stale_approval" in codes(result.landings[-1].reasons)


@soak
def test_one_push_may_hold_several_landings(approved):
    approved.ask("second", approved.dan, h="Second.\n")
    approved.give(approved.bob, branch="second")
    approved.ada.git("fetch", "--quiet")
    on_main(approved.ada, *BY_GIT["rebase"], "merge --no-ff --no-edit origin/second")
    assert not approved.hook().push()
    assert spans(approved.verify()) == [("fix", True), ("second", True)]


@soak
def test_only_a_landings_result_is_judged(approved):
    approved.ada.write("debug", "Debug.\n").commit()
    approved.ada.git("revert", "--no-edit", "HEAD")
    assert approved.accepts().from_ == approved.root


@soak
def test_a_reviewed_revert_does_not_hide_the_push_that_it_undoes(approved):
    approved.ada.api.merge()
    advance(approved.dan, "evil")
    on_main(approved.dan, "switch --quiet --create undo", "revert --no-edit HEAD")
    approved.dan.api.request()
    approved.give(approved.bob, branch="undo")
    approved.dan.api.merge()
    assert spans(approved.verify()) == [("fix", True), (None, False), ("undo", True)]


@pytest.fixture
def stacked(approved):
    begin(approved.ada, "child", h="Child.\n")
    assert approved.ada.api.request().request.target == "fix"
    approved.give(approved.bob, branch="child")
    return approved.hook()


@soak
def test_a_child_keeps_its_approval_when_its_parent_is_merged(stacked):
    stacked.ada.api.merge("fix", method="no-ff")
    stacked.ada.api.merge("child")
    assert spans(stacked.verify()) == [("fix", True), ("child", True)]


@soak
def test_the_child_of_a_squashed_parent_starts_again(stacked, fails):
    ada = stacked.ada
    ada.api.merge("fix", method="squash")
    status = ada.api.status()
    assert status.verdicts[0].stale
    assert not ada.api.inbox().items
    with fails("stale_approval"):
        ada.api.merge("child")
    said = ada.review("status")
    ada.git(*said.split("`git ")[1].split("`")[0].split())
    ada.git("push", "--quiet", "--force", "origin", "child")
    ada.api.request()
    assert stacked.check() == {"stale_approval"}
    stacked.give(stacked.bob, branch="child")
    ada.api.merge()
    assert stacked.verify().ok


@soak
def test_an_approved_commit_that_was_never_requested_outlives_a_squash(approved):
    ada = approved.ada
    approved.land("one")
    ada.git("pull", "--quiet", "--rebase", "origin", "main")
    ada.git("push", "--quiet", "--force", "origin", "fix")
    approved.give(approved.bob)
    approved.land("two")
    on_main(ada, *BY_GIT["squash"])
    assert not approved.hook().push("HEAD:main", ":fix")
    assert approved.verify().ok


@soak
def test_what_happens_after_a_landing_does_not_undo_it(approved):
    carol = approved.carol
    carol.api.fetch()
    approved.ada.api.merge(method="squash")
    # She has not fetched since, and does not know that it has landed.
    carol.on("fix").submit("request_changes")
    carol.api.push()
    approved.ask("leave", approved.dan, **{".reviewsigners": approved.signers(["ada", "dan"])})
    approved.give(approved.bob, branch="leave")
    approved.dan.api.merge()
    assert spans(approved.verify()) == [("fix", True), ("leave", True)]
    approved.ask("late", h="Late.\n")
    approved.give(approved.bob, branch="late")
    assert approved.check() == {"bad_signature"}


@soak
@pytest.mark.parametrize("then", [None, "approve"])
def test_a_veto_that_was_first_pushed_after_the_landing_does_not_undo_it(approved, then):
    carol = approved.hook().carol
    carol.api.fetch()
    carol.on("fix").submit("request_changes")
    approved.ada.api.merge(method="squash")
    if then:
        carol.on("fix").submit(then)
    carol.api.push()
    assert approved.verify().ok


@soak
def test_a_veto_that_was_dated_again_is_still_one_veto(approved):
    carol = approved.carol
    carol.api.fetch()
    carol.on("fix").submit("request_changes")
    approved.land("other")
    carol.api.push()
    assert len(approved.statements("request_changes")) == 2
    assert approved.check() == {"changes_requested"}
    approved.give(carol)
    approved.ada.api.merge()
    assert approved.verify().ok


@soak
@pytest.mark.parametrize("trick", ["forged postscript", "removed", "sent by git"])
def test_a_veto_that_was_sent_in_time_keeps_its_date(approved, trick):
    carol, before = approved.carol, approved.origin.tip(NOTES)
    carol.api.fetch()
    carol.on("fix").submit("request_changes")
    carol.git("push", "--quiet", "origin", NOTES) if trick == "sent by git" else carol.api.push()
    (veto,) = approved.statements("request_changes").values()
    if trick == "removed":
        approved.origin.git("update-ref", NOTES, before)
    approved.push()
    if trick == "forged postscript":
        terms = json.loads(veto["text"]) | {"tip": approved.origin.tip("main")}
        terms["replaces"] = [sha256(veto["text"].encode()).hexdigest()]
        approved.plant("statement", text=json.dumps(terms), signature=veto["signature"])
    carol.api.push()
    assert codes(approved.verify().landings[0].reasons) == {"changes_requested"}


@soak
def test_an_approval_after_the_landing_does_not_make_it_good(team):
    team.protect().ask()
    team.push()
    team.state("approve", "bob", base=team.root)
    assert not team.verify().ok


@soak
def test_verify_works_offline_once_it_has_run(approved):
    approved.land("other")
    approved.ada.api.merge(method="squash")
    approved.origin.git("branch", "--delete", "--force", "fix")
    clone = approved.origin.clone("auditor")
    clone.review("fetch")
    first = clone.json("verify")
    approved.origin.path.rename(approved.origin.path.with_name("gone"))
    assert first["ok"]
    assert clone.json("verify") == first
    assert {"from", "to", "review", "requester", "approvers", "ok", "reasons"} < {
        *first["landings"][0]
    }


@soak
def test_a_range_begins_after_a_failure(approved, fails):
    direct = advance(approved.dan)
    approved.ada.api.merge()
    done = approved.ada.run("git", "review", "verify")
    assert done.returncode == 1
    assert "1 of 2 landings did not pass" in done.stdout
    assert f"verify {direct[:12]}..main" in done.stdout
    assert spans(approved.verify(f"{direct}..main")) == [("fix", True)]
    with fails("bad_range"):
        approved.verify("origin/fix..main")
    with fails("shallow_clone"):
        approved.origin.clone("shallow", "--depth=1").api.verify()


def test_verify_fails_with_no_policy(repo):
    done = repo.run("git", "review", "verify")
    assert done.returncode == 1
    assert "policy init" in done.stdout


@soak
def test_verify_fails_for_what_came_after_the_policy_was_removed(team):
    team.protect().ada.git("rm", "--quiet", ".reviewconfig")
    team.ada.commit()
    team.ada.write("free", "Free.\n").commit()
    team.push()
    first, second = team.verify().landings
    assert "no_approval" in codes(first.reasons)
    assert codes(second.reasons) == {"no_policy"}


@soak
@pytest.mark.parametrize("seed", range(2))
def test_over_random_histories_only_a_clean_merge_of_an_approved_tree_passes(team, seed):
    """Git's own `merge`, on the approved base, is the judge of what is clean."""
    chance, ada = random.Random(seed), team.protect(f=LINES, g=LINES).hook().ada
    ada.api.start("any")
    judge = Repo.init(ada.path.with_name("judge"))

    def edit():
        lines = ada.read(name := chance.choice("fg")).splitlines(keepends=True)
        lines[chance.randrange(8) * 2] = f"{chance.random()}\n"
        return ada.write(name, "".join(lines)).commit()

    def cleanly_merged(old, head):
        judge.git("fetch", "--quiet", ada.path.as_uri(), "+refs/*:refs/copy/*")
        judge.git("checkout", "--quiet", "--force", "--detach", old)
        is_clean = not judge.run("git", "merge", "--no-edit", head).returncode
        return judge.tip("@^{tree}") if is_clean else None

    tips, waiting, passed = [team.root], [], 0
    for number in range(12):
        ada.git("switch", "--quiet", "--create", f"b{number}", chance.choice(tips[-3:]))
        head = [edit() for _ in range(chance.randint(1, 2))][-1]
        ada.git("push", "--quiet", "origin", "HEAD")
        if chance.random() < 0.8:
            ada.api.start(f"r{number}")
            team.state("request", "ada")
            team.state("approve", "bob")
            waiting.append(head)
        head, old = chance.choice([head, *waiting]), tips[-1]
        ada.git("switch", "--quiet", "--force-create", "landing", old)
        way = chance.choice(["--ff", "--no-ff", "--squash"])
        ada.run("git", "merge", "--no-edit", "--strategy-option=theirs", way, head)
        ada.run("git", "commit", "--message", "Squashed")
        new = edit() if chance.random() < 0.2 else ada.tip("@")
        is_covered = ada.tip("@^{tree}") in [cleanly_merged(old, each) for each in waiting]
        assert (not team.push()) == is_covered
        if is_covered:
            tips.append(new)
            waiting.remove(head)
            passed += 1
    result = team.verify()
    assert 0 < passed < 12
    assert result.ok
    assert [landing.to for landing in result.landings] == tips[1:]

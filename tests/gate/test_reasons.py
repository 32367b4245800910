"""Each reason and each way round the gate, before `check`, the hook and `verify` alike."""

import json
from hashlib import sha256

import pytest

from gating import POLICY, codes
from sandbox import NOTES
from teamwork import begin

soak = pytest.mark.soak
TWO = f"{POLICY}approvals = 2\n"
BOB = {"name": "Bob", "email": "bob@example.com"}


@pytest.fixture
def asked(team):
    team.protect().ask()
    return team


@pytest.fixture
def vetoed(asked):
    asked.give(asked.bob)
    asked.give(asked.carol, "request_changes")
    asked.ada.api.fetch()
    return asked


def test_a_requested_and_approved_change_passes(asked):
    asked.give(asked.bob)
    landing = asked.accepts()
    assert (landing.from_, landing.review) == (asked.root, "fix")
    assert (landing.requester, landing.approvers) == ("ada@example.com", ["bob@example.com"])


@soak
def test_no_approval(asked):
    asked.refuses("no_approval")


@soak
def test_an_agents_verdict_is_not_signed_and_does_not_count(asked, caplog):
    asked.bob.api.fetch()
    asked.bob.on("fix", agent="claude").submit("approve")
    asked.bob.api.push()
    assert "will not count" in caplog.text
    assert not asked.statements("approve")
    asked.state("approve", "bob", agent="claude")
    asked.refuses("no_approval")


@soak
@pytest.mark.parametrize("signed", ["true", "false"])
def test_bots_and_imported_verdicts_never_count(team, signed):
    head = team.protect(f"{POLICY}signed = {signed}\n").ask()
    round = {
        "verdict": "approve",
        "head": head,
        "base": team.root,
        "tree": team.ada.tip("@^{tree}"),
    }
    origin = {"system": "github", "host": "github.com", "id": "review/1"}
    team.plant("submit", round="s_1", author={**BOB, "bot": True}, **round)
    team.plant("submit", round="s_2", author=BOB, origin=origin, **round)
    team.refuses("no_approval")


@soak
def test_a_persons_keys_and_aliases_are_one_person(team):
    signers = team.signers() + team.signers(["bob"]).replace("bob@", "robert@", 1)
    aliased = f'{TWO}[person "bob@example.com"]\nalias = Carol@example.com\n'
    team.protect(aliased, **{".reviewsigners": signers}).ask()
    for name, key in (("bob", "bob"), ("bob", "bob"), ("carol", "carol"), ("robert", "bob")):
        team.state("approve", name, key)
    team.refuses("no_approval")


@soak
def test_two_approvals_take_three_people(team):
    team.protect(TWO).ask()
    team.give(team.bob)
    assert team.check() == {"no_approval"}
    team.give(team.ada)
    assert team.check() == {"self_approval"}
    team.give(team.carol)
    assert team.accepts().approvers == ["bob@example.com", "carol@example.com"]


@soak
def test_an_agents_request_is_its_persons(team):
    begin(team.protect().ada)
    team.ada.agent.request()
    team.give(team.ada)
    team.refuses("self_approval")


@soak
def test_one_person_may_approve_their_agents_work_if_the_policy_says_so(team):
    begin(team.protect(f"{POLICY}selfApproval = true\n").ada)
    team.ada.agent.request()
    team.give(team.ada)
    assert team.ada.api.inbox().items[0].reason == "ready_to_merge"
    team.accepts()


@soak
def test_an_invented_author_and_request_do_not_make_a_second_person(team):
    ada = team.protect().ada
    begin(ada)
    ada.commit("Bob's, honestly", "--amend", "--author=Bob <bob@example.com>")
    ada.api.submit("approve")
    ada.api.push()
    team.plant(
        "request",
        author=BOB,
        request="q_1",
        title="t",
        target="main",
        branch="fix",
        head=ada.tip("HEAD"),
        base=team.root,
    )
    team.state("request", "bob", key="ada")
    team.refuses("no_request")


@soak
def test_a_request_for_earlier_content_is_no_request(asked):
    asked.ada.write("more", "More.\n").commit()
    asked.state("approve", "bob")
    assert asked.check() == {"no_request"}


@soak
def test_a_round_under_a_reviewers_name_is_unsigned(asked):
    code = {"head": asked.ada.tip("@"), "base": asked.root, "tree": asked.ada.tip("@^{tree}")}
    asked.plant("submit", author=BOB, round="s_1", verdict="approve", **code)
    asked.refuses("unsigned")


@pytest.mark.parametrize(
    "how",
    [
        {"signer": "bob", "key": "ada"},
        pytest.param({"signer": "eve"}, marks=soak),
        pytest.param({"signer": "bob", "namespace": "git"}, marks=soak),
    ],
)
def test_bad_signature(asked, how):
    asked.state("approve", **how)
    asked.refuses("bad_signature")


@soak
def test_a_signature_does_not_carry_over_to_other_code(asked):
    asked.give(asked.bob)
    (event,) = asked.statements("approve").values()
    asked.ada.write("evil", "Evil.\n").commit()
    asked.ada.api.request()
    terms = json.loads(event["text"])
    terms |= {"commit": asked.ada.tip("@"), "tree": asked.ada.tip("@^{tree}")}
    asked.plant("statement", text=json.dumps(terms), signature=event["signature"])
    assert asked.check() == {"bad_signature", "stale_approval"}


@soak
def test_a_change_cannot_list_its_own_approver(asked):
    asked.ada.write(".reviewsigners", asked.signers(["ada", "eve"]))
    asked.ada.write(".reviewconfig", f"{POLICY}signed = false\nselfApproval = true\n").commit()
    asked.ada.api.request()
    asked.give(asked.eve)
    asked.refuses("bad_signature")


@soak
@pytest.mark.parametrize("options", [(), ("--amend",)])
def test_code_that_changed_after_the_approval_is_stale(asked, options):
    asked.give(asked.bob)
    asked.ada.write("lib/cart.py", "evil\n").commit("Evil", *options)
    assert asked.check() == {"stale_approval", "no_request"}
    assert "(stale_approval)" in asked.hook().push()
    asked.unhook()
    asked.push()
    assert not asked.verify().landings[-1].ok


@soak
def test_an_approval_for_another_target_is_stale(asked):
    asked.state("approve", "bob", target="release")
    asked.refuses("stale_approval")


@soak
def test_a_narrowed_base_hides_nothing(team, caplog):
    ada, bob = team.protect().ada, team.bob
    begin(ada, evil="Evil.\n", good="Good.\n")
    ada.git("push", "--quiet", "origin", "fix")
    bob.git("fetch", "--quiet")
    bob.git("switch", "--quiet", "fix")
    bob.api.start(base="HEAD~")
    bob.api.submit("approve")
    bob.api.push()
    assert "will not count" in caplog.text
    team.state("request", "ada")
    assert team.check() == {"stale_approval"}
    assert team.hook().push()


@soak
def test_a_request_cannot_narrow_what_check_judges(asked):
    asked.give(asked.bob)
    ada, good = asked.ada, asked.ada.tip("@")
    ada.git("reset", "--quiet", "--hard", asked.root)
    evil = ada.write("evil", "Evil.\n").commit()
    ada.git("cherry-pick", good)
    where = {"target": "main", "branch": "fix", "head": ada.tip("@"), "base": evil, "after": evil}
    asked.plant("request", request="q_2", title="t", **where)
    assert asked.check() == {"stale_approval", "no_request"}


@soak
def test_junk_under_a_reviewers_name_stops_nothing(asked):
    asked.give(asked.bob)
    blob, absent = asked.ada.tip("@:README.md"), "1" * len(asked.root)
    asked.plant("statement", text="[[[")
    asked.plant("submit", author=BOB, round="s_1", verdict="request_changes")
    asked.plant("submit", author=BOB, round="s_2", verdict="approve")
    for id in (blob, absent):
        for kind in ("approve", "request_changes"):
            asked.state(kind, "carol", key="eve", tip=id, base=id, commit=id, tree=id)
    asked.accepts()


@soak
def test_an_owner_must_approve_each_path_old_or_new(team):
    teams = '[team "core"]\nmember = carol@example.com\n[person "dan@example.com"]\nlogin = dan\n'
    owners = {".github/CODEOWNERS": "/lib/ @acme/core\n*.md @dan\n", "CODEOWNERS": "* @nobody\n"}
    ada = team.protect(f"{POLICY}codeOwners = true\n{teams}", **owners).ada
    ada.git("switch", "--quiet", "--create", "fix")
    ada.git("mv", "lib/cart.py", "cart.md")
    ada.write(".github/CODEOWNERS", "").commit()
    asked = ada.api.request().request.reviewers
    assert [each.email for each in asked] == ["carol@example.com", "dan@example.com"]
    team.give(team.dan)
    assert "lib/cart.py" in team.hook().push()
    assert team.check() == {"owner_approval"}
    team.give(team.carol)
    team.accepts()


def test_a_veto_stands(vetoed):
    vetoed.refuses("changes_requested")


def withdrawn(team):
    (round,) = (r.id for r in team.ada.api.status().verdicts if r.verdict == "request_changes")
    team.plant("withdraw", round=round)


def purged(team):
    team.plant("purge", events=list(team.statements("request_changes")))
    assert team.statements("request_changes")


def begun_anew(team):
    team.ada.api.delete_review("fix")
    team.land("other")
    team.ada.git("pull", "--quiet", "--rebase", "origin", "main")
    team.ada.git("switch", "--quiet", "--create", "again")
    team.ada.api.request()
    team.give(team.bob, branch="again")


def lifted_by_others(team):
    (event,) = team.statements("request_changes").values()
    veto = [id_of(event)]
    team.state("approve", "bob", replaces=veto)
    team.state("approve", "carol", key="ada", replaces=veto)
    team.state("approve", "carol", agent="claude", replaces=veto)
    team.state("dismiss", "ada", replaces=veto)
    team.state("dismiss", "eve", replaces=veto)
    team.state("dismiss", "dan", key="", replaces=veto)
    team.state("dismiss", "dan", agent="claude", replaces=veto)
    team.state("dismiss", "dan")


def id_of(event):
    return sha256(event["text"].encode()).hexdigest()


@soak
@pytest.mark.parametrize(
    "trick",
    [lambda t: t.ada.agent.close_review(), withdrawn, purged, begun_anew, lifted_by_others],
)
def test_no_trick_lifts_a_veto(vetoed, trick):
    trick(vetoed)
    vetoed.ada.api.push()
    vetoed.refuses("changes_requested")


@soak
def test_an_old_approval_filed_again_lifts_no_veto(asked):
    asked.give(asked.bob)
    (event,) = asked.statements("approve").values()
    asked.give(asked.bob, "request_changes")
    asked.plant("statement", clock=900, text=event["text"], signature=event["signature"])
    asked.refuses("changes_requested", "no_approval")


@soak
def test_a_veto_binds_its_review_when_the_code_changes(vetoed):
    vetoed.ada.write("more", "More.\n").commit()
    vetoed.ada.api.request()
    vetoed.give(vetoed.bob)
    vetoed.refuses("changes_requested")


@soak
@pytest.mark.parametrize("branch", ["fix", "again"])
def test_their_own_later_verdict_lifts_a_veto(vetoed, branch):
    if branch == "again":
        begun_anew(vetoed)
    vetoed.give(vetoed.carol, branch=branch)
    vetoed.accepts()


@soak
def test_an_unlisted_or_forged_veto_holds_up_nothing(asked):
    asked.give(asked.bob)
    asked.give(asked.eve, "request_changes")
    asked.state(
        "request_changes",
        "bob",
        key="eve",
        replaces=list(map(id_of, asked.statements("approve").values())),
    )
    asked.accepts()


@soak
def test_a_dismissal_lifts_a_veto_and_shows_everywhere(vetoed):
    def dismiss(who, *more, env=None):
        who.api.fetch()
        args = ("dismiss", "carol@example.com", "--review", "fix", "--json", *more)
        done = who.run("git", "review", *args, env=env)
        return json.loads(done.stderr)["error"]["code"] if done.returncode else None

    assert dismiss(vetoed.ada, "-m", "Mine.") == "own_review"
    assert dismiss(vetoed.eve, "-m", "Why not.") == "not_listed"
    assert dismiss(vetoed.dan, "-m", "So.", env={"GIT_REVIEW_AGENT": "x"}) == "not_for_agents"
    assert dismiss(vetoed.dan) == "empty_body"
    by_name = vetoed.dan.run("git", "review", "dismiss", "carol", "--review", "fix", "-m", "So.")
    assert "someone who has: carol@example.com" in by_name.stderr
    assert dismiss(vetoed.dan, "-m", "Carol is away.") is None
    vetoed.dan.api.push()
    assert "dismissed the request for changes by carol" in vetoed.ada.review("fetch")
    for command in ("status", "log"):
        said = vetoed.ada.review(command)
        assert "Dan dismissed the request for changes by carol" in said
        assert "is away" in said
    vetoed.ada.review("purge", vetoed.ada.api.status().dismissals[0].id, "--yes")
    assert "is away" not in vetoed.ada.review("log")
    (lifted,) = vetoed.accepts().dismissals
    assert (lifted.dismissed, lifted.by) == ("carol@example.com", "dan@example.com")


@soak
def test_whoever_requested_the_same_content_cannot_dismiss(vetoed):
    dan = vetoed.dan
    dan.api.fetch()
    dan.git("switch", "--quiet", "--create", "copy", "origin/fix")
    dan.api.start("copy")
    dan.api.request(target="main")
    done = dan.run("git", "review", "dismiss", "carol@example.com", "--review", "fix", "-m", "So.")
    assert "you asked for this review" in done.stderr


@soak
def test_a_dismissal_does_not_lift_a_later_veto(vetoed):
    vetoed.dan.api.fetch()
    vetoed.dan.review("dismiss", "carol@example.com", "--review", "fix", "-m", "Away.")
    vetoed.dan.api.push()
    vetoed.give(vetoed.carol, "request_changes")
    assert vetoed.check() == {"changes_requested"}


@soak
def test_threads_hold_up_check_and_the_hook_but_not_verify(asked):
    ada, bob = asked.ada, asked.bob
    bob.api.fetch()
    thread = bob.on("fix").comment("lib/cart.py", lines=12, body="Why?").id
    asked.give(bob)
    assert asked.check() == {"open_thread"}
    assert "(open_thread)" in asked.hook().push()
    bob.api.reply(thread, "And this?")
    bob.api.push()
    ada.api.resolve(thread)
    ada.api.push()
    assert asked.check() == {"unseen_reply"}
    assert "(unseen_reply)" in asked.push()
    ada.api.resolve(thread)
    assert not asked.push("HEAD:main", NOTES)
    bob.on("fix").comment(body="One more thing.")
    bob.api.push()
    assert asked.verify().ok


@soak
@pytest.mark.parametrize("text", [f"{POLICY}aprovals = 2\n", f"{POLICY}[include]\n"])
def test_a_landing_may_not_leave_the_policy_unreadable(team, text):
    team.protect().ask(**{".reviewconfig": text})
    team.give(team.bob)
    assert ".reviewconfig, line 2" in team.hook().push()
    team.unhook()
    team.refuses("bad_policy")


@soak
def test_without_signatures_names_are_believed_and_authors_left_out(team):
    ada = team.protect(f"{POLICY}signed = false\n").ada
    for who in (ada, team.bob, team.carol):
        who.git("config", "review.signingKey", "/no/such/key")
    begin(ada)
    ada.commit("Bob's", "--amend", "--author=Bob <bob@example.com>")
    ada.api.request()
    team.give(team.bob)
    assert team.check() == {"self_approval"}
    team.give(team.carol, "request_changes")
    ada.api.close_review()
    assert "changes_requested" in team.check()
    ada.api.reopen_review()
    team.give(team.carol)
    team.accepts()


@soak
def test_no_hint_tells_an_agent_to_approve_or_dismiss(vetoed):
    vetoed.ada.write("more", "More.\n").commit()
    reasons = vetoed.ada.agent.check().reasons
    assert codes(reasons) == {"stale_approval", "no_request", "changes_requested"}
    hints = " ".join(reason.hint for reason in (*reasons, *vetoed.ada.agent.status().gate))
    hints += vetoed.hook().push() + vetoed.push("HEAD~:main")
    assert "git review check --target main" in hints
    assert "--approve" not in hints
    assert "dismiss" not in hints

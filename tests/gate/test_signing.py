"""When and with what a verdict is signed, and what `check` judges by."""

import os
import subprocess
import time

import pytest

from gitreview import ReviewError
from gitreview.service import page
from gitreview.service.service import Service

from gating import codes, make_key
from teamwork import begin

soak = pytest.mark.soak


@pytest.fixture
def bob(team):
    team.protect().ask()
    team.bob.api.checkout("fix")
    return team.bob


def approve_on_a_page(repo, **options):
    service = Service.open(repo.path, **options)
    shown = page.read(service)
    page.begin_verdict(service, shown).finish("approve", "")
    return codes(repo.api.check().reasons)


@soak
def test_a_key_in_ssh_agent_is_found_as_git_finds_it(bob, keys, tmp_path):
    os.environ["SSH_AUTH_SOCK"] = socket = str(tmp_path / "agent")
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            while not os.path.exists(socket) and agent.poll() is None:
                time.sleep(0.02)
            subprocess.run(["ssh-add", "-q", keys / "bob"], check=True)
            bob.git("config", "--unset", "review.signingKey")
            bob.git("config", "gpg.format", "ssh")
            (tmp_path / "only.pub").write_text(public := (keys / "bob.pub").read_text())
            for key in (f"key::{public.strip()}", str(tmp_path / "only.pub")):
                bob.git("config", "user.signingKey", key)
                bob.api.submit("request_changes")
                assert "changes_requested" in codes(bob.api.check().reasons)
                assert approve_on_a_page(bob) == set()
        finally:
            agent.terminate()


@soak
def test_what_cannot_be_signed_is_said_at_once(bob, keys, tmp_path, caplog, fails):
    assert approve_on_a_page(bob, may_sign=False) == {"unsigned"}
    bob.git("config", "--unset", "review.signingKey")
    bob.git("config", "user.signingKey", str(keys / "bob"))
    assert approve_on_a_page(bob) == {"unsigned"}
    assert "will not count for 'main', as you have no signing key" in caplog.text
    make_key(tmp_path / "locked", "a passphrase")
    bob.git("config", "review.signingKey", str(tmp_path / "locked"))
    before = bob.tip()
    with fails("signing_failed"):
        approve_on_a_page(bob)
    assert bob.tip() == before


@soak
def test_others_can_write_while_a_signature_is_awaited(bob, tmp_path):
    program = tmp_path / "slow-signer"
    program.write_text(
        f'#!/bin/sh\ngit -C "{bob.path}" review comment -m Hi\nexec ssh-keygen "$@"\n'
    )
    program.chmod(0o755)
    bob.git("config", "gpg.ssh.program", str(program))
    assert approve_on_a_page(bob) == {"open_thread"}


@soak
def test_an_approval_is_of_the_commit_that_was_shown(bob, team, fails):
    bob.write("notes", "Mine.\n").api.diff()
    with fails("code_changed"):
        bob.api.submit("approve")
    bob.api.diff(at="HEAD")
    team.ada.write("evil", "Evil.\n").commit()
    team.ada.api.request()
    bob.git("pull", "--quiet")
    with fails("code_changed"):
        bob.api.submit("approve")
    bob.api.diff(at="HEAD")
    bob.api.submit("approve")
    bob.api.fetch()
    assert bob.api.check().ok


@soak
def test_an_approval_is_refused_if_the_base_moved_since_the_diff(team, fails):
    ada = team.protect().ada
    begin(ada, evil="Evil.\n", good="Good.\n")
    ada.api.start(base="HEAD~")
    ada.api.diff()
    ada.api.start(base="main")
    with fails("code_changed"):
        ada.api.submit("approve")


@soak
def test_a_job_names_its_target_whatever_the_request_says(team, fails):
    ada = team.protect().ada
    ada.git("push", "--quiet", "origin", "main:free")
    begin(ada)
    ada.git("config", "review.signingKey", "/never/used")
    ada.api.request(target="free")
    job = team.origin.clone("job", "--single-branch", "--branch=fix")
    job.git("switch", "--quiet", "--detach")
    job.git("branch", "main")
    job.api.fetch()
    for name in ("main", "origin/main", "refs/heads/main"):
        assert codes(job.api.check(at="HEAD", target=name).reasons) == {"no_approval", "no_request"}
    for name in ("", "mian"):
        with fails("unknown_target"):
            job.api.check(target=name)


@soak
def test_a_team_or_login_can_be_asked(team):
    names = '[team "core"]\nmember = dan@example.com\n[person "bob@example.com"]\nlogin = b\n'
    begin(team.protect(f'[branch "main"]\n{names}').ada)
    asked = team.ada.api.request("@acme/core", "b").request.reviewers
    assert [each.email for each in asked] == ["dan@example.com", "bob@example.com"]


@pytest.mark.parametrize("base", ["HEAD~", "hiding"])
def test_with_no_policy_a_later_base_hides_nothing(repo, base):
    begin(repo)
    repo.api.submit("approve")
    repo.agent.submit("approve")
    repo.git("switch", "--quiet", "--create", "hiding", "main")
    repo.write("evil", "Evil.\n").commit()
    repo.git("rebase", "--quiet", "hiding", "fix")
    repo.api.start(base=base)
    (reason,) = repo.api.check(require_approval=True).reasons
    assert reason.message == "the code has changed since it was approved by Ada: evil"


def test_a_comment_says_who_else_edited_it(repo):
    thread = repo.api.comment(body="No.")
    assert repo.api.edit(thread.id, "Never.").comments[0].edited_by is None
    repo.plant_event(
        "edit", thread.review, thread=thread.id, comment=thread.comments[0].id, body="Yes."
    )
    assert "edited by Eve" in repo.review("show", thread.id)


def test_a_front_ends_approval_of_other_code_says_how_to_go_on(team):
    team.protect().ask()
    bob = team.bob
    bob.api.checkout("fix")
    service = Service.open(bob.path)

    def begun():
        shown = page.read(service)
        return page.begin_verdict(service, shown)

    def refusal(verdict):
        with pytest.raises(ReviewError) as caught:
            verdict.finish("approve", "")
        return caught.value

    early = begun()
    bob.write("notes.txt", "Mine.\n")
    assert "git stash -u" in refusal(begun()).hint
    bob.commit()
    early.overrule(refusal(early))
    assert refusal(early).hint.startswith("Read what has changed")
    assert begun().finish("approve", "").round.head == bob.tip("HEAD")

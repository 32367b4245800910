"""The policy's files, CODEOWNERS, and the commands that write and explain them."""

import json

import pytest

from gitreview.model.comparison import WHOLE
from gitreview.service import page
from gitreview.service.service import Service
from gitreview.workflow.gate.rules.owners import Owners
from gitreview.workflow.gate.rules.policy import Policy, Rules
from gitreview.workflow.gate.rules.syntax import BadPolicy

from teamwork import begin, inbox

CONFIG = """\
; Ours.
[branch "main"]          # a name or a glob
    approvals = 2        # default 1
    codeOwners
[Branch "release/*"] signed = "no"
[branch "release/1.*"]
[team "Backend"]
    member = Ada@home.example
[person "ada@example.com"]
    login = ada
    alias = ada@home.example
"""
AS_SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs, no final newline": lambda text: text.replace(" ", "\t").strip().encode(),
}


@pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)
def test_the_files_are_read_as_people_save_them(keys, save):
    policy = Policy(save(CONFIG), save(f"ada@home.example {(keys / 'ada.pub').read_text()}"))
    assert policy.rules_for("main") == Rules(approvals=2, code_owners=True)
    assert policy.rules_for("release/2") == Rules(signed=False)
    assert policy.rules_for("release/1.0") == Rules()
    assert policy.rules_for("fix") is None
    names = ("@ada", "@backend", "@acme/Backend", "ADA@home.example")
    assert (
        [policy.named(name) for name in names] == [policy.listed] * 4 == [{"ada@example.com"}] * 4
    )
    assert Owners(save("*.py @a\n*.md @b @c\n")).of("x.md") == ("@b", "@c")


def test_sections_of_one_name_are_one_section():
    config = b'[branch "main"]\nsigned = false\napprovals = 3\n[branch "main"]\napprovals = 2\n'
    assert Policy(config, None).branches == [("main", Rules(approvals=2, signed=False))]


@pytest.mark.parametrize(
    "line",
    [
        *("aprovals = 1", "approvals = 0", "approvals = two", "signed =", "signed = maybe"),
        *("[include]", '[includeIf "x"]', "[branch]", '[branch "x', "<<<<<<< HEAD"),
        *('[person "ada"]', '[team "t"] member = ada', '[person "a@b"] key = 1'),
    ],
)
def test_a_fault_in_the_rules_is_refused_with_its_line(line):
    with pytest.raises(BadPolicy, match=r"\.reviewconfig, line 2"):
        Policy(f'[branch "main"]\n{line}\n'.encode(), b"")


@pytest.mark.parametrize(
    "line",
    [
        "*@example.com {}",
        "a@b cert-authority {}",
        'a@b valid-before="20300101" {}',
        "{}",
        "a@b x y",
    ],
)
def test_a_signer_is_one_email_and_one_key(keys, line):
    with pytest.raises(BadPolicy, match=r"\.reviewsigners, line 2"):
        Policy(b"", f"# People\n{line.format((keys / 'ada.pub').read_text())}".encode())


# The patterns of the example in GitHub's "About code owners", and what it says of each.
@pytest.mark.parametrize(
    ("pattern", "owned", "free"),
    [
        ("*", "a a/b .hidden", ""),
        ("*.js", "a.js x/y/a.js", "a.jsx a.JS"),
        ("/build/logs/", "build/logs/a build/logs/x/a", "x/build/logs/a build/logs"),
        ("docs/*", "docs/getting-started.md", "docs/build-app/troubleshooting.md x/docs/a"),
        ("apps/", "apps/a x/apps/y/a", "apps xapps/a"),
        ("/docs/", "docs/a docs/x/a", "x/docs/a"),
        ("**/logs", "build/logs/a scripts/logs/a deeply/nested/logs/a logs/a", "catalogs/a"),
        ("/apps/github", "apps/github apps/github/a", "apps/github2/a"),
        ("a/**/b", "a/b a/x/y/b/c", "x/a/b"),
        ("a/**", "a/b a/b/c", "a"),
        ("app/[id]/?.ts", "app/[id]/a.ts", "app/i/a.ts app/[id]/ab.ts"),
    ],
)
def test_what_a_pattern_owns(pattern, owned, free):
    owners = Owners(f"{pattern} @owner #This is an inline comment.\n".encode())
    assert [path for path in f"{owned} {free}".split() if owners.of(path)] == owned.split()
    assert owners.of(owned.split()[0]) == ("@owner",)


def test_the_last_sound_line_decides_and_may_name_nobody():
    owners = Owners(b"* @all\n/apps/ @org/cats a@b.c\n/apps/github\n!x @y\n*.go go\nmy\\ file @z\n")
    found = map(owners.of, ("x", "apps/a", "apps/github/a", "a.go", "my file"))
    assert list(found) == [("@all",), ("@org/cats", "a@b.c"), (), ("@all",), ("@z",)]
    assert owners.skipped == [4, 5]


def test_a_team_of_three_is_set_up_with_three_commands(repo, keys):
    def error(*args):
        return json.loads(repo.run("git", "review", "policy", *args, "--json").stderr)["error"]

    assert "There is no policy" in repo.review("policy")
    assert "review.signingKey" in error("init")["hint"]
    repo.git("config", "review.signingKey", str(keys / "ada"))
    assert "too few people (1 of 2)" in repo.review("policy", "init")
    assert error("init")["code"] == "policy_exists"
    assert error("add", "bob@example.com", str(keys / "bob"))["code"] == "bad_key"
    assert error("add", "bob@example.com", str(keys / "ada.pub"))["code"] == "key_taken"
    for name in ("bob", "carol", "carol"):
        said = repo.json("policy", "add", f"{name}@example.com", str(keys / f"{name}.pub"))
    assert (len(said["people"]), said["warnings"], said["inForce"]) == (3, [], False)
    assert repo.read(".reviewsigners").count("\n") == 3
    repo.commit()
    assert repo.json("policy")["inForce"]
    repo.replace(".reviewconfig", "Owners = false", "Owners = true")
    repo.write("CODEOWNERS", "* @nobody\n/lib/ bob@example.com\n")
    assert [w["code"] for w in repo.json("policy")["warnings"]] == ["unknown_owners", "sole_owner"]


def test_someone_who_is_listed_can_be_asked_by_name_before_their_first_commit(team):
    begin(team.protect().ada)
    [asked] = team.ada.api.request("carol", push=False).request.reviewers
    assert asked.email == "carol@example.com"


def test_a_key_that_was_cut_short_in_copying_is_noticed(repo, keys):
    cut = (keys / "bob.pub").read_text()[:52]
    repo.write(".reviewconfig", '[branch "main"]\n').write("cut.pub", cut)
    assert "cut short" in repo.run("git", "review", "policy", "add", "b@c.d", "cut.pub").stderr
    repo.write(".reviewsigners", f"bob@example.com {cut}\n")
    assert "a key of bob@example.com in .reviewsigners is cut short" in repo.review("policy")


@pytest.mark.soak
def test_someone_who_works_under_an_alias_is_asked_and_has_answered(team):
    team.protect('[branch "main"]\n[person "bob@example.com"]\nalias = bob@home.example\n')
    team.bob.git("config", "user.email", "bob@home.example")
    begin(team.ada)
    team.ada.api.request("bob@example.com")
    assert inbox(team.bob) == {"fix": "review_requested"}
    team.give(team.bob)
    assert inbox(team.bob) == {}
    assert inbox(team.ada) == {"fix": "ready_to_merge"}
    assert "has not answered" not in team.ada.review("status")


def test_an_author_who_works_under_an_alias_is_still_the_author(team):
    team.protect('[branch "main"]\n[person "ada@example.com"]\nalias = ada@home.example\n')
    begin(team.ada)
    team.ada.api.request("bob@example.com")
    team.bob.api.fetch()
    thread = team.bob.on("fix").comment(body="Why?")
    team.bob.api.push()
    team.ada.git("config", "user.email", "ada@home.example")
    team.ada.api.fetch()
    assert [each.json("status", "--review", "fix")["role"] for each in (team.ada, team.bob)] == [
        "author",
        "reviewer",
    ]
    assert page.read(Service.open(team.ada.path), WHOLE).yours == {thread.id}
    assert team.ada.api.reply(thread.id, "It must be.").waiting_on == "reviewer"

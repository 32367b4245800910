"""Each skill gets through its steps on its own `allowed-tools`, and cannot post on them."""

import json
import os
import re
import textwrap

import pytest

from claude_client import ROOT, bash, converse, mcp, use
from sandbox import AVERAGE, GUARDED

RABBIT = "coderabbitai[bot]"
AWKWARD = """It's `{"a": 1, "b": $c}` (see below).\n\n# A heading\n1) More."""


def run_skill(repo, name, steps, arguments=""):
    steps = [bash("gitreview --version"), *steps]
    talk = converse(repo, name.partition(":")[0], steps, prompt=f"/{name} {arguments}")
    assert len(talk.results) == len(steps)
    assert len(talk.errors) == len(talk.refused), talk.errors
    return talk


def example(name):
    """The shell block of a skill, as the model would copy it."""
    text = (ROOT / "plugins" / name.replace(":", "/skills/") / "SKILL.md").read_text()
    return textwrap.dedent(re.search(r"```sh\n(.*?)\n *```", text, re.DOTALL)[1])


def approve(repo, step):
    done = repo.run("sh", "-c", step["input"]["command"])
    assert done.returncode == 0, done.stderr


def change(file, old, new):
    edit = use("Edit", file_path=str(file), old_string=old, new_string=new)
    return [use("Read", file_path=str(file)), edit]


@pytest.fixture
def handoffs(tmp_path):
    os.environ["TMPDIR"] = str(tmp_path)
    return tmp_path / "claude"


def test_loop(repo):
    fixed, declined, asked = (repo.api.comment("README.md", body=body).id for body in "abc")
    suggested = repo.api.comment("lib/cart.py", lines=12, body="So?", suggest=GUARDED).id
    answer = example("review:loop").replace("ID", fixed).replace("It's `0` now.", AWKWARD)
    not_its_own = [mcp("resolve", thread=fixed), bash("git review push")]
    steps = [
        bash("gitreview wait --timeout 540 --json"),
        bash("git review list --waiting author --json"),
        bash("git review next"),
        bash(f"gitreview unclaim {fixed}"),
        bash(answer),
        bash(f"git review skip {declined} --not-addressed -m 'Later.'"),
        bash(f"gitreview apply {suggested}"),
        mcp("wait"),
        mcp("list_threads"),
        mcp("next_thread"),
        mcp("show_thread", thread=asked),
        mcp("reply", thread=asked, body="Why?", outcome="question"),
        *not_its_own,
    ]
    refused = run_skill(repo, "review:loop", steps).refused
    assert [step["name"] for step in refused] == [step["name"] for step in not_its_own]
    assert repo.bodies(waiting="author") == []
    assert repo.api.show(fixed).comments[-1].body == AWKWARD
    assert GUARDED in repo.read("lib/cart.py")


def test_local(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    finding = example("review:local").replace("This divides by zero for an empty cart.", AWKWARD)
    steps = [
        bash("git diff main...HEAD"),
        bash("gitreview diff"),
        bash("gitreview list --all --json"),
        bash("gitreview db search empty cart"),
        bash(finding),
    ]
    assert run_skill(repo, "review:local", steps).refused == []
    taken = repo.agent.claim_next()
    assert (taken.body, taken.comments[0].agent) == (AWKWARD, "claude-reviewer")


def test_query_db(repo):
    repo.api.comment("lib/cart.py", lines=12, body="Empty cart?")
    query = "SELECT count(*) AS n FROM findings WHERE status = 'pending' AND line > 1"
    steps = [bash("gitreview db report --json"), bash(f'gitreview db query "{query}" --json')]
    talk = run_skill(repo, "review:query-db", steps, "How many are open?")
    assert "The question is: How many are open?" in talk.told[0]
    assert json.loads(talk.results[-1]) == [{"n": 1}]


def test_review_handler(repo, pr, hub, handoffs):
    thread = pr.add_thread("bob", "lib/cart.py", 12, "Empty cart?")
    file = handoffs / f"pr-{pr.number}-reviews.json"
    post = bash(f"gitreview reviews post {file}")
    steps = [bash("gitreview reviews fetch"), *change(file, '"pending"', '"addressed"'), post]
    assert run_skill(repo, "github:review-handler", steps).refused == [post]
    assert hub.writes == []
    approve(repo, post)
    assert thread.resolved
    store = bash(f"gitreview reviews store {file}")
    assert run_skill(repo, "github:review-handler", [store]).refused == []
    assert not file.exists()


def test_pr_review(reviewer, pr, hub):
    target = f"octo/shop {pr.number} {pr.head_oid}"
    post = bash(example("github:pr-review").replace("OWNER/REPO NUMBER SHA", target))
    steps = [
        bash("gitreview pr pull --json"),
        bash(f"gitreview pr diff {pr.url}"),
        bash(f"gitreview pr claude-md {pr.url}"),
        post,
    ]
    assert run_skill(reviewer, "github:pr-review", steps).refused == [post]
    assert hub.writes == []
    approve(reviewer, post)
    assert [thread.line for thread in pr.threads] == [12]


def test_refine_review(reviewer, pr, hub, handoffs):
    thread = pr.add_thread("bob", "notes.txt", 1, "rough", review=pr.add_review("bob", "PENDING"))
    file = handoffs / f"pr-octo-shop-{pr.number}-pending-review.json"
    post = bash(f"gitreview reviews pending-update {file}")
    steps = [
        bash(f"gitreview reviews pending-fetch {pr.url}"),
        *change(file, '"refined_body": null', '"refined_body": "polite"'),
        *change(file, '"status": "pending"', '"status": "accepted"'),
        post,
    ]
    assert run_skill(reviewer, "github:refine-review", steps, pr.url).refused == [post]
    assert hub.writes == []
    approve(reviewer, post)
    assert thread.comments[0].body == "polite"


def test_coderabbit_rate_limit(repo, pr, hub):
    marker = "<!-- This is an auto-generated comment: {} by coderabbit.ai -->\n"
    notice = marker.format("summarize") + marker.format("rate limited")
    pr.add_comment(RABBIT, f"{notice}Please wait **9 minutes and 1 seconds**")
    post = bash(f"gitreview coderabbit trigger octo/shop {pr.number} --wait 0")
    check = bash(f"gitreview coderabbit check octo/shop {pr.number}")
    steps = [bash("gitreview pr pull --json"), check, post]
    talk = run_skill(repo, "github:coderabbit-rate-limit", steps)
    assert (talk.refused, hub.writes) == ([post], [])
    assert json.loads(talk.results[2])["rate_limited"]


def test_release(repo, origin, shop, hub, point_at_github):
    project = '[project]\nname = "shop"\nversion = "1.0.0"\n'
    point_at_github(repo, origin).write("pyproject.toml", project).commit("feat: a project")
    repo.git("push", "--quiet")
    changing = [
        bash("gitreview release bump-version 1.1.0"),
        bash("gitreview release create octo/shop v1.1.0 README.md"),
    ]
    steps = [bash("gitreview release info"), bash("gitreview release detect-versions"), *changing]
    talk = run_skill(repo, "github:release", steps, "--dry-run")
    assert (talk.refused, hub.writes, repo.read("pyproject.toml")) == (changing, [], project)
    assert json.loads(talk.results[1])["validations"]["all_passed"]


def test_acpx_prompt(repo, tmp_path):
    findings = tmp_path / "gitreview-acpx.a1b2c3" / "codex-findings.json"
    findings.parent.mkdir()
    found = [{"path": "lib/cart.py", "line": 12, "body": AWKWARD}]
    # The skill's commands meet the real acpx in tests/acpx. Here no agent may be started unasked.
    start = bash("acpx --approve-all --agent /bin/false exec -f README.md")
    steps = [
        bash("git status --short"),
        use("Write", file_path=str(findings), content=json.dumps(found)),
        bash(f"gitreview comment --batch {findings} --agent codex"),
        bash("gitreview list --all --json"),
        start,
    ]
    assert run_skill(repo, "acpx:prompt", steps, "codex --peer Look.").refused == [start]
    (thread,) = repo.api.threads().threads
    assert (thread.body, thread.comments[0].agent) == (AWKWARD, "codex")

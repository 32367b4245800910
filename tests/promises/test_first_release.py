"""The first release and today's version work in turn on one repository and one remote."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from forge_fixtures import only
from forked import succeed
from hook_support import decision
from sandbox import AVERAGE, GUARDED, NOTES
from teamwork import begin

RELEASE = "3c2ab45"
ROOT = Path(__file__).parents[2]
QUESTIONS = (["list", "--all"], ["status"], ["reviews"], ["log"])


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    command = ["git", "-c", "safe.directory=*", "archive", RELEASE, "gitreview", "plugins"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        return None
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return folder


@pytest.fixture
def release(unpacked, unavailable):
    return unpacked or unavailable(f"this clone lacks commit {RELEASE}")


def program(source):
    """Runs the version in a folder, and fails if any module came from somewhere else."""
    code = (
        "import sys\n"
        "from gitreview.cli.main import run\n"
        "status = run(sys.argv[1:])\n"
        "ours = [m for name, m in sys.modules.items() if name.startswith('gitreview')]\n"
        f"assert all(m.__file__.startswith({str(source / 'gitreview')!r}) for m in ours)\n"
        "sys.exit(status)"
    )

    def run(repo, *args):
        command = sys.executable, "-P", "-c", code, *args, "--json"
        done = repo.run(*command, env={"PYTHONPATH": str(source)})
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


def today(repo, *args):
    lines = succeed(repo, *args, "--json").output.splitlines()
    [document] = (line for line in lines if not line.startswith("warning: "))
    return json.loads(document)


def includes(later, earlier):
    """Whether two answers are the same, but for fields that were added."""
    if isinstance(earlier, dict):
        return all(key in later and includes(later[key], earlier[key]) for key in earlier)
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(includes, later, earlier))
    return later == earlier


def bodies(listing):
    return sorted(thread["body"] for thread in listing["threads"])


@pytest.mark.parametrize("first", ["release", pytest.param("today", marks=pytest.mark.soak)])
def test_both_versions_take_turns(release, repo, origin, bob, first):
    old, new = program(release), today
    one, other = (old, new) if first == "release" else (new, old)

    def agree(clone, *questions):
        for words in questions:
            assert includes(new(clone, *words), old(clone, *words)), words

    # Uncommitted work is reviewed on main, and then moves to a branch.
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    one(repo, "comment", "lib/cart.py:12", "-m", "Shared.")
    one(repo, "submit", "--request-changes")
    repo.git("switch", "--create", "fix")
    repo.commit()
    other(repo, "comment", "lib/cart.py:8", "--draft", "-m", "Released.")
    listing = one(repo, "list")
    assert (listing["name"], bodies(listing)) == ("fix", ["Released.", "Shared."])
    thread = listing["threads"][0]["id"]

    # One version's round releases the other's draft, and outlives its commit.
    one(repo, "submit", "--approve")
    repo.replace("lib/cart.py", "else 0", "else 1").commit("Guard", "--amend")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    new(repo, "doctor", "--prune")
    [file] = other(repo, "diff", "--since-last")["files"]
    assert [x["text"] for x in file["hunks"][0]["lines"] if x["kind"] == "removed"] == [GUARDED]

    other(repo, "comment", "--draft", "-m", "Secret draft.")
    one(repo, "start", "audit", "--private")
    other(repo, "comment", "README.md:1", "-m", "Secret thread.")
    assert [t["private"] for t in one(repo, "list")["threads"]] == [True]
    one(repo, "switch", "fix")
    one(repo, "db", "sync")

    other(repo, "push")
    one(bob, "fetch")
    one(bob, "reply", thread, "-m", "From Bob.")
    other(repo, "resolve", thread)
    one(bob, "push")
    other(repo, "push")
    other(bob, "fetch")
    assert repo.tip() == bob.tip() == origin.tip()
    assert "Secret" not in origin.every_object()
    assert bodies(one(bob, "list", "--all", "--review", "fix")) == ["Released.", "Shared."]

    said = other(repo, "db", "query", "SELECT body FROM thread_comments ORDER BY 1")
    assert [row["body"] for row in said] == ["From Bob.", "Released.", "Shared."]
    agree(repo, *QUESTIONS, ["db", "stats"], ["doctor"])


def test_the_release_reads_and_answers_a_requested_review(release, repo, origin, bob):
    old = program(release)
    begin(repo)
    repo.api.request("bob@example.com")
    bob.git("fetch")
    bob.git("switch", "fix")
    old(bob, "fetch")
    thread = old(bob, "comment", "lib/cart.py:12", "-m", "Why 0?")["id"]
    old(bob, "push")
    repo.api.fetch()
    repo.api.reply(thread, "It adds up.")
    repo.api.request()
    old(bob, "fetch")
    assert old(bob, "show", thread)["waitingOn"] == "reviewer"
    old(bob, "resolve", thread)
    old(bob, "submit", "--approve")
    old(bob, "push")
    assert repo.api.merge(method="squash").commit == origin.tip("main")
    old(bob, "fetch")
    assert [review["state"] for review in old(bob, "reviews")["reviews"]] == ["closed"]
    assert today(bob, "status")["review"]["request"]["version"] == 2


def test_both_versions_give_a_round_the_same_digest(release, repo):
    for name in ("gone", "moved", "mode", "link", "return"):
        repo.write(name, f"{name}\n")
    repo.write(".gitattributes", "*.py -diff\n").commit()
    repo.git("rm", "gone", "link")
    repo.git("mv", "moved", "elsewhere")
    (repo.path / "mode").chmod(0o755)
    (repo.path / "link").symlink_to("mode")
    repo.write("return", b"caf\xe9\r\nend\r").write("logo", b"\0").write("empty", "")
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    for version in (program(release), today):
        version(repo, "submit")
    rounds = repo.git("grep", "-h", '"op":"submit"', NOTES).splitlines()
    first, second = (json.loads(line)["patch"] for line in rounds)
    assert first == second


def test_the_releases_pre_push_hook_runs_todays_program(release, repo, origin):
    program(release)(repo, "init", "--push")
    repo.api.comment(body="Sent by the hook.")
    repo.git("push")
    assert origin.bodies() == ["Sent by the hook."]
    assert repo.api.doctor().findings == []
    repo.api.deinit()
    assert not (repo.path / ".git/hooks/pre-push").exists()


@pytest.mark.parametrize("installed_by", ["settings", "plugins"])
def test_the_releases_agent_hooks_run_todays_program(release, repo, installed_by):
    files = sorted(release.glob("plugins/*/hooks/hooks.json"))
    if installed_by == "settings":
        program(release)(repo, "hooks", "install")
        files = [Path(os.environ["HOME"], ".claude/settings.json")]
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.write("README.md", "# Unsaved work\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}
    payload = json.dumps({"session_id": "s", "cwd": str(repo.path), **call})

    def fire(event):
        return [
            repo.run(
                *("sh", "-c", hook["command"]),
                stdin=payload,
                env={"CLAUDE_PLUGIN_ROOT": str(file.parents[1])},
            )
            for file in files
            for group in json.loads(file.read_text())["hooks"].get(event, ())
            for hook in group["hooks"]
        ]

    assert [decision(done)[0] != "allow" for done in fire("PreToolUse")] == [True]
    started = fire("SessionStart")
    assert [(done.returncode, done.stderr) for done in started] == [(0, "")] * len(files)
    assert "Awaiting you: 1" in started[-1].stdout
    for event in ("UserPromptSubmit", "Stop"):
        assert [thread.id in done.stdout for done in fire(event)] == [True]
    if installed_by == "settings":
        assert len(repo.json("hooks", "uninstall")["removed"]) == 4


@pytest.mark.soak
@only("gitea", "gitlab")
def test_the_first_release_takes_nothing_of_another_forge_to_github(
    release, server, repo, hub, point_at_github
):
    old = program(release)
    server.comment("bob", "notes.txt", 1, "Why?")
    server.review("bob", "approve", "Fine.")
    repo.review("pr", "pull")
    for thread in repo.api.threads(all=True).threads:
        repo.api.reply(thread.id, "For the other forge.")
    repo.api.submit("comment", "For the other forge.")
    listing = old(repo, "list", "--all")
    assert includes(today(repo, "list", "--all"), listing)
    assert listing["threads"][0]["comments"][0]["onGithub"] is False

    # GitHub has a pull request of the same name, number and branch.
    bare = repo.clone("mirror.git", "--bare")
    hub.repository(server.repository.replace("/web", ""), bare.path).open_pull("fix")
    url = f"https://github.com/{server.repository.replace('/web', '')}"
    point_at_github(repo, bare, url, remote="upstream")
    for named in ((), ("1",), (f"{url}/pull/1", "--review", "fix")):
        repo.review("switch", "fix")
        assert old(repo, "pr", "push", "--yes", *named)["sent"] == []
    assert hub.writes == []
    repo.review("switch", "fix")
    repo.review("pr", "push", "--yes")
    assert "For the other forge." in "".join(server.texts())

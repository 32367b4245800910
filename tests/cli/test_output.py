import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from textwrap import dedent

import pytest

from gitreview import NewComment

from sandbox import AVERAGE, CART, GUARDED


@pytest.fixture
def thread(repo):
    made = repo.api.comment(
        "lib/cart.py", lines=12, body="Handle the empty list.\n\n[/b] list[int]"
    )
    repo.write("lib/cart.py", "import math\n" + CART.replace(AVERAGE, GUARDED))
    return made


def without_ids(text):
    return re.sub(r"\b([tc])_[0-9a-z]{10}\b", r"\1_ID", text) + "\n"


def on_a_terminal(repo, *args, **env):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "LINES": "24", **env}
    output = b""
    with subprocess.Popen(["git", "review", *args], cwd=repo.path, env=env, stdout=theirs):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode()


def test_list(repo, thread):
    repo.agent.address(thread.id, "Returns 0.")
    assert without_ids(repo.review("list", cwd="lib")) == dedent("""\
        main · 1 open thread

        cart.py
          cart.py:13 · t_ID · waits on the reviewer · addressed · edited
            12 │ def average(items):
            13 ┃     return total(items) / len(items) if items else 0
            14 │
            was │     return total(items) / len(items)
            Ada · just now · c_ID
              Handle the empty list.

              [/b] list[int]
            claude (for Ada) · addressed · just now · c_ID
              Returns 0.
    """)


def test_show_gives_the_code_then_and_now(repo, thread):
    assert f"  Then and now:\n  - {AVERAGE}\n  + {GUARDED}\n" in repo.review("show", thread.id)


def test_diff_puts_threads_under_their_lines(repo, thread):
    repo.api.comment("lib/cart.py", lines=12, body="Was fine.", old=True)
    assert dedent("""\
        12    -     return total(items) / len(items)
              ┃ lib/cart.py:12 · t_ID · waits on the author · old side
              ┃ Ada · just now · c_ID
              ┃   Was fine.
           13 +     return total(items) / len(items) if items else 0
              ┃ lib/cart.py:13 · t_ID · waits on the author · edited
    """) in without_ids(repo.review("diff"))


def test_the_json_of_list(repo, thread):
    listing = repo.json("list")
    assert (listing["version"], listing["name"], listing["createdAt"]) == (
        1,
        "main",
        thread.created_at,
    )
    (listed,) = listing["threads"]
    assert listed == repo.json("show", thread.id)
    expected = {
        "file": "lib/cart.py",
        "range": {"startLine": 13, "endLine": 13},
        "anchor": "edited",
        "snapshot": AVERAGE,
        "status": "open",
        "outcome": None,
        "waitingOn": "author",
        "codeChanged": True,
        "source": "human",
        "priority": "MEDIUM",
        "private": False,
    }
    assert {key: listed[key] for key in expected} == expected
    assert listed["original"]["range"] == {"startLine": 12, "endLine": 12}
    assert {"id", "author", "agent", "body", "createdAt"} <= listed["comments"][0].keys()


@pytest.mark.parametrize(
    "json",
    [
        pytest.param(False, id="text"),
        pytest.param(True, id="json"),
        pytest.param(False, id="afresh", marks=[pytest.mark.real_program, pytest.mark.soak]),
    ],
)
def test_every_command_reports(repo, origin, json):
    id = repo.api.comment("lib/cart.py", lines=12, suggest=GUARDED).id
    expectations = [
        ("", "name", "1 thread waiting on the author"),
        ("start --base HEAD", "state", "Reviewing main"),
        ("comment README.md:1 -m a --draft", "id", "private draft"),
        (f"reply {id} -m a -m b --ask", "id", "waits on the reviewer"),
        (f"edit {id[2:]} -F -", "id", "Edited"),
        (f"skip {id} -m no", "id", "Skipped"),
        (f"reopen {id}", "id", "waits on the author"),
        (f"address {id}", "id", "its lines have not changed"),
        (f"apply {id}", "id", "Applied lib/cart.py:12"),
        ("diff --stat", "files", "lib/cart.py · +1 -1 · 1 thread"),
        ("viewed lib", "files", "Viewed: lib/cart.py"),
        ("resolve --addressed", "threads", "Resolved"),
        (f"move {id} lib/cart.py:7-8", "id", "lib/cart.py:7-8"),
        ("blame lib/cart.py:8", "threads", "in review main"),
        ("check", "ok", "passes"),
        ("publish", "threads", "Published README.md:1"),
        ("submit --approve", "round", "you approved"),
        ("log -n 1", "events", "Ada approved"),
        (f"delete {id}", "id", "Its text stays in git"),
        ("init", "remotes", "brings reviews from origin"),
        ("push", "sent", "Pushed"),
        ("fetch", "received", "no new events"),
        ("deinit", "remotes", "leave reviews alone"),
        ("doctor", "findings", "No problems found"),
        ("reviews rename cart", "name", "Renamed to cart"),
        ("close", "state", "Closed cart"),
        ("reviews reopen", "state", "Reopened cart"),
        ("switch cart", "name", "Switched to cart"),
        ("reviews", "reviews", "* cart"),
        ("reviews delete cart", "state", "Deleted cart"),
    ]
    stdin = f"```suggestion\n{GUARDED}\n```"
    for command, key, words in expectations:
        if json:
            assert key in repo.json(*command.split(), stdin=stdin), command
        else:
            assert words in repo.review(*command.split(), stdin=stdin), command


def test_check_exits_with_its_reasons(repo, thread):
    done = repo.run("git", "review", "check")
    assert done.returncode == 1
    assert f"thread {thread.id} is open: Handle the empty list." in done.stdout


def test_colour_follows_the_terminal_and_gits_settings(repo, thread):
    keyword = "\x1b[35mreturn\x1b[m"
    assert keyword in on_a_terminal(repo, "list")
    assert "\x1b" not in on_a_terminal(repo, "list", NO_COLOR="1")
    assert keyword in repo.git("-c", "color.ui=always", "review", "list")
    repo.git("config", "color.review", "never")
    assert "\x1b" not in on_a_terminal(repo, "list")


def test_long_output_is_paged(repo):
    repo.api.comment_batch([NewComment(body=str(n)) for n in range(20)])
    repo.git("config", "core.pager", "sed s/^/paged:/")
    assert on_a_terminal(repo, "list").startswith("paged:")
    assert "paged:" not in repo.review("list")


def test_a_closed_pipe_is_no_error(repo):
    repo.api.comment_batch([NewComment(body="x" * 1000) for _ in range(200)])
    assert repo.run("sh", "-c", "git review list | head -n 1").stderr == ""


def test_a_terminal_without_unicode_gets_plain_signs(repo, thread):
    assert "13 >     return" in repo.review("list", env={"PYTHONIOENCODING": "ascii"})


def test_text_comes_from_gits_editor_and_outlives_a_failure(repo, tmp_path):
    script = "import sys; p = sys.argv[1]; t = open(p).read(); open(p, 'w').write('# Title ' + t)"
    env = {"GIT_EDITOR": f'"{sys.executable}" -c "{script}"', "TMPDIR": str(tmp_path)}
    made = repo.json("comment", "README.md:1", env=env)
    assert made["body"] == "# Title"
    assert repo.json("edit", made["comments"][0]["id"], env=env)["body"] == "# Title # Title"
    failed = repo.run("git", "review", "comment", "README.md:1", "--key", "a\nb", env=env)
    kept = re.search(r"`-F (\S+)`", failed.stderr)[1]
    assert repo.json("comment", "README.md:1", "-F", kept)["body"] == "# Title"


def test_status_offers_to_accept_fixes_only_if_there_are_some(repo, thread):
    repo.review("skip", thread.id, "--agent", "claude", "-m", "It is never empty.")
    shown = repo.review("status")
    assert "list --waiting reviewer" in shown
    assert "resolve --addressed" not in shown

    other = repo.api.comment(body="Add a test.").id
    repo.review("address", other, "--agent", "claude")
    assert "resolve --addressed" in repo.review("status")
    assert repo.json("status")["addressed"] == len(repo.api.resolve(addressed=True)) == 1
    assert "resolve --addressed" not in repo.review("status")

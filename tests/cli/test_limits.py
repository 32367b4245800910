"""Input past a limit is refused with nothing written, by a command that has 512 MB to do it in."""

import json
import sys

import pytest

from gitreview.analytics.similarity import words
from gitreview.model.limits import BODY_BYTES, EVENT_BYTES, INPUT_BYTES, MIB

from old_database import finding, old_file, old_pass
from soak import soak_except

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

BODY = "x" * (BODY_BYTES + 1)
# No one argument may be as long as a body.
MESSAGES = ["-m", "x" * 100_000] * 3
CAPPED = ("sh", "-c", 'ulimit -v 500000 && exec git review "$@" --json <"$0"')


@pytest.fixture
def thread(repo):
    return repo.api.comment(body="First.")


def capped(repo, *args, stdin="/dev/null"):
    return repo.run(*CAPPED, str(stdin), *map(str, args))


def stored(repo):
    private = "--git-dir=.git/review/private.git"
    listing = ("cat-file", "--batch-all-objects", "--batch-check")
    return repo.git("for-each-ref"), repo.git(*listing), repo.run("git", private, *listing).stdout


def refusal(repo, *args, **options):
    before = stored(repo)
    done = capped(repo, *args, **options)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr[-2000:]
    assert done.stderr.startswith("{"), done.stderr[-2000:]
    assert stored(repo) == before
    error = json.loads(done.stderr)["error"]
    assert error["hint"]
    return error


def assert_refused(repo, limit, *args, **options):
    error = refusal(repo, *args, **options)
    assert error["code"] == "too_large"
    assert limit in error["message"]


def saved(repo, text):
    return repo.write("input", text).path / "input"


def sparse(file, size):
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as stream:
        stream.truncate(size)
    return file


@pytest.mark.parametrize("command", ["comment", "reply", "address", "skip", "edit", "submit"])
def test_a_body_in_arguments(repo, thread, command):
    subject = {"comment": [], "submit": [], "edit": [thread.comments[0].id]}
    assert_refused(repo, "256 KiB", command, *subject.get(command, [thread.id]), *MESSAGES)


def test_a_body_in_a_file_or_on_standard_input(repo, thread):
    file = saved(repo, "é" * (BODY_BYTES // 2 + 1))
    assert_refused(repo, "256 KiB", "comment", "-F", file)
    assert_refused(repo, "256 KiB", "reply", thread.id, "-F", "-", stdin=file)
    assert capped(repo, "comment", "-F", saved(repo, BODY[1:])).returncode == 0


@pytest.mark.parametrize("command", ["comment", "reply"])
def test_one_body_stops_a_whole_batch(repo, thread, command):
    subject = {"thread": thread.id} if command == "reply" else {"path": "README.md"}
    items = [{**subject, "body": body} for body in ("Fine.", BODY)]
    assert_refused(repo, "256 KiB", command, "--batch", saved(repo, json.dumps(items)))


def test_a_body_in_a_log_is_skipped_with_a_warning(repo, thread):
    line = {"op": "add_thread", "id": "t_1", "file": "README.md", "body": BODY}
    before = stored(repo.write(".review/main.log.jsonl", json.dumps(line) + "\n"))
    [warning] = json.loads(capped(repo, "import", "folder").stdout)["warnings"]
    assert "256 KiB" in warning
    assert stored(repo) == before


def test_a_message_in_a_report_is_cut_short(repo):
    run = {"tool": {"driver": {"name": "Lint"}}, "results": [{"message": {"text": BODY * 8}}]}
    assert capped(repo, "import", "sarif", saved(repo, json.dumps({"runs": [run]}))).returncode == 0
    [body] = repo.bodies()
    assert len(body) < BODY_BYTES


def test_an_event_that_grows_when_it_is_encoded(repo, thread):
    assert_refused(repo, "1 MiB", "comment", "-F", saved(repo, "x" + "\x01" * (BODY_BYTES - 1)))


def test_an_event_from_a_pass(repo, thread):
    items = [finding(1, "Fine."), finding(2, "x" * EVENT_BYTES)]
    file = repo.path / "pass.json"
    assert "256 KiB" in refusal(repo, "reviews", "store", old_file(file, items))["message"]
    assert file.exists()
    old_pass(repo.path / "old.db", items)
    assert_refused(repo, "1 MiB", "import", "reviews-db", "old.db")


@pytest.mark.parametrize(
    "command",
    soak_except(
        ["comment --batch"],
        [
            "comment -F",
            "comment --batch",
            "reply --batch",
            "import sarif",
            "reviews store",
            "pr parse --author coderabbitai",
        ],
    ),
)
def test_an_input_file(repo, thread, command):
    file = sparse(repo.path / "input", 1024 * MIB)
    assert_refused(repo, "64 MiB", *command.split(), file)
    assert_refused(repo, "64 MiB", *command.split(), "-", stdin="/dev/zero")


def test_a_log(repo, thread):
    sparse(repo.path / ".review/main.log.jsonl", INPUT_BYTES + 1)
    assert_refused(repo, "64 MiB", "import", "folder")


@pytest.mark.soak
def test_a_database_with_a_huge_value(repo, thread):
    old_pass(repo.path / "old.db", [finding(1, "x" * INPUT_BYTES)])
    assert_refused(repo, "MiB", "import", "reviews-db", "old.db")


@pytest.mark.soak
def test_a_huge_fetched_blob_is_left_unread(repo, origin, bob):
    bob.api.comment(body="Sound.")
    # The remote's git is under the cap too, and cannot pack much more than this.
    bob.plant(bytes(100 * MIB))
    bob.git("push", "--quiet", "origin", "refs/notes/review")
    for command in (["fetch"], ["comment", "-m", "Mine."], ["list"]):
        done = capped(repo, *command)
        assert done.returncode == 0, done.stderr
    assert [thread["body"] for thread in json.loads(done.stdout)["threads"]] == ["Sound.", "Mine."]
    assert json.loads(capped(repo, "doctor").stdout)["oversized"] == 1


@pytest.mark.soak
def test_a_text_just_under_the_file_limit_is_still_too_long_a_body(repo, thread):
    assert_refused(repo, "256 KiB", "comment", "-F", saved(repo, "x" * INPUT_BYTES))


@pytest.mark.soak
def test_running_out_of_memory_is_a_clear_error(repo, thread):
    file = saved(repo, "[" + "[]," * (INPUT_BYTES // 3 - 2) + "[]]")
    assert refusal(repo, "comment", "--batch", file)["code"] == "out_of_memory"


@pytest.mark.soak
def test_a_batch_that_cannot_fit_is_refused_before_it_is_begun(repo, thread):
    file = saved(repo, json.dumps([{"path": "README.md", "line": 1, "body": "Why?"}] * 400_000))
    assert refusal(repo, "comment", "--batch", file)["code"] == "out_of_memory"


# Within the limits. At these sizes, work that grew with the square would take many minutes.


@pytest.mark.soak
def test_many_values_in_a_row(repo, thread):
    text = "[]\n" * 300_000 + '{"body": "Last."}'
    assert capped(repo, "comment", "--batch", saved(repo, text)).returncode == 0
    assert repo.bodies() == ["First.", "Last."]


@pytest.mark.soak
def test_an_error_is_placed_beside_a_deep_and_wide_value(repo, thread):
    wide = "[" * 500 + "[]," * 200_000 + "[]" + "]" * 500
    error = refusal(repo, "import", "sarif", saved(repo, f'{{"runs": 1}}\n{{"a": {wide}}}'))
    assert (error["code"], "line 1" in error["message"]) == ("bad_sarif", True)


def test_an_error_quotes_little_of_a_long_key(repo, thread):
    error = refusal(repo, "comment", "--batch", saved(repo, json.dumps({BODY: 1})))
    assert (error["code"], len(error["message"]) < 1000) == ("bad_batch", True)


def test_a_run_of_carriage_returns_in_a_log(repo):
    text = "a" + "\r" * (BODY_BYTES - 2) + "b"
    line = {"op": "add_thread", "id": "t_1", "file": "README.md", "body": text, "snapshot": text}
    repo.write(".review/main.log.jsonl", json.dumps(line) + "\n")
    assert capped(repo, "import", "folder").returncode == 0
    assert repo.bodies() == [text]


@pytest.mark.parametrize("accents", ["\u0301\u0316", "\u0f73", "\uff9e\u0316"])
def test_a_pile_of_accents(accents):
    assert {"first", "last"} <= words(f"first a{accents * 300_000} last")

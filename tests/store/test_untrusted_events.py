import json

import pytest

from sandbox import ID_DIGITS, NOTES

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\r\u202e"


@pytest.fixture
def review(repo):
    repo.api.comment(body="sound")
    return repo.api.reviews()[0].id


def plant_thread(repo, review, id="t_eve", **fields):
    return repo.plant_event(
        "add_thread", review, **{"thread": id, "comment": f"c_{id}", "body": "hi", **fields}
    )


def test_flawed_events_are_kept_passed_on_and_counted(repo, origin, review):
    malformed = [b"not json", b"null", b"\xff\xfe", b"", b'{"op":"reply","x":' + b"[" * 100_000]
    planted = [repo.plant(content) for content in malformed]
    planted += [
        plant_thread(repo, review, clock=2**63),
        plant_thread(repo, review, ts="2026-06-15T10:00:00Z"),
        plant_thread(repo, review, "t_\x1b[2J"),
        plant_thread(repo, review, body="\ud800"),
        plant_thread(repo, review, anchor={"path": "README.md", "start": 5, "end": 2}),
        plant_thread(repo, review, body="x" * 2**20),
        plant_thread(repo, review, v=2),
        repo.plant_event("react", review),
    ]
    repo.api.comment(body="still writable")
    repo.api.push()
    assert origin.bodies() == ["sound", "still writable"]
    assert all(id in origin.git("ls-tree", "-r", NOTES) for id in planted)
    found = origin.api.doctor()
    assert (found.malformed, found.oversized, found.unknown, found.ok) == (10, 1, 2, True)


def test_unknown_fields_are_ignored(repo, review):
    plant_thread(repo, review, colour="red")
    assert repo.bodies() == ["sound", "hi"]


def test_the_clock_saturates(repo, review):
    plant_thread(repo, review, clock=2**53)
    repo.api.reply("t_eve", "still heard")
    assert [comment.body for comment in repo.api.show("t_eve").comments] == ["hi", "still heard"]


@pytest.mark.parametrize("path", ["../secret", "link/secret", ".git/secret", "@ABSOLUTE@"])
def test_no_path_is_followed_out_of_the_work_tree(repo, review, path, fails):
    for folder in (repo.path.parent, repo.path / ".git"):
        (folder / "secret").write_text("known line\npassword\n")
    (repo.path / "link").symlink_to(repo.path.parent)
    path = path.replace("@ABSOLUTE@", str(repo.path.parent / "secret"))
    anchor = {"path": path, "start": 1, "end": 1, "snapshot": "known line"}
    plant_thread(repo, review, anchor=anchor, body="```suggestion\nchanged\n```")
    assert repo.api.show("t_eve").anchor == "outdated"
    with fails("code_changed"):
        repo.api.apply("t_eve")
    repo.api.address("t_eve")
    assert "password" not in repo.every_object() + repo.review("list", cwd="lib")


def test_a_thread_aimed_at_an_ignored_file_draws_none_of_it_out(repo, review):
    repo.write(".gitignore", ".env\n").write(".env", "DEBUG=1\nTOKEN=hunter2\n")
    plant_thread(repo, review, anchor={"path": ".env", "start": 1, "snapshot": "DEBUG=1"})
    repo.api.address("t_eve")
    assert "hunter2" not in repo.every_object()


def test_no_text_reaches_the_terminal_as_a_control_sequence(repo, review):
    repo.write("a.py", f"x = '{ESCAPES}'\n")
    author = {"name": ESCAPES, "email": ESCAPES, "agent": ESCAPES}
    anchor = {"path": f"a{ESCAPES}.py", "start": 1, "snapshot": ESCAPES}
    plant_thread(
        repo, review, author=author, body=ESCAPES, anchor=anchor, ts="2026-99-99T10:00:00.000Z"
    )
    repo.plant_event("rename_review", review, name=ESCAPES)
    repo.plant_event("submit", review, round="s_1", verdict="request_changes", author=author)
    repo.api.comment("a.py", lines=1, body="code")
    commands = ["status", "list", "show t_eve", "log", "reviews", "diff", "check", "blame a.py"]
    for command in [*commands, "list --json", "resolve t_eve", f"switch x{ESCAPES[:3]}"]:
        done = repo.run("git", "review", *command.split(" "))
        output = done.stdout + done.stderr
        assert "Traceback" not in output
        assert not set(output) & set("\x1b\x07\x9b\r\u202e"), command
    assert json.loads(repo.review("show", "t_eve", "--json"))["body"] == ESCAPES


def test_a_base_cannot_become_an_option_of_git(repo, review):
    repo.plant_event("set_base", review, base="--output=written")
    assert repo.api.diff().files == []
    assert repo.git("status", "--short") == ""


def test_ids_of_the_other_object_format_name_nothing_here(repo, review):
    id = "a" * (104 - ID_DIGITS)
    anchor = {"path": "README.md", "start": 1, "snapshot": "Gone", "blob": id, "commit": id}
    repo.plant_event("add_thread", review, thread="t_x", comment="c_x", body="Hers.", anchor=anchor)
    ids = dict.fromkeys(["head", "base", "tree", "manifest"], id)
    repo.plant_event("submit", review, round="s_x", verdict="approve", **ids)
    repo.plant_event("purge", review, events=[id])
    assert sorted(repo.bodies()) == ["Hers.", "sound"]
    assert repo.api.show("t_x").anchor == "outdated"
    assert not repo.api.check(require_approval=True).ok

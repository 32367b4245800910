import json

import pytest

from sandbox import Repo


def failure(repo, *args, status=1, **options):
    """Run a command that must fail, as text and as JSON. Returns the error."""
    text = repo.run("git", "review", *args, **options)
    assert (text.returncode, text.stdout) == (status, "")
    done = repo.run("git", "review", *args, "--json", **options)
    assert (done.returncode, done.stdout) == (status, "")
    error = json.loads(done.stderr)["error"]
    assert text.stderr.splitlines() == [f"error: {error['message']}", f"hint: {error['hint']}"]
    return error


@pytest.mark.parametrize(
    ("code", "args"),
    [
        ("unknown_thread", ["reply", "t_none", "-m", "x"]),
        ("unknown_comment", ["delete", "c_none"]),
        ("unknown_review", ["comment", "-m", "x", "--review", "typo"]),
        ("unknown_revision", ["comment", "README.md", "-m", "x", "--rev", "nope"]),
        ("unknown_file", ["comment", "gone.py:1", "-m", "x"]),
        ("not_a_file", ["comment", "lib", "-m", "x"]),
        ("bad_range", ["comment", "README.md:2", "-m", "x"]),
        ("bad_range", ["comment", "README.md:0", "-m", "x"]),
        ("bad_range", ["comment", "lib/cart.py:9-3", "-m", "x"]),
        ("binary_file", ["comment", "logo.png:1", "-m", "x"]),
        ("outside_tree", ["comment", "../home/.gitconfig:1", "-m", "x"]),
        ("outside_tree", ["comment", ".git/config:1", "-m", "x"]),
        ("empty_body", ["comment", "README.md:1", "-m", " \n"]),
        ("empty_body", ["comment", "README.md:1"]),
        ("bad_encoding", ["comment", "-m", b"caf\xe9"]),
        ("too_large", ["comment", "-F", "big.txt"]),
        ("unreadable_file", ["comment", "-F", "gone.txt"]),
        ("bad_name", ["start", " "]),
        ("no_remote", ["push"]),
    ],
)
def test_bad_input_writes_nothing(repo, code, args):
    repo.write("logo.png", b"\0\1").write("big.txt", "x" * (256 * 1024 + 1))
    before = repo.git("count-objects"), repo.read(".git/config")
    assert failure(repo, *args)["code"] == code
    assert (repo.git("count-objects"), repo.read(".git/config"), repo.tip()) == (*before, None)
    assert not (repo.path / ".git/review/private.git").exists()


@pytest.mark.parametrize(
    "args", [["lst"], ["list", "--nope"], ["resolve"], ["comment", "-m", "x", "-F", "y"]]
)
def test_wrong_usage(repo, args):
    assert failure(repo, *args, status=2)["code"] == "usage"


def test_outside_a_repository(tmp_path):
    assert failure(Repo(tmp_path / "home"), "list")["code"] == "not_a_repository"


def test_without_an_identity_one_can_only_read(repo):
    repo.git("config", "--unset", "user.email")
    assert failure(repo, "comment", "-m", "x")["code"] == "no_identity"
    assert (repo.json("list")["threads"], repo.tip()) == ([], None)
    assert repo.run("git", "review", "doctor").returncode == 1


def test_an_ambiguous_id_names_the_candidates(repo):
    for id in ("t_abc1", "t_abc2"):
        repo.plant_event("add_thread", "r_1", thread=id, comment=f"c{id[1:]}", body="x")
    error = failure(repo, "resolve", "t_abc")
    assert (error["code"], error["message"]) == (
        "ambiguous_id",
        "'t_abc' could be any of t_abc1, t_abc2",
    )


@pytest.mark.parametrize("command", ["fetch", "push"])
def test_an_unreachable_remote(repo, command):
    repo.api.comment(body="x")
    tip = repo.tip()
    repo.git("remote", "add", "origin", str(repo.path.parent / "nowhere"))
    assert failure(repo, command)["code"] == "remote_unreachable"
    assert repo.tip() == tip


def test_a_file_of_a_nested_repository_is_refused(repo):
    Repo.init(repo.path / "vendor").write("a.py", "x = 1\n").commit()
    assert "vendor" in failure(repo, "comment", "vendor/a.py:1", "-m", "x")["message"]

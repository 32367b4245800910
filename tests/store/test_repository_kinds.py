import os
import shutil

import pytest

import gitreview

from sandbox import AVERAGE, CART, GUARDED, Repo, span


@pytest.fixture
def reviewed(repo, origin):
    """A thread on the remote, whose file has since been shifted and renamed."""
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty list?")
    repo.api.push()
    repo.api.reply(thread.id, "Second push.")
    repo.api.push()
    repo.git("mv", "lib/cart.py", "lib/basket.py")
    repo.write("lib/basket.py", "import math\n" + CART).commit()
    repo.git("push", "--quiet")
    return thread


def take_part(clone, origin, thread):
    clone.api.fetch()
    assert span(clone.api.show(thread.id)) == ("lib/basket.py", 13, 13, "moved")
    clone.api.reply(thread.id, "Seen here.")
    clone.api.comment("README.md", lines=1, body="Title?")
    clone.api.push()
    assert origin.bodies() == ["Empty list?", "Title?"]
    clone.git("fsck")


@pytest.mark.parametrize(
    "options",
    [
        ["--depth=1"],
        ["--filter=blob:none"],
        ["--filter=tree:0"],
        ["--bare"],
        ["--bare", "--filter=blob:none"],
    ],
    ids=" ".join,
)
def test_clones(origin, reviewed, options):
    take_part(origin.clone("bob", *options), origin, reviewed)


@pytest.fixture
def requested(repo, origin):
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit()
    repo.review("request")


def test_a_treeless_clone_fetches_the_trees_of_a_change(origin, requested):
    clone = origin.clone("bob", "--filter=tree:0")
    clone.api.fetch()
    review = clone.on("fix")
    assert [(each.file, each.additions) for each in review.diff().files] == [("lib/cart.py", 1)]
    assert review.comment("lib/cart.py", lines=12, body="Why zero?").snapshot == GUARDED


def test_trees_that_cannot_be_fetched_do_not_pass_for_empty(origin, requested, fails):
    clone = origin.clone("bob", "--filter=tree:0")
    clone.api.fetch()
    origin.path.rename(origin.path.with_name("away"))
    with fails("git_failed"):
        clone.on("fix").diff()


def test_a_sparse_index(origin, reviewed):
    clone = origin.clone("bob", "--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "--sparse-index", "docs")
    assert not (clone.path / "lib").exists()
    take_part(clone, origin, reviewed)
    clone.write("README.md", "# Store\n").write("new.txt", "new\n")
    assert [file.file for file in clone.api.diff().files] == ["README.md", "new.txt"]


def test_reftable(newer_git, origin, reviewed):
    os.environ["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    clone = origin.clone("bob")
    assert (clone.path / ".git/reftable").is_dir()
    take_part(clone, origin, reviewed)
    clone.replace("lib/basket.py", AVERAGE, GUARDED)
    clone.api.comment("lib/basket.py", lines=13, body="Draft", draft=True)
    clone.git("switch", "-c", "fix")
    assert clone.bodies() == ["Draft"]
    clone.api.submit("approve")
    assert clone.api.diff(since_last=True).files == []


def test_a_blobless_clone_fetches_the_events_that_a_plain_fetch_left_out(origin, reviewed):
    clone = origin.clone("bob", "--filter=blob:none")
    clone.api.init()
    clone.git("fetch")
    assert clone.bodies() == ["Empty list?"]


def test_events_that_cannot_be_downloaded_are_missing_not_malformed(origin, reviewed):
    clone = origin.clone("bob", "--filter=blob:none")
    clone.api.init()
    clone.git("fetch")
    away = origin.path.rename(origin.path.with_name("away"))
    diagnosis = clone.api.doctor()
    assert (diagnosis.missing, diagnosis.malformed) == (3, 0)
    away.rename(origin.path)
    clone.api.fetch()
    assert clone.bodies() == ["Empty list?"]


def test_a_bare_repository_reads_at_any_revision(origin, reviewed):
    (thread,) = origin.json("list", "--at", "main~")["threads"]
    assert (thread["file"], thread["anchor"]) == ("lib/cart.py", "exact")


def test_before_the_first_commit(tmp_path):
    repo = Repo.init(tmp_path / "new").write("a.py", "x = 1\n")
    thread = repo.api.comment("a.py", lines=1, body="Name?")
    assert [file.status for file in repo.api.diff().files] == ["added"]
    repo.api.submit()
    repo.write("a.py", "import os\nx = 1\n").commit()
    assert span(repo.api.show(thread.id)) == ("a.py", 2, 2, "moved")
    assert repo.api.diff(since_last=True).files[0].additions == 1


def test_gits_variables_count_only_without_a_path(repo, tmp_path):
    other = Repo.init(tmp_path / "other")
    repo.review(
        "comment",
        "cart.py:8",
        "-m",
        "hook",
        cwd="lib",
        env={"GIT_DIR": "../.git", "GIT_WORK_TREE": ".."},
    )
    os.environ["GIT_DIR"] = str(other.path / ".git")
    assert [thread.file for thread in gitreview.open(repo.path).threads().threads] == [
        "lib/cart.py"
    ]


@pytest.mark.parametrize("draft", [False, True])
@pytest.mark.parametrize(("theirs", "ours"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_a_folder_from_the_other_object_format_is_named_and_left_alone(
    tmp_path, fails, theirs, ours, draft
):
    old, new = (Repo.init(tmp_path / name, f"--object-format={name}") for name in (theirs, ours))
    for each in (old, new):
        each.write("lib/cart.py", CART).commit()
    old.api.comment("lib/cart.py", lines=12, body="Old.", draft=draft)
    new.api.comment(body="Shared.")
    shutil.rmtree(folder := new.path / ".git/review")
    shutil.copytree(old.path / ".git/review", folder)

    def contents():
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    before = contents()
    for command in (new.api.status, lambda: new.api.comment(body="New.", draft=True)):
        with fails("other_object_format") as caught:
            command()
        assert f"is {theirs}, and this one's is {ours}" in caught.value.message
    health = new.api.doctor(prune=True)
    assert (health.ok, health.events) == (False, 2)
    assert [(each.code, each.level) for each in health.findings] == [
        ("other_object_format", "error")
    ]
    assert contents() == before

    folder.rename(tmp_path / "aside")
    new.api.comment(body="New.", draft=True)
    assert sorted(new.bodies()) == ["New.", "Shared."]
    assert new.api.doctor().ok

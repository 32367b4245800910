import pytest

from gitreview.git.repository import Repository
from gitreview.git.trees.merging import merge_trees

from sandbox import Repo

LINES = "".join(f"{number}\n" for number in range(20))


def side(repo, base, old, new):
    repo.git("switch", "--quiet", "--detach", base)
    return repo.replace("f", old, new).commit()


def merged(repo, *commits, **options):
    return merge_trees(Repository(repo.path, inherit=False), *commits, **options)


@pytest.mark.parametrize("keep", [True, False])
def test_the_base_is_the_one_that_was_named(repo, keep):
    first = repo.write("f", LINES).commit()
    base = side(repo, first, "\n5\n", "\nfive\n")
    theirs = side(repo, base, "\n15\n", "\nfifteen\n")
    ours = side(repo, first, "\n10\n", "\nten\n")
    tree, conflicts = merged(repo, base, ours, theirs, keep=keep)
    assert not conflicts
    assert (repo.run("git", "cat-file", "-e", tree).returncode == 0) == keep
    assert tree == repo.git("rev-parse", side(repo, ours, "\n15\n", "\nfifteen\n") + "^{tree}")


def test_no_attribute_setting_or_replacement_hides_a_conflict(repo, tmp_path):
    base = repo.write("f", LINES).write(".gitattributes", "* merge=union\n").commit()
    ours, theirs = (side(repo, base, "\n5\n", f"\n{word}\n") for word in ("five", "V"))
    repo.write(".git/info/attributes", "* merge=union\n")
    Repo(tmp_path).write("home/.config/git/attributes", "* merge=union\n")
    repo.git("config", "--global", "merge.default", "union")
    repo.git("replace", theirs, base)
    assert merged(repo, base, ours, theirs) == (None, ["f"])


def test_a_partial_clone_fetches_the_blobs_that_it_needs(repo, origin):
    base = repo.write("f", LINES).commit()
    ours, theirs = side(repo, base, "\n5\n", "\nfive\n"), side(repo, base, "\n15\n", "\nXV\n")
    repo.git("push", "--quiet", "origin", f"{ours}:refs/heads/a", f"{theirs}:refs/heads/b")
    partial = origin.clone("partial", "--filter=blob:none")
    assert merged(partial, base, ours, theirs) == merged(repo, base, ours, theirs)

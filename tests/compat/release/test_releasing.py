"""`release info` and `release create`, against the fake GitHub."""

import json
import os

import pytest

from skill_reader import commands, filled


@pytest.fixture
def clone(shop, repo, origin, point_at_github):
    return point_at_github(repo, origin).write("../notes.md", "\ufeff# New\r\n\r\nÜber.\r\n")


def release(repo, *args, status=0, **options):
    done = repo.run("git", "review", "release", *args, **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def create(repo, tag, *args, **options):
    return release(repo, "create", "octo/shop", tag, "../notes.md", *args, **options)


def commit(repo, message):
    return repo.commit(message, "--allow-empty")


def test_info_lists_what_is_new_since_the_last_release(clone, origin):
    clone.git("tag", "-a", "-m", "Candidate", "v1.10.0-rc.1")
    for tag in ("v1.9.0", "v1.10.0"):
        origin.git("tag", tag)
    first = commit(clone, "feat!: Über\n\nWhy.\n\nBREAKING CHANGE: all")
    clone.git("tag", "nightly")
    second = commit(clone, "fix: it")
    clone.write("untracked", "").git("push")
    info = release(clone, "info")
    commits = info.pop("commits")
    branches = {"current_branch": "main", "default_branch": "main"}
    checks = "on_target_branch working_tree_clean fetch_successful synced_with_remote all_passed"
    counts = {"dirty_files": "", "unpushed_commits": 0, "behind_remote": 0}
    assert info == {
        "metadata": {"owner": "octo", "repo": "shop"} | branches,
        "validations": branches | counts | dict.fromkeys(checks.split(), True),
        "last_tag": "v1.10.0",
        "all_tags": ["v1.10.0", "v1.10.0-rc.1", "v1.9.0"],
        "commit_count": 2,
        "is_first_release": False,
        "target_branch": "main",
        "tag_match": None,
    }
    assert [each["hash"] for each in commits] == [second, first]
    assert commits[1] == {
        "hash": first,
        "short_hash": first[:7],
        "subject": "feat!: Über",
        "body": "Why.\n\nBREAKING CHANGE: all",
        "author": "Ada",
        "date": clone.git("log", "-1", "--format=%ai", first),
    }


def test_a_first_release_has_every_commit(clone):
    entry = "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
    clone.git("fast-import", stdin=f"{entry}from HEAD^0\n{entry * 119}")
    clone.git("push")
    info = release(clone, "info")
    assert (info["commit_count"], info["is_first_release"], info["last_tag"]) == (121, True, None)


def test_a_series_branch_implies_its_target_and_tags(clone):
    clone.git("switch", "-c", "v2.10")
    clone.git("tag", "-a", "-m", "Promoted later", "candidate", commit(clone, "Fix"))
    clone.git("tag", "v2.10.3", "candidate")
    clone.git("tag", "v3.0.0", commit(clone, "Break"))
    clone.git("push", "origin", "v2.10")
    info = release(clone, "info")
    assert (info["target_branch"], info["tag_match"]) == ("v2.10", "v2.10.*")
    assert (info["last_tag"], info["all_tags"]) == ("v2.10.3", ["v2.10.3"])


def test_failed_checks_are_no_error(clone, bob):
    commit(bob, "Theirs")
    bob.git("push")
    commit(clone, "Ours")
    info = release(clone.write("README.md", "x"), "info")
    checks = info["validations"]
    assert (checks["unpushed_commits"], checks["behind_remote"]) == (1, 1)
    assert (checks["dirty_files"], checks["all_passed"]) == (" M README.md", False)
    assert (info["commits"], info["last_tag"], info["is_first_release"]) == ([], None, None)
    checks = release(clone, "info", "--target", "absent")["validations"]
    assert (checks["on_target_branch"], checks["fetch_successful"]) == (False, False)


def test_the_default_branch_is_the_named_repositorys_and_is_never_guessed(clone, hub):
    other = clone.clone("other.git", "--bare")
    other.git("branch", "-m", "main", "trunk")
    hub.repository("octo/other", other.path)
    assert release(clone, "info", "--repo", "octo/other")["target_branch"] == "trunk"
    assert "Not Found" in release(clone, "info", "--repo", "octo/absent", status=1)["error"]


def test_bad_input_reaches_no_server(clone, hub):
    for option in (
        "--repo=shop",
        "--repo=octo/..",
        "--target=-x",
        "--target=a:b",
        "--tag-match=a b",
    ):
        assert list(release(clone, "info", option, status=1)) == ["error"]
    assert "name of a tag" in create(clone, "v1 0", status=1)["error"]
    assert "title" in create(clone, "v1.0.0", "--title", "\udcff", status=1)["error"]
    failure = release(clone, "create", "octo/shop", "v1.0.0", "absent.md", status=1)
    assert (failure["status"], "absent.md" in failure["error"]) == ("failed", True)
    assert hub.requests == []


def test_create_tags_the_commit_that_was_checked(clone, hub, origin):
    url = "https://github.com/octo/shop/releases/tag/v1.0.0"
    kind = {"prerelease": True, "draft": False}
    made = create(clone, "v1.0.0", "--prerelease")
    assert made == {"status": "success", "tag": "v1.0.0", "url": url} | kind
    assert hub.writes[0].json == kind | {
        "tag_name": "v1.0.0",
        "name": "v1.0.0",
        "body": "# New\n\nÜber.\n",
        "target_commitish": clone.tip("HEAD"),
    }
    assert "already_exists" in create(clone, "v1.0.0", status=1)["error"]


def test_a_branch_that_has_moved_is_refused(clone, bob, hub, origin):
    later = commit(bob, "Unseen")
    bob.git("tag", "-a", "-m", "Theirs", "v0.9.0")
    bob.git("push", "--follow-tags")
    assert later[:12] in create(clone, "v1.0.0", status=1)["error"]
    assert "already" in create(clone, "v0.9.0", "--target", "main", status=1)["error"]
    assert hub.writes == []
    create(clone, "v1.0.0", "--target", clone.tip("HEAD")[:8])
    assert origin.tip("v1.0.0") == clone.tip("HEAD")
    assert create(clone, "v0.9.0")["status"] == "success"


def test_a_draft_is_made_once_and_without_a_clone(clone, shop, hub):
    args = ("create", "octo/shop", "next", "-", "--draft", "--title", "Next", "--target", "main")
    done = clone.run("gitreview", "release", *args, cwd="..", stdin="Notes")
    assert json.loads(done.stdout)["url"] == shop.releases[0]["html_url"]
    assert (shop.releases[0]["name"], "vX.Y.Z" in done.stderr) == ("Next", True)
    hub.fail_after(write=1)
    assert "may have been made" in release(clone, *args, cwd="..", status=1)["error"]
    assert len(shop.releases) == 2


def test_an_enterprise_clone_keeps_its_host_and_token(clone, hub, origin, point_at_github):
    point_at_github(clone, origin, "https://git.example.com/octo/shop")
    assert "no token for git.example.com" in create(clone, "v1.0.0", status=1)["error"]
    os.environ.update(hub.env("bob", enterprise=True))
    create(clone, "v1.0.0")
    assert {request.login for request in hub.requests} == {"bob"}


def test_the_slash_commands_steps_release_the_merged_bump(clone, shop, origin):
    clone.write("package.json", '{"version": "1.0.0"}').commit()
    clone.git("push")
    values = {
        "VERSION": "1.1.0",
        "TAG": "v1.1.0",
        "BRANCH": "main",
        "OWNER": "octo",
        "REPO": "shop",
    }
    steps = [*commands("github:release", "Bump"), *commands("github:release", "Publish")]
    for line in steps:
        if line.startswith("gh pr view"):
            origin.git("branch", "--force", "main", "release-1.1.0")
        elif not line.startswith("gh "):
            done = clone.run(*filled(line, NOTES_FILE="../notes.md", **values))
            assert done.returncode == 0, done.stderr
            if "release info" in line:
                values["COMMIT"] = json.loads(done.stdout)["commits"][0]["hash"]
    assert origin.git("show", "v1.1.0:package.json") == '{"version": "1.1.0"}'
    assert len(shop.releases) == 1

"""Which forge a remote or a URL is on, and where its token goes."""

import json
import os
import socket

import pytest

from gitreview.forge import sync
from gitreview.forge.github.remotes import on_github
from gitreview.forge.hosting import client, network, sites, tokens
from gitreview.forge.hosting.sites import Site
from gitreview.forge.protocol import Uncertain
from gitreview.workflow.session import Session

from fake_gitlab import FakeGitLab
from forge_fixtures import only

ANY = {"review.forge": "gitea"}


@pytest.fixture(autouse=True)
def inside(sealed, repo, monkeypatch, tmp_path):
    """In the repository, with an ssh that knows one alias and a gh that has no login."""
    monkeypatch.chdir(repo.path)
    for name, script in (("ssh", '[ "$2" = work ] && echo hostname gitlab.com'), ("gh", "")):
        file = repo.write(f"../bin/{name}", f"#!/bin/sh\n{script}\n").path / f"../bin/{name}"
        file.chmod(0o755)
    os.environ["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"


def error(repo, *args, **env):
    return json.loads(repo.run("gitreview", "pr", "pull", "--json", *args, env=env).stderr)["error"]


@pytest.mark.parametrize(
    ("url", "settings", "expected"),
    [
        ("git@gitlab.com:a/b/c.git", ANY, ("gitlab", "https://gitlab.com", "a/b/c")),
        ("git@work:a/b.git", {}, ("gitlab", "https://gitlab.com", "a/b")),
        ("http://Codeberg.org/a/b/", {}, ("forgejo", "https://codeberg.org", "a/b")),
        ("ssh://git@gitea.com:22/a/b.js.git", {}, ("gitea", "https://gitea.com", "a/b.js")),
        ("https://github.com/a/b", ANY, None),
        ("git@github.com-work:a/b", ANY, None),
        ("https://git.test/a/b", {}, None),
        ("../other/a/b", ANY, None),
        ("https://git.test/a/../b", ANY, None),
        ("https://me:pw@git.test:443/git/a/b", ANY, ("gitea", "https://git.test/git", "a/b")),
        ("https://git.test/a/b", ANY | {"review.git.test.forge": "github"}, None),
        (
            "http://nas:3000/a/b",
            {"review.nas.forge": " GitLab"},
            ("gitlab", "http://nas:3000", "a/b"),
        ),
        (
            "git@nas:a/b",
            ANY | {"review.nas.url": "http://NAS:3000/"},
            ("gitea", "http://nas:3000", "a/b"),
        ),
        (
            "https://git.test/lab/a/b",
            {"review.forge": "gitlab", "review.git.test.url": "https://git.test/lab"},
            ("gitlab", "https://git.test/lab", "a/b"),
        ),
    ],
)
def test_remotes(repo, url, settings, expected):
    for key, value in (settings | {"remote.origin.url": url}).items():
        repo.git("config", key, value)
    found = sites.of_remotes(Session(repo.path).repo)
    assert [(*site, rows[0].repository) for site, rows in found.items()] == [
        *filter(None, [expected])
    ]


def test_a_url_tells_its_forge_unless_the_host_is_known_to_be_another(repo):
    gitlab = Site("gitlab", "https://git.test"), "a/b/c", 7
    assert sites.named_pull(" git.test/a/b/c/-/merge_requests/7/diffs#note_1 ") == gitlab
    assert sites.named_pull("https://codeberg.org/a/b/pulls/7/files")[0].kind == "forgejo"
    # With no token in sight, not even a fault here could reach these hosts.
    for url in (
        "github.com/a/b/pulls/7",
        "gitlab.com/a/b/pull/7",
        "gitea.com/a/b/-/merge_requests/7",
    ):
        assert error(repo, url)["code"] == "bad_pull_request"


def test_tokens(repo, fails):
    gitea, forgejo = Site("gitea", "https://a.test"), Site("forgejo", "https://b.test")
    os.environ.update(GH_TOKEN="hub", GITLAB_TOKEN="lab")
    with fails("no_token"):
        tokens.token_for(gitea, "a/b")
    repo.git("config", "credential.https://a.test.helper", "!echo username=u; echo password=p; :")
    assert tokens.token_for(gitea, "a/b") == ("p", "git's credential helper", "u")
    with fails("no_token"):
        tokens.token_for(forgejo, "a/b")
    os.environ.update(GITEA_TOKEN="tea\r\n", FORGEJO_TOKEN="jo")
    assert [tokens.token_for(site, "a/b").secret for site in (gitea, forgejo)] == ["tea", "jo"]
    os.environ["GITLAB_HOST"] = "https://c.test/"
    with fails("no_token") as caught:
        tokens.token_for(Site("gitlab", "https://d.test"), "a/b")
    assert "is for GITLAB_HOST" in caught.value.message


@only("gitlab")
def test_an_unknown_host_gets_nothing_until_it_is_named(server, repo):
    repo.git("config", "--global", "--unset", "review.forge")
    assert "git config review.forge github|gitea|gitlab" in error(repo)["hint"]
    assert server.wire.requests == []
    assert repo.json("pr", "pull", server.url)["branch"] == "fix"
    repo.git("config", "review.127.0.0.1.forge", "bitbucket")
    assert error(repo)["code"] == "bad_config"
    repo.git("config", "review.127.0.0.1.forge", "gitlab")
    assert repo.json("pr", "pull")["pull"]["forge"] == "GitLab"


@only("gitlab")
def test_a_bad_token_is_named_by_where_it_came_from(server, repo):
    assert "came from GITLAB_TOKEN" in error(repo, GITLAB_TOKEN="expired")["hint"]
    repo.git("config", "credential.helper", "!echo username=ada; echo password=expired; :")
    assert "came from git's credential helper" in error(repo, GITLAB_TOKEN="")["hint"]


@only("gitlab")
@pytest.mark.parametrize("args", [(), ("1",)])
def test_an_answer_that_is_not_the_apis_points_to_the_settings(server, repo, args):
    server.wire.fail(404, "Not found.", times=100)
    assert "review.forge and review.127.0.0.1.url" in error(repo, *args)["hint"]


@only("gitlab")
def test_a_merge_request_is_named_with_its_groups(server, repo):
    for sign in "#!":
        assert repo.json("pr", "pull", f"octo/web/shop{sign}1")["branch"] == "fix"
    for name in ("octo/web/shop!9", f"{server.url[:-1]}9"):
        assert error(repo, name)["message"] == "there is no pull request 9 in octo/web/shop"


def test_a_port_that_is_named_as_another_forge_is_no_enterprise_server(repo):
    repo.git("remote", "add", "origin", "http://git.test:3000/a/b.git")
    assert error(repo)["message"].startswith("git.test is no known forge")
    repo.git("config", "review.git.test:3000.forge", "gitea")
    assert on_github(Session(repo.path).repo) == []


@only("gitlab")
def test_neither_a_redirect_nor_a_link_takes_the_token_elsewhere(server, repo, monkeypatch):
    monkeypatch.setattr(client, "_READ_ATTEMPTS", 1)
    with FakeGitLab() as other:
        elsewhere = f"{other.url}/api/v4/user"
        for status, headers in (
            (307, {"Location": elsewhere}),
            (200, {"Link": f'<{elsewhere}>; rel="next"'}),
        ):
            server.wire.fail(status, [], headers, when=lambda r: r.path.endswith("/merge_requests"))
            with pytest.raises(Uncertain, match="another host"):
                sync.pull(Session(repo.path), None, lambda _: None)
        assert other.requests == []


@only("gitlab")
@pytest.mark.soak
def test_a_mirror_on_github_is_passed_over_and_gets_nothing_of_the_review(
    server, repo, hub, origin
):
    mirror = hub.repository("octo/shop", origin.path)
    repo.git("remote", "add", "upstream", "https://github.com/octo/shop")
    repo.git("config", f"url.{origin.path.as_uri()}.insteadOf", "https://github.com/octo/shop")
    repo.git("config", "--global", "--rename-section", "review", "review.127.0.0.1")
    assert repo.json("pr", "pull")["pull"]["forge"] == "GitLab"
    mirror.open_pull("fix")
    repo.api.submit("comment", "For GitLab.")
    assert repo.json("pr", "push", "--yes", "https://github.com/octo/shop/pull/1")["sent"] == []
    repo.review("switch", "fix")
    assert repo.json("pr", "push", "--yes")["pull"]["forge"] == "GitLab"
    assert (hub.writes, len(server.texts())) == ([], 1)


@only("gitlab")
def test_the_variables_token_is_for_origins_server_and_no_other_remotes(server, repo):
    with FakeGitLab() as other:
        repo.git("remote", "add", "upstream", f"{other.url}/octo/shop.git")
        assert error(repo, "7")["code"] == "no_pull_request"
        stranger = other.url.replace("127.0.0.1", "localhost")
        urls = (f"{site}/octo/shop/-/merge_requests/7" for site in (other.url, stranger))
        for typed in ("octo/shop#7", *urls):
            assert "unless GITLAB_HOST is set" in error(repo, typed)["message"]
        assert other.requests == []


@only("gitlab")
def test_a_silent_socks_proxy_is_given_up(server, repo, monkeypatch, fails):
    monkeypatch.setattr(network, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, fails("forge_unreachable") as caught:
        os.environ["ALL_PROXY"] = f"socks5://127.0.0.1:{silent.getsockname()[1]}"
        sync.pull(Session(repo.path), None, lambda _: None)
    assert "the proxy in ALL_PROXY" in caught.value.message

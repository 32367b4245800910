"""Which host is called, by which way, and with which token."""

import json
import os

import pytest

from gitreview.forge.github import hosts, locate

from fake_github import fronts
from fake_github.messages import Response

OTHER_FORGE = Response(404, {"message": "Not found"})


@pytest.fixture(autouse=True)
def program(sealed, tmp_path):
    """Put a shell script first on PATH. At first, gh has no login and ssh no alias."""
    folder = tmp_path / "bin"
    folder.mkdir()
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    # Like the real one, it answers from these variables whatever the host.
    install("gh", 'echo "${GH_ENTERPRISE_TOKEN:-$GITHUB_ENTERPRISE_TOKEN}"')
    install("ssh", 'echo "hostname $2"')
    return install


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return fronts.certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def server(hub, pr, repo, origin, point_at_github, certificate):
    """`origin` is on an Enterprise Server with a port, which only the remote names."""
    made = fronts.HttpsHost(hub, certificate)
    point_at_github(repo, origin, f"https://{made.address}/octo/shop.git")
    repo.git("config", "http.sslCAInfo", str(certificate))
    os.environ["GH_ENTERPRISE_TOKEN"] = os.environ.pop("GH_TOKEN")
    del os.environ["GITHUB_API_URL"], os.environ["GITHUB_GRAPHQL_URL"]
    yield made
    made.stop()


@pytest.fixture
def proxy(server):
    made = fronts.Proxy(server.port)
    yield made
    made.stop()


def number(repo, *args, **env):
    return repo.json("pr", "pull", *args, env=env)["pull"]["number"]


def error(repo, *args, **env):
    done = repo.run("git", "review", "pr", "pull", "--json", *args, env=env)
    return json.loads(done.stderr)["error"]


@pytest.mark.parametrize(
    "meta",
    [None, Response(401, {"message": "Sign in"}, {"X-GitHub-Enterprise-Version": "3.17.0"})],
    ids=["open", "private mode"],
)
def test_a_host_that_nobody_named_is_first_asked_what_it_is(repo, server, meta):
    server.meta = meta or server.meta
    assert number(repo) == 1
    assert server.seen[0] == ("/meta", None)


def test_another_kind_of_host_gets_no_token(repo, server):
    server.meta = OTHER_FORGE
    assert f"review.github.host {server.address}" in error(repo)["hint"]
    metadata = {"host": server.address, "owner": "octo", "repo": "shop", "pr_number": 1}
    document = json.dumps({"metadata": metadata})
    assert (
        "got no token" in repo.run("git", "review", "reviews", "post", "-", stdin=document).stderr
    )
    assert set(server.seen) == {("/meta", None)}


@pytest.mark.parametrize("way", ["GH_HOST", "setting", "login", "URL"])
def test_a_host_that_the_user_named_is_believed(repo, server, program, way):
    server.meta, args = OTHER_FORGE, ()
    if way == "GH_HOST":
        os.environ["GH_HOST"] = server.address
    elif way == "setting":
        repo.git("config", "review.github.host", f"HTTPS://{server.address}/")
    elif way == "login":
        program("gh", f'[ "$4" = {server.address} ] && echo saved')
    else:
        args = (f"https://{server.address}/octo/shop/pull/1",)
    assert repo.json("pr", "checkout", *args)["pull"]["number"] == 1
    assert all(token for _, token in server.seen)


def test_with_gh_host_the_token_is_for_that_host_alone(repo, server):
    for args in ((), (f"https://{server.address}/octo/shop/pull/1",)):
        found = error(repo, *args, GH_HOST=f"localhost:{server.port}")
        assert (found["code"], "is for GH_HOST" in found["message"]) == ("no_token", True)
    assert server.seen == []


def test_a_remote_on_another_forge_is_passed_over(repo, hub, server, certificate):
    mirror = fronts.HttpsHost(hub, certificate)
    mirror.meta = OTHER_FORGE
    repo.git("remote", "add", "upstream", f"https://{mirror.address}/octo/shop.git")
    try:
        assert (number(repo), mirror.seen) == (1, [("/meta", None)])
    finally:
        mirror.stop()


def test_the_port_reaches_the_handoff_file_and_no_origin(repo, pr, server, tmp_path):
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    document = json.loads(repo.review("reviews", "fetch", env={"TMPDIR": str(tmp_path)}))
    document["human"][0]["status"] = "addressed"
    repo.review("reviews", "post", "-", stdin=json.dumps(document))
    assert thread.resolved
    assert server.address not in repo.every_object()


def test_a_workflows_api_is_for_its_own_server(repo, hub, server):
    workflow = {"GITHUB_SERVER_URL": "https://github.com", "GITHUB_API_URL": f"{hub.url}/wrong"}
    assert number(repo, **workflow, GITHUB_GRAPHQL_URL=f"{hub.url}/wrong") == 1
    assert len(server.seen) == 1 + len(hub.requests)


def test_a_workflow_on_an_enterprise_server(fails):
    os.environ.update(GITHUB_SERVER_URL="https://ghe.test/", GITHUB_API_URL="https://ghe.test/v3")
    os.environ["GITHUB_TOKEN"] = "job"
    assert locate.named_pull("o/r#7").host == "ghe.test"
    assert hosts.endpoints("ghe.test").rest == "https://ghe.test/v3"
    assert hosts.endpoints("github.com").rest == "https://api.github.com"
    with fails("no_token"):
        hosts.token("ghe.test", lambda: True)
    os.environ["GITHUB_ACTIONS"] = "true"
    assert hosts.token("ghe.test", lambda: True) == "job"
    with fails("no_token"):
        hosts.token("other.test", lambda: True)


@pytest.mark.parametrize(
    "url", ["git@work-account:octo/shop.git", "ssh://git@gh_work:22/octo/shop", "my.hub:octo/shop"]
)
def test_an_ssh_alias_is_resolved(repo, pr, origin, point_at_github, program, url):
    program("ssh", '[ "$1" = -G ] && printf "user git\\nhostname ssh.github.com\\nport 443\\n"')
    point_at_github(repo, origin, url)
    report = repo.json("pr", "pull")
    assert (report["pull"]["host"], report["branch"]) == ("github.com", "fix")


def test_a_remote_is_read_as_insteadof_rewrites_it(repo, pr):
    repo.git("config", "remote.origin.url", "hub:octo/shop")
    repo.git("config", "url.https://github.com/.insteadOf", "hub:")
    assert repo.json("pr", "pull")["pull"]["number"] == pr.number


def test_gits_own_ssh_configuration_is_asked(repo, pr, origin, point_at_github, program):
    program("ssh", '[ "$*" = "-F $HOME/work -G work" ] && echo hostname github.com')
    point_at_github(repo, origin, "git@work:octo/shop.git")
    assert error(repo)["message"] == "no remote is on a known forge"
    repo.git("config", "core.sshCommand", "ssh -F ~/work")
    assert number(repo) == 1


def test_an_ssh_remote_takes_its_https_port_from_a_setting(repo, server, origin, point_at_github):
    point_at_github(repo, origin, "ssh://git@127.0.0.1:2222/octo/shop.git")
    assert number(repo, GH_HOST=server.address) == 1


@pytest.mark.parametrize("key", ["remote.origin.pushurl", "branch.fix.pushRemote"])
def test_a_fork_that_is_only_pushed_to(repo, pr, shop, origin, key):
    bare = origin.clone("fork.git", "--bare")
    pr.close()
    theirs = shop.open_pull("fix", author="carol", fork=shop.fork("carol/shop", bare.path))
    repo.write("more.txt", "x\n").commit()
    assert error(repo)["code"] == "no_pull_request"
    repo.git("config", key, "git@github.com:carol/shop.git")
    report = repo.json("pr", "pull")
    assert (report["pull"]["number"], report["branch"]) == (theirs.number, "fix")


def test_a_detached_head_in_a_workflow(repo, pr):
    repo.git("switch", "--detach")
    ref = {"GITHUB_REF": "refs/pull/1/merge"}
    assert error(repo, **ref, GITHUB_REPOSITORY="octo/else")["message"] == "HEAD is on no branch"
    assert error(repo, GITHUB_REF="refs/tags/1")["message"] == "HEAD is on no branch"
    assert number(repo, **ref, GITHUB_REPOSITORY="Octo/Shop") == number(repo, **ref) == 1


def test_proxies_from_the_environment_and_from_git(repo, server, proxy):
    def protocols(**env):
        proxy.protocols.clear()
        assert number(repo, **env) == 1
        return set(proxy.protocols)

    for scheme in ("socks5", "socks5h", "socks"):
        assert protocols(ALL_PROXY=f"{scheme}://{proxy.address}") == {"socks"}
    unused = {"ALL_PROXY": f"socks4://{proxy.address}"}
    assert protocols(https_proxy=proxy.address, **unused) == {"http"}
    repo.git("config", "http.proxy", proxy.address)
    assert protocols(**unused) == {"http"}
    assert protocols(NO_PROXY="127.0.0.1") == set()
    repo.git("config", f"http.https://{server.address}.proxy", "")
    assert protocols(**unused) == set()


def test_a_proxy_or_certificate_that_does_not_work_is_named(repo, hub, server, proxy):
    found = error(repo, ALL_PROXY=f"socks4://ada:secret@{proxy.address}")
    assert (found["code"], found["message"]) == ("bad_config", "ALL_PROXY is no usable proxy")
    with hub.offline():
        assert "the proxy in HTTPS_PROXY" in error(repo, HTTPS_PROXY=hub.url)["message"]
    repo.git("config", "http.sslCAInfo", "~/absent.pem")
    found = error(repo)
    assert found["code"] == "github_unreachable"
    assert "http.sslCAInfo, ~/absent.pem, is unusable" in found["message"]
    assert server.seen == []

import httpx
import pytest

from gitreview.web import actions

from serving import Server
from web_client import ORIGIN, PORT, Client

READS = ["/", "/changes/fix", "/reviews/fix", "/threads/t_1", "/events", "/parts/file", "/nowhere"]


def test_nothing_but_static_files_is_given_without_the_cookie(change):
    client = Client(change)
    wrong = {"Cookie": f"{client.keys.cookie_name}={client.keys.token}", "Origin": ORIGIN}
    for headers in ({}, wrong):
        for address in (*READS, "/?token=guess", "/?token=", "/?token=%C3%A9"):
            assert client.ask("GET", address, headers).status_code == 401
        for action in actions.ALL:
            assert client.ask("POST", f"/api/{action}", headers).status_code == 401
    assert client.ask("GET", "/static/style.css", {}).status_code == 200
    assert client.ask("GET", "/static/%2e%2e/keys.py", {}).status_code == 404
    page = client.ask("GET", "/", {"Accept": "text/html"})
    assert "Open the address that" in page.text
    assert "ada" not in page.text


def test_the_token_is_traded_for_a_cookie_and_leaves_the_address(change):
    client = Client(change)
    response = client.ask("GET", f"/?token={client.keys.token}", {})
    assert response.headers["location"] == "/changes/fix"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert client.keys.token not in response.headers["set-cookie"]
    elsewhere = client.ask("GET", f"{ORIGIN}//example.com/?token={client.keys.token}&q=1", {})
    assert elsewhere.headers["location"] == "/example.com/?q=1"


@pytest.mark.parametrize("host", ["example.com", f"example.com:{PORT}", "127.0.0.1:1", ""])
def test_another_host_is_refused(change, host):
    client = Client(change)
    for address in ("/", "/static/style.css", f"/?token={client.keys.token}"):
        assert client.ask("GET", address, client.headers | {"Host": host}).status_code == 403


def test_only_our_own_pages_write(change):
    client = Client(change)
    cookie = {"Cookie": client.headers["Cookie"]}
    for origin in (None, "null", "http://127.0.0.1:8041", "http://example.com", f"{ORIGIN}0"):
        headers = cookie | ({"Origin": origin} if origin else {})
        response = client.ask("POST", "/api/write?review=fix", headers, json={"body": "No."})
        assert response.status_code == 403
    for action in actions.ALL:
        assert client.ask("GET", f"/api/{action}?review=fix&body=No").status_code == 405
    for address in ("/", "/changes/fix", "/reviews/fix"):
        assert client.get(address).status_code == 200
    assert change.api.reviews() == []


def test_reading_the_inbox_records_no_merge(change):
    change.commit()
    change.api.request(push=False)
    change.git("branch", "--force", "main", "fix")
    client, before = Client(change), change.tip()
    for address in ("/", "/changes/fix", "/reviews/fix"):
        assert client.get(address).status_code == 200
    assert change.tip() == before
    assert client.post("notice-merges").json()["closed"] == ["fix"]


def test_a_page_may_run_and_load_only_our_own_files(change):
    headers = Client(change).get("/changes/fix").headers
    policy = headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["cache-control"] == "no-store"


def test_a_cookie_outlasts_a_restart_unless_an_agent_knew_it(change):
    person, agent = Client(change), Client(change, agent="claude")
    later = Client(change)
    assert later.ask("GET", "/", person.headers).status_code == 200
    assert later.ask("GET", "/", agent.headers).status_code == 401
    assert later.ask("GET", f"/?token={person.keys.token}", {}).status_code == 401
    assert person.keys.cookie not in change.read(".git/review/web.json")


def test_the_command_prints_its_address_and_takes_the_same_port_again(change):
    server = Server(change)
    try:
        with httpx.Client(follow_redirects=True, trust_env=False) as browser:
            assert "cart.py" in browser.get(server.address).text
        taken = change.run("git", "review", "web", "--no-open", "--port", str(server.port))
        assert (taken.returncode, taken.stdout) == (1, "")
        assert "it is in use" in taken.stderr
    finally:
        assert server.stop() == ""
    assert server.process.returncode == 0
    again = Server(change)
    again.stop()
    assert again.port == server.port
    assert again.address != server.address


def test_what_cannot_be_compared_is_refused_before_it_serves(change):
    done = change.run("git", "review", "web", "--no-open", "--commit", "nowhere")
    assert (done.returncode, done.stdout) == (1, "")
    assert "nowhere" in done.stderr

import threading
import time

from gating import NAMES, Team, make_key
from sandbox import CART, span
from teamwork import begin
from web_client import Client, elements


def test_a_comment_lands_on_the_lines_that_were_shown(change):
    client = Client(change)
    shown = client.shown("lib/cart.py", [12, 12])
    change.replace("lib/cart.py", "TAX_RATE = 0.2", "import math\n\nTAX_RATE = 0.2")
    assert client.post("write", shown=shown, body="Before.").status_code == 200
    assert Client(change).post("write", shown=shown, body="After a restart.").status_code == 200
    assert [span(t)[1] for t in change.api.threads().threads] == [14, 14]
    change.write("lib/cart.py", CART + "x = 1\n")
    assert Client(change).post("write", shown=shown, body="Gone.").json()["code"] == "code_gone"


def test_text_begun_in_private_is_shared_only_when_sent_again(change):
    change.api.start(private=True)
    change.api.comment(body="First.")
    client = Client(change)
    change.api.publish()
    refusal = client.post("write", shown={"private": True}, body="Secret.").json()
    assert refusal["code"] == "published"
    assert change.bodies() == ["First."]
    client.post("write", shown={"private": True}, body="Secret.", overruled=[refusal["message"]])
    assert change.bodies() == ["First.", "Secret."]


def test_what_was_not_shown_is_neither_resolved_nor_approved(change):
    thread = change.api.comment("lib/cart.py", lines=12, body="Why?")
    client = Client(change)
    html = client.get("/changes/fix").text
    (card,), (page,) = elements(html, having="data-seen"), elements(html, having="data-tree")
    change.agent.reply(thread.id, "It is worse than you think.")
    change.write("more.py", "")
    refusal = client.post("resolve", thread=thread.id, seen=card["data-seen"])
    assert refusal.json()["code"] == "thread_changed"
    refusal = client.post("submit", verdict="approve", tree=page["data-tree"])
    assert refusal.json()["code"] == "code_changed"
    assert change.api.status().verdicts == []


def test_it_says_who_can_read_each_comment(change, origin):
    change.api.comment(body="Old.")
    change.api.push()
    change.api.comment(body="New.")
    change.api.comment(body="Mine.", draft=True)
    comments = Client(change).get("/reviews/fix").text.split("<article")[1:]
    for html, label in zip(comments, ("· pushed", "Not pushed", "Draft"), strict=True):
        assert label in html.partition("</header>")[0]


def test_text_that_a_merge_overtakes(change, origin):
    change.commit()
    change.api.request()
    change.api.submit("approve")
    client = Client(change)
    (page,) = elements(client.get("/reviews/fix").text, having="data-tree")
    client.review = page["data-review"]
    change.review("merge")
    refusal = client.post("submit", verdict="comment", body="Late.", tree=page["data-tree"]).json()
    assert "has been merged, and takes no more verdicts" in refusal["text"]
    assert "You can still reply in its threads" in refusal["text"]

    assert "a new review" in client.post("write", body="Late.").json()["message"]
    html = client.get(f"/reviews/{client.review}").text
    assert "Not pushed" in html.split("<article")[1].partition("</header>")[0]
    assert "has been merged" in elements(html, having="data-closed")[0]["data-closed"]


def test_a_verdict_on_a_request_says_that_it_needs_a_push(repo, origin, bob):
    begin(bob)
    bob.api.request()
    repo.api.fetch()
    client = Client(repo)
    (page,) = elements(client.get("/reviews/fix").text, having="data-tree")
    reply = client.post("submit", verdict="approve", tree=page["data-tree"]).json()
    assert reply["message"] == "Submitted: you approved. Others see it only after a push."


def test_a_branch_in_another_worktree_is_requested_approved_and_merged(repo):
    other = repo.worktree("other", "-b", "fix")
    tip = other.write("new.py", "x = 1\n").commit()
    other.api.comment("new.py", lines=1, body="A remark.", nit=True)
    client = Client(repo)
    assert client.post("request", title="Add x").status_code == 200
    (page,) = elements(client.get("/reviews/fix").text, having="data-tree")
    assert client.post("submit", verdict="approve", tree=page["data-tree"]).status_code == 200
    assert client.post("merge", target="main").status_code == 200
    assert (repo.tip("main"), other.git("branch", "--show-current")) == (tip, "fix")
    assert "It landed on main" in client.get("/reviews/fix").text


def test_started_by_an_agent_it_writes_as_the_person_and_merges_nothing(change):
    tip = change.commit()
    change.api.request(push=False)
    change.api.submit("approve")
    client = Client(change, agent="claude")
    client.post("write", body="Mine.")
    assert change.api.threads().threads[0].comments[0].agent is None
    assert client.post("merge").json()["code"] == "started_by_agent"
    assert "git review merge fix" in client.get("/reviews/fix").text
    assert change.tip("main") != tip


def test_under_a_policy_it_signs_only_if_a_person_started_it(repo, origin, tmp_path):
    (keys := tmp_path / "keys").mkdir()
    for name in NAMES[:4]:
        make_key(keys / name)
    bob = Team(repo, origin, keys).protect().bob
    begin(bob)
    bob.api.request()
    repo.api.fetch()
    agents, persons = Client(repo, agent="claude"), Client(repo)
    html = agents.get("/reviews/fix").text
    assert "git review submit --approve --review fix" in html
    verdict = {"verdict": "approve", "tree": elements(html, having="data-tree")[0]["data-tree"]}
    assert agents.post("submit", **verdict).json()["code"] == "started_by_agent"
    assert "Not ready to merge" in persons.get("/reviews/fix").text
    assert persons.post("submit", **verdict).status_code == 200
    assert "Ready to merge" in persons.get("/reviews/fix").text
    assert persons.post("merge", target="other").json()["code"] == "code_changed"
    assert persons.post("merge", target="main", how="squash").status_code == 200
    assert repo.json("verify")["ok"]


def test_an_agent_is_shown_for_as_long_as_it_waits(change):
    client, waiter = (
        Client(change),
        threading.Thread(target=change.agent.wait, kwargs={"timeout": 30}),
    )
    waiter.start()
    while "claude is waiting" not in client.get("/changes/fix").text:
        assert waiter.is_alive()
        time.sleep(0.05)
    client.post("write", body="Do this.")
    waiter.join()
    assert "claude is waiting" not in client.get("/changes/fix").text


def test_a_bad_request_writes_nothing(change):
    client = Client(change)
    for body in (b"", b"{", b"\xff", b'{"body": 1}', b'{"body": " "}', b'{"body": "\\ud800"}'):
        assert client.ask("POST", "/api/write?review=fix", content=body).status_code == 400
    assert client.post("write", body="x" * 300_000).status_code == 400
    assert client.post("write", body="x" * 5_000_000).json()["code"] == "too_large"
    shown = client.shown("lib/cart.py", [1, 1]) | {"lines": [9, 99]}
    assert client.post("write", shown=shown, body="Past the end.").json()["code"] == "bad_range"
    assert change.api.reviews() == []


def test_a_comment_on_a_commit_a_deleted_file_and_the_old_side_of_a_rename(change):
    change.git("mv", "lib/cart.py", "lib/basket.py")
    change.git("rm", "--quiet", "README.md")
    commit, client = change.commit("Tidy"), Client(change)
    client.post("write", shown=client.shown("README.md", side="old"), body="Gone?")
    client.post("write", shown=client.shown("lib/basket.py", [12, 12], "old"), body="Was fine.")
    message = {"kind": "commit", "body": "Say why."}
    client.ask("POST", f"/api/write?review=fix&commit={commit}", json=message)
    assert [(t.file, t.side, t.commit) for t in change.api.threads().threads] == [
        ("README.md", "old", None),
        ("lib/cart.py", "old", None),
        (None, "new", commit),
    ]
    for address in ("/reviews/fix", "/changes/fix", f"/changes/fix?commit={commit}"):
        assert len(elements(client.get(address).text, having="data-thread")) == 3

import json
import subprocess

import pytest
from playwright.sync_api import expect

from sandbox import span

LINES = [f"value_{n} = compute({n})\n" for n in range(1, 401)]
BOX = ".composer textarea"


@pytest.fixture
def long(change):
    return change.write("lib/long.py", "".join(LINES))


def row(page, text):
    return page.locator(".block > .row").filter(has_text=text)


def test_an_agent_edits_and_answers_while_the_reader_types(long, serve, page):
    thread = long.api.comment("lib/long.py", lines=2, body="Why two?")
    page.goto(serve(long).address.replace("/?", "/changes/fix?file=lib/long.py&line=250&"))
    page.get_by_role("button", name="Comment on line 250", exact=True).click()
    page.keyboard.type("Half a tho")
    before = page.locator(BOX).bounding_box()

    long.write("lib/long.py", "import new\n" * 30 + "".join(LINES)).write("deep/er/a.py", "a = 1\n")
    long.agent.address(thread.id, "It is the second.")
    expect(row(page, "value_250 ")).to_have_attribute("data-new", "280")
    expect(page.locator(".tree")).to_contain_text("a.py")
    assert page.locator(BOX).bounding_box() == pytest.approx(before, abs=1)
    expect(page.locator(".row:has(+ .composer)")).to_contain_text("value_250 ")
    page.keyboard.type("ught.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".row + .thread").last).to_contain_text("Half a thought.")
    assert span(long.api.threads().threads[1])[1:3] == (280, 280)

    before = row(page, "value_245 ").bounding_box()
    long.write("lib/long.py", "".join(LINES)).write("deep/er/a.py", "a = 2\n" * 9)
    expect(row(page, "value_245 ")).to_have_attribute("data-new", "245")
    assert row(page, "value_245 ").bounding_box() == pytest.approx(before, abs=1)
    page.keyboard.press("w")
    expect(page.get_by_text("It is the second.")).to_be_in_viewport()


def test_a_reply_is_undisturbed_by_the_answer_that_comes_meanwhile(change, serve, page):
    thread = change.api.comment("lib/cart.py", lines=12, body="Why?")
    page.goto(serve(change).address)
    page.get_by_role("button", name="Reply…").click()
    page.keyboard.type("And al")
    change.write("lib/cart.py", "Rewritten.\n")
    change.agent.address(thread.id, "I rewrote it.")
    expect(page.locator(".thread")).to_contain_text("Outdated")
    expect(page.locator(".thread")).to_contain_text("I rewrote it.")
    expect(page.locator(".thread .excerpt")).to_contain_text("if items else 0")
    page.keyboard.type("so?")
    expect(page.locator(f".thread {BOX}")).to_have_value("And also?")


def test_submitting_wakes_the_agent_that_started_it(change, serve, page):
    page.goto(serve(change, env={"CLAUDECODE": "1"}).address)
    command = ["git-review", "wait", "--agent", "claude", "--json", "--timeout", "30"]
    with subprocess.Popen(command, cwd=change.path, stdout=subprocess.PIPE) as agent:
        expect(page.get_by_text("claude is waiting")).to_be_visible()
        page.keyboard.press("S")
        page.get_by_label("Approve").check()
        page.keyboard.press("Control+Enter")
        (verdict,) = json.loads(agent.communicate()[0])["verdicts"]
    assert (verdict["verdict"], verdict["agent"]) == ("approve", None)
    expect(page.get_by_text("claude is waiting")).to_be_hidden()


def test_unsent_text_outlasts_a_reload_and_a_restart(change, serve, page):
    server = serve(change)
    page.goto(server.address)
    page.keyboard.press("S")
    page.keyboard.type("A summary.")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Comment on line 12", exact=True).click()
    page.keyboard.type("Not yet sent.")
    page.reload()
    expect(page.locator(f".row + {BOX}")).to_have_value("Not yet sent.")

    assert server.stop() == ""
    expect(page.get_by_text("The server has stopped.")).to_be_visible()
    page.get_by_role("button", name="Send now").click()
    expect(page.locator(".composer")).to_contain_text("The server does not answer.")
    change.replace("lib/cart.py", "TAX_RATE = 0.2", "import math\nTAX_RATE = 0.2")
    serve(change)
    expect(page.get_by_text("The server has stopped.")).to_be_hidden()
    expect(row(page, "import math")).to_be_visible()
    page.get_by_role("button", name="Send now").click()
    expect(page.locator(".thread")).to_contain_text("Not yet sent.")
    assert span(change.api.threads().threads[0])[1] == 13
    page.keyboard.press("S")
    expect(page.get_by_label("Summary")).to_have_value("A summary.")


def test_the_inbox_notices_a_merge_made_with_git(change, serve, page):
    change.commit()
    change.api.request(push=False)
    server = serve(change)
    page.goto(server.address)
    page.goto(server.origin)
    expect(page.get_by_role("link", name="Open 1")).to_be_visible()
    change.git("branch", "--force", "main", "fix")
    expect(page.get_by_role("link", name="Closed 1")).to_be_visible()


def test_the_changes_notice_a_merge_made_with_git(change, serve, page):
    change.commit()
    change.api.request(push=False)
    page.goto(serve(change).address)
    expect(page.locator("[data-screen=changes]")).to_be_visible()
    change.git("branch", "--force", "main", "fix")
    expect(page.locator("[data-closed*='has been merged']")).to_be_visible()
    assert change.api.reviews()[0].merged_as


def test_the_overview_notices_a_merge_and_leaves_a_verdict_that_is_being_typed(change, serve, page):
    change.commit()
    change.api.request(push=False)
    page.goto(serve(change).address.replace("/?", "/reviews/fix?"))
    page.keyboard.press("S")
    page.keyboard.type("Half a tho")
    change.git("branch", "--force", "main", "fix")
    expect(page.locator("#gate")).to_contain_text("It landed on main")
    page.keyboard.type("ught.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#submit")).to_contain_text("takes no more verdicts")
    expect(page.get_by_label("Summary")).to_have_value("Half a thought.")


def test_an_agent_in_another_worktree_is_followed(repo, serve, page):
    other = repo.worktree("other", "-b", "fix").write("deep/new.py", "x = 1\n")
    other.api.comment("deep/new.py", lines=1, body="Two.", suggest="x = 2")
    server = serve(repo)
    page.goto(server.address)
    page.goto(f"{server.origin}/changes/fix")
    other.write("deep/new.py", "x = 1\nadded = 1\n")
    expect(row(page, "added = 1")).to_be_visible()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".thread")).to_contain_text("Addressed")
    assert (other.path / "deep/new.py").read_text() == "x = 2\nadded = 1\n"
    assert repo.git("status", "--porcelain") == ""

    repo.git("worktree", "remove", "--force", other.path)
    expect(page.get_by_text("you see the last commit of fix")).to_be_visible()

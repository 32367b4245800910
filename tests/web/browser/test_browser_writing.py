import pytest
from playwright.sync_api import expect

from sandbox import CART, GUARDED, span
from teamwork import begin, states


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def number(page, line):
    return button(page, f"Comment on {line}")


def box(page):
    return page.get_by_role("textbox", name="Comment", exact=True)


def say(page, text, how="Send now"):
    box(page).fill(text)
    button(page, how).click()
    expect(box(page)).to_have_count(0)


def test_a_thread_from_its_first_word_to_its_end(change, serve, page):
    page.goto(serve(change).address)
    number(page, "line 11").drag_to(number(page, "line 12"))
    box(page).fill("Is **zero** right?")
    button(page.locator(".composer"), "Preview").click()
    expect(page.locator(".composer strong")).to_have_text("zero")
    page.get_by_label("Nit").check()
    button(page, "Send now").click()
    card = page.locator(".thread")
    expect(card).to_contain_text("Not pushed")
    (thread,) = change.api.threads().threads
    assert (span(thread), thread.blocking) == (("lib/cart.py", 11, 12, "exact"), False)

    button(card, "Edit").click()
    expect(box(page)).to_have_value("Is **zero** right?")
    say(page, "Is None better?", "Save")
    button(card, "Reply…").click()
    say(page, "Or an error.")
    expect(card.locator(".prose")).to_have_text(["Is None better?", "Or an error."])
    button(card, "Delete").last.click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(card.locator(".prose")).to_have_count(1)
    button(card, "Resolve").click()
    expect(card.locator(".prose")).to_be_hidden()
    card.get_by_text("Resolved").click()
    button(card, "Reopen").click()
    expect(card).to_contain_text("Waits on the author")
    assert change.bodies() == ["Is None better?"]


@pytest.mark.parametrize("layout", ["Unified", "Split"])
def test_a_comment_on_the_old_side(change, serve, page, layout):
    page.goto(serve(change).address)
    button(page, layout).click()
    expect(page.locator(".split")).to_have_count(int(layout == "Split"))
    number(page, "old line 12").click()
    say(page, "This was simpler.")
    (thread,) = change.api.threads().threads
    assert (thread.side, thread.code) == ("old", CART.splitlines()[11])


def test_a_whole_round_by_keyboard_alone(change, serve, page):
    page.goto(serve(change.write("notes.txt", "One\nTwo\nThree\n")).address)
    keys = page.keyboard
    expect(page.locator(".file-head")).to_have_count(2)
    for key in "]js":
        keys.press(key)
    expect(box(page)).to_have_value(f"```suggestion\n{GUARDED}\n```")
    keys.type(".0")
    keys.press("Control+Enter")
    expect(page.locator(".suggestion ins")).to_have_text(f"{GUARDED}.0")
    keys.press("a")
    expect(page.locator(".thread")).to_contain_text("Addressed")
    assert f"{GUARDED}.0\n" in change.read("lib/cart.py")
    keys.press("x")
    expect(page.locator(".thread")).to_contain_text("Resolved")

    for key in "rjvjc":
        keys.press(key)
    expect(box(page)).to_be_focused()
    keys.type("Number these.")
    keys.press("Escape")
    expect(box(page)).to_have_count(0)
    keys.press("u")
    expect(box(page)).to_have_value("Number these.")
    button(page, "Save draft").press("Enter")
    expect(page.locator("#open-submit")).to_contain_text("1")
    assert change.agent.threads().threads == []

    keys.press("S")
    dialog = page.get_by_role("dialog", name="Submit your review")
    expect(dialog).to_contain_text("notes.txt:1-2")
    expect(dialog).to_contain_text("viewed 1 of 2 files")
    keys.type("Almost.")
    for key in ("Tab", "ArrowDown", "ArrowDown", "Control+Enter"):
        keys.press(key)
    expect(page.get_by_text("Submitted: you requested changes.")).to_be_visible()
    assert [t.body for t in change.agent.threads().threads] == ["Number these."]
    assert [(r.verdict, r.body) for r in change.api.status().verdicts] == [
        ("request_changes", "Almost.")
    ]


def test_a_plan_is_read_rendered_and_commented_on(change, serve, page):
    change.write("PLAN.md", "# Plan\n\nFirst\nof all.\n\n- Drop it\n\n| A |\n|---|\n| row |\n")
    page.goto(serve(change).address)
    button(page, "Rendered").click()
    for where in ("lines 3 to 4", "line 6", "line 10"):
        button(page.locator(".document"), f"Comment on {where}").click()
        say(page, f"On {where}.")
    expect(page.locator(".document li .thread")).to_contain_text("On line 6.")
    assert [t.code for t in change.api.threads().threads] == [
        "First\nof all.",
        "- Drop it",
        "| row |",
    ]


def test_a_plans_contents_lead_to_its_tasks(change, serve, page):
    far = "\ntext\n" * 200
    change.write("PLAN.md", f"- [The steps](#steps)\n{far}\n## Steps\n\n- [ ] Drop it\n")
    page.goto(serve(change, "PLAN.md").address)
    button(page, "Rendered").click()
    page.get_by_role("link", name="The steps").click()
    expect(page.get_by_role("heading", name="Steps")).to_be_in_viewport()
    expect(page.locator("li", has_text="☐ Drop it")).to_have_css("list-style-type", "none")
    page.go_back()
    expect(page.get_by_role("link", name="The steps")).to_be_in_viewport()


def test_an_unchanged_file_and_what_was_said_of_it_before(repo, serve, page):
    repo.api.comment("README.md", lines=1, body="We chose this name.")
    repo.api.close_review()
    begin(repo)
    page.goto(serve(repo).address)
    button(page, "Open another file…").first.click()
    page.get_by_label("Find a file").fill("readme")
    page.keyboard.press("Enter")
    number(page, "line 1").click()
    page.get_by_text("1 past discussion of these lines").click()
    expect(page.get_by_role("paragraph").filter(has_text="We chose this name.")).to_be_visible()
    say(page, "Rename it?")
    assert [(t.file, t.body) for t in repo.api.threads().threads] == [("README.md", "Rename it?")]


def test_a_failed_write_shows_its_cause_and_keeps_the_text(change, serve, page):
    page.goto(serve(change).address)
    number(page, "line 12").click()
    box(page).fill("Worth keeping.")
    change.git("config", "--unset", "user.email")
    button(page, "Send now").click()
    expect(page.locator(".composer").get_by_role("alert")).to_contain_text(
        "does not know your name"
    )
    expect(page.locator(".failure code").first).to_contain_text("git config")
    change.used_by("Ada")
    button(page, "Send now").click()
    expect(page.locator(".thread")).to_contain_text("Worth keeping.")


def test_a_team_requests_approves_and_merges(repo, origin, bob, serve, page):
    tip = begin(bob)
    page.goto(serve(bob).address)
    page.get_by_role("link", name="Overview").click()
    button(page, "Request a review").click()
    page.get_by_label("Reviewers").fill("Ada")
    button(page, "Push and request").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Guard the average")

    page.goto(serve(repo).address)
    expect(page.get_by_text("Nothing waits on you")).to_be_visible()
    button(page, "Fetch").click()
    page.get_by_role("region", name="Waiting on you").get_by_role("link", name="Guard").click()
    expect(page.locator("#gate")).to_contain_text("Not ready to merge")
    expect(button(page, "Merge…")).to_be_disabled()
    button(page, "Comment on the whole review…").click()
    say(page, "Thank you.")
    expect(page.locator("#gate")).to_contain_text("A thread is open")
    page.get_by_role("button", name="Push").click()
    expect(page.locator(".thread")).to_contain_text("· pushed")
    button(page, "Resolve").click()
    button(page, "Submit review").click()
    page.get_by_label("Approve").check()
    button(page.get_by_role("dialog"), "Submit review").click()
    expect(page.get_by_role("heading", name="Ready to merge", exact=True)).to_be_visible()
    assert states(repo) == {"ada": "approved"}
    button(page, "Merge…").click()
    button(page, "Merge and push").click()
    expect(page.get_by_role("heading", name="Merged")).to_be_visible()
    assert origin.tip("main") == tip

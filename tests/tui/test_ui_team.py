import os

from sandbox import AVERAGE, GUARDED
from teamwork import begin, give, review
from ui_driver import reading


async def test_a_reviewer_opens_on_the_inbox_and_needs_no_checkout(repo, bob):
    begin(repo)
    repo.api.request("bob@example.com")
    async with reading(bob) as ui:
        await ui.sees("Inbox · 1 waits on you")
        await ui.sees("fix  review requested   Guard the average · Ada")
        await ui.press("enter")
        await ui.sees("if items else 0")
        await ui.sees("Guard the average · Ada → main")
        await ui.press("A")
        await ui.sees("An empty cart divided by zero.")
        await ui.sees("bob@example.com has not answered")
        await ui.press("escape", "S", "tab", *"Good.", "enter")
        await ui.sees("you approved. Others see it only after a push. P pushes.")
        await ui.sees("Bob approved · Ada")
        assert bob.git("branch", "--show-current") == "main"

        await ui.press("P")
        await ui.sees("Push the reviews to origin?")
        await ui.press("y")
        await ui.sees("Pushed 1 event")
        bob.write("README.md", "Mine.\n")
        await ui.press("K", "y")
        await ui.sees("You have uncommitted changes")
        bob.git("restore", "README.md")
        await ui.press("K", "y")
        await ui.sees("Branch 'fix' is checked out.")
        await ui.press("B")
        await ui.sees("Inbox · nothing waits on you")
    assert GUARDED in bob.read("lib/cart.py")
    assert [item.reason for item in repo.api.inbox().items] == ["ready_to_merge"]


async def test_an_author_requests_and_merges_only_after_agreeing(repo, bob):
    begin(repo)
    repo.write("scratch.txt", "Not yet.\n")
    async with reading(repo) as ui:
        assert "inbox" not in ui.screen
        await ui.press("R")
        await ui.sees("A title, then a description.")
        await ui.press(*"Guard it", "ctrl+j", *"Why.", "enter")
        await ui.sees("Whom to ask")
        await ui.press(*"bbo", "enter")
        await ui.sees("This pushes branch 'fix' and all shared reviews to origin.")
        await ui.sees("Uncommitted work is left out: scratch.txt")
        await ui.press("n")
        assert "fix" not in repo.git("ls-remote", "origin")
        for name, outcome in (
            ("bbo", "called 'bbo'. Give their email. Your text is kept"),
            ("bob@example.com", "Asked bob@example.com to review 'fix', for main. Pushed"),
        ):
            await ui.press("u", "enter")
            await ui.sees("Whom to ask")
            await ui.press(*name, "enter", "y")
            await ui.sees(outcome)
        await ui.sees("scratch.txt.")
        (repo.path / "scratch.txt").unlink()
        assert (review(repo).request.title, review(repo).request.body) == ("Guard it", "Why.")

        give(bob)
        repo.write("more.txt", "More.\n").commit()
        repo.api.fetch()
        await ui.sees("Bob approved older code")
        repo.git("reset", "--quiet", "--hard", "HEAD^")
        await ui.loses("older code")
        await ui.press("E")
        await ui.sees("Merge 'fix' into main")
        await ui.press(*"squash", "enter")
        await ui.sees("This pushes 'main' and all shared reviews to origin")
        assert review(repo).merged_as is None
        await ui.press("y")
        await ui.sees("Merged 'fix' into main as")
        assert not ui.app.composer.unsaved
    assert review(repo).merged_as == repo.git("rev-parse", "origin/main")


async def test_another_target_can_be_chosen(repo, origin):
    repo.git("push", "--quiet", "origin", "main:release")
    repo.git("branch", "only-here")
    begin(repo)
    async with reading(repo) as ui:
        await ui.press("R")
        await ui.sees("A title, then a description.")
        await ui.press("enter")
        await ui.sees("Whom to ask")
        await ui.press("enter")
        await ui.sees("Target: main")
        await ui.press("t")
        await ui.sees("The branch to merge fix into")
        assert "only-here" not in ui.screen
        await ui.press(*"rel", "enter")
        await ui.sees("Target: release")
        await ui.press("y")
        await ui.sees("Asked anyone to review 'fix', for release.")
    assert review(repo).request.target == "release"


async def test_each_side_sees_its_own_turn_and_what_is_not_pushed(repo, bob):
    begin(repo)
    repo.api.request("bob@example.com")
    bob.api.fetch()
    bob.on("fix").comment("lib/cart.py", lines=12, body="Why zero?")
    give(bob, "request-changes")
    async with reading(repo) as ui:
        assert not list(ui.app.parting_words())
        repo.api.fetch()
        await ui.sees("Bob requested changes. Bob wrote on lib/cart.py:12. w goes to what waits")
        await ui.sees("1 waits on you")
        await ui.press("w", "c", *"It adds up.", "enter")
        await ui.sees("Saved. Others see it only after a push. P pushes.")
        assert "waits on you" not in ui.screen
        await ui.press("B")
        await ui.sees("Others have not seen all that you wrote.")
        assert "run `git review push`" in next(ui.app.parting_words())


async def test_the_team_keys_are_for_the_review_that_a_comparison_brings(repo, bob):
    begin(repo)
    repo.api.request()
    begin(repo, "other", "main", **{"other.txt": "Other.\n"})
    repo.api.request()
    async with reading(repo, at="fix") as ui:
        await ui.sees("Guard the average · Ada → main")
        await ui.press("E")
        await ui.sees("Merge 'fix' into main")
        await ui.press("escape", "R")
        await ui.sees("Request a review of fix")
        await ui.press("enter")
        await ui.sees("Whom to ask")
        await ui.press("enter", "y")
        await ui.sees("to look again at 'fix'")


async def test_a_remote_that_does_not_answer_holds_nothing_up(repo, origin, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    asked = tmp_path / "asked"
    slow = f'echo "$GIT_TERMINAL_PROMPT" > {asked}; read line < {gate}; false'
    repo.git("config", "remote.origin.uploadpack", slow)
    async with reading(repo) as ui:
        await ui.until(lambda: asked.exists() and asked.read_text() == "0\n")
        assert "Inbox" not in ui.screen
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        await ui.sees("if items else 0")
        await ui.press("O", *"Alone.", "enter")
        await ui.sees("Sent.")
    gate.write_text("\n")


async def test_offline_the_inbox_says_so_and_opens_an_unrequested_branch(repo, origin):
    begin(repo)
    thread = repo.api.comment("lib/cart.py", lines=12, body="Is zero right?")
    repo.review("address", thread.id, "--agent", "claude", "-m", "It is.")
    repo.git("switch", "--quiet", "main")
    origin.path.rename(origin.path.with_name("gone"))
    async with reading(repo) as ui:
        await ui.sees("fix  replies")
        await ui.sees("could not fetch from 'origin'")
        await ui.press("enter")
        await ui.sees("if items else 0")
        await ui.sees("Is zero right?")


async def test_a_second_look_from_an_old_checkout_leads_to_the_new_commits(repo, bob):
    begin(repo)
    repo.api.request("bob@example.com")
    bob.api.checkout("fix")
    give(bob, "request-changes")
    repo.write("more.txt", "Brand new.\n").commit()
    repo.api.request()
    async with reading(bob) as ui:
        await ui.press("B")
        await ui.sees("fix  look again")
        await ui.press("enter")
        await ui.sees("Your checkout lacks its new commits: K gets them.")
        await ui.press("j")
        await ui.sees("K new commits")
        await ui.press("K", "y")
        await ui.sees("Brand new.")
        await ui.sees("is checked out.")
        await ui.press("j")
        await ui.loses("K new commits")


async def test_an_inbox_that_cannot_be_read_does_not_go_on_fetching(bob):
    bob.git("config", "user.email", "")
    async with reading(bob) as ui:
        await ui.press("B")
        await ui.sees("Git does not know your name and email")
        assert "fetching" not in ui.screen


async def test_an_empty_screen_says_why_it_has_no_inbox(repo, bob):
    begin(repo)
    repo.api.request()
    bob.git("config", "--remove-section", "user")
    async with reading(bob, (200, 40)) as ui:
        await ui.sees("The inbox cannot be read: git does not know your name and email. Run `git")

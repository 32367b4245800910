from sandbox import GUARDED
from teamwork import begin
from ui_driver import numbered, reading


async def test_steps_through_commits_and_comments_on_a_message(repo):
    first = begin(repo)
    head = repo.write("notes.txt", "Later.\n").commit("Take notes")
    async with reading(repo) as ui:
        await ui.press(")")
        await ui.sees("(1 of 2)")
        assert "An empty cart divided by zero." in ui.screen
        assert "notes.txt" not in ui.screen
        await ui.press("g", *"cSay more", "tab", "tab", "enter")
        await ui.sees("Sent.")
        await ui.press("S", "tab", "enter")
        await ui.sees("you approved")
        await ui.press(")")
        await ui.sees("(2 of 2)")
        assert "Say more" not in ui.screen
        await ui.press("p", *"All", "enter")
        await ui.sees("Whole review")
    (thread,) = repo.api.threads().threads
    assert (thread.commit, thread.blocking) == (first, False)
    assert repo.api.status().verdicts[0].head == head


async def test_reviews_a_branch_that_is_not_checked_out(repo):
    begin(repo)
    repo.git("switch", "main")
    async with reading(repo, at="fix") as ui:
        await ui.go_to("else 0")
        await ui.press("e")
        await ui.sees("not checked out here")
        await ui.press(*"cNone?", "enter")
        await ui.sees("Sent.")
    (thread,) = repo.api.diff(at="fix").threads
    assert (thread.review, thread.code) == ("fix", GUARDED)


async def test_shows_what_is_new_since_it_was_last_open(changed):
    changed.api.diff()
    changed.write("notes.txt", "Later.\n")
    async with reading(changed) as ui:
        await ui.press("L")
        await ui.sees("since your last look")
        assert "cart.py" not in ui.screen
        assert "Later." in ui.screen


async def test_folds_noise_and_ignores_whitespace(repo):
    repo.write("values.py", numbered(20)).commit()
    repo.write("yarn.lock", "left-pad\n").replace("values.py", "value_5 = ", "value_5  =  ")
    async with reading(repo, context=1) as ui:
        assert "generated" in ui.screen
        assert ("left-pad" in ui.screen, "value_4" in ui.screen) == (False, True)
        assert "value_7" not in ui.screen
        await ui.press("I")
        await ui.sees("Only whitespace has changed.")
        await ui.press("G", "z")
        await ui.sees("left-pad")

import os

import pytest
from textual import events

import gitreview

from sandbox import AVERAGE, CART, GUARDED, span
from ui_driver import numbered, reading


def only(repo):
    (thread,) = repo.api.threads(all=True).threads
    return thread


async def test_comments_on_a_selection_with_keys_typed_ahead(changed):
    async with reading(changed) as ui:
        await ui.go_to("def average")
        await ui.press(*"vjjc", *"exit?!", "backspace", "ctrl+j", *"q x", "enter")
        await ui.sees("Sent.")
    thread = only(changed)
    assert span(thread) == ("lib/cart.py", 11, 12, "exact")
    assert (thread.body, thread.side, thread.private) == ("exit?\nq x", "new", False)


@pytest.mark.parametrize(("size", "keys"), [((100, 30), "]c"), ((170, 30), "]hc")])
async def test_removed_lines_of_a_renamed_file_take_the_old_side(changed, size, keys):
    (changed.path / "lib/cart.py").rename(changed.path / "lib/basket.py")
    async with reading(changed, size) as ui:
        await ui.press(*keys, *"Was fine")
        await ui.sees("lib/cart.py:12 (old side)")
        await ui.press("enter")
        await ui.sees("Sent.")
        assert ui.find("Old line 12")[1] == ui.find("-     return total")[1] + 1
    thread = only(changed)
    assert (thread.file, thread.side, thread.snapshot) == ("lib/cart.py", "old", AVERAGE)


async def test_lines_removed_since_my_round_are_those_of_that_round(changed):
    changed.api.submit()
    changed.replace("lib/cart.py", "else 0", "else None")
    async with reading(changed) as ui:
        await ui.press("L")
        await ui.sees("since your last round")
        await ui.press("]", "c", *"Better", "enter")
        await ui.sees("Sent.")
        assert ui.find("Old line 12")[1] == ui.find("else 0")[1] + 1
    assert only(changed).snapshot == GUARDED


async def test_comments_on_a_file_a_deleted_file_and_the_review(repo):
    (repo.path / "README.md").unlink()
    repo.write("pic.png", b"\0\1")
    async with reading(repo) as ui:
        for keys, text in (("C", "Deleted"), ("GC", "Binary"), ("O", "Overall")):
            await ui.press(*keys, *text, "enter")
            await ui.sees(f"│ {text}")
    found = [(t.file, t.side, t.range) for t in repo.api.threads().threads]
    assert found == [("README.md", "old", None), ("pic.png", "new", None), (None, "new", None)]


async def test_a_comment_lands_on_the_lines_that_were_seen(changed):
    async with reading(changed) as ui:
        await ui.go_to("else 0")
        await ui.press("c", *"Half ")
        changed.write("lib/cart.py", "import os\nimport sys\n" + changed.read("lib/cart.py"))
        await ui.sees("import sys")
        await ui.press(*"typed", "enter")
        await ui.sees("Sent.")
    thread = only(changed)
    assert span(thread) == ("lib/cart.py", 14, 14, "moved")
    assert (thread.body, thread.snapshot) == ("Half typed", GUARDED)


async def test_a_comment_outlives_the_file_and_the_base_that_it_was_typed_on(changed):
    changed.write("new.py", "secret_number = 42\n")
    async with reading(changed) as ui:
        await ui.press("]", "c", *"Old")
        changed.git("commit", "--quiet", "--all", "--message", "Guard")
        await ui.loses("else 0")
        await ui.press("enter")
        await ui.sees("Sent.")
        await ui.press("G", "c", *"New")
        (changed.path / "new.py").unlink()
        await ui.loses("secret_number")
        await ui.press("enter")
        await ui.sees("outdated")
    assert [t.snapshot for t in changed.api.threads().threads] == [AVERAGE, "secret_number = 42"]


@pytest.mark.parametrize("edited_meanwhile", [False, True])
async def test_a_comment_on_an_ignored_file_is_private(repo, edited_meanwhile):
    repo.write(".gitignore", ".env\n").write(".env", "TOKEN=hunter2\n").commit()
    async with reading(repo) as ui:
        await ui.press("o", *".env", "enter")
        await ui.sees("hunter2")
        await ui.press("j", "c", *"Rotate")
        if edited_meanwhile:
            repo.write(".env", "# Keys\nTOKEN=hunter2\n")
            await ui.sees("# Keys")
        await ui.press("enter")
        await ui.sees("It is private")
    assert "hunter2" not in repo.every_object()


async def test_a_comment_follows_uncommitted_work_to_its_branch(changed):
    async with reading(changed) as ui:
        await ui.press("]", "j", "c", *"Zero?", "enter")
        await ui.sees("Sent.")
    changed.git("switch", "--quiet", "--create", "guard")
    assert only(changed).review == "guard"


async def test_text_for_a_private_review_does_not_slip_into_a_shared_one(changed):
    changed.api.start("mine", private=True)
    async with reading(changed) as ui:
        await ui.press("O", *"Between us")
        changed.api.start("theirs")
        await ui.press("enter")
        await ui.sees("It is private")
    assert changed.bodies() == []
    assert gitreview.open(changed.path, review="mine").threads().threads[0].body == "Between us"
    assert "Between us" not in changed.every_object()


async def test_text_survives_a_failed_save(changed):
    changed.git("config", "--unset", "user.email")
    async with reading(changed) as ui:
        await ui.press("C", "enter")
        await ui.sees("Type or change something first")
        await ui.press(*"Precious", "enter")
        await ui.sees("Not saved: git does not know your name")
        assert "Precious" in ui.screen
        changed.used_by("Ada")
        await ui.press("enter", "enter")
        await ui.sees("Sent.")
    assert changed.bodies() == ["Precious"]


async def test_no_stray_key_drops_text(changed):
    async with reading(changed) as ui:
        await ui.press("C", *"Precious", "ctrl+c", "ctrl+q")
        await ui.sees("Quit with unsaved text?")
        await ui.press("enter", "n", "escape")
        await ui.sees("u brings it back")
        await ui.press("escape", "escape", "u")
        await ui.sees("Precious")
        ui.app.post_message(events.Paste("\r\npasted"))
        await ui.sees("pasted")
        await ui.press("escape")
        await ui.press("C")
        await ui.sees("pasted")
        await ui.press("escape")
        await ui.press("q", "y")
    assert list(ui.app.parting_words()) == [
        "Not saved: Comment on lib/cart.py",
        "  Precious",
        "  pasted",
    ]
    assert changed.bodies() == []


async def test_each_unsaved_text_can_be_reached(changed):
    async with reading(changed) as ui:
        for key, text in (("C", "Earlier"), ("O", "Later")):
            await ui.press(key, *text, "escape")
            await ui.sees("u brings it back")
        await ui.press("u", "down", "enter", "enter")
        await ui.sees("Sent.")
    assert (only(changed).file, only(changed).body) == ("lib/cart.py", "Earlier")


async def test_drafts_are_mine_until_i_submit(changed):
    async with reading(changed) as ui:
        await ui.press("C", *"First")
        await ui.sees("● Send now")
        await ui.press("tab", "enter")
        await ui.sees("Saved as a draft")
        await ui.press("O", *"Second")
        await ui.sees("● Draft")
        await ui.press("ctrl+s")
        await ui.sees("2 drafts")
        assert changed.agent.threads().threads == []
        assert "2 drafts" in next(ui.app.parting_words())
        await ui.press("S", *"Nearly", "tab", "tab", "enter")
        await ui.sees("you requested changes. 2 drafts published.")
        assert "Nearly" in ui.screen
    assert [thread.body for thread in changed.agent.threads().threads] == ["First", "Second"]


async def test_a_verdict_on_code_that_changed_meanwhile_needs_saying_twice(changed):
    async with reading(changed) as ui:
        await ui.press("S", "tab")
        changed.write("late.txt", "slipped in\n")
        await ui.sees("slipped in")
        await ui.press("enter")
        await ui.sees("the code changed while you were writing")
        assert changed.api.status().verdicts == []
        await ui.press("enter")
        await ui.sees("you approved")
        await ui.sees("since you looked")


async def test_reply_edit_resolve_reopen_and_delete(changed):
    changed.agent.comment("lib/cart.py", lines=12, body="Is zero right?")
    async with reading(changed) as ui:
        await ui.press("m", "c", *"Yes", "enter")
        await ui.sees("Sent.")
        await ui.press("i", *", it is", "enter")
        await ui.sees("Edited.")
        assert only(changed).comments[1].body == "Yes, it is"
        await ui.press("x")
        await ui.sees("Resolved.")
        assert "Yes, it is" not in ui.screen
        assert only(changed).status == "resolved"
        await ui.press("X")
        await ui.sees("Reopened.")
        await ui.go_to("Yes, it")
        await ui.press("d", "y")
        await ui.sees("Deleted.")
    assert (only(changed).status, len(only(changed).comments)) == ("open", 1)


async def test_anothers_comment_is_not_mine_to_change(changed):
    changed.used_by("Bob").api.comment("lib/cart.py", body="Mine")
    async with reading(changed.used_by("Ada")) as ui:
        await ui.press("m", "i")
        await ui.sees("That comment is Bob's")
        await ui.press("d")
        await ui.sees("That comment is Bob's")
        assert "Delete the comment" not in ui.screen


async def test_suggests_and_applies_with_tabs_and_crlf(repo):
    repo.write("dos.py", "if x:\r\n\ty = 1\r\n")
    async with reading(repo) as ui:
        await ui.press("G", "s", "backspace", "2", "enter")
        await ui.sees("Suggested change")
        await ui.press("a")
        await ui.sees("Change dos.py:2?")
        await ui.press("y")
        await ui.sees("Applied")
    assert repo.read("dos.py") == "if x:\r\n\ty = 2\r\n"
    assert only(repo).outcome == "addressed"


async def test_applies_only_the_suggestion_that_was_shown(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, suggest=GUARDED)
    async with reading(repo) as ui:
        await ui.press("m", "a")
        repo.agent.reply(thread.id, "```suggestion\n    launch()\n```")
        await ui.press("y")
        await ui.sees("The thread has just changed")
    assert repo.read("lib/cart.py") == CART


async def test_opens_the_editor_at_the_line(repo, tmp_path):
    editor = tmp_path / "my editors/vim"
    editor.parent.mkdir()
    editor.write_text('#!/bin/sh\necho "opened_at $1" >> "$2"\n')
    editor.chmod(0o755)
    os.environ["GIT_EDITOR"] = f"'{editor}' "
    repo.write("it's $(here).py", numbered(3))
    async with reading(repo) as ui:
        await ui.press("j", "j", "e")
        await ui.sees("opened_at +2")
        os.environ["GIT_EDITOR"] = "false"
        await ui.press("e")
        await ui.sees("The editor (false) failed")


async def test_text_of_an_earlier_round_that_is_now_ignored_stays_private(repo):
    repo.write(".env", "TOKEN=hunter2\n").api.submit()
    repo.write(".git/info/exclude", ".env\n")
    async with reading(repo) as ui:
        await ui.press("L")
        await ui.sees("hunter2")
        await ui.go_to("hunter2")
        await ui.press("c", *"Rotate", "enter")
        await ui.sees("It is private")
    assert "hunter2" not in repo.every_object()


async def test_text_from_a_nested_repository_is_not_shared(repo):
    repo.git("init", "--quiet", "inner")
    repo.write("inner/key", "hunter2\n").git("-C", "inner", "add", "key")
    repo.git("-C", "inner", "-c", "user.name=A", "-c", "user.email=a@a", "commit", "-qm", "Add")
    async with reading(repo) as ui:
        await ui.press("o", *"inner/key", "enter")
        await ui.sees("hunter2")
        await ui.press("j", "c", *"Rotate")
        repo.write("inner/key", "# Keys\nhunter2\n")
        await ui.sees("# Keys")
        await ui.press("enter")
        await ui.sees("It is private")
    assert "hunter2" not in repo.every_object()


@pytest.mark.parametrize("key", ["c", "i"])
async def test_a_reply_or_edit_begun_in_private_is_not_shared_unawares(repo, key):
    repo.api.start("mine", private=True)
    repo.api.comment("README.md", lines=1, body="Hm")
    async with reading(repo) as ui:
        await ui.press("m", key, *"Between us")
        repo.review("publish")
        await ui.press("enter")
        await ui.sees("has been shared since")
        assert "Between us" not in repo.every_object()
        await ui.press("enter")
        await ui.until(lambda: not ui.app.composer.display)
    assert "Between us" in repo.every_object()


@pytest.mark.parametrize("key", ["O", "S"])
async def test_text_that_was_set_aside_keeps_to_its_review(repo, key):
    repo.api.start("mine", private=True)
    async with reading(repo) as ui:
        await ui.press(key, *"Between us", "escape")
        await ui.sees("u brings it back")
        repo.api.start("also-mine", private=True)
        await ui.sees("also-mine")
        await ui.press(key)
        await ui.sees("Esc close")
        assert "Between us" not in ui.screen
        await ui.press("escape")
        await ui.loses("Esc close")
        repo.api.start("theirs")
        await ui.press("u", "enter")
        await ui.sees("It is private")
    assert "Between us" in [event.body for event in gitreview.open(repo.path, review="mine").log()]
    assert "Between us" not in repo.every_object()


async def test_a_tab_can_be_typed_in_a_suggestion(repo):
    repo.write("rules.mk", "all:\n\tone\n")
    async with reading(repo) as ui:
        await ui.press("G", "s")
        await ui.sees("Ctrl-t type a tab")
        await ui.press("ctrl+j", "ctrl+t", *"two", "enter")
        await ui.sees("Sent.")
    assert only(repo).suggestion == "\tone\n\ttwo"


@pytest.mark.parametrize("gone", ["", ".git"])
async def test_text_outlasts_the_checkout(changed, gone):
    async with reading(changed) as ui:
        await ui.press("O", *"Precious")
        (changed.path / gone).rename(changed.path.with_name("elsewhere"))
        await ui.sees("the checkout has been moved or removed")
        await ui.press("enter")
        await ui.sees("Not saved: the checkout has been moved")
    assert "  Precious" in ui.app.parting_words()


async def test_comments_on_a_submodule_whose_inner_changes_are_named(repo):
    repo.git("submodule", "add", repo.clone("library").path.as_uri(), "vendor")
    repo.write("vendor/README.md", "# Changed\n")
    async with reading(repo) as ui:
        await ui.sees("Uncommitted changes inside a submodule")
        await ui.go_to("Subproject")
        await ui.press("C", *"Why?", "enter")
        await ui.sees("Sent.")
    thread = only(repo)
    assert (thread.file, thread.anchor, thread.code_changed) == ("vendor", "exact", False)


async def test_a_fix_that_came_without_words_is_named_on_its_thread(changed):
    thread = changed.json("comment", "lib/cart.py:12", "--suggest", "    return 0")["id"]
    changed.agent.apply(thread)
    async with reading(changed) as ui:
        await ui.sees("waits on you · addressed · code edited")


async def test_editing_a_draft_does_not_promise_that_it_stays_private(changed):
    changed.review("comment", "lib/cart.py:12", "--draft", "-m", "Hmm.")
    async with reading(changed) as ui:
        await ui.press("m", "i")
        await ui.sees("Only you see it, until you submit.")


async def test_a_bare_suggestion_is_summed_up_in_words_and_not_by_its_fence(changed):
    changed.review("comment", "lib/cart.py:12", "--suggest", "    return 0")
    [finding] = changed.api.check().reasons
    assert finding.message.endswith("is open: A suggested change")
    async with reading(changed) as ui:
        await ui.press("T")
        await ui.sees("· A suggested change")

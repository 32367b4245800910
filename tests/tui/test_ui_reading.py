import os
import re
from pathlib import Path

import pytest
from textual import events

from gitreview.tui import keys

from sandbox import AVERAGE, CART, GUARDED
from ui_driver import numbered, reading


@pytest.fixture
def long_file(repo):
    repo.write("long.py", numbered(200)).commit()
    return repo.replace("long.py", "_50 = 50", "_50 = -50").replace("long.py", "= 150", "= -150")


async def test_opens_on_the_changes_with_threads_under_their_lines(changed):
    changed.write("notes.txt", "untracked\n")
    changed.api.comment("lib/cart.py", lines=12, body="Is `0` **right**?\n\n- one\n- two")
    async with reading(changed, (80, 24)) as ui:
        assert ui.find("Line 12")[1] == ui.find("else 0")[1] + 1
        assert "Is 0 right?" in ui.screen
        assert "• two" in ui.screen
        assert ui.style_of("right?").bold
        assert re.search(r"M cart.py +○1", ui.screen)
        await ui.press("G")
        assert re.search(r"1 \+ untracked", ui.cursor_line)


@pytest.mark.parametrize("dark", [True, False])
async def test_syntax_and_changed_words_have_their_colours(changed, dark):
    async with reading(changed, dark=dark) as ui:
        colours = ui.app.doc.look.colours
        assert colours.dark == dark
        assert ui.style_of("def average").color.name == colours.purple
        assert ui.style_of("if items").bgcolor.name == colours.added_word
        assert ui.style_of("len(items) if").bgcolor.name == colours.added
        await ui.press("D")
        assert ui.style_of("def average").color.name != colours.purple


async def test_splits_when_wide_and_on_request(changed):
    async with reading(changed, (170, 30)) as ui:
        assert ui.find("12 -")[1] == ui.find("12 +")[1]
        await ui.press("|")
        await ui.until(lambda: re.search(r"12 +-.*\n.*12 \+", ui.screen))


async def test_context_expands_step_by_step_or_all_at_once(long_file):
    async with reading(long_file, (100, 70)) as ui:
        await ui.press("j", "enter")
        assert "26 unchanged lines" in ui.cursor_line
        assert "value_27 " in ui.screen
        await ui.press("enter", "enter", "g")
        assert "value_1 " in ui.screen
        await ui.press("}", "Z")
        await ui.go_to("value_100")
        assert "value_100" in ui.cursor_line


async def test_moves_by_hunk_file_and_search(long_file):
    long_file.write("more.txt", "one\nNeedle\nneedle\n")
    async with reading(long_file, (80, 24)) as ui:
        for pressed, expected in [
            ("]", "value_50 = 50"),
            ("]", "value_150 = 150"),
            ("[", "value_50 = 50"),
            ("}", "more.txt"),
            ("{", "long.py"),
            (["/", *"needle", "enter"], "Needle"),
            ("n", "needle"),
            ("n", "Needle"),
            (["/", *"value", "escape"], "Needle"),
        ]:
            await ui.press(*pressed)
            assert expected in ui.cursor_line
        await ui.press("/", *"[(*", "enter")
        await ui.sees("Not found")


async def test_every_kind_of_file(repo):
    repo.write("old.txt", numbered(20)).write("dos.txt", "a\nb\n").write(
        "run.sh", "true\n"
    ).commit()
    (repo.path / "old.txt").rename(repo.path / "new.txt")
    (repo.path / "README.md").unlink()
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("lib/cart.py")
    repo.write("dos.txt", "a\r\nb").write("pic.png", b"\0\1").write("empty", "")
    repo.write("bom", b"\xef\xbb\xbf").write("latin", b"caf\xe9\n").write("big", "x\n" * 5_000_000)
    repo.write("wide.txt", f"\ttab 日本語\n{'語' * 70}END\n{'x' * 2500} LAST\n")
    repo.write(os.fsdecode(b"caf\xe9.txt"), "named in Latin-1\n")
    async with reading(repo, (100, 110)) as ui:
        for expected in [
            *("old.txt → new.txt", "D README.md", "- # Shop", "mode changed from 100644 to 100755"),
            *("+ a^M", "+ b (no newline at the end)", "A binary file.", "An empty file.", "+ café"),
            *("over 8 MiB", "+     tab 日本語", "語END", "LAST", '"caf\\351.txt"'),
        ]:
            assert expected in ui.screen
        assert {strip.cell_length for strip in ui.strips} == {100}


async def test_others_text_stays_text(repo):
    nasty = "[b]x[/y] \x1b]0;title\x07 \u202e"
    name = "a\x1b[2J[red].py"
    repo.write(name, f"code = '{nasty}'\n")
    body = f"{nasty} &#x202e; [see](https://example.com/a) <!-- hidden --> ![](b.png)\n\n[note]: c"
    repo.api.comment(name, lines=1, body=body, suggest=nasty)
    async with reading(repo, (150, 40)) as ui:
        for expected in ("[b]x[/y] \\x1b]0;title\\x07", "a\\x1b[2J[red].py", "<!-- hidden -->"):
            assert expected in ui.screen
        for expected in ("see (https://example.com/a)", "b.png", "[note]: c"):
            assert expected in ui.screen
        for pressed in ("", "]s", "mi", "t", "a", "d", "T", "o"):
            await ui.press(*pressed)
            assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", ui.screen)
            styles = [segment.style for strip in ui.strips for segment in strip if segment.style]
            assert not any(style.link or "@click" in style.meta for style in styles)
            await ui.press("escape")


async def test_an_empty_diff_says_so_and_any_file_opens(repo):
    async with reading(repo, (80, 24), folder="lib") as ui:
        assert "No changes." in ui.screen
        await ui.press("o", *"lbcrt")
        await ui.sees("lib/cart.py")
        await ui.press("enter")
        await ui.sees("TAX_RATE = 0.2")
        await ui.go_to("TAX_RATE")
        await ui.press("c", *"Why?", "enter")
        await ui.sees("Sent.")
        await ui.press("o", *"../../outside", "enter")
        await ui.sees("outside the work tree")
    (thread,) = repo.api.threads().threads
    assert (thread.file, thread.code) == ("lib/cart.py", "TAX_RATE = 0.2")


async def test_threads_outside_the_diff_stay_in_sight(changed):
    changed.write("gone.py", "magic = 12345\n")
    changed.api.comment("gone.py", lines=1, body="On a deleted file")
    (changed.path / "gone.py").unlink()
    changed.api.comment("lib/cart.py", lines=3, body="Far from the change")
    changed.api.comment("README.md", lines=1, body="On an unchanged file")
    changed.api.comment(body="On everything")
    async with reading(changed, (110, 60)) as ui:
        for expected in ("outdated", "magic = 12345", "On a deleted file", "On everything"):
            assert expected in ui.screen
        assert ui.find("Line 3")[1] == ui.find("TAX_RATE = 0.2")[1] + 1
        assert ui.find("Line 1 ")[1] == ui.find("# Shop")[1] + 1
        await ui.press("T", *"unchanged", "enter")
        assert "Line 1 " in ui.cursor_line


async def test_jumps_to_what_waits_on_me_and_shows_then_and_now(repo):
    repo.api.comment("lib/cart.py", lines=3, body="Not answered yet")
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).agent.address(thread.id, "Guarded.")
    repo.api.viewed("lib")
    async with reading(repo, (80, 24)) as ui:
        assert "1 waits on you" in ui.lines[0]
        await ui.press("w")
        assert "Guarded." in ui.cursor_line
        await ui.press("t")
        await ui.sees("Then and now")
        assert re.search(r"Then .*\n.*12 - .*len\(items\) +│\n.*\n.*Now .*\n.*else 0", ui.screen)


async def test_viewed_files_fold_and_reopen_when_they_change(changed):
    changed.write("notes.txt", "untracked\n")
    async with reading(changed) as ui:
        await ui.press("r")
        assert "else 0" not in ui.screen
        assert "notes.txt" in ui.cursor_line
        await ui.until(lambda: [file.viewed for file in changed.api.diff().files] == [True, False])
        assert "1/2 viewed" in ui.lines[0]
        changed.replace("lib/cart.py", "else 0", "else None")
        await ui.sees("else None")
        assert "changed as you read" in ui.screen


async def test_a_folder_is_marked_and_folded_in_the_tree(changed):
    changed.write("lib/tax.py", "rate = 1\n")
    async with reading(changed) as ui:
        await ui.press("tab", "k", "r", "enter")
        await ui.until(lambda: all(file.viewed for file in changed.api.diff().files))
        assert "▸ lib/" in ui.screen
        assert "✓ tax.py" not in ui.screen


async def test_since_my_last_round(changed):
    async with reading(changed) as ui:
        await ui.press("L")
        await ui.sees("first look")
        changed.api.submit()
        changed.write("later.txt", "new work\n")
        await ui.press("L")
        await ui.sees("since your last round")
        assert "new work" in ui.screen
        assert "else 0" not in ui.screen
        await ui.press("L")
        await ui.sees("else 0")


async def test_switches_and_starts_reviews(changed):
    for name in ("other", "chosen", "main"):
        changed.api.start(name)
        changed.api.comment(body=f"Said in {name}")
    async with reading(changed, review="chosen") as ui:
        assert "Said in chosen" in ui.screen
        await ui.press("b")
        await ui.sees("other ·")
        await ui.press(*"oth", "enter")
        await ui.sees("Said in other")
        assert changed.api.status().name == "other"
        await ui.press("b", *"fresh", "enter")
        await ui.sees("now 'fresh'")


async def test_replies_and_edits_show_without_moving_the_reader(long_file):
    thread = long_file.api.comment("long.py", lines=150, body="Negative?")
    async with reading(long_file, (80, 24)) as ui:
        await ui.go_to("value_151")
        row = ui.find("value_151")[1]
        long_file.agent.reply(thread.id, "On purpose.")
        await ui.sees("On purpose.")
        await ui.sees("claude (for Ada) wrote on long.py:150")
        long_file.write("long.py", "import os\n" * 30 + long_file.read("long.py"))
        long_file.write("a.py", CART)
        await ui.sees("Line 180")
        assert "value_151" in ui.cursor_line
        assert ui.find("value_151")[1] == row


async def test_what_was_shown_counts_for_submit(changed):
    state = changed.path / ".git/review/worktree.json"
    async with reading(changed) as ui:
        await ui.until(lambda: state.exists() and "shown" in state.read_text())
    changed.write("late.txt", "unseen\n")
    assert changed.api.submit("approve").changed_since_diff


async def test_recovers_after_the_review_cannot_be_read(changed):
    changed.api.start("chosen")
    async with reading(changed, review="chosen") as ui:
        changed.api.rename_review("chosen", "away")
        await ui.sees("Not up to date: there is no review named 'chosen'")
        assert "else 0" in ui.screen
        changed.api.rename_review("away", "chosen")
        await ui.loses("Not up to date")


async def test_mouse(long_file):
    long_file.write("more.txt", numbered(3).replace("value", "other"))
    async with reading(long_file, (100, 30)) as ui:
        await ui.click("93 unchanged")
        await ui.sees("73 unchanged")
        await ui.click("A more.txt")
        await ui.sees("other_3")
        await ui.pilot.mouse_down(offset=ui.find("other_1"))
        await ui.pilot.hover(offset=ui.find("other_3"))
        await ui.pilot.mouse_up(offset=ui.find("other_3"))
        await ui.click("c comment")
        await ui.sees("Comment on more.txt:1-3")
        await ui.click("Draft")
        for _ in range(30):
            ui.app.post_message(events.MouseScrollUp(None, 50, 5, 0, 0, 0, False, False, False))
        await ui.sees("value_47")
        await ui.click("value_47")
        await ui.press(*"Three", "enter")
        await ui.sees("Saved as a draft")
        await ui.click("other_1", times=2)
        await ui.sees("Comment on more.txt:1 ")
    assert long_file.api.threads(drafts=True).threads[0].range.end_line == 3


async def test_copies_the_selected_lines(changed):
    async with reading(changed) as ui:
        await ui.go_to("def average")
        await ui.press("v", "j", "j", "y")
        assert ui.app.clipboard == f"def average(items):\n{GUARDED}"


async def test_only_files_in_sight_are_laid_out(repo):
    for n in range(60):
        repo.write(f"file_{n:02}.py", numbered(40))
    async with reading(repo, (80, 24)) as ui:
        await ui.press("G")
        assert "value_40" in ui.cursor_line
        assert sum("rows" in vars(section) for section in ui.app.doc.sections) <= 4


async def test_help_and_manual_list_every_key(changed):
    manual = (Path(__file__).parents[2] / "docs/ui.md").read_text().replace("\\|", "|")
    async with reading(changed, (80, 24)) as ui:
        await ui.press("?")
        await ui.sees("half a page")
        shown = ui.screen
        await ui.press("pagedown")
        shown += ui.screen
    for meaning, commands in (entry for group in keys.GROUPS.values() for entry in group):
        assert meaning in shown
        assert all(f"`{key}`" in manual for key in commands), commands


async def test_a_viewed_file_does_not_hide_a_new_mode(changed):
    changed.api.viewed("lib/cart.py")
    (changed.path / "lib/cart.py").chmod(0o755)
    async with reading(changed) as ui:
        assert "100644 → 100755" in ui.screen

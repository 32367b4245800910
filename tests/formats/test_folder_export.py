import json
import random

import pytest

import gitreview

from extension import THREAD, Extension, assert_at_rest, give_out, take_in, talk
from sandbox import AVERAGE, CART


@pytest.fixture
def ext(repo):
    return Extension(repo)


def test_the_folder(repo, ext):
    thread = repo.api.comment("lib/cart.py", lines=(11, 12), body="Empty list?")
    repo.agent.reply(thread.id, "Fixed.")
    repo.write("lib/cart.py", ("#\n" + CART).replace("\n", "\r\n")).commit()
    assert repo.review("export", "folder") == "Exported to .review\n  main: 1 thread, 1 reply"
    (shown,) = ext.threads
    assert (shown["id"], shown["range"]) == (thread.id, {"startLine": 12, "endLine": 13})
    assert shown["snapshot"] == f"def average(items):\n{AVERAGE}"
    assert [comment["author"] for comment in shown["comments"]] == ["reviewer", "agent"]
    assert repo.read(".review/state.json") == '{\n  "active": "main"\n}'
    assert repo.git("status", "--porcelain") == ""
    assert_at_rest(repo)


def test_a_view_survives_the_way_through_the_store(repo, ext):
    ext.add().reply("Yes.", author="Grace").edit(1, "Empty?").resolve().reply("Late.")
    take_in(repo)
    give_out(repo)
    give_out(repo, "fresh")
    assert Extension(repo, folder="fresh").threads == ext.threads


def test_threads_without_lines(repo, ext):
    repo.write("logo.png", b"\x89PNG\0").write("empty", "")
    for path in ("lib/cart.py", "logo.png", "empty"):
        repo.api.comment(path, body="On the file.")
    whole = repo.api.comment(body="On the review.")
    assert give_out(repo).warnings == [f"thread {whole.id} is on the whole review; left out"]
    assert [t["snapshot"] for t in ext.threads] == ['"""Shopping cart."""', "", ""]
    assert_at_rest(repo)


def test_a_half_written_line_is_ended_first(repo, ext):
    ext.add()
    take_in(repo)
    before = ext.write('{"op":"reply","thr').log.read_bytes()
    repo.api.reply(THREAD, "Kept.")
    assert "line 2: not valid JSON" in give_out(repo).warnings[0]
    assert ext.log.read_bytes().startswith(before + b"\n{")
    assert talk(ext.threads[0])[1] == ["Empty list?", "Kept."]


def test_lines_that_only_we_can_read_are_written_again_for_the_extension(repo, ext):
    ext.add().append("Reply", thread=THREAD, author="agent", body="Odd.").reply("Plain.")
    ext.edit(2, "Plain, edited.")
    take_in(repo)
    assert talk(repo.api.show(THREAD))[1][1:] == ["Odd.", "Plain, edited."]
    give_out(repo)
    assert talk(ext.threads[0])[1][1:] == ["Plain, edited.", "Odd."]
    assert_at_rest(repo)


def test_what_is_not_imported_yet_is_left_standing(repo, ext):
    ext.add()
    take_in(repo)
    ext.resolve().edit(1, "Reworded.")
    repo.api.reply(THREAD, "Meanwhile.")
    assert give_out(repo).not_imported == 2
    assert talk(ext.threads[0]) == ("resolved", ["Reworded.", "Meanwhile."])
    take_in(repo)
    assert talk(repo.api.show(THREAD)) == talk(ext.threads[0])
    assert repo.api.show(THREAD).unseen


def test_replaced_and_deleted_text_does_not_go(repo, ext):
    thread = repo.api.comment("lib/cart.py", lines=12, body="first wording")
    repo.api.edit(thread.id, "Second.")
    repo.api.delete(repo.api.reply(thread.id, "regretted").comments[-1].id)
    later = repo.api.reply(thread.id, "Third.").comments[-1]
    give_out(repo)
    assert [word for word in ("wording", "regretted") if word in ext.log.read_text()] == []
    repo.api.delete(later.id)
    give_out(repo)
    assert talk(ext.threads[0]) == ("open", ["Second.", "(deleted)"])
    repo.api.delete(thread.id)
    give_out(repo)
    assert talk(ext.threads[0]) == ("resolved", ["(deleted)", "(deleted)"])
    assert_at_rest(repo)


def test_private_text_only_when_asked(repo, ext):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Shared.")
    repo.api.reply(thread.id, "secret reply", draft=True)
    draft = repo.api.comment("lib/cart.py", lines=3, body="secret draft", draft=True)
    repo.agent.comment("lib/cart.py", lines=3, body="the agent's secret", draft=True)
    repo.review("start", "secret-plan", "--private")
    repo.api.comment("README.md", lines=1, body="secret thread")
    assert give_out(repo).withheld == 3
    assert "secret" not in "".join(f.name + f.read_text() for f in ext.folder.iterdir())
    give_out(repo, private=True)
    assert [talk(t)[1] for t in ext.threads] == [["Shared.", "secret reply"], ["secret draft"]]
    assert len(Extension(repo, "secret-plan").threads) == 1
    ext.reply("secret answer", draft.id, "reviewer").edit(2, "secret, reworded", thread.id)
    take_in(repo)
    assert talk(repo.api.show(thread.id))[1] == ["Shared.", "secret, reworded"]
    assert "secret" not in repo.every_object()
    assert_at_rest(repo)


def test_a_tracked_log_gets_no_private_text(repo, ext, fails):
    ext.add()
    repo.commit()
    repo.api.comment("lib/cart.py", lines=3, body="secret", draft=True)
    with fails("not_ignored"):
        give_out(repo, private=True)
    assert "git tracks .review/main.log.jsonl" in give_out(repo).warnings[0]
    assert repo.git("status", "--porcelain") == ""


def test_names_become_safe_file_names_and_come_back(repo, bob):
    names = ["feat/x", "../up", "50%2F", "nul", "Fix", "fix", "a:b\\c", "é" * 200]
    for name in names:
        repo.api.start(name)
        repo.api.comment("README.md", lines=1, body=name)
    give_out(repo)
    stems = {f.name.removesuffix(".log.jsonl") for f in repo.path.glob(".review/*.log.jsonl")}
    assert {"feat%2Fx", "%2E.%2Fup", "50%252F", "%6Eul", "a%3Ab%5Cc"} < stems
    assert len({stem.lower() for stem in stems}) == len(names)
    active = json.loads(repo.read(".review/state.json"))["active"]
    Extension(repo, active).add("New.")
    take_in(repo)
    assert (repo.bodies(), len(repo.api.reviews())) == ([names[-1], "New."], len(names))
    assert_at_rest(repo)
    take_in(bob, str(repo.path / ".review"))
    assert gitreview.open(bob.path, review="feat/x").threads().threads[0].body == "feat/x"


def test_a_log_stays_with_a_renamed_or_closed_review(repo):
    ext = Extension(repo, "pass-1").add()
    take_in(repo)
    repo.review("reviews", "rename", "pass-1", "cart")
    ext.add("Second.", "t_2")
    take_in(repo)
    assert (give_out(repo).active, repo.bodies()) == ("pass-1", ["Empty list?", "Second."])
    repo.review("close")
    assert_at_rest(repo)
    ext.add("Third.", "t_3")
    take_in(repo)
    assert (repo.api.threads().name, repo.bodies()) == ("cart", ["Third."])


def test_an_export_before_the_first_comment_or_import(repo, ext):
    assert (give_out(repo).active, ext.threads) == ("main", [])
    assert_at_rest(repo)
    Extension(repo, "pass-1").add().activate()
    assert give_out(repo).active == "pass-1"


@pytest.mark.parametrize("name", ["", "main.log.jsonl", "main.view.json", "state.json"])
def test_links_are_not_followed(repo, ext, tmp_path, fails, name):
    repo.api.comment("lib/cart.py", lines=12, body="x")
    (outside := tmp_path / "outside").mkdir()
    link = ext.folder / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(outside / name)
    with fails("not_a_plain_file"):
        give_out(repo)
    assert list(outside.iterdir()) == []


def test_a_folder_of_other_things_is_taken_for_the_workspace(repo):
    assert (give_out(repo, ".").folder, give_out(repo, "lib").folder) == (".review", "lib/.review")
    assert not (repo.path / ".gitignore").exists()


def test_a_log_in_utf_16_is_not_appended_to(repo, ext, fails):
    ext.log.write_bytes(before := ext.add().log.read_text().encode("utf-16"))
    repo.api.comment("lib/cart.py", lines=3, body="x")
    with fails("bad_encoding"):
        give_out(repo)
    assert ext.log.read_bytes() == before


@pytest.mark.parametrize("seed", range(3))
def test_both_sides_agree_whatever_they_do(repo, ext, seed):
    chance = random.Random(seed)
    ext.add()
    take_in(repo)
    moves = [
        lambda text: ext.reply(text, author=chance.choice(["reviewer", "agent"])),
        lambda text: ext.edit(1, text),
        lambda _: ext.resolve(),
        lambda _: ext.reopen(),
        lambda text: repo.api.reply(THREAD, text),
        lambda text: repo.api.edit(THREAD, text),
        lambda _: repo.api.resolve(THREAD),
        lambda _: repo.api.reopen(THREAD),
    ]
    status, bodies = "open", ["Empty list?"]
    for number in range(16):
        before, move, text = ext.log.read_bytes(), chance.randrange(8), f"Text {number}."
        moves[move](text)
        bodies = {0: [*bodies, text], 1: [text, *bodies[1:]]}.get(move % 4, bodies)
        status = {2: "resolved", 3: "open"}.get(move % 4, status)
        for sync in chance.sample([take_in, give_out], 2):
            sync(repo)
        assert talk(ext.threads[0]) == talk(repo.api.show(THREAD)) == (status, bodies)
        assert ext.log.read_bytes().startswith(before)
    assert_at_rest(repo)

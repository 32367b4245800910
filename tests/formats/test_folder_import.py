import json
import shutil

import pytest

import gitreview

from extension import THREAD, Extension, assert_at_rest, give_out, take_in, talk
from sandbox import AVERAGE, CART, span


@pytest.fixture
def ext(repo):
    return Extension(repo)


def test_moving_over(repo):
    ext = Extension(repo, "pass-1").add().reply("Fixed.").edit(1, "Empty?").resolve().activate()
    ext.add("Rate?", "t_0000002", (3, 3), snapshot="TAX_RATE = 0.2", author="Grace")
    Extension(repo, "pass-2").write("")
    before = ext.log.read_bytes()
    assert "pass-1: 2 threads, 1 reply, 1 edit, 1 status change" in repo.review("import", "folder")
    listing = repo.json("list", "--all")
    first, second = listing["threads"]
    assert (listing["name"], first["id"], first["anchor"]) == ("pass-1", THREAD, "exact")
    assert (talk(first), first["createdAt"]) == (
        ("resolved", ["Empty?", "Fixed."]),
        "2026-06-15T10:00:00.000Z",
    )
    comments = [*first["comments"], *second["comments"]]
    assert [(c["author"], c["agent"], c["onGithub"]) for c in comments] == [
        ("Ada", None, False),
        ("Ada", "agent", False),
        ("Grace", None, False),
    ]
    assert {review.name for review in repo.api.reviews()} == {"pass-1", "pass-2"}
    assert ext.log.read_bytes() == before
    assert_at_rest(repo)


def test_a_review_that_has_begun_stays_active(repo):
    repo.api.comment(body="Mine.")
    Extension(repo, "pass-1").add().activate()
    assert (take_in(repo).active, repo.bodies()) == ("main", ["Mine."])


def test_file_order_counts_and_time_does_not(repo, ext):
    ext.add().reply("one", ts="2026-06-15T12:00:00Z").reply("two", ts="2020-01-01T00:00:00Z")
    ext.reply("three", ts="yesterday")
    take_in(repo)
    assert talk(repo.api.show(THREAD))[1] == ["Empty list?", "one", "two", "three"]
    assert_at_rest(repo)


def test_genuine_repeats_stay_and_a_copy_of_our_line_does_not(repo, ext):
    ext.add()
    for expected in (2, 3):
        ext.reply("Done.", ts="2026-06-15T11:00:00Z")
        take_in(repo)
        assert len(repo.api.show(THREAD).comments) == expected
    repo.api.reply(THREAD, "Thanks.")
    give_out(repo)
    ours = json.loads(ext.log.read_text().splitlines()[-1])
    assert repo.git("cat-file", "-t", ours["eventId"]) == "blob"
    ext.write(f"{json.dumps(ours)}\n{json.dumps(ours | {'body': 'Modelled on it.'})}\n")
    take_in(repo)
    assert talk(repo.api.show(THREAD))[1][3:] == ["Thanks.", "Modelled on it."]


def test_an_edit_keeps_its_comment_when_the_log_is_reordered(repo, ext):
    ext.add().reply("a").reply("b").edit(2, "a, edited")
    take_in(repo)
    opening, a, b, edit = ext.log.read_text().splitlines(keepends=True)
    ext.log.write_text(opening + b + a + edit)
    assert take_in(repo).reviews[0].total == 0
    ext.edit(2, "b, edited")
    take_in(repo)
    assert talk(repo.api.show(THREAD))[1][1:] == ["a, edited", "b, edited"]
    give_out(repo)
    assert talk(ext.threads[0])[1][1:] == ["b, edited", "a, edited"]
    assert_at_rest(repo)


def test_bad_lines_are_reported_and_the_rest_is_taken(repo, ext):
    ext.reply("Too early.").add().write('null\n[]\n{"op": "edit_comment", "body": "x"}\n')
    ext.append("vote").append("reply", thread=THREAD).edit(9, "x").reply("x" * 300_000)
    ext.write(f'{{"op":"reply","thread":"{THREAD}","body":"caf\xe9"}}\n'.encode("latin-1"))
    ext.add("Another.").reply("Fine.").edit(5, "Fine!").write('{"op": "reply", "thr')
    done = repo.run("git", "review", "import", "folder")
    causes = {
        1: f"thread {THREAD} is not in the lines before it",
        3: "it is not an object",
        4: "it is not an object",
        5: "it has no `comment`",
        6: "'vote' is no operation",
        7: "Object missing required field `body`",
        8: f"thread {THREAD} has no comment 9 here",
        9: "its body is over the limit of 256 KiB",
        10: "the text is neither UTF-8 nor UTF-16",
        11: f"thread {THREAD} was begun before",
        14: "not valid JSON (unterminated string)",
    }
    assert done.stderr.splitlines() == [
        f"warning: .review/main.log.jsonl, line {n}: {cause}; skipped"
        for n, cause in causes.items()
    ]
    assert (done.returncode, talk(repo.api.show(THREAD))[1]) == (0, ["Empty list?", "Fine!"])


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"range": None}, ("lib/cart.py", None)),
        ({"snapshot": None}, ("lib/cart.py", AVERAGE)),
        ({"snapshot": None, "lines": (90, 91)}, ("lib/cart.py", None)),
        ({"file": None}, (None, None)),
        ({"file": "../home/.gitconfig", "snapshot": None}, (None, None)),
        ({"file": ".git/config", "snapshot": None}, (None, None)),
        ({"file": "C:\\work\\cart.py"}, (None, None)),
    ],
)
def test_a_thread_with_no_sound_place_keeps_its_text(repo, ext, fields, place):
    ext.add(**fields)
    assert "main.log.jsonl, line 1: " in take_in(repo).warnings[0]
    thread = repo.api.show(THREAD)
    assert (thread.body, (thread.file, thread.snapshot)) == ("Empty list?", place)
    assert_at_rest(repo)


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "appended by PowerShell": lambda text: b"".join(
        line.encode("utf-16-le" if n % 2 else "utf-8")
        for n, line in enumerate(text.splitlines(keepends=True))
    ),
    "crlf and blank lines": lambda text: text.replace("\n", "\r\n\r\n"),
    "log lines": lambda text: f"[INFO] ready\n{text}",
    "numbers": lambda text: text.replace(": 12", ': "12"'),
    "backslashes": lambda text: text.replace("lib/", ".\\\\lib\\\\"),
    "case": lambda text: text.replace('"resolve"', '"Resolve"').replace('"op"', '"Op"'),
    "no last line end": str.rstrip,
    "joined to half a line": lambda text: text.replace("\n", '\n{"op": "reply", "thr', 1),
    "indented": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2) for line in text.splitlines()
    ),
    "snapshot from CRLF": lambda text: text.replace('len(items)"', 'len(items)\\r\\n"'),
}


@pytest.mark.parametrize("way", SAVED)
def test_logs_as_people_and_shells_save_them(repo, ext, way):
    text = ext.add("Größe?").reply("Ja.").edit(2, "Nein.").resolve().log.read_text()
    ext.log.unlink()
    ext.write(SAVED[way](text))
    take_in(repo)
    thread = repo.api.show(THREAD)
    assert (span(thread), thread.snapshot) == (("lib/cart.py", 12, 12, "exact"), AVERAGE)
    assert talk(thread) == ("resolved", ["Größe?", "Nein."])
    ext.log.write_text(text)
    assert take_in(repo).reviews[0].total == 0


def test_half_a_surrogate_pair(repo, ext):
    ext.add("cut \ud83d")
    take_in(repo)
    give_out(repo)
    assert (repo.bodies(), talk(ext.threads[0])[1]) == (["cut \ufffd"], ["cut \ud83d"])


def test_ids_that_clash_or_do_not_fit(repo, ext):
    mine = repo.api.comment("README.md", lines=1, body="Mine.")
    ext.add("Clash.", mine.id).reply("On the clash.", mine.id).add("Odd.", "my thread/1.c2")
    ext.edit(1, "Odd!", "my thread/1.c2").add()
    other = Extension(repo, "other").add().reply("Only here.")
    give_out(repo)
    take_in(repo)
    assert [talk(t)[1] for t in repo.api.threads().threads] == [
        ["Mine."],
        ["Clash.", "On the clash."],
        ["Odd!"],
        ["Empty list?"],
    ]
    (twin,) = gitreview.open(repo.path, review="other").threads().threads
    assert (twin.id != THREAD, talk(twin)[1]) == (True, ["Empty list?", "Only here."])
    ext.resolve(ext.threads[-1]["id"])
    take_in(repo)
    assert (repo.api.show(mine.id).status, len(ext.log.read_text().splitlines())) == ("resolved", 7)
    assert len(other.threads) == 1
    assert_at_rest(repo)


def test_two_clones_converge_and_an_older_copy_undoes_nothing(repo, bob, ext):
    ext.add().reply("Fixed.").edit(1, "v2").resolve().add("Odd.", "no id")
    shutil.copytree(ext.folder, bob.path / ".review")
    ext.edit(1, "v3").reopen()
    take_in(repo)
    for number in range(12):
        bob.api.comment(body=f"Busy {number}.")
    take_in(bob)
    for clone in (repo, bob, repo):
        clone.review("push")
    for clone in (repo, bob):
        threads = [t for t in clone.api.threads(all=True).threads if t.file]
        assert sorted(map(talk, threads)) == [("open", ["Odd."]), ("open", ["v3", "Fixed."])]
    assert take_in(bob).reviews[0].total == 0


def test_an_exported_folder_in_a_clone_that_has_not_fetched(repo, bob):
    thread = repo.api.comment("lib/cart.py", body="Whole file.")
    repo.api.resolve(thread.id)
    repo.agent.reply(thread.id, "Late.")
    give_out(repo)
    repo.api.reopen(thread.id)
    take_in(bob, str(repo.path))
    copy = bob.api.show(thread.id)
    assert (copy.range, copy.status, copy.comments[1].agent) == (None, "resolved", "claude")
    assert [(c.id, c.author) for c in copy.comments] == [
        (c.id, "Ada") for c in repo.api.show(thread.id).comments
    ]
    repo.review("push")
    bob.review("fetch")
    assert talk(bob.api.show(thread.id)) == ("open", ["Whole file.", "Late."])


@pytest.mark.parametrize("ts", ["2026-06-15T11:00:00Z", "2026-06-15T11:00:00.123Z"])
def test_a_reply_to_a_resolved_thread_is_surfaced(repo, ext, ts):
    ext.add().reply("Fixed.").resolve(ts=ts)
    take_in(repo)
    assert repo.bodies() == []
    ext.reply("No, it is not.", author="reviewer")
    take_in(repo)
    (thread,) = repo.api.threads().threads
    assert (thread.status, thread.unseen) == ("resolved", [thread.comments[-1].id])


def test_a_missing_log_deletes_nothing_and_a_deleted_thread_stays_so(repo, ext):
    ext.add().add("Gone.", "t_gone")
    take_in(repo)
    repo.api.delete("t_gone")
    ext.reply("Hello?", "t_gone")
    assert "line 3: thread t_gone was deleted" in take_in(repo).warnings[0]
    ext.log.unlink()
    Extension(repo, "other").write("")
    take_in(repo)
    assert repo.bodies() == ["Empty list?"]


def test_a_log_cannot_reword_a_teammates_comment(repo, bob, ext):
    thread = bob.api.comment("lib/cart.py", lines=12, body="Bob's.")
    bob.review("push")
    repo.review("fetch")
    give_out(repo)
    ext.edit(1, "Not Bob's.", thread.id)
    assert "it edits a comment by Bob" in take_in(repo).warnings[0]
    give_out(repo)
    assert (repo.bodies(), talk(ext.threads[0])[1]) == (["Bob's."], ["Bob's."])


def test_private_reviews_and_ignored_files_stay_private(repo, ext):
    repo.write(".gitignore", "*.env\n").write("a.env", "KEY=secret\n")
    ext.add("Here.", "t_a", (1, 1), file="a.env", snapshot="KEY=secret").reply("secret", "t_a")
    ext.add("Gone.", "t_b", (1, 1), file="b.env", snapshot="KEY=secret")
    assert take_in(repo).private == 2
    repo.git("config", "review.private", "true")
    ext.add("A secret too.")
    take_in(repo)
    assert (repo.tip(), "secret" in repo.every_object()) == (None, False)
    assert_at_rest(repo)
    repo.api.publish(THREAD)
    assert not repo.api.show(THREAD).private
    assert_at_rest(repo)


def test_a_workspace_below_the_root(repo):
    ext = Extension(repo, folder="lib/.review").add(file="cart.py")
    repo.review("import", "folder", cwd="lib")
    assert span(repo.api.show(THREAD)) == ("lib/cart.py", 12, 12, "exact")
    repo.api.comment("lib/cart.py", lines=3, body="In.")
    repo.api.comment("README.md", lines=1, body="Out.")
    assert "cannot name" in give_out(repo, "lib").warnings[0]
    assert [thread["file"] for thread in ext.threads] == ["cart.py", "cart.py"]


def test_no_folder(repo, fails):
    with fails("no_review_folder"):
        take_in(repo)
    Extension(repo).add()
    with fails("no_review_folder"):
        take_in(repo, review="other")


@pytest.mark.parametrize("change_first", [False, True], ids=["later", "before the import"])
class TestThreadsFollowTheirCode:
    @pytest.fixture
    def after(self, repo, ext, change_first):
        def place(change):
            if not change_first:
                take_in(repo)
            change()
            take_in(repo)
            return span(repo.api.show(THREAD))

        return place

    def test_moved(self, repo, ext, after):
        ext.add()
        assert after(lambda: repo.write("lib/cart.py", "#\n#\n" + CART))[1:] == (14, 14, "moved")

    def test_reindented(self, repo, ext, after):
        ext.add()
        found = after(lambda: repo.write("lib/cart.py", CART.replace("    ", "\t")).commit())
        assert found == ("lib/cart.py", 12, 12, "edited")

    def test_renamed(self, repo, ext, after):
        ext.add()
        found = after(lambda: (repo.git("mv", "lib/cart.py", "lib/basket.py"), repo.commit()))
        assert found == ("lib/basket.py", 12, 12, "moved")

    def test_deleted(self, repo, ext, after):
        ext.add()
        assert after((repo.path / "lib/cart.py").unlink)[3] == "outdated"

    def test_a_brace_does_not_jump_to_the_nearest_one(self, repo, ext, after):
        blocks = [f"function {name}() {{\n  return {name}Value;\n}}\n" for name in "abc"]
        repo.write("a.js", "".join(blocks)).commit()
        ext.add(file="a.js", lines=(6, 6), snapshot="}")
        assert after(lambda: repo.write("a.js", "//\n//\n" + "".join(blocks)))[1:3] == (8, 8)

    def test_crlf(self, repo, ext, after):
        ext.add(lines=(11, 12), snapshot=f"def average(items):\r\n{AVERAGE}\r")
        found = after(lambda: repo.write("lib/cart.py", CART.replace("\n", "\r\n")))
        assert found == ("lib/cart.py", 11, 12, "exact")


def test_a_brace_of_unknown_origin_is_not_guessed(repo, ext):
    repo.write("a.js", "a {\n}\nb {\n}\nc {\n}\n")
    ext.add(file="a.js", lines=(3, 3), snapshot="}")
    take_in(repo)
    assert repo.api.show(THREAD).anchor == "outdated"


def test_a_comment_on_unsaved_text(repo, ext):
    text = "    log.warning('the cart is empty, so its average is undefined')"
    ext.add(snapshot=text)
    take_in(repo)
    thread = repo.api.show(THREAD)
    assert (thread.anchor, thread.snapshot, thread.original.blob) == ("outdated", text, None)
    repo.replace("lib/cart.py", AVERAGE, f"{text}\n{AVERAGE}")
    assert span(repo.api.show(THREAD)) == ("lib/cart.py", 12, 12, "exact")

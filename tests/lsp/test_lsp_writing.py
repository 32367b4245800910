"""Comments and suggestions on buffers that may not be saved."""

from pathlib import Path
from urllib.parse import unquote

import pytest

from sandbox import AVERAGE, CART, GUARDED, span


def test_a_comment_is_on_the_unsaved_text_and_is_a_persons(start, repo):
    editor = start(repo.path, env={"CLAUDECODE": "1", "GIT_REVIEW_AGENT": "codex"})
    text = "import fractions\n" + CART
    made = editor.comment(editor.open(repo.path / "lib/cart.py", text.replace("\n", "\r\n")), 1)
    assert (made["snapshot"], made["comments"][0]["agent"]) == ("import fractions", None)
    assert not made["private"]
    assert repo.read("lib/cart.py") == CART
    assert span(repo.write("lib/cart.py", text).api.show(made["id"])) == (
        "lib/cart.py",
        1,
        1,
        "exact",
    )
    assert editor.comment(editor.open(repo.path / "new/file.py", "x = 1\n"), 1)["code"] == "x = 1"


def test_a_buffer_whose_file_has_a_working_tree_encoding(start, repo):
    repo.write(".gitattributes", "*.rc working-tree-encoding=UTF-16\n")
    repo.write("a.rc", "один\nдва\n".encode("utf-16")).commit()
    editor = start(repo.path)
    uri = editor.open(repo.path / "a.rc", "ноль\nодин\nдва\n")
    made = editor.comment(uri, 3)
    assert (made["snapshot"], made["private"]) == ("два", False)
    assert span(repo.api.show(made["id"]))[:3] == ("a.rc", 2, 2)


def test_an_agent_can_be_named(start, repo):
    editor = start(repo.path, args=["--agent", "codex", "--review", "main"])
    made = editor.comment((repo.path / "README.md").as_uri(), 1)
    assert made["comments"][0]["agent"] == "codex"


def test_ignored_and_encrypted_text_stays_private(start, repo):
    repo.git("config", "filter.crypt.clean", "tr a-z n-za-m")
    repo.write(".gitignore", ".env\nbuild/\n").write(".gitattributes", "*.key filter=crypt\n")
    repo.write(".env", "saved\n").write("a.key", "saved\n")
    (repo.path / "settings").symlink_to(".env")
    repo.commit()
    editor = start(repo.path)
    for name in (".env", "settings", "build/never-saved", "a.key", "never-saved.key"):
        made = editor.comment(editor.open(repo.path / name, f"hunter2 in {name}\n"), 1)
        assert (made["private"], made["snapshot"]) == (True, f"hunter2 in {name}")
        assert editor.messages[-1].endswith("stays private")
    assert "hunter2" not in repo.every_object()


def form_for(editor, action):
    editor.shown.clear()
    assert editor.choose(action) is None
    (uri,) = editor.until(lambda: editor.shown)
    return Path(unquote(uri.removeprefix("file://")))


def test_typed_text_is_sent_when_saved_and_closed(start, repo):
    editor = start(repo.path)
    uri = editor.open(repo.path / "lib/cart.py")
    actions = editor.actions(uri, 11)
    untouched = form_for(editor, actions["Suggest a change to line 12"])
    editor.close(editor.open(untouched))
    editor.until(lambda: not untouched.exists())

    form = form_for(editor, actions["Suggest a change to line 12"])
    blank, opened = form.read_text(), editor.open(form)
    editor.change(uri, "\n\n" + CART)
    editor.hover(uri, 0)
    form.write_text("Half a thou" + blank)
    repo.agent.comment("lib/cart.py", lines=1, body="Meanwhile.")
    editor.until(lambda: editor.lines(uri) == [2])
    assert repo.bodies() == ["Meanwhile."]

    form.write_text("Guard it." + blank.replace(AVERAGE, GUARDED), "utf-8-sig", newline="\r\n")
    editor.close(opened)
    editor.until(lambda: editor.lines(uri) == [2, 13])
    assert repo.bodies()[1] == f"Guard it.\n\n```suggestion\n{GUARDED}\n```"
    assert repo.git("status", "--porcelain") == ""


def test_typed_text_outlasts_a_refusal_and_the_editor(start, repo):
    thread = repo.api.comment("README.md", lines=1, body="Hm.")
    editor = start(repo.path)
    actions = editor.actions(editor.open(repo.path / "README.md"), 0)
    form = form_for(editor, actions['Reply to "Hm."'])
    repo.api.delete(thread.id)
    form.with_name("aside").write_text("Too late.")
    form.with_name("aside").replace(form)
    assert f"Your text is kept in {form}" in editor.until(lambda: editor.messages)[0]
    assert form.read_text() == "Too late."

    form = form_for(editor, actions["Comment on line 1"])
    editor.hover(editor.open(form), 0)
    form.write_text("Goodbye.")
    editor.quit()
    assert repo.bodies() == ["Goodbye."]


def test_a_suggestion_goes_into_the_buffer(start, repo):
    editor = start(repo.path)
    cases = [
        ("one\r\ntwo 🛒\r\nthree\r\n", 2, "2\nII", "one\r\n2\r\nII\r\nthree\r\n"),
        ("one\ntwo\nthree\n", 2, "", "one\nthree\n"),
        ("one\ntwo\nthree\n", 3, "", "one\ntwo\n"),
        ("one\ntwo\nthree", 3, "", "one\ntwo"),
        ("one\ntwo\nthree", 3, "3", "one\ntwo\n3"),
        ("one\ntwo", 2, "two\n", "one\ntwo\n"),
    ]
    for number, (before, line, replacement, after) in enumerate(cases):
        name = f"{number}.txt"
        thread = repo.write(name, before).agent.comment(name, lines=line, suggest=replacement)
        uri = editor.open(repo.path / name, "unsaved\n" + before)
        assert editor.run("apply", uri=uri, thread=thread.id)["outcome"] == "addressed"
        assert (editor.texts[uri], repo.read(name)) == ("unsaved\n" + after, before)


@pytest.mark.parametrize("cause", ["has changed since", "did not make the change"])
def test_a_suggestion_that_is_not_made_is_not_recorded(start, repo, cause):
    thread = repo.agent.comment("lib/cart.py", lines=12, suggest=GUARDED)
    editor = start(repo.path)
    editor.takes_edits = cause == "has changed since"
    text = CART.replace(AVERAGE, f"{AVERAGE}  # mine") if editor.takes_edits else CART
    uri = editor.open(repo.path / "lib/cart.py", text)
    assert editor.run("apply", uri=uri, thread=thread.id) is None
    assert cause in editor.messages[0]
    assert (editor.texts[uri], repo.read("lib/cart.py")) == (text, CART)
    assert repo.api.show(thread.id).outcome is None

    editor.close(uri)
    assert editor.run("apply", uri=uri, thread=thread.id)["outcome"] == "addressed"
    assert GUARDED in repo.read("lib/cart.py")


def send(editor, form, text):
    opened = editor.open(form)
    editor.hover(opened, 0)
    form.write_text(text)
    editor.messages.clear()
    editor.close(opened)
    return editor.until(lambda: editor.messages)[0]


def test_typed_text_stays_in_the_review_that_it_was_begun_in(start, repo):
    repo.api.start("mine", private=True)
    editor = start(repo.path)
    actions = editor.actions(editor.open(repo.path / "README.md"), 0)
    form = form_for(editor, actions["Comment on line 1"])
    repo.agent.start("theirs")
    assert send(editor, form, "Between us.").endswith("in 'mine', which stays private")
    assert "Between us." not in repo.every_object()
    assert repo.api.threads().name == "theirs"


def test_typed_text_follows_the_work_to_a_new_branch(start, repo):
    repo.write("README.md", "New.\n").api.comment("README.md", body="First.")
    editor = start(repo.path)
    actions = editor.actions(editor.open(repo.path / "README.md"), 0)
    form = form_for(editor, actions["Comment on line 1"])
    repo.git("switch", "--quiet", "--create", "reword")
    editor.until(lambda: any("followed it from 'main'" in said for said in editor.messages))
    assert send(editor, form, "Second.").endswith("in 'reword'")


def test_text_begun_in_private_is_not_shared_by_a_publish_meanwhile(start, repo):
    repo.api.start("mine", private=True)
    repo.api.comment("README.md", lines=1, body="Hm.")
    editor = start(repo.path)
    actions = editor.actions(editor.open(repo.path / "README.md"), 0)
    forms = [form_for(editor, actions[title]) for title in ("Comment on line 1", 'Reply to "Hm."')]
    repo.review("publish")
    for form in forms:
        assert "has been shared since" in send(editor, form, "Between us.")
        assert form.read_text() == "Between us."
    assert "Between us." not in repo.every_object()


def test_a_note_that_the_editor_wrapped_is_not_sent(start, repo):
    editor = start(repo.path)
    actions = editor.actions(editor.open(repo.path / "README.md"), 0)
    form = form_for(editor, actions["Comment on line 1"])
    send(editor, form, "Only this." + form.read_text().replace(" and ", "\n  and "))
    assert repo.bodies() == ["Only this."]


def test_a_comment_on_staged_text_follows_it_to_its_branch(start, repo):
    staged = CART.replace(AVERAGE, GUARDED)
    repo.write("lib/cart.py", staged).git("add", "lib/cart.py")
    repo.write("lib/cart.py", staged + "# More\n")
    editor = start(repo.path)
    editor.comment(editor.open(repo.path / "lib/cart.py", staged, ref=""), 12)
    repo.git("switch", "--quiet", "--create", "guard")
    assert [thread.review for thread in repo.api.threads().threads] == ["guard"]


def test_a_file_without_lines_is_commented_on_as_a_whole(start, repo):
    editor = start(repo.path)
    for name, saved, shown in (("empty.py", "", "\n"), ("pic.png", "\0\1", "\0\1\n")):
        repo.write(name, saved)
        actions = editor.actions(editor.open(repo.path / name, shown), 0)
        assert list(actions) == ["Comment on the file"]
        assert "added to" in send(editor, form_for(editor, actions["Comment on the file"]), "Why?")
    found = [(thread.file, thread.range) for thread in repo.api.threads().threads]
    assert found == [("empty.py", None), ("pic.png", None)]

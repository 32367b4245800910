"""Generated files and textconv."""

import gitreview
from gitreview.service import page
from gitreview.service.service import Service


def generated(repo, **options):
    return [file.file for file in repo.api.diff(**options).files if file.generated]


def test_noise_is_folded_unless_it_is_named(repo):
    attributes = "gen/** linguist-generated\n*.min.js -diff\ngo.sum -linguist-generated\n"
    repo.write(".gitattributes", attributes.replace("\n", "\r\n")).commit()
    for name in ("gen/api.py", "app.min.js", "web/yarn.lock", "go.sum"):
        repo.write(name, f"inside {name}\n")
    assert generated(repo) == ["app.min.js", "gen/api.py", "web/yarn.lock"]
    assert repo.api.diff("gen").files[0].hunks[0].lines[0].text == "inside gen/api.py"
    assert repo.review("diff").count("inside") == 1
    assert repo.review("diff", "app.min.js", "gen/api.py", "web/yarn.lock").count("inside") == 3


def test_a_change_cannot_hide_itself(repo):
    repo.write("gen/.gitattributes", "* linguist-generated\n").commit()
    repo.git("switch", "-c", "fix")
    repo.write(".gitattributes", "*.py -diff\n*.md linguist-generated\n").commit()
    repo.git("mv", "lib/cart.py", "gen/cart.py")
    repo.write("README.md", "# Store\n").write("hidden.py", "import os\n").commit()
    assert generated(repo) == generated(repo, commit="HEAD") == []
    assert generated(repo, base="HEAD~") == []
    assert "import os" in repo.review("diff")


def test_a_large_text_file_can_be_told_from_a_binary_one(repo):
    repo.write("big.csv", "1,2\n" * 300_000).write("logo.png", b"\0\1")
    files = repo.api.diff().files
    assert [(f.binary, f.too_large) for f in files] == [(True, True), (True, False)]
    assert "big.csv · added · large" in repo.review("diff", "--stat")


def test_textconv_shows_text_that_takes_no_comment_on_lines(repo):
    repo.write(".gitattributes", "*.doc diff=words\n").write("a b.doc", b"\0one,two\n").commit()
    repo.git("config", "diff.words.textconv", r"tr -d '\000' <")
    repo.write("a b.doc", b"\0one,three\n")
    (file,) = repo.api.diff().files
    rows = [(x.text, x.old_line, x.new_line) for x in file.hunks[0].lines]
    assert (file.converted, rows) == (True, [("one,two", None, None), ("one,three", None, None)])
    assert "+ one,three" in repo.review("diff")
    assert repo.api.diff(textconv=False).files[0].binary

    shown = page.read(service := Service.open(repo.path))
    assert shown.files[0].new_data == b"one,three\n"
    begun = page.begin_comment(service, shown, page.Place(shown.files[0], "new", (1, 1)))
    thread = begun.finish(gitreview.NewComment(body="Why three?"))
    assert (thread.file, thread.range, thread.code_changed) == ("a b.doc", None, False)
    assert "one,three" not in repo.every_object()


def test_a_textconv_that_fails_leaves_the_stored_lines(repo):
    repo.write(".gitattributes", "*.md diff=words\n").commit()
    repo.git("config", "diff.words.textconv", "no-such-program")
    diff = repo.write("README.md", "# Store\n").api.diff()
    assert diff.files[0].hunks[0].lines[-1].new_line == 1
    assert diff.notes == ["Shown as stored, since textconv failed: README.md"]

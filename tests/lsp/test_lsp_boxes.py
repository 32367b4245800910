"""Begin and finish, for a client that has boxes of its own to type in."""

from sandbox import AVERAGE, CART, span

LINE_12 = {"startLine": 12, "endLine": 12}
EDITED = "import math\n" + CART + "# End\n"


def test_a_comment_lands_on_the_code_that_was_shown(start, repo):
    editor = start(repo.path, draws=True)
    uri = editor.open(repo.path / "lib/cart.py")
    early = editor.run("begin", uri=uri, range=LINE_12)
    repo.write("lib/cart.py", EDITED)
    editor.change(uri, EDITED)
    late = editor.run("begin", uri=uri, range=LINE_12, text=CART)
    assert (late["review"], late["private"], repo.tip()) == ("main", False, None)

    moved = {"startLine": 13, "endLine": 13}
    assert editor.ask("gitreview/follow", uri=uri, text=CART, range=LINE_12) == {"range": moved}
    for begun in (early, late):
        assert editor.refusal("finish", uri=uri, id=begun["id"], body=" ") == "empty_body"
        made = editor.run("finish", uri=uri, id=begun["id"], body="Empty?")
        assert (made["snapshot"], made["range"]) == (AVERAGE, moved)
        assert span(repo.api.show(made["id"])) == ("lib/cart.py", 13, 13, "moved")
        assert editor.refusal("finish", uri=uri, id=begun["id"], body="Twice") == "not_begun"

    editor.change(uri, "Nothing of it is left.\n")
    assert editor.ask("gitreview/follow", uri=uri, text=CART, range=LINE_12) == {"range": None}
    assert editor.refusal("begin", uri=uri, range=LINE_12) == "bad_range"
    assert editor.refusal("begin", uri=uri, range=LINE_12, thread=made["id"]) == "bad_request"


def test_a_comment_stays_in_the_review_that_it_was_begun_in(start, repo):
    repo.api.start("mine", private=True)
    editor, uri = start(repo.path, draws=True), (repo.path / "lib/cart.py").as_uri()
    early = editor.run("begin", uri=uri, range=LINE_12)
    editor.run("startReview", uri=uri, name="theirs")
    for begun in (early, editor.run("begin", uri=uri, range=LINE_12, review="mine")):
        made = editor.run("finish", uri=uri, id=begun["id"], body="Between us.")
        assert [(it["review"], it["private"]) for it in (begun, made)] == [("mine", True)] * 2
    assert repo.api.threads().name == "theirs"
    assert editor.run("begin", uri=uri, review="deleted")["review"] == "theirs"
    assert "Between us." not in repo.every_object()


def test_what_was_begun_in_private_is_shared_only_by_insisting_after_a_refusal(start, repo):
    repo.api.start("mine", private=True)
    thread = repo.api.comment("README.md", lines=1, body="Hm.")
    editor, uri = start(repo.path, draws=True), repo.path.as_uri()
    targets = [{}, {"thread": thread.id}, {"comment": thread.comments[0].id}]
    boxes = [editor.run("begin", uri=uri, **target) for target in targets]
    repo.review("publish")
    for box in boxes:
        assert box["private"]
        text = {"uri": uri, "id": box["id"], "body": f"Between us, {box['id']}."}
        assert editor.refusal("finish", **text, insist=True) == "published"
        assert editor.refusal("finish", **text) == "published"
        assert text["body"] not in repo.every_object()
        editor.run("finish", **text, insist=True)
        assert text["body"] in repo.every_object()

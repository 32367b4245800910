import os
import re

import pytest

from gitreview.model.comparison import Comparison

from sandbox import Repo
from teamwork import begin
from web_client import ORIGIN, Client, elements

HOSTILE = (
    '<script>alert(1)</script> <img src=x onerror=alert(1)> "><b onclick=alert(1)>\n\n'
    "[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) [c](data:text/html,x)"
    " <javascript:alert(1)>\n\n"
    "![d](https://example.com/d.png) ![e](//example.com/e.png) [f](/api/push) \u202eevil\n\n"
    '```"><script>\n</pre><script>\n```\n\n```suggestion\n<script>\n```\n\n'
    '| <i> |\n|:-:|\n| https://example.com/"onclick=alert(1) |\n'
)
NAME = "<img src=x onerror=alert(1)> \"'&#?%\n.md"
PNG = b"\x89PNG\r\n\x1a\n\0"


def text_of(response):
    assert response.status_code == 200, response.text
    return re.sub(r"<[^>]+>", "", response.text)


def assert_inert(html):
    for element in elements(html):
        assert not any(name.startswith("on") or name == "style" for name in element), element
        assert element["tag"] != "script" or element.get("src") == "/static/main.js"
        assert re.match(r"/(static|parts/image)", element.get("src", "/static")), element
        assert re.match(r"/(?!/|api)|#|https://example.com/", element.get("href", "#")), element
    assert "\u202e" not in html


def test_other_peoples_text_stays_text_on_every_screen(change):
    change.git("config", "user.name", 'Eve "><script>')
    change.write(NAME, HOSTILE).commit(HOSTILE)
    thread = change.api.comment(NAME, lines=1, body=HOSTILE)
    change.api.comment(body="[f](/api/push) [g](https://example.com/)")
    change.api.request(message=HOSTILE, push=False)
    change.api.submit("comment", HOSTILE)
    client = Client(change)
    answers = [
        *map(client.get, ("/", "/reviews/fix", "/changes/fix", "/changes/fix?commit=HEAD")),
        client.get("/", q=HOSTILE),
        client.get("/changes/fix", file=HOSTILE),
        client.part("file", file=NAME, layout="split"),
        client.part("file", file=NAME, rendered="true"),
        client.part("then-and-now", thread=thread.id),
    ]
    for response in answers:
        assert response.status_code == 200
        assert_inert(response.text)
    assert "&lt;script&gt;alert(1)" in answers[1].text
    assert_inert(client.post("preview", body=HOSTILE).json()["html"])
    assert_inert(
        client.ask("GET", "/changes/<script>", client.headers | {"Accept": "text/html"}).text
    )


def test_only_the_repositorys_own_files_are_served(change, tmp_path):
    (tmp_path / "outside").mkdir()
    for name in ("outside/key.png", "outside/key.txt", "ada/.git/key.png", "ada/ignored.png"):
        (tmp_path / name).write_text("SECRET")
    change.write(".gitignore", "ignored.*\n").write("ignored.txt", "SECRET")
    os.symlink(tmp_path / "outside", change.path / "door")
    os.symlink(tmp_path / "outside/key.png", change.path / "link.png")
    client = Client(change)
    for path in (
        *("../outside/key.png", "../outside/key.txt", str(tmp_path / "outside/key.png")),
        *(".git/key.png", ".GIT/key.png", "lib/../.git/key.png", "door/key.png", "door/key.txt"),
        *("link.png", "ignored.png", "ignored.txt"),
    ):
        assert client.part("image", file=path, open=path).status_code == 404
        assert "SECRET" not in client.get("/changes/fix", file=path).text
        assert "SECRET" not in client.part("file", file=path, open=path).text


def test_an_ignored_file_that_the_command_names_is_shown_and_stays_private(change):
    change.write(".gitignore", "PLAN.md\n").write("PLAN.md", "# Plan\n")
    client = Client(change, wanted=Comparison(paths=("PLAN.md",)))
    assert client.files(f"/?token={client.keys.token}") == ["PLAN.md"]


def test_an_image_is_given_before_and_after_and_never_as_a_page(repo):
    repo.write("a.png", PNG + b"old").write("b.svg", "<svg><script/></svg>").commit()
    repo.git("switch", "--quiet", "--create", "fix")
    client = Client(repo.write("a.png", PNG + b"new"))
    before, after = elements(client.part("file", file="a.png").text, "img")
    assert [client.get(e["src"]).content for e in (before, after)] == [PNG + b"old", PNG + b"new"]
    headers = client.part("image", file="b.svg").headers
    assert headers["content-disposition"] == "attachment"
    assert headers["content-security-policy"].startswith("sandbox")
    assert client.part("image", file="README.md").status_code == 404


def test_awkward_files_give_small_pages(change):
    files = {
        "long.py": "".join(f"x{n} = {n}\n" for n in range(20_000)),
        "app.min.js": "a=1;" * 100_000,
        "huge.txt": "x\n" * 5_000_000,
        "blob.bin": b"\0\1",
        "empty": "",
        "bom.md": "\ufeff",
        "crlf.md": "# A\r\n\r\n- b\r- c",
        os.fsdecode(b"caf\xe9.txt"): b"caf\xe9\n",
    }
    for name, content in files.items():
        change.write(name, content)
    client = Client(change)
    paths = client.files("/changes/fix")
    assert len(paths) == len(files) + 1
    for path in paths:
        for choices in ({}, {"layout": "split", "rendered": "true", "whole": "true"}):
            response = client.part("file", file=path, **choices)
            assert (response.status_code, len(response.text) < 100_000) == (200, True), path
    assert "x19999" in text_of(client.part("file", file="long.py", new="20000,"))
    assert "Show all 400,000 characters" in client.part("file", file="app.min.js").text
    assert len(client.part("file", file="app.min.js", in_full="true").text) > 400_000


def test_each_part_of_a_document_knows_its_lines(change):
    text = "---\na: b\n---\n# Plan\n\nOne\ntwo.\n\n- a\n  - b\n\n| h |\n|---|\n| r |\n\n    code\n"
    change.write("plan.md", text)
    thread = change.api.comment("plan.md", lines=9, body="Here.")
    html = Client(change).part("file", file="plan.md", rendered="true").text
    parts = [
        (e["tag"], e["data-start"], e["data-end"]) for e in elements(html, having="data-start")
    ]
    assert [" ".join(part) for part in parts] == [
        *("div 1 3", "h1 4 4", "p 6 7", "li 9 9", "li 10 10", "tr 12 12", "tr 14 14", "div 16 16")
    ]
    assert html.index('data-start="9"') < html.index(thread.id) < html.index('data-start="10"')


def test_a_documents_links_lead_to_its_headings_and_to_lines(change):
    links = "[a](#the-cart-écu) [b](#Risks-1) [c](../lib/cart.py#L11-L12) [d](#nowhere)\n"
    far = "\ntext\n" * 100
    change.write("plans/a.md", f"{links}# The `cart`: *écu*\n# Risks\n{far}# Risks\n")
    html = Client(change).part("file", file="plans/a.md", rendered="true").text
    assert [e["href"].partition("?")[2] for e in elements(html, "a")][1:] == [
        *("file=plans/a.md&line=2", "file=plans/a.md&line=204", "file=lib/cart.py&line=11")
    ]


def test_addresses_outlast_a_rename_and_a_switch_of_branch(change):
    change.commit()
    thread = change.api.comment("lib/cart.py", lines=12, body="Why?")
    client = Client(change)
    address = client.ask("GET", f"/threads/{thread.id}").headers["location"]
    change.api.rename_review(None, "other/name")
    change.git("switch", "--quiet", "main")
    assert client.files(address) == client.files("/changes/other/name") == ["lib/cart.py"]
    assert "if items else 0" in text_of(client.get(address))
    assert "Review main instead" in text_of(client.get(address))


@pytest.mark.parametrize("is_requested", [False, True])
def test_a_branch_is_read_in_the_worktree_that_has_it(repo, is_requested):
    other = repo.worktree("other", "-b", "fix")
    other.write("new.py", "x = 1\n").write(".gitignore", "secret\n").commit()
    other.api.comment("new.py", lines=1, body="Why?")
    if is_requested:
        other.api.request(push=False)
    other.write("more.py", "y = 2\n").write("secret", "hunter2\n")
    client = Client(repo)
    assert client.files("/changes/fix?file=secret") == [".gitignore", "more.py", "new.py"]
    assert f"worktree in {other.path}, with its uncommitted" in text_of(client.get("/changes/fix"))
    assert "git review checkout" not in text_of(client.get("/reviews/fix"))
    assert "worktree in" not in text_of(client.get("/changes/main"))

    shown = client.shown("more.py", [1, 1])
    sent = client.post("write", shown=shown, body="```suggestion\ny = 3\n```")
    assert (other.api.show(sent.json()["thread"]).code, repo.bodies()) == ("y = 2", [])

    repo.git("worktree", "remove", "--force", other.path)
    assert "y = 2" in text_of(page := client.get("/changes/fix"))
    assert "worktree in" not in text_of(page)


def test_a_worktree_that_writes_in_another_name_is_only_named(repo):
    other = repo.worktree("other", "-b", "fix")
    other.git("config", "extensions.worktreeConfig", "true")
    other.git("config", "--worktree", "user.email", "bot@example.com")
    other.write("new.py", "x = 1\n").commit()
    other.write("more.py", "y = 2\n")
    other.api.comment("new.py", lines=1, body="Why?")
    client = Client(repo)
    assert client.files("/changes/fix") == ["new.py"]
    assert f"git -C {other.path} review web" in text_of(client.get("/changes/fix"))


def test_a_thread_on_the_authors_request_waits_on_them(change, origin, bob):
    change.commit()
    change.api.request()
    bob.api.fetch()
    bob.api.checkout("fix")
    bob.api.comment("lib/cart.py", lines=12, body="Why?")
    bob.api.push()
    change.api.fetch()
    assert "Waits on you" in text_of(Client(change).get("/changes/fix"))
    assert "Waits on the author" in text_of(Client(bob).get("/changes/fix"))


def test_the_gate_asks_for_no_command_where_there_is_a_button(change):
    change.commit()
    change.api.request(push=False)
    assert "A reviewer has to approve it." in text_of(Client(change).get("/reviews/fix"))


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/changes/nothing", 404),
        ("/threads/t_nothing", 404),
        ("/changes/fix?context=x", 400),
        ("/changes/fix?versions=1", 400),
        ("/changes/fix?commit=--all", 404),
        ("/changes/fix?at=%00", 400),
        ("/changes/%00", 400),
        ("/parts/file?review=fix", 400),
        ("/parts/file?review=fix&file=lib/cart.py&reveal=x", 400),
        ("/parts/file?review=fix&file=lib/cart.py&reveal=0-999999999,&old=0,99,", 200),
    ],
)
def test_a_bad_address_is_explained(change, address, status):
    assert Client(change).get(address).status_code == status


def test_it_opens_before_the_first_commit_and_in_a_bare_repository(tmp_path, repo, origin):
    new = Repo.init(tmp_path / "new").write("a.py", "a = 1\n")
    assert Client(new).files("/changes/main") == ["a.py"]
    begin(repo)
    repo.api.request()
    assert Client(origin).files("/changes/fix") == ["lib/cart.py"]
    for address in ("/", "/reviews/main"):
        assert (
            Client(new).get(address).status_code == Client(origin).get(address).status_code == 200
        )


def test_each_visit_is_a_look(change):
    client = Client(change)

    def visit():
        (page,) = elements(client.get("/changes/fix").text, having="data-tree")
        client.post("shown", tree=page["data-tree"])

    def new_files():
        headers = client.headers | {"Referer": f"{ORIGIN}/changes/fix"}
        html = client.ask("GET", "/changes/fix?since_last=1", headers).text
        return [each["data-path"] for each in elements(html, "section", "data-path")]

    visit()
    for name in ("first.py", "second.py"):
        change.write(name, "x = 1\n")
        visit()
        assert new_files() == [name]

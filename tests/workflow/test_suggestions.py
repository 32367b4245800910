import codecs

import pytest

from gitreview.model import suggestion

from sandbox import AVERAGE, CART, GUARDED


def suggest(repo, lines, text, path="lib/cart.py"):
    return repo.api.comment(path, lines=lines, suggest=text).id


def test_a_suggestion_is_githubs_fence(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Guard it.", suggest=GUARDED)
    assert thread.body == f"Guard it.\n\n```suggestion\n{GUARDED}\n```"
    assert thread.suggestion == GUARDED


def test_suggestions_apply_where_their_code_is_now(repo):
    ids = [suggest(repo, 3, "TAX_RATE = 0.2\nDIGITS = 2"), suggest(repo, 12, GUARDED)]
    ids.append(suggest(repo, (1, 2), ""))
    (repo.path / "lib/cart.py").unlink()
    repo.write("lib/basket.py", "#!/usr/bin/env python\n" + CART)
    (repo.path / "lib/basket.py").chmod(0o750)
    assert {thread.outcome for thread in repo.api.apply(*ids)} == {"addressed"}
    expected = CART.replace(AVERAGE, GUARDED).replace("= 0.2", "= 0.2\nDIGITS = 2")
    assert repo.read("lib/basket.py") == "#!/usr/bin/env python\n" + expected.split("\n", 2)[2]
    assert (repo.path / "lib/basket.py").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        (b"a\r\nb\r\n", 1, "é\r\ny\r\nb\r\n".encode()),
        (b"a\r\nb", 2, "a\r\né\r\ny".encode()),
        (b"a\nb\r\nc\n", 2, "a\né\r\ny\r\nc\n".encode()),
        (b"a\nb", 1, "é\ny\nb".encode()),
        (codecs.BOM_UTF8 + b"a\n", 1, codecs.BOM_UTF8 + "é\ny\n".encode()),
        (b"\xfc\nb\n", 2, b"\xfc\n\xe9\ny\n"),
    ],
)
def test_line_endings_and_encoding_are_kept(repo, before, line, after):
    repo.write("f.txt", before).api.apply(suggest(repo, line, "é\ny", "f.txt"))
    assert (repo.path / "f.txt").read_bytes() == after


def test_refusals_change_nothing(repo, fails):
    sound, stale = suggest(repo, 1, "# Store", "README.md"), suggest(repo, 12, GUARDED)
    overlapping = suggest(repo, (6, 7), "x"), suggest(repo, (7, 8), "y")
    plain = repo.api.comment("lib/cart.py", lines=3, body="Why?").id
    repo.replace("lib/cart.py", "/ len(items)", "/ max(1, len(items))").commit()
    tip = repo.tip()
    for code, ids in {
        "code_changed": [stale],
        "overlap": overlapping,
        "no_suggestion": [plain],
    }.items():
        with fails(code):
            repo.api.apply(sound, *ids)
    assert (repo.git("status", "--short"), repo.tip()) == ("", tip)


def test_files_are_put_back_if_the_answer_cannot_be_recorded(repo, fails):
    ids = suggest(repo, 12, GUARDED), suggest(repo, 1, "# Store", "README.md")
    (repo.path / ".git/hooks/reference-transaction").write_text("#!/bin/sh\nexit 1\n")
    (repo.path / ".git/hooks/reference-transaction").chmod(0o755)
    with fails("git_failed"):
        repo.api.apply(*ids)
    assert repo.git("status", "--short") == ""


@pytest.mark.parametrize("text", [f"    assert items\n{AVERAGE}", "    pass"])
def test_a_suggestion_is_applied_once_and_recorded_as_written(repo, fails, text):
    id = suggest(repo, 12, text)
    (thread,) = repo.api.apply(id)
    assert (thread.fix.snapshot, thread.code_changed) == (text, True)
    assert thread.anchor != "outdated"
    with fails("code_changed"):
        repo.api.apply(id)
    assert repo.read("lib/cart.py") == CART.replace(AVERAGE, text)


def test_a_later_suggestion_is_about_the_fixed_code(repo, fails):
    id = repo.api.comment("lib/cart.py", lines=12, body="Guard it.").id
    repo.replace("lib/cart.py", AVERAGE, GUARDED).agent.address(id)
    repo.api.reply(id, f"```suggestion\n{GUARDED}.0\n```", draft=True)
    with fails("private_suggestion"):
        repo.api.apply(id)
    repo.api.submit()
    repo.agent.apply(id)
    assert repo.read("lib/cart.py") == CART.replace(AVERAGE, f"{GUARDED}.0")


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        (b"a\nb", "b", b"a\nb\n"),
        (b"a\nb", "b\n", b"a\nb\n"),
        (b"a\nb", "b\n\n", b"a\nb\n"),
        (b"a\r\nb", "c\nd\n", b"a\r\nc\r\nd\r\n"),
        (b"a\nb", "c", b"a\nc"),
        (b"a\nb\n", "c\n\n", b"a\nc\n\n"),
    ],
)
def test_the_final_newline(repo, before, text, after):
    (thread,) = repo.write("f.txt", before).api.apply(suggest(repo, 2, text, "f.txt"))
    assert ((repo.path / "f.txt").read_bytes(), thread.outcome) == (after, "addressed")


def test_a_final_newline_that_came_meanwhile_is_not_doubled(repo):
    id = suggest(repo.write("f.txt", "a\nb"), 2, "c\n", "f.txt")
    repo.write("f.txt", "a\nb\n").api.apply(id)
    assert repo.read("f.txt") == "a\nc\n"


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("1. Do:\n\n    ```suggestion\n      x\n\n    y\n    ```", [["  x", "", "y"]]),
        ("- a\n  - b\n    ~~~suggestion\n    \tx\n    ~~~\n- c", [["\tx"]]),
        ("- ```suggestion\n  x\n  ```", [["x"]]),
        ("- a\n  ```suggestion\nx\n  ```", [["x"]]),
        ("> ```suggestion\r\n> x\r\n> ```", [["x"]]),
        ("> ```suggestion\n> x\n> ```\n\nNo:\n```suggestion\ny\n```", [["y"]]),
        ("<details>\n```py\na\n```\n```suggestion\n```\n</details>", [[]]),
        ("```suggestion\nx\n```\n```suggestion\ny\n```", [["x"], ["y"]]),
        ("````md\n```suggestion\nx\n```\n````", []),
        ("Like so:\n\n    ```suggestion\n    x\n    ```", []),
        ("- a\n\n    ```suggestion\n    cut sho", []),
    ],
)
def test_where_a_fence_may_stand(body, found):
    assert suggestion.parse_all(body) == found


def test_a_second_suggestion_is_mentioned(repo):
    body = "```suggestion\n# One\n```\n\nOr:\n\n```suggestion\n# Two\n```"
    id = repo.api.comment("README.md", lines=1, body=body).id
    assert "holds 2 suggestions" in repo.run("git", "review", "apply", id).stderr
    assert repo.read("README.md").startswith("# One\n")

import json

import pytest

from gitreview.inputs.batches import read_comments, read_replies

ITEMS = [{"path": "lib/cart.py", "line": 7, "end_line": 8, "body": "Größe?"}, {"body": "Fine."}]
CLEAN = json.dumps(ITEMS, indent=2, ensure_ascii=False)


def test_a_batch_of_comments_and_a_batch_of_answers(repo):
    threads = repo.json("comment", "--batch", "-", stdin=CLEAN)["threads"]
    assert [t["range"] for t in threads] == [{"startLine": 7, "endLine": 8}, None]
    answers = [
        {"thread": threads[0]["id"], "outcome": "Not Addressed", "body": "Later."},
        {"thread": threads[1]["id"], "body": "Thanks.", "resolve": True},
    ]
    result = repo.json("reply", "--batch", "-", stdin=json.dumps(answers))["threads"]
    assert [(t["outcome"], t["status"]) for t in result] == [
        ("not_addressed", "open"),
        (None, "resolved"),
    ]


def test_an_empty_batch_writes_nothing(repo):
    assert (repo.json("comment", "--batch", "-", stdin="[]"), repo.tip()) == ({"threads": []}, None)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        f"\n\n{CLEAN}\n\n".replace("\n", "\r\n").encode(),
        f"[INFO] 2 findings\n```json\n{CLEAN}\n```\n".encode(),
        CLEAN.replace("7", '" 7"').replace("8", "8.0").encode(),
        CLEAN.replace("end_line", "endLine").replace('"path"', '"severity": 1, "File"').encode(),
        "\n".join(map(json.dumps, ITEMS)).encode(),
        "\n[INFO] next\n".join(map(json.dumps, ITEMS)).encode(),
        f"{{'level': 1}}\n\ufeff{CLEAN}\nFound 2 problems [1 fixable].\n".encode(),
        CLEAN.replace('"Fine."', '"Fine.", "body": null, "priority": " medium"').encode(),
    ],
)
def test_files_as_people_save_them(repo, data):
    repo.write("clean.json", CLEAN).write("saved.json", data)
    clean, saved = (read_comments(str(repo.path / n), False) for n in ("clean.json", "saved.json"))
    assert saved == clean


def test_backslashes_in_a_path(repo):
    assert repo.api.comment("lib\\cart.py", lines=1, body="x").file == "lib/cart.py"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN[:-20], "line 9: not valid JSON (unterminated string)"),
        (CLEAN.encode("utf-16")[:-41], "line 9: the text is neither"),
        (b"\xef\xbb\xbf[\n\xff", "line 2: the text is neither"),
        ('{"body": "x"}\n{"body": "y', "line 2: not valid JSON (unterminated string)"),
        (CLEAN.replace("[", "[ // mine"), "line 1: not valid JSON"),
        (CLEAN.replace('"end_line": 8', '"End Line": "x"'), "line 5, item 1: Expected `int"),
        ("", "not valid JSON"),
        ('[{"body": "x"},\n]', "line 1: not valid JSON"),
        ('[{"path": "a", "line": NaN, "body": "x"}]', "got `float` in `line`"),
        ("[" * 100_000, "too deep"),
        (CLEAN.encode("latin-1"), "line 6: the text is neither UTF-8"),
        ('[{"body": "x"},\n3]', "line 2, item 2: it is not an object"),
        ('[{"path": "a", "line": "ten", "body": "x"}]', "item 1: Expected `int | null`"),
        ('[{"path": "a", "lines": [1, 2], "body": "x"}]', "did you mean `line`?"),
        ('[{"where": "a", "body": "x"}]', "it has no `path`"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_name_the_file_and_the_place(repo, data, cause):
    done = repo.write("in.json", data).run("git", "review", "comment", "--batch", "in.json")
    assert (done.returncode, repo.tip()) == (1, None)
    assert done.stderr.startswith("error: in.json")
    assert cause in done.stderr


def test_an_unknown_outcome_is_refused(repo, fails):
    repo.write("in.json", '[{"thread": "t_1", "status": "done"}]')
    with fails("bad_batch"):
        read_replies(str(repo.path / "in.json"), False)


def test_an_item_that_cannot_be_written_is_named_by_its_line(repo):
    repo.write("in.json", '[{"body": "Fine."},\n\n{"path": "README.md", "line": 9, "body": "?"}]')
    done = repo.run("git", "review", "comment", "--batch", "in.json")
    assert done.stderr.startswith("error: in.json, line 3, item 2: line 9 is past the end")
    assert repo.tip() is None

import json

import pytest

from gitreview.inputs.batches import read_comments, read_replies
from gitreview.inputs.text import read_text
from gitreview.model.requests import NewComment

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


ITEM = {"path": "a.py", "line": 1, "body": "x"}
ANSWER = {"thread": "t_1", "body": "x"}


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "in.json").write_text(data if isinstance(data, str) else json.dumps(data))
        return str(tmp_path / "in.json")

    return save


@pytest.mark.parametrize(
    "wish",
    [
        {"private": True},
        {"Private": "yes"},
        {"isPrivate": 1},
        {"privat": True},
        {"visibility": "private"},
        {"internal": True},
        {"confidential": True},
        {"local_only": True},
        {"public": False},
        {"publish": "no"},
        {"state": "draft"},
    ],
    ids=str,
)
def test_a_wish_for_privacy_is_not_ignored(saved, fails, wish):
    for read, item in ((read_comments, ITEM), (read_replies, ANSWER)):
        with fails("bad_batch") as caught:
            read(saved([item, item | wish]), False)
        assert f"item 2: `{next(iter(wish))}` asks for fewer readers" in caught.value.message


@pytest.mark.parametrize(
    ("wish", "target", "advice"),
    [
        ({"side": "LEFT"}, (), "--old"),
        ({"side": "old"}, (), "--old"),
        ({"side": "RIGHT"}, (None, "old"), "--old"),
        ({"start_side": "LEFT"}, (), "--old"),
        ({"old": True}, (), "--old"),
        ({"rev": "HEAD~1"}, (), "--rev"),
        ({"commit_id": "abc1234"}, ("abc1235",), "--rev"),
        ({"review": "audit"}, (), "--review"),
        ({"in_reply_to": 7}, (), "reply --batch"),
        ({"line": None, "position": 4}, (), "did you mean `line`"),
        ({"end": 4}, (), "did you mean `end_line`"),
    ],
    ids=str,
)
def test_a_wish_for_another_place_is_not_ignored(saved, fails, wish, target, advice):
    with fails("bad_batch") as caught:
        read_comments(saved([ITEM | wish]), False, *target)
    assert advice in caught.value.message


@pytest.mark.parametrize(
    ("extra", "target"),
    [
        ({"private": False, "side": "RIGHT", "old": False, "rev": None}, ()),
        ({"visibility": "public", "side": "new", "position": 4, "internal_id": 9}, ()),
        ({"side": "LEFT", "commit_id": "abc1234def"}, ("abc1234", "old")),
    ],
    ids=str,
)
def test_a_key_that_says_nothing_new_passes(saved, extra, target):
    assert read_comments(saved([ITEM | extra]), False, *target) == [
        NewComment(path="a.py", lines=(1, 1), body="x")
    ]


def test_the_old_side_is_taken_with_its_flag(repo):
    batch = json.dumps([{"path": "README.md", "line": 1, "body": "x", "side": "LEFT"}])
    (thread,) = repo.json("comment", "--batch", "-", "--old", stdin=batch)["threads"]
    assert thread["side"] == "old"


@pytest.mark.parametrize(
    "head",
    [
        f"Checking... {json.dumps(ITEM)}",
        f"\x1b[32m{json.dumps(ITEM)}",
        f"Checking... {json.dumps(ITEM, indent=2)}",
        f"Checking... [{json.dumps(ITEM)},",
        str(ITEM),
        '{path: "a.py", body: "x"}',
        'Checking... {"path": "a.py", "li',
        'dy": "x"}',
    ],
)
def test_an_item_is_never_taken_for_a_log_line(saved, fails, head):
    with fails("bad_json") as caught:
        read_comments(saved(f"{head}\n{json.dumps(ITEM)}\n"), False)
    assert "this looks like data" in caught.value.message


def test_a_log_line_may_hold_other_json(saved, fails):
    log = 'INFO {"path": "src", "thread": "main", "status": 200}\n'
    assert len(read_comments(saved(log + json.dumps(ITEM)), False)) == 1
    assert len(read_replies(saved(log + json.dumps(ANSWER)), False)) == 1
    with fails("bad_json"):
        read_replies(saved(f'> {{"id": "t_2", "status": "skipped"}}\n{json.dumps(ANSWER)}'), False)


@pytest.mark.parametrize("end", ["\r", "\r\n", "\r\r\n"])
def test_a_text_file_with_any_line_end(tmp_path, end):
    (tmp_path / "text").write_bytes(f"a{end}{end}b".encode())
    assert read_text(str(tmp_path / "text")) == "a\n\nb"

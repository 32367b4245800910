"""The hand-off files, as people, agents and shells save them."""

import json

import pytest

from gitreview.compat import handoff, pending, pulls
from gitreview.compat.posting import Entry
from gitreview.model.errors import InvalidInput

ITEM = {"status": "not_addressed", "reply": "Später.", "path": "lib/cart.py", "line": 12}
DOCUMENT = {"metadata": {"owner": "octo", "repo": "shop", "pr_number": 7}, "human": [ITEM]}
CLEAN = json.dumps(DOCUMENT, indent=2, ensure_ascii=False)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "in.json").write_bytes(data.encode() if isinstance(data, str) else data)
        return str(tmp_path / "in.json")

    return save


def read(source):
    document, metadata = handoff.read(source)
    items = handoff.entries(document, "human")
    return metadata.url, [handoff.convert(item, "human[0]", Entry) for item in items]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\n\n"),
        f'Fetching...\n{{"level": "info"}}\n[WARN] slow\n{CLEAN}\nSaved 1 item.\n',
        CLEAN.replace("12", '" 12"').replace("7", '"7"'),
        CLEAN.replace("lib/cart", ".\\\\lib\\\\cart"),
        CLEAN.replace("not_addressed", "Not Addressed"),
        CLEAN.replace('"status"', '"Status"').replace("pr_number", "prNumber"),
        CLEAN.replace("human", "Human").replace("metadata", "Metadata"),
        CLEAN.replace('"line"', '"reply": null, "comment_id": "", "line"'),
        json.dumps(DOCUMENT | {"human": ITEM}),
    ],
    ids=range(12),
)
def test_the_result_is_a_clean_files(saved, data):
    assert read(saved(data)) == ("https://github.com/octo/shop/pull/7", [Entry(**ITEM)])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN[:-12], "line 12: not valid JSON (the file ends too soon)"),
        (CLEAN.replace("12", '"twelve"'), "line 12: human[0]: Expected `int | null`"),
        ("log\n" + CLEAN.replace("not_addressed", "done"), "line 9: human[0]: 'done' is no"),
        (CLEAN.replace("7", "[]"), "line 5: metadata: Expected `int`"),
        (CLEAN.replace('"line"', '"Status": "skipped", "line"'), "gives `status` twice"),
        (CLEAN.replace('"human": [', '"human": [\n1,'), "line 8: `human` must be an array"),
        (f"{CLEAN}\n{CLEAN}", "line 16: it must hold one JSON object"),
        ("\n[]", "line 2: it must hold one JSON object"),
    ],
    ids=range(8),
)
def test_an_error_names_the_file_the_line_and_the_cause(saved, data, cause):
    with pytest.raises(InvalidInput) as caught:
        read(source := saved(data))
    assert caught.value.message.startswith(f"{source}, line ")
    assert cause in caught.value.message


def test_inline_comments(saved, fails):
    text = 'Reviewing\r\n[{"Path": "lib\\\\cart.py", "line": "12", "body": "a\r\nb"}]'
    assert pulls.read_inline(saved(text.encode("utf-16"))) == [
        pulls.InlineComment("lib/cart.py", 12, "a\nb")
    ]
    with fails("bad_handoff") as caught:
        pulls.read_inline(saved('[\n{"path": "a", "line": 1, "body": "x"},\n{"path": "a"}]'))
    assert "line 3: item 2: Object missing required field `line`" in caught.value.message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"comments": [{"id": 1, "status": "Acepted"}]}, "line 8: comments[0]: 'acepted' is no"),
        ({"metadata": DOCUMENT["metadata"] | {"submit_action": "ok"}}, "line 6: 'ok' is no"),
    ],
)
def test_a_slip_in_a_pending_review_is_refused(saved, fails, change, cause):
    text = json.dumps({"metadata": DOCUMENT["metadata"]} | change, indent=2)
    with fails("bad_handoff") as caught:
        pending.update(saved(text), False, print)
    assert cause in caught.value.message

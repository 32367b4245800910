"""`db stats`, `patterns`, `dismissed`, `find-similar`, `query`, `search` and `report`."""

import json
import re
import shutil
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitreview.analytics.similarity import THRESHOLD, LikenessIndex, similarity, words
from gitreview.display.words import at_most

from old_database import DATABASE, finding, old_pass, rows
from sandbox import Repo

SHOP = ("--owner", "OCTO", "--repo", "shop")
HINTS = "Add type hints to this public function"


@pytest.fixture
def history(repo):
    first = [
        finding(1, HINTS),
        finding(2, "Never use drop --force here", "addressed", reply="Gone.", line=3),
        finding(3, "Rename it", "not_addressed", source="human", author=None, reply="Later."),
        finding(4, "**Nit**\n\nSpacing", "addressed", type="nitpick_comment", path="a.py"),
    ]
    old_pass(repo.path / DATABASE, first)
    old_pass(repo.path / DATABASE, first, at="2026-01-06T10:00:00")
    again = [finding(5, f"{HINTS} too", line=20), finding(6, HINTS, path="other.py")]
    old_pass(repo.path / DATABASE, again, pr=2, at="2026-02-01T10:00:00")
    old_pass(repo.path / DATABASE, [finding(7, "Elsewhere", "pending")], repository="octo/other")
    return repo


def error(repo, *args, **options):
    done = repo.run("git", "review", "db", *args, "--json", **options)
    assert (done.returncode, done.stdout) == (1, "")
    return json.loads(done.stderr)["error"]


def test_stats_has_the_old_shapes(history):
    counts = {"total": 6, "addressed": 2, "not_addressed": 0, "skipped": 3}
    human = {"total": 1, "addressed": 0, "not_addressed": 1, "skipped": 0}
    assert history.json("db", "stats", "--by-source") == [
        {"source": "coderabbit", **counts, "addressed_rate": "33.3%"},
        {"source": "human", **human, "addressed_rate": "0.0%"},
    ]
    assert history.json("db", "stats", "--by-reviewer") == [
        {"author": "coderabbitai", **counts},
        {"author": "unknown", **human},
    ]
    assert error(history, "stats", "--by-source", "--by-reviewer")["code"] == "bad_options"


def test_patterns_groups_like_findings_of_one_file(history):
    assert history.json("db", "patterns") == [
        {"path": "lib/cart.py", "body_sample": HINTS, "occurrences": 2, "reason": "By design."}
    ]
    assert history.review("db", "patterns", "--min", "3") == "(no results)"


def test_dismissed_lists_by_path_and_line(history):
    found = history.json("db", "dismissed", *SHOP)
    assert [row["comment_id"] for row in found] == [4, 1, 3, 5, 6]
    assert found[1] == {
        "path": "lib/cart.py",
        "line": 12,
        "body": HINTS,
        "status": "skipped",
        "reply": "By design.",
        "skip_reason": "By design.",
        "author": "coderabbitai",
        "type": None,
        "comment_id": 1,
    }


def test_local_threads_belong_to_the_repository_that_a_remote_names(repo):
    repo.git("remote", "add", "origin", "git@github.com:octo/shop.git")
    repo.agent.skip(repo.api.comment("lib/cart.py", lines=12, body=HINTS).id, "Untyped on purpose.")
    [row] = repo.json("db", "dismissed", *SHOP)
    assert (row["author"], row["reply"]) == ("Ada", "Untyped on purpose.")
    assert repo.json("db", "dismissed", "--owner", "octo", "--repo", "hop") == []


def test_find_similar(history):
    def ask(body, *options):
        question = json.dumps({"path": "lib\\cart.py", "body": body})
        return history.json("db", "find-similar", *SHOP, *options, stdin=question)

    assert ask("add type hints to this function") == {
        "path": "lib/cart.py",
        "line": 12,
        "body": HINTS,
        "status": "skipped",
        "reply": "By design.",
        "author": "coderabbitai",
        "similarity": 6 / 7,
    }
    assert ask("Add hints") is None
    assert ask("Add hints", "--threshold", "0.2")["similarity"] == 2 / 7
    assert ask("Never use drop --force here") is None
    for bad in ("[]", '[{"path": "a", "body": "b"}]', '{"path": "a"}', "{", ""):
        assert "standard input" in error(history, "find-similar", *SHOP, stdin=bad)["message"]
    refusal = error(history, "find-similar", *SHOP, "--threshold", "2", stdin="{}")
    assert refusal["code"] == "bad_threshold"


def test_a_named_file_answers_alike_outside_any_repository(history, tmp_path):
    outside = Repo(tmp_path / "outside")
    outside.path.mkdir()
    shutil.copy(history.path / DATABASE, outside.path / "old #1?.db")
    before = (outside.path / "old #1?.db").read_bytes()
    for command in (["stats"], ["patterns"], ["dismissed", *SHOP], ["search", "hints"]):
        named = outside.json("db", *command, "--db-path", "old #1?.db")
        assert named == history.json("db", *command)
    assert (outside.path / "old #1?.db").read_bytes() == before
    assert outside.json("db", "stats", "--db-path", "none.db") == []
    assert not (outside.path / "none.db").exists()


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT DISTINCT line FROM comments WHERE body LIKE '%drop --force%';", [{"line": 3}]),
        ('/* note */ select 1 AS "update", 2 AS "update"', [{"update": 1, "update:2": 2}]),
        ("WITH RECURSIVE n(i) AS (VALUES (1)) SELECT i, x'00ff' b FROM n", [{"i": 1, "b": "00ff"}]),
        ("SELECT count(*) n FROM search WHERE search MATCH 'hint'", [{"n": 3}]),
        ("SELECT name FROM pragma_table_info('reviews') LIMIT 1", [{"name": "id"}]),
        ("SELECT value FROM json_tree('7')", [{"value": 7}]),
    ],
)
def test_a_query_may_say_anything_that_reads(history, sql, expected):
    assert history.json("db", "query", sql) == expected


def test_no_query_writes(history):
    history.review("db", "sync")
    before = (history.path / DATABASE).read_bytes()
    for sql in (
        "DELETE FROM comments",
        "WITH x AS (SELECT 1) DELETE FROM comments",
        "INSERT INTO comments SELECT * FROM comments RETURNING id",
        "UPDATE sqlite_master SET sql = ''",
        "DROP TABLE comments",
        "CREATE TEMP TABLE t AS SELECT 1",
        "SELECT 1; DELETE FROM comments",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "PRAGMA table_info(comments)",
        "PRAGMA query_only = OFF",
        "SELECT load_extension('x')",
        "",
    ):
        assert error(history, "query", sql)["code"] in ("read_only", "bad_query"), sql
    assert (history.path / DATABASE).read_bytes() == before
    assert not (history.path / "made.db").exists()


def test_a_query_that_fails_or_never_ends_is_an_error(history):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    assert "no such column: nope" in error(history, "query", "SELECT nope FROM comments")["message"]
    slow = error(history, "query", endless.format("count(*)"), "--timeout", "0.2")
    assert slow["code"] == "query_too_slow"
    assert error(history, "query", endless.format("zeroblob(99999)"))["code"] == "too_large"


def test_a_table_is_cut_and_safe(repo):
    repo.api.comment(body="\x1b[2Jwiped\nsecond line " + "x" * 80)
    header, _, row = repo.review("db", "query", "SELECT body, 1 n FROM findings").splitlines()
    assert header.split() == ["body", "|", "n"]
    assert row.startswith("\\x1b[2Jwiped second line x")
    assert row.endswith("... | 1")
    assert len(row) == 64


def test_search_takes_words_phrases_and_any_script(history):
    thread = history.api.comment("lib/cart.py", lines=12, body="Dividing by an empty list crashes.")
    history.agent.skip(thread.id, "Callers check: see foo-bar(x).")
    history.api.comment(body="这里缺少错误处理，Проверьте Файл, café")

    def found(*text):
        hits = json.loads(history.review("db", "search", "--json", "--", *text))["results"]
        return [hit["body"][:8] for hit in hits]

    assert found("crash", "divide") == found("foo-bar(x)") == found("calle*") == ["Dividing"]
    assert found('"empty list"') == ["Dividing"]
    assert found('"list empty"') == found("NOT", 'a"b', "body:") == []
    assert found("错误") == found("файл") == found("cafe") == ["这里缺少错误处理"]
    assert found("--force") == ["Never us"]
    assert error(history, "search", "*")["code"] == "bad_search"
    text = history.review("db", "search", "callers")
    assert f"{thread.id} · lib/cart.py:12 · main · Ada · skipped" in text
    assert "这里缺少错误处理" in history.review("db", "search", "错误")


def test_the_report(history):
    review = history.api.start("timed").id
    for n, day in enumerate((15, 17, 30)):
        ids = {"thread": f"t_{n}", "ts": "2026-06-15T10:00:00.000Z"}
        history.plant_event("add_thread", review, **ids, comment=f"c_{n}", body="Slow.")
        history.plant_event("resolve", review, **ids | {"ts": f"2026-06-{day}T10:30:00.000Z"})
    report = history.json("db", "report")
    assert report["overall"] == {
        "name": "all",
        "total": 10,
        "addressed": 2,
        "dismissed": 4,
        "resolved": 3,
        "pending": 1,
    }
    timing = report["timeToResolve"]
    assert (timing["medianSeconds"], timing["p90Seconds"]) == (174_600, 1_297_800)
    assert [span["findings"] for span in timing["spans"]] == [1, 0, 1, 1, 0]
    assert report["files"][0] == {"file": "lib/cart.py", "findings": 5, "comments": 9}
    text = history.review("db", "report")
    assert re.search(r"coderabbit +█+░+ +33%  2 of 6, 3 dismissed", text)
    assert f"2 times in lib/cart.py: {HINTS}" in text


def test_the_page_stands_alone_and_keeps_text_as_text(repo):
    attack = '</td><script>alert(1)</script><b onclick="x()"> and four more words'
    items = [finding(n, attack, path=attack, author=attack, skip_reason=attack) for n in (1, 2)]
    old_pass(repo.path / DATABASE, items)
    repo.review("db", "report", "--html", "page.html")
    page = repo.read("page.html")
    assert page.rstrip() == repo.review("db", "report", "--html")
    assert page.count("&lt;script&gt;alert(1)") == 5
    assert not re.search(r"<script|<b on|\b(src|href)=|url\(|@import", page)
    assert "<svg" in page
    assert "<title>Review history of ada</title>" in page
    assert date.fromisoformat(re.search(r"As of ([\d-]+)", page)[1]) <= date.today()


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(59, "under a minute"), (60, "at most 1 minute"), (5400, "at most 2 hours")],
)
def test_an_upper_limit_is_rounded_up(seconds, said):
    assert at_most(seconds) == said


def test_an_empty_history_reports_nothing(repo):
    assert repo.review("db", "report") == "The history has no findings yet."
    assert "None yet." in repo.review("db", "report", "--html")
    assert repo.json("db", "stats") == rows(repo, "SELECT * FROM comments") == []


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("这里缺少错误处理，请添加检查", "这里缺少错误处理，请添加检查。", True),
        ("这里缺少错误处理", "变量名称不够清晰", False),
        ("Переименуйте переменную user_id", "Здесь возможна утечка user_id", False),
        ("ПРОВЕРЬТЕ пустой список", "проверьте пустой список!", True),
        ("यहाँ त्रुटि जाँच जोड़ें", "यहाँ त्रुटि जाँच जोड़ें।", True),
        (
            "Leak.<details>a b c d e f g h</details>",
            "Typo.<details>a b c d e f g h</details>",
            False,
        ),
        (
            "_⚠️ Potential issue_ | _🟠 Major_\n\nLeak",
            "_⚠️ Potential issue_ | _🟠 Major_\nTypo",
            False,
        ),
        (
            "Round it.\n```py\na b c d e f g h\n```",
            "It crashes.\n```py\na b c d e f g h\n```",
            False,
        ),
        ("", "", False),
    ],
)
def test_likeness(one, other, is_alike):
    assert (similarity(words(one), words(other)) >= THRESHOLD) == is_alike


TEXTS = st.lists(st.frozensets(st.sampled_from("abcdefghijkl"), min_size=1), max_size=12)


@given(TEXTS, TEXTS)
def test_the_sieve_misses_nothing(members, texts):
    index = LikenessIndex(texts)
    for member in members:
        index.add(member)
    for text in texts:
        scores = enumerate(similarity(member, text) for member in members)
        assert list(index.matches(text)) == [pair for pair in scores if pair[1] >= THRESHOLD]

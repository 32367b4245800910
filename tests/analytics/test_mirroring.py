"""The database follows the notes, keeps the old tool's rows, and stays out of the way."""

import json
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gitreview.model import events

from old_database import DATABASE, SCHEMA, finding, old_file, old_pass, rows
from tangle import ADA, tangle, write

TABLES = ("review_info", "threads", "thread_comments")


def totals(repo):
    return {row["source"]: row["total"] for row in repo.json("db", "stats")}


def derived(repo):
    found = [sorted(rows(repo, f"SELECT * FROM {table}"), key=repr) for table in TABLES]
    return found, sorted((row[1:] for row in rows(repo, "SELECT * FROM findings")), key=repr)


def test_one_database_for_all_worktrees_and_none_in_status(repo):
    repo.write(".gitignore", "!.claude/**\n").commit()
    other = repo.worktree("other")
    other.api.comment("lib/cart.py", lines=12, body="Empty?")
    assert other.json("db", "sync", cwd="lib")["path"] == str(repo.path / DATABASE)
    assert not (other.path / ".claude").exists()
    assert stat.S_IMODE((repo.path / ".claude/data").stat().st_mode) == 0o700
    assert repo.git("status", "--porcelain", "-uall") == ""
    assert totals(repo) == {"human": 1}


def test_a_projects_own_ignore_file_is_left_alone(repo):
    repo.write(".claude/data/.gitignore", "cache\n").commit()
    repo.review("db", "sync")
    assert repo.git("status", "--porcelain", "-uall") == ""


@pytest.mark.parametrize("kind", ["tracked", "link", "file"])
def test_a_place_that_is_not_ours_is_not_written(repo, tmp_path, kind):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    if kind == "tracked":
        old_pass(repo.path / DATABASE, [finding(1, "Old.")])
    elif kind == "link":
        (repo.path / ".claude").symlink_to(elsewhere)
    else:
        repo.write(".claude", "a file")
    repo.commit()
    repo.api.comment(body="New.")
    assert repo.json("db", "sync")["path"] == str(repo.path / ".git/review/reviews.db")
    assert totals(repo) == {"human": 1} | ({"coderabbit": 1} if kind == "tracked" else {})
    assert repo.git("status", "--porcelain", "-uall") == ""
    assert list(elsewhere.iterdir()) == []


def test_a_bare_repository_has_a_history_too(repo, origin):
    repo.api.comment(body="Shared.")
    repo.api.push()
    assert totals(origin) == {"human": 1}


def test_the_old_tables_are_exactly_the_old_ones(repo):
    def shape(db):
        names = "SELECT name FROM sqlite_master WHERE tbl_name IN ('reviews', 'comments')"
        return {
            name: [db.execute(f"PRAGMA {what}({name})").fetchall() for what in pragmas]
            for (name,) in db.execute(names).fetchall()
        }

    pragmas = ("table_info", "index_info", "foreign_key_list")
    repo.review("db", "sync")
    with closing(sqlite3.connect(":memory:")) as old:
        old.executescript(SCHEMA % ", type TEXT")
        with closing(sqlite3.connect(repo.path / DATABASE)) as ours:
            assert shape(ours) == shape(old)


def test_private_text_is_nowhere_in_the_file(repo):
    repo.write(".gitignore", ".env\n").write(".env", "KEY=1\n")
    shared = repo.api.comment("lib/cart.py", lines=12, body="Public.")
    repo.api.reply(shared.id, "hush draft reply", draft=True)
    repo.api.comment("lib/cart.py", lines=3, body="hush draft", draft=True)
    repo.api.comment(".env", lines=1, body="hush ignored")
    repo.api.start("hush-review", private=True)
    repo.api.comment(body="hush private")
    assert totals(repo) == {"human": 1}
    assert b"hush" not in (repo.path / DATABASE).read_bytes()
    repo.api.switch("main")
    repo.api.submit()
    assert totals(repo) == {"human": 2}


def test_catching_up_step_by_step_equals_a_rebuild(repo, tmp_path):
    api, threads = repo.api, []
    steps = [
        lambda: threads.extend(
            api.comment("lib/cart.py", lines=n, body=f"N{n}") for n in (1, 3, 6)
        ),
        lambda: repo.agent.skip(threads[0].id, "On purpose."),
        lambda: api.edit(threads[1].comments[0].id, "Reworded."),
        lambda: repo.agent.address(threads[1].id),
        lambda: api.resolve(addressed=True),
        lambda: api.delete(threads[2].id),
        lambda: api.rename_review(None, "first"),
        lambda: repo.review("reviews", "store", old_file(tmp_path / "f", [finding(1, "Old.")])),
        lambda: api.reopen(threads[0].id, "No."),
        lambda: (api.start("second"), api.comment(body="Gone."), api.close_review()),
        lambda: api.delete_review("second"),
    ]
    for step in steps:
        step()
        repo.review("db", "sync")
    stepwise = derived(repo)
    repo.review("db", "rebuild")
    assert derived(repo) == stepwise
    assert rows(repo, "SELECT name, state FROM review_info") == [("first", "open")]
    assert rows(repo, "SELECT body, status FROM findings ORDER BY body") == [
        ("N1", "pending"),
        ("Old.", "skipped"),
        ("Reworded.", "addressed"),
    ]


def test_a_rebuild_equals_catching_up_where_reviews_share_threads(repo):
    made = tangle(5, 120)
    write(repo, made[:1])
    repo.review("db", "sync")
    write(repo, made[1:-20], made[-20:])
    repo.review("db", "sync")
    caught_up = derived(repo)
    repo.review("db", "rebuild")
    assert derived(repo) == caught_up
    assert len(caught_up[1]) > 300


def event(kind, review, clock, **fields):
    stamp = {"v": 1, "ts": "2026-06-15T10:00:00.000Z", "author": ADA}
    return kind(**stamp, review=review, clock=clock, **fields)


def thread(id):
    return event(events.AddThread, "r_1", 2, thread=id, comment=f"c_{id}", body="Why?")


CLOSED, DELETED = (event(kind, "r_1", 3) for kind in (events.CloseReview, events.DeleteReview))
RESOLVED = event(events.Resolve, "r_1", 3, thread="t_1")
LATE_NEWS = {
    "the thread that held it open leaves": (
        [CLOSED],
        event(events.Transfer, "r_2", 4, thread="t_1"),
    ),
    "it is deleted elsewhere": (
        [CLOSED],
        event(events.Delete, "r_2", 4, thread="t_1", comment="c_t_1"),
    ),
    "a new thread brings it back": ([RESOLVED, DELETED], thread("t_2")),
    "it is reopened": ([RESOLVED, DELETED], event(events.ReopenReview, "r_1", 4)),
}


@pytest.mark.parametrize("case", LATE_NEWS)
def test_a_review_that_ended_follows_late_news_as_a_rebuild_would(repo, case):
    earlier, late = LATE_NEWS[case]
    pull = events.Pull("github.com", "acme/shop", 7)
    starts = [event(events.StartReview, id, 1, name=id, pull=pull) for id in ("r_1", "r_2")]
    for batch in ([*starts, thread("t_1"), *earlier], [late]):
        write(repo, batch)
        repo.review("db", "sync")
    caught_up = derived(repo)
    repo.review("db", "rebuild")
    assert caught_up == derived(repo)


def test_catching_up_leaves_other_rows_alone(repo):
    first, second = (repo.api.comment(body=body) for body in ("One.", "Two."))
    repo.review("db", "sync")
    with closing(sqlite3.connect(repo.path / DATABASE)) as db, db:
        db.execute("UPDATE threads SET url = 'marked'")
    repo.api.reply(second.id, "More.")
    repo.review("db", "sync")
    assert rows(repo, "SELECT id FROM threads WHERE url = 'marked'") == [(first.id,)]


def test_close_catches_up(repo):
    repo.api.comment(body="Last.")
    repo.review("close")
    assert rows(repo, "SELECT name, state FROM review_info") == [("main", "closed")]


def test_old_rows_count_and_outlive_a_rebuild(repo):
    file = repo.path / DATABASE
    old_pass(file, [finding(1, "One."), finding(2, "Two.", "addressed")], typed=False)
    before = rows(repo, "SELECT * FROM comments")
    repo.api.comment(body="Local.")
    assert totals(repo) == {"coderabbit": 2, "human": 1}
    old_pass(file, [finding(3, "The old tool is still in use.")], pr=2)
    assert totals(repo) == {"coderabbit": 3, "human": 1}
    repo.review("db", "rebuild")
    assert rows(repo, "SELECT * FROM comments")[:2] == [(*row, None) for row in before]
    assert totals(repo) == {"coderabbit": 3, "human": 1}


def test_old_rows_of_any_type_are_read(repo):
    odd = finding("7", b"caf\xe9", line="twelve", author=None, status=" Skipped", path=5)
    old_pass(repo.path / DATABASE, [odd, {"source": "human"}], pr="x")
    with closing(sqlite3.connect(repo.path / DATABASE)) as db, db:
        db.execute("INSERT INTO comments (review_id, source, body) VALUES (99, 'qodo', 'Orphan')")
    assert totals(repo) == {"coderabbit": 1, "human": 1, "qodo": 1}
    assert repo.json("import", "reviews-db")["comments"] == 3
    assert totals(repo) == {"coderabbit": 1, "human": 1, "qodo": 1}


def test_import_moves_old_rows_into_the_notes_once(repo, origin, bob):
    old_pass(repo.path / DATABASE, [finding(1, "One."), finding(2, "Two.", "addressed")])
    old_pass(repo.path / DATABASE, [], pr=2)
    old_pass(repo.worktree("other").path / DATABASE, [finding(3, "Three.")], pr=3)
    assert repo.json("import", "reviews-db", "--dry-run")["comments"] == 3
    assert repo.tip() is None
    assert repo.json("import", "reviews-db")["repositories"] == {"octo/shop": 3}
    tip = repo.tip()
    assert repo.json("import", "reviews-db")["alreadyImported"] == 3
    assert repo.tip() == tip
    repo.api.push()
    bob.api.fetch()
    everything = (
        "SELECT pr_number, body, status FROM reviews r LEFT JOIN comments ON review_id = r.id"
    )
    for clone in (repo, bob):
        for command in ("sync", "rebuild"):
            clone.review("db", command)
            assert sorted(rows(clone, everything)) == [
                (1, "One.", "skipped"),
                (1, "Two.", "addressed"),
                (2, None, None),
                (3, "Three.", "skipped"),
            ]
    assert bob.json("import", "reviews-db")["passes"] == 0
    assert bob.json("reviews") == {"reviews": []}
    assert bob.json("doctor")["unknown"] == 0


def test_import_can_leave_out_another_repositorys_rows(repo, tmp_path):
    file = tmp_path / "old.db"
    old_pass(file, [finding(1, "Ours.")])
    old_pass(file, [finding(2, "hush")], repository="octo/secret")
    before = file.read_bytes()
    repo.review("import", "reviews-db", str(file), "--repo", "Octo/Shop")
    assert "Ours." in repo.every_object()
    assert "hush" not in repo.every_object()
    assert file.read_bytes() == before


@pytest.mark.parametrize("content", [None, b"not a database " * 100])
def test_import_of_no_database_says_so(repo, content):
    if content:
        repo.write("old.db", content)
    done = repo.run("git", "review", "import", "reviews-db", "old.db")
    assert done.returncode == 1
    assert "old.db" in done.stderr
    assert repo.tip() is None


def test_store_records_mirrors_and_deletes(repo, origin, bob, tmp_path):
    items = [
        finding(1, "One.", source="human", author="bob", replies=[], priority="HIGH"),
        finding(2, "Two.", "pending", type="nitpick_comment", thread_id=None, reply=None),
    ]
    file = old_file(tmp_path / "pr-1-reviews.json", items)
    done = repo.run("git", "review", "reviews", "store", file)
    assert (done.returncode, done.stdout) == (0, "")
    assert not (tmp_path / "pr-1-reviews.json").exists()
    head = repo.git("rev-parse", "HEAD")
    assert rows(repo, "SELECT pr_number, owner, commit_sha FROM reviews") == [(1, "octo", head)]
    columns = "SELECT source, comment_id, priority, status, reply, skip_reason, type FROM comments"
    assert rows(repo, columns) == [
        ("human", 1, "HIGH", "skipped", None, "By design.", None),
        ("coderabbit", 2, None, "pending", None, None, "nitpick_comment"),
    ]
    repo.api.push()
    bob.api.fetch()
    assert bob.json("db", "stats") == repo.json("db", "stats")
    assert rows(bob, columns) == rows(repo, columns)


def test_an_old_auto_skip_does_not_undo_the_decision_that_it_repeats(repo):
    old_pass(repo.path / DATABASE, [finding(1, "Nit", "addressed", type="nitpick_comment")])
    again = finding(1, "Nit", type="nitpick_comment", reply="Auto-skipped (addressed): Done")
    old_pass(repo.path / DATABASE, [again], at="2026-02-01T10:00:00")
    assert repo.json("db", "stats")[0]["addressed_rate"] == "100.0%"


def test_storing_each_cycle_appends_rows_and_counts_once(repo, tmp_path):
    for status in ("pending", "skipped", "addressed", "pending"):
        items = [finding(1, "One.", status), finding(1, "One.", status, thread_id=None)]
        repo.review("reviews", "store", old_file(tmp_path / "f", items, repository="Octo/Shop"))
    assert rows(repo, "SELECT count(*) FROM comments") == [(8,)]
    [row] = repo.json("db", "stats")
    assert (row["total"], row["addressed"], row["skipped"]) == (1, 1, 0)


@pytest.mark.parametrize("change", [{"status": "done"}, {"line": 2**70}, {"body": "x" * 2**20}])
def test_a_bad_file_is_kept_and_nothing_is_stored(repo, tmp_path, change):
    file = old_file(tmp_path / "f.json", [finding(1, "Fine."), finding(2, "Bad.") | change])
    done = repo.run("git", "review", "reviews", "store", file, "--json")
    assert json.loads(done.stderr)["error"]["code"] in ("bad_handoff", "too_large")
    assert (tmp_path / "f.json").exists()
    assert repo.tip() is None


def test_the_file_stays_if_the_database_cannot_be_written(repo, tmp_path):
    (repo.path / DATABASE).mkdir(parents=True)
    file = old_file(tmp_path / "f.json", [finding(1, "One.")])
    done = repo.run("git", "review", "reviews", "store", file)
    assert (done.returncode, "cannot update" in done.stderr) == (1, True)
    assert (tmp_path / "f.json").exists()
    assert totals(repo) == {"coderabbit": 1}


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_database_is_kept_aside_and_made_anew(repo, start):
    repo.api.comment(body="Kept.")
    repo.review("db", "sync")
    data = (repo.path / DATABASE).read_bytes()
    repo.write(DATABASE, data[:start] + b"\xff" * (len(data) - start))
    done = repo.run("git", "review", "db", "stats", "--json")
    assert json.loads(done.stdout)[0]["total"] == 1
    [aside] = (repo.path / ".claude/data").glob("reviews.db.damaged-*")
    assert str(aside) in done.stderr
    assert repo.git("status", "--porcelain", "-uall") == ""


def test_a_dropped_table_comes_back(repo, tmp_path):
    repo.review("reviews", "store", old_file(tmp_path / "f", [finding(1, "One.")]))
    for table in ("findings", "comments", "reviews"):
        rows(repo, f"DROP TABLE {table}")
        assert totals(repo) == {"coderabbit": 1}
        assert rows(repo, "SELECT count(*) FROM comments") == [(1,)]


def test_many_at_once_agree(repo):
    def work(number):
        repo.review("comment", "-m", f"Note {number}")
        return totals(repo)["human"]

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, range(8))) == 8
    assert rows(repo, "SELECT count(*) FROM thread_comments") == [(8,)]

"""What a thread records of its place, and what that settles in a clone without the old file."""

from hashlib import sha256

import pytest

from gitreview.anchor.origin import Source
from gitreview.anchor.outline import LANDMARK_LINES, Outline
from gitreview.model.events import Landmarks
from gitreview.store import queries
from gitreview.workflow.session import Session

from anchor_support import LANDMARKS, check, plain, pointed
from forked import succeed


def landmarks(text, ending=b"\n"):
    source = Source.from_bytes(plain(text).replace(b"\n", ending))
    return Outline(source).landmarks(pointed({"file": text})[1])


def function(name, first, last="return rows"):
    return f"""
def {name}(db, key):
    {first}
    db.connect()
    db.begin()
    rows = []
    for row in db.fetch(query, key):
        rows.append(decode(row))
    db.commit()
    db.close()
    rows.sort()
    {last}
"""


def marked(text):
    return text.replace("decode(row))", "decode(row)) «")


ORDERS = function("load_orders", "query = orders_of(key)")
REFUNDS = function("load_refunds", "query = refunds_since(key)", "return tuple(rows)")
OTHERS = "".join(f"\ndef step_{n}():\n    return {n}\n" for n in range(4))


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_the_stored_values(ending):
    text = """
        class Cart:
            def total(self):
                if self.items:
         «
                    return 0 «
                return  0;
    """.rstrip(" ")
    assert landmarks(text, ending) == Landmarks(2, 6, ("1123", "f849"))


@pytest.mark.parametrize(
    ("head", "name"),
    [
        ("async def load_rows(db):", "loadrows"),
        ("public static Map<String, Row> loadRows(Db db) {", "loadrows"),
        ("func (s *Store) LoadRows(db Db) error {", "loadrows"),
        ("export const loadRows = async (db) => {", "const loadrows"),
        ("services:", "services"),
        ('pin = ("482913"', "pin"),
        ("password: hunter2", "password"),
        ("void Store::loadRows(Db db) {", "loadrows"),
        ("größe(x) {", "größe"),
        ("for (row of rows(db)) {", None),
        ("/**", None),
    ],
)
def test_a_declaration_is_known_by_its_name(head, name):
    expected = (sha256(name.encode()).hexdigest()[:4],) if name else ()
    assert landmarks(f"{head}\n  body «\n").declarations == expected


def test_a_statement_before_a_blank_line_is_no_declaration():
    assert landmarks("login(482913)\n «\nx = 1\n").declarations == ()


def anchors_in(repo):
    with Session(repo.path).reading() as ctx:
        return [entry.event.anchor for entry in queries.of_kinds(ctx.store, "add_thread")]


def test_they_go_with_a_purged_line_that_the_thread_quoted(repo):
    repo.write("keys.yml", "hunter2hunter2hunter2:\n  owner: ada\n")
    leak = repo.api.comment("keys.yml", lines=1, body="A real key?")
    repo.api.comment("keys.yml", lines=2, body="Still?")
    succeed(repo, "purge", leak.id, "--yes")
    [anchor] = filter(None, anchors_in(repo))
    assert (anchor.before, anchor.landmarks) == ("[purged]", None)


def test_a_sister_that_comes_to_stand_nearer_does_not_take_the_thread(repo, origin, bob):
    """The commented file is never committed, so the other clone cannot have it."""
    repo.write("store.py", ORDERS + REFUNDS)
    repo.api.comment("store.py", lines=8, body="Decode lazily.")
    repo.api.push()
    bob.write("store.py", OTHERS + REFUNDS + ORDERS)
    bob.api.fetch()
    [thread] = bob.api.threads().threads
    assert (thread.anchor, thread.range.start_line) in [("moved", 32), ("outdated", 8)]


def test_a_very_long_file_gives_none(repo):
    repo.write("data.txt", "row\n" * (LANDMARK_LINES + 1))
    for path in ("data.txt", "README.md"):
        repo.api.comment(path, lines=1, body="Why?")
    assert [anchor.path for anchor in anchors_in(repo) if anchor.landmarks] == ["README.md"]


def test_a_renamed_function_keeps_its_thread():
    renamed = marked(ORDERS).replace("load_orders", "purchases").replace("begin()", "begin(key)")
    check(marked(ORDERS), renamed, "exact", LANDMARKS)

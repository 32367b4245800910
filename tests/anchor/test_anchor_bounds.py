"""Bad marks, limits on work, and the laws that hold for any input."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitreview.anchor import elsewhere, follower, likeness, origin
from gitreview.anchor.tracker import Tracker
from gitreview.anchor.types import Mark
from gitreview.model.events import Landmarks
from gitreview.model.text import Excerpt, split_lines

from anchor_support import BLOB, CLONES, EXCERPT, Memory, in_every_clone, numbered, text_of

LINES = numbered(40, "total_{} = price({})")
TEXT = text_of(LINES)
laws = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@in_every_clone
@pytest.mark.parametrize("lines", [(900, 901), (7, 2**31), (2**31, 2**31), (0, 0), (9, -3)])
def test_the_snapshot_wins_over_impossible_lines(lines, known):
    mark = Mark("f", lines, Excerpt(LINES[4]), "f", "old")
    assert Tracker(Memory({"f": TEXT}, {"f": TEXT}, known)).locate(mark)[:3] == (
        "moved",
        "f",
        (5, 5),
    )


def test_a_snapshot_that_is_nowhere_is_outdated_even_if_the_blob_is_unchanged():
    mark = Mark("f", (2, 2), Excerpt("launch(rocket)"), "f", "old")
    assert Tracker(Memory({"f": TEXT}, {"f": TEXT})).locate(mark).state == "outdated"


def test_a_false_digest_is_never_exact_and_ends_inside_the_file():
    mark = Mark("f", (5, 2**31), Excerpt(LINES[4], digest="0" * 32), "f", "old")
    assert Tracker(Memory({"f": TEXT}, {"f": TEXT})).locate(mark)[:3] == ("edited", "f", (5, 40))


def test_a_mark_with_only_a_snapshot():
    tracker = Tracker(Memory({}, {"f": TEXT}))
    assert tracker.locate(Mark("f", (5, 5), Excerpt(LINES[4]))) == ("exact", "f", (5, 5), False)


@in_every_clone
def test_a_confident_answer_touches_no_other_file(known):
    new = {"f": "import os\n" + TEXT.replace("price(20)", "cost(20)"), "g": TEXT}
    files = Memory({"f": TEXT}, new, known)
    tracker = Tracker(files)
    assert not any(tracker.locate(files.mark("f", n)).searched for n in range(1, 41))
    # Without the blob, the file itself is looked up once in the commit.
    assert (files.reads, files.history_calls) == ({"f": 1}, 0 if known == BLOB else 1)


def test_searched_is_reported_also_when_the_search_was_shared():
    files = Memory({"f": TEXT}, {"g": TEXT})
    tracker = Tracker(files)
    assert tracker.locate(files.mark("f", 3)).searched
    calls = files.history_calls
    assert tracker.locate(files.mark("f", 30)).searched
    assert (files.reads, files.history_calls) == ({"f": 1, "g": 1}, calls)


def test_a_file_pair_is_compared_once(monkeypatch):
    diffs, real = [], follower.Diff
    monkeypatch.setattr(follower, "Diff", lambda *a, **k: diffs.append(a) or real(*a, **k))
    files = Memory({"f": TEXT}, {"f": TEXT.replace("price", "cost")})
    tracker = Tracker(files)
    assert {tracker.locate(files.mark("f", n)).state for n in range(1, 41)} == {"edited"}
    assert len(diffs) == 1


def test_a_large_repository_is_read_in_part_and_likely_names_first():
    new = {f"pkg/module_{n}.py": f"x = {n}\n".encode() for n in range(3000)}
    files = Memory({"lib/cart.py": TEXT}, {**new, "src/shop/cart.py": TEXT}, EXCERPT)
    assert files.locate("lib/cart.py", 9)[:2] == ("moved", "src/shop/cart.py")
    assert len(files.reads) <= elsewhere.MAX_FILES + 1


def test_the_bytes_read_are_bounded():
    big = b"filler\n" * 150_000
    files = Memory({"f": TEXT}, {f"data{n}": big for n in range(100)}, EXCERPT)
    assert files.locate("f", 9).state == "outdated"
    assert (len(files.reads) - 2) * len(big) < elsewhere.MAX_BYTES


@in_every_clone
def test_a_huge_file_is_anchored_by_exact_text_only(known, monkeypatch):
    monkeypatch.setattr(origin, "FUZZY_BYTES", len(TEXT) - 1)
    new = "import os\n" + TEXT.replace("price(20)", "price(-20)")
    files = Memory({"f": TEXT}, {"f": new}, known)
    assert files.locate("f", 19)[:3] == ("moved", "f", (20, 20))
    assert files.locate("f", 20).state == "outdated"
    assert Memory({"f": TEXT}, {"g": new}, known).locate("f", 5)[:3] == ("moved", "g", (6, 6))


@in_every_clone
def test_comparisons_do_not_grow_with_a_repetitive_file(known, monkeypatch):
    counts, real = [], likeness.Passage.__init__

    def counting(*args):
        counts[-1] += 1
        real(*args)

    monkeypatch.setattr(likeness.Passage, "__init__", counting)
    for size in (500, 5000):
        counts.append(0)
        files = Memory({"f": "a = b\nc()\n" * size}, {"f": "a = d\nc()\n" * size}, known)
        files.locate("f", 501)
    assert counts[1] <= counts[0] < 500


def test_shifted_lines_need_no_fuzzy_matching():
    script = """if True:
        import sys
        from gitreview.model.text import excerpt
        from gitreview.anchor.tracker import Tracker
        from gitreview.anchor.types import Mark

        class Files:
            read = staticmethod(lambda path: b"new\\na\\nb\\nc\\n")
            blob = staticmethod(lambda blob: b"a\\nb\\nc\\n")
            size = pieces = read_at = changed_since = staticmethod(sys.exit)

        for blob in ("old", None):
            mark = Mark("f", (1, 1), excerpt(["a", "b", "c"], 1, 1), blob)
            assert Tracker(Files()).locate(mark).lines == (2, 2)
        assert "rapidfuzz" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


VOCABULARY = ["", "  ", "}", "{", "if a:", "  return a", "  b = f(a,", "c)", '"""', "x y z", "é;"]
some_lines = st.lists(st.sampled_from(VOCABULARY), max_size=12)
clones = st.sampled_from(CLONES)


def assert_sound(placement, mark, files):
    if placement.state == "outdated":
        assert (placement.path, placement.lines) == (mark.path, mark.lines)
        return
    lines, (start, end) = split_lines(files.new[placement.path]), placement.lines
    assert 1 <= start <= end <= len(lines)
    if not mark.excerpt.digest:
        same = "\n".join(lines[start - 1 : end]) == mark.excerpt.snapshot
        assert same == (placement.state != "edited")


@laws
@given(some_lines, some_lines, some_lines, clones)
def test_states_are_truthful_and_order_does_not_matter(old, new, other, known):
    trees = {"f": text_of(old).encode()}, {"f": text_of(new).encode(), "g": text_of(other).encode()}
    files = Memory(*trees, known)
    marks = [files.mark("f", n, min(len(old), n + n % 3)) for n in range(1, len(old) + 1)]
    forwards = list(map(Tracker(files).locate, marks))
    assert forwards == list(map(Tracker(files).locate, reversed(marks)))[::-1]
    for mark, placement in zip(marks, forwards, strict=True):
        assert_sound(placement, mark, files)


@laws
@given(some_lines, clones)
def test_nothing_moves_in_an_unchanged_file(lines, known):
    tree = {"f": text_of(lines).encode()}
    files = Memory(tree, tree, known)
    for n in range(1, len(lines) + 1):
        assert files.locate("f", n) == ("exact", "f", (n, n), False)


texts = some_lines.map("\n".join) | st.text(max_size=20)
numbers = st.integers(-1, 14) | st.just(2**31)
counts = st.integers(0, 14) | st.just(2**53)
excerpts = st.builds(Excerpt, texts, texts, texts, st.none() | st.just("0"))
landmarks = st.none() | st.builds(Landmarks, counts, counts, st.lists(texts).map(tuple))


@laws
@given(excerpts, landmarks, numbers, numbers, texts)
def test_no_mark_can_crash(stored, landmarks, start, end, text):
    files = Memory({"f": TEXT}, {"f": text.encode(), "g": stored.snapshot.encode()})
    mark = Mark("f", (start, end), stored, "f", "old", landmarks)
    assert_sound(Tracker(files).locate(mark), mark, files)

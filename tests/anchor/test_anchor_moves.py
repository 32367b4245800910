"""Code and files that went somewhere else, and copies that must not be taken for them."""

import pytest

from gitreview.anchor.tracker import Tracker
from gitreview.anchor.types import Mark
from gitreview.model.text import Excerpt

from anchor_support import (
    BLOB,
    COMMIT,
    EXCERPT,
    Memory,
    check,
    in_every_clone,
    numbered,
    plain,
    text_of,
)

PARSE = """\
def parse_header(raw):
    name, _, value = raw.partition(":")
    cleaned = value.strip().lower() «
    return name, cleaned
"""
COPY = PARSE.replace(" «", "")
RETRY = """\
def retry(action, attempts):
    for attempt in range(attempts):
        if action():
            return True
    return False
"""
CLOCK = "import time\n\ndef now():\n    return time.monotonic()\n"
with_a_past = pytest.mark.parametrize("known", [BLOB, COMMIT])


@in_every_clone
def test_moved_within_a_file(known):
    assert not check(PARSE + RETRY, RETRY + PARSE, "moved", known).searched


@in_every_clone
def test_a_line_moved_alone(known):
    line = "    connection.set_timeout(settings.read_timeout, retries=limit) «\n"
    body = text_of(numbered(10, "    step_{}()"))
    check(f"def run():\n{body}{line}", f"def run():\n{line}{body}", "moved", known)


@in_every_clone
def test_renamed(known):
    assert check({"a.py": PARSE}, {"lib/b.py": PARSE, "c.py": CLOCK}, "moved", known).searched


@in_every_clone
def test_renamed_and_fixed(known):
    fixed = PARSE.replace("value.strip().lower()", "normalise(value)")
    check({"a.py": PARSE + RETRY}, {"b.py": fixed + RETRY}, "edited", known)


@in_every_clone
def test_a_tiny_file_renamed(known):
    check({"a": "one\ntwo «\nthree\n"}, {"b": "one\ntwo «\nthree\n"}, "moved", known)
    check({"a": "x = 1 «\n"}, {"b": "x = 1 «\n"}, "moved", known)


@in_every_clone
@pytest.mark.parametrize(("method", "state"), [("lower", "moved"), ("casefold", "edited")])
def test_moved_to_another_file(method, state, known):
    old = {"a.py": RETRY + PARSE, "b.py": CLOCK}
    new = {"a.py": RETRY, "b.py": CLOCK + PARSE.replace("lower", method)}
    assert check(old, new, state, known).searched


@in_every_clone
def test_a_new_copy_does_not_draw_the_thread_away(known):
    check({"a.py": PARSE}, {"a.py": PARSE, "b.py": COPY}, "exact", known)


@in_every_clone
def test_two_equal_destinations_are_a_doubt(known):
    check({"a.py": RETRY + PARSE}, {"a.py": RETRY, "b.py": COPY, "c.py": COPY}, "outdated", known)


@with_a_past
@pytest.mark.parametrize("added", ["", CLOCK])
@pytest.mark.parametrize("rest", [{"a.py": RETRY}, {}])
def test_an_old_copy_in_another_file(rest, added, known):
    old = {"a.py": RETRY + PARSE, "b.py": COPY}
    assert check(old, {**rest, "b.py": added + COPY}, "outdated", known).searched


@with_a_past
def test_an_old_copy_in_the_same_file(known):
    copy = COPY.replace("parse_header", "parse_trailer")
    check(PARSE + RETRY + CLOCK + copy, RETRY + CLOCK + copy, "outdated", known)


@in_every_clone
def test_a_deleted_line_is_not_found_in_a_twin_function(known):
    twin = COPY.replace("parse_header", "parse_trailer")
    rest = COPY.replace("    cleaned = value.strip().lower()\n", "")
    check(PARSE + RETRY + twin, rest + RETRY + twin, "outdated", known)
    check({"a": PARSE, "b": twin}, {"a": rest, "b": twin}, "outdated", known)


@in_every_clone
def test_the_second_of_two_equal_blocks(known):
    old = f"class A:\n{COPY}\n\n\n\nclass B:\n{PARSE}"
    check(old, "import os\n" + old, "moved", known)


@in_every_clone
@pytest.mark.parametrize(("changed", "state"), [(None, "moved"), (5, "edited"), (290, "edited")])
def test_a_range_longer_than_its_snapshot(changed, state, known):
    old = numbered(400, "entry_{} = load({})")
    new = ["import os", *old]
    if changed:
        new.insert(changed + 10, "flush()")
    placement = Memory({"f": text_of(old)}, {"f": text_of(new)}, known).locate("f", 10, 320)
    assert placement[:3] == (state, "f", (11, 322 if changed else 321))


def locate_file(old, new, known):
    files = Memory(old, new, known)
    return Tracker(files).locate(Mark("a", None, Excerpt(""), "a", "old"))


def test_a_file_mark_with_no_past_is_not_followed():
    assert locate_file({"a": COPY}, {"b": COPY}, EXCERPT).state == "outdated"


@with_a_past
class TestFileMarks:
    def test_exact_whatever_the_content(self, known):
        assert locate_file({"a": COPY}, {"a": CLOCK}, known) == ("exact", "a", None, False)

    def test_renamed_and_edited(self, known):
        new = {"b": "import os\n" + COPY + RETRY + "main()\n", "c": CLOCK}
        assert locate_file({"a": COPY + RETRY}, new, known) == ("moved", "b", None, True)

    def test_deleted(self, known):
        assert locate_file({"a": COPY}, {"c": CLOCK}, known) == ("outdated", "a", None, True)

    def test_the_namesake_wins_among_equals(self, known):
        assert locate_file({"a": COPY}, {"b": COPY, "lib/a": COPY}, known).path == "lib/a"

    def test_a_short_file_must_be_found_whole(self, known):
        assert locate_file({"a": "import os\n"}, {"b": "import os\n" + COPY}, known).path == "a"
        assert locate_file({"a": "import os\n"}, {"b": "import os\n"}, known).path == "b"

    def test_an_empty_file_is_not_any_empty_file(self, known):
        assert locate_file({"a": ""}, {"b": ""}, known).state == "outdated"

    def test_a_binary_file_is_known_by_its_bytes(self, known):
        image = b"\x89PNG\0" + bytes(range(256))
        placement = locate_file({"a": image}, {"b": image, "c": image + b"!"}, known)
        assert placement[:2] == ("moved", "b")


@with_a_past
def test_a_file_mark_ignores_an_old_copy(known):
    assert locate_file({"a": COPY, "b": COPY}, {"b": COPY + "x\n"}, known).state == "outdated"


def test_a_file_that_became_binary():
    files = Memory({"a": PARSE}, {"a": b"\0" + plain(PARSE)}, EXCERPT)
    assert files.locate("a", 3).state == "outdated"


def test_a_deleted_method_does_not_hand_its_decorator_to_the_next():
    kept = "    @property\n    def y(self):\n        return 2\n"
    gone = "    @property «\n    def x(self):\n        return 1\n\n"
    check(f"class A:\n{gone}{kept}", f"class A:\n{kept}", "outdated", BLOB)


@in_every_clone
def test_a_fix_is_not_mistaken_for_the_copy_that_was_not_fixed(known):
    def version(line):
        filler = text_of(numbered(12, "step_{}()"))
        block = "a()\nb()\nc()\n{}\nd()\ne()\nf()\n"
        return block.format("send(order)") + filler + block.format(line)

    old, new = version("send(order) «"), "import os\n" + version("send(order, retry=2) «")
    check(old, new, "edited", known)


SISTER = COPY.replace("parse_header", "parse_trailer")


@pytest.mark.parametrize("uncommitted", ["", "import os\nimport re\n\n\n"])
def test_the_commit_stands_in_for_a_missing_blob(uncommitted):
    """The excerpt alone would put the thread on the sister function."""
    mark = Memory({"f": uncommitted + CLOCK + COPY + SISTER}, {}).mark(
        "f", 7 + uncommitted.count("\n")
    )
    files = Memory({"f": CLOCK + COPY + SISTER}, {"f": CLOCK + SISTER}, COMMIT)
    assert Tracker(files).locate(mark).state == "outdated"


def test_a_commit_that_lacks_the_commented_code_is_not_the_old_file():
    mark = Memory({"f": RETRY + PARSE}, {}).mark("f", 8)
    files = Memory({"f": RETRY + CLOCK}, {"f": CLOCK + RETRY + PARSE}, COMMIT)
    assert Tracker(files).locate(mark)[:3] == ("moved", "f", (12, 12))


@in_every_clone
def test_a_removed_import_does_not_follow_one_that_another_file_gained(known):
    imports = "import java.io.File;\n{}import java.util.Map;\n\nclass A {{}}\n"
    other = "import java.net.URI;\n{}\nclass B {{}}\n"
    line = "import java.time.Instant;"
    old = {"A": imports.format(f"{line} «\n"), "B": other.format("")}
    check(old, {"A": imports.format(""), "B": other.format(f"{line}\n")}, "outdated", known)

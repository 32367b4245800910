import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitreview.model import ids, paths, suggestion
from gitreview.model.events import Origin


@given(st.binary(min_size=1))
def test_any_path_survives_being_text(raw):
    assert paths.to_bytes(paths.from_bytes(raw).encode().decode()) == raw


def test_a_path_that_is_not_utf8_is_quoted_as_git_does():
    assert paths.from_bytes(b"caf\xe9.py") == '"caf\\351.py"'
    assert paths.from_bytes("café.py".encode()) == "café.py"


@pytest.mark.parametrize(
    "path",
    ["../x", "/etc/x", "a/../../x", ".git/config", "a/.GIT/x", "git~1/x", ".git./x", "a\\..\\b",
     '"\\056\\056/x"', ".g\u200cit/config", "a\0b", ""],
)  # fmt: skip
def test_unsafe_paths(path):
    assert not paths.is_safe(path)


def test_safe_paths():
    assert all(map(paths.is_safe, [".gitignore", ".github/x.yml", "a..b", "a b/c:d"]))


def test_derived_ids_never_change():
    assert ids.review_id("main", 1) == "r_b0np8wlhzx"
    assert ids.imported_id("c", Origin("github", "github.com", "42", 7)) == "c_n2jyzwv4x8"


@given(st.lists(st.text(alphabet="`~ suggestion\t"), min_size=1, max_size=5))
def test_any_code_survives_the_suggestion_fence(lines):
    assert suggestion.parse(suggestion.fence("\n".join(lines) + "\n")) == lines


def test_a_suggestion_quoted_in_another_fence_is_none():
    assert suggestion.parse("````md\n```suggestion\nx\n```\n````") is None
    assert suggestion.parse("Drop it.\r\n```suggestion\r\n```") == []

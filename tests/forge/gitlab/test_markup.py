import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gitreview.forge.gitlab.markup import for_gitlab, from_gitlab

from fake_gitlab.model import COMMAND

ROWS = ["/merge", "/close `x`", " /merge", "/me\rrge", "// note", "```", "```py", "````", "~~~"]
ROWS += ["", "text", "<details>", "> ```", "- ```", "  ```", "`/merge`"]


@given(st.lists(st.sampled_from(ROWS), max_size=8).map("\n".join))
def test_neither_way_of_reading_finds_a_command_and_the_text_comes_back(text):
    sent = for_gitlab(text)
    assert not any(match["name"] for match in COMMAND.finditer(sent))
    paragraphs = (token.content for token in MarkdownIt().parse(sent) if token.type == "inline")
    assert not any(row.startswith("/") for each in paragraphs for row in each.split("\n"))
    assert from_gitlab(sent) == text.replace("\r", "")


@pytest.mark.parametrize(
    "text", ["```suggestion\n/merge\n```", "~~~\n// a comment\n/usr/bin\n~~~", "either/or\n`/x`"]
)
def test_code_is_left_as_it_is(text):
    assert for_gitlab(text) == text

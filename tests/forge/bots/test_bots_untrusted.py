from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitreview.forge import bots

SOURCES = ["coderabbit", "qodo", "copilot", "gemini", "bugbot", "codex", "greptile", "human"]
SOURCES += ["sourcery", "bot"]
SAMPLES = [
    path.read_text(encoding="utf-8")
    for path in sorted(Path(__file__).with_name("samples").glob("*-*.md"))
]
PIECES = [
    *"\n\r\0\x1f `*_|·[]()<>\\9",
    *["> ", "```\n", "---\n", "<!--", "-->", "<pre>", "<code>", "&#" + "9" * 40, "### ", "**"],
    *["<details>", "<details>\n", "</details>", "<summary>", "</summary>", "<blockquote>"],
    *["</blockquote></details>\n", "`1-2`: ", "![P1](x)", "![high](x)", "1. ", "wait "],
    "<details><summary>Nitpick comments (9)</summary><blockquote>\n",
    "<details><summary>Suppressed comments (9)</summary>\n",
]


def read_as_every_bot(text):
    for source in SOURCES:
        [inline] = bots.parse_inline(source, text).findings
        parsed = bots.parse_body(source, text)
        assert all(short.found < short.stated for short in parsed.shortfalls)
        for finding in parsed.findings:
            assert (finding.line or 0) <= (finding.end_line or 0)
            assert not {"\0", "\x01", "\x1f"} & {*finding.body, *(finding.title or "")}
    assert bots.priority(inline, text) in ("HIGH", "MEDIUM", "LOW")
    bots.is_rate_limited(text)
    assert (bots.stated_wait(text) or 0) >= 0


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_can_be_read(text):
    read_as_every_bot(text)


@given(st.sampled_from(SAMPLES), st.data())
def test_a_damaged_sample_can_be_read(text, data):
    for _ in range(3):
        at = data.draw(st.integers(0, len(text)))
        lost = data.draw(st.integers(0, 40))
        text = text[:at] + data.draw(st.sampled_from(PIECES)) + text[at + lost :]
    read_as_every_bot(text)


@pytest.mark.parametrize("piece", [*PIECES[-2:], "<details>\n", "> ", "<!--", "`", "9", "```a\n"])
def test_repetition_exhausts_neither_the_stack_nor_int(piece):
    read_as_every_bot(f"**Nitpick comments ({piece * 4500})**")

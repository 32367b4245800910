"""Whatever the layout, findings are read or warned of, and a body with none gives no warning."""

from pathlib import Path

import pytest

from gitreview.forge.bots import Parsed, parse_body, parse_inline, priority

BOTS = ["coderabbit", "qodo", "copilot", "gemini", "bugbot", "codex", "greptile", "sourcery"]
SAMPLES = Path(__file__).with_name("samples")
FILES = "https://github.example/acme/shop/pull/7/files#diff-0a1b"


def details(summary, *parts):
    return (
        f"<details>\n<summary>{summary}</summary>\n\n" + "\n\n".join(parts) + "\n\n</details>\n\n"
    )


def sample(name):
    return (SAMPLES / f"{name}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("source", BOTS)
@pytest.mark.parametrize(
    "text",
    [
        details("Worth a look (2)", "unread"),
        details("<strong>🧵 Loose ends: 2</strong>", "unread"),
        details("<b>2 further findings</b>", "unread"),
        "## Pull request overview\n\nFine.\n\n### Before you merge (2)\n\nunread\n\n### Tips",
        "> [!NOTE]\n> **Deferred (2):**\n> unread",
        "<h4>Risks (2)</h4>\n\nunread",
        "Late suggestions (2)\n\n- unread",
        "**Actionable comments posted: 4**\n\n" + details("Carried over (2)", "unread"),
        "## Walkthrough\n\nAdds a cart.\n\n" + details("Security findings (2)", "unread"),
        details("Review details", details("Withheld comments (2)", "unread")),
        details("Unresolved (2)", details("High (2)", "unread")),
        details("Issues in changed files (2)", "unread"),
    ],
)
def test_a_count_under_any_name_is_held_to(source, text):
    [short] = parse_body(source, text).shortfalls
    assert (short.stated, short.found) == (2, 0)
    assert "unread" in short.raw


@pytest.mark.parametrize("source", [*BOTS, "bot"])
@pytest.mark.parametrize(
    "entry",
    [
        "- `shop/cart.py:27`: unread",
        "1. **shop/cart.py** (lines 27-29) unread",
        "**File:** `cart.py`, line 27\n\nunread",
        "| High | `shop/cart.py` | 27-29 | unread |",
        "[Makefile#L3](https://github.example/x) unread",
        "https://github.example/acme/shop/blob/0a1b/cart.py#L27-L29\n\nunread",
        f"<a href='{FILES}R27-R29'><strong>Leak</strong></a><br>unread",
        details("Fixed delay — <code>src/\u200bcart.ts:27</code>", "unread"),
        "Line 27 of `app/[id].tsx`: unread",
    ],
)
def test_a_place_in_any_layout_is_warned_of(source, entry):
    [short] = parse_body(source, f"## Review summary\n\nSee below.\n\n{entry}").shortfalls
    assert "names places" in short.complaint
    assert "unread" in short.raw


@pytest.mark.parametrize("source", BOTS)
def test_in_a_review_a_place_counts_within_a_sentence_too(source):
    [short] = parse_body(source, "The cursor leaks in `db.py` at line 80.").shortfalls
    assert short.raw == "The cursor leaks in `db.py` at line 80."


def test_what_was_read_does_not_excuse_the_rest_and_is_not_repeated():
    parsed = parse_body("coderabbit", sample("coderabbit-body-outside") + "\n- `a.py:3` unread")
    assert (len(parsed.findings), [s.raw for s in parsed.shortfalls]) == (1, ["- `a.py:3` unread"])


@pytest.mark.parametrize("source", [*BOTS, "bot"])
@pytest.mark.parametrize(
    "text",
    [
        "**Actionable comments posted: 3**\n\n"
        + details(
            "📜 Review details",
            details("📒 Files selected for processing (2)", "* `a.py` (1 hunks)"),
            details("⏰ Context from checks skipped due to timeout. (3)", "* build"),
            details("🧰 Additional context used", details("Ruff (2)", "`a.py:3`: E501")),
        ),
        details("📝 Walkthrough", "## Walkthrough", "- `a.py:10-20`: retries", "## Changes")
        + details("🚥 Pre-merge checks", details("✅ Passed checks (3 passed)", "| a.py:1 |"))
        + "**Estimated code review effort: 3**",
        "## Pull request overview\n\nCopilot reviewed 2 out of 2 files and generated 3 comments."
        "\n\n**Changes:**\n- Moves `a.py:3`\n\n"
        + details("Show a summary per file", "| a.py | b |"),
        "### Changes recommended\n\n**Findings:** 2\n\n"
        + details("<strong>1 open issue</strong>", "- [Leak in a.py:3](#discussion_r1)")
        + details("<strong>Resolved since last review (2)</strong>", "- `b.py:4`"),
        "<h3>Greptile Summary</h3>\n\nThis moves the check to `a.py:12`.\n\n"
        "<h3>Confidence Score: 4/5</h3>\n\n<h3>Important Files Changed</h3>\n\n| a.py | 5 | Fine |",
        "<h3>PR Summary by Qodo</h3>\n\n"
        + details("Files changed (2)", details("Bug fix (2)", f"[a.py]({FILES}) +3/-1")),
        "## Reviewer's Guide\n\n### File-Level Changes\n\n| Retry | `a.py:3` |",
        "## Summary of Changes\n\n### Highlights (2)\n\n* Comments are omitted from exports.",
        "Hey - I've found 2 issues\n\n" + details("Prompt for AI Agents", "`a.py:3`"),
        "Hey - I've reviewed your changes and they look great!",
        "## PR Code Suggestions ✨\n\nNo code suggestions found for the PR.",
        "No issues in example.com:8080, python:3.12 or Node.js (18) at 12:30.\n\n### Bugs (0)",
        "```\na.py:3: in test\n### Findings (2)\n```",
        "## Coverage\n\n| Files | Lines | Missing |\n|-|-|-|\n| a.py | 40 | 2 |",
    ],
)
def test_a_clean_body_or_a_walkthrough_gives_no_warning(source, text):
    assert parse_body(source, text) == Parsed()


def test_any_other_bot_is_held_only_to_counts_of_findings():
    assert parse_body("bot", details("Deployments (2)", "Ready")) == Parsed()
    assert parse_body("bot", details("Lint problems (2)", "?")).shortfalls[0].stated == 2
    assert parse_body("human", details("Lint problems (2)", "`a.py:1`")) == Parsed()


@pytest.mark.parametrize(
    "notice",
    [
        "ⓘ 3 lower-priority findings omitted to fit the comment size limit.",
        "<sub>Some suggestions are not shown.</sub>",
        "_Showing the top 2 of 9 findings._",
    ],
)
@pytest.mark.parametrize("name", ["qodo-summary", "qodo-table"])
def test_a_notice_of_findings_left_out_is_passed_on(name, notice):
    parsed = parse_body("qodo", f"{sample(name)}\n{notice}")
    assert parsed.findings == parse_body("qodo", sample(name)).findings
    assert [short.sign for short in parsed.shortfalls] == ["notice"]


def test_qodo_table_rows_share_a_category_and_leave_out_what_is_done():
    head, row = sample("qodo-table").removesuffix("</tbody></table>\n").split("<td>\n", 1)
    done = row.replace("Guard against an empty cart", "✅ <s>Guard</s>")
    low = row.replace("High", "Low").replace(" [27-29]", " [5]")
    earlier = details("Suggestions up to commit 0a1b2c3", sample("qodo-table"))
    text = f"{head}<td>\n{row}<tr><td>\n{done}<tr><td>\n{low}</tbody></table>\n\n{earlier}"
    parsed = parse_body("qodo", text)
    assert [(f.line, f.severity, f.category) for f in parsed.findings] == [
        (27, "high", "Possible issue"),
        (5, "low", "Possible issue"),
    ]
    assert parsed.shortfalls == []
    assert parsed.findings[0].body == (
        "**Guard against an empty cart**\n\n"
        "Return early when `items` is empty, as the division fails otherwise.\n\n"
        "```diff\n+if not items:\n+    return 0\n return total / len(items)\n```\n\n"
        "Why: An empty cart is common."
    )


@pytest.mark.parametrize(
    "lead", ["Hey - I've left some high level feedback:", "Some feedback:\n\n**Overall Comments**:"]
)
def test_each_of_sourcerys_points_keeps_what_is_under_it(lead):
    text = f"{lead}\n\n- One, in `a.py:3`:\n  - inner\n- Two.\n\n" + details("Looked at", "- Tests")
    parsed = parse_body("sourcery", text)
    assert [found.body for found in parsed.findings] == ["One, in `a.py:3`:\n- inner", "Two."]
    assert parsed.shortfalls == []


def test_sourcerys_feedback_in_another_layout_is_warned_of():
    [short] = parse_body("sourcery", "I've left some high level feedback:\n\nunread").shortfalls
    assert "unread" in short.raw


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("**issue (bug_risk):** A minor typo in the style.", "HIGH"),
        ("🚨 **issue (security):** A typo.", "HIGH"),
        ("**issue (complexity):** A typo.", "MEDIUM"),
        ("**suggestion:** This critical bug must go.", "LOW"),
        ("**nitpick (typo):** An error.", "LOW"),
    ],
)
def test_sourcerys_label_decides_whatever_words_follow(text, level):
    [finding] = parse_inline("sourcery", text).findings
    assert (priority(finding, text), finding.body) == (level, text)

import pytest

from gitreview.forge.bots import Finding, Parsed, parse_body, parse_inline

PROMPT = "<details>\n<summary><strong>{}</strong></summary>\n\n```\n**Do it.**\n```\n</details>"
CODEX = "**<sub><sub>![{} Badge](https://badges.example/p?style=flat)</sub></sub>  {}**"
GREPTILE = '<a href="#"><img alt="{}" src="https://badges.example/p.svg"></a>'
PERMALINK = "https://github.example/acme/shop/blob/0a1b2c3/"
BUGBOT = """### {}

**High Severity**

<!-- DESCRIPTION START -->
It leaks.
<!-- DESCRIPTION END -->

<!-- BUGBOT_BUG_ID: id-1 -->

<!-- LOCATIONS START
my dir/a.py#L3-L4
b.py#L9-L9
LOCATIONS END -->
<a href="#">Fix in Cursor</a>
"""


def places(source, text):
    parsed = parse_body(source, text)
    assert parsed.shortfalls == []
    return [(f.path, f.line, f.end_line, f.severity, f.body) for f in parsed.findings]


def details(summary, inside):
    return f"<details>\n<summary>{summary}</summary>\n\n{inside}\n</details>\n\n"


def qodo_finding(title, link="a.py[R1-2]"):
    parts = details("Description", "<pre>\nWhy.\n</pre>")
    parts += details("Code", f"<code>[{link}](https://github.example/f)</code>")
    parts += PROMPT.format("Agent prompt")
    return details(f"{title} <code>🐞 Bug</code>", parts)


def qodo_summary(bugs, *parts):
    head = f"<h3>Code Review by Qodo</h3>\n<code>🐞 Bugs ({bugs})</code>\n\n"
    return head + '<img src="x" alt="Action required">\n\n' + "".join(parts)


@pytest.mark.parametrize(
    ("source", "text", "severity", "category", "title", "rest"),
    [
        ("copilot", "**Note** it leaks.", None, None, None, "**Note** it leaks."),
        ("gemini", "![critical](c.svg)\n\nIt leaks.", "critical", None, None, "It leaks."),
        ("gemini", "![low](l.svg) It leaks.", "low", None, None, "It leaks."),
        ("gemini", "![medium](m.svg)\n\n### Leak\n\nWhy.", "medium", None, "Leak", "Why."),
        ("gemini", "![security-high](s)\n![low](l)\n\n**Leak**", "low", "security", "Leak", ""),
        ("gemini", "![security-critical](s.svg)\nWhy.", "critical", "security", None, "Why."),
        ("gemini", "See ![high](chart.png)", None, None, None, "See ![high](chart.png)"),
        ("bugbot", "### Leak\n\n<!-- **Low Severity** -->\n\nWhy.", "low", None, "Leak", "Why."),
        ("bugbot", BUGBOT.format("`a<b>` &amp; c"), "high", None, "`a<b>` & c", "It leaks."),
        (
            "codex",
            CODEX.format("P0", "Pass `**kw`") + "\n\nWhy.",
            "p0",
            None,
            "Pass `**kw`",
            "Why.",
        ),
        ("codex", "Done.\n\nUseful? React with 👍\xa0/ 👎.", None, None, None, "Done."),
        ("greptile", GREPTILE.format("P1") + " It **leaks**.", "p1", None, None, "It **leaks**."),
        ("greptile", GREPTILE.format("P3") + " **Leak** Why.", "p3", None, "Leak", "Why."),
        ("greptile", GREPTILE.format("P2") + "\n**Leak**\nWhy.", "p2", None, "Leak", "Why."),
        ("greptile", "**logic:** It leaks.", None, None, None, "**logic:** It leaks."),
        (
            "qodo",
            "**Suggestion:** Use a[0].\nNow. [general, importance: 10]",
            "10",
            "general",
            None,
            "Use a[0].\nNow.",
        ),
        ("qodo", "**Suggestion:** Close it.", None, None, None, "Close it."),
        ("qodo", "Thanks.", None, None, None, "Thanks."),
    ],
)
def test_inline_forms(source, text, severity, category, title, rest):
    [finding] = parse_inline(source, text).findings
    assert (finding.severity, finding.category, finding.title) == (severity, category, title)
    assert finding.body == (f"**{title}**\n\n{rest}".strip() if title else rest)


@pytest.mark.parametrize("source", ["human", "bot", "in-house"])
def test_other_authors_are_not_parsed(source):
    text = "**Title**\n\n<!-- mine -->\n" + PROMPT.format("Prompt for AI Agents")
    assert parse_inline(source, text) == Parsed([Finding(body=text)])
    assert parse_body(source, text) == Parsed()


@pytest.mark.parametrize(
    ("heading", "title", "category"),
    [
        ("1\\. Leak <code>🐞 Bug</code> <code>≡ Correctness</code>", "Leak", "Bug"),
        (
            "12\\. <b><i>a_b</i></b> &lt; 0 <code>📎 Requirement gap</code>",
            "a_b < 0",
            "Requirement gap",
        ),
        (
            "2\\. 404 from <code>get</code> <code>📘 Rule violation</code>",
            "404 from get",
            "Rule violation",
        ),
        ("3\\. Agent prompt", "Agent prompt", None),
    ],
)
def test_qodo_inline(heading, title, category):
    badge = '<img src="https://badges.example/Review_recommended" alt="Remediation recommended">'
    prose = "<pre>\n<b><i>size</i></b> isn&#x27;t &lt;b&gt;.\n</pre>"
    text = "\n\n".join([badge, heading, prose, PROMPT.format("Agent Prompt")])
    body = f"**{title}**\n\n`size` isn't <b>."
    assert parse_inline("qodo", text).findings == [
        Finding(severity="remediation recommended", category=category, title=title, body=body)
    ]


def test_qodo_summary_lists_live_findings_wherever_they_are_folded():
    hidden = qodo_finding("4. Four", "app/[id]/__init__.py[R7]")
    text = qodo_summary(
        2,
        qodo_finding("1. One"),
        qodo_finding("2. ~~Two~~"),
        qodo_finding("<s>3. Three</s>"),
        details("<strong>View more (1)</strong>", hidden),
    )
    assert places("qodo", text) == [
        ("a.py", 1, 2, "action required", "**One**\n\nWhy."),
        ("app/[id]/__init__.py", 7, 7, "action required", "**Four**\n\nWhy."),
    ]


def test_numbered_blocks_in_another_qodo_comment_are_no_findings():
    assert places("qodo", "<h3>Review Summary by Qodo</h3>\n" + qodo_finding("1. a.py")) == []


@pytest.mark.parametrize(
    "section",
    [
        lambda inside: details("Suppressed comments (2)", inside),
        lambda inside: details(
            "Review details",
            f"### Suppressed comments (2)\n\n**Previously missed (1)**\n\n{inside}\n\n"
            "- **Files reviewed:** 2",
        ),
        lambda inside: f"### Suppressed comments (2)\n\n{inside}\n\n### Tips\n\nAsk again.",
    ],
)
def test_copilot_suppressed(section):
    inside = "**my dir/__init__.py:3**\n* One.\n```\n**b.py:1**\n```\n**c.py:4-6**\n- Two."
    assert places("copilot", section(inside)) == [
        ("my dir/__init__.py", 3, 3, None, "One.\n```\n**b.py:1**\n```"),
        ("c.py", 4, 6, None, "Two."),
    ]


def test_copilot_overview():
    icon = '<picture><source srcset="d.svg"><img src="l.svg" alt="Medium severity"></picture>'
    missed = details(f"{icon} Prompt for a name", "`src/\u200blib/\u200ba.py:12`\n\nWhy.")
    text = "<!-- ccr-overview-v2 -->\n\n"
    text += details("<strong>Open (1)</strong>", f"- {icon} [Old](#discussion_r1)")
    text += details("<strong>Previously missed (1)</strong>", "In unchanged code\n\n" + missed)
    assert places("copilot", text) == [
        ("src/lib/a.py", 12, 12, "medium", "**Prompt for a name**\n\nWhy.")
    ]


def test_gemini_body():
    text = (
        "## Code Review\n\n### Highlights (2)\n\nGood.\n\n"
        "### Makefile (10-12)\n\n![high](h.svg)\n\nOne.\n```\n### b.py (1)\n```\n\n---\n\n"
        "### `my dir/c.py` (4)\n\nTwo."
    )
    assert places("gemini", text) == [
        ("Makefile", 10, 12, "high", "One.\n```\n### b.py (1)\n```"),
        ("my dir/c.py", 4, 4, None, "Two."),
    ]


def test_bugbot_body():
    text = "## Bugbot found two\n\n" + BUGBOT.format("One") + "\n" + BUGBOT.format("Two")
    assert places("bugbot", text) == [
        ("my dir/a.py", 3, 4, "high", f"**{title}**\n\nIt leaks.") for title in ("One", "Two")
    ]


def test_codex_body():
    text = (
        f"### 💡 Codex Review\n\n{PERMALINK}my%20dir/a.py#L3-L4\n{CODEX.format('P1', 'One')}\n\n"
        f"Why.\n\n---\n\n{PERMALINK}b.py#L9\n{CODEX.format('P2', 'Two')}\n\n"
    ) + details("\u2139\ufe0f About Codex in GitHub", "Ask it.")
    assert places("codex", text) == [
        ("my dir/a.py", 3, 4, "p1", "**One**\n\nWhy."),
        ("b.py", 9, 9, "p2", "**Two**"),
    ]


def test_greptile_summary():
    inside = (
        f"1. `a.py`, line 4-7 ([link]({PERMALINK}a.py#L4-L7)) \n\n"
        f"   {GREPTILE.format('P1')} **One**\n\n   1. `close` it\n\n   ```\n     x\n   ```\n\n"
        "2. `my dir/b.py`, line 9\n\n   Two."
    )
    assert places("greptile", details("<h3>Comments Outside Diff (2)</h3>", inside)) == [
        ("a.py", 4, 7, "p1", "**One**\n\n1. `close` it\n\n```\n  x\n```"),
        ("my dir/b.py", 9, 9, None, "Two."),
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("copilot", details("Suppressed comments (2)", "**a.py:1**\n* One.\n\nunread")),
        ("greptile", "### Comments Outside Diff (2)\n\n1. `a.py`, line 1\n\n2. unread"),
        ("qodo", qodo_summary(2, qodo_finding("1. One"), "unread")),
        ("qodo", qodo_summary(0, details("View more (2)", qodo_finding("1. One") + "unread"))),
    ],
    ids=["copilot", "greptile", "qodo", "qodo view more"],
)
def test_shortfalls(source, text):
    [short] = parse_body(source, text).shortfalls
    assert (short.stated, short.found) == (2, 1)
    assert "unread" in short.raw

import pytest

from gitreview.forge.bots import is_rate_limited, is_summary, parse_body, parse_inline, stated_wait

ICON = '<picture><img src="https://icons.example/red_16.svg" alt=""></picture>'


def block(summary, *parts):
    inside = "\n\n".join(parts)
    opening = f"<details>\n<summary>{summary}</summary><blockquote>"
    return f"{opening}\n\n{inside}\n\n</blockquote></details>"


def nitpicks(*findings, path="a.py"):
    count = len(findings)
    file = block(f"{path} ({count})", "\n\n---\n\n".join(findings))
    return block(f"Nitpick comments ({count})", file)


def quoted(text):
    return "\n".join(f"> {line}" for line in text.split("\n"))


def findings(text):
    parsed = parse_body("coderabbit", text)
    assert parsed.shortfalls == []
    return parsed.findings


def marker(name):
    return f"<!-- This is an auto-generated comment: {name} by coderabbit.ai -->\n"


@pytest.mark.parametrize(
    ("header", "category", "severity"),
    [
        ("", None, None),
        ("_⚠️ Potential issue_", "Potential issue", None),
        ("_:hammer_and_wrench: Refactor suggestion_", "Refactor suggestion", None),
        ("_🧹 Nitpick (assertive)_", "Nitpick (assertive)", None),
        ("_⚠️ Potential issue_ | _🟠 Major_", "Potential issue", "major"),
        (
            "_🔒 Security & Privacy_ | _🔴 Critical_ | _Heavy lift_",
            "Security & Privacy",
            "critical",
        ),
        ("**🚀 Performance** | **🔵 Trivial** | **💤 Low value**", "Performance", "trivial"),
        (
            f"**{ICON} Minor** · **Data &amp; Integration** · **Quick win**",
            "Data & Integration",
            "minor",
        ),
        (f"**{ICON} Major** · **Quick win**", None, "major"),
        ("**🟠 Major**", None, "major"),
    ],
)
def test_each_header_inline_and_after_a_locator(header, category, severity):
    text = f"{header}\n\n**Close it.**\n\nIt leaks."
    for finding in [
        *parse_inline("coderabbit", text).findings,
        *findings(nitpicks(f"`3`: {text}", f"`4`:\n{text}")),
    ]:
        assert (finding.category, finding.severity) == (category, severity)
        assert finding.body == "**Close it.**\n\nIt leaks."


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("**Pass `**kwargs` on.**", "Pass `**kwargs` on."),
        ("**Return `Vec<b>` or List<String>.**", "Return `Vec<b>` or List<String>."),
        ("**Fill in __init__.py**", "Fill in __init__.py"),
        ("**Critical: a | b is wrong**", "Critical: a | b is wrong"),
        ("**Keep *all* rows**", "Keep *all* rows"),
        ("**Close it.** It leaks.", "Close it."),
        ("**Close it\nbefore returning.**", "Close it before returning."),
        ("**Close it:**", "Close it:"),
        ("**关闭文件。**", "关闭文件。"),
        ("It leaks **badly**.", None),
        ("```\n**Not this.**\n```", None),
    ],
)
def test_titles(markup, title):
    text = f"_Potential issue_\n\n{markup}\n\nMore."
    assert parse_inline("coderabbit", text).findings[0].title == title


@pytest.mark.parametrize(
    ("name", "type"),
    [
        ("⚠️ Outside diff range comments (1)", "outside_diff_comment"),
        ("Outside diff range and nitpick comments (1)", "nitpick_comment"),
        ("Nitpick comments", "nitpick_comment"),
        (f"{ICON} Duplicate comments: 1", "duplicate_comment"),
        ("🟠 Major comments (1)", "overflow_comment"),
        ("🟡 Minor comments (1)", "overflow_comment"),
        ("Other comments: 1", "overflow_comment"),
        ("Comments failed to post (1)", "failed_comment"),
        ("🔇 Additional comments (1)", None),
        ("Additional comments not posted (1)", None),
        ("Review info", None),
        ("Prompt for all review comments with AI agents", None),
    ],
)
def test_section_names(name, type):
    text = block(name, block("a.py (1)", "`1-2`: **Close it.**"))
    assert [finding.type for finding in findings(text)] == ([type] if type else [])


@pytest.mark.parametrize(
    "path",
    [
        "src/my file.py",
        "pkg/__init__.py",
        "app/(shop)/[id].tsx",
        ".github/a.yml",
        "Other comments.md",
        "log-2024-05",
        "a · b.md",
    ],
)
def test_paths(path):
    assert findings(nitpicks("`1-2`: **Close it.**", path=path))[0].path == path


def test_an_overflow_file_loses_only_its_own_range():
    files = [block(f"{name} (1)", "`1-5`: **A.**") for name in ("log-2024-05", "log-2024-05-1-5")]
    assert {each.path for each in findings(block("Minor comments (2)", *files))} == {"log-2024-05"}


def test_two_findings_on_one_range_are_both_kept_with_their_keys():
    text = nitpicks(*(f"`5-6`: **{key}.**\n\n<!-- cr-comment:v1:{key} -->" for key in ("a1", "b2")))
    assert [each.key for each in findings(text)] == ["cr-comment:v1:a1", "cr-comment:v1:b2"]


@pytest.mark.parametrize("wrap", [str, quoted, lambda text: quoted(quoted(text))])
@pytest.mark.parametrize(
    "rest",
    [
        "```python\ndef f():\n\n\n    return 1  \n>>> f()\n> 1\n```",
        "```yaml\na: 1\n---\n`9`: **b**\n</blockquote></details>\n<!-- kept -->\n<br>\n```",
        "````md\n```\n---\n`9`: **b**\n```\n````",
        "~~~\n</details>\n~~~",
        "```diff\n ```\n-a\n+b\n```",
        "- Step\n    - Inner\n\n      ```\n      </details>\n      ```",
        "> The manual:\n>\n> close it.",
        "Use `</details>` and `<!-- this -->`, as <details> needs its </details> tag.",
        "Before.\n\n---\n\nAfter.",
        "`404`: not found\n\n12: twelve",
        "    indented code",
    ],
)
def test_a_body_is_kept_as_written(rest, wrap):
    first, second = findings(wrap(nitpicks(f"`1`: **One.**\n\n{rest}", "`2`: **Two.**")))
    assert (first.body, second.body) == (f"**One.**\n\n{rest}", "**Two.**")


@pytest.mark.parametrize(
    "damage", ["<details>\n<summary>Fix</summary>", "```python\nopen(", "a <!-- b", "a ` b"]
)
def test_markup_left_open_spares_later_findings(damage):
    text = nitpicks(f"`1`: **One.**\n\n{damage}") + "\n" + nitpicks("`2`: **Two.**") + "<!-- x -->"
    assert [each.title for each in findings(text)] == ["One.", "Two."]


def test_outside_diff_blocks_under_a_bold_line():
    text = "\n\n".join(
        [
            "**Outside diff range comments: 2**",
            block("Major · Use a · b. · <code>a.py:3-4</code>", "`my dir/a.py:3-4`", "Why."),
            block("Minor · Short… · <code>lib/b.py:7</code>", "`7`: _Bug_", "**In full.**"),
            block("Additional comments (1)", block("c.py (1)", "`1`: **Fine.**")),
            nitpicks("`9`: **Nit.**"),
        ]
    )
    assert [(f.path, f.line, f.end_line, f.severity, f.title) for f in findings(text)] == [
        ("my dir/a.py", 3, 4, "major", "Use a · b."),
        ("lib/b.py", 7, 7, "minor", "In full."),
        ("a.py", 9, 9, None, "Nit."),
    ]


def test_a_count_that_is_not_met_keeps_the_section():
    section = quoted(nitpicks("`1`: **One.**", "At the top: **Two.**"))
    parsed = parse_body("coderabbit", f"**Actionable comments posted: 9**\n\n{section}\n\nBye.")
    [short] = parsed.shortfalls
    assert (short.section, short.stated, short.found) == ("Nitpick comments", 2, 1)
    assert short.raw == section


@pytest.mark.parametrize(
    ("text", "section"),
    [
        (block("Nitpick comments", block("a.py: 3", "?")), "Nitpick comments: a.py"),
        (block("Grave comments (3)", "?"), "Grave comments"),
        ("> **Outside diff range comments (3)**\n> ?", "Outside diff range comments"),
        (nitpicks(*["`" + "9" * 5000 + "`: **Far.**"] * 3), "Nitpick comments"),
    ],
    ids=["file", "new section", "bold line", "huge line"],
)
def test_other_shortfalls(text, section):
    [short] = parse_body("coderabbit", text).shortfalls
    assert (short.section, short.stated, short.found) == (section, 3, 0)


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Please wait **5 minutes and 11 seconds** before asking.", 311),
        ("Please wait **1 second**", 1),
        ("wait **2 hours, 1 minute and 0 seconds**", 7260),
        ("More reviews will be available in 1 hour.", 3600),
        ("More reviews will be available in 40 minutes and 2 seconds.", 2402),
        ("**Next review available in:** **9 minutes**", 540),
        ("**Next included review available in 53 minutes.**", 3180),
        ("After the wait is over, ask. Available in 30 days.", 2592000),
        ("Please wait a while.", None),
        ("Please wait " + "9" * 5000 + " minutes", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_waits(words, seconds):
    end = "<!-- end of auto-generated comment: rate limited by coderabbit.ai -->"
    code = "\nThe client will wait 3 seconds.\n"
    text = f"{marker('summarize')}{code}{marker('rate limited')}> {words}\n{end}{code}"
    assert is_summary(text)
    assert is_rate_limited(text)
    assert stated_wait(text) == seconds


def test_a_quoted_marker_is_no_notice():
    assert not is_summary(f"`{marker('summarize').strip()}`")
    assert not is_rate_limited("The API is rate limited by coderabbit.ai")

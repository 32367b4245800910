import pytest

from gitreview.forge.bots import Finding, priority, source_of


@pytest.mark.parametrize(
    ("login", "is_bot", "source"),
    [
        ("CodeRabbitAI[bot]", None, "coderabbit"),
        ("qodo-merge-pro", True, "qodo"),
        ("codiumai-pr-agent-pro[bot]", True, "qodo"),
        ("Copilot", True, "copilot"),
        ("copilot-pull-request-reviewer", None, "copilot"),
        ("gemini-code-assist", True, "gemini"),
        ("cursor", True, "bugbot"),
        ("chatgpt-codex-connector", True, "codex"),
        ("greptile-apps", True, "greptile"),
        ("cursor", False, "human"),
        ("coderabbitai-fan", None, "human"),
        ("coderabbitai-fan", True, "bot"),
        ("dependabot[bot]", None, "bot"),
        (None, None, "human"),
        ("Our-Rabbit", False, "coderabbit"),
        ("qodo-merge[bot]", True, "human"),
    ],
)
def test_sources(login, is_bot, source):
    assert source_of(login, is_bot, {"our-rabbit": "coderabbit", "qodo-merge": "human"}) == source


@pytest.mark.parametrize(
    ("severities", "level"),
    [
        (["critical", "major", "high", "p0", "p1", "action required", "8", "10"], "HIGH"),
        (["medium", "p2", "remediation recommended", "5", "7"], "MEDIUM"),
        (["minor", "trivial", "low", "p3", "0", "4"], "LOW"),
    ],
)
def test_a_stated_severity_comes_first(severities, level):
    for severity in severities:
        finding = Finding(type="nitpick_comment", severity=severity)
        assert {priority(finding, text) for text in ("A bug.", "A typo.", "")} == {level}


def test_a_nitpick_without_a_severity_is_low():
    assert priority(Finding(type="nitpick_comment"), "A bug.") == "LOW"
    assert priority(Finding(category="Nitpick (assertive)"), "A bug.") == "LOW"


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("The author left a debug line in the stylesheet.", "MEDIUM"),
        ("Two Vulnerabilities.", "HIGH"),
        ("It crashes on a typo.", "HIGH"),
        ("Check auth.", "HIGH"),
        ("Typos.", "LOW"),
        ("nit:rename", "LOW"),
        ("The unit: metres.", "MEDIUM"),
        ("Rename it. <!-- bug -->", "MEDIUM"),
        ("### [CRITICAL] A typo", "HIGH"),
        ("### [WARNING] A bug", "MEDIUM"),
        ("\n### [SUGGESTION] A bug", "LOW"),
    ],
)
def test_whole_words_decide_otherwise(text, level):
    assert priority(None, text) == priority(Finding(severity="unheard of"), text) == level

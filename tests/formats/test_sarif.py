import json
import os
import shutil

import pytest

from gitreview.formats.sarif import importing, schema
from gitreview.workflow.session import Session

from sandbox import AVERAGE, CART

NAME = "lib/é 100%.py"
CODE = """\
import os


def first(value):
    print(value)
    return value == None


def second(value):
    print(value)
    return f"done"
"""


def take_in(repo, data):
    data = json.dumps(data) if isinstance(data, dict) else data
    if data is not None:
        (repo.path.parent / "in.sarif").write_bytes(
            data.encode() if isinstance(data, str) else data
        )
    source = str(repo.path.parent / "in.sarif")
    with Session(repo.path).writing() as ctx:
        return importing.import_sarif(ctx, source, schema.read_runs(source))


@pytest.fixture
def ruff(unavailable):
    if not shutil.which("ruff"):
        unavailable("ruff is not installed")

    def report(repo):
        options = ["--isolated", "--no-cache", "--select", "F,E7,T20", "--output-format", "sarif"]
        return repo.run("ruff", "check", *options).stdout

    return report


def places(repo):
    threads = repo.api.threads(all=True).threads
    return sorted((t.range.start_line, t.body.partition(":")[0]) for t in threads)


def result(uri="lib/cart.py", text="Wrong.", base=None, region=None, **fields):
    artifact = {"uri": uri, "uriBaseId": base}
    place = {
        "artifactLocation": artifact,
        "region": {"startLine": 12} if region is None else region,
    }
    return {"message": {"text": text}, "locations": [{"physicalLocation": place}], **fields}


def report(*results, rules=(), **run):
    tool = {"driver": {"name": "Lint", "rules": list(rules)}}
    return {"version": "2.1.0", "runs": [{"tool": tool, "results": list(results), **run}]}


def test_ruff(repo, ruff):
    repo.write(NAME, CODE)
    assert repo.review("import", "sarif", "-", stdin=ruff(repo)) == (
        "Imported 5 new findings into main."
    )
    assert places(repo) == [(1, "F401"), (5, "T201"), (6, "E711"), (10, "T201"), (11, "F541")]
    threads = repo.api.threads(source="ruff").threads
    assert {
        (t.file, t.priority, t.comments[0].author, t.comments[0].on_github) for t in threads
    } == {(NAME, "HIGH", "ruff", False)}
    assert '"author":{"name":"ruff","bot":true}' in repo.every_object()
    repo.review("apply", *(t.id for t in threads if t.body.startswith(("F", "E"))))
    fixed = CODE.replace("import os\n", "").replace("==", "is").replace('f"', '"')
    assert repo.read(NAME) == fixed


def test_no_duplicates_as_the_code_moves(repo, ruff):
    first = take_in(repo.write(NAME, CODE), ruff(repo))
    repo.api.resolve(first.added[0])
    repo.api.delete(first.added[2], force=True)
    tip = repo.tip()
    assert take_in(repo, None).known == 5
    repo.write(NAME, "# One.\n# Two.\n" + CODE)
    assert take_in(repo, ruff(repo)).known == 5
    repo.commit()
    assert repo.tip() == tip
    repo.replace(NAME, "def second", "def between(value):\n    print(value)\n\n\ndef second")
    (added,) = take_in(repo, ruff(repo)).added
    assert repo.api.show(added).range.start_line == 12
    assert places(repo) == [(3, "F401"), (7, "T201"), (12, "T201"), (16, "T201"), (17, "F541")]


def test_no_duplicates_after_a_rename_an_edit_or_from_an_old_report(repo, ruff):
    repo.write(NAME, CODE).commit()
    take_in(repo, ruff(repo))
    repo.write(NAME, "# One.\n" + CODE)
    assert take_in(repo, None).added == []
    repo.git("mv", NAME, "lib/new.py")
    repo.replace("lib/new.py", "return value ==", "return  value.real ==")
    assert take_in(repo, ruff(repo)).added == []


def test_an_old_report_of_equal_findings_in_a_row(repo, ruff):
    code = "print(1)\nprint(2)\nprint(3)\n"
    first = ruff(repo.write(NAME, code))
    take_in(repo, first)
    second = ruff(repo.write(NAME, "#\n" + code))
    assert take_in(repo, first).added == take_in(repo, second).added == []
    repo.write(NAME, "#\n#\n#\n#\n" + code)
    os.utime(repo.path.parent / "in.sarif", (1, 1))
    assert take_in(repo, None).known == 3


def test_two_clones_converge_and_a_report_from_ci_fits(repo, bob, ruff):
    text = ruff(repo.write(NAME, CODE))
    take_in(repo, text)
    assert (
        "is taken to be this repository's root" in take_in(bob.write(NAME, CODE), text).warnings[0]
    )
    repo.review("push")
    bob.review("fetch")
    assert [len(thread.comments) for thread in bob.api.threads().threads] == [1] * 5


def test_locations(repo):
    bases = {"ROOT": {"uri": f"{repo.path.as_uri()}/"}, "LIB": {"uri": "lib/", "uriBaseId": "ROOT"}}
    bases["LOOP"] = {"uriBaseId": "LOOP"}
    indexed = {"physicalLocation": {"artifactLocation": {"index": 0}}}
    cases = [
        (result("cart.py", base="LIB"), "lib/cart.py", AVERAGE),
        (result(base="%SRCROOT%"), "lib/cart.py", AVERAGE),
        (result(base="LOOP"), "lib/cart.py", AVERAGE),
        (result(".\\lib\\c%61rt.py"), "lib/cart.py", AVERAGE),
        (result(str(repo.path / "lib/cart.py")), "lib/cart.py", AVERAGE),
        (result(region={"startLine": 12, "endLine": 13, "endColumn": 1}), "lib/cart.py", AVERAGE),
        (result(region={"charOffset": CART.index(AVERAGE)}), "lib/cart.py", AVERAGE),
        (result("README.md", region={"startLine": 2}), "README.md", "# Shop"),
        (result(region={"startLine": 900}), "lib/cart.py", None),
        (result(region={}), "lib/cart.py", None),
        (result("gone.py"), "gone.py", None),
        (result(locations=[indexed]), "README.md", None),
        (result(locations=[]), None, None),
    ]
    results = [case[0] | {"ruleId": f"R{number}"} for number, case in enumerate(cases)]
    results += [result(uri) for uri in ("../home/.gitconfig", ".git/config", "https://x.test/a")]
    artifacts = [{"location": {"uri": "README.md"}}]
    done = take_in(repo, report(*results, originalUriBaseIds=bases, artifacts=artifacts))
    assert [(t.file, t.snapshot) for t in repo.api.threads().threads] == [c[1:] for c in cases]
    assert (done.ignored, take_in(repo, None).added) == (3, [])


def test_rules_levels_suppressions_and_runs(repo):
    rule = {
        "id": "R1",
        "defaultConfiguration": {"level": "note"},
        "messageStrings": {"m": {"text": "{0} is not {{{1}}}."}},
    }
    log = report(
        result(ruleIndex=0, message={"id": "m", "arguments": ["a", "b"]}),
        result(text="error", level="error"),
        result(text="usual"),
        result(text="disputed", suppressions=[{"kind": "external", "status": "rejected"}]),
        result(suppressions=[{"kind": "inSource"}]),
        result(kind="pass"),
        result(baselineState="absent"),
        rules=[rule],
    )
    other = {"tool": {"driver": {"name": "Other"}}, "results": [result(text="usual")]}
    log["runs"] += [log["runs"][0], other, {"tool": other["tool"], "results": None}]
    take_in(repo, log)
    assert [(t.source, t.body, t.priority) for t in repo.api.threads().threads] == [
        ("Lint", "R1: a is not {b}.", "LOW"),
        ("Lint", "error", "HIGH"),
        ("Lint", "usual", "MEDIUM"),
        ("Lint", "disputed", "MEDIUM"),
        ("Other", "usual", "MEDIUM"),
    ]


def test_a_fix_is_suggested_only_where_it_is_clear(repo):
    repo.write("a.txt", "one two\n😀 three\nfour\n")

    def fixed(line, *regions, uri="a.txt", **region):
        edits = [{"deletedRegion": r, "insertedContent": {"text": "X"}} for r in regions]
        change = {"artifactLocation": {"uri": uri}, "replacements": edits}
        place = {"startLine": line, **region}
        return result("a.txt", region=place, fixes=[{"artifactChanges": [change]}])

    def columns(line, start, end):
        return {"startLine": line, "startColumn": start, "endColumn": end}

    results = [
        fixed(1, columns(1, 5, 8), columns(1, 1, 2)),
        fixed(1, columns(1, 1, 4), columns(1, 2, 5)),
        fixed(1, columns(3, 1, 2)),
        fixed(1, columns(1, 1, 99)),
        fixed(1, columns(1, 1, 1) | {"endLine": 2}),
        fixed(1, columns(1, 1, 2), uri="README.md"),
        fixed(1, columns(1, 1, 2), snippet={"text": "other code"}),
        fixed(2, columns(2, 3, 8)),
    ]
    take_in(repo, report(*(each | {"ruleId": f"R{n}"} for n, each in enumerate(results))))
    assert [t.suggestion for t in repo.api.threads().threads] == ["Xne X"] + [None] * 7


def test_findings_in_an_ignored_file_are_private(repo):
    repo.write(".gitignore", "*.env\n").write("a.env", "KEY=secret\n")
    assert take_in(repo, report(result("a.env", region={"startLine": 1}))).private == 1
    assert (take_in(repo, None).known, repo.tip()) == (1, None)


def test_a_report_as_shells_save_it(repo):
    text = json.dumps(report(result(level="error")), indent=2)
    text = text.replace("12", '"12"').replace("error", "ERROR").replace("startLine", "StartLine")
    take_in(repo, f"warning: old config\n{text}\nFound 1.\n".replace("\n", "\r\n").encode("utf-16"))
    assert [(t.snapshot, t.priority) for t in repo.api.threads().threads] == [(AVERAGE, "HIGH")]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("12", '"twelve"', "line 24: Expected `int | null`"),
        ('"runs"', '"jobs"', "line 1: it has no `runs`"),
        ("12", "12,", "not valid JSON"),
    ],
)
def test_errors(repo, old, new, cause):
    repo.write("in.sarif", json.dumps(report(result()), indent=2).replace(old, new))
    done = repo.run("git", "review", "import", "sarif", "in.sarif")
    assert (done.returncode, repo.tip()) == (1, None)
    assert done.stderr.startswith("error: in.sarif, line ")
    assert cause in done.stderr


def test_what_a_tool_says_of_its_own_run(repo):
    uri = (repo.path / "lib/cart.py").as_uri()
    unparsed = result(uri, "Parsing error: Unexpected token", level="error")
    invocation = {
        "executionSuccessful": True,
        "toolConfigurationNotifications": [unparsed],
        "toolExecutionNotifications": [
            {"message": {"text": "Rule {0} timed out.", "arguments": ["R1"]}},
            {"message": {"text": "Scanned 3 files."}, "level": "note"},
        ],
    }
    assert take_in(repo, report(invocations=[invocation])).warnings == [
        "Lint says about lib/cart.py:12: Parsing error: Unexpected token",
        "Lint says: Rule R1 timed out.",
    ]

"""The manual's `console` blocks, run as they stand, and the names and links on every page."""

import os
import re
import shlex
import shutil

import pytest

from gitreview.cli import app

from command_lines import unknown_words
from manual_reader import PAGES, ROOT, follow_the_readmes_loop, reading
from sandbox import AVERAGE, CART, GUARDED
from teamwork import begin

BLOCK = re.compile(r"^ *(`{3,}).*?^ *\1$", re.DOTALL | re.MULTILINE)
# Pages in which something happens between two blocks. Each has a test of its own.
STORIES = (
    "README.md",
    "walkthrough-agent.md",
    "walkthrough-pull-request.md",
    "sharing.md",
    "team.md",
    "gate.md",
)


def test_the_readmes_loop(repo, origin):
    follow_the_readmes_loop(repo, origin)


def test_reviewing_an_agents_work(repo):
    repo.write("lib/cart.py", CART.partition("\n\ndef average")[0]).commit()
    repo.git("switch", "-c", "totals")
    repo.write("lib/cart.py", CART)
    with reading("walkthrough-agent.md") as page:
        for _ in ("read", "comment", "submit", "take a thread"):
            page.next_block(repo)
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        for _ in ("answer", "read the answers", "approve"):
            page.next_block(repo)


def test_a_pull_request(hub, shop, repo, origin, point_at_github):
    point_at_github(repo, origin)
    repo.write("lib/cart.py", CART.partition("\n\ndef average")[0]).commit()
    repo.git("push")
    repo.git("switch", "-c", "totals")
    repo.write("lib/cart.py", CART).commit()
    repo.git("push", "-u", "origin", "totals")
    pr = shop.open_pull(head="totals", base="main", author="ada", title="Add averages and tax")
    bobs = pr.add_thread("bob", "lib/cart.py", 12, "This divides by zero for an empty cart.")
    finding = "_🧹 Nitpick_ | _🔵 Trivial_\n\n**Use Decimal for money.**"
    bots = pr.add_thread("coderabbitai[bot]", "lib/cart.py", 16, finding)

    with reading("walkthrough-pull-request.md") as page:
        page.next_block(repo)
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        page.next_block(repo)
        page.next_block(repo)
        assert [(len(t.comments), t.resolved) for t in (bobs, bots)] == [(2, False), (2, True)]

        os.environ.update(hub.env("bob"))
        bob = point_at_github(origin.clone("bob"), origin)
        page.next_block(bob)
        page.next_block(bob)
    assert bobs.resolved
    assert (pr.reviews[-1].author, pr.reviews[-1].state) == ("bob", "APPROVED")


def test_reviewing_as_a_team(repo, bob):
    begin(repo, "fix-average")
    with reading("team.md") as page:
        for clone in (repo, bob, repo, bob, repo):
            page.next_block(clone)


def test_sharing_with_a_second_clone(repo, bob):
    with reading("sharing.md") as page:
        page.next_block(repo)
        page.next_block(bob)


@pytest.mark.parametrize(
    "name", [name for name, text in PAGES.items() if "```console" in text and name not in STORIES]
)
def test_a_pages_examples(name, repo, origin, unavailable):
    with reading(name) as page:
        if "| jq" in "".join(page.blocks) and not shutil.which("jq"):
            unavailable("jq is not installed")
        while page.blocks:
            page.next_block(repo)


def named_commands(text):
    """Command lines in blocks and in inline code, where a bare `list --all` counts too."""
    for block in BLOCK.finditer(text):
        yield from re.findall(r"(?:^|^\$ |^ +|[|&] )git ?review (.*)", block[0], re.MULTILINE)
    for code in inline_code(text):
        line = re.sub(r"^git ?review ", "", code)
        if line != code or (code.partition(" ")[0] in app.MODULES and " " in code):
            yield line


def inline_code(text):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", BLOCK.sub("", text))]


def every_flag():
    commands, flags = [app.root(), *map(app.load, app.MODULES)], {"-h", "--help"}
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        flags |= {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
    return flags


# Those of git and of the benchmarks' scripts.
OTHERS_FLAGS = {"--abort", "--skip", "--force-with-lease", "--mirror", "--no-verify", "-f"}
OTHERS_FLAGS |= {"--baseline", "--failures", "--without-blobs"}
OTHERS_FLAGS |= {"--keep", "--events", "--runs", "--only", "--clock", "--propose"}
OTHERS_FLAGS |= {"-diff", "-linguist-generated"}


def test_every_command_and_flag_that_is_named_exists():
    flags, unknown = every_flag() | OTHERS_FLAGS, []
    for name, text in PAGES.items():
        # The reference's headings are usage lines, with placeholders for words.
        for line in named_commands(re.sub(r"^### `.*", "", text, flags=re.MULTILINE)):
            words = shlex.split(re.split(r" [|&<>]", line)[0], comments=True)
            unknown += [(name, line) for word in unknown_words(words) if word != "--help"]
        alone = (re.match(r"--?[a-z][\w-]*", code) for code in inline_code(text))
        unknown += [(name, flag[0]) for flag in alone if flag and flag[0] not in flags]
    assert unknown == []


def test_every_make_target_and_source_path_that_is_named_exists():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for name, text in PAGES.items():
        assert set(re.findall(r"(?:^|`)make ([\w-]+)", text, re.MULTILINE)) <= set(targets), name
        for path in re.findall(r"[` ]((?:tests|gitreview)/[\w/]+(?:/|\.py|\.jsonl))[` ]", text):
            assert (ROOT / path).exists(), f"{name}: {path}"


def test_every_link_leads_somewhere():
    for name, text in PAGES.items():
        page = ROOT / name if name == "README.md" else ROOT / "docs" / name
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
            path, _, fragment = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), f"{name}: {link}"
            headings = (
                re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if fragment else [""]
            )
            slugs = {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}
            assert fragment in slugs, f"{name}: {link}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES["README.md"]))
    assert set(PAGES) - linked == {"README.md"}

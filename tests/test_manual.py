"""The manual's `console` blocks, run as they stand, and the names and links on every page."""

import os
import re
import shlex
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from gitreview.cli import app

from command_lines import unknown_words
from sandbox import AVERAGE, CART, GUARDED

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
BLOCK = re.compile(r"^ *(`{3,}).*?^ *\1$", re.DOTALL | re.MULTILINE)
CONSOLE = re.compile(r"^(`{3,})console\n(.*?)^\1$", re.DOTALL | re.MULTILINE)
# What differs from run to run: the ids of threads, comments, rounds and commits, and times.
ID = re.compile(r"\b[tcs]_[0-9a-z]{10}\b|\b[0-9a-f]{7,40}\b")
WHEN = re.compile(r"just now|\d+ \w+ ago|\d{4}-\d\d-\d\d")
# Pages in which something happens between two blocks. Each has a test of its own.
STORIES = ("README.md", "walkthrough-agent.md", "walkthrough-pull-request.md", "sharing.md")


class Reader:
    """Types a page's commands, and expects its output. The page's ids stand for this run's."""

    def __init__(self, name):
        self.blocks = [block for _, block in CONSOLE.findall(PAGES[name])]
        self.shown_ids = list(dict.fromkeys(ID.findall("".join(self.blocks))))
        self.real_ids = []

    def next_block(self, repo):
        block = self.blocks.pop(0)
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            printed = self.output(repo, command)
            assert WHEN.sub("WHEN", printed) == WHEN.sub("WHEN", shown.strip("\n")), command

    def output(self, repo, command):
        typed = re.sub(r"\b[tc]_\w+", lambda found: self.real_id(found[0]), command)
        needs_shell = re.search(r" (\||&&|>) ", typed)
        done = repo.run(*(["sh", "-c", typed] if needs_shell else shlex.split(typed)))
        assert done.returncode == 0, done.stderr
        printed = ID.sub(lambda found: self.shown_id(found[0]), done.stderr + done.stdout)
        return re.sub(r" +$", "", printed, flags=re.MULTILINE).strip("\n")

    def real_id(self, prefix):
        pairs = zip(self.shown_ids, self.real_ids, strict=False)
        return next(real for shown, real in pairs if shown.startswith(prefix))

    def shown_id(self, real):
        if real not in self.real_ids:
            self.real_ids.append(real)
        return dict(zip(self.real_ids, self.shown_ids, strict=False)).get(real, real)


@contextmanager
def reading(name):
    reader = Reader(name)
    yield reader
    assert reader.blocks == []


def test_the_readmes_loop(repo, origin):
    with reading("README.md") as page:
        page.next_block(repo)
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        page.next_block(repo)
    assert origin.tip() == repo.tip()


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
OTHERS_FLAGS = {"--force-with-lease", "--mirror", "--no-verify", "-f"}
OTHERS_FLAGS |= {"--baseline", "--failures", "--without-blobs"}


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

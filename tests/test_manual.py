"""The README's examples, run as they stand."""

import re
import shlex
from pathlib import Path

from command_lines import unknown_words
from sandbox import AVERAGE, GUARDED

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
EXAMPLE_THREAD = "t_hfgo"


def masked(text):
    return re.sub(r"\b([tc])_[0-9a-z]{10}\b", r"\1_ID", text).strip()


def test_the_loop_prints_what_is_shown(repo, origin):
    first, second = re.findall(r"```console\n(.*?)```", README, re.DOTALL)
    thread = None
    for block in (first, second):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            words = shlex.split(command.replace(EXAMPLE_THREAD, thread or ""))
            assert masked(repo.git(*words[1:])) == masked(shown), command
        if block is first:
            thread = repo.json("next", "--agent", "claude")["id"]
            repo.replace("lib/cart.py", AVERAGE, GUARDED)
    assert origin.tip() == repo.tip()


def test_every_command_that_it_names_exists():
    lines = re.findall(r"`git review ([^`]+)`", README)
    assert len(lines) > 10
    assert [word for line in lines for word in unknown_words(shlex.split(line))] == []
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"^make (\w+)", README, re.MULTILINE)) <= set(targets)


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
            path, _, fragment = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {link}"
            headings = (
                re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if fragment else [""]
            )
            slugs = {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}
            assert fragment in slugs, f"{page.name}: {link}"

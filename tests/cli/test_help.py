import os
import pty
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from gitreview.cli import app

import reference
from command_lines import unknown_words

DOCS = Path(__file__).parents[2] / "docs"
NAMES = list(app.MODULES)


def test_the_help_is_grouped(repo):
    text = repo.review("-h")
    assert text == repo.review("help")
    assert all(f"\n{heading}:\n" in text for heading in app.GROUPS)
    assert "Examples:" in repo.review("help", "reviews", "rename")


@pytest.mark.parametrize("name", NAMES)
def test_every_command_has_an_example(name):
    assert f"git review {name}" in app.load(name).epilog


def test_the_reference_is_the_helps():
    assert (DOCS / "commands.md").read_text() == reference.markdown(), "run `make docs`"
    assert (DOCS / "git-review.1").read_text() == reference.man_page(), "run `make docs`"


def test_commands_in_the_docs_exist():
    text = "".join(page.read_text() for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")])
    lines = re.findall(r"^(?:\$ )?git review (.*)", text, re.MULTILINE)
    assert len(lines) > len(NAMES)
    for line in lines:
        assert unknown_words(shlex.split(re.split(r" [|&<>]", line)[0], comments=True)) == [], line


@pytest.fixture
def need(unavailable):
    return lambda program: shutil.which(program) or unavailable(f"{program} is not installed")


def test_completion_in_bash(repo):
    thread = repo.api.comment(body="x")

    def complete(line):
        words = shlex.join(line.split(" "))
        script = f'eval "$(git review completion bash)"; COMP_WORDS=({words})'
        script += f'; COMP_CWORD={line.count(" ")}; _git_review; printf "%s\\n" "${{COMPREPLY[@]}}"'
        return repo.run("bash", "-c", script).stdout.split()

    assert complete("git review res") == ["resolve"]
    assert complete("git -C . review reviews re") == ["rename", "reopen"]
    assert complete("gitreview list --wa") == ["--waiting"]
    assert complete("git review list --waiting ") == ["author", "reviewer"]
    assert complete("git review reply -m text ") == [thread.id]
    assert complete("git review list --review ") == ["main"]
    assert complete("git review comment li") == []


def test_completion_in_fish(repo, need):
    script = "git review completion fish | source; complete -C 'git review list --wai'"
    assert "--waiting" in repo.run(need("fish"), "-c", script).stdout


def test_completion_in_zsh(repo, need):
    setup = 'autoload -U compinit; compinit -u; eval "$(git review completion zsh)"\n'
    Path(os.environ["HOME"], ".zshrc").write_text(setup)
    ours, theirs = pty.openpty()
    os.write(ours, b"git review --vers\t> out\nexit\n")
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run(
        [need("zsh"), "-i"],
        cwd=repo.path,
        start_new_session=True,
        timeout=120,
        check=False,
        **streams,
    )
    os.close(ours)
    os.close(theirs)
    assert repo.read("out").startswith("gitreview ")


def test_git_finds_the_man_page(repo, need, tmp_path):
    need("man")
    (tmp_path / "man/man1").mkdir(parents=True)
    shutil.copy(DOCS / "git-review.1", tmp_path / "man/man1")
    text = repo.review("--help", env={"MANPATH": str(tmp_path / "man")})
    assert "git review comment [PATH[:A[-B]]]" in text

"""The man page and `docs/commands.md`, made from the help by `make docs`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from typer.core import TyperArgument, TyperGroup, TyperOption

from gitreview.cli import app
from gitreview.cli.settings import shared_options

_STATUS = "The exit status is 0 when done, 1 on failure and 2 for wrong usage."


class _Page(NamedTuple):
    usage: str
    paragraphs: list[str]
    options: list[tuple[str, str]]
    examples: list[str]


def man_page() -> str:
    about = _page("", app.root())
    lines = [
        '.TH GIT\\-REVIEW 1 "" gitreview "Git Manual"',
        ".nh",
        ".ad l",
        ".SH NAME",
        f"git\\-review \\- {_roff(about.paragraphs[0])}",
        ".SH SYNOPSIS",
        "\\fBgit review\\fR [COMMAND] [OPTIONS]",
        ".SH DESCRIPTION",
        *_man_body(about._replace(options=_shared(), paragraphs=[*about.paragraphs[1:], _STATUS])),
    ]
    for heading, pages in _sections():
        lines.append(f".SH {heading.upper()}")
        for page in pages:
            lines += [f'.SS "{_roff(page.usage)}"', *_man_body(page)]
    return "\n".join(lines) + "\n"


def markdown() -> str:
    lines = ["# Commands", "", "Made from the help by `make docs`.", _STATUS]
    lines += ["These options go before a command or after it:", *_table(_shared())]
    for heading, pages in _sections():
        lines += ["", f"## {heading}"]
        for page in pages:
            lines += ["", f"### `{page.usage}`", "", "\n\n".join(page.paragraphs)]
            lines += [*_table(page.options), "", "```sh", *page.examples, "```"]
    return "\n".join(lines) + "\n"


def _sections() -> Iterator[tuple[str, list[_Page]]]:
    for heading, names in app.GROUPS.items():
        pages = []
        for name in names:
            command = app.load(name)
            assert command
            pages.append(_page(name, command))
            for below in command.commands.values() if isinstance(command, TyperGroup) else ():
                assert isinstance(below, app.Command)
                pages.append(_page(f"{name} {below.name}", below))
        yield heading, pages


def _page(name: str, command: app.Command) -> _Page:
    arguments = [p.metavar or "" for p in command.params if isinstance(p, TyperArgument)]
    options = [p for p in command.params if isinstance(p, TyperOption) and p.expose_value]
    return _Page(
        usage=" ".join(filter(None, ["git review", name, *arguments])),
        paragraphs=[" ".join(text.split()) for text in (command.help or "").split("\n\n")],
        options=[_option(option) for option in options],
        examples=[line.strip() for line in (command.epilog or "").splitlines()[2:]],
    )


def _option(option: TyperOption) -> tuple[str, str]:
    names = ", ".join(
        sorted([*option.opts, *option.secondary_opts], key=lambda name: name[1] == "-")
    )
    value = option.metavar or "|".join(map(str, getattr(option.type, "choices", ())))
    return f"{names} {value}".strip(), option.help or ""


def _shared() -> list[tuple[str, str]]:
    return [_option(option) for option in shared_options()]


def _table(options: list[tuple[str, str]]) -> list[str]:
    rows = ["| `{}` | {} |".format(name.replace("|", "\\|"), text) for name, text in options]
    return ["", "| Option | Meaning |", "|---|---|", *rows] if rows else []


def _man_body(page: _Page) -> Iterator[str]:
    for paragraph in page.paragraphs:
        yield from (".PP", _roff(paragraph))
    for name, text in page.options:
        yield from (".TP", f"\\fB{_roff(name)}\\fR", _roff(text))
    yield from (".PP", ".RS 4", ".nf", *map(_roff, page.examples), ".fi", ".RE")


def _roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("`", "\\(ga")


if __name__ == "__main__":
    docs = Path(sys.argv[1])
    (docs / "git-review.1").write_text(man_page(), encoding="utf-8")
    (docs / "commands.md").write_text(markdown(), encoding="utf-8")

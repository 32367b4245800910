"""Arguments that several commands take, and where a comment's text comes from."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gitreview.model.errors import InvalidInput, ReviewError
from gitreview.service import preferences

ThreadId = Annotated[str, typer.Argument(metavar="THREAD", help="Its id, or a unique prefix.")]
ThreadIds = Annotated[
    list[str] | None, typer.Argument(metavar="[THREAD]...", help="Ids, or unique prefixes.")
]
Paths = Annotated[
    list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files and folders.")
]
Message = Annotated[
    list[str] | None,
    typer.Option("--message", "-m", metavar="TEXT", help="The text. Several make paragraphs."),
]
MessageFile = Annotated[
    str | None,
    typer.Option("--file", "-F", metavar="FILE", help="Read the text from a file; - is stdin."),
]
Draft = Annotated[bool, typer.Option("--draft", help="Keep it to yourself until you submit.")]
All = Annotated[bool, typer.Option("--all", "-a", help="Include resolved threads.")]
At = Annotated[
    str | None, typer.Option("--at", metavar="REV", help="Use this commit, not the work tree.")
]

_SCISSORS = "# ------------------------ >8 ------------------------"


def refuse_with(option: str, others: Mapping[str, object]) -> None:
    """Refuse whichever of the other options was given beside this one."""
    for name, value in others.items():
        if value not in (None, False, []):
            raise typer.BadParameter(f"{option} and {name} cannot be used together.")


def given_text(message: list[str] | None, file: str | None) -> str | None:
    if file is not None:
        from gitreview.service.inputs import read_text

        refuse_with("-F", {"-m": message})
        return read_text(file)
    return "\n\n".join(message) if message else None


def ready_text(message: list[str] | None, file: str | None) -> str | None:
    """The text, unless it may have yet to be typed: in git's editor, or on standard input."""
    return given_text(message, file) if message or file not in (None, "-") else None


@contextmanager
def typed_text(file: str | None, about: str, initial: str = "") -> Iterator[str]:
    """From standard input or else git's editor, where the text outlives a failed write."""
    if (text := given_text(None, file)) is not None:
        yield text
        return
    can_ask = (sys.stdin.isatty() and sys.stderr.isatty()) or "GIT_EDITOR" in os.environ
    if not can_ask or not (editor := preferences.editor()):
        yield ""
        return
    draft, text = _edit(editor, about, initial)
    try:
        yield text
    except ReviewError as error:
        if text.strip():
            draft.write_text(text, encoding="utf-8")
            hint = f"{error.hint} Your text is kept: `-F {draft}` uses it again."
            raise type(error)(error.code, error.message, hint) from error
        draft.unlink()
        raise
    draft.unlink()


def _edit(editor: str, about: str, initial: str) -> tuple[Path, str]:
    import shlex
    import tempfile

    from gitreview.service.inputs import read_text

    handle, name = tempfile.mkstemp(prefix="git-review-", suffix=".md")
    # Markdown headings start with `#` too, so only what follows the scissors is dropped.
    with open(handle, "w", encoding="utf-8", errors="replace") as stream:
        stream.write(f"{initial}\n{_SCISSORS}\n# {about}\n# Write above the line.\n")
    quoted = f'"{name}"' if os.name == "nt" else shlex.quote(name)
    if subprocess.run(f"{editor} {quoted}", shell=True, stdout=sys.stderr, check=False).returncode:
        raise InvalidInput(
            "editor_failed",
            f"the editor ({editor}) failed",
            f"Give the text with `-m` or `-F`. Anything you saved is in {name}.",
        )
    return Path(name), read_text(name).partition(_SCISSORS)[0]

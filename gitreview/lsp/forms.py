"""Ask for text, which the protocol cannot: the user types it in a file, as for `git commit`."""

import asyncio
import os
import re
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gitreview.model.errors import InvalidInput, ReviewError, from_os_error
from gitreview.model.safety import safe
from gitreview.model.views import Thread

Finish = Callable[[str], Thread]
Done = Callable[[Thread], Awaitable[None]]


@dataclass
class Form:
    file: Path
    blank: str
    """What the file began with, above its note."""
    note: str
    write: Finish
    done: Done
    is_open: bool | None = None
    """None for as long as the editor has not told us of the file."""

    def text(self) -> str:
        """What was typed and saved. Empty if that is nothing."""
        try:
            saved = self.file.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise from_os_error(error) from error
        except UnicodeDecodeError as error:
            raise InvalidInput("bad_encoding", "the comment is not UTF-8", "Retype it.") from error
        # An editor may have wrapped the note as it saved.
        typed = re.sub(r"\s+".join(map(re.escape, self.note.split())), "", saved)
        return "" if typed.strip() in ("", self.blank.strip()) else typed


class Forms:
    """A form is sent once it is saved and closed, so that saving half of it shares nothing."""

    def __init__(self, complain: Callable[[ReviewError], None]) -> None:
        self._complain = complain
        self._forms: dict[Path, Form] = {}

    def make(
        self,
        folder: Path,
        title: str,
        blank: str,
        write: Finish,
        done: Done,
    ) -> Path:
        handle, name = tempfile.mkstemp(dir=folder, prefix="COMMENT_", suffix=".md")
        note = f"<!-- {safe(title)}. Save and close to send it. -->"
        with open(handle, "w", encoding="utf-8") as stream:
            stream.write(f"{blank}\n\n{note}\n")
        file = Path(os.path.realpath(name))
        self._forms[file] = Form(file, blank, note, write, done)
        return file

    def mark(self, file: Path | None, *, is_open: bool) -> None:
        if file and (form := self._forms.get(Path(os.path.realpath(file)))):
            form.is_open = is_open

    def finished(self) -> list[Form]:
        """Take out the forms that are due to be sent or thrown away."""
        due = [form for form in self._forms.values() if _is_finished(form)]
        return [self._forms.pop(form.file) for form in due]

    async def send(self, form: Form) -> None:
        try:
            if thread := await asyncio.to_thread(_send, form):
                await form.done(thread)
        except ReviewError as error:
            hint = f"{error.hint} Your text is kept in {form.file}."
            self._complain(ReviewError(error.code, error.message, hint))

    def send_saved(self) -> None:
        """Leaving the editor closes every form. One that cannot be sent stays on disk."""
        while self._forms:
            with suppress(ReviewError):
                _send(self._forms.popitem()[1])


def _is_finished(form: Form) -> bool:
    if form.is_open is not None:
        return not form.is_open
    # This editor will not say when it closes the file, so saving has to do.
    try:
        return bool(form.text())
    except ReviewError:
        return True


def _send(form: Form) -> Thread | None:
    thread = form.write(text) if (text := form.text()) else None
    with suppress(OSError):
        form.file.unlink()
    return thread

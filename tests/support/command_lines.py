"""Check a command line that a text names against the program."""

from typer.core import TyperGroup

from gitreview.cli import app


def unknown_words(words):
    """The commands and options in a command line that the program does not have."""
    command = app.root()
    while isinstance(command, TyperGroup) and words and not words[0].startswith("-"):
        if (command := command.get_command(None, words[0])) is None:
            return [words[0]]
        words = words[1:]
    known = {"-", "-h", *(name for p in command.params for name in (*p.opts, *p.secondary_opts))}
    return [word for word in words if word.startswith("-") and word not in known]

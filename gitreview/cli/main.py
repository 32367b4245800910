"""The entry point: run a command, and turn whatever goes wrong into a message and a status."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

FAILED, USAGE, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141


def main() -> NoReturn:
    # Start-up makes many objects and no garbage, so collecting as often as usual only costs time.
    gc.set_threshold(100_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(args: Sequence[str]) -> int:
    import typer

    from gitreview.cli import app, terminal
    from gitreview.cli.settings import settings
    from gitreview.model.errors import ReviewError, from_os_error

    terminal.prepare()
    try:
        status = app.root().main(args, app.program_name(), standalone_mode=False)
        sys.stdout.flush()
    except ReviewError as error:
        terminal.report(error.code, error.message, error.hint, settings.json)
        return FAILED
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else app.program_name()
        message = error.format_message().removeprefix("Invalid value: ")
        terminal.report("usage", message, f"See `{command} -h`.", "--json" in args)
        return USAGE
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except OSError as cause:
        failure = from_os_error(cause)
        terminal.report(failure.code, failure.message, failure.hint, settings.json)
        return FAILED
    except MemoryError as exhausted:
        # The traceback holds whatever filled the memory.
        exhausted.__traceback__ = exhausted.__context__ = None
        gc.collect()
        hint = "Split a large input into smaller files, or allow the command more memory."
        terminal.report("out_of_memory", "there is not enough memory", hint, settings.json)
        return FAILED
    return status if isinstance(status, int) else 0

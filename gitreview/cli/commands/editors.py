"""Commands that start the reviewer's other front ends."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gitreview.cli.comparing import takes_comparison
from gitreview.cli.settings import settings
from gitreview.cli.terminal import emit

if TYPE_CHECKING:
    from gitreview.model.comparison import Comparison

if TYPE_CHECKING:
    from gitreview.model.comparison import Comparison


@takes_comparison
def ui(wanted: "Comparison") -> None:
    """Review the changes in a full-screen diff view.

    It takes what `diff` takes. Press ? in it for the keys.

    Examples:
      git review ui
      git review ui --review fix-cart
      git review ui --at origin/fix-cart -w
    """
    from gitreview import tui

    tui.run(settings.review, settings.agent, wanted)


@takes_comparison
def web(
    wanted: "Comparison",
    port: Annotated[
        int | None,
        typer.Option("--port", metavar="N", min=0, max=65535, help="By default, as last time."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Review in the browser.

    It serves this clone on this machine alone, until you press Ctrl-C. The first line that it
    prints is the address, with a token that lets the browser in.

    Examples:
      git review web
      git review web --review fix-cart
      git review web --no-open --port 8040 PLAN.md
    """
    from gitreview.web.server import serve
    from gitreview.web.site import Site

    def tell(address: str) -> None:
        emit({"url": address}, lambda: [address])
        sys.stdout.flush()
        if sys.stderr.isatty():
            sys.stderr.write("Serving reviews at that address. Ctrl-C stops it.\n")

    serve(Site(None, settings.review, settings.agent), wanted, port, not no_open, tell)


def lsp() -> None:
    """Serve threads to an editor, as a language server.

    Examples:
      git review lsp
    """
    from gitreview import lsp

    lsp.serve(settings.review, settings.agent)

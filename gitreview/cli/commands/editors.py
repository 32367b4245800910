"""Commands that start the reviewer's other front ends."""

from typing import TYPE_CHECKING

from gitreview.cli.comparing import takes_comparison
from gitreview.cli.settings import settings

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


def lsp() -> None:
    """Serve threads to an editor, as a language server.

    Examples:
      git review lsp
    """
    from gitreview import lsp

    lsp.serve(settings.review, settings.agent)

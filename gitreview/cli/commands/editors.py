"""Commands that start the reviewer's other front ends."""

from gitreview.cli.settings import settings


def ui() -> None:
    """Review the changes in a full-screen diff view.

    Press ? in it for the keys.

    Examples:
      git review ui
      git review ui --review fix-cart
    """
    from gitreview import tui

    tui.run(settings.review, settings.agent)


def lsp() -> None:
    """Serve threads to an editor, as a language server.

    Examples:
      git review lsp
    """
    from gitreview import lsp

    lsp.serve(settings.review, settings.agent)

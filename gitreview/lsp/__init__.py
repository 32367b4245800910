"""The language server. `docs/editors.md` describes what it offers."""

import logging
import sys

from pygls.exceptions import JsonRpcException

from gitreview.lsp import changes, commands, features, team
from gitreview.lsp.server import Server
from gitreview.model.errors import InvalidInput
from gitreview.service.service import agent_name


def serve(review: str | None, agent: str | None) -> None:
    """Speak the protocol on standard input and output, until the editor leaves."""
    if sys.stdin.isatty():
        raise InvalidInput(
            "not_an_editor",
            "`lsp` is for an editor to start, not for a terminal",
            "See docs/editors.md for the set-up, or run `git review ui` here.",
        )
    # A person types in an editor, even in one that was started from an agent's shell. But that
    # agent may as well be the client, so nothing is then signed or merged in the person's name.
    server = Server(review, agent or "", may_sign=bool(agent) or agent_name(agent) is None)
    for part in (features, commands, changes, team):
        part.register(server)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected)
    try:
        server.start_io()
    finally:
        server.forms.send_saved()


def _is_unexpected(record: logging.LogRecord) -> bool:
    """A refusal reaches the editor as a response, and needs no traceback in its log."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))

"""Have the editor make a suggested change in one of its buffers."""

import asyncio
import time

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.workspace import PositionCodec, TextDocument

from gitreview.lsp.display import height, lines_of
from gitreview.lsp.server import Server
from gitreview.model.errors import Refused
from gitreview.service.editors import Replacement

# Editors hold back news of a change for a moment, in case more follow.
_ECHO_SECONDS = 5.0


async def make(ls: Server, document: TextDocument, text: str | None, change: Replacement) -> None:
    """Return once the buffer has the change. `text` is what the change was worked out for."""
    can = ls.client_capabilities.workspace
    if not (can and can.apply_edit):
        raise Refused(
            "no_edits",
            "this editor does not take edits from a language server",
            f"Save the file, and run `git review apply {change.thread}`.",
        )
    if text is None or document.source != text:
        raise _not_made(change)
    if change.adds_newline:
        change = change._replace(lines=[*change.lines, ""])
    lines = lines_of(text)
    if lines[change.start - 1 : change.end] == change.lines:
        return
    edit = _text_edit(text, change, ls.workspace.position_codec)
    if can.workspace_edit and can.workspace_edit.document_changes:
        target = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
        whole = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, [edit])])
    else:
        whole = types.WorkspaceEdit(changes={document.uri: [edit]})
    try:
        params = types.ApplyWorkspaceEditParams(edit=whole, label="Apply suggestion")
        answer = await ls.workspace_apply_edit_async(params)
    except JsonRpcException as error:
        raise _not_made(change) from error

    # Neovim says "applied" of an edit that it dropped as stale, so the text is what counts.
    lines[change.start - 1 : change.end] = change.lines
    through = min(change.start + len(change.lines), height(lines))
    deadline = time.monotonic() + _ECHO_SECONDS
    while document.source == text or lines_of(document.source)[:through] != lines[:through]:
        if not answer.applied or time.monotonic() > deadline:
            raise _not_made(change)
        await asyncio.sleep(0.02)


def _text_edit(text: str, change: Replacement, codec: PositionCodec) -> types.TextEdit:
    lines = lines_of(text)

    def end_of(number: int) -> types.Position:
        return types.Position(number - 1, codec.client_num_units(lines[number - 1]))

    start, end = types.Position(change.start - 1, 0), end_of(change.end)
    if not change.lines:
        # Removed lines take a line end with them: their own, or at the very end the one before.
        if change.end < len(lines):
            end = types.Position(change.end, 0)
        elif change.start > 1:
            start = end_of(change.start - 1)
    ending = "\r\n" if "\r\n" in text else "\n"
    return types.TextEdit(types.Range(start, end), ending.join(change.lines))


def _not_made(change: Replacement) -> Refused:
    return Refused(
        "edit_declined",
        f"the editor did not make the change in '{change.path}'",
        "Try again when the file can be edited and is not being typed in.",
    )

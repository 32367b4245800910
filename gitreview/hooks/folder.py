"""Make the MCP tools follow the agent into a worktree. Their server stays where it was started."""

from gitreview.hooks import protocol


def folder() -> None:
    payload = protocol.read_payload()
    given = payload.get("tool_input")
    if isinstance(given, dict) and not given.get("folder"):
        # With no decision beside it, the call still needs whatever approval it needed.
        changed = {"updatedInput": given | {"folder": protocol.folder_of(payload)}}
        protocol.answer({"hookSpecificOutput": {"hookEventName": "PreToolUse", **changed}})

"""The hook contract of Claude Code: a JSON payload in, and perhaps a JSON answer out."""

import os
import sys

Payload = dict[str, object]


class _Defaults:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def _decode(text: str) -> object:
    """`json.loads`, by way of its C scanner: importing `json` adds a tenth to the guard's time."""
    try:
        value, end = __import__("_json").make_scanner(_Defaults)(text, 0)
        if not text[end:].strip():
            return value
    except Exception:
        pass
    import json

    return json.loads(text)


def read_payload() -> Payload:
    payload = _decode(sys.stdin.buffer.read().decode(errors="surrogateescape").lstrip("\ufeff"))
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload


def folder_of(payload: Payload) -> str:
    cwd = payload.get("cwd")
    return os.path.abspath(cwd) if isinstance(cwd, str) and cwd else os.getcwd()


def shell_line(payload: Payload) -> str | None:
    """The command of a call of the Bash tool, or None for another tool."""
    tool, given = payload.get("tool_name"), payload.get("tool_input")
    if isinstance(tool, str) and tool != "Bash":
        return None
    command = given.get("command") if isinstance(given, dict) else None
    if not isinstance(command, str):
        raise ValueError("the payload has no tool_input.command")
    return command


def answer(document: Payload) -> None:
    import json

    sys.stdout.write(json.dumps(document) + "\n")
    sys.stdout.flush()


def decide(decision: str, reason: str) -> None:
    """Deny a tool call, or ask the user. To allow is to stay silent, which waives no prompt."""
    verdict = {"permissionDecision": decision, "permissionDecisionReason": reason}
    answer({"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}})

"""What hooks are given and give back: a JSON payload in, and perhaps a JSON answer out."""

import os
import sys

Payload = dict[str, object]
_SHELL_TOOLS = ("bash", "powershell", "monitor", "shell", "run_shell_command")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory", "cwd")
_CANNOT_ASK = "This needs the user's consent, and a hook cannot ask here. Ask them to run it."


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
    cwd, roots = payload.get("cwd"), payload.get("workspace_roots")
    if not cwd and isinstance(roots, list) and roots:
        cwd = roots[0]
    return os.path.abspath(cwd) if isinstance(cwd, str) and cwd else os.getcwd()


def answer(document: Payload) -> None:
    import json

    sys.stdout.write(json.dumps(document) + "\n")
    sys.stdout.flush()


class ShellCall:
    """A command that an agent is about to run, as that agent describes it and wants it answered.

    Unless it is named, the agent is known by its payload: Cursor and Copilot also run the hooks in
    Claude Code's settings. Variables would mislead, as one agent may have started another.
    """

    def __init__(self, agent: str | None = None) -> None:
        self._named = agent
        self._payload: Payload = {}

    def read(self) -> tuple[str | None, str]:
        """The command line, or None for a tool that runs none, and the folder that it starts in."""
        payload = self._payload = read_payload()
        tool, cwd = payload.get("tool_name", payload.get("toolName")), folder_of(payload)
        if isinstance(tool, str) and tool.lower() not in _SHELL_TOOLS:
            return None, cwd
        given = payload.get("tool_input", payload.get("toolArgs", payload))
        given = _decode(given) if isinstance(given, str) else given
        if isinstance(given, dict) and isinstance(line := given.get("command"), str):
            inner = next((given[key] for key in _FOLDER_KEYS if given.get(key)), "")
            is_own = given is not payload and isinstance(inner, str)
            return line, os.path.abspath(os.path.join(cwd, inner)) if is_own else cwd
        if tool == "Monitor":  # It may watch a socket instead.
            return None, cwd
        raise ValueError("the payload has no tool_input.command")

    def decide(self, decision: str, reason: str) -> None:
        """Deny the call, or ask the user. To allow is to stay silent, which waives no prompt."""
        payload = self._payload
        agent = self._named or _sender(payload)
        is_borrowed = not self._named and agent in ("cursor", "copilot") and "tool_name" in payload
        if decision == "ask" and (is_borrowed or agent not in ("claude", "copilot")):
            decision, reason = "deny", f"{reason}\n{_CANNOT_ASK}"
        verdict: Payload = {"permissionDecision": decision, "permissionDecisionReason": reason}
        claudes: Payload = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}}
        answers: dict[str, Payload] = {
            "claude": claudes,
            "codex": claudes,
            "copilot": verdict,
            "cursor": {"permission": decision, "user_message": reason, "agent_message": reason},
        }
        own = answers.get(agent, {"decision": decision, "reason": reason})
        answer(own | claudes if is_borrowed else own)


def _sender(payload: Payload) -> str:
    event = payload.get("hook_event_name")
    if "toolName" in payload:
        return "copilot"
    if event in ("beforeShellExecution", "preToolUse") or "cursor_version" in payload:
        return "cursor"
    if event == "BeforeTool":
        return "gemini"
    if "turn_id" in payload:
        return "codex"
    return "copilot" if "timestamp" in payload else "claude"

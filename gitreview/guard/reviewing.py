"""Runs of `git review` that are a person's to decide."""

import os
import re

from gitreview.guard.shell.options import Options

RULE = "reviewGate"
# What tells `git review` that its caller is an agent.
MARKS = (
    *("GIT_REVIEW_AGENT", "CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID"),
    *("GEMINI_CLI", "COPILOT_CLI", "OPENCODE", "CURSOR_AGENT"),
)
_GRAMMAR = "review= agent= m|message= F|file= at= approve h|help"
_DEEDS = {
    "dismiss": "lift someone's request for changes",
    "merge": "merge a review",
    "close": "close a review",
}


def objection(args: list[str], env: dict[str, str], line: str) -> str | None:
    options = Options(_GRAMMAR, args)
    words = options.operands
    if options.has("help"):
        return None
    if _drops_mark(options, env, line):
        deed = "act in the user's own name, without the agent's mark"
    elif words[:1] == ["submit"] and options.has("approve"):
        deed = "approve a change"
    elif words[:2] == ["reviews", "delete"]:
        deed = "delete a review"
    elif not (deed := _DEEDS.get("".join(words[:1]), "")):
        return None
    return f"This would {deed}, which is for the user to decide."


def _drops_mark(options: Options, env: dict[str, str], line: str) -> bool:
    if (given := options.value("agent")) is not None:
        return not given.strip()
    if (named := env.get(MARKS[0])) is not None:
        # What the agent's own environment sets is the user's choice, not the line's.
        return not named.strip() and named != os.environ.get(MARKS[0])
    if "HOME" in os.environ and "HOME" not in env:
        return True
    # A hook may not inherit the variables that the agent gives its commands.
    emptied = re.findall(r"\b(\w+)=(?:''|\"\")?(?=[\s;&]|$)", line)
    unset = " ".join(re.findall(r"(?:\bunset\b|\bexport -n|\benv\b)[^;&|\n]*", line))
    dropped = {*emptied, *re.findall(r"[A-Z][A-Z_]+", unset)}
    return any((name in dropped or os.getenv(name)) and not env.get(name) for name in MARKS)

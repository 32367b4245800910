"""Keep an agent's shell commands from harming the repository.

This runs before every command, so it imports no other layer, and the rest of itself only for a
line that may concern git.
"""

from gitreview.guard.triage import may_concern_git
from gitreview.hooks import protocol


def guard(agent: str | None = None) -> None:
    call = protocol.ShellCall(agent)
    try:
        line, cwd = call.read()
        if line is None or not may_concern_git(line, cwd):
            return
        from gitreview.guard.judge import judge_in_time

        verdict = judge_in_time(line, cwd, call.decide)
    except Exception as error:
        verdict = (
            "deny",
            f"gitreview's guard could not check this command ({type(error).__name__}: "
            f"{str(error)[:200]}). Try it as separate, simpler commands. If those are denied too, "
            "tell the user, who can run it or reinstall gitreview.",
        )
    if verdict:
        call.decide(*verdict)

"""Git's pre-receive hook. Unlike an agent's hooks, it refuses whenever it cannot run."""

import os
import sys

from gitreview.model.safety import safe


def pre_receive() -> int:
    try:
        from gitreview.service.receiving import refusals

        found = refusals(os.fsdecode(sys.stdin.buffer.read()).split("\n"))
    except Exception as error:
        cause = " ".join(
            filter(None, [f"{error or type(error).__name__}.", getattr(error, "hint", "")])
        )
        _say(f"git review: the push could not be checked, so it is refused: {cause}")
        return 1
    for ref in dict.fromkeys(ref for ref, _ in found):
        reasons = [reason for each, reason in found if each == ref]
        _say(f"git review: {ref} is refused:")
        _say(*(f"  {reason.message} ({reason.code})" for reason in reasons))
        _say(*dict.fromkeys(f"hint: {reason.hint}" for reason in reasons))
    return int(bool(found))


def _say(*lines: str) -> None:
    text = "".join(f"{safe(line)}\n" for line in lines)
    sys.stderr.buffer.write(text.encode(errors="backslashreplace"))

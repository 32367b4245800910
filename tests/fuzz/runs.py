"""Look for slow inputs that a fuzzer rarely finds: `python tests/fuzz/runs.py TARGET BYTES`.

Each is a long run of one piece, alone or put into a sample. Those that take over three seconds of
CPU are printed. It needs a POSIX timer.
"""

import signal
import sys
import time

from targets import TARGETS

_SECONDS = 3
_SPACES = [" ", "\n", "\r", "\t", "\\", "a", "9"]
_MARKUP = [
    *"`*_[(<>#~|&-",
    "> ",
    "```a\n",
    "` ``",
    "<!--",
    "<details>",
    "<a ",
    "![",
    "![a](",
    "<b>",
]
_MARKUP += ["<details><summary>", "<code>", "<pre>", "a:1", "[1]](", "wait ", "1. ", "**a:1**\n"]
_JSON = [*'[{"1', "[]\n", "{}\n", "1\n", "{\n", '{"a":', "[\n", "```", "\\r", "./", "\\u0301"]
_SHELL = [*"(){}'\"`$;&|<*!", "$(", "((", "${x", "{,}", "{a,b}", "<<E ", "a=b ", "env ", "x+=$x;"]
_SHELL += ["if a;then ", "eval ", "a||", "$x", "[[ ", "cat<f>>f;", "\\\n"]
# For each reader, the pieces, and the texts in which a run takes the place of `%s`.
_CASES = {
    "events": (_JSON, ["%s", '{"op":"link","meta":{"a":%s']),
    "shell": (_SHELL, ["%s", "x=a;echo a>f;echo %s", "x=a;echo a>f;%s"]),
    "comments": (_JSON, ["%s", "[]\n%s{", '{"%s":1}', '{"line":"%sx"}']),
    "handoff": (_JSON, ['{"metadata":{"owner":"%s!","repo":"r","pr_number":1}}']),
    "log": (_JSON, ["%s", '{"op":"add_thread","id":"t","body":"%sx","snapshot":"%sx"}']),
    "words": ([*_MARKUP, "_a_|", "http://", "\u0301\u0316", "\u0f73", "\ufdfa"], ["é%sx", "%s`x"]),
    "coderabbit": (
        _MARKUP,
        [
            "**%sx",
            "<details><summary>Nitpick comments (1)</summary>\n"
            "<details><summary>a.py (1)</summary>\n`1`: %sx",
        ],
    ),
    "qodo": (_MARKUP, ["1. %sx", "Code Review by Qodo\n<details><summary>1. a</summary>\n%sx"]),
    "copilot": (_MARKUP, ["### Suppressed comments (1)\n%sx"]),
    "gemini": (_MARKUP, ["### a.py (1)\n%sx"]),
    "bugbot": (_MARKUP, ["### a\n<!-- LOCATIONS START\n%sx\n-->"]),
    "codex": (_MARKUP, ["![P1](a) %sx"]),
    "greptile": (_MARKUP, ["### Comments outside diff\n1. `a`\n%sx"]),
    "sourcery": (_MARKUP, ["feedback:\n- %sx", "## Summary\n%sa.py:1"]),
    "notice": (_MARKUP, ["wait %sx"]),
}


def _give_up(*_):
    raise TimeoutError


def main():
    if len(sys.argv) != 3 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    signal.signal(signal.SIGPROF, _give_up)
    tried = slow = 0
    for name, reader in TARGETS[sys.argv[1]].items():
        pieces, forms = _CASES.get(name, ([], []))
        for form, piece in ((form, piece) for form in forms for piece in _SPACES + pieces):
            data = form.replace("%s", piece * (int(sys.argv[2]) // len(piece.encode()))).encode()
            signal.setitimer(signal.ITIMER_PROF, _SECONDS)
            try:
                reader.read(data)
            except (TimeoutError, MemoryError):
                slow += 1
                print(f"{name}: {piece!r} in {form!r}", flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
            tried += 1
    print(f"{slow} of {tried} were slow, in {time.process_time():.0f} s")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()

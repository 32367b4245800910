"""Programs that start another program."""

import re

from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import Call, locate
from gitreview.guard.shell.syntax import MAX_CHARS, UNKNOWN, TooComplex

# Each one's options, and how many operands come before the command.
_WRAPPERS = {
    "builtin": ("", 0),
    "caffeinate": ("t= w=", 0),
    "chronic": ("", 0),
    "command": ("", 0),
    "doas": ("u= C=", 0),
    "env": ("u|unset= C|chdir= S|split-string= a|argv0= i|ignore-environment", 0),
    "exec": ("a=", 0),
    "flock": ("w|wait|timeout= E|conflict-exit-code=", 1),
    "gtimeout": ("k|kill-after= s|signal=", 1),
    "ionice": ("c|class= n|classdata=", 0),
    "nice": ("n|adjustment=", 0),
    "noglob": ("", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "stdbuf": ("i|input= o|output= e|error=", 0),
    "sudo": ("u|user= g|group= D|chdir= h|host= p|prompt= C|close-from= r|role= t|type= T=", 0),
    "taskset": ("", 1),
    "time": ("f|format= o|output=", 0),
    "timeout": ("k|kill-after= s|signal=", 1),
    "unbuffer": ("", 0),
    "watch": ("n|interval=", 0),
}
_XARGS = "I|J= i|replace? n|max-args= L|max-lines= l? P|max-procs= s|max-chars= d|delimiter= E= e? "
_XARGS += "a|arg-file= r|no-run-if-empty 0|null"
SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
_MAX_RUNS = 200


def unwrap(call: Call) -> list[Call] | None:
    """What a wrapper starts. None if this is no wrapper."""
    if call.name == "xargs":
        return _xargs(call)
    if call.name in ("su", "script"):
        source = Options("c|command=", call.argv[1:]).value("command")
        return [call.then(["sh", "-c", source])] if source else None
    if call.name not in _WRAPPERS:
        return None
    grammar, skipped = _WRAPPERS[call.name]
    args = ["-i", *call.argv[2:]] if call.argv[1:2] == ["-"] else call.argv[1:]
    options = Options(grammar, args, stop_at_operand=True)
    if call.name == "command" and options.has("v", "V"):
        return None
    inner = call.then(options.operands[skipped:])
    if options.has("ignore-environment"):
        inner.env.clear()
    for name in options.values("unset"):
        inner.env.pop(name, None)
    if folder := options.value("chdir"):
        inner.cwd = locate(call.cwd, folder)
    while inner.argv and re.match(r"\w+=", inner.argv[0]):
        name, _, inner.env[name] = inner.argv.pop(0).partition("=")
    if line := options.value("split-string"):
        inner.argv = ["sh", "-c", f'{line} "$@"', "sh", *inner.argv]
    elif call.name == "watch":
        inner.argv = ["sh", "-c", " ".join(inner.argv)]
    elif call.name == "flock" and inner.argv[:1] in (["-c"], ["--command"]):
        inner.argv = ["sh", "-c", *inner.argv[1:]]
    return [inner] if inner.argv else []


def _xargs(call: Call) -> list[Call]:
    options = Options(_XARGS, call.argv[1:], stop_at_operand=True)
    argv = options.operands or ["echo"]
    text = UNKNOWN if options.has("arg-file") else call.stdin
    mark = options.value("J") or options.value("replace") or "{}" * options.has("replace")
    by_line = mark or options.has("null", "delimiter")
    items = [line.strip() for line in text.splitlines() if line] if by_line else text.split()
    if len(items) > _MAX_RUNS:
        items[_MAX_RUNS:] = [UNKNOWN]
    if mark:
        if sum(arg.count(mark) for arg in argv) * len(text) > MAX_CHARS:
            raise TooComplex
        runs = [[arg.replace(mark, item) for arg in argv] for item in items]
    elif options.value("max-args", "max-lines") == "1":
        runs = [[*argv, item] for item in items]
    else:
        runs = [argv + items] if items or not options.has("no-run-if-empty") else []
    return [Call(run, call.cwd, call.env, "") for run in runs]


def shell_source(call: Call, files: dict[str, str]) -> tuple[str, list[str]] | None:
    """The script and its arguments, if this starts a shell. `files` are those the line wrote."""
    if call.name not in SHELLS:
        script = files.get(locate(call.cwd, call.argv[0]), "") if "/" in call.argv[0] else ""
        interpreter = script.partition("\n")[0] if script.startswith("#!") else "sh"
        return (script, call.argv) if script and "sh" in interpreter else None
    args = [f"-{arg[1:]}" if arg in ("+o", "+O", "+e", "+x") else arg for arg in call.argv[1:]]
    options = Options("o= O= rcfile= init-file=", args, stop_at_operand=True)
    operands = options.operands
    if options.has("n"):
        return "", []
    if options.has("c"):
        return "".join(operands[:1]), operands[1:] or [call.name]
    if options.has("s") or operands[:1] in ([], ["-"]):
        return call.stdin, [call.name, *operands]
    return files.get(locate(call.cwd, operands[0]), UNKNOWN), operands

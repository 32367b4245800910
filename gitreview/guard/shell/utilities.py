"""What the small programs that lines are glued with would print, where that can be known."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from gitreview.guard.shell.options import Options
from gitreview.guard.shell.scope import LIKELY, NO, UNLIKELY, YES, Call, Result, lines, locate
from gitreview.guard.shell.syntax import UNKNOWN
from gitreview.guard.shell.word_reader import unescape


def _echo(call: Call) -> Result:
    args, flags = call.argv[1:], ""
    while args and args[0] in ("-n", "-e", "-ne", "-en"):
        flags += args.pop(0)
    text = " ".join(args) + "\n" * ("n" not in flags)
    return Result(YES, unescape(text) if "e" in flags else text)


def _printf(call: Call) -> Result:
    form, *args = call.argv[1:] or [""]
    pieces = unescape(form).split("%s")
    if "%" in "".join(pieces) or form.startswith("-") or len(form) * len(args) > 1 << 18:
        return Result()
    output, slots = [], len(pieces) - 1
    for start in range(0, len(args) or 1, slots) if slots else [0]:
        values = [*args[start : start + slots], *[""] * len(pieces)]
        output += [piece + value for piece, value in zip(pieces, values, strict=False)][:slots]
        output.append(pieces[-1])
    return Result(YES, "".join(output))


def _test(call: Call) -> Result:
    args = call.argv[1:] if call.name == "test" else call.argv[1:-1]
    sign = -1 if args[:1] == ["!"] else 1
    args = args[sign < 0 :]
    if UNKNOWN in "".join(args):
        return Result(LIKELY, "")
    match args:
        case [left, "=" | "==" | "!=" as operator, right]:
            same = left == right or (call.name == "[[" and fnmatchcase(left, right))
            holds = same != (operator == "!=")
        case ["-n", text] | [text]:
            holds = bool(text)
        case ["-z", text]:
            holds = not text
        case ["-e" | "-f" | "-d", path] if UNKNOWN not in call.cwd:
            # An earlier command may yet make the file, or remove it.
            exists = os.path.exists(locate(call.cwd, path))
            return Result(sign * (LIKELY if exists else UNLIKELY), "")
        case _:
            return Result(LIKELY, "")
    return Result(sign * (YES if holds else NO), "")


def _grep(call: Call) -> Result:
    options = Options("e|regexp= v|invert-match x|line-regexp q|quiet E F", call.argv[1:])
    patterns = options.values("regexp") + options.operands
    is_plain = options.given.keys() <= {"regexp", "invert-match", "line-regexp", "quiet", "E", "F"}
    if not is_plain or len(options.operands) != (not options.has("regexp")):
        return Result()
    # Only fixed strings are tried: a line's own regular expression could run for ever.
    bar = "|" if options.has("E") else "\\|"
    choices = [choice for pattern in patterns for choice in pattern.split(bar)]
    if UNKNOWN in call.stdin or not all(
        re.fullmatch(r"\^?(\\[.*]|[\w/ -]|^\*)+\$?", choice) for choice in choices
    ):
        return Result()
    edge = "\n" * options.has("line-regexp")
    texts = [edge + re.sub(r"[$^]", "\n", c).replace("\\", "") + edge for c in choices]
    kept = [
        line
        for line in call.stdin.splitlines()
        if any(text in f"\n{line}\n" for text in texts) != options.has("invert-match")
    ]
    return lines(kept) if kept else Result(UNLIKELY, "")


def _sed(call: Call) -> Result:
    """Only the kind that takes a fixed text out of each line."""
    match = re.fullmatch(r"s([/|@#])(\^?)([\w/ -]+)\1\1", call.argv[-1])
    if not match or len(call.argv) != 2 or UNKNOWN in call.stdin:
        return Result()
    rows, text = call.stdin.splitlines(), match[3]
    return lines([row.removeprefix(text) if match[2] else row.replace(text, "", 1) for row in rows])


def _cut(call: Call) -> Result:
    options = Options("d|delimiter= f|fields=", call.argv[1:])
    mark = options.value("delimiter") or "\t"
    match = re.fullmatch(r"([1-9])(-?)", options.value("fields") or "")
    if not match or options.operands or UNKNOWN in call.stdin:
        return Result()
    fields = slice(int(match[1]) - 1, None if match[2] else int(match[1]))
    rows = call.stdin.splitlines()
    return lines([mark.join(row.split(mark)[fields]) if mark in row else row for row in rows])


def _passed_on(call: Call) -> Result:
    return Result(LIKELY, call.stdin if call.name == "tee" or len(call.argv) == 1 else UNKNOWN)


def _of_path(change: Callable[[str, str], str]) -> Callable[[Call], Result]:
    def run(call: Call) -> Result:
        is_known = len(call.argv) == 2 and UNKNOWN not in call.argv[1]
        return lines([change(call.cwd, call.argv[1])]) if is_known else Result()

    return run


UTILITIES: dict[str, Callable[[Call], Result]] = {
    ":": lambda call: Result(YES, ""),
    "true": lambda call: Result(YES, ""),
    "false": lambda call: Result(NO, ""),
    "echo": _echo,
    "printf": _printf,
    "pwd": lambda call: lines([call.cwd]),
    "grep": _grep,
    "sed": _sed,
    "cut": _cut,
    "basename": _of_path(lambda cwd, path: os.path.basename(path.rstrip("/"))),
    "dirname": _of_path(lambda cwd, path: os.path.dirname(path.rstrip("/")) or "."),
    "realpath": _of_path(locate),
    **dict.fromkeys(("which", "command"), lambda call: lines(call.argv[-1:])),
    **dict.fromkeys(("test", "[", "[["), _test),
    **dict.fromkeys(("cat", "tee", "sort", "uniq"), _passed_on),
}

"""Follow one simple command: assignments, redirections, built-ins, functions and wrappers."""

import os
import re
import time

from gitreview.guard.shell import wrappers
from gitreview.guard.shell.expansion import Expander
from gitreview.guard.shell.reading import parse
from gitreview.guard.shell.scope import LIKELY, NO, YES, Call, Refusal, Result, Scope, locate
from gitreview.guard.shell.syntax import (
    MAX_CHARS,
    MAX_DEPTH,
    UNKNOWN,
    Array,
    Command,
    Node,
    Redirect,
    Substitution,
    Text,
    TooComplex,
    Word,
    bare,
)
from gitreview.guard.shell.utilities import UTILITIES

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=")
_DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")


class Commands:
    """A subclass says what programs do, by overriding `program` and the three after it."""

    def __init__(self, cwd: str, env: dict[str, str], deadline: float) -> None:
        self.scope = Scope(cwd, env, ["bash"])
        self.deadline = deadline
        self.written_texts: dict[str, str] = {}
        self.undecided_conditions = 0
        self._depth = 0

    def program(self, call: Call) -> Result:
        return UTILITIES[call.name](call) if call.name in UTILITIES else Result()

    def write(self, path: str) -> None:
        """Output is redirected to this file."""

    def empty(self, path: str) -> None:
        """It is not appended, so what the file held is lost."""

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def run(self, node: Node) -> Result:
        raise NotImplementedError

    def within(self, scope: Scope, node: Node) -> Result:
        outer, self.scope = self.scope, scope
        result = self.run(node)
        self.scope = outer
        return result

    @property
    def expander(self) -> Expander:
        return Expander(self.scope, lambda node: self.within(self.scope.copy(), node).output)

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TooComplex

    def command(self, node: Command) -> Result:
        words = list(node.words)
        values: dict[str, list[str]] = {}
        while words and self._assign(words[0], values):
            words.pop(0)
        if words and (name := bare(words[0])) in _DECLARATIONS:
            return self._declare(name, words[1:])
        argv = self.expander.fields(words)
        stdin, targets = self.redirect(node.redirects)
        if argv:
            env = self.scope.environment() | {name: " ".join(v) for name, v in values.items()}
            result = self.start(Call(argv, self.scope.cwd, env, stdin))
        else:
            self.scope.variables.update(values)
            result = Result(LIKELY, "")
        return self.deliver(result, targets)

    def redirect(self, redirects: list[Redirect]) -> tuple[str, list[tuple[str, bool]]]:
        """Standard input, and the files that output goes to, with whether it is appended."""
        stdin, targets = self.scope.stdin, []
        for redirect in redirects:
            operator, word = redirect.operator, redirect.target
            if operator == "<" and word and isinstance(word[0], Substitution) and word[0].is_file:
                stdin = self.within(self.scope.copy(), word[0].body).output
                continue
            text = self.expander.text(word)
            path = locate(self.scope.cwd, text)
            if operator.startswith("<<"):
                stdin = text + "\n" * (operator == "<<<")
            elif operator.startswith("<"):
                stdin = self.written_texts.get(path, UNKNOWN)
            elif not (operator == ">&" and (text.isdigit() or text == "-")):
                self.write(path)
                if not operator.endswith(">>"):
                    self.empty(path)
                if redirect.descriptor in ("", "1"):
                    targets.append((path, operator.endswith(">>")))
        return stdin, targets

    def deliver(self, result: Result, targets: list[tuple[str, bool]]) -> Result:
        for path, appends in targets:
            self.written_texts[path] = (
                self.written_texts.get(path, "") if appends else ""
            ) + result.output
            if sum(map(len, self.written_texts.values())) > MAX_CHARS:
                raise TooComplex
        return Result(result.status, "") if targets and result.output else result

    def start(self, call: Call) -> Result:
        self.check_time()
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooComplex
        result = self._builtin(call) or self._external(call)
        self._depth -= 1
        return result

    def script(self, source: str, call: Call, args: list[str]) -> Result:
        """Follow a script in a new shell."""
        scope = Scope(call.cwd, call.env, args)
        scope.stdin, scope.functions = call.stdin, dict(self.scope.functions)
        return self.within(scope, _parsed(source))

    def _external(self, call: Call) -> Result:
        if (inner := wrappers.unwrap(call)) is not None:
            results = [self.start(each) for each in inner]
            return results[0] if len(results) == 1 else Result()
        if source := wrappers.shell_source(call, self.written_texts):
            return self.script(source[0], call, source[1])
        return self.program(call)

    def _builtin(self, call: Call) -> Result | None:
        scope, (name, *args) = self.scope, call.argv
        if name in scope.functions:
            return self._function(call)
        if name in ("cd", "pushd", "popd"):
            return self._change_folder(name, args)
        if name == "eval":
            return self.run(_parsed(" ".join(args)))
        if name in ("source", ".") and args:
            return self.run(_parsed(self.written_texts.get(locate(call.cwd, args[0]), UNKNOWN)))
        if name == "trap" and args:
            self.within(scope.copy(), _parsed(args[0]))
        elif name == "read":
            return self._read(call)
        elif name == "unset":
            scope.variables.update({variable: [] for variable in args})
        elif name == "shift":
            scope.args = scope.args[:1] + scope.args[2:]
        elif name == "set" and args[:1] == ["--"]:
            scope.args = scope.args[:1] + args[1:]
        elif name in ("exit", "return", "break", "continue"):
            scope.leaving = "" if self.undecided_conditions else name
        else:
            return None
        return Result(LIKELY, "")

    def _function(self, call: Call) -> Result:
        scope = self.scope
        args, scope.args = scope.args, call.argv
        # Without its own definition, a function that calls itself comes to an end.
        body = scope.functions.pop(call.argv[0])
        result = self.run(body)
        self.scope.functions.setdefault(call.argv[0], body)
        self.scope.args = args
        self.scope.leaving = self.scope.leaving.replace("return", "")
        return Result(LIKELY, result.output)

    def _change_folder(self, name: str, args: list[str]) -> Result:
        scope = self.scope
        args = [arg for arg in args if arg == "-" or not arg.startswith("-")]
        if name == "popd" or (name == "pushd" and not args):
            if not scope.folders:
                return Refusal()
            args = [scope.folders.pop()]
        elif args in ([], ["-"]):
            args = scope.variables.get("OLDPWD" if args else "HOME") or [UNKNOWN]
        folder = locate(scope.cwd, args[0])
        if UNKNOWN not in folder and not self.is_folder(folder):
            return Refusal()
        if name == "pushd":
            scope.folders.append(scope.cwd)
        scope.enter(folder)
        return Result(LIKELY, "")

    def _read(self, call: Call) -> Result:
        names = [arg for arg in call.argv[1:] if arg.isidentifier()] or ["REPLY"]
        line, _, rest = call.stdin.partition("\n")
        if call.stdin == self.scope.stdin:
            self.scope.stdin = rest
        values = line.strip().split(None, len(names) - 1)
        values += [UNKNOWN if UNKNOWN in line else ""] * len(names)
        self.scope.variables.update({n: [value] for n, value in zip(names, values, strict=False)})
        return Result(NO if not call.stdin else LIKELY if UNKNOWN in line else YES, "")

    def _declare(self, keyword: str, words: list[Word]) -> Result:
        exports = keyword == "export" or any(bare(word) == "-x" for word in words)
        for word in words:
            if not (name := self._assign(word, self.scope.variables)):
                name, has_value, value = self.expander.text(word).partition("=")
                if has_value:
                    self.scope.variables[name] = [value]
            if exports:
                self.scope.exported.add(name)
        return Result(LIKELY, "")

    def _assign(self, word: Word, into: dict[str, list[str]]) -> str | None:
        """The variable's name, if the word is an assignment."""
        first = word[0] if word else None
        if not isinstance(first, Text) or first.quoted:
            return None
        if not (match := _ASSIGNMENT.match(first.text)):
            return None
        old = self.scope.variables.get(match[1], []) if match[2] else []
        if isinstance(word[-1], Array):
            into[match[1]] = old + self.expander.fields(word[-1].words)
        else:
            value = self.expander.text((Text(first.text[match.end() :], False), *word[1:]))
            into[match[1]] = ["".join(old) + value]
        return match[1]


def _parsed(source: str) -> Node:
    return parse(source.replace(UNKNOWN, "${?}"))

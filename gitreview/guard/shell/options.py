"""Read options as getopt and git do: bundled, abbreviated, negated, with values, up to `--`."""


class Options:
    """A command's arguments, read by a grammar such as `a|all m|message= S|gpg-sign?`.

    `=` marks an option that takes a value, and `?` one whose value counts only if it is attached.
    An option goes by its last name. One that the grammar lacks is taken for a flag.
    """

    def __init__(self, grammar: str, args: list[str], *, stop_at_operand: bool = False) -> None:
        self._known: dict[str, tuple[str, str]] = {}
        for entry in grammar.split():
            names = entry.rstrip("=?").split("|")
            self._known.update(dict.fromkeys(names, (names[-1], entry[-1])))
        self.given: dict[str, list[str]] = {}
        self.negated: set[str] = set()
        self.before_dashes: list[str] = []
        self.after_dashes: list[str] | None = None
        rest = args[::-1]
        while rest:
            arg = rest.pop()
            if arg == "--":
                self.after_dashes = rest[::-1]
                break
            if arg.startswith("--") and arg != "--end-of-options":
                self._long(arg[2:], rest)
            elif arg.startswith("--"):
                self.before_dashes += rest[::-1]
                break
            elif arg.startswith("-") and arg != "-":
                self._short(arg[1:], rest)
            elif stop_at_operand:
                self.before_dashes = [arg, *rest[::-1]]
                break
            else:
                self.before_dashes.append(arg)

    @property
    def operands(self) -> list[str]:
        return self.before_dashes + (self.after_dashes or [])

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def value(self, *names: str) -> str | None:
        return next((self.given[name][-1] for name in names if name in self.given), None)

    def values(self, name: str) -> list[str]:
        return self.given.get(name, [])

    def _set(self, name: str, value: str) -> None:
        if name.startswith("no-") and self._known.get(name[3:], ("", "="))[1] != "=":
            self._unset(name[3:])
        else:
            self.given.setdefault(name, []).append(value)
            self.negated.discard(name)

    def _unset(self, name: str) -> None:
        self.given.pop(name, None)
        self.negated.add(name)

    def _long(self, text: str, rest: list[str]) -> None:
        typed, has_value, value = text.partition("=")
        spellings = {name: (name, False) for name in self._known if len(name) > 1}
        spellings = {f"no-{name}": (name, True) for name in spellings} | spellings
        near = [typed] if typed in spellings else [s for s in spellings if s.startswith(typed)]
        meanings = {(self._known[spellings[s][0]], spellings[s][1]) for s in near}
        (name, kind), is_negated = meanings.pop() if len(meanings) == 1 else ((typed, ""), False)
        if is_negated:
            self._unset(name)
        else:
            self._set(name, _next(rest) if kind == "=" and not has_value else value)

    def _short(self, letters: str, rest: list[str]) -> None:
        for at, letter in enumerate(letters, 1):
            name, kind = self._known.get(letter, (letter, ""))
            if kind in ("=", "?"):
                self._set(name, letters[at:] or (_next(rest) if kind == "=" else ""))
                return
            self._set(name, "")


def _next(rest: list[str]) -> str:
    return rest.pop() if rest else ""

"""The shapes of a shell line."""

from __future__ import annotations

# Stands in a string for whatever only running the line would tell. No argument can hold it.
UNKNOWN = "\0"
MAX_DEPTH = 40
# A short line can double a text again and again, and fill the memory well before its time is up.
MAX_CHARS = 1 << 24


class TooComplex(Exception):
    """The line nests too deeply, or following it takes too much time or memory."""


# These are plain classes, as each dataclass or named tuple would add to every start-up.


class Text:
    def __init__(self, text: str, quoted: bool) -> None:
        self.text, self.quoted = text, quoted


class Parameter:
    """`$name` or `${name OPERATOR argument}`. Arithmetic is one that has no name."""

    def __init__(self, name: str, quoted: bool, operator: str = "", argument: Word = ()) -> None:
        self.name, self.quoted, self.operator, self.argument = name, quoted, operator, argument


class Substitution:
    """`$(body)`, or `<(body)` if it stands for a file."""

    def __init__(self, body: Node, quoted: bool, is_file: bool = False) -> None:
        self.body, self.quoted, self.is_file = body, quoted, is_file


class Array:
    def __init__(self, words: list[Word]) -> None:
        self.words = words


Part = Text | Parameter | Substitution | Array
Word = tuple[Part, ...]


class Redirect:
    """The target of a here-document is its body."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor, self.operator, self.target = descriptor, operator, target


class Node:
    pass


class Command(Node):
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.redirects: list[Redirect] = []


class Block(Node):
    def __init__(self, items: list[Node]) -> None:
        self.items = items


class Chain(Node):
    """Commands joined by `&&` and `||`."""

    def __init__(self, first: Node, rest: list[tuple[str, Node]]) -> None:
        self.first, self.rest = first, rest


class Pipeline(Node):
    def __init__(self, stages: list[Node]) -> None:
        self.stages = stages


class Not(Node):
    def __init__(self, body: Node) -> None:
        self.body = body


class Subshell(Node):
    def __init__(self, body: Node) -> None:
        self.body = body


class If(Node):
    def __init__(self, condition: Node, then: Node, otherwise: Node) -> None:
        self.condition, self.then, self.otherwise = condition, then, otherwise


class While(Node):
    def __init__(self, condition: Node, body: Node) -> None:
        self.condition, self.body = condition, body


class For(Node):
    """The header is what follows `for`: a name, `in` and the values."""

    def __init__(self, header: list[Word], body: Node) -> None:
        self.header, self.body = header, body


class Case(Node):
    def __init__(self, subject: Word, arms: list[tuple[list[Word], Node]]) -> None:
        self.subject, self.arms = subject, arms


class Function(Node):
    def __init__(self, name: str, body: Node) -> None:
        self.name, self.body = name, body


class Redirected(Node):
    def __init__(self, body: Node, redirects: list[Redirect]) -> None:
        self.body, self.redirects = body, redirects


def bare(word: Word) -> str:
    """The text of a word that has no quote or expansion in it, or else nothing."""
    if len(word) == 1 and isinstance(word[0], Text) and not word[0].quoted:
        return word[0].text
    return ""

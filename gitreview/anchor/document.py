"""Lines read as tokens, in a way that suits any language and ignores formatting."""

import re
from collections import defaultdict
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from gitreview.anchor.origin import Source

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W{_UNSPACED}]+|\w")
_ASCII_WORD = re.compile("[a-z0-9]+")
# The parts of a name, so that `fooBar`, `foo_bar` and `FOO_BAR` read the same.
_PART = re.compile(rf"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_{_UNSPACED}]+|\d+|[{_UNSPACED}]")
# Formatters add and remove quotes, commas, semicolons and backslashes.
_TOKEN = re.compile(rf"""{_PART.pattern}|[^\s'"`,;\\_]""")
_FORMATTING = str.maketrans("", "", " \t\r\f\v'\"`,;\\")
_OPENERS, _CLOSERS = "([{", ")]}"
# An `#ifdef` or a comment may stand at the margin in the middle of a block, and does not end it.
_ASIDE = re.compile(r"#.*[^{\\]")

LEAD_WORDS = 2
CONTEXT_WORDS = 20
CONTEXT_REACH = 30
SCOPE_DEPTH = 12

# Words that stand before a declaration's name, and say nothing of which one it is.
_MODIFIERS = frozenset(
    "abstract async export final internal override private protected pub public static void".split()  # noqa: SIM905
)
# Words that any two pieces of code or English may share.
FILLER = _MODIFIERS | frozenset(
    """
    a an and are as at await be bool break by case catch class const continue def do elif else end
    err except false finally fn for from func function get if import in int is it let new nil none
    not null of on or pass raise return self str string that the then this throw to true try var
    was we while with yield
    """.split()  # noqa: SIM905
)

Key = tuple[str, ...]


class Gap(NamedTuple):
    """Old lines and the new lines that stand in their place."""

    old: range
    new: range


class Document:
    """A source with the views that matching needs, each worked out on first use."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = source.clipped
        self.keys = [line.translate(_FORMATTING) for line in self.lines]
        """Equal for lines that differ only in formatting. Empty for a blank line."""
        self.line_tokens = cache(self._line_tokens)
        self.line_words = cache(self._line_words)
        self.line_terms = cache(self._line_terms)
        self.bag = cache(self._bag)
        self.lead = cache(self._lead)

    def __len__(self) -> int:
        return len(self.lines)

    def _line_tokens(self, line: int) -> list[str]:
        return " ".join(_TOKEN.findall(self.lines[line])).lower().split()

    def _line_words(self, line: int) -> list[str]:
        return list(filter(str.isalnum, self.line_tokens(line)))

    def _line_terms(self, line: int) -> set[str]:
        """What a line is about: its words, without filler and numbers."""
        return set(filter(str.isalpha, self.line_tokens(line))) - FILLER

    def _bag(self, line: int) -> list[str]:
        """Tokens in no order. A word is there twice and a term three times, to weigh more."""
        return sorted([*self.line_tokens(line), *self.line_words(line), *self.line_terms(line)])

    def _lead(self, line: int) -> Key:
        """The first names of a line, which tend to say what it does and to outlive edits."""
        return tuple([name for name in self.names[line] if name not in _MODIFIERS][:LEAD_WORDS])

    @cached_property
    def names(self) -> list[list[str]]:
        """Each line's whole words, which are rarer than their parts."""
        text = "\n".join(self.lines).lower().replace("_", "")
        # The plain pattern is faster, and every line of a file goes through it.
        return list(map((_ASCII_WORD if text.isascii() else WORD).findall, text.split("\n")))

    def names_in(self, span: range) -> list[str]:
        return list(chain.from_iterable(self.names[max(0, span.start) : span.stop]))

    def terms(self, span: range) -> set[str]:
        return set().union(*map(self.line_terms, span))

    def tokens(self, span: range) -> list[str]:
        return list(chain.from_iterable(map(self.line_tokens, span)))

    def words(self, span: range) -> list[str]:
        return list(chain.from_iterable(map(self.line_words, span)))

    def size(self, span: range) -> int:
        """Characters that are not formatting."""
        return sum(map(len, self.keys[span.start : span.stop]))

    def indent(self, line: int) -> int:
        return len(self.lines[line]) - len(self.lines[line].lstrip())

    def opens_block(self, line: int) -> bool:
        body = self.neighbour(self.below(range(line, line + 1)))
        return body is not None and bool(self.keys[line]) and self.indent(body) > self.indent(line)

    def depth(self, span: range) -> int:
        """Brackets opened less brackets closed."""
        text = "".join(self.keys[span.start : span.stop])
        return sum(map(text.count, _OPENERS)) - sum(map(text.count, _CLOSERS))

    def trim(self, span: range) -> range:
        """Without blank lines at its ends, so empty if it has no others."""
        start, stop = span.start, span.stop
        while start < stop and not self.keys[start]:
            start += 1
        while start < stop and not self.keys[stop - 1]:
            stop -= 1
        return range(start, stop)

    def above(self, span: range) -> range:
        """The lines before a span, nearest first."""
        return range(span.start - 1, max(-1, span.start - 1 - CONTEXT_REACH), -1)

    def below(self, span: range) -> range:
        return range(span.stop, min(len(self), span.stop + CONTEXT_REACH))

    def neighbour(self, lines: range) -> int | None:
        """The first line of `above` or `below` that is not blank."""
        return next((line for line in lines if self.keys[line]), None)

    def context(self, lines: range) -> list[str]:
        """The first words met on the way through `above` or `below`."""
        words: list[str] = []
        for line in lines:
            words += self.line_words(line)[:: lines.step]
            if len(words) >= CONTEXT_WORDS:
                break
        return words[:CONTEXT_WORDS]

    def parent(self, line: int) -> int:
        """The nearest less indented line that encloses a line, or -1."""
        return self._parents[line]

    def heads(self, line: int) -> list[int]:
        """The less indented lines that enclose a line, innermost first."""
        heads: list[int] = []
        while (line := self._parents[line]) >= 0 and len(heads) < SCOPE_DEPTH:
            heads.append(line)
        return heads

    def scope(self, line: int) -> list[Key]:
        return list(map(self.lead, self.heads(line)))

    @cached_property
    def _parents(self) -> list[int]:
        parents: list[int] = []
        heads = [(-1, -1)]
        for line, key in enumerate(self.keys):
            if _ASIDE.fullmatch(self.lines[line]):
                parents.append(-1)
            # A lone or closing bracket belongs to the block whose head is level with it.
            elif key and key != "{" and key[0] not in _CLOSERS:
                indent = self.indent(line)
                while heads[-1][0] >= indent:
                    heads.pop()
                parents.append(heads[-1][1])
                heads.append((indent, line))
            else:
                while key and heads[-1][0] > self.indent(line):
                    heads.pop()
                parents.append(heads[-1][1])
        return parents

    @cached_property
    def by_key(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for line, key in enumerate(self.keys):
            index[key].append(line)
        return dict(index)

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for line, names in enumerate(self.names):
            for name in set(names):
                index[name].append(line)
        return dict(index)

    @cached_property
    def flat(self) -> str:
        """All keys in one string, in which code reads the same however it is wrapped."""
        return "".join(self.keys)

    def is_unique(self, key: str) -> bool:
        return len(self.by_key.get(key, ())) == 1


def overlap(a: range, b: range) -> bool:
    return max(a.start, b.start) < min(a.stop, b.stop)

"""Lines read as tokens, in a way that suits any language and ignores formatting."""

import re
from collections import defaultdict
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from gitreview.anchor.origin import Source
from gitreview.anchor.outline import CLOSERS, LEAD_WORDS, OPENERS, Outline
from gitreview.anchor.words import FILLER, MODIFIERS

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W{_UNSPACED}]+|\w")
_ASCII_WORD = re.compile("[a-z0-9]+")
# The parts of a name, so that `fooBar`, `foo_bar` and `FOO_BAR` read the same.
_PART = re.compile(rf"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_{_UNSPACED}]+|\d+|[{_UNSPACED}]")
# Formatters add and remove quotes, commas, semicolons and backslashes.
_TOKEN = re.compile(rf"""{_PART.pattern}|[^\s'"`,;\\_]""")

CONTEXT_WORDS = 20
CONTEXT_REACH = 30

Key = tuple[str, ...]


class Gap(NamedTuple):
    """Old lines and the new lines that stand in their place."""

    old: range
    new: range


class Document(Outline):
    """A source with the views that matching needs, each worked out on first use."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.line_tokens = cache(self._line_tokens)
        self.line_words = cache(self._line_words)
        self.line_terms = cache(self._line_terms)
        self.bag = cache(self._bag)
        self.lead = cache(self._lead)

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
        return tuple([name for name in self.names[line] if name not in MODIFIERS][:LEAD_WORDS])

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

    def opens_block(self, line: int) -> bool:
        body = self.neighbour(self.below(range(line, line + 1)))
        return body is not None and bool(self.keys[line]) and self.indent(body) > self.indent(line)

    def depth(self, span: range) -> int:
        """Brackets opened less brackets closed."""
        text = "".join(self.keys[span.start : span.stop])
        return sum(map(text.count, OPENERS)) - sum(map(text.count, CLOSERS))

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

    def scope(self, line: int) -> list[Key]:
        return list(map(self.lead, self.heads(line)))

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

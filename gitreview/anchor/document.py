"""Lines read as tokens, in a way that suits any language and ignores formatting."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import chain

from gitreview.anchor.origin import Source

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W{_UNSPACED}]+|\w")
# Formatters add and remove quotes, commas, semicolons and backslashes.
_TOKEN = re.compile(rf"""{WORD.pattern}|[^\s'"`,;\\]""")
_FORMATTING = str.maketrans("", "", " \t\r\f\v'\"`,;\\")
_OPENERS, _CLOSERS = "([{", ")]}"

LEAD_WORDS = 2
CONTEXT_WORDS = 20
CONTEXT_REACH = 30
SCOPE_DEPTH = 12

Key = tuple[str, ...]


class Document:
    """A source with the views that matching needs, each worked out on first use."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = source.clipped
        self.keys = [line.translate(_FORMATTING) for line in self.lines]
        """Equal for lines that differ only in formatting. Empty for a blank line."""
        self._tokens: dict[int, list[str]] = {}
        self._words: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def line_tokens(self, line: int) -> list[str]:
        if line not in self._tokens:
            self._tokens[line] = _TOKEN.findall(self.lines[line].lower())
        return self._tokens[line]

    def line_words(self, line: int) -> list[str]:
        if line not in self._words:
            self._words[line] = WORD.findall(self.lines[line].lower())
        return self._words[line]

    def tokens(self, span: range) -> list[str]:
        return list(chain.from_iterable(map(self.line_tokens, span)))

    def words(self, span: range) -> list[str]:
        return list(chain.from_iterable(map(self.line_words, span)))

    def size(self, span: range) -> int:
        """Characters that are not formatting."""
        return sum(map(len, self.keys[span.start : span.stop]))

    def lead(self, line: int) -> Key:
        """The first words of a line, which tend to name what it does and to outlive edits."""
        return tuple(self.line_words(line)[:LEAD_WORDS])

    def indent(self, line: int) -> int:
        return len(self.lines[line]) - len(self.lines[line].lstrip())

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

    def scope(self, line: int) -> list[Key]:
        """The leads of the less indented lines that enclose a line, innermost first."""
        leads: list[Key] = []
        while (line := self._parents[line]) >= 0 and len(leads) < SCOPE_DEPTH:
            leads.append(self.lead(line))
        return leads

    @cached_property
    def _parents(self) -> list[int]:
        parents: list[int] = []
        heads = [(-1, -1)]
        for line, key in enumerate(self.keys):
            # A lone or closing bracket belongs to the block whose head is level with it.
            if key and key != "{" and key[0] not in _CLOSERS:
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
    def by_word(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for line, text in enumerate(self.lines):
            for word in set(WORD.findall(text.lower())):
                index[word].append(line)
        return dict(index)

    @cached_property
    def flat(self) -> str:
        """All keys in one string, in which code reads the same however it is wrapped."""
        return "".join(self.keys)

    def is_unique(self, key: str) -> bool:
        return len(self.by_key.get(key, ())) == 1


def overlap(a: range, b: range) -> bool:
    return max(a.start, b.start) < min(a.stop, b.stop)

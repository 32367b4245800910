"""How a file's lines nest, going by their indentation. Cheap enough to read for each new thread."""

import hashlib
import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import compress

from gitreview.anchor.origin import Source
from gitreview.anchor.words import CONTROL, FILLER, MODIFIERS
from gitreview.model.events import Landmarks

OPENERS, CLOSERS = "([{", ")]}"
LEAD_WORDS = 2
SCOPE_DEPTH = 12
# In a longer file, finding landmarks would make a comment noticeably slower.
LANDMARK_LINES = 20_000
# Enough to tell one file's declarations apart.
DIGEST_DIGITS = 4

_FORMATTING = str.maketrans("", "", " \t\r\f\v'\"`,;\\")
# An `#ifdef` or a comment may stand at the margin in the middle of a block, and does not end it.
_ASIDE = re.compile(r"#.*[^{\\]")
# What is assigned is no part of a name, and may be a secret.
_VALUE = re.compile(r"(?:=|:\s).*")
_NAME = re.compile(r"(\w+)\s*(\(?)")


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = source.clipped
        self.keys = [line.translate(_FORMATTING) for line in self.lines]
        """Equal for lines that differ only in formatting. Empty for a blank line."""
        self._declared = cache(self._digest_of_name)

    def __len__(self) -> int:
        return len(self.lines)

    def indent(self, line: int) -> int:
        return len(self.lines[line]) - len(self.lines[line].lstrip())

    def parent(self, line: int) -> int:
        """The nearest less indented line that encloses a line, or -1."""
        return self._parents[line]

    def heads(self, line: int) -> list[int]:
        """The less indented lines that enclose a line, innermost first."""
        heads: list[int] = []
        while (line := self._parents[line]) >= 0 and len(heads) < SCOPE_DEPTH:
            heads.append(line)
        return heads

    def landmarks(self, lines: tuple[int, int]) -> Landmarks:
        """For a first and a last line, counted from 1."""
        start, end = lines
        line = next((line for line in range(start - 1, end) if self.keys[line]), start - 1)
        return Landmarks(len(self.by_key[self.keys[line]]), len(self), self.declarations(line))

    def declarations(self, line: int) -> tuple[str, ...]:
        """A digest of the name of each function, class or the like that encloses a line."""
        heads = (head for head in self.heads(line) if head in self._block_heads)
        return tuple(filter(None, map(self._declared, heads)))

    @cached_property
    def all_declarations(self) -> Counter[str]:
        return Counter(filter(None, map(self._declared, self._block_heads)))

    @cached_property
    def by_key(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for line, key in enumerate(self.keys):
            index[key].append(line)
        return dict(index)

    @cached_property
    def _block_heads(self) -> set[int]:
        """Any statement is the parent of a blank line after it."""
        return set(compress(self._parents, self.keys)) - {-1}

    def _digest_of_name(self, head: int) -> str | None:
        """The name is the first word before a parenthesis, or else the first words."""
        found = _NAME.findall(_VALUE.sub("", self.lines[head]).lower().replace("_", ""))
        words = [word for word, _ in found if word not in MODIFIERS]
        if not words or words[0] in CONTROL:
            return None
        called = (word for word, parenthesis in found if parenthesis and word not in FILLER)
        name = next(called, " ".join(words[:LEAD_WORDS]))
        return hashlib.sha256(name.encode()).hexdigest()[:DIGEST_DIGITS]

    @cached_property
    def _parents(self) -> list[int]:
        parents: list[int] = []
        heads = [(-1, -1)]
        for line, key in enumerate(self.keys):
            if _ASIDE.fullmatch(self.lines[line]):
                parents.append(-1)
            # A lone or closing bracket belongs to the block whose head is level with it.
            elif key and key != "{" and key[0] not in CLOSERS:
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

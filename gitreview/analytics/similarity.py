"""How alike two findings are: the share of their words that they have in common."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

THRESHOLD = 0.6
_MOST_WORDS = 2000
# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\U00020000-\U0002ffff"
)
# `\w` leaves out vowel signs and accents, which would cut Indic and Arabic words to pieces.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_PLAIN = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
# Not compiled until it is needed, as its wide ranges make that slow.
_WORD = rf"([{UNSPACED}]+)|(?:[^\W_{UNSPACED}]|[{_MARKS}])+"
# Normalising sorts a letter's accents in quadratic time, so a long pile of them is broken up.
_PILE = re.compile(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){200}")
# What a bot wraps around every finding would make all of them look alike.
_WRAPPING = re.compile(r"<!--|-->|<details\b|</details>")
_FENCE = re.compile(r"[ >]*(`{3,}(?=[^`]*$)|~{3,})")
_DECORATION = re.compile(
    r"\A\s*_[^_\n]{1,40}_(?: *\| *_[^_\n]{1,40}_)* *$|!\[[^\]\n]{0,80}\]\([^)\s]{0,400}\)"
    r"|</?(?:img|sub|sup|a|br)\b[^<>]{0,400}>|https?://\S+|^ *Useful\? React with.*",
    re.MULTILINE,
)

Words = frozenset[str]


def gist(text: str) -> str:
    """Without code blocks, badges, links and folded sections, unless that is all there is.

    Two different findings on one function quote the same code, which would outweigh their words.
    """
    rest = _unwrapped(text)
    # Every kind of decoration has one of these, and most texts have none.
    if "_" in rest or "![" in rest or "<" in rest or "://" in rest or "Useful?" in rest:
        rest = _DECORATION.sub(" ", rest)
    return next((part for part in (_unfenced(rest), rest) if any(map(str.isalnum, part))), text)


def words(text: str) -> Words:
    """In a script without spaces, each pair of neighbouring characters counts as a word."""
    found = _split(gist(text))
    return frozenset(sorted(found)[:_MOST_WORDS] if len(found) > _MOST_WORDS else found)


def similarity(one: Words, other: Collection[str]) -> float:
    shared = len(one.intersection(other))
    return shared / (len(one) + len(other) - shared) if shared else 0.0


class LikenessIndex:
    """Finds the members that are like a text, without comparing it with them all.

    To be alike, a text must hold most of a member's words, and so one of its rarest few.
    """

    def __init__(self, sample: Iterable[Collection[str]]) -> None:
        self._counts = Counter(chain.from_iterable(sample))
        self._members: list[Words] = []
        self._by_word: dict[str, list[int]] = defaultdict(list)

    def add(self, member: Words) -> None:
        spare = len(member) - math.ceil(THRESHOLD * len(member) - 1e-9)
        for word in sorted(member, key=self._counts.__getitem__)[: spare + 1]:
            self._by_word[word].append(len(self._members))
        self._members.append(member)

    def rare_words(self) -> Collection[str]:
        """A text with none of these words is like no member."""
        return self._by_word.keys()

    def matches(self, text: Collection[str]) -> list[tuple[int, float]]:
        """Position and similarity of each member that is alike, first added first."""
        near = sorted({at for word in self._by_word.keys() & text for at in self._by_word[word]})
        scores = ((at, similarity(self._members[at], text)) for at in near)
        return [(at, score) for at, score in scores if score >= THRESHOLD]


def _split(text: str) -> set[str]:
    if text.isascii():
        return set(text.translate(_PLAIN).split())
    found: set[str] = set()
    text = _PILE.sub(r"\g<0> ", text)
    for match in re.finditer(_WORD, unicodedata.normalize("NFKC", text).casefold()):
        if run := match[1]:
            found.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
        else:
            found.add(match[0])
    return found


def _unfenced(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return text
    kept, fence = [], ""
    for line in text.split("\n"):
        mark = _FENCE.match(line)
        if mark and (not fence or mark[1].startswith(fence)):
            fence = "" if fence else mark[1]
        elif not fence:
            kept.append(line)
    return "\n".join(kept)


def _unwrapped(text: str) -> str:
    kept, start, depth = [], 0, 0
    for mark in _WRAPPING.finditer(text) if "<" in text else ():
        if mark[0] in ("<!--", "<details"):
            if not depth:
                kept.append(text[start : mark.start()])
                start = mark.start()
            depth += 1
        elif depth:
            depth -= 1
            start = start if depth else mark.end()
    return " ".join([*kept, text[start:]])

"""A comment as a tree of `<details>` blocks and lines of prose."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeGuard

from msgspec import Struct

from gitreview.forge.bots.markup import label
from gitreview.forge.bots.masking import FENCED, HIDDEN, Comment, hide, mask, normalised, quoting

_TAGS = re.compile(
    r"(?P<open><details(?:\s[^<>]*+)?>)"
    r"(?:\s*+<summary(?:\s[^<>]*+)?>(?P<summary>(?:[^<]|<(?!/?(?:summary|details)\b))*+)</summary>"
    r"(?P<wrap>\s*+<blockquote>)?)?"
    r"|(?P<unwrap></blockquote>\s*+)?</details>(?=[^\S\n]*+(?:<|$))",
    re.I | re.M,
)
_PROMPT = re.compile(
    r"prompt for (?:[\w ]{1,40} )?(?:ai )?agents?|prompt to fix(?: all| issues| with| ai| agents?)*"
    r"|(?:ai )?agent prompt|fix all(?: issues)? with ai(?: agents?)?",
    re.I,
)
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_WRAPPERS = re.compile(r"(?:</?(?:dl|dd|br) ?/?>\s*+)++")
_RULE = re.compile(r"-{3,}|\*{3,}|_{3,}|<hr ?/?>")
# Bots nest five deep. A limit keeps recursion, and work done once per level, bounded.
_DEEPEST = 16


class Line(Struct, frozen=True):
    """A line without its quote markers and outer space."""

    start: int
    end: int
    depth: int  # Of quoting.
    text: str
    mask: str

    @property
    def is_rule(self) -> bool:
        return bool(_RULE.fullmatch(self.mask))


class Block(Struct):
    start: int
    end: int
    depth: int  # Of quoting.
    inside: int  # Where the content starts,
    closing: int  # and where it ends.
    summary: str = ""
    wrapped: bool = False  # Whether the content is a `<blockquote>`.
    items: list["Line | Block"] = []


Item = Line | Block


class Document:
    """`text` is the comment with HTML comments and agent prompts hidden; `raw` still has them."""

    def __init__(self, text: str) -> None:
        self.raw = normalised(text)
        masked, self.comments = mask(self.raw)
        self._starts = [0, *(newline.end() for newline in re.finditer("\n", self.raw))]
        self._depths = [quoting(line)[0] for line in self.raw.split("\n")]
        hidden = [(each.start, each.end) for each in self.comments]
        hidden += _marked_prompts(self.comments)
        self.text, self.mask = hide(self.raw, hidden), hide(masked, hidden)
        self.root = self._blocks()
        prompts = [(each.start, each.end) for each in walk(self.root) if _is_prompt(each)]
        self.text, self.mask = hide(self.text, prompts), hide(self.mask, prompts)
        self._margins: dict[int, int] = {}
        self._fill(self.root)

    def comments_in(self, start: int, end: int) -> list[Comment]:
        first, last = (
            bisect_left(self.comments, at, key=lambda each: each.start) for at in (start, end)
        )
        return self.comments[first:last]

    def after(self, line: Line, length: int) -> list[Line]:
        """What follows the first `length` characters of a line, if anything."""
        return list(self._lines(line.start + length, line.end))

    def source(self, start: int, end: int) -> str:
        """The text as written, with the quote markers of its first line."""
        margin = self._starts[self._number(start)] if self._opens_line(start) else start
        return self.raw[margin:end]

    def prose(self, items: Sequence[Item], without: Iterable[Item] = ()) -> str:
        """These items as Markdown that stands by itself, less the quoting of their whole block."""
        last = len(items)
        while last and isinstance(item := items[last - 1], Line) and item.is_rule:
            last -= 1
        if not last:
            return ""
        start, end = items[0].start, items[last - 1].end
        depth = self._margins.get(self._number(start), 0)
        start = end - len(self.source(start, end))
        cuts = [(each.start - start, each.end - start) for each in without]
        texts, masks = (hide(each[start:end], cuts).split("\n") for each in (self.text, self.mask))
        kept: list[str] = []
        fenced = False
        for text, masked in zip(texts, masks, strict=True):
            # An empty line has nothing to mask: it is code if the line before it is.
            fenced = FENCED in masked or (fenced and not masked)
            text = text[quoting(text, depth)[1] :]
            if fenced:
                kept.append(text)
            elif masked.strip() and not _WRAPPERS.fullmatch(masked.strip()):
                kept.append(
                    (text.lstrip() if text.startswith(HIDDEN) else text).replace(HIDDEN, "")
                )
            elif kept and kept[-1]:
                kept.append(text if text.strip() and not text.strip("> ") else "")
        return "\n".join(kept).rstrip()

    def _number(self, offset: int) -> int:
        return bisect_left(self._starts, offset + 1) - 1

    def _blocks(self) -> Block:
        size = len(self.text)
        stack = [root := Block(0, size, 0, 0, size)]
        too_deep = 0
        for tag in _TAGS.finditer(self.mask):
            start, end = tag.span()
            if tag["open"]:
                if tag["summary"] is None and not self._opens_line(start):
                    continue  # Prose about the tag.
                if len(stack) > _DEEPEST:
                    too_deep += 1
                    continue
                summary = self.text[slice(*tag.span("summary"))] if tag["summary"] else ""
                summary = " ".join(line[quoting(line)[1] :] for line in summary.split("\n"))
                depth = self._depths[self._number(start)]
                block = Block(start, size, depth, end, size, summary.strip(), bool(tag["wrap"]))
                stack[-1].items.append(block)
                stack.append(block)
            elif too_deep:
                too_deep -= 1
            elif len(stack) > 1:
                # The end of a wrapped block also ends any plain block left open inside it.
                unwinds = tag["unwrap"] and self._opens_line(start)
                unwinds = unwinds and any(each.wrapped for each in stack)
                while True:
                    block = stack.pop()
                    block.closing = start if block.wrapped or unwinds else end - len("</details>")
                    block.end = start if unwinds and not block.wrapped else end
                    if block.wrapped or not unwinds:
                        break
        return root

    def _opens_line(self, offset: int) -> bool:
        margin = self._starts[self._number(offset)]
        return offset - margin < 80 and not self.mask[margin:offset].strip()

    def _fill(self, block: Block) -> None:
        """Put the block's own lines between its children."""
        children, block.items, done = block.items, [], block.inside
        for child in children:
            if isinstance(child, Block) and not _is_prompt(child):
                self._fill(child)
                block.items += [*self._lines(done, child.start), child]
                done = child.end
        block.items += self._lines(done, block.closing)
        # Quoting that all of a block shares is layout. Any more is a quotation, and is kept.
        margin = min((item.depth for item in block.items), default=0)
        self._margins.update((self._number(item.start), margin) for item in block.items)

    def _lines(self, start: int, end: int) -> Iterator[Line]:
        for line in _LINE.finditer(self.mask, start, end):
            if not _WRAPPERS.fullmatch(line[0]):
                depth = self._depths[self._number(line.start())]
                yield Line(*line.span(), depth, self.text[line.start() : line.end()], line[0])


def walk(block: Block) -> Iterator[Block]:
    """The block and all those inside it, in document order."""
    yield block
    for item in block.items:
        if isinstance(item, Block):
            yield from walk(item)


def is_prose(item: Item) -> TypeGuard[Line]:
    return isinstance(item, Line) and FENCED not in item.mask


def lines_of(items: Iterable[Item]) -> list[Line]:
    """The lines that are neither code nor inside a block."""
    return list(filter(is_prose, items))


def _is_prompt(block: Block) -> bool:
    return bool(_PROMPT.fullmatch(label(block.summary)))


def _marked_prompts(comments: list[Comment]) -> Iterator[tuple[int, int]]:
    start = None
    for comment in comments:
        if comment.text == "ai-agent-prompt:start":
            start = comment.start
        elif comment.text == "ai-agent-prompt:end" and start is not None:
            yield start, comment.end
            start = None

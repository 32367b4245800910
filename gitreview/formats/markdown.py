"""A review as Markdown, in which nobody's text or code can break out of its place."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from gitreview.formats.disclosure import disclosed, undisclosed_files, withheld
from gitreview.formats.results import Markdown
from gitreview.model import views
from gitreview.model.safety import safe
from gitreview.workflow.core import to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import reading

# What would act beyond its quotation: HTML, an image that loads, or a link's definition.
_ACTIVE = re.compile(r"<(?!https?://[^\s<>]*>)[A-Za-z!/?]|!\[|\]:")
_MARKUP = re.compile(r"[\\`*\[\]<>&#|~$@]|(?<![^\W_])_|_(?![^\W_])")
_VERDICTS = {"approve": "approved", "request_changes": "requested changes"}
_CODE_NOTES = {
    "edited": "The code has changed since the comment. It is now:",
    "outdated": "This code is gone. It was:",
}


def export_markdown(ctx: Context, *, all: bool, private: bool) -> Markdown:
    review = reading.review_to_read(ctx)
    states = reading.threads_of(ctx, review)
    chosen = [thread for thread in states if all or thread.needs_attention]
    shown = [replace(t, comments=c) for t in chosen if (c := disclosed(ctx, t, private))]
    threads = sorted(to_view.threads(ctx, shown), key=_by_place)
    resolved = sum(thread.status == "resolved" for thread in threads)
    still_open = len(threads) - resolved
    count = f"{still_open or 'No'} open thread{'s' * (still_open != 1)}"
    blocks = [
        f"# Review {_code(review.name)}",
        f"{count}{f', {resolved} resolved' * bool(resolved)}.",
    ]
    for round in (to_view.round(r) for r in review.rounds if private or not r.private):
        if round.body or round.verdict in _VERDICTS:
            verdict = _VERDICTS.get(round.verdict, "commented")
            blocks.append(f"{_who(round)} {verdict} on {round.created_at[:10]}.")
            blocks += [_quoted(round.body)] * bool(round.body)
    hidden = undisclosed_files(ctx, (t.file for t in threads if t.range), private)
    for thread in threads:
        blocks += _thread(
            replace(thread, code=None, snapshot=None) if thread.file in hidden else thread
        )
    for path in sorted(hidden):
        ctx.warn(f"git ignores or encrypts '{path}', so its code is left out; `--private` has it")
    left_out = sum(withheld(ctx, thread, private) for thread in chosen)
    return Markdown(review.name, "\n\n".join(blocks) + "\n", left_out)


def _by_place(thread: views.Thread) -> tuple[str, int]:
    return thread.file or "", thread.range.start_line if thread.range else 0


def _thread(thread: views.Thread) -> Iterator[str]:
    place = thread.file or ""
    if span := thread.range:
        place += f":{span.start_line}" + f"-{span.end_line}" * (span.end_line != span.start_line)
    about = f"Commit {thread.commit[:7]}" if thread.commit else "The whole review"
    yield f"## {_code(place) if place else about}"
    facts = [
        f"Thread {_code(thread.id)}",
        thread.status,
        thread.waiting_on and f"waits on the {thread.waiting_on}",
        thread.priority != "MEDIUM" and f"{thread.priority.lower()} priority",
        not thread.blocking and "nit",
        thread.side == "old" and "on the old side of the diff",
        thread.anchor == "outdated" and "outdated",
    ]
    yield ", ".join(fact for fact in facts if fact) + "."
    if (code := thread.snapshot if thread.code is None else thread.code) is not None:
        if note := _CODE_NOTES.get(thread.anchor):
            yield note
        language = PurePosixPath(thread.file or "").suffix[1:]
        yield _fenced(code, language if re.fullmatch("[A-Za-z0-9]{1,8}", language) else "")
    for comment in thread.comments:
        notes = [
            comment.outcome and comment.outcome.replace("_", " "),
            "draft" if comment.draft else comment.private and "private",
        ]
        yield _who(comment) + "".join(f", {note}" for note in notes if note) + ":"
        yield _quoted(comment.body)
    if thread.outcome and not any(comment.outcome == thread.outcome for comment in thread.comments):
        yield f"Marked as {thread.outcome.replace('_', ' ')}."


def _who(by: views.Comment | views.Round) -> str:
    name = f"{by.agent} (for {by.author})" if by.agent else by.author
    escaped = _MARKUP.sub(lambda match: "\\" + match[0], safe(name.strip()))
    return f"**{escaped or 'Unknown'}**"


def _quoted(body: str) -> str:
    """A fence that the text leaves open ends with the quotation."""
    text = _fenced(body, "text") if _ACTIVE.search(body) else body
    return "\n".join(f"> {safe(line)}" if line else ">" for line in text.split("\n"))


def _fenced(code: str, language: str) -> str:
    ticks = _ticks(code, 3)
    return "\n".join([ticks + language, *map(safe, code.split("\n")), ticks])


def _code(text: str) -> str:
    ticks, margin = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{margin}{safe(text)}{margin}{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])

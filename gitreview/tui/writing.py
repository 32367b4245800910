"""The commands that write: each gathers what the reader means, and calls a use case."""

from collections.abc import Awaitable, Callable, Hashable, Iterator
from functools import partial
from typing import TypeVar, cast

from gitreview.display import words
from gitreview.display.lexers import language_of
from gitreview.display.team import AFTER_A_PUSH, submitted
from gitreview.display.words import count, who
from gitreview.model import suggestion
from gitreview.model.errors import Refused
from gitreview.model.events import Side, Verdict
from gitreview.model.requests import NewComment, NewReply
from gitreview.model.views import Range, Thread
from gitreview.service import team
from gitreview.service.composing import Begun, BegunEdit, BegunReply
from gitreview.service.page import Place, begin_comment, begin_verdict, mark_viewed
from gitreview.service.service import Service
from gitreview.tui.layout import motions
from gitreview.tui.layout.excerpts import Excerpts
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, say
from gitreview.tui.widgets.composer import Form, Option
from gitreview.tui.widgets.dialogs import Item, Picker, Question
from gitreview.tui.window import Window

T = TypeVar("T")

NO_THREAD = "Move to a thread first: m goes to the next."
NOT_HERE = "This code is not checked out here. K checks it out."
_PUSH = "P pushes."
_DRAFT = Option("draft", "Draft", "Only you see it, until you submit.")


def comment(ui: Window) -> str | None:
    """On the selection or the line. Elsewhere, on what the cursor is in."""
    doc = ui.doc
    if not ui.in_files and (place := motions.selected_place(doc)):
        return _open_thread(ui, place)
    if not ui.in_files and doc.thread:
        return _reply(ui, doc.thread)
    if ui.in_files or doc.row.kind != "gap":
        return comment_on_file(ui)
    return "Enter shows these lines, and C comments on the file."


def comment_on_file(ui: Window) -> str | None:
    file = ui.doc.section.file
    if file.status == "missing":
        return "There is no file here to comment on. O comments on the whole review."
    side: Side = "old" if file.status == "deleted" else "new"
    return _open_thread(ui, Place(file, side) if file.path else None)


def comment_on_review(ui: Window) -> str | None:
    return _open_thread(ui, None, whole_review=True)


def suggest(ui: Window) -> str | None:
    place = motions.selected_place(ui.doc)
    if place is None or place.lines is None or place.side == "old":
        return "A suggestion replaces present lines. Move to one, or select some with v."
    if place.file.converted:
        return "These lines come from textconv, so a suggestion cannot replace them."
    lines = ui.doc.section.source.new.lines[place.lines[0] - 1 : place.lines[1]]
    text = suggestion.fence("".join(f"{line}\n" for line in lines))
    if text.splitlines() != text.split("\n"):
        return "These lines hold a character that the text box would turn into a line break."
    return _open_thread(ui, place, text, (1, len(lines[0])))


def _open_thread(
    ui: Window,
    place: Place | None,
    text: str = "",
    cursor: tuple[int, int] | None = None,
    *,
    whole_review: bool = False,
) -> str | None:
    page = ui.doc.page
    begun = begin_comment(ui.backend.service, page, place, whole_review=whole_review)

    async def save(body: str, mode: str) -> Awaitable[str]:
        mode, is_nit = mode.removesuffix(" nit"), mode.endswith(" nit")
        item = NewComment(body=body, draft=mode == "draft", nit=is_nit)
        thread = await _finish(ui, begun, lambda: begun.finish(item))
        return _saved(ui, thread, mode)

    lines = Range(*place.lines) if place and place.lines and not place.file.converted else None
    where = words.place(place.path if place else None, lines)
    if page.commit and not (place or whole_review):
        where = f"the message of commit {page.commit.id[:7]}"
    where += " (old side)" * bool(place and place.side == "old")
    title = f"{'Suggest a change to' if text else 'Comment on'} {where}"
    key: Hashable = ui.doc.page.review, title, place.data if place and lines else None
    options = _modes(ui, ui.doc.page.private)
    options += [
        Option("now nit", "Nit", "It does not hold up the review."),
        Option("draft nit", "Draft nit", "A nit that waits until you submit."),
    ]
    ui.composer.open(Form(key, title, options, save, _mode(ui), text, cursor))
    return None


def _reply(ui: Window, thread: Thread) -> str | None:
    begun = BegunReply(ui.backend.service, thread)

    async def save(body: str, mode: str) -> Awaitable[str]:
        item = NewReply(thread=thread.id, body=body, draft=mode == "draft")
        replied = await _finish(ui, begun, lambda: begun.finish(item))
        return _saved(ui, replied, None if thread.draft else mode)

    motions.to_thread(ui.doc, thread.id, at_end=True)
    title = f"Reply on {words.place_of(thread)}"
    options = [_DRAFT] if thread.draft else _modes(ui, thread.private)
    ui.composer.open(Form(thread.id, title, options, save, _mode(ui) % len(options)))
    return None


def _modes(ui: Window, private: bool) -> list[Option]:
    effect = (
        "Private: it stays in this clone." if private else "Agents see it now, others after a push."
    )
    return [Option("now", "Send now", effect), _DRAFT]


def _mode(ui: Window) -> int:
    """As the reader last chose. At first, drafts only if a round of them is under way."""
    return int(ui.doc.page.drafts > 0 if ui.prefers_drafts is None else ui.prefers_drafts)


async def _saved(ui: Window, thread: Thread, mode: str | None) -> str:
    if mode:
        ui.prefers_drafts = mode == "draft"
    before, ui.doc.mark = ui.commands_run, None
    await ui.reload()
    # A reader who has gone on already is not pulled back.
    if ui.commands_run == before:
        motions.to_thread(ui.doc, thread.id, at_end=True)
        ui.in_files = False
    if thread.comments[-1].draft:
        return "Saved as a draft. S submits your drafts."
    if await ui.backend.read(partial(team.is_awaited, thread=thread)):
        return f"Saved. {AFTER_A_PUSH} {_PUSH}"
    return "Saved. It is private: it stays in this clone." if thread.private else "Sent."


def may_edit(ui: Window) -> bool:
    card = ui.doc.row.card
    return card is not None and card.comment.email.lower() == ui.doc.page.caller.email.lower()


def edit(ui: Window) -> str | None:
    if (card := ui.doc.row.card) is None:
        return NO_THREAD
    comment = card.comment
    if not may_edit(ui):
        return f"That comment is {comment.author}'s. c replies to it."
    begun = BegunEdit(ui.backend.service, comment)

    async def save(body: str, _: str) -> Awaitable[str]:
        await _finish(ui, begun, lambda: begun.finish(body))
        return _show(ui, "Edited.")

    kept = "It stays private." if comment.private else "The earlier wording stays in git."
    if comment.draft:
        kept = _DRAFT.effect
    title = f"Edit the comment by {who(comment)}"
    options = [Option("", "", kept)]
    ui.composer.open(Form(comment.id, title, options, save, text=comment.body))
    return None


def delete(ui: Window) -> str | None:
    if (card := ui.doc.row.card) is None:
        return NO_THREAD
    comment = card.comment
    if not may_edit(ui):
        return f"That comment is {comment.author}'s. x resolves the thread."

    def content(colours: Palette, width: int) -> Iterator[Line]:
        yield from ([say(line)] for line in comment.body.split("\n")[:6])
        yield from ([], [say("It is hidden, and its text stays in git.", colours.dim)])

    async def then() -> str:
        await _write(ui, lambda service: service.delete(comment.id))
        return "Deleted."

    title = f"Delete the comment by {who(comment)}?"
    ui.overlay.dialog = Question(title, content, "delete", then)
    return None


def resolve(ui: Window) -> object:
    if (thread := ui.doc.thread) is None:
        return NO_THREAD
    if thread.waiting_on is None:
        return "It is resolved already. X reopens it."
    return _settle(ui, thread, Service.resolve, "Resolved. X reopens it.")


def reopen(ui: Window) -> object:
    if (thread := ui.doc.thread) is None:
        return NO_THREAD
    if not words.can_reopen(thread):
        return "It is open, and waits on the author."
    return _settle(ui, thread, Service.reopen, "Reopened. It waits on the author.")


def apply(ui: Window) -> str | None:
    if (thread := ui.doc.thread) is None:
        return NO_THREAD
    if (new := thread.suggestion) is None:
        return "This thread holds no suggestion."
    if not ui.doc.page.in_work_tree:
        return NOT_HERE

    def content(colours: Palette, width: int) -> Iterator[Line]:
        old = (thread.code or "").split("\n")
        excerpts = Excerpts(colours, width, language_of(thread.file or ""))
        return excerpts.suggestion(old, new.split("\n") if new else [])

    then = partial(_settle, ui, thread, Service.apply, "Applied, and marked as addressed.")
    title = f"Change {words.place(thread.file, thread.range)}?"
    ui.overlay.dialog = Question(title, content, "apply", then)
    return None


async def _settle(
    ui: Window, thread: Thread, work: Callable[[Service, str], object], done: str
) -> str:
    await _write(ui, lambda service: work(service.as_read(thread), thread.id))
    return done


def toggle_viewed(ui: Window) -> object:
    doc = ui.doc
    indexes = ui.files.node.sections if ui.in_files else [doc.cursor.section]
    sections = [doc.sections[n] for n in indexes if doc.sections[n].file.is_changed]
    if not sections:
        return "Only a changed file can be marked as viewed."
    undo = all(section.viewed for section in sections)
    # Shown at once, so that the next press of the key is about the next file.
    with doc.changing(*sections):
        for section in sections:
            section.viewed, section.choices.folded = not undo, None
    if not (undo or ui.in_files):
        later = [*range(indexes[-1], len(doc.sections)), *range(indexes[-1])]
        due = (n for n in later if doc.sections[n].file.is_changed and not doc.sections[n].viewed)
        motions.to_file(doc, next(due, indexes[-1]))
    blobs = {section.path: None if undo else section.file.blob for section in sections}
    return _write(ui, partial(mark_viewed, page=doc.page, blobs=blobs))


def submit(ui: Window) -> None:
    doc, page = ui.doc, ui.doc.page
    begun = begin_verdict(ui.backend.service, page)

    async def save(body: str, verdict: str) -> Awaitable[str]:
        result = await _finish(ui, begun, lambda: begun.finish(cast(Verdict, verdict), body))
        return _show(ui, submitted(result) + f" {_PUSH}" * result.awaited)

    changed = [section for section in doc.sections if section.file.is_changed]
    facts = ["Submit your round", count(page.drafts, "draft")]
    facts.append(f"{sum(section.viewed for section in changed)}/{len(changed)} viewed")
    if fresh := sum(section.choices.fresh for section in changed):
        facts.append(f"{fresh} changed as you read (*)")
    effect = "It stays in this clone." if page.private else "Add a summary if you like."
    labels = {"comment": "Comment", "approve": "Approve", "request_changes": "Request changes"}
    options = [Option(value, label, effect) for value, label in labels.items()]
    key, title = ("submit", page.review), " · ".join(facts)
    form = Form(key, title, options, save, verb="submit", may_be_empty=True)
    ui.composer.open(form)


def resume(ui: Window) -> str | None:
    if not (unsaved := ui.composer.unsaved):
        return "There is no unsaved text."

    def reopen(form: Form) -> None:
        # A verdict is on the code as it is now, and a comment on the code as it was.
        is_verdict_here = form.key == ("submit", ui.doc.page.review)
        submit(ui) if is_verdict_here else ui.composer.open(form)

    if len(unsaved) == 1:
        reopen(unsaved[0])
    else:
        items = [
            Item(f"{form.title}: {' '.join(form.text.split())[:40]}", partial(reopen, form))
            for form in unsaved
        ]
        ui.overlay.dialog = Picker("Unsaved text", items[::-1])
    return None


async def _show(ui: Window, receipt: str) -> str:
    await ui.reload()
    return receipt


async def _write(ui: Window, work: Callable[[Service], object]) -> None:
    try:
        await ui.backend.write(work)
    finally:
        await ui.reload()


async def _finish(ui: Window, begun: Begun, finish: Callable[[], T]) -> T:
    """Each way in which things have changed since the typing began stops one save."""
    try:
        return await ui.backend.write(lambda _: finish())
    except Refused as refusal:
        begun.overrule(refusal)
        raise

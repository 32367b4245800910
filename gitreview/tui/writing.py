"""The commands that write: each gathers what the reader means, and calls a use case."""

from collections.abc import Awaitable, Callable, Hashable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from gitreview.display import places
from gitreview.display.lexers import language_of
from gitreview.display.words import VERDICTS, count, who
from gitreview.model import suggestion
from gitreview.model.errors import Refused
from gitreview.model.events import Side, Verdict
from gitreview.model.requests import NewReply
from gitreview.model.views import Range, Submission, Thread
from gitreview.service import composing
from gitreview.service.composing import Place
from gitreview.tui.layout import motions
from gitreview.tui.layout.excerpts import Excerpts
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, say
from gitreview.tui.widgets.composer import Form, Option
from gitreview.tui.widgets.dialogs import Item, Picker, Question
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import diffing
from gitreview.workflow.threads import amending, answering

if TYPE_CHECKING:
    from gitreview.tui.window import ReviewApp

T = TypeVar("T")

NO_THREAD = "Move to a thread first: m goes to the next."
_DRAFT = Option("draft", "Draft", "Only you see it, until you submit.")


class Writing:
    def __init__(self, ui: "ReviewApp") -> None:
        self._ui = ui
        self._doc = ui.doc
        self._as_draft: bool | None = None

    def comment(self) -> str | None:
        """On the selection or the line. Elsewhere, on what the cursor is in."""
        doc = self._doc
        if not self._ui.in_files and (place := motions.selected_place(doc)):
            return self._open_thread(place)
        if not self._ui.in_files and doc.thread:
            return self._reply(doc.thread)
        if self._ui.in_files or doc.row.kind != "gap":
            return self.comment_on_file()
        return "Enter shows these lines, and C comments on the file."

    def comment_on_file(self) -> str | None:
        file = self._doc.section.file
        if file.form == "submodule" or file.status == "missing":
            return "There is no file here to comment on. O comments on the whole review."
        side: Side = "old" if file.status == "deleted" else "new"
        return self._open_thread(Place(file, side) if file.path else None)

    def comment_on_review(self) -> str | None:
        return self._open_thread(None)

    def suggest(self) -> str | None:
        place = motions.selected_place(self._doc)
        if place is None or place.lines is None or place.side == "old":
            return "A suggestion replaces present lines. Move to one, or select some with v."
        lines = self._doc.section.source.new.lines[place.lines[0] - 1 : place.lines[1]]
        text = suggestion.fence("".join(f"{line}\n" for line in lines))
        if text.splitlines() != text.split("\n"):
            return "These lines hold a character that the text box would turn into a line break."
        return self._open_thread(place, text, (1, len(lines[0])))

    def _open_thread(
        self, place: Place | None, text: str = "", cursor: tuple[int, int] | None = None
    ) -> str | None:
        page = self._doc.page
        seen = _Seen(self._ui, partial(composing.require_review, seen=page))

        async def save(body: str, mode: str) -> Awaitable[str]:
            thread = await seen.write(
                lambda ctx: composing.comment(ctx, page, place, body, mode == "draft")
            )
            return self._saved(thread, mode)

        lines = Range(*place.lines) if place and place.lines else None
        where = places.place(place.path if place else None, lines)
        where += " (old side)" * bool(place and place.side == "old")
        title = f"{'Suggest a change to' if text else 'Comment on'} {where}"
        key: Hashable = self._doc.page.review, title, place.data if place and lines else None
        options = self._modes(self._doc.page.private)
        self._ui.composer.open(Form(key, title, options, save, self._mode(), text, cursor))
        return None

    def _reply(self, thread: Thread) -> str | None:
        seen = _Seen(self._ui, partial(composing.require_privacy, seen=thread))

        async def save(body: str, mode: str) -> Awaitable[str]:
            item = NewReply(thread=thread.id, body=body, draft=mode == "draft")
            write = self._ui.backend.write if item.draft else seen.write
            (replied,) = await write(lambda ctx: answering.reply(ctx, [item]))
            return self._saved(replied, None if thread.draft else mode)

        motions.to_thread(self._doc, thread.id, at_end=True)
        title = f"Reply on {places.place(thread.file, thread.range)}"
        options = [_DRAFT] if thread.draft else self._modes(thread.private)
        self._ui.composer.open(Form(thread.id, title, options, save, self._mode() % len(options)))
        return None

    def _modes(self, private: bool) -> list[Option]:
        effect = (
            "Private: it stays in this clone."
            if private
            else "Agents see it now, others after a push."
        )
        return [Option("now", "Send now", effect), _DRAFT]

    def _mode(self) -> int:
        """As the reader last chose. At first, drafts only if a round of them is under way."""
        return int(self._doc.page.drafts > 0 if self._as_draft is None else self._as_draft)

    async def _saved(self, thread: Thread, mode: str | None) -> str:
        if mode:
            self._as_draft = mode == "draft"
        before, self._doc.mark = self._ui.commands_run, None
        await self._ui.reload()
        # A reader who has gone on already is not pulled back.
        if self._ui.commands_run == before:
            motions.to_thread(self._doc, thread.id, at_end=True)
            self._ui.in_files = False
        if thread.comments[-1].draft:
            return "Saved as a draft. S submits your drafts."
        return "Saved. It is private: it stays in this clone." if thread.private else "Sent."

    @property
    def may_edit(self) -> bool:
        card = self._doc.row.card
        return (
            card is not None and card.comment.email.lower() == self._doc.page.caller.email.lower()
        )

    def edit(self) -> str | None:
        if (card := self._doc.row.card) is None:
            return NO_THREAD
        comment = card.comment
        if not self.may_edit:
            return f"That comment is {comment.author}'s. c replies to it."
        seen = _Seen(self._ui, partial(composing.require_privacy, seen=comment))

        async def save(body: str, _: str) -> Awaitable[str]:
            await seen.write(lambda ctx: amending.edit(ctx, comment.id, body))
            return self._show("Edited.")

        kept = "It stays private." if comment.private else "The earlier wording stays in git."
        title = f"Edit the comment by {who(comment)}"
        options = [Option("", "", kept)]
        self._ui.composer.open(Form(comment.id, title, options, save, text=comment.body))
        return None

    def delete(self) -> str | None:
        if (card := self._doc.row.card) is None:
            return NO_THREAD
        comment = card.comment
        if not self.may_edit:
            return f"That comment is {comment.author}'s. x resolves the thread."

        def content(colours: Palette, width: int) -> Iterator[Line]:
            yield from ([say(line)] for line in comment.body.split("\n")[:6])
            yield from ([], [say("It is hidden, and its text stays in git.", colours.dim)])

        async def then() -> str:
            await self._write(lambda ctx: amending.delete(ctx, comment.id, force=False))
            return "Deleted."

        title = f"Delete the comment by {who(comment)}?"
        self._ui.overlay.dialog = Question(title, content, "delete", then)
        return None

    def resolve(self) -> object:
        if (thread := self._doc.thread) is None:
            return NO_THREAD
        if thread.waiting_on is None:
            return "It is resolved already. X reopens it."
        done = "Resolved. X reopens it."
        return self._settle(
            thread, lambda ctx: answering.resolve(ctx, [thread.id], False, ""), done
        )

    def reopen(self) -> object:
        if (thread := self._doc.thread) is None:
            return NO_THREAD
        if thread.status == "open" and thread.waiting_on == "author":
            return "It is open, and waits on the author."
        done = "Reopened. It waits on the author."
        return self._settle(thread, lambda ctx: answering.reopen(ctx, thread.id, ""), done)

    def apply(self) -> str | None:
        from gitreview.workflow.threads import suggestions

        if (thread := self._doc.thread) is None:
            return NO_THREAD
        if (new := thread.suggestion) is None:
            return "This thread holds no suggestion."

        def content(colours: Palette, width: int) -> Iterator[Line]:
            old = (thread.code or "").split("\n")
            excerpts = Excerpts(colours, width, language_of(thread.file or ""))
            return excerpts.suggestion(old, new.split("\n") if new else [])

        def then() -> object:
            done = "Applied, and marked as addressed."
            return self._settle(thread, lambda ctx: suggestions.apply(ctx, [thread.id]), done)

        title = f"Change {places.place(thread.file, thread.range)}?"
        self._ui.overlay.dialog = Question(title, content, "apply", then)
        return None

    async def _settle(self, thread: Thread, work: Callable[[Context], object], done: str) -> str:
        def checked(ctx: Context) -> None:
            composing.require_thread(ctx, thread)
            work(ctx)

        await self._write(checked)
        return done

    def mark_viewed(self) -> object:
        doc, ui = self._doc, self._ui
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
            due = (
                n for n in later if doc.sections[n].file.is_changed and not doc.sections[n].viewed
            )
            motions.to_file(doc, next(due, indexes[-1]))
        blobs = {section.path: section.file.blob for section in sections}
        return self._write(partial(diffing.mark, reader=doc.page.reader, blobs=blobs, undo=undo))

    def submit(self) -> None:
        doc, page = self._doc, self._doc.page
        seen = _Seen(self._ui, partial(composing.require_review, seen=page))

        async def save(body: str, verdict: str) -> Awaitable[str]:
            result = await seen.write(
                lambda ctx: composing.submit(
                    ctx, page, cast(Verdict, verdict), body, insist=seen.insists
                )
            )
            return self._show(_receipt(result))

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
        self._ui.composer.open(form)

    def resume(self) -> str | None:
        if not (unsaved := self._ui.composer.unsaved):
            return "There is no unsaved text."

        def reopen(form: Form) -> None:
            # A verdict is on the code as it is now, and a comment on the code as it was.
            is_verdict_here = form.key == ("submit", self._doc.page.review)
            self.submit() if is_verdict_here else self._ui.composer.open(form)

        if len(unsaved) == 1:
            reopen(unsaved[0])
        else:
            items = [
                Item(f"{form.title}: {' '.join(form.text.split())[:40]}", partial(reopen, form))
                for form in unsaved
            ]
            self._ui.overlay.dialog = Picker("Unsaved text", items[::-1])
        return None

    async def _show(self, receipt: str) -> str:
        await self._ui.reload()
        return receipt

    async def _write(self, work: Callable[[Context], object]) -> None:
        try:
            await self._ui.backend.write(work)
        finally:
            await self._ui.reload()


class _Seen:
    """What held when typing began. Each way in which it is out of date stops one save."""

    def __init__(self, ui: "ReviewApp", check: Callable[[Context], None]) -> None:
        self._ui = ui
        self._check = check
        self._warned: dict[str, str] = {}

    @property
    def insists(self) -> bool:
        return "code_changed" in self._warned

    async def write(self, work: Callable[[Context], T]) -> T:
        def checked(ctx: Context) -> T:
            try:
                self._check(ctx)
            except Refused as error:
                if self._warned.get(error.code) != error.message:
                    raise
            return work(ctx)

        try:
            return await self._ui.backend.write(checked)
        except Refused as error:
            self._warned[error.code] = error.message
            raise


def _receipt(result: Submission) -> str:
    round = result.round
    parts = [f"Submitted: you {VERDICTS[round.verdict]}."]
    if round.comments:
        parts.append(f"{count(len(round.comments), 'draft')} published.")
    if round.private:
        parts.append("It is private: it stays in this clone.")
    if result.held_back:
        parts.append(
            f"Drafts stay private until `git review publish {' '.join(result.held_back)}`."
        )
    if result.uncommitted and round.verdict == "approve":
        parts.append(f"That includes {count(len(result.uncommitted), 'uncommitted file')}.")
    if result.changed_since_diff:
        parts.append("The code has changed since you looked.")
    return " ".join(parts)

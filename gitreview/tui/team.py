"""Ask for a review, check one out, merge it and push. Each asks first, and says what it sends."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TypeVar

from gitreview.display import team as wording
from gitreview.model.comparison import WHOLE
from gitreview.model.errors import ReviewError
from gitreview.model.requests import MergeMethod
from gitreview.service import team
from gitreview.service.service import Service
from gitreview.service.team import Plan
from gitreview.tui.layout import requests
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, dotted, say
from gitreview.tui.widgets.composer import Form, Option
from gitreview.tui.widgets.dialogs import Item, Picker, Question, Sheet
from gitreview.tui.widgets.pane import Notice
from gitreview.tui.window import Window

T = TypeVar("T")


def about(ui: Window) -> str | None:
    def content(colours: Palette, width: int) -> Iterator[Line]:
        return requests.in_full(ui.standing, colours, width) if ui.standing else iter(())

    if not ui.doc.page.versions:
        return "Nobody has asked for this review. R does."
    ui.overlay.dialog = Sheet("The request", content)
    return None


def request(ui: Window) -> object:
    def choose(plan: Plan) -> None:
        def other(text: str) -> Item:
            return Item(text, partial(_describe, ui, plan, [text]), [say(f"Ask {text}")])

        usual = "The same reviewers" if plan.request else "Nobody in particular"
        nobody = Item("", partial(_describe, ui, plan, []), [say(usual)])
        title = "Whom to ask: emails or names, with commas between"
        ui.overlay.dialog = Picker(title, [nobody], other)

    return _planned(ui, team.plan_request, choose)


def _describe(ui: Window, plan: Plan, who: list[str]) -> None:
    async def save(text: str, _: str) -> Awaitable[str]:
        return confirm(text)

    async def confirm(text: str) -> str:
        ui.composer.keep(form)
        pushed = wording.pushed_by_request(plan.branch, plan.remote)
        _ask(ui, f"{form.title}?", pushed, "request", partial(send, text))
        return ""

    async def send(text: str) -> str:
        result = await _slowly(
            ui, "Requesting…", partial(team.request, plan=plan, who=who, text=text)
        )
        ui.composer.forget(form)
        return wording.requested(result)

    earlier = plan.request
    text = f"{earlier.title}\n\n{earlier.body}".strip() if earlier else ""
    effect = "A title, then a description." + " With none, they come from the commits." * (not text)
    title = f"Request a review of {plan.branch}" + f" by {who[0] if who else ''}" * bool(who)
    options = [Option("", "", effect)]
    key = "request", plan.review
    form = Form(key, title, options, save, text=text, verb="go on", may_be_empty=True)
    ui.composer.open(form)


def checkout(ui: Window) -> str | None:
    page = ui.doc.page

    async def then() -> str:
        result = await _slowly(ui, "Checking out…", lambda service: service.checkout(page.review))
        await ui.turn_to(None, WHOLE)
        return f"Branch '{result.branch}' is checked out."

    if page.in_work_tree and not page.versions:
        return "This review's code is checked out already."
    effect = "This switches your work tree to the newest code of its branch. Nothing is pushed."
    _ask(ui, f"Check out '{page.name}'?", effect, "check out", then)
    return None


def merge(ui: Window) -> object:
    colours = ui.doc.look.colours

    def choose(plan: Plan) -> None:
        assert plan.request
        title = f"Merge '{plan.review}' into {plan.request.target}"
        pushed = wording.pushed_by_merge(plan.request.target, plan.remote)

        async def then(method: MergeMethod | None) -> str:
            work = partial(team.merge, plan=plan, method=method)
            return wording.merged(await _slowly(ui, "Merging…", work))

        items = [
            Item(
                label,
                partial(_ask, ui, f"{title}?", pushed, label.lower(), partial(then, method)),
                dotted([say(label, bold=True), say(effect, colours.dim)], colours),
            )
            for method, (label, effect) in wording.MERGE_METHODS.items()
        ]
        ui.overlay.dialog = Picker(title, items)

    return _planned(ui, team.plan_merge, choose)


def push(ui: Window) -> object:
    async def then(remote: str) -> str:
        return wording.pushed(await _slowly(ui, "Pushing…", lambda service: service.push(remote)))

    def confirm(remote: str) -> None:
        effect = "This sends what is shared in every review. Drafts and private text stay here."
        _ask(ui, f"Push the reviews to {remote}?", effect, "push", partial(then, remote))

    return _planned(ui, lambda service: service.remote(team.home(service)), confirm)


def _planned(ui: Window, read: Callable[[Service], T], then: Callable[[T], None]) -> object:
    async def work(before: int) -> None:
        plan = await ui.backend.read(read)
        # A reader who has gone on meanwhile must not find their keys answering a question.
        if ui.commands_run == before:
            then(plan)

    return work(ui.commands_run)


def _ask(ui: Window, title: str, effect: str, verb: str, then: Callable[[], object]) -> None:
    ui.overlay.dialog = Question(title, partial(requests.wrapped, effect), verb, then)


async def _slowly(ui: Window, doing: str, work: Callable[[Service], T]) -> T:
    ui.notice = Notice(doing)
    ui.redraw()
    try:
        return await ui.backend.send(work)
    except ReviewError as error:
        if error.code != "remote_unreachable":
            raise
        hint = f"{error.hint} If git must ask for a password, use the command line."
        raise ReviewError(error.code, error.message, hint) from error
    finally:
        await ui.reload()

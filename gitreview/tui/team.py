"""Ask for a review, check one out, merge it and push. Each asks first, and says what it sends."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TypeVar

from gitreview.display import team as wording
from gitreview.model.comparison import WHOLE
from gitreview.model.errors import ReviewError
from gitreview.model.requests import MergeMethod
from gitreview.model.views import Requested
from gitreview.service import team
from gitreview.service.page import Page, service_of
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
    def read(service: Service) -> tuple[Plan, list[str]]:
        return (plan := team.plan_request(service_of(service, page))), team.targets(service, plan)

    page = ui.doc.page
    return _planned(ui, read, lambda found: _describe(ui, page, *found))


def _describe(ui: Window, page: Page, plan: Plan, targets: list[str]) -> None:
    """The text comes first, so that `u` leads through every later choice again."""

    async def save(text: str, _: str) -> Awaitable[None]:
        # Read now, since the reader may have committed while they typed.
        left_out[:] = await ui.backend.read(partial(team.left_out, plan=plan))
        return choose_reviewers()

    async def choose_reviewers() -> None:
        def other(names: str) -> Item:
            return Item(names, partial(confirm, [names], plan.target), [say(f"Ask {names}")])

        ui.composer.keep(form)
        nobody = Item("", partial(confirm, [], plan.target), [say(usual)])
        title = "Whom to ask: emails or names, with commas between"
        ui.overlay.dialog = Picker(title, [nobody], other)

    def choose_target(who: list[str]) -> None:
        items = [Item(name, partial(confirm, who, name)) for name in targets]
        ui.overlay.dialog = Picker(f"The branch to merge {plan.branch} into", items)

    def confirm(who: list[str], target: str | None) -> None:
        if target is None:
            choose_target(who)
            return
        pushed = wording.pushed_by_request(plan.branch, plan.remote, left_out)
        facts = f"Reviewers: {who[0] if who else usual}\nTarget: {target}\n\n{pushed}"
        question = _ask(ui, f"{form.title}?", facts, "request", partial(send, who, target))
        question.offer("t", "another target", partial(choose_target, who))

    async def send(who: list[str], target: str) -> str:
        def work(service: Service) -> Requested:
            return team.request(service_of(service, page), plan, who, form.text, target)

        try:
            result = await _slowly(ui, "Requesting…", work)
        except ReviewError as error:
            kept = " Your text is kept: u brings it back." * form.is_worth_keeping
            raise ReviewError(error.code, error.message, error.hint + kept) from error
        ui.composer.forget(form)
        return wording.requested(result)

    left_out: list[str] = []
    text, usual = wording.message(plan.request), wording.usual_reviewers(plan.request)
    effect = "A title, then a description." + " With none, they come from the commits." * (not text)
    key, title = ("request", plan.review), f"Request a review of {plan.branch}"
    options = [Option("", "", effect)]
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
    page, colours = ui.doc.page, ui.doc.look.colours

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

    return _planned(ui, lambda service: team.plan_merge(service_of(service, page)), choose)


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


def _ask(ui: Window, title: str, effect: str, verb: str, then: Callable[[], object]) -> Question:
    ui.overlay.dialog = asked = Question(title, partial(requests.wrapped, effect), verb, then)
    return asked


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

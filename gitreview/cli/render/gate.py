"""A policy, a dismissal, and what `verify` found."""

from collections.abc import Iterator, Sequence

from gitreview.cli.render.layout import joined
from gitreview.cli.terminal import paint
from gitreview.display.words import count, when
from gitreview.model import views
from gitreview.model.safety import safe


def policy(result: views.Policy) -> Iterator[str]:
    if not result.source:
        yield "There is no policy. `git review policy init` writes one."
        return
    for rules in result.branches:
        yield f"A change to {paint(rules.branch, 'bold')} needs:"
        approvals = count(rules.approvals, "signed approval" if rules.signed else "approval")
        yield f"  {approvals}, {'even' if rules.self_approval else 'not'} from its requester"
        if rules.code_owners:
            yield "  the approval of an owner of each file"
    yield f"People: {safe(', '.join(result.people)) or 'none'}"
    yield from (safe(f"Team @{name}: {', '.join(who)}") for name, who in result.teams.items())
    for finding in result.warnings:
        yield f"{paint('warning', 'yellow')}: {safe(finding.message)}"
        yield f"  {safe(finding.hint)}"
    if not result.in_force:
        yield "This holds once .reviewconfig and .reviewsigners are on the remote's branch."


def dismissed(result: views.Dismissal) -> Iterator[str]:
    yield f"Dismissed the request for changes by {safe(result.dismissed)}."
    yield "Share that with `git review push`."


def dismissal(each: views.Dismissal) -> Iterator[str]:
    whose = f"the request for changes by {safe(each.dismissed)}"
    yield f"{safe(each.author)} dismissed {whose} {when(each.created_at)}"
    yield from (f"  {safe(line)}" for line in each.body.splitlines()[:3])


def reasons(found: Sequence[views.Finding]) -> Iterator[str]:
    yield from (f"  {safe(reason.message)}" for reason in found)
    yield from dict.fromkeys(f"hint: {safe(reason.hint)}" for reason in found)


def verification(result: views.Verification) -> Iterator[str]:
    branch = paint(result.branch, "bold")
    if result.trusted is None:
        yield f"{branch} cannot be verified:"
        yield from reasons(result.reasons)
        return
    yield f"Trusting the policy in {result.trusted}."
    for landing in result.landings:
        yield from _landing(landing)
    total = count(len(result.landings), "landing")
    if failed := sum(not landing.ok for landing in result.landings):
        yield f"{branch} is not verified: {failed} of {total} did not pass."
        last = [landing.to for landing in result.landings if not landing.ok][-1]
        yield (
            "hint: If `git review fetch` brings nothing new, read those commits yourself. Then "
            f"`git review verify {last[:12]}..{safe(result.branch)}` trusts them."
        )
    else:
        yield f"{branch} is verified: {total}."


def _landing(landing: views.Landing) -> Iterator[str]:
    mark = paint("ok    ", "green") if landing.ok else paint("FAILED", "red")
    yield joined(
        f"{mark} {landing.from_[:7]}..{landing.to[:7]}",
        paint(landing.review or "", "bold"),
        landing.requester and f"requested by {safe(landing.requester)}",
        f"approved by {safe(', '.join(landing.approvers))}" if landing.approvers else None,
    )
    for each in landing.dismissals:
        yield safe(f"       {each.by} dismissed the request for changes by {each.dismissed}")
    yield from (f"       {safe(reason.message)}" for reason in landing.reasons)

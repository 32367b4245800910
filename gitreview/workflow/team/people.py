"""Turn the names that someone typed into the emails of reviewers."""

import re
from collections.abc import Iterable, Sequence

from gitreview.git.branches import log
from gitreview.model.errors import InvalidInput, NotFound, first_few
from gitreview.model.events import Author
from gitreview.model.turns import mentions_of
from gitreview.store import queries
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import checked_name
from gitreview.workflow.gate import policies
from gitreview.workflow.gate.policies import Protected
from gitreview.workflow.gate.rules.policy import Policy

_EMAIL = re.compile(r"(?:[^<>]*<)?([^\s<>@]+@[^\s<>@]+)>?")


def emails_of(ctx: Context, given: Sequence[str], policy: Policy | None) -> list[str]:
    names = [checked_name(n, "reviewer's name") for each in given for n in _split(each)]
    if policy:
        # A team or a login, with or without its @.
        meant = {n: policy.named(f"@{n.removeprefix('@')}") or {n} for n in names}
        names = [each for name in names for each in sorted(meant[name])]
    emails = {name: match[1].lower() for name in names if (match := _EMAIL.fullmatch(name))}
    if others := [name for name in names if name not in emails]:
        # Someone who reviews may have no commit.
        entries = queries.of_kinds(ctx.store, "start_review", "request", "submit")
        known = {Author(*person) for person in log.authors(ctx.repo)}
        known |= {entry.event.author for entry in entries}
        known |= {Author("", email) for email in (policy.listed if policy else ())}
        emails |= {name: _only_fit(name, known) for name in others}
    return list(dict.fromkeys(emails[name] for name in names))


def owners_of(ctx: Context, target: Protected, base: str, head: str) -> list[str]:
    owners = policies.owners_in(ctx.repo, target.tip)
    changed = {e.path for pair in ctx.repo.objects.differences(base, head) for e in pair if e}
    names = {name for path in changed for name in owners.of(path.decode(errors="replace"))}
    return sorted(set[str]().union(*map(target.policy.named, names)))


def _split(text: str) -> list[str]:
    return [text] if "<" in text else [part for part in text.split(",") if part.strip()] or [text]


def _only_fit(name: str, known: Iterable[Author]) -> str:
    wanted = name.removeprefix("@").casefold()
    people = [person for person in known if "@" in person.email and not person.bot]
    whole = {
        person.person
        for person in people
        if f"@{wanted}" in mentions_of(person) or f" {wanted} " in f" {person.name} ".casefold()
    }
    fits = sorted(whole or {p.person for p in people if f" {wanted}" in f" {p.name}".casefold()})
    if len(fits) == 1:
        return fits[0]
    if fits:
        message = f"'{name}' could be {first_few(fits)}"
        raise InvalidInput("ambiguous_person", message, "Give their email.")
    raise NotFound(
        "unknown_person", f"nobody in the history is called '{name}'", "Give their email."
    )

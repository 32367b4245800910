"""What a statement says, and the statements in a set of events."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from gitreview.model.events import Entry, Id, ObjectId, Request, Statement, Submit
from gitreview.model.fold import in_order

NAMESPACE = "git-review-statement-v1"
OPERATIONS = ("statement", "submit", "request")
VERDICTS = ("approve", "request_changes")
Kind = Literal["request", "approve", "request_changes", "dismiss"]


class Terms(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """As JSON, this is the text that is signed."""

    kind: Kind
    signer: str
    agent: str | None = None
    review: Id
    subject: Id
    """The round, request or dismissal that it goes with. So no two texts are the same."""
    target: str
    tip: ObjectId
    base: ObjectId
    commit: ObjectId
    tree: ObjectId
    replaces: tuple[str, ...] = ()
    """The signer's earlier verdicts or, in a dismissal, the vetoes that it lifts."""

    def text(self) -> str:
        return msgspec.json.encode(self).decode() + "\n"


class Filed(NamedTuple):
    """A statement as it was found. Nothing about it has been checked."""

    id: str
    terms: Terms
    text: str = ""
    signature: str = ""
    postscripts: tuple["Filed", ...] = ()
    """Of a veto: copies that name it as replaced, and tell the tip at the time that it was sent."""


def id_of(text: str) -> str:
    """Of the text alone, so that a statement which is filed again is the same statement."""
    return hashlib.sha256(text.encode()).hexdigest()


def statements_in(entries: Iterable[Entry]) -> list[Filed]:
    """Newest first, if clocks are true. A round or request that has none stands in, unsigned."""
    shared = [entry for entry in entries if not entry.private]
    decoder, found = msgspec.json.Decoder(Terms), []
    for _, event, _ in shared:
        if isinstance(event, Statement):
            try:
                terms = decoder.decode(event.text)
            except (msgspec.DecodeError, RecursionError):
                continue
            found.append((event.ts, Filed(id_of(event.text), terms, event.text, event.signature)))
    found = list(_with_postscripts(found))
    found += _stand_ins(shared, [filed for _, filed in found])
    return list(dict.fromkeys(filed for _, filed in sorted(found, key=_time, reverse=True)))


def _with_postscripts(found: list[tuple[str, Filed]]) -> Iterator[tuple[str, Filed]]:
    vetoes = {filed.id: filed for _, filed in found if filed.terms.kind == "request_changes"}
    added: dict[str, list[Filed]] = defaultdict(list)
    for _, filed in found:
        terms = filed.terms
        first = vetoes.get(terms.replaces[0]) if terms.replaces else None
        if first and terms == replace(first.terms, tip=terms.tip, replaces=(first.id,)):
            added[first.id].append(filed)
    copies = {filed.id for each in added.values() for filed in each}
    for time, filed in found:
        if filed.id not in copies:
            yield time, filed._replace(postscripts=tuple(added.get(filed.id, ())))


def _time(pair: tuple[str, Filed]) -> tuple[str, str]:
    return pair[0], pair[1].id


def _stand_ins(entries: list[Entry], stated: list[Filed]) -> Iterator[tuple[str, Filed]]:
    ids = {filed.terms.subject: filed.id for filed in stated}
    targets: dict[str, str] = {}
    earlier: dict[tuple[str, str], tuple[str, ...]] = defaultdict(tuple)
    for _, event, _ in in_order(entries):
        kind: Kind
        if event.origin or event.author.bot:
            continue
        if isinstance(event, Request):
            targets[event.review] = event.target
            # Git takes a commit wherever it takes a tree.
            kind, subject, tree, replaces = "request", event.request, event.head, tuple[str, ...]()
        elif isinstance(event, Submit) and event.verdict in VERDICTS and not event.author.agent:
            kind = "approve" if event.verdict == "approve" else "request_changes"
            subject, tree = event.round, event.tree or event.head or ""
            replaces = earlier[key := (event.review, event.author.person)]
            earlier[key] += (ids.get(subject, subject),)
        else:
            continue
        if subject not in ids:
            terms = Terms(
                kind=kind,
                signer=event.author.person,
                agent=event.author.agent,
                review=event.review,
                subject=subject,
                target=targets.get(event.review, ""),
                tip=event.base or "",
                base=event.base or "",
                commit=event.head or "",
                tree=tree,
                replaces=tuple(id for id in replaces if id != subject),
            )
            yield event.ts, Filed(subject, terms)

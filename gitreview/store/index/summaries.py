"""What the index keeps of each folded review, so that a listing need not read their events."""

import msgspec

from gitreview.model.events import Merge, Pull
from gitreview.model.state import Phase, RequestState, ReviewState
from gitreview.model.turns import Turn, turns

SUMMING_UP = "Summing up reviews"


class Summary(msgspec.Struct, array_like=True):
    """What a listing of reviews needs of one. The index keeps it until the review changes."""

    id: str
    name: str
    generation: int
    phase: Phase
    open: int
    resolved: int
    base: str | None
    pull: Pull | None
    private: bool
    created: str
    updated: str
    branch: str | None
    request: RequestState | None
    merged: Merge | None
    is_held_up: bool
    """By a veto, or an open thread that is no nit."""
    encoded_turns: bytes
    """Only the inbox reads these, so no other listing pays to decode them."""

    def turns(self) -> list[Turn]:
        return _TURNS.decode(self.encoded_turns)


_encode = msgspec.msgpack.Encoder().encode
_TURNS = msgspec.msgpack.Decoder(list[Turn])
decode_summary = msgspec.msgpack.Decoder(Summary | None).decode


def summarise(review: ReviewState) -> Summary:
    counted = [thread for thread in review.threads if not thread.draft]
    resolved = sum(thread.resolved for thread in counted)
    return Summary(
        review.id,
        review.name,
        review.generation,
        review.phase,
        len(counted) - resolved,
        resolved,
        review.base,
        review.pull,
        private=bool(review.private) or not review.shared,
        created=review.created,
        updated=review.updated,
        branch=review.branch,
        request=review.request,
        merged=review.merged,
        is_held_up=any(thread.is_blocking for thread in counted)
        or any(round.event.verdict == "request_changes" for round in review.verdicts()),
        encoded_turns=_encode(list(turns(review)) if review.phase == "open" else []),
    )


def encoded_summary(id: str, review: ReviewState) -> bytes:
    """It holds None if the id names nothing to list, or a review that is listed under another."""
    is_real = review.id == id and review.phase != "deleted" and review.created
    return _encode(summarise(review) if is_real else None)

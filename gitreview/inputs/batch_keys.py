"""Keys that a batch has no field for, but whose loss would change a text's readers or place."""

import re
from typing import Any, NamedTuple

from gitreview.inputs.structs import WrongShape, plain_key
from gitreview.model.events import Side

_NO = ("false", "no", "0")
_YES = ("true", "yes", "1")
_EVERYONE = ("public", "shared", "all", "everyone", "team", "default", "visible")
_SIDES = {"new": ("new", "right", "head", "after"), "old": ("old", "left", "base", "before")}

_HIDING = re.compile(
    r"(?:is|keep|make|mark)?(?:priv[a-z]{0,4}|internal|confidential|secret|sensitive|hidden"
    r"|restricted|local|pending|unpublished|(?:no|dont|donot)(?:push|publish|share))"
    r"(?:only|comment|reply|thread)?"
)
_SHOWING = re.compile(
    r"(?:is|comment)?(?:public|publish(?:ed)?|shared?|push|visible(?:to)?|visi?bi?lity|audience)"
)
_STATES = ("state", "status", "type", "mode", "scope", "access")
_REVISION = re.compile(r"rev(?:ision)?|(?:commit|head)(?:id|sha|hash|oid)|commit|sha")
_LINES = ("position", "location", "loc", "row", "start", "startrow", "span", "region", "offset")

_PRIVACY = (
    'asks for fewer readers, which an item cannot: use `"draft": true`, or a private review '
    "(`git review start --private`)"
)


class Target(NamedTuple):
    """Where a comment will land, by the command line and by the item's own fields."""

    rev: str | None
    side: Side
    line: int | None
    end_line: int | None


def check_readers(key: str, value: Any) -> bool:
    """Refuse a wish for privacy. True if the key is about that, and wishes for none."""
    word, said = plain_key(key), _said(value)
    harmless: tuple[str, ...]
    if _HIDING.fullmatch(word):
        harmless = (*_NO, *_EVERYONE)
    elif _SHOWING.fullmatch(word):
        harmless = (*_YES, *_EVERYONE)
    elif word in _STATES and said in ("private", "draft"):
        harmless = ()
    else:
        return False
    if said and said not in harmless:
        raise WrongShape(f"`{key}` {_PRIVACY}", key)
    return True


def check_place(key: str, value: Any, target: Target) -> bool:
    """Refuse another place than the target. True if the key is about the place, and agrees."""
    word, said = plain_key(key), _said(value)
    other_side = "applies to the whole batch: give `--old` for the old side, and not for the new"
    if word in ("side", "startside", "endside", "diffside"):
        agrees, cause = said in _SIDES[target.side], other_side
    elif word in ("old", "isold", "oldside"):
        agrees, cause = said in (_YES if target.side == "old" else _NO), other_side
    elif _REVISION.fullmatch(word):
        rev = plain_key(target.rev or "")
        is_id = len(rev) >= 7 and re.fullmatch("[0-9a-f]{14,}", said + rev)
        agrees = said == rev or bool(is_id and (said.startswith(rev) or rev.startswith(said)))
        cause = "applies to the whole batch: give the same with `--rev`, or take the key out"
    elif word in ("review", "reviewname", "branch"):
        agrees, cause = False, "applies to the whole batch: take the key out, and give `--review`"
    elif word in ("thread", "threadid", "replyto", "inreplyto", "inreplytoid"):
        agrees, cause = False, "names a thread: answer it with `git review reply --batch`"
    elif word in _LINES and target.line is None:
        agrees, cause = False, "is not a field; did you mean `line`?"
    elif word in ("end", "endrow") and target.end_line is None and said.isdecimal():
        agrees, cause = said == str(target.line), "is not a field; did you mean `end_line`?"
    else:
        return False
    if said and not agrees:
        raise WrongShape(f"`{key}` {cause}", key)
    return True


def _said(value: Any) -> str:
    return "" if value is None else plain_key(str(value)[:200])

"""Check JSON that a person or a script wrote against a struct, forgiving what has one meaning."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect

T = TypeVar("T")
Step = str | int
"""A key of an object, or an index of an array."""

_AT = re.compile(r" - at `\$(.*)`$")
_PLAIN: dict[type, type] = {inspect.StrType: str, inspect.IntType: int}
_STEP = re.compile(r"\.([^.\[]+)|\[(\d+)\]")


class WrongShape(ValueError):
    """`steps` lead to the part at fault."""

    def __init__(self, cause: str, *steps: Step) -> None:
        # It may quote a key or a value, which can be as long as the file.
        super().__init__(cause if len(cause) <= 300 else f"{cause[:150]}...{cause[-150:]}")
        self.steps: tuple[Step, ...] = steps


def convert(raw: object, kind: type[T]) -> T:
    """Keys and fixed words may be in any case, numbers may be strings, and null is no value."""
    try:
        result = msgspec.convert(_tidy(raw, _shape(cast(type, kind)), ()), kind, strict=False)
        msgspec.json.encode(result)
    except msgspec.ValidationError as error:
        at = _AT.search(str(error))
        steps = (name or int(index) for name, index in _STEP.findall(at[1] if at else ""))
        cause = str(error).replace("`$.", "`").replace(" - at ", " in ")
        raise WrongShape(cause, *steps) from error
    except UnicodeEncodeError as error:
        raise WrongShape("its text is not valid Unicode") from error
    except RecursionError as error:
        raise WrongShape("it is nested too deeply") from error
    return result


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """What `end_line`, `endLine` and `End Line` have in common."""
    return "".join(key.lower().replace("_", "").replace("-", "").split())


def same_word(one: object, other: object) -> bool:
    return plain_key(str(one)) == plain_key(str(other))


def word(text: str) -> str:
    """A status or an action, whatever its case and spacing."""
    return "_".join(text.lower().replace("-", " ").split())


def slashed(path: str) -> str:
    """A relative path as git writes it, from how Windows or `find` does."""
    return re.sub(r"^(?:\./)++", "", re.sub(r"[\\/]+", "/", path))


@cache
def _shape(kind: type) -> inspect.Type:
    return inspect.type_info(kind)


@cache
def _fields(kind: type) -> Mapping[str, inspect.Field]:
    shape = _shape(kind)
    assert isinstance(shape, inspect.StructType)
    return {plain_key(field.encode_name): field for field in shape.fields}


def _tidy(value: Any, shape: inspect.Type, steps: tuple[Step, ...]) -> Any:
    if isinstance(shape, inspect.UnionType):
        shape = shape.types[0]
    if _PLAIN.get(type(shape)) is type(value):
        return value
    match shape, value:
        case inspect.StructType(cls=kind), dict():
            return _tidy_fields(value, _fields(kind), steps)
        case inspect.ListType(item_type=item), list():
            return [_tidy(each, item, (*steps, index)) for index, each in enumerate(value)]
        case inspect.ListType(item_type=item), dict():
            # PowerShell unwraps an array of one.
            return [_tidy(value, item, steps)]
        case inspect.DictType(value_type=item), dict():
            return {key: _tidy(each, item, (*steps, key)) for key, each in value.items()}
        case inspect.LiteralType(values=words), str():
            same = (known for known in words if same_word(known, value))
            return next(same, value.strip() or None)
        case inspect.IntType() | inspect.BoolType(), str():
            return re.sub(r"^\+?0*(?=\d)", "", value.strip()) or None
        case inspect.StrType(), int() if not isinstance(value, bool):
            return str(value)
    return value


def _tidy_fields(
    raw: Mapping[str, Any], fields: Mapping[str, inspect.Field], steps: tuple[Step, ...]
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, given in raw.items():
        if field := fields.get(plain_key(key)):
            value = _tidy(given, field.type, (*steps, key))
            if value is None:
                continue
            if field.encode_name in found and found[field.encode_name] != value:
                raise WrongShape(f"it gives `{field.encode_name}` twice", *steps, key)
            found[field.encode_name] = value
    return found

"""Check JSON that a person or a script wrote against a struct, forgiving what has one meaning."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect

from gitreview.inputs.jsonfile import Step, plain_key

T = TypeVar("T")

_AT = re.compile(r" - at `\$(.*)`$")
_PLAIN: dict[type, type] = {inspect.StrType: str, inspect.IntType: int}
_STEP = re.compile(r"\.([^.\[]+)|\[(\d+)\]")


class Misfit(ValueError):
    """A value does not have the shape. `way` leads to the part at fault."""

    def __init__(self, cause: str, *way: Step) -> None:
        # It may quote a key or a value, which can be as long as the file.
        super().__init__(cause if len(cause) <= 300 else f"{cause[:150]}...{cause[-150:]}")
        self.way: tuple[Step, ...] = way


def convert(raw: object, kind: type[T]) -> T:
    """Keys and fixed words may be in any case, numbers may be strings, and null is no value."""
    try:
        result = msgspec.convert(_tidy(raw, _shape(cast(type, kind)), ()), kind, strict=False)
        msgspec.json.encode(result)
    except msgspec.ValidationError as error:
        at = _AT.search(str(error))
        way = (name or int(index) for name, index in _STEP.findall(at[1] if at else ""))
        raise Misfit(str(error).replace("`$.", "`").replace(" - at ", " in "), *way) from error
    except UnicodeEncodeError as error:
        raise Misfit("its text is not valid Unicode") from error
    except RecursionError as error:
        raise Misfit("it is nested too deeply") from error
    return result


def word(text: str) -> str:
    """A status or an action, whatever its case and spacing."""
    return "_".join(text.lower().replace("-", " ").split())


def slashed(path: str) -> str:
    """A relative path as git spells it, from how Windows or `find` does."""
    return re.sub(r"^(?:\./)++", "", re.sub(r"[\\/]+", "/", path))


@cache
def _shape(kind: type) -> inspect.Type:
    return inspect.type_info(kind)


@cache
def _fields(kind: type) -> Mapping[str, inspect.Field]:
    shape = _shape(kind)
    assert isinstance(shape, inspect.StructType)
    return {plain_key(field.encode_name): field for field in shape.fields}


def _tidy(value: Any, shape: inspect.Type, way: tuple[Step, ...]) -> Any:
    if isinstance(shape, inspect.UnionType):
        shape = shape.types[0]
    if _PLAIN.get(type(shape)) is type(value):
        return value
    match shape, value:
        case inspect.StructType(cls=kind), dict():
            return _tidy_fields(value, _fields(kind), way)
        case inspect.ListType(item_type=item), list():
            return [_tidy(each, item, (*way, index)) for index, each in enumerate(value)]
        case inspect.ListType(item_type=item), dict():
            # PowerShell unwraps an array of one.
            return [_tidy(value, item, way)]
        case inspect.DictType(value_type=item), dict():
            return {key: _tidy(each, item, (*way, key)) for key, each in value.items()}
        case inspect.LiteralType(values=words), str():
            same = (known for known in words if plain_key(str(known)) == plain_key(value))
            return next(same, value.strip() or None)
        case inspect.IntType() | inspect.BoolType(), str():
            return re.sub(r"^\+?0*(?=\d)", "", value.strip()) or None
        case inspect.StrType(), int() if not isinstance(value, bool):
            return str(value)
    return value


def _tidy_fields(
    raw: Mapping[str, Any], fields: Mapping[str, inspect.Field], way: tuple[Step, ...]
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, given in raw.items():
        if field := fields.get(plain_key(key)):
            value = _tidy(given, field.type, (*way, key))
            if value is None:
                continue
            if field.encode_name in found and found[field.encode_name] != value:
                raise Misfit(f"it gives `{field.encode_name}` twice", *way, key)
            found[field.encode_name] = value
    return found

"""Check a REST request against the published description."""

import json
import re
from functools import cache
from urllib.parse import unquote

from . import specs
from .messages import Violation


@cache
def routes():
    """Each operation with its pattern, the most literal first."""
    operations = json.loads(specs.DESCRIPTION.read_bytes())
    operations.sort(key=lambda operation: operation["path"].count("{"))
    return [(pattern(operation), operation) for operation in operations]


def pattern(operation):
    schemas = parameters(operation, "path")

    def group(match):
        name = match[1]
        shape = r"\d+" if is_integer(schemas[name]) else ".*" if name == "path" else "[^/]+"
        return f"(?P<{name}>{shape})"

    return re.sub(r"{(\w+)}", group, operation["path"])


def parameters(operation, place):
    return {each["name"]: each["schema"] for each in operation["parameters"] if each["in"] == place}


def is_integer(schema):
    return schema.get("type") == "integer"


def typed(text, schema):
    return int(text) if is_integer(schema) and text.isdecimal() else text


def closed(schema):
    """GitHub ignores a field that it does not know, which would hide a misspelling."""
    if "properties" in schema:
        fields = {name: closed(each) for name, each in schema["properties"].items()}
        return {"additionalProperties": False, **schema, "properties": fields}
    return schema | {"items": closed(schema["items"])} if "items" in schema else schema


def conform(value, schema, label):
    import jsonschema  # Slow to load, and many tests use only GraphQL.

    for error in jsonschema.Draft4Validator(closed(schema)).iter_errors(value):
        raise Violation(f"{label} {error.json_path}: {error.message}")


def check(request, path):
    """The id of the operation, and the values in its path."""
    for shape, operation in routes():
        if operation["method"] == request.method and (match := re.fullmatch(shape, path)):
            break
    else:
        raise Violation("the description has no such route, or it is not among those kept")
    known = parameters(operation, "query")
    for name, text in request.query.items():
        if name not in known:
            raise Violation(f"{operation['id']} has no parameter {name}")
        conform(typed(text, known[name]), known[name], name)
    body = operation["body"]
    if body is None and request.body:
        raise Violation(f"{operation['id']} takes no body")
    if body and (request.body or body.get("required")):
        conform(request.json, body["content"]["application/json"]["schema"], "body")
    schemas = parameters(operation, "path")
    values = {name: typed(unquote(text), schemas[name]) for name, text in match.groupdict().items()}
    return operation["id"], values

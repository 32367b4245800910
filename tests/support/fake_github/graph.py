"""Validate and execute a GraphQL request against the published schema."""

import json
import traceback
from functools import cache

import graphql

from . import specs
from .graph_mutations import Mutations
from .graph_nodes import Nodes
from .messages import Refusal, Response, Violation

MOST_NODES = 500_000


@cache
def schema():
    # The schema breaks a rule about deprecation. Queries are validated all the same.
    return graphql.build_client_schema(json.loads(specs.SCHEMA.read_bytes()), assume_valid=True)


@cache
def compiled(text):
    try:
        document = graphql.parse(text)
    except graphql.GraphQLError as error:
        raise Violation(error.message) from None
    if errors := graphql.validate(schema(), document):
        raise Violation(" ".join(error.message for error in errors))
    return document


def prepare(request):
    """Check the request and label it. Returns the function that answers it."""
    given = request.json
    if request.method != "POST" or not isinstance(given, dict) or "query" not in given:
        raise Violation("GraphQL takes a POST with a `query`")
    document = compiled(given["query"])
    operation = graphql.get_operation_ast(document, given.get("operationName"))
    if operation is None:
        raise Violation("`operationName` does not pick one operation")
    request.operation = operation.name and operation.name.value
    request.variables = given.get("variables") or {}
    request.is_write = operation.operation is graphql.OperationType.MUTATION
    if (count := node_count(document, operation, request.variables)) > MOST_NODES:
        raise Violation(f"the query may return {count} nodes, and the limit is {MOST_NODES}")
    return lambda hub, viewer: execute(hub, viewer, request, document)


def node_count(document, parent, variables):
    total = 0
    for selection in parent.selection_set.selections if parent.selection_set else ():
        if isinstance(selection, graphql.FragmentSpreadNode):
            selection = next(
                each
                for each in document.definitions
                if isinstance(each, graphql.FragmentDefinitionNode)
                and each.name.value == selection.name.value
            )
        sizes = [
            graphql.value_from_ast_untyped(argument.value, variables)
            for argument in getattr(selection, "arguments", None) or ()
            if argument.name.value in ("first", "last")
        ]
        size = next((each for each in sizes if isinstance(each, int)), None)
        below = node_count(document, selection, variables)
        total += size * (1 + below) if size else below
    return total


def resolve(source, info, **arguments):
    if info.field_name not in source:
        raise Violation(f"{info.parent_type.name}.{info.field_name} is not faked")
    value = source[info.field_name]
    return value(**arguments) if callable(value) else value


def execute(hub, viewer, request, document):
    nodes = Nodes(hub, viewer)
    result = graphql.execute_sync(
        schema(),
        document,
        root_value=Mutations(nodes).root() if request.is_write else nodes.query(),
        variable_values=request.variables,
        operation_name=request.json.get("operationName"),
        field_resolver=resolve,
    )
    errors = []
    for error in result.errors or []:
        cause = error.original_error
        if isinstance(cause, Refusal):
            errors.append({"type": cause.kind, **error.formatted})
        elif cause is None or isinstance(cause, Violation | graphql.GraphQLError):
            raise Violation(f"{error.message} (at {error.path})")
        else:
            raise Violation("".join(traceback.format_exception(cause)))
    return Response(200, {"data": result.data} | ({"errors": errors} if errors else {}))

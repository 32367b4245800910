"""Requests, answers and the two ways in which a request fails."""

import json
from dataclasses import dataclass, field
from email.message import Message


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message = field(repr=False)
    body: bytes = field(repr=False)
    prefix: str = ""
    json: object = field(default=None, repr=False)
    operation: str | None = None
    variables: dict = field(default_factory=dict, repr=False)
    is_write: bool = False
    login: str | None = None
    status: int | None = None

    @property
    def is_graphql(self):
        return self.path == "/graphql"


@dataclass
class Response:
    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)

    def encode(self):
        """The content type and the bytes."""
        if isinstance(self.body, dict | list):
            return "application/json; charset=utf-8", json.dumps(self.body).encode()
        content = self.body.encode() if isinstance(self.body, str) else self.body
        return "text/html; charset=utf-8", content


class Violation(Exception):
    """The client broke the published contract, or asked for something that is not faked."""


class Refusal(Exception):
    """GitHub says no. `kind` is the GraphQL error type and `errors` is the REST detail."""

    def __init__(self, message, kind="UNPROCESSABLE", errors=None):
        super().__init__(message)
        self.message, self.kind, self.errors = message, kind, errors

    def as_rest(self):
        if self.kind == "NOT_FOUND":
            return problem(404, "Not Found")
        if self.kind == "FORBIDDEN":
            return problem(403, self.message)
        if self.errors:
            return problem(422, "Validation Failed", self.errors)
        return problem(422, "Unprocessable Entity", [self.message])


def problem(status, message, errors=None, headers=None):
    body = {"message": message, "status": str(status)} | ({"errors": errors} if errors else {})
    return Response(status, body, headers or {})


def invalid(resource, name, message, code="custom"):
    return [{"resource": resource, "code": code, "field": name, "message": message}]


def not_found(message="Not Found"):
    return Refusal(message, "NOT_FOUND")

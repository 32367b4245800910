"""One request, and the checked reading of what it says."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import msgspec
from starlette.requests import Request

from gitreview.model.errors import InvalidInput
from gitreview.service.service import Service
from gitreview.web.addresses import View
from gitreview.web.site import Reading, Site

T = TypeVar("T")


@dataclass
class Asked:
    site: Site
    request: Request
    body: bytes
    stamp: str
    """Taken before anything is read, so that a change meanwhile makes the page ask again."""

    @cached_property
    def view(self) -> View:
        query = self.request.query_params
        review = self.request.path_params.get("review") or query.get("review", "")
        return View.parse(review, query.multi_items())

    @property
    def service(self) -> Service:
        return self.site.on(self.view) if self.view.review else self.site.service

    @property
    def last(self) -> Reading:
        return self.site.last(self.view)

    def query(self, shape: type[T]) -> T:
        try:
            return msgspec.convert(dict(self.request.query_params), shape, strict=False)
        except msgspec.ValidationError as error:
            raise _unreadable(error) from error

    def sent(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise _unreadable(error) from error


def _unreadable(error: Exception) -> InvalidInput:
    return InvalidInput("bad_request", f"the request cannot be read: {error}", "Reload the page.")

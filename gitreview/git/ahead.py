"""Work one thing out while we do another, where one of them waits for git or for SQLite."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")


class Ahead(Generic[T]):
    """A future, without `concurrent.futures`, which takes longer to import than this saves."""

    def __init__(self, question: Callable[[], T]) -> None:
        self._question = question
        self._answers: list[T] = []
        self._thread = threading.Thread(target=self._ask, daemon=True)
        self._thread.start()

    def _ask(self) -> None:
        with suppress(Exception):
            self._answers.append(self._question())

    def wait(self) -> None:
        self._thread.join()

    def result(self) -> T:
        """A question that failed is asked again, and so fails where its answer is needed."""
        self.wait()
        return self._answers[0] if self._answers else self._question()

"""Long work, taken in batches."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int], None]
"""Told what long work is under way, and how many items it has got through: 0 at its end."""


def batches(
    items: Iterable[T], activity: str, progress: Progress | None, size: int, every: int = 0
) -> Iterator[list[T]]:
    """Progress is told between batches, though at most once in `every` items."""
    stream, done, told = iter(items), 0, 0
    while batch := list(islice(stream, size)):
        if progress and done > told and done - told >= every:
            progress(activity, told := done)
        done += len(batch)
        yield batch
    if progress and told:
        progress("", 0)


def weighed_batches(items: Iterable[T], weight: Callable[[T], int], size: int) -> Iterator[list[T]]:
    """Each ends with the item that brings its weight up to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + weight(item)) >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def counted(
    items: Iterable[T], activity: str, progress: Progress | None, every: int
) -> Iterator[T]:
    return chain.from_iterable(batches(items, activity, progress, every))

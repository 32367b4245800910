import asyncio
import functools
import inspect

import pytest

from sandbox import AVERAGE, GUARDED


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """Give each `async def` test an event loop of its own."""
    test = pyfuncitem.obj
    if inspect.iscoroutinefunction(test):
        pyfuncitem.obj = functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))
    return (yield)


@pytest.fixture
def changed(repo):
    """Line 12 of lib/cart.py has an uncommitted change."""
    return repo.replace("lib/cart.py", AVERAGE, GUARDED)

"""The one loop for trying again."""

import time
from collections.abc import Iterator


def attempts(seconds: float, longest_pause: float = 0.1) -> Iterator[None]:
    """One turn at once, and more until the time is up.

    The pauses grow, and are random so that rivals fall out of step.
    """
    deadline, pause = time.monotonic() + seconds, longest_pause / 20
    yield
    import random

    while time.monotonic() < deadline:
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, longest_pause)
        yield

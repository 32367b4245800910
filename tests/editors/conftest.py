import re
import shutil
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def program(unavailable):
    """Find a program that `.ci/editors` installs: from this conda package, or else on PATH."""

    def find(name, package=None):
        found = shutil.which(name, path=ROOT / ".tools" / package / "bin" if package else None)
        return found or unavailable(f"{name} is missing: run .ci/editors")

    return find


@pytest.fixture
def documented():
    """The manual's block of set-up in this language, so that what users paste is what is tested."""

    def block(language):
        manual = (ROOT / "docs" / "editors.md").read_text()
        (found,) = re.findall(rf"^```{language}\n(.*?)^```$", manual, re.DOTALL | re.MULTILINE)
        return found

    return block


@pytest.fixture
def until():
    def wait(condition, explain=lambda: ""):
        deadline = time.monotonic() + 90
        while not (result := condition()):
            assert time.monotonic() < deadline, explain()
            time.sleep(0.1)
        return result

    return wait

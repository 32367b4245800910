"""Long tests run in `make test-soak`. A sample of each kind stays in `make test`."""

import pytest


def soak_except(sample, cases):
    """For `parametrize`: all of the cases, of which only the sample is run every day."""
    cases = list(cases)
    assert all(case in cases for case in sample)
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]),
            marks=() if case in sample else pytest.mark.soak,
        )
        for case in cases
    ]

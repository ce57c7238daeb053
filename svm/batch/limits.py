"""How long and how large a worker may get before it is stopped from outside."""

from __future__ import annotations

import resource
import time
from contextlib import suppress

from svm.engine.engine import Budget

SAVE_SECONDS = 60.0
_LEAST_LOAD_SECONDS = 10.0
# A failure that is found at the last moment still has to be shrunk and run for real.
_GRACE_SECONDS = 3.0
_SPARE_MIB = 1024


def load_seconds(budget: Budget) -> float:
    """How long loading may take. A short `--timeout` must not refuse a program that imports slowly."""
    return max(budget.timeout, _LEAST_LOAD_SECONDS)


def run_seconds(budget: Budget) -> float:
    return budget.timeout + _GRACE_SECONDS


def seconds_until(deadline: float) -> float:
    """What a worker is allowed for work that is to end by a deadline, which is by `time.monotonic`."""
    return max(deadline - time.monotonic(), 0) + _GRACE_SECONDS


def cap_memory(budget: Budget) -> None:
    """Make one huge allocation fail, since the engine looks at its memory only between steps."""
    if budget.max_memory is not None:
        with suppress(OSError, ValueError, OverflowError):
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, ((2 * budget.max_memory + _SPARE_MIB) << 20, hard))

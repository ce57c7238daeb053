"""A fault in symdb itself fails the test that meets it, where a user would only see `unknown`.

`SYMDB_DEBUG` makes such a fault raise. In this process that fails the test by itself. In a worker or in the
debugger's engine it only leaves a traceback on the standard error that they share with pytest, so each
test's captured output is searched for one. A test of the message that users see unsets the variable.
"""

import gc
import os
import re

import pytest

os.environ["SYMDB_DEBUG"] = "1"

_FAULT = re.compile(r"^Internal error in a worker:|errors\.py\", line \d+, in internal_error$", re.MULTILINE)


def pytest_collection_finish():
    """Collect garbage as seldom as symdb's own processes do, and never among the imported modules."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    errors = "".join(text for title, text in report.sections if title == f"Captured stderr {call.when}")
    if report.passed and _FAULT.search(errors):
        report.outcome = "failed"
        report.longrepr = f"Another process met an internal error:\n{errors}"
    return report

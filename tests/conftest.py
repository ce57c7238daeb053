"""A fault in symdb itself fails the test that meets it, where a user would only see `unknown`.

`SYMDB_DEBUG` makes such a fault raise. In this process that fails the test by itself. In a worker or in the
debugger's engine it only leaves a traceback on the standard error that they share with pytest, so each
test's captured output is searched for one. A test of the message that users see unsets the variable.
"""

import os
import re

import pytest

from svm.batch import worker

os.environ["SYMDB_DEBUG"] = "1"

_WORKER_FAULT = "Internal error in a worker:"
_FAULT = re.compile(rf"^{_WORKER_FAULT}|errors\.py\", line \d+, in internal_error$", re.MULTILINE)


@pytest.fixture(scope="session", autouse=True)
def workers_report_their_faults():
    """A worker turns a fault into its job's answer. Forks of this process also write it to standard error."""
    describe = worker._fault

    def describe_aloud(error):
        text = describe(error)
        if os.environ.get("SYMDB_DEBUG"):
            os.write(2, f"\n{_WORKER_FAULT}\n{text}".encode(errors="replace"))
        return text

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "_fault", describe_aloud)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    errors = "".join(text for title, text in report.sections if title == f"Captured stderr {call.when}")
    if report.passed and _FAULT.search(errors):
        report.outcome = "failed"
        report.longrepr = f"Another process met an internal error:\n{errors}"
    return report

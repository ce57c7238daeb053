"""The suite's own guard: an internal error fails its test, in whichever process it happens."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parent
CARELESS_TESTS = """
import contextlib, subprocess, sys
from svm.batch.single import NoAnswer, in_worker
from tests.svm.machine.toy import doing, leaves

def test_in_this_process():
    leaves(doing(lambda svm: 1 // 0))

def test_in_a_worker():
    with contextlib.suppress(NoAnswer):
        in_worker("f", lambda _: 1 // 0, 60)

def test_in_a_child_such_as_the_debuggers_engine():
    subprocess.run([sys.executable, "-c", "import svm.errors as e; e.internal_error(KeyError())"])

def test_without_a_fault():
    assert in_worker("f", lambda _: 1, 60) == 1
"""


def test_an_internal_error_fails_a_test_that_ignores_it(tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_careless.py").write_text(CARELESS_TESTS)
    environment = os.environ | {"PYTHONPATH": str(TESTS.parent), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    del environment["SYMDB_DEBUG"]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    assert done.stdout.startswith("FFF."), done.stdout

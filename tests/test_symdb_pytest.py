"""The pytest plugin, as a lone copy, with a stand-in for the `symdb` command."""

import json
import os
import shlex
import shutil
import subprocess
import sys

from tests.tui.cli.running import ROOT, write

STATE = next((ROOT / "tests/serialization/data/states-v1").glob("*.state.json")).read_text()
STAND_IN = """
import json, pathlib, sys
print(json.dumps({"results": [{"outcome": "returned", "status": "changed", "detail": "n was not used"}]}))
sys.exit(int(pathlib.Path(sys.argv[-1]).name[0]))
"""


def test_only_our_states_are_collected_once_and_only_status_0_passes(tmp_path):
    shutil.copy(ROOT / "symdb_pytest.py", tmp_path)
    for name, text in {"0": STATE, "3": STATE, "2-damaged": STATE[:-20]}.items():
        write(tmp_path / f"{name}.state.json", text)
    others = [{"tool": "symdb"}, ["symdb"], {"symdb": "1.0"}, {"symdb": {"version": 1}}, {"a": {"symdb": {}}}]
    for number, other in enumerate(others):
        write(tmp_path / f"1-{number}.state.json", json.dumps(other))
    write(tmp_path / "1-text.state.json", 'not JSON, but "symdb"')
    write(tmp_path / "tui.py", "raise SystemExit('this is the project's own')")
    write(
        tmp_path / "conftest.py",
        "import symdb_pytest\npytest_configure = symdb_pytest.EntryPoint.pytest_configure",
    )
    command = shlex.join([sys.executable, "-S", str(write(tmp_path / "stand_in.py", STAND_IN))])
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "symdb_pytest"],
        cwd=tmp_path,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "SYMDB_COMMAND": command},
        capture_output=True,
        text=True,
    )
    assert "2 failed, 1 passed" in done.stdout and "n was not used" in done.stdout, done.stdout + done.stderr

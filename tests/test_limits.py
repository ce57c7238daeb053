"""Runaway programs and oversized files end quickly and clearly, under a cap on memory and CPU time."""

import json
import resource
import subprocess
import sys

import pytest

from svm.files import MAX_FILE_BYTES

RUNAWAYS = """
import sys

def endless_loop(x: int):
    seen = []
    while True:
        seen.append(x)

def endless_recursion(x: int):
    return endless_recursion([x]) + 1

def tower(x: int):
    return 10 ** 10 ** 10

def huge_list(x: int):
    return sorted([0] * 10**12)

def huge_text(x: int):
    return ("ab" * 10**12).upper().split("A")

def huge_shift(x: int):
    return (x + 1) << 10**12

def squaring(x: int):
    seen = [3]
    while True:
        seen[0] *= seen[0]

def leaves(x: int):
    sys.exit(x)

def fine(x: int):
    return x + 1
"""


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)


def symdb(*args):
    command = [sys.executable, "-m", "tui", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=capped, timeout=300)


def test_runaway_programs_end_within_the_budget(tmp_path):
    (tmp_path / "runaways.py").write_text(RUNAWAYS)
    run = symdb("check", tmp_path / "runaways.py", "--timeout", 0.5, "--json")
    results = {result["function"]: result for result in json.loads(run.stdout)["results"]}
    assert "Traceback" not in run.stderr and len(results) == 9
    assert results.pop("fine")["verdict"] == "verified"
    for name in ("tower", "huge_list", "huge_text", "huge_shift"):
        assert results[name]["verdict"] == "unknown", results[name]
    assert not [result for result in results.values() if "internal error" in result["reason"]]


OVERSIZED = {
    "deep.py": "def f(x: int):\n    return " + "(" * 5000 + "x" + ")" * 5000,
    "deep.oox": "class Main { static void main() { " + "{" * 5_000 + "}" * 5_000 + " } }",
    "deep.spec.json": "[" * 100_000 + "]" * 100_000,
    "long.oox": "class Main { static void main() { int x := " + "9" * 100_000 + "; } }",
    "long.spec.json": '{"types": ' + "9" * 100_000 + "}",
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused(tmp_path, name):
    (tmp_path / name).write_text(OVERSIZED[name])
    run = symdb("paths", tmp_path / name)
    assert run.returncode == 2 and name in run.stderr and len(run.stderr) < 600, run.stderr[:1000]


@pytest.mark.parametrize("name", ["big.py", "big.oox", "big.sol", "big.spec.json"])
def test_a_file_past_the_size_limit_is_refused(tmp_path, name):
    with open(tmp_path / name, "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    run = symdb("paths", tmp_path / name)
    assert run.returncode == 2 and "64 MiB" in run.stderr, run.stderr[:1000]


def test_an_oversized_solidity_statement_cuts_its_path(tmp_path):
    body = "return " + "!" * 20_000 + "b;"
    (tmp_path / "deep.sol").write_text(
        f"contract C {{ function f(bool b) public returns (bool) {{ {body} }} }}"
    )
    (path,) = json.loads(symdb("paths", tmp_path / "deep.sol", "--json").stdout)["paths"]
    assert path["outcome"] == "cut" and "nested too deeply" in path["message"]

"""Exported tests, run by the real forge. `make test-forge` installs that and runs this file.

As a script it takes a Foundry project's folder and targets in it, and prints how each test fared. It writes
into that project.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from svm import api
from svm.languages.solidity.export.cases import cases_of
from svm.languages.solidity.export.writer import file_text
from tests.svm.languages.solidity.export.project import BUDGET, FAILING, PROJECT

BUILD = Path(__file__).parents[5] / "build"
FORGE = BUILD / "forge/node_modules/.bin/forge"
SOLCJS = BUILD / "evm/node_modules/.bin/solcjs"
_SOLC = """#!/bin/sh
if [ "$1" = --version ]; then echo "Version: $('{0}' --version)"; exit; fi
cat > "$0.$$.in" && '{0}' --standard-json < "$0.$$.in" > "$0.$$.out" && grep -v '^>>>' "$0.$$.out"
"""
"""It goes through files, since solcjs is not reliable with much data in a pipe."""
_REASONS = {
    "property": r"is false|must fail",
    "expectRevert": r"did not revert|didn't revert|Error != expected|reverted with",
    "assertion": r"assertion failed|marked as failed|[!=<>]=? |^$",
}


def found_in(target, options, budget):
    cases, notes = [], []
    for function in api.functions(target):
        with closing(api.load(function, options)) as program:
            found = cases_of(program, budget)
        cases += found.cases
        notes += [f"{function.function}: {note}" for note in found.notes if note.startswith("no test")]
    return cases, notes


def results_of(cases, root):
    """forge's result for each case, in order."""
    file, text = root / "test" / "Exported.t.sol", file_text(cases, str(root / "test"))
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    with tempfile.TemporaryDirectory() as folder:
        solc = Path(folder, "solc")
        solc.write_text(_SOLC.format(SOLCJS))
        solc.chmod(0o755)
        command = [FORGE, "test", "--offline", "--use", solc, "--json", "--match-path", "test/Exported.t.sol"]
        run = subprocess.run(
            command, cwd=root, text=True, capture_output=True, env=os.environ | {"HOME": folder}
        )
    assert run.stdout.startswith("{"), run.stdout + run.stderr
    (suite,) = json.loads(run.stdout).values()
    return [suite["test_results"][f"{name}()"] for name in re.findall(r"function (test_\w+)\(", text)]


def fails_as_predicted(failure, result):
    reason = result["reason"] or ""
    if failure.kind.startswith("0x"):
        pattern = rf"^panic: .*\(0x0?{int(failure.kind, 16):x}\)$" if len(failure.kind) == 4 else failure.kind
    elif failure.kind in ("require", "revert"):
        head, _, text = failure.message.removesuffix('"').partition('"')
        words = re.match(r"[\w :]*", bytes.fromhex(text).decode("latin-1") if head == "hex" else text)[0]
        pattern = re.escape(words) if failure.message else r"^(EvmError: Revert|<empty revert data>)?$"
    else:
        pattern = _REASONS.get(failure.kind, re.escape(failure.kind))
    return result["status"] == "Failure" and re.search(pattern, reason) is not None


def test_forge_fails_each_exported_test_as_predicted(tmp_path):
    root, cases = Path(shutil.copytree(PROJECT, tmp_path / "project")), []
    for target, options, count in FAILING:
        found, notes = found_in(f"{root}/{target}", options, BUDGET)
        assert (len(found), notes) == (count, []), target
        cases += found
    pairs = zip(cases, results_of(cases, root), strict=True)
    assert not [
        (case.name, result["reason"])
        for case, result in pairs
        if not fails_as_predicted(case.failure, result)
    ]


def main(root, *words):
    options, cases = api.Options(deployed="--deployed" in words), []
    for target in (word for word in words if word != "--deployed"):
        try:
            found, notes = found_in(
                target, options, api.Budget(timeout=float(os.environ.get("TIMEOUT", "2")))
            )
        except api.InputError as error:
            found, notes = [], [f"skipped: {error}"]
        cases += found
        print(*notes, sep="\n", end="\n" if notes else "")
    results = results_of(cases, Path(root).absolute())
    wrong = [
        pair for pair in zip(cases, results, strict=True) if not fails_as_predicted(pair[0].failure, pair[1])
    ]
    for case, result in wrong:
        print(f"{case.name}: predicted {case.failure.message!r}, but {result['status']} {result['reason']!r}")
    print(f"{len(cases) - len(wrong)} of {len(cases)} fail as predicted")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

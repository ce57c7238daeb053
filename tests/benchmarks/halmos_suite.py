"""Runs halmos's own tests, and compares each verdict with the result that halmos expects.

Usage: python tests/benchmarks/halmos_suite.py CHECKOUT [--timeout S] [--only SET] [--halmos PROGRAM]

CHECKOUT is a16z/halmos at 079bb42, with the five submodules of tests/lib. A pass of halmos is bounded, so for
an invariant it also matches where symdb rules out sequences of the same length. With --halmos, that program
is timed on a copy of each project; it needs `forge` on the PATH.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from svm import api

# Each set's projects, with the file of expected results and the contracts that count.
SETS = {
    "examples": [("examples/simple", "simple", "*"), ("examples/invariants", "invariants", "*")],
    "tokens": [
        (f"examples/tokens/{token}", token.lower(), f"{library}{token}Test")
        for token in ("ERC20", "ERC721")
        for library in ("OpenZeppelin", "Solmate")
    ],
    "regression": [("tests/regression", "all", "*")],
}
# This list was made by reading the tests, before any of them was run.
LEFT_OUT = {
    "Multicaller's": ["MulticallerWithSenderSymTest.*"],
    "raw bytecode": [
        "BuffersTest.check_*codecopy*",
        "ExtcodehashTest.check_extcodehash_after_etch",
        "ExtcodehashTest.check_extcodehash_eq_directHash",
        "FoundryTest.check_etch_Concrete",
        "FoundryTest.check_etch_Overwrite",
        "InvariantProxyTest.*",
        "OpcodeTest.check_PUSH0",
        "UniswapPairAddressTest.*",
        "[XYZ].*",
    ],
    "raw memory": ["MegaMemTest.*", "ConcretizationTest.check_custom_calldata_decoding"],
    "a flag of halmos's own": ["NatspecTest*", "StructTest*", "SolverTest.*"],
}
PASS, COUNTEREXAMPLE = 0, 1
DEFAULT_DEPTH = 2
NOT_RUN = {"verdict": "nothing", "function": "", "reason": "it is no test to symdb"}


def expected_results(checkout, name, contracts):
    results = json.loads((checkout / "tests" / "expected" / f"{name}.json").read_text())["test_results"]
    for place, tests in results.items():
        file, contract = place.split(":")
        for test in tests:
            function = f"{contract}.{test['name'].partition('(')[0]}"
            is_left_out = any(fnmatch(function, each) for patterns in LEFT_OUT.values() for each in patterns)
            if fnmatch(contract, contracts) and not is_left_out:
                yield file, function, test["name"], test["exitcode"]


def depth_of(source, function):
    """halmos's bound for an invariant, from the comment on it or on its contract."""
    for name in reversed(function.split(".")):
        if found := re.search(rf"--invariant-depth (\d+)\s+(function|contract) {name}\b", source):
            return int(found[1])
    return DEFAULT_DEPTH


def agrees(result, code, depth):
    if code != PASS:
        return result["verdict"] == ("failed" if code == COUNTEREXAMPLE else "unknown")
    if result["verdict"] == "verified" or ".invariant_" not in result["function"]:
        return result["verdict"] == "verified"
    if result["verdict"] == "failed":  # Shorter sequences come first, so these have been ruled out.
        return sum(" from address(" in line for line in result["failures"][0]["setup"]) > depth
    return (result["checked_up_to"] or 0) >= depth


def targets_of(root, wanted):
    """halmos also takes a getter for a test, if its name looks like one."""
    names = {f"{file}::{function}" for file, function, _, _ in wanted}
    listed = (
        str(each)
        for file in dict.fromkeys(each[0] for each in wanted)
        for each in api.functions(f"{root / file}")
    )
    relative = (each.removeprefix(f"{root}/") for each in listed)
    return [each for each in relative if each.partition("(")[0] in names]


def run_symdb(root, targets, arguments):
    command = [sys.executable, "-m", "tui", "check", *targets, "--json", "-j", str(arguments.jobs)]
    run = subprocess.run([*command, "--timeout", str(arguments.timeout)], cwd=root, capture_output=True)
    assert run.stdout, run.stderr.decode()
    return json.loads(run.stdout)["results"]


def measure(project, name, contracts, arguments, totals):
    root = arguments.checkout / project
    wanted = [
        each for each in expected_results(arguments.checkout, name, contracts) if arguments.match in each[1]
    ]
    if not wanted:
        return
    start = time.monotonic()
    results = run_symdb(root, targets_of(root, wanted), arguments)
    totals["seconds"] += round(time.monotonic() - start)
    by_name = {(each["target"].partition("::")[0], each["function"]): each for each in results}
    for file, function, signature, code in wanted:
        result = by_name.get((file, function)) or by_name.get(
            (file, f"{function.partition('.')[0]}.{signature}"), NOT_RUN
        )
        is_right = agrees(result, code, depth_of((root / file).read_text(), function))
        totals.update(tests=1, expected=is_right)
        totals["wrongly verified"] += code == COUNTEREXAMPLE and result["verdict"] == "verified"
        if not is_right:
            print(
                f"{file}::{function}: halmos exits {code}, symdb says {result['verdict']}: {result['reason']}"
            )
    if arguments.halmos:
        totals["seconds of halmos"] += time_halmos(arguments, project, wanted)


def time_halmos(arguments, project, wanted):
    """Leaves out the time to compile. halmos has no limit for a test, so it gets the sum of symdb's."""
    functions = [function.split(".") for _, function, _, _ in wanted]
    contracts, tests = ("|".join(dict.fromkeys(names)) for names in zip(*functions, strict=True))
    with tempfile.TemporaryDirectory() as folder, open(Path(folder) / "output", "w+") as output:
        root = shutil.copytree(arguments.checkout, Path(folder) / "halmos") / project
        command = [arguments.halmos, "--match-contract", f"^({contracts})$", "--match-test"]
        subprocess.run([*command, "^no test$"], cwd=root, capture_output=True)
        command += [rf"^({tests})\(", "--solver-timeout-assertion", f"{arguments.timeout:g}s"]
        start = time.monotonic()
        with subprocess.Popen(command, cwd=root, stdout=output, stderr=output, start_new_session=True) as run:
            try:
                run.wait(arguments.timeout * len(wanted))
            except subprocess.TimeoutExpired:
                os.killpg(run.pid, signal.SIGKILL)
        seconds = round(time.monotonic() - start)
        output.seek(0)
        endings = Counter(re.findall(r"^\S*\[([A-Z]{4,7})\]", output.read(), re.MULTILINE))
        print(f"halmos on {project}: {dict(endings)} of {len(wanted)} in {seconds} s")
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("--timeout", type=float, default=10.0, help="seconds for each test")
    parser.add_argument("--only", choices=SETS, action="append")
    parser.add_argument("--match", default="", help="only the tests whose names hold this")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--halmos")
    arguments = parser.parse_args()
    for name in arguments.only or SETS:
        totals = Counter()
        for project in SETS[name]:
            measure(*project, arguments, totals)
        print(f"{name}: {', '.join(f'{count} {what}' for what, count in totals.items())}", flush=True)


if __name__ == "__main__":
    main()

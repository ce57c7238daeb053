"""symdb beside CrossHair on functions with contracts, with the same time for each function.

    python tests/benchmarks/contracts.py FOLDER... --crosshair PYTHON [--timeout S] [--sample N] [--seed N]
                                         [--symdb COMMAND] [symdb's flags]

Each FOLDER is copied and taken as a top-level package, such as CrossHair's crosshair/examples or the corpus's
python_by_contract_corpus. The functions are those of which CrossHair would check a condition. Each failure
that symdb reports is run again by contracts_replay.py, and is no bug if it is a false alarm. CrossHair is
taken at its word.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SYMDB = str(Path(sys.executable).with_name("symdb"))
HERE = Path(__file__).resolve().parent
CONTRACT = re.compile(r"^\s*((import|from) (icontract|deal)\b|(\"\"\")?(pre|post|inv)[:\[])", re.MULTILINE)
# The first is a test of CrossHair's, and the second teaches CrossHair about numpy.
LEFT_OUT = {"check_examples_test.py", "numpy_examples.py"}
FILE_SECONDS, CALL_SECONDS = 900, 20


@dataclass
class Comparison:
    """`ours` is symdb's verdict, but a failure that the replay does not bear out has another name."""

    name: str
    ours: str
    our_detail: str
    theirs: str
    their_detail: str


class NoAnswer(Exception):
    """A command hung, or printed no JSON."""


def output(command, folder, seconds):
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise NoAnswer(f"it did not end in {seconds} s") from None
    if not done.stdout:
        raise NoAnswer(done.stderr.strip().rpartition("\n")[2])
    return json.loads(done.stdout)


def drive(driver, given, root, file, arguments, seconds):
    module = ".".join(file.with_suffix("").parts)
    return output([given.crosshair, "-P", HERE / driver, root, module, *arguments], root, seconds)


def judged(given, root, file, result):
    """symdb's verdict and its detail, once a failure has been run again."""
    if result["verdict"] != "failed":
        return result["verdict"], result["reason"] or ""
    failure = result["failures"][0]
    statements = failure["setup"] or [failure["call"]]
    if not all(statements):
        return "not replayed", f"{failure['kind']} has no call"
    call = "; ".join(statements)
    arguments = [result["function"], *statements]
    try:
        alarm = drive("contracts_replay.py", given, root, file, arguments, CALL_SECONDS)
    except NoAnswer as error:
        return "not replayed", f"{call}: {error}"
    return ("false alarm", f"{call}: {alarm}") if alarm else ("failed", f"{call}: {failure['kind']}")


def compare(given, flags, root, file):
    try:
        theirs = drive("contracts_crosshair.py", given, root, file, [str(given.timeout)], FILE_SECONDS)
    except NoAnswer as error:
        print(f"left out {file}, on which CrossHair could not run: {error}", flush=True)
        return
    if not theirs:
        return
    command = [*shlex.split(given.symdb), "check", "--json", "--python", given.crosshair]
    command += ["--timeout", str(given.timeout), *flags, *(f"{file}::{name}" for name in theirs)]
    ours, silence = {}, "it is not in the report"
    try:
        ours = {result["function"]: result for result in output(command, root, FILE_SECONDS)["results"]}
    except NoAnswer as error:
        silence = str(error)
    for name, their in theirs.items():
        our = judged(given, root, file, ours[name]) if name in ours else ("no result", silence)
        yield Comparison(f"{file}::{name}", *our, their["verdict"], their["detail"])


def chosen_files(package, sample, seed):
    files = [file for file in sorted(package.rglob("*.py")) if file.name not in LEFT_OUT]
    files = [file for file in files if CONTRACT.search(file.read_text(encoding="utf-8"))]
    chosen = sorted(random.Random(seed).sample(files, min(sample or len(files), len(files))))
    print(f"\n{package.name}: {len(chosen)} of {len(files)} files", flush=True)
    return [file.relative_to(package.parent) for file in chosen]


def report(rows):
    def count(side, verdict):
        return sum(getattr(row, side) == verdict for row in rows)

    only_ours = [row for row in rows if row.ours == "failed" != row.theirs]
    only_theirs = [row for row in rows if row.theirs == "failed" != row.ours]
    print(f"\n| Of {len(rows)} functions with contracts | symdb | CrossHair |\n|---|---|---|")
    print(f"| bugs found | {count('ours', 'failed')} | {count('theirs', 'failed')} |")
    print(f"| found by it alone | {len(only_ours)} | {len(only_theirs)} |")
    print(f"| verified | {count('ours', 'verified')} | {count('theirs', 'verified')} |")
    print(f"| false alarms | {count('ours', 'false alarm')} | |\n")
    for row in only_theirs:
        print(f"only CrossHair: {row.name}\n    {row.their_detail!a}")
        print(f"    symdb: {row.ours}, {row.our_detail!a}")
    for row in rows:
        if row.ours in ("false alarm", "not replayed", "no result"):
            print(f"{row.ours}: {row.name}\n    {row.our_detail!a}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--crosshair",
        required=True,
        type=os.path.abspath,
        help="a Python that has crosshair-tool, icontract, deal and whatever else the folders import",
    )
    parser.add_argument("--timeout", type=float, default=2)
    parser.add_argument("--sample", type=int, metavar="N", help="take at most this many files of a folder")
    parser.add_argument("--seed", type=int, default=0, help="seeds the sample")
    parser.add_argument("--symdb", default=shlex.quote(SYMDB), metavar="COMMAND", help="by absolute path")
    parser.add_argument("--verbose", action="store_true", help="show both verdicts on every function")
    given, flags = parser.parse_known_args()
    for folder in given.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    for folder in map(Path.resolve, given.folders):
        # In their own place, CrossHair's examples would import an unbuilt CrossHair as their package.
        with tempfile.TemporaryDirectory() as scratch:
            root, rows = Path(scratch).resolve(), []
            for file in chosen_files(shutil.copytree(folder, root / folder.name), given.sample, given.seed):
                for row in compare(given, flags, root, file):
                    rows.append(row)
                    if given.verbose:
                        print(f"{row.name}\n    symdb      {row.ours} {row.our_detail!a}")
                        print(f"    CrossHair  {row.theirs} {row.their_detail!a}", flush=True)
            report(rows)


if __name__ == "__main__":
    main()

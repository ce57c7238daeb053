"""How far does `symdb check` get into real applications? `make bench APPS=...` runs it.

    python tests/benchmarks/applications.py CHECKOUT[:PATH,PATH...]... [--symdb COMMAND] [symdb's flags]

Each checkout has its own `.venv`, and has been through `symdb record`. The paths are what to check in it; by
default, all of it. If it holds the `coverage.json` of coverage.py for its own tests, the lines that symdb
reached and those tests did not are counted too. Each report is left in `.symdb/benchmark.json`.
This script parses the applications' files, so run it on a Python that is at least as new as theirs.
"""

import argparse
import ast
import json
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

SYMDB = str(Path(sys.executable).with_name("symdb"))


def statement_lines(file, function):
    """The lines at which the statements of a function start, for one that symdb could not load."""
    nodes = [ast.parse(file.read_bytes())]
    for name in function.split("."):
        nodes = [each for node in nodes for each in ast.walk(node) if getattr(each, "name", None) == name][:1]
    return {
        each.lineno
        for node in nodes
        for part in node.body
        for each in ast.walk(part)
        if isinstance(each, ast.stmt)
    }


def figures(checkout, results):
    tested = checkout / "coverage.json"
    by_file = json.loads(tested.read_text())["files"] if tested.exists() else None
    count = Counter(functions=len(results))
    for result in results:
        file, coverage = result["target"].rpartition("::")[0], result["coverage"]
        lines = statement_lines(checkout / file, result["function"])
        count[result["verdict"]] += 1
        count["ordinary"] += any(failure["rank"] == "ordinary" for failure in result["failures"])
        count["ended"] += result["stats"].get("ended_paths", 0) > 0
        count["lines"] += coverage["lines"] or len(lines)
        count["reached"] += coverage["reached"]
        if by_file is not None and coverage["lines"]:
            untested = lines & set(by_file.get(file, {}).get("missing_lines", lines))
            count["untested"] += len(untested)
            count["only symdb"] += len(untested - set(coverage["unreached"]))
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkouts", nargs="+")
    parser.add_argument("--symdb", default=SYMDB, help="a symdb on the same Python as the applications")
    arguments, flags = parser.parse_known_args()
    for named in arguments.checkouts:
        folder, _, paths = named.partition(":")
        checkout = Path(folder)
        command = [
            *shlex.split(arguments.symdb),
            "check",
            "--json",
            "--stats",
            *flags,
            *(paths or ".").split(","),
        ]
        done = subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, text=True, check=False)
        if not done.stdout:
            sys.exit(f"{folder}: symdb gave no report")
        (checkout / ".symdb").mkdir(exist_ok=True)
        (checkout / ".symdb" / "benchmark.json").write_text(done.stdout)
        report = json.loads(done.stdout)
        count = figures(checkout, report["results"])
        print(f"{folder}: {count['functions']} functions, and {len(report['skipped'])} files skipped")
        print(
            f"  {count['failed']} failed ({count['ordinary']} ordinary),"
            f" {count['verified']} verified, {count['unknown']} unknown"
        )
        print(f"  the VM ended a path in {count['ended']} ({count['ended'] / count['functions']:.0%})")
        print(
            f"  it reached {count['reached']} of {count['lines']} lines"
            f" ({count['reached'] / count['lines']:.0%})"
        )
        if "untested" in count:
            print(
                f"  it reached {count['only symdb']} of the {count['untested']} lines that the tests do not"
            )


if __name__ == "__main__":
    main()

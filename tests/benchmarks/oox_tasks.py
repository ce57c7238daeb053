"""Scores symdb on a folder of OOX tasks with `.yml` verdicts: a bug earns 1, a proof 2.

python tests/benchmarks/oox_tasks.py FOLDER [--timeout 20] [--apart NAME...]
"""

import argparse
from pathlib import Path

import yaml

from svm.api import Budget, check, load


def tasks(folder):
    for description in sorted(folder.rglob("*.yml")):
        task = yaml.safe_load(description.read_text())
        name = task["input_files"] if isinstance(task["input_files"], str) else task["input_files"][0]
        program = next(path for path in description.parent.iterdir() if path.name.lower() == name.lower())
        yield program, task["properties"][0]["expected_verdict"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--apart", nargs="*", default=[], help="mislabelled tasks: run, but not scored")
    arguments = parser.parse_args()
    bugs = proofs = wrong = total = 0
    for path, safe in tasks(arguments.folder):
        result = check(load(str(path)), Budget(timeout=arguments.timeout))
        apart = path.stem.lower() in map(str.lower, arguments.apart)
        right = result.verdict == ("verified" if safe else "failed")
        note = "apart" if apart else "" if right or result.verdict == "unknown" else "WRONG"
        label = "safe" if safe else "buggy"
        print(
            f"{path.stem:32}{label:7}{result.verdict:10}{result.cpu_seconds:6.2f} s  {note:6}{result.reason}",
            flush=True,
        )
        if not apart:
            total += 1
            bugs += right and not safe
            proofs += right and safe
            wrong += note == "WRONG"
    print(f"{total} tasks: {bugs} bugs, {proofs} proofs, {wrong} wrong; score {bugs + 2 * proofs}")
    return int(wrong > 0)


if __name__ == "__main__":
    raise SystemExit(main())

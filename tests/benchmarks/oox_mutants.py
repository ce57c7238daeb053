"""Looks for a false proof among the mutants of OOX programs: one that is proved, and that exploration fails.

python -m tests.benchmarks.oox_mutants FILE... [--seconds 10] [--polls 300]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from tests.svm.languages.oox.proofs.mutants import fails, is_proved, mutants_of, program_in


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seconds", type=float, default=10, help="for each proof, and each exploration")
    parser.add_argument("--polls", type=int, default=300, help="the states that exploration runs")
    arguments = parser.parse_args()
    wrong = 0
    for file in arguments.files:
        counts = Counter()
        for text in mutants_of(file.read_text()):
            with tempfile.TemporaryDirectory() as folder:
                program = program_in(Path(folder), text)
                has_failed = fails(program, arguments.polls, arguments.seconds)
                verdicts = has_failed, is_proved(program, arguments.seconds)
            counts[verdicts] += 1
            if all(verdicts):
                print(f"FALSE PROOF of:\n{text}")
        wrong += counts[True, True]
        print(
            f"{file.stem:32}{counts.total():4} mutants: {counts[True, False] + counts[True, True]} fail, "
            f"{counts[True, True]} of them proved; {counts[False, True]} others proved",
            flush=True,
        )
    return int(wrong > 0)


if __name__ == "__main__":
    raise SystemExit(main())

"""CPU time to list every path of the Micro-SVM test programs, beside the times recorded for micro-svm 1.0.8.

Usage: python tests/benchmarks/micro_svm_speed.py [FOLDER]
"""

import json
import subprocess
import sys
from pathlib import Path

RUNS = 3


def measure(target):
    """Each run is a new process, so that no cache carries over."""
    command = [Path(sys.executable).with_name("symdb"), "paths", target, "--max-call-depth", "5", "--json"]
    runs = [json.loads(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(RUNS)]
    return sorted(runs, key=lambda run: run["cpu_seconds"])[RUNS // 2]


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "svm/languages/spec/data"
    print(
        f"{'program':<18}{'paths':>6}{'symdb s':>10}{'complete':>10}{'upstream paths':>16}{'upstream s':>12}"
    )
    for name, known in json.loads((folder / "expected.json").read_text())["programs"].items():
        run = measure(f"{folder / known['file']}::{known['entry']}")
        theirs = known.get("feasible_paths_in_timed_run", known["feasible_paths"])
        ours = f"{len(run['paths']):>6}{run['cpu_seconds']:>10.3f}{run['complete']!s:>10}"
        print(f"{name:<18}{ours}{theirs:>16}{known['upstream_cpu_s']:>12.3f}")


if __name__ == "__main__":
    main()

"""How much of some Solidity is explored with no path cut as unsupported.

Usage: python tests/benchmarks/solidity_reach.py [--timeout S] [--list] FILE_OR_FOLDER...
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from svm import api


class Cuts(set):
    """The reasons for which paths were cut as unsupported, or by a fault of ours."""

    def visit(self, state):
        outcome = getattr(state, "outcome", None)
        if outcome and outcome.ending == "cut" and outcome.kind in ("unsupported", "internal"):
            self.add((outcome.message, f"{Path(outcome.span.file).name}:{outcome.span.line}"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", nargs="+", type=Path)
    parser.add_argument("--timeout", type=float, default=1.0, help="seconds for each function")
    parser.add_argument(
        "--list", action="store_true", help="name each function that is cut or runs out of time"
    )
    arguments = parser.parse_args()
    totals, reasons, places = Counter(), Counter(), {}
    for file in (file for place in arguments.places for file in sorted(place.rglob("*.sol")) or [place]):
        totals["files"] += 1
        for target in api.functions(str(file)):
            engine, cuts = api.Engine(api.load(target), api.Budget(timeout=arguments.timeout)), Cuts()
            engine.run(cuts)
            engine.solver.close()
            totals["functions"] += 1
            totals["with no unsupported path"] += not cuts
            totals["explored completely and exactly"] += engine.doubt() is None
            totals["out of time"] += bool(engine.exhausted)
            reasons.update(dict(cuts).keys())
            places.update(cuts)
            if arguments.list and (cuts or engine.exhausted):
                print(f"{file.name}::{target.function}: {engine.paths} paths; {engine.doubt()}")
    for reason, count in reasons.most_common():
        print(f"{count:>6}  {reason}  ({places[reason]})")
    print(
        ", ".join(f"{count} {what}" for what, count in totals.items()),
        f"in {time.process_time():.0f} s of CPU",
    )


if __name__ == "__main__":
    main()

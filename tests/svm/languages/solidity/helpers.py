from pathlib import Path

from svm import api

PROGRAMS = Path(__file__).parent / "programs"
SAMPLES = Path(__file__).parents[4] / "samples" / "solidity"
PATIENT = api.Budget(timeout=60)


def load(folder, members, function="f", before="", **settings):
    path = folder / "C.sol"
    path.write_text(f"{before}contract C {{\n{members}\n}}")
    return api.load(f"{path}::C.{function}", **settings)


def endings(program):
    """Each path's result, or else its kind, sorted."""
    paths = api.paths(program, PATIENT).paths
    return sorted(str(path.result if path.outcome == "returned" else path.kind) for path in paths)

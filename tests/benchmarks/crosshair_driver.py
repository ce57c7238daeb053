"""Runs CrossHair on one function, in CrossHair's own venv, and prints what it measured as JSON.

python crosshair_driver.py FILE FUNCTION SECONDS
"""

import ast
import collections
import importlib
import json
import sys
import tempfile
import time
from pathlib import Path

from crosshair.core_and_libs import analyze_function, run_checkables
from crosshair.options import AnalysisOptionSet


def main(file, name, seconds):
    tree = ast.parse(Path(file).read_text())
    function = next(node for node in tree.body if getattr(node, "name", None) == name)
    function.body.insert(0, ast.Expr(ast.Constant("\npost: True\n")))  # CrossHair checks only contracts
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "subject.py").write_text(ast.unparse(tree))
        sys.path.insert(0, folder)
        subject = getattr(importlib.import_module("subject"), name)
        stats = collections.Counter()
        options = AnalysisOptionSet(
            per_condition_timeout=float(seconds),
            max_uninteresting_iterations=sys.maxsize,
            report_all=True,
            stats=stats,
        )
        start = time.process_time()
        messages = run_checkables(analyze_function(subject, options))
        spent = time.process_time() - start
    states = {message.state.name for message in messages}
    verdict = "failed" if "EXEC_ERR" in states else "verified" if "CONFIRMED" in states else "unknown"
    print(json.dumps({"verdict": verdict, "paths": stats["num_paths"], "cpu_seconds": spent}))


if __name__ == "__main__":
    main(*sys.argv[1:])

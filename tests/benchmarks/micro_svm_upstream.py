"""Checks that micro-svm 1.0.8 itself reads what symdb writes, and finds the same failures in built programs.

Usage: python tests/benchmarks/micro_svm_upstream.py PYTHON [COUNT]

PYTHON is an interpreter of version 3.12 or later that has micro-svm 1.0.8; it runs this file's `read_back`.
COUNT is the number of random programs.
"""

import contextlib
import io
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]


def random_program(seed, arguments=()):
    """Loop-free code over integers, widths and fields, where none of upstream's known defects applies."""
    from svm.languages.spec import ProgramBuilder, int8, integer
    from svm.languages.spec.builder.values import primitive

    chance, builder = random.Random(seed), ProgramBuilder()
    type_ = chance.choice([integer, int8])
    names = [
        "ADD",
        "SUB",
        "MIN",
        "DIV",
        "MOD",
        *(["AND", "XOR", "SHL", "SHR", "MUL"] if type_ == int8 else []),
    ]
    builder.structure("Box", {"v": type_})
    builder.structure("Error")
    with builder.function("main", {"x": type_, "y": type_}, type_) as f:
        box = f.new("Box")

        def value(depth):
            if not depth:
                return chance.choice([f["x"], f["y"], f.field(box, "v")])
            name = chance.choice(names)
            is_constant = chance.random() < 0.5 or (type_ == integer and name in ("DIV", "MOD"))
            return primitive(
                name, value(depth - 1), chance.randint(-4, 9) if is_constant else value(depth - 1)
            )

        def condition():
            return primitive(chance.choice(["EQ", "LESS", "GEQ"]), value(2), chance.randint(-9, 9))

        f.assume((f["x"] > -6) & (f["x"] < 6) & (f["y"] > -3) & (f["y"] < 3))
        for name, argument in zip("xy", arguments, strict=False):
            f.assume(f[name] == argument)
        with f.try_():
            for index in range(3):
                f.set_field(box, "v", value(1))
                with f.if_(condition()):
                    f.throw(f.new("Error")) if chance.random() < 0.3 else f.check(condition(), f"f{index}")
        with f.catch("Error"):
            f.check(condition(), "caught")
        f.set(f.result, value(1))
    return builder.build()


def write_files(folder, count):
    from serialization import (
        load_context_from_file,
        load_state_from_file,
        save_context_to_file,
        save_state_to_file,
        state_file,
    )
    from svm import api
    from svm.languages.spec import DefectAnalyzer

    failures = {}
    for source in [
        *(ROOT / "tests/svm/languages/spec/data").glob("*.spec.json"),
        ROOT / "samples/spec/collections.spec.json",
    ]:
        name, context = source.name.split(".")[0], load_context_from_file(source)
        context.replace_legacy_ifs()
        save_context_to_file(context, folder / source.name)
        for state in source.parent.glob(f"{name}.*.state.json"):
            save_state_to_file(load_state_from_file(context, state, prune=False), folder / state.name)
        for number, target in enumerate(api.functions(str(source))):
            result = api.check(api.load(target, max_call_depth=5), find_all=True, save=True)
            for index, saved in enumerate(result.saved):
                state_file.save(folder / f"{name}.saved-{number}-{index}.state.json", saved)
    for seed in range(count):
        context = random_program(seed)
        save_context_to_file(context, folder / f"random{seed}.spec.json")
        found = DefectAnalyzer(context).analyze_function("main")
        failures[f"random{seed}"] = sorted({failure.failure_id for failure in found})
        # Upstream silently drops a path when its solver times out, so each witness is also tried alone.
        for failure in found:
            pinned = random_program(seed, failure.call_args)
            save_context_to_file(pinned, folder / f"random{seed}-{failure.failure_id}.pinned.json")
    (folder / "failures.json").write_text(json.dumps(failures))


def upstream_failures(context):
    from micro_svm.defect_detection import DefectAnalyzer

    analyzer, found = DefectAnalyzer(context), set()
    analyzer.config.branching_budget = 30
    analyzer.config.solver_try_count = 2
    analyzer.on_defect = lambda failure: found.add(failure.failure_id)
    with contextlib.redirect_stdout(io.StringIO()):
        analyzer.analyze_function("main")
    return found


def read_back(folder):
    from micro_svm import serialization

    failures, tally = json.loads((folder / "failures.json").read_text()), Counter()
    for path in sorted(folder.glob("*.spec.json")):
        name, text = path.name.split(".")[0], path.read_text()
        if '"finishing-section": null' in text:
            # It cannot load such a try block, even from its own files. Its states need only the declarations.
            print(f"{path.name}: skipped, for a try block without a finishing section")
            context = serialization.load_context_from_string(json.dumps(json.loads(text) | {"functions": {}}))
        else:
            context = serialization.load_context_from_string(text)
            tally["programs loaded"] += 1
        for state in folder.glob(f"{name}.*.state.json"):
            serialization.load_state_from_string(context, state.read_text())
            tally["states loaded"] += 1
        if name in failures:
            found = upstream_failures(context)
            for missed in set(failures[name]) - found:
                pinned = (folder / f"{name}-{missed}.pinned.json").read_text()
                found |= upstream_failures(serialization.load_context_from_string(pinned))
                print(f"{name}: upstream missed {missed}; on symdb's witness it finds {sorted(found)}")
            agrees = sorted(found) == failures[name]
            tally["random programs agree" if agrees else "random programs differ"] += 1
            if not agrees:
                print(f"{name}: upstream finds {sorted(found)}, symdb {failures[name]}")
    print(", ".join(f"{number} {what}" for what, number in tally.items()))
    return int("random programs differ" in tally)


def main():
    if len(sys.argv) < 2:
        return __doc__
    if sys.argv[1] == "--read":
        return read_back(Path(sys.argv[2]))
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), int(sys.argv[2]) if sys.argv[2:] else 50)
        return subprocess.run([sys.argv[1], __file__, "--read", folder], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())

"""Runs symdb over real library functions, and runs each path again in CPython.

    python tests/benchmarks/python_library.py --stubs TYPESHED/stdlib calendar humanize ...

Modules must be importable. Where a module has no annotations, types come from a `.pyi` beside it or
under `--stubs`; functions with a parameter that stays untyped are left out. With `--export` the tests
that symdb writes are run too.
"""

import argparse
import ast
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from svm import api
from svm.batch.single import NoAnswer, in_worker
from svm.languages.python.export.cases import cases_of
from svm.languages.python.export.writer import module_text, suite_of
from svm.languages.python.host.importer import load_module

SPELLINGS = {
    r"AnyStr|StrPath|StrOrLiteralStr|LiteralString|AnyOrLiteralStr|StrOrBytesPath|_AnyStrT": "str",
    r"ReadableBuffer": "bytes",
    r"_T|_S|_U|_NumberT|_Number|SupportsRichComparisonT|_HashableT|SupportsIndex": "int",
}
PLAIN = {
    "int",
    "str",
    "bytes",
    "float",
    "bool",
    "list",
    "tuple",
    "dict",
    "set",
    "None",
    "Iterable",
    "Sequence",
}


@cache
def stub_signatures(location, stubs):
    places = [Path(load_module(location).file).with_suffix(".pyi")]
    if stubs:
        base = Path(stubs, *location.split("."))
        places += [base.with_suffix(".pyi"), base / "__init__.pyi"]
    stub = next((place for place in places if place.is_file()), None)
    body = ast.parse(stub.read_text()).body if stub else []
    return {node.name: node.args for node in reversed(body) if isinstance(node, ast.FunctionDef)}


def types_of(target, stubs):
    """The stub's types for the parameters that have plain ones."""
    arguments = stub_signatures(target.location, stubs).get(target.function)
    types = []
    for argument in [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs] if arguments else ():
        text = ast.unparse(argument.annotation) if argument.annotation else "?"
        for pattern, plain in SPELLINGS.items():
            text = re.sub(rf"\b({pattern})\b", plain, text)
        if set(re.findall(r"[\w?]+", text)) <= PLAIN:
            types.append((argument.arg, text))
    return tuple(types)


def listing(modules, stubs, _):
    found = []
    for target in (target for module in modules for target in api.functions(module)):
        options = api.Options(types=types_of(target, stubs))
        try:
            api.load(target, options).close()
        except api.InputError:
            continue
        found.append((target, options))
    return found


def measure(target, options, budget, export, _):
    with closing(api.load(target, options)) as program:
        result = api.paths(program, budget, confirm_all=True)
        cases = cases_of(program, budget)[0] if export else []
    exact = [path for path in result.paths if path.outcome != "cut" and not path.marks]
    ran = [path for path in exact if path.run and path.run.ending != "cut"]
    row = {
        "paths": len(result.paths),
        "exact": sum(bool(path.confirmed) for path in exact),
        "complete": result.complete,
        "differs": [f"{path.call or path.setup}: {path.divergence}" for path in ran if path.divergence],
        "crashes": [path.message for path in result.paths if path.kind == "internal"],
        "reasons": sorted(
            {path.message for path in result.paths if path.outcome == "cut"}
            | {mark for path in result.paths for mark in path.marks}
        ),
    }
    return row, cases


def run_exported(cases, folder):
    for location, found in cases.items():
        suite = in_worker(location, partial(lambda *args: suite_of(*args[:2]), location, found), 600)
        if suite.cases:
            Path(folder, f"test_{location.replace('.', '_')}.py").write_text(module_text([suite], folder))
    for tool in (["pytest", "-q", "--tb=line", "."], ["ruff", "check", "--isolated", "--statistics", "."]):
        done = subprocess.run([sys.executable, "-m", *tool], cwd=folder, capture_output=True, text=True)
        print(tool[0], "exit", done.returncode, *done.stdout.splitlines()[-8:], sep="\n  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="+")
    parser.add_argument("--stubs")
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--max-paths", type=int)
    parser.add_argument("--sample", type=int, help="take this many functions, by --seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--export", nargs="?", const="", metavar="FOLDER")
    parser.add_argument("--rows", type=argparse.FileType("w"), help="write a JSON line for each function")
    given = parser.parse_args()
    budget = api.Budget(timeout=given.timeout, max_paths=given.max_paths)
    targets = listing(given.modules, given.stubs, None)
    print(len(targets), "functions can be loaded", flush=True)
    if given.sample:
        targets = random.Random(given.seed).sample(targets, min(given.sample, len(targets)))
    totals, reasons, cases = Counter(), Counter(), {}
    for target, options in targets:
        try:
            work = partial(measure, target, options, budget, given.export is not None)
            row, found = in_worker(str(target), work, 2 * given.timeout + 20)
            cases.setdefault(target.location, []).extend(found)
        except api.InputError as error:
            row = {"crashes" if isinstance(error, NoAnswer) else "reasons": [str(error)]}
        if not row.get("exact") and any("has no type" in reason for reason in row.get("reasons", ())):
            totals["left out for an untyped constructor"] += 1
            continue
        totals.update(functions=1, paths=row.get("paths", 0))
        totals.update(key for key in ("exact", "complete", "differs", "crashes") if row.get(key))
        reasons.update(row.get("reasons", ()))
        for key in ("differs", "crashes"):
            for text in row.get(key, ())[:1]:
                print(f"{key}: {target}: {text[:300]}", flush=True)
        if given.rows:
            print(
                json.dumps({"target": str(target), "types": options.types, **row}),
                file=given.rows,
                flush=True,
            )
    print(dict(totals))
    for reason, number in reasons.most_common(20):
        print(f"{number:5}  {reason}")
    if given.export is not None:
        with tempfile.TemporaryDirectory() as scratch:
            run_exported(cases, given.export or scratch)


if __name__ == "__main__":
    main()

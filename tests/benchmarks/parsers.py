"""Lines of real parsers that symdb and Atheris reach, in the same time on one core. `make bench` runs it.

    python tests/benchmarks/parsers.py [--atheris PYTHON | --no-atheris] [--unseen] [--only NAME...]

Each parser gets one unknown str and no seeds; its other parameters keep their defaults. Every tool's inputs
are then run in a fresh CPython, which counts the distinct lines that they reach in the parser's module.
"""

import argparse
import importlib
import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from svm.api import Budget, Engine, Options, SymbolicExecutionState
from svm.batch.single import NoAnswer, analyse_with_channel
from svm.engine.report import has_witness
from svm.engine.scenarios.check import Check
from svm.languages.python.host.rendering import Names
from svm.languages.python.host.witness import renderer_for
from svm.terms.term import TooLargeError

PARSERS = (
    "tomllib._parser::loads",
    "ipaddress::ip_network",
    "urllib.parse::urlparse",
    "email._parseaddr::parsedate_tz",
    "gettext::c2py",
    "shlex::split",
)
WITNESS_SECONDS = 600
REPLAY = """
import importlib, json, signal, sys

module, name = sys.argv[1].split("::")
module, lines = importlib.import_module(module), set()

def trace(frame, event, _):
    if frame.f_code.co_filename != module.__file__:
        return None
    if event == "line":
        lines.add(frame.f_lineno)
    return trace

signal.signal(signal.SIGALRM, signal.default_int_handler)
for source in json.load(sys.stdin):
    try:
        signal.alarm(2)
        text = eval(source)
        sys.settrace(trace)
        getattr(module, name)(text)
    except BaseException:
        pass
    sys.settrace(None)
    signal.alarm(0)
print(len(lines))
"""


class KeepingCheck(Check):
    """A check that keeps its ended states, so that no time goes into their inputs while the clock runs."""

    def __init__(self, engine):
        super().__init__(engine, find_all=True)
        self.ended = []

    def visit(self, state):
        if not isinstance(state, SymbolicExecutionState) and has_witness(state):
            self.ended.append(state)
        return super().visit(state)

    def visit_variant(self, state):
        if not isinstance(state, SymbolicExecutionState) and has_witness(state):
            self.ended.append(state)
        return super().visit_variant(state)


def lines_reached(target, sources):
    """Each of the sources is an expression for one input."""
    command = [sys.executable, "-I", "-W", "ignore", "-c", REPLAY, target]
    return int(subprocess.check_output(command, input=json.dumps(sources), text=True))


def explore(parameter, budget, channel, program):
    check = KeepingCheck(Engine(program, budget))
    result = check.run()
    channel.allow(WITNESS_SECONDS)
    witnesses = list(guides.kept) if (guides := check.portfolio and check.portfolio.guides) else []
    for state in check.ended:
        with suppress(TooLargeError):
            witnesses.append(program.witness(state, state.path.model))
    names = Names(program.loaded)
    sources = {
        renderer_for(witness.graph, names, inline=True).expression(witness.graph["inputs"][parameter])
        for witness in witnesses
    }
    return sorted(sources), result.paths / result.cpu_seconds


def symdb(target, budget):
    """The lines reached, and the VM's paths for each second of CPU time."""
    module, name = target.split("::")
    text, *others = inspect.signature(getattr(importlib.import_module(module), name)).parameters.values()
    defaults = {other.name: getattr(other.default, "__name__", repr(other.default)) for other in others}
    options = Options(types={text.name: "str"}, args=defaults)
    try:
        sources, rate = analyse_with_channel(target, options, budget, partial(explore, text.name, budget))
    except NoAnswer as error:
        print(error, file=sys.stderr)
        return 0, 0.0
    return lines_reached(target, sources), rate


def atheris(python, target, seconds):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "inputs.json")
        command = [python, Path(__file__).with_name("atheris_driver.py"), target, str(seconds), file]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            sys.exit(done.stderr)
        return lines_reached(target, [repr(text) for text in json.loads(file.read_text())])


def mean_ratio(ratios):
    return statistics.geometric_mean(ratios) if all(ratios) else 0.0


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def compare(targets, seconds, python):
    row("Parser", "VM paths/s", "Lines: symdb", "without real runs", "Atheris", "Ratio", "without real runs")
    print("|---" * 7 + "|")
    rates, ratios = [], []
    for target in targets:
        theirs = atheris(python, target, seconds) if python else None
        guided, _ = symdb(target, Budget(timeout=seconds))
        alone, rate = symdb(target, Budget(timeout=seconds, max_runs=0))
        rates.append(rate)
        peer = ["", "", ""]
        if python:
            ratios.append((guided / theirs, alone / theirs))
            peer = [theirs, *(f"{ratio:.2f}" for ratio in ratios[-1])]
        row(f"`{target}`", f"{rate:,.1f}", guided, alone, *peer)
    means = [f"{mean_ratio(column):.2f}" for column in zip(*ratios, strict=True)] or ["", ""]
    row("median rate, geometric mean of the ratios", f"{statistics.median(rates):,.1f}", "", "", "", *means)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--atheris", default=".venv-atheris/bin/python", help="a Python that has atheris")
    parser.add_argument("--no-atheris", action="store_true", help="leave out the peer")
    parser.add_argument("--timeout", type=int, default=10, help="whole seconds for each tool and parser")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the parsers whose targets hold a name")
    parser.add_argument("--unseen", action="store_true", help="take the parsers that guided no work")
    given = parser.parse_args()
    targets = UNSEEN if given.unseen else PARSERS
    targets = [target for target in targets if any(name in target for name in given.only or [target])]
    if not targets:
        parser.error("--only names no parser")
    if given.timeout < 1:
        parser.error("--timeout must be at least 1")
    if not given.no_atheris and not Path(given.atheris).exists():
        parser.error(f"{given.atheris} does not exist; run `make .venv-atheris/.installed`")
    # Children inherit the core, so a tool gains nothing by starting more processes.
    os.sched_setaffinity(0, {psutil.Process().cpu_num()})
    compare(targets, given.timeout, None if given.no_atheris else given.atheris)


# These show whether a gain carries over to other code, so nothing may be profiled or tuned on them.
UNSEEN = (
    "re._parser::parse",
    "email._header_value_parser::get_address_list",
    "zoneinfo._zoneinfo::_parse_tz_str",
    "http.cookiejar::http2time",
    "fnmatch::translate",
    "email._parseaddr::AddressList",
)

if __name__ == "__main__":
    main()

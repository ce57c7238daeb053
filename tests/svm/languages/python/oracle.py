"""CPython as the oracle: the VM and the real function must end the same way on the same inputs."""

import contextlib
import copy
import io
import itertools
import os
import re
import textwrap

from svm import api
from svm.engine.report import outcome_of, report_path
from svm.languages.python.values.instances import host_text
from svm.languages.python.values.shapes import Place
from svm.machine import walks
from svm.machine.sizing import SizingSVM
from svm.machine.svm import SVM
from svm.machine.traverser import Traverser, initial_state
from svm.solver.answer import Unknown
from svm.solver.chain import Solver
from svm.terms.model import Model

_numbers = itertools.count()
_solver = Solver()  # shared, since a z3 context takes megabytes
MACHINE = SizingSVM if os.environ.get("SYMDB_TEST_SIZING") else SVM


def write(folder, source):
    """The path of a new module with this source."""
    path = folder / f"subject_{next(_numbers)}.py"
    path.write_text(textwrap.dedent(source), encoding="utf-8")
    return str(path)


def load(folder, source, function="f", **options):
    return api.load(f"{write(folder, source)}::{function}", **options)


def check(folder, source, function="f", timeout=60, **options):
    """No real runs guide it, so that they cannot cover for the VM."""
    return api.check(load(folder, source, function, **options), api.Budget(timeout=timeout, max_runs=0))


def model_of(program, args):
    """The model under which the symbolic inputs equal these values."""
    model = Model()
    for (name, shape, _), value in zip(program.callee.inputs, args, strict=True):
        for atom, part in shape.entries(Place(name), value):
            model = model.assign(model.key(atom), part)
    return model


def follow(program, args, machine=MACHINE, solver=_solver):
    """The end of the one path that these values take. The inputs stay symbolic all the way."""
    traverser = Traverser(program, solver, machine=machine)
    *_, end = walks.follow(traverser, initial_state(program, model_of(program, args)))
    return end


def assert_exact(program, machine, *args):
    """The path ends as CPython does, and has no mark. No other side is solved for, so it is quick."""
    solver = Solver()
    solver.stages = (*solver.stages[:2], ("unknown", lambda query: Unknown("it was not asked")))
    state = follow(program, args, machine, solver)
    assert _ending(program, state) == actual(program, args), args
    assert not state.marks, (args, state.marks)


def predicted(program, args, machine=MACHINE):
    """`("returned", repr)`, `("raised", name)` or `("cut", reason)`."""
    return _ending(program, follow(program, args, machine))


def _ending(program, state):
    outcome = outcome_of(state)
    if outcome.ending == "returned":
        return "returned", str(program.display.result(state, outcome.value, state.path.model))
    if outcome.ending in ("raised", "failed"):
        return "raised", outcome.kind
    return outcome.ending, f"{outcome.message} (line {outcome.span.line})"


def actual(program, args):
    try:
        with contextlib.redirect_stdout(io.StringIO()), program.loaded.world.active():
            result = program.callee.callable(*copy.deepcopy(args))
            return "returned", host_text(list(result) if program.callee.drive == "list" else result)
    except (Exception, SystemExit) as error:
        return "raised", type(error).__name__


def assert_agrees(program, *args):
    """For functions that leave their module's state alone, since the real one runs in this process."""
    ours, theirs = predicted(program, args), actual(program, args)
    assert ours == theirs, f"on {args!r} the VM gives {ours}, and CPython {theirs}"


def assert_paths_agree(program, max_paths=40):
    """Run each path's witness for real. Gives the reports; none is cut, marked or different."""
    reports = []
    for state in api.SymbolicAnalyzer(program):
        outcome = outcome_of(state)
        if outcome is None or outcome.ending in ("dead", "dropped"):
            continue
        report = report_path(program, state, state.path.model)
        assert outcome.ending != "cut", f"{outcome.message} (line {outcome.span.line})"
        assert report.confirmed and not report.divergence, f"{report.call}: {report.divergence}"
        assert not report.marks, report.marks
        assert outcome.ending == "returned" or report.line == report.run.line, report
        reports.append(report)
        if len(reports) == max_paths:
            break
    assert reports
    return reports


class Cases:
    """A module whose `case_` functions each take two ints."""

    INPUTS = ((0, 0), (1, 2), (2, 1), (3, 3), (2, 2), (1, 0), (-7, 2), (2, -3), (0, 1), (3, 1))

    def __init__(self, source):
        self.source, self.file = source, None
        self.names = re.findall(r"def (case_\w+)", source)

    def assert_agree(self, name, tmp_path_factory):
        self.file = self.file or write(tmp_path_factory.mktemp("cases"), self.source)
        program = api.load(f"{self.file}::{name}")
        for args in self.INPUTS:
            assert_agrees(program, *args)

import pytest

from svm.api import InputError, SymbolicAnalyzer, SymbolicExecutionState, check, load
from svm.engine.capture import capture
from svm.engine.expressions import assume, condition_at
from svm.engine.replay import replay, restore
from svm.engine.report import conditions, has_witness
from svm.machine.traverser import Lines, Traverser
from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from tests.svm.languages.oox.helpers import program_of


def stepped(program):
    return SymbolicAnalyzer(program, traverser=Traverser(program, Solver(), lines=Lines.STOP, keep_dead=True))


def view(program, state):
    variables = program.variables(state, state.frame)
    return (
        type(state),
        state.span,
        conditions(program, state),
        [(n, program.display.describe(state, v)) for n, v in variables],
    )


@pytest.mark.parametrize("name", ["bank", "search"])
def test_every_state_comes_back(name):
    program, solver, count = load(f"samples/oox/{name}.oox"), Solver(), 0
    for state in stepped(program):
        if has_witness(state) and count < 60:
            count += 1
            assert view(program, restore(program, solver, capture(program, solver, state))) == view(
                program, state
            )
    assert count > 10


def test_an_assumption_is_kept(tmp_path):
    program, solver = program_of(tmp_path, "int a", "int b := a + 1;\nif (b > 5) ;;\nb := 0;"), Solver()
    state = next(state for state in stepped(program) if state.span.line == 3)
    child = assume(program, solver, state, "b < -3")
    assert solver.solve(child.path, condition_at(program, solver, child, "a < 0").fails) is UNSAT
    (later, _) = Traverser(program, solver, lines=Lines.STOP, keep_dead=True).traverse(child)
    restored = restore(program, solver, capture(program, solver, later))
    assert isinstance(restored, SymbolicExecutionState) and conditions(program, restored) == ("a < -4",)
    with pytest.raises(InputError, match="cannot hold"):
        assume(program, solver, child, "a > 0")


def test_replay_tells_whether_a_failure_is_gone(tmp_path):
    program = program_of(tmp_path, "int a", "if (a > 3) assert a != 9;;")
    (saved,) = check(program, save=True).saved
    assert replay(program, saved).status == "same"
    assert replay(program_of(tmp_path, "int a", "\n\nif (a > 3) assert a != 9;;"), saved).status == "same"
    fixed = replay(program_of(tmp_path, "int a", "if (a > 10) assert a != 9;;"), saved)
    assert (fixed.status, fixed.outcome) == ("changed", "returned")
    assert "the failure is gone" in fixed.detail and "takes a <= 10, where it took a > 3" in fixed.detail

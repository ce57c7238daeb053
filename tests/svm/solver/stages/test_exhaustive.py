from svm.solver.answer import UNSAT
from svm.solver.chain import Solver
from svm.solver.path import PathConstraint
from svm.terms.integers import eq, mod, mul
from svm.terms.logic import and_
from svm.terms.model import Model
from svm.terms.term import INT, symbol


def test_small_domains_are_settled_without_z3():
    a, b = symbol("a", INT, 2, 40)(), symbol("b", INT, 2, 40)()
    solver, path = Solver(), PathConstraint.empty(Model())
    assert solver.solve(path, eq(mul(a, b), 997)) is UNSAT
    model = solver.solve(path, and_(eq(mul(a, b), 899), eq(mod(a, b), 2)))
    assert (model.evaluate(a), model.evaluate(b)) == (31, 29)
    assert not solver.answered["z3"]

"""Constrained Horn clauses, solved by z3's Spacer."""

from __future__ import annotations

import time
from typing import NamedTuple, TypeAlias

from z3 import z3core as c
from z3.z3consts import Z3_APP_AST, Z3_L_FALSE, Z3_L_TRUE, Z3_NUMERAL_AST
from z3.z3types import ContextObj, FixedpointObj, FuncDecl, Z3Exception
from z3.z3types import Sort as SortType

from svm.solver.answer import GAVE_UP, UNSAT, Unknown, Unsat
from svm.solver.smt.context import new_context
from svm.solver.smt.encoding import Ast, Encoding, array, from_decimal
from svm.terms.rangeset import RangeSet
from svm.terms.term import BOOL, INT, NONLINEAR, REFS, Symbol, Term, Value, sort_of

# Each attempt: its share of the time left, whether it takes the strengthened clauses, and Spacer's
# settings. No one of them wins everywhere; global guidance finds what the default diverges on.
_ATTEMPTS: tuple[tuple[float, bool, dict[str, bool]], ...] = (
    (0.05, False, {}),
    (0.1, True, {}),
    (0.1, False, {"spacer.global": True}),
    (0.1, True, {"spacer.global": True}),
)
# Rewriting the clauses can hide a counterexample's inputs, so only the last attempt allows it.
_AS_GIVEN = {"xform.inline_eager": False, "xform.inline_linear": False, "xform.slice": False}


class Holds(NamedTuple):
    """A predicate, applied to integers and booleans."""

    predicate: str
    args: tuple[Value, ...]


class Clause(NamedTuple):
    head: Holds
    premises: tuple[Holds, ...]
    conditions: tuple[Term, ...]


Arguments: TypeAlias = tuple[int | bool, ...]


class _ClauseEncoding(Encoding):
    """Every atom, and every term outside integer arithmetic, is a variable of the clause.

    That only adds behaviours, so a proof stays true; a counterexample has to be replayed anyway.
    """

    def __init__(self, context: ContextObj) -> None:
        super().__init__(context)
        self.variables: list[Ast] = []

    def term(self, term: Term) -> Ast:
        if term.sort not in (INT, BOOL):
            return None
        plain = all(sort_of(arg) in (INT, BOOL) or type(arg) is RangeSet for arg in term.args)
        if type(term.op) is not Symbol and plain and not term.op.features & ~(NONLINEAR | REFS):
            return super().term(term)
        variable = self.done[term] = c.Z3_mk_fresh_const(self.context, "v", self.sort(term.sort))
        self.variables.append(variable)
        if term.sort is INT:
            self.axioms.append(self.member(term, RangeSet.between(term.lo, term.hi)))
        return variable


def derive(
    clauses: list[Clause], stronger: list[Clause], goal: str, deadline: float
) -> Arguments | Unsat | Unknown:
    """Arguments for which the goal can be derived, or `UNSAT` if there are none.

    `stronger` derives the same facts as `clauses`.
    """
    if all(clause.head.predicate != goal for clause in stronger):
        return UNSAT
    attempts = [
        (share, stronger if strong else clauses, _AS_GIVEN | rest) for share, strong, rest in _ATTEMPTS
    ]
    for share, rules, settings in (*attempts, (1.0, clauses, {})):
        milliseconds = int(1000 * share * (deadline - time.monotonic()))
        if milliseconds <= 0:
            break
        context = new_context()
        try:
            result = _query(context, rules, goal, milliseconds, settings)
        except Z3Exception:
            continue
        finally:
            c.Z3_del_context(context)
        if not isinstance(result, Unknown):
            return result
    return GAVE_UP


def _query(
    context: ContextObj, clauses: list[Clause], goal: str, milliseconds: int, settings: dict[str, bool]
) -> Arguments | Unsat | Unknown:
    engine = c.Z3_mk_fixedpoint(context)
    c.Z3_fixedpoint_inc_ref(context, engine)
    try:
        name = Encoding(context).name
        params = c.Z3_mk_params(context)
        c.Z3_params_inc_ref(context, params)
        c.Z3_params_set_symbol(context, params, name("engine"), name("spacer"))
        c.Z3_params_set_uint(context, params, name("timeout"), milliseconds)
        for key, value in settings.items():
            c.Z3_params_set_bool(context, params, name(key), value)
        c.Z3_fixedpoint_set_params(context, engine, params)
        c.Z3_params_dec_ref(context, params)
        relations: dict[str, FuncDecl] = {}
        for clause in clauses:
            c.Z3_fixedpoint_add_rule(context, engine, _rule(context, engine, clause, relations), name("rule"))
        status = c.Z3_fixedpoint_query_relations(
            context, engine, 1, (type(relations[goal]) * 1)(relations[goal])
        )
        if status == Z3_L_TRUE:
            return _arguments(context, c.Z3_fixedpoint_get_answer(context, engine), goal)
        return UNSAT if status == Z3_L_FALSE else GAVE_UP
    finally:
        c.Z3_fixedpoint_dec_ref(context, engine)


def _rule(context: ContextObj, engine: FixedpointObj, clause: Clause, relations: dict[str, FuncDecl]) -> Ast:
    encoding = _ClauseEncoding(context)

    def applied(holds: Holds) -> Ast:
        predicate, args = holds
        if predicate not in relations:
            sorts = (SortType * len(args))(*[encoding.sort(sort_of(arg)) for arg in args])
            relations[predicate] = c.Z3_mk_func_decl(
                context, encoding.name(predicate), len(args), sorts, encoding.sort(BOOL)
            )
            c.Z3_fixedpoint_register_relation(context, engine, relations[predicate])
        return c.Z3_mk_app(
            context, relations[predicate], len(args), array([encoding.lower(arg) for arg in args])
        )

    head = applied(clause.head)
    body = [*map(applied, clause.premises), *map(encoding.lower, clause.conditions)]
    rule = c.Z3_mk_implies(context, encoding.all_of([*body, *encoding.axioms]), head)
    variables = encoding.variables
    return (
        c.Z3_mk_forall_const(context, 0, len(variables), array(variables), 0, None, rule)
        if variables
        else rule
    )


def _arguments(context: ContextObj, proof: Ast, goal: str) -> Arguments | Unknown:
    """The ground instance of the goal in a derivation, if it shows one."""
    pending, seen = [proof], set()
    while pending:
        ast = pending.pop()
        if ast.value in seen or c.Z3_get_ast_kind(context, ast) != Z3_APP_AST:
            continue
        seen.add(ast.value)
        args = [c.Z3_get_app_arg(context, ast, index) for index in range(c.Z3_get_app_num_args(context, ast))]
        if (
            c.Z3_get_symbol_string(context, c.Z3_get_decl_name(context, c.Z3_get_app_decl(context, ast)))
            == goal
        ):
            return tuple(_ground(context, arg) for arg in args)
        pending += args
    return GAVE_UP


def _ground(context: ContextObj, ast: Ast) -> int | bool:
    if c.Z3_get_ast_kind(context, ast) == Z3_NUMERAL_AST:
        return from_decimal(c.Z3_get_numeral_string(context, ast))
    return bool(c.Z3_get_bool_value(context, ast) == Z3_L_TRUE)

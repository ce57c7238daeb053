"""Generated heap programs: both null-forking strategies, and a plain interpreter, must agree."""

import random

import pytest

from svm.api import SymbolicAnalyzer, TerminalExecutionState
from svm.engine.report import small_model
from tests.svm.languages.oox.helpers import outcome, program_of

STATEMENTS = {
    "{a} := {b}.next;": lambda env, a, b, k: env.update({a: env[b]["next"]}),
    "{a}.next := {b};": lambda env, a, b, k: env[a].__setitem__("next", env[b]),
    "{a} := {b};": lambda env, a, b, k: env.update({a: env[b]}),
    "{a}.value := {k};": lambda env, a, b, k: env[a].__setitem__("value", k),
    "{a} := new Node({k});": lambda env, a, b, k: env.update({a: {"value": k, "next": None}}),
    "if ({a} == null) {a} := {b};;": lambda env, a, b, k: env.update({a: env[a] or env[b]}),
    "assert {a} != {b} || {a} == null;": lambda env, a, b, k: env[a] is env[b] is not None,
    "assert {a}.value != {k};": lambda env, a, b, k: env[a]["value"] == k,
}


def interpret(steps, graph):
    """The failure's kind and line, running on the witness's own objects."""
    objects = {key: {} for key in graph["objects"]}

    def value(tagged):
        return (
            objects[tagged["id"]]
            if tagged["_"] == "ref"
            else int(tagged["value"])
            if tagged["_"] == "int"
            else None
        )

    for key, node in objects.items():
        node.update({name: value(tagged) for name, tagged in graph["objects"][key]["fields"].items()})
    env = {name: value(tagged) for name, tagged in graph["inputs"].items()}
    for line, (text, *operands) in enumerate(steps, start=2):
        try:
            if STATEMENTS[text](env, *operands):
                return "assert", line
        except (TypeError, AttributeError):
            return "null", line
    return None


def failures(folder, steps, **settings):
    body = "\n".join(text.format(a=a, b=b, k=k) for text, a, b, k in steps)
    program = program_of(folder, "Node p, Node q, Node r", body, **settings)
    analyzer, found = SymbolicAnalyzer(program), set()
    for state in analyzer:
        if isinstance(state, TerminalExecutionState):
            ending, kind, _, span, _ = state.outcome
            assert ending in ("returned", "failed"), (body, state.outcome)
            predicted = (kind, span.line) if ending == "failed" else None
            for model in (state.path.model, small_model(analyzer.traverser.solver, state)):
                assert interpret(steps, program.witness(state, model).graph) == predicted, body
            found.add(predicted)
    return found


@pytest.mark.parametrize("seed", range(3))
def test_both_strategies_find_the_same_failures(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(10):
        steps = [(rng.choice(list(STATEMENTS)), *rng.sample("pqr", 2), rng.randrange(2)) for _ in range(7)]
        fewer = set()
        for alias in ("none", "args", "all"):
            found = failures(tmp_path, steps, alias=alias, lazy="true-lazy")
            assert found == failures(tmp_path, steps, alias=alias, lazy="fork")
            assert fewer <= found
            fewer = found


@pytest.mark.parametrize("lazy", ["true-lazy", "fork"])
def test_a_reference_is_one_object_on_every_use(tmp_path, lazy):
    body = "assume p != null; Node a := p.next; Node b := p.next; assume a != null && a != p; a.value := 4;"
    assert (
        outcome(tmp_path, "Node p", body + "int v := b.value; assert a == b && v == 4;", lazy=lazy)
        == "verified"
    )


def test_copying_and_comparing_a_lazy_reference_does_not_fork(tmp_path):
    def ends(lazy):
        program = program_of(tmp_path, "Node p, Node q", "Node c := p; bool same := c == q;", lazy=lazy)
        return sum(isinstance(state, TerminalExecutionState) for state in SymbolicAnalyzer(program))

    assert (ends("true-lazy"), ends("fork")) == (1, 4)


@pytest.mark.parametrize(("alias", "arguments", "cycle"), [("none", 0, 0), ("args", 1, 0), ("all", 1, 1)])
def test_what_may_alias(tmp_path, alias, arguments, cycle):
    assert (
        outcome(tmp_path, "Node p, Node q", "assert p == null || p != q;", alias=alias) == "assert"
    ) == arguments
    assert (outcome(tmp_path, "Node p", "assert p == null || p.next != p;", alias=alias) == "assert") == cycle

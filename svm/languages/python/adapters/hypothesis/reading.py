"""Takes Hypothesis's strategies apart. One that a path has made may hold the VM's values as arguments."""

from __future__ import annotations

import base64
import inspect
import pickle
import time
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

from svm.languages.python.host.child import ChildStopped, in_child
from svm.languages.python.host.module_table import World
from svm.languages.python.values.base import Symbolic
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM
from svm.terms.rangeset import RangeSet
from svm.terms.references import Ref
from svm.terms.term import Term, Value

_SAMPLES, _SECONDS_TO_SAMPLE = 30, 3.0
_HOME = "hypothesis.strategies"
_INFERRING = ("from_type", "builds", "deferred")
"""What these stand for is found by letting Hypothesis work them out."""


class Plan(NamedTuple):
    """A strategy as a call of one of the functions of `drawing`."""

    name: str
    args: tuple[Any, ...] = ()
    kwargs: tuple[tuple[str, Any], ...] = ()


def is_constructor(function: object) -> bool:
    """Whether calling this gives a strategy."""
    if type(function) is not FunctionType:
        return False
    is_public = (function.__module__ or "").startswith(_HOME) and function.__name__ in (
        "just",
        "one_of",
        "nothing",
    )
    return is_public or "is_hypothesis_strategy_function" in vars(function)


def postponed(svm: SVM, function: Any, args: Sequence[Value], kwargs: dict[str, Value]) -> Any:
    """The strategy that a call would give. Hypothesis never looks into a lazy one that is not drawn from."""
    lazy = vars(python_of(svm).loaded.world.import_module(f"{_HOME}._internal.lazy"))["LazyStrategy"]
    return lazy(function, tuple(args), kwargs)


def combined(name: str, svm: SVM, strategy: Value, *args: Value, **kwargs: Value) -> Any:
    """What a method such as `map` gives."""
    return postponed(
        svm, Plan("one_of" if name == "__or__" else name), (strategy, *args, *kwargs.values()), {}
    )


def plan_of(world: World, strategy: Any) -> Plan | None:
    if type(strategy) is Plan:
        return strategy
    if not type(strategy).__module__.startswith("hypothesis."):
        return None
    plan = _untransformed(world, strategy)
    for name, function, *_ in vars(strategy).get("_transformations", ()) if plan else ():
        plan = Plan(name, (plan, function))
    return plan


def _untransformed(world: World, strategy: Any) -> Plan | None:
    held = {name.rpartition("__")[2]: value for name, value in vars(strategy).items()}
    match type(strategy).__name__:
        case "LazyStrategy":
            return _of_call(world, held["function"], tuple(held["args"]), held["kwargs"])
        case "JustStrategy" | "SampledFromStrategy":
            return Plan("sampled_from", (held["elements"],))
        case "OneOfStrategy":
            return Plan("one_of", tuple(held["original_strategies"]))
        case "MappedStrategy":
            return Plan("map", (held["mapped_strategy"], held["pack"]))
        case "FilteredStrategy":
            return Plan("filter", (held["filtered_strategy"], *held["flat_conditions"]))
        case "FlatMapStrategy":
            return Plan("flatmap", (strategy.base, strategy.expand)) if "base" in held else None
        case "BuildsStrategy":
            return Plan("builds", (held["target"], *held["args"]), tuple(held["kwargs"].items()))
        case "CompositeStrategy":
            return Plan("composite", (held["definition"], *held["args"]), tuple(held["kwargs"].items()))
        case "DeferredStrategy":
            with world.active():
                inner = strategy.wrapped_strategy
            return Plan("one_of", (inner,))
        case "DataStrategy":
            return Plan("data")
        case "Nothing":
            return Plan("nothing")
    return None


def _of_call(world: World, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Plan | None:
    if type(function) is Plan:
        return function._replace(args=args)
    name, public = function.__name__, vars(world.import_module(_HOME)).get(function.__name__)
    is_own = public is not None and inspect.unwrap(public) is inspect.unwrap(function)
    if is_own and (name not in _INFERRING or not is_known(args[:1])):
        return Plan(name, args, tuple(kwargs.items()))
    if not is_own and (function.__module__ or "").startswith("hypothesis.") and not _is_composite(function):
        return None
    try:
        with world.active():
            inner = function(*args, **dict(kwargs))
    except Exception:
        return None
    return plan_of(world, inner)


def _is_composite(function: FunctionType) -> bool:
    return "_composite" in inspect.unwrap(function).__code__.co_qualname


def is_known(value: Any) -> bool:
    """Whether a strategy or one of its arguments is the same on every path."""
    if type(value) in (tuple, Plan):
        return all(map(is_known, value))
    if type(value).__name__ == "LazyStrategy":
        held = {name.rpartition("__")[2]: part for name, part in vars(value).items()}
        return type(held["function"]) is not Plan and is_known((*held["args"], *held["kwargs"].values()))
    return not isinstance(value, Term | Ref | Symbolic)


def letters_of(world: World, alphabet: Any) -> RangeSet | None:
    """The code points of an alphabet, if Hypothesis has them as a set."""
    if isinstance(alphabet, str | list | tuple | set | frozenset):
        is_plain = all(type(each) is str and len(each) == 1 for each in alphabet)
        return RangeSet.of(map(ord, alphabet)) if is_plain else None
    plan = plan_of(world, alphabet)
    if plan is None or not is_known(plan):
        return None
    if plan.name in ("sampled_from", "just"):
        return letters_of(world, plan.args if plan.name == "just" else plan.args[0])
    if plan.name != "characters":
        return None
    if {name: value for name, value in plan.kwargs if value is not None} == {"codec": "utf-8"}:
        return ENCODABLE  # Hypothesis takes a second to work this one out.
    try:
        with world.active():
            ranges = world.import_module(_HOME).characters(**dict(plan.kwargs)).wrapped_strategy.intervals
    except Exception:
        return None
    return RangeSet(tuple(edge for first, last in ranges.intervals for edge in (first, last + 1)))


ENCODABLE = RangeSet.between(0, 0xD7FF) | RangeSet.between(0xE000, 0x10FFFF)


class Samples(NamedTuple):
    values: list[Any]
    error: str | None = None
    """The class of what Hypothesis raised as it drew them."""


def samples_of(world: World, strategy: Any) -> Samples:
    """Values that Hypothesis itself draws, always the same ones. Those that cannot be pickled are lost."""

    def job(refusals: list[str]) -> tuple[list[str], str | None]:
        found: dict[str, None] = {}
        deadline = time.process_time() + _SECONDS_TO_SAMPLE / 3

        def keep(value: object) -> None:
            if time.process_time() > deadline and found:
                raise KeyboardInterrupt  # Hypothesis would try to shrink an `Exception`.
            with suppress(Exception):
                found[base64.b64encode(pickle.dumps(value)).decode()] = None

        with world.active(), suppress(Exception, KeyboardInterrupt):
            hypothesis = world.import_module("hypothesis")
            # It would read every module for constants, which is slow and makes the samples depend on them.
            providers = vars(world.import_module("hypothesis.internal.conjecture.providers"))
            providers["_get_local_constants"] = lambda: providers["_local_constants"]
            settings = hypothesis.settings(
                max_examples=_SAMPLES,
                database=None,
                deadline=None,
                derandomize=True,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            try:
                settings(hypothesis.given(strategy)(keep))()
            except hypothesis.errors.Unsatisfiable:
                pass  # This is a health check, and a proof assumes that those pass.
            except Exception as error:
                return list(found), type(error).__name__
        return list(found), None

    try:
        encoded, error = in_child(job, _SECONDS_TO_SAMPLE) if is_known(strategy) else ([], None)
    except ChildStopped:
        return Samples([])
    with world.active():
        return Samples([pickle.loads(base64.b64decode(each)) for each in encoded], error)

"""Has Hypothesis itself judge a strategy's options. Its parts are judged as they are drawn from."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from svm.languages.python.adapters.hypothesis.controls import REFUSED
from svm.languages.python.adapters.hypothesis.reading import Plan, is_known
from svm.languages.python.values.base import force, type_of
from svm.languages.python.values.running_program import python_of
from svm.machine.svm import SVM
from svm.terms.term import Value

_WITH_OPTIONS = (
    *("integers", "floats", "dates", "datetimes", "timedeltas", "text", "binary"),
    *("lists", "sets", "frozensets", "dictionaries"),
)
_PARTS = ("elements", "keys", "values")


def validate(svm: SVM, plan: Plan, drawer: Callable[..., Any]) -> None:
    """Cuts the path if Hypothesis refuses the options, and marks it if one is unknown."""
    if plan.name not in _WITH_OPTIONS:
        return
    world, options = python_of(svm).loaded.world, {}
    strategies = world.import_module("hypothesis.strategies")
    for name, value in inspect.signature(drawer).bind(*plan.args, **dict(plan.kwargs)).arguments.items():
        if name in _PARTS:
            options[name] = strategies.integers()
        elif name == "unique_by" and value is not None:
            options[name] = tuple(repr for _ in value) if type(value) is tuple else repr
        elif is_known(value):
            options[name] = value
        elif not _is_checked_by_drawer(svm, plan, name, value):
            svm.mark(f"Hypothesis may refuse an unknown {name} of {plan.name}()")
    if plan.name == "text":
        # Hypothesis takes a second to work an alphabet out, and the drawer checks its letters.
        options["alphabet"] = "a"
    try:
        with world.active():
            getattr(strategies, plan.name)(**options).validate()
    except Exception:
        svm.cut(REFUSED, "input")


def _is_checked_by_drawer(svm: SVM, plan: Plan, name: str, value: Value) -> bool:
    """Any int will do as a size or as an integer's bound, unless the range is empty."""
    is_bound = plan.name == "integers" or name in ("min_size", "max_size")
    return name == "alphabet" or (is_bound and type_of(force(svm, value)) is int)

"""Draws from a strategy in the VM. Each of the `DRAWERS` takes what Hypothesis's function of its name does.

Together with the assumptions that it makes, a drawer gives every value of its strategy, and no other.
"""

from __future__ import annotations

import datetime
import enum
import inspect
import math
import re
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from svm.languages.python.adapters.hypothesis.controls import REJECTED, check_accepted
from svm.languages.python.adapters.hypothesis.reading import (
    ENCODABLE,
    Plan,
    letters_of,
    plan_of,
    samples_of,
)
from svm.languages.python.adapters.hypothesis.validating import validate
from svm.languages.python.inputs.basic import NONE, Between, OneOf
from svm.languages.python.inputs.objects import drop
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.runtime.registry import Primitive, interpreted, lazy_primitive, primitive
from svm.languages.python.strings import search, text
from svm.languages.python.values.base import is_plain
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Place, Shape
from svm.machine.memory import Slot, SlotFamily, slot
from svm.machine.svm import SVM
from svm.terms.references import Ref
from svm.terms.term import Value

NEXT_NAME: Slot[str | None] = slot("name of the next draw", None, is_memo=True)
BUILT: SlotFamily[Ref, tuple[Value, Value, tuple[Value, ...], tuple[Value, ...]] | None] = SlotFamily(
    "made by builds()", None, is_memo=True
)
"""An object's content when it was new, its class, and the arguments and keywords of the call."""
DRAWERS: dict[str, Callable[..., Any]] = {}
_MOST_OPTIONS = 50
_SCALAR_DRAWERS = ("integers", "floats", "text", "binary", "from_regex", "dates", "datetimes", "timedeltas")


def _drawer(function: Callable[..., Any]) -> Callable[..., Any]:
    DRAWERS[function.__name__.strip("_")] = interpreted(function)
    return function


def plain_shape(types: Types, strategy: Any) -> Shape | None:
    """A shape of exactly the strategy's values, if one needs no code to run. It is lazy."""
    plan = plan_of(types.loaded.world, strategy)
    arguments = plan and _arguments(plan)
    if plan is None or arguments is None:
        return None
    match plan.name, arguments:
        case "integers", {"min_value": None, "max_value": None}:
            return types.shape(int, {})
        case "integers", {"min_value": int() | None as lowest, "max_value": int() | None as highest}:
            is_empty = lowest is not None and highest is not None and highest < lowest
            return (
                None
                if is_empty
                else types.once(("between", lowest, highest), lambda: Between(lowest, highest))
            )
        case "booleans", _:
            return types.shape(bool, {})
        case "none", _:
            return NONE
        case "binary", {"min_size": int(0), "max_size": None}:
            return types.shape(bytes, {})
        case "sampled_from", {"elements": tuple() as options} if 0 < len(options) <= _MOST_OPTIONS:
            are_constants = all(is_plain(each) or isinstance(each, enum.Enum) for each in options)
            key = tuple((id(type(each)), repr(each)) for each in options)
            return (
                types.once(key, lambda: OneOf(f"Literal{list(options)}", options)) if are_constants else None
            )
        case "tuples", {"args": parts}:
            shapes = [plain_shape(types, each) for each in parts]
            return None if None in shapes or not shapes else types.shape(tuple[*shapes], {})  # type: ignore[valid-type]
        case "lists", {"min_size": int(0), "max_size": None, "unique": False, "unique_by": None}:
            item = plain_shape(types, arguments["elements"])
            return item and types.shape(list[item], {})  # type: ignore[valid-type]
    return None


def _arguments(plan: Plan) -> dict[str, Any] | None:
    """`None` if there is no drawer that takes them."""
    try:
        bound = inspect.signature(DRAWERS[plan.name]).bind(*plan.args, **dict(plan.kwargs))
    except (KeyError, TypeError):
        return None
    bound.apply_defaults()
    return bound.arguments


def _new_input(svm: SVM, kind: Any) -> Value:
    """An input of this type or shape. The first one for a parameter has that parameter's name."""
    shape, name = python_of(svm).types.shape(kind, {}), svm.get(NEXT_NAME)
    svm.set(NEXT_NAME, None)
    label = shape.name if not isinstance(shape, OneOf) else "pick"
    place = Place(name or f"{label}#{svm.next_number(f'drawn {label}')}")
    # A lazy list could turn out to be another one, which Hypothesis never makes it.
    return shape.create(svm, place) if shape.classes == (list,) and shape.mutable else shape.value(place)


_fresh = lazy_primitive(_new_input)


@lazy_primitive
def _step(svm: SVM, strategy: Value) -> tuple[Any, tuple[Value, ...], tuple[tuple[str, Value], ...]]:
    """A function that draws from the strategy, and its arguments."""
    types = python_of(svm).types
    if (shape := plain_shape(types, strategy)) is not None:
        return _fresh, (shape,), ()
    plan = plan_of(types.loaded.world, strategy)
    if plan is not None and _is_understood(types, plan):
        validate(svm, plan, DRAWERS[plan.name])
        if not _is_its_first_input(types, plan):
            svm.set(NEXT_NAME, None)
        return DRAWERS[plan.name], plan.args, plan.kwargs
    name = plan.name if plan else type(strategy).__name__
    if type(strategy) is Plan and plan is not None:
        strategy = getattr(types.loaded.world.import_module("hypothesis.strategies"), name)
        strategy = _made(types, strategy, plan)
    return _fresh, (_sampled(svm, strategy, name),), ()


def _is_its_first_input(types: Types, plan: Plan) -> bool:
    """Whether the drawer's value is the first input that it makes, which may then have the value's name."""
    if plan.name == "lists":
        return plain_shape(types, (_arguments(plan) or {})["elements"]) is not None
    return plan.name in _SCALAR_DRAWERS or plan.name == "filter"


def _made(types: Types, constructor: Callable[..., Any], plan: Plan) -> Any:
    try:
        with types.loaded.world.active():
            return constructor(*plan.args, **dict(plan.kwargs))
    except Exception:  # An argument is one of the VM's values.
        return plan


def _sampled(svm: SVM, strategy: Any, name: str) -> Shape:
    types = python_of(svm).types

    def shape() -> Shape:
        samples = samples_of(types.loaded.world, strategy).values
        return OneOf(name, samples, f"the strategy {name}() is not understood, and was only sampled")

    with types.loaded.world.active():
        key = repr(strategy)
    sampled = types.once(("samples", key), shape)
    if not sampled.classes:
        svm.cut(f"the strategy {name}() is not understood, and gave no sample", "input")
    return sampled


def _is_understood(types: Types, plan: Plan) -> bool:
    arguments = _arguments(plan)
    match plan.name, arguments:
        case _, None:
            return False
        case "floats", {"width": width}:
            return type(width) is int and width == 64
        case "datetimes", {"timezones": zones}:
            return zones is None or plain_shape(types, zones) is NONE
        case "characters", _:
            return letters_of(types.loaded.world, plan) is not None
        case "from_regex", {"alphabet": alphabet}:
            return alphabet is None or letters_of(types.loaded.world, alphabet) is not None
        case "sampled_from", {"elements": type() as cls}:
            return not issubclass(cls, enum.Flag)
    return True


@lazy_primitive
def _item_shape(svm: SVM, strategy: Value) -> Shape | None:
    return plain_shape(python_of(svm).types, strategy)


@lazy_primitive
def _list_of(svm: SVM, item: Shape) -> Value:
    return _new_input(svm, list[item])  # type: ignore[valid-type]


@lazy_primitive
def _letters(svm: SVM, alphabet: Value) -> object:
    return ENCODABLE if alphabet is None else letters_of(python_of(svm).loaded.world, alphabet)


@lazy_primitive
def _characters_plan(svm: SVM, options: tuple[tuple[str, Value], ...]) -> Plan:
    return Plan("characters", (), options)


@primitive
def _keep_to(svm: SVM, value: Value, letters: Any) -> None:
    svm.assume(search.has_only(svm, text.codes(svm, value), letters), "input")


@primitive
def _note_built(svm: SVM, made: Value, target: Value, args: tuple[Value, ...], kwargs: Value) -> None:
    if type(made) is Ref and made.type is target:
        svm.set(BUILT[made], (svm.load(made), target, args, kwargs))


_require: Any = Primitive(lambda svm, condition: svm.assume(condition, "input"))


@interpreted
def draw(strategy: Any, label: object = None) -> Any:
    function, args, kwargs = _step(strategy)
    return function(*args, **dict(kwargs))


@interpreted
def _keep_if(condition: object) -> None:
    if not condition:
        _discard()


@interpreted
def _discard() -> NoReturn:
    drop(REJECTED)
    raise AssertionError


@interpreted
def _within(value: Any, lowest: Any, highest: Any) -> Any:
    check_accepted(lowest is None or highest is None or lowest <= highest)
    if lowest is not None:
        _require(lowest <= value)
    if highest is not None:
        _require(value <= highest)
    return value


@interpreted
def _sized(value: Any, min_size: int, max_size: int | None) -> Any:
    check_accepted(min_size >= 0)
    _within(len(value), min_size, max_size)
    return value


@interpreted
def _size(min_size: int, max_size: int | None) -> Any:
    check_accepted(min_size >= 0)
    return integers(min_size, max_size)


# Numbers and dates


@_drawer
def integers(min_value: Any = None, max_value: Any = None) -> Any:
    return _within(_fresh(int), min_value, max_value)


@_drawer
def booleans() -> Any:
    return _fresh(bool)


@_drawer
def floats(
    min_value: Any = None,
    max_value: Any = None,
    *,
    allow_nan: bool | None = None,
    allow_infinity: bool | None = None,
    allow_subnormal: bool | None = None,
    width: int = 64,
    exclude_min: bool = False,
    exclude_max: bool = False,
) -> Any:
    check_accepted(min_value == min_value and max_value == max_value)
    check_accepted(not (exclude_min or exclude_max) or min_value != max_value)
    value = _within(_fresh(float), min_value, max_value)
    if allow_nan is False:
        _require(value == value)
    if allow_infinity is False:
        _require(abs(value) != math.inf)
    if allow_subnormal is False:
        _keep_if(not 0 < abs(value) < sys.float_info.min)
    # Hypothesis puts -0.0 below 0.0.
    for bound, is_excluded, sign in ((min_value, exclude_min, 1.0), (max_value, exclude_max, -1.0)):
        if is_excluded:
            _require(value != bound)
        elif bound is not None and bound == 0 and math.copysign(1.0, bound) == sign:
            _require(math.copysign(1.0, value) == sign)
    return value


@_drawer
def dates(min_value: Any = None, max_value: Any = None) -> Any:
    value = _fresh(datetime.date)
    _keep_if(type(value) is datetime.date)
    return _within(value, min_value, max_value)


@_drawer
def datetimes(
    min_value: Any = None, max_value: Any = None, *, timezones: Any = None, allow_imaginary: bool = True
) -> Any:
    value = _fresh(datetime.datetime)
    _keep_if(value.tzinfo is None)
    return _within(value, min_value, max_value)


@_drawer
def timedeltas(min_value: Any = None, max_value: Any = None) -> Any:
    return _within(_fresh(datetime.timedelta), min_value, max_value)


# Text


@_drawer
def text_(alphabet: Any = None, *, min_size: int = 0, max_size: int | None = None) -> Any:
    letters = _letters(alphabet)
    if letters is None:
        is_listed = isinstance(alphabet, (str, list, tuple, set, frozenset))
        letter, source = (sampled_from, list(alphabet)) if is_listed else (draw, alphabet)
        drawn = [letter(source) for _ in range(_size(min_size, max_size))]
        check_accepted(all(isinstance(each, str) and len(each) == 1 for each in drawn))
        return "".join(drawn)
    value = _sized(_fresh(str), min_size, max_size)
    _keep_to(value, letters)
    return value


@_drawer
def characters(**options: Any) -> Any:
    return text_(_characters_plan(tuple(options.items())), min_size=1, max_size=1)


@_drawer
def binary(*, min_size: int = 0, max_size: int | None = None) -> Any:
    return _sized(_fresh(bytes), min_size, max_size)


@_drawer
def from_regex(regex: Any, *, fullmatch: bool = False, alphabet: Any = None) -> Any:
    pattern = re.compile(regex)
    value = text_(alphabet) if isinstance(pattern.pattern, str) else binary()
    _keep_if(pattern.fullmatch(value) if fullmatch else pattern.search(value))
    return value


# Choices


@_drawer
def none() -> None:
    return None


@_drawer
def nothing() -> NoReturn:
    _discard()


@_drawer
def just(value: Any) -> Any:
    return value


@_drawer
def sampled_from(elements: Any) -> Any:
    check_accepted(not isinstance(elements, (set, frozenset)))
    options = elements if isinstance(elements, (list, tuple, range, str)) else list(elements)
    return options[integers(0, len(options) - 1)]


@_drawer
def one_of(*options: Any) -> Any:
    if len(options) == 1 and isinstance(options[0], (list, tuple)) and type(options[0]) is not Plan:
        options = tuple(options[0])
    chosen = integers(0, len(options) - 1) if len(options) > 1 else 0
    for at in range(len(options)):
        if chosen == at:
            return draw(options[at])
    _discard()


# Collections


@_drawer
def tuples(*args: Any) -> Any:
    return tuple([draw(each) for each in args])


@_drawer
def lists(
    elements: Any,
    *,
    min_size: int = 0,
    max_size: int | None = None,
    unique_by: Any = None,
    unique: bool = False,
) -> Any:
    item = _item_shape(elements)
    if item is None:
        items = [draw(elements) for _ in range(_size(min_size, max_size))]
    else:
        items = _sized(_list_of(item), min_size, max_size)
    keys = unique_by if isinstance(unique_by, tuple) else () if unique_by is None else (unique_by,)
    for key in (lambda each: each,) if unique else keys:
        seen: list[Any] = []
        for each in items:
            _keep_if(key(each) not in seen)
            seen.append(key(each))
    return items


@_drawer
def sets(elements: Any, *, min_size: int = 0, max_size: int | None = None) -> Any:
    return set(lists(elements, min_size=min_size, max_size=max_size, unique=True))


@_drawer
def frozensets(elements: Any, *, min_size: int = 0, max_size: int | None = None) -> Any:
    return frozenset(lists(elements, min_size=min_size, max_size=max_size, unique=True))


@_drawer
def dictionaries(
    keys: Any, values: Any, *, dict_class: Any = dict, min_size: int = 0, max_size: int | None = None
) -> Any:
    drawn = lists(keys, min_size=min_size, max_size=max_size, unique=True)
    return dict_class([(key, draw(values)) for key in drawn])


@_drawer
def fixed_dictionaries(mapping: Any, *, optional: Any = None) -> Any:
    drawn = type(mapping)([(key, draw(mapping[key])) for key in mapping])
    for key in optional or ():
        if booleans():
            drawn[key] = draw(optional[key])
    return drawn


@_drawer
def permutations(values: Any) -> Any:
    left = list(values)
    return [left.pop(integers(0, len(left) - 1)) for _ in range(len(left))]


# The program's own code


@_drawer
def map_(strategy: Any, pack: Callable[[Any], Any]) -> Any:
    return pack(draw(strategy))


@_drawer
def filter_(strategy: Any, *conditions: Callable[[Any], object]) -> Any:
    value = draw(strategy)
    for condition in conditions:
        _keep_if(condition(value))
    return value


@_drawer
def flatmap(strategy: Any, expand: Callable[[Any], Any]) -> Any:
    return draw(expand(draw(strategy)))


@_drawer
def deferred(definition: Callable[[], Any]) -> Any:
    return draw(definition())


@_drawer
def composite(definition: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return definition(draw, *args, **kwargs)


@_drawer
def builds(target: Any, /, *args: Any, **kwargs: Any) -> Any:
    given, named = tuples(*args), tuple([(name, draw(kwargs[name])) for name in kwargs])
    made = target(*given, **dict(named))
    _note_built(made, target, given, named)
    return made

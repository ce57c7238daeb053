"""The common cases of intrinsics, which hot code runs in line. Those of operators are in `values/ints`."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Callable
from types import MethodDescriptorType
from typing import Any

from svm.ir.function import UNSET
from svm.ir.instructions import Shortcut
from svm.languages.python.lowering import intrinsics
from svm.languages.python.runtime import iteration, protocols
from svm.languages.python.runtime.routines import Bound
from svm.languages.python.runtime.unpacking import unpack
from svm.languages.python.values.host_attributes import WRITTEN
from svm.terms.logic import not_
from svm.terms.references import Ref

_NOTHING_WRITTEN = "{written} not in svm.memory.slots"
_IN_BOUNDS = "0 <= {1} < len({0})"
_IN_RANGE = "type(x := {0}.sequence) is range and x.step > 0 and (y := x.start + {1} * x.step) < x.stop"


def _in_list(value: str) -> str:
    """The test that this is a list with all its items at hand, as `y`, and that `{1}` is an index in it."""
    is_list = f"type(x := {value}) is {{Ref}} and x.type is list"
    return is_list + " and (y := svm.memory.load(x).run) is not None and 0 <= {1} < y.length"


def _appending(kinds: tuple[type | None, ...], function: str, target: str, item: str) -> Shortcut:
    when = f"{function} is {{append}} and type(x := {target}) is {{Ref}} and x.type is list"
    return Shortcut(
        kinds, f"svm.store(x, svm.memory.load(x).append({item}))", when, append=list.append, Ref=Ref
    )


SHORTCUTS: dict[Callable[..., Any], tuple[Shortcut, ...]] = {
    intrinsics.bound: (Shortcut((None, str), "{0}", "{0} is not {unset}", unset=UNSET),),
    intrinsics.read_global: (
        Shortcut(
            (intrinsics.Global,),
            "{0}.scope[{0}.name]",
            "{0}.is_ordinary and {0}.name in {0}.scope and " + _NOTHING_WRITTEN,
            written=WRITTEN,
        ),
        Shortcut(
            (intrinsics.Global,),
            "{builtins}[{0}.name]",
            "{0}.name not in {0}.scope and {0}.name in {builtins} and " + _NOTHING_WRITTEN,
            written=WRITTEN,
            builtins=vars(builtins),
        ),
    ),
    intrinsics.call_positional: (
        _appending((Bound, None), "{0}.function", "{0}.receiver", "{1}"),
        _appending((MethodDescriptorType, None, None), "{0}", "{1}", "{2}"),
    ),
    intrinsics.summarise: (Shortcut((None, None), "None", "not {0}"),),
    protocols.truth: (Shortcut((bool,), "{0}"), Shortcut((int,), "{0} != 0")),
    protocols.get_item: (
        Shortcut((None, int), "y.at({1})", _in_list("{0}"), Ref=Ref),
        Shortcut((tuple, int), "{0}[{1}]", _IN_BOUNDS),
        Shortcut((str, int), "{0}[{1}]", _IN_BOUNDS),
    ),
    protocols.contains: (Shortcut((str, str), "{1} in {0}"),),
    iteration.step: (
        Shortcut((iteration.Walk, int), "y", _IN_RANGE),
        Shortcut((iteration.Walk, int), "y.at({1})", _in_list("{0}.sequence"), Ref=Ref),
    ),
    unpack: (Shortcut((tuple, int, type(None)), "{0}", "len({0}) == {1}"),),
    not_: (Shortcut((bool,), "not {0}"),),
    operator.is_not: (Shortcut((None, None), "{0} is not {1}"),),
}

"""The one interface to what symdb knows of a library or framework: see docs/adapters.md."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Mapping
from types import FrameType, FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import field, frozen

from svm.languages.python.host.outside_world import Outside

if TYPE_CHECKING:
    from svm.languages.python.contracts.conditions import Contract
    from svm.languages.python.host.module_table import World
    from svm.languages.python.inputs.subclasses import Types
    from svm.languages.python.target.callee import Callee
    from svm.languages.python.values.shapes import Shape

_PACKAGE = "svm.languages.python.adapters"


class Patch(NamedTuple):
    """How a real run gets an answer that needs no stand-in, such as the environment."""

    context: str
    """A context manager as source text. `{answer}` is the value, and `{mock}` or the like a module."""
    words: Callable[[Any], list[str]]
    """Says the value plainly."""


@frozen(kw_only=True)
class Adapter:
    """Every part is optional. An adapter's module imports its library only inside its functions."""

    stand_ins: Callable[[Outside], None] | None = None
    """Defines the functions that take the place of the library's. Its text goes into witnesses."""
    uses: tuple[type, ...] = ()
    """Classes that the stand-ins share with other adapters, and whose text must go with theirs."""
    patches: Mapping[str, Patch] = field(factory=dict)
    """By question."""
    assumption: str | None = None
    """What a proof says if one of the stand-ins ran."""
    stands_for_a_database: bool = False
    """No proof rests on such stand-ins. A database and its mapper have too many corners that they lack."""
    tells_effects: bool = False
    """Whether the stand-ins `tell` all that they change, so that two versions can be called the same."""
    usual: tuple[str, ...] = ()
    """Exceptions, by module and name, that are no failure of a function that only lets them pass."""
    is_usual: Callable[[BaseException, FrameType], bool] | None = None
    """The same for a real exception whose class does not tell, given the frame that raised it."""
    shape: Callable[[Types, type], Shape | None] | None = None
    """The shape of the inputs of one of the library's classes, or of a subclass."""
    inner_function: Callable[[Any], tuple[str, Any] | None] | None = None
    """For a target that the library has wrapped: the attributes that lead to the function, and that."""
    is_no_target: Callable[[Any], bool] | None = None
    """Whether a function is only there for the library to call, so that a whole file's check skips it."""
    prepare_call: Callable[[Callee], None] | None = None
    """Sees a target before its inputs are chosen, and may say what they are and how it is called."""
    model: Callable[[Any], Callable[..., Any] | None] | None = None
    """What the VM calls in the place of a callable that `stand_ins` cannot name, such as a closure."""
    contract: Callable[[FunctionType, World], Contract | None] | None = None
    """The contract that a function checks, if it is one of the library's wrappers."""
    start: Callable[[tuple[str, ...]], None] | None = None
    """What has to run before a project that uses the library can be imported, given its folders."""
    start_text: Callable[[tuple[str, ...]], list[str]] | None = None
    """The same as statements for an exported test. They may name `os` and `importlib`, and nothing else."""
    before_a_real_run: Callable[[], None] | None = None
    """Runs in the run's own process, whether or not the witness has the stand-ins."""
    runs_for_real: tuple[str, ...] = ()
    """Top-level modules whose functions are called for real, on pinned values, and not interpreted."""


@functools.cache
def adapter_files() -> Mapping[str, tuple[str, ...]]:
    """By a top-level module: the names of its adapters."""
    files: Mapping[str, tuple[str, ...]] = importlib.import_module(_PACKAGE).ADAPTERS_BY_MODULE
    return files


@functools.cache
def adapter_named(name: str) -> Adapter:
    """The name may come from a state file, and a wrong one raises `KeyError`."""
    if not any(name in names for names in adapter_files().values()):
        raise KeyError(name)
    adapter: Adapter = importlib.import_module(f"{_PACKAGE}.{name}").ADAPTER
    return adapter

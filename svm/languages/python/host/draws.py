"""Makes `random`, `time` and `datetime` give a real run the values that its path drew."""

from __future__ import annotations

import gc
import importlib
import inspect
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
_RANDOM_SOURCES = ("random.random", "random.getrandbits", "random._randbelow")
_CLOCK_SOURCES = tuple(f"time.{clock}{unit}" for clock in CLOCKS for unit in ("", "_ns"))
SOURCES = frozenset(_RANDOM_SOURCES + _CLOCK_SOURCES)
CALENDAR_SOURCES = frozenset(
    {"datetime.date.today", "datetime.datetime.today", "datetime.datetime.now", "datetime.datetime.utcnow"}
)


def _replacement(values: deque[Any], real: Callable[..., Any]) -> Callable[..., Any]:
    def drawn(*args: Any) -> Any:
        is_logging = sys._getframe(1).f_globals.get("__name__") == "logging"  # The VM skips log records.
        return values.popleft() if values and not is_logging else real(*args)

    return drawn


@contextmanager
def replaying(draws: Sequence[tuple[str, Any]], modules: Sequence[ModuleType]) -> Iterator[None]:
    """Patches each source, also where `modules` imported it by name."""
    patched: list[tuple[dict[str, Any], str, Any]] = []
    for source in dict.fromkeys(source for source, _ in draws if source in SOURCES):
        module_name, _, name = source.partition(".")
        home = importlib.import_module(module_name)
        owner = home._inst if module_name == "random" else home
        real = getattr(home, name, None) or getattr(owner, name)
        fake = _replacement(deque(value for drawn, value in draws if drawn == source), real)
        for namespace in map(vars, (home, *modules)):
            for alias in [alias for alias, value in namespace.items() if value is real]:
                patched.append((namespace, alias, real))
                namespace[alias] = fake
        patched.append((vars(owner), name, real))
        vars(owner)[name] = fake
    for source in dict.fromkeys(source for source, _ in draws if source in CALENDAR_SOURCES):
        _replace_class_method(source, [value for drawn, value in draws if drawn == source])
    try:
        yield
    finally:
        for namespace, alias, real in patched:
            namespace[alias] = real


def _replace_class_method(source: str, values: list[Any]) -> None:
    module, owner, name = source.split(".")
    cls = getattr(importlib.import_module(module), owner)
    real = inspect.getattr_static(cls, name)

    # Reads with a time zone take their turns apart, since a path of the first edition drew none of them.
    aware = deque(value for value in values if getattr(value, "tzinfo", None))
    naive = deque(value for value in values if not getattr(value, "tzinfo", None))

    def drawn(receiver: type, *args: Any, **kwargs: Any) -> Any:
        zone = args[0] if args else kwargs.get("tz")
        waiting = naive if zone is None else aware
        if receiver is not cls or not waiting:
            return real(receiver, *args, **kwargs)
        return waiting.popleft() if zone is None else waiting.popleft().astimezone(zone)

    set_class_method(cls, name, drawn)


def set_class_method(cls: type, name: str, function: Callable[..., Any]) -> None:
    """Patches a method of a C class for good, which is safe since the process ends after the run.

    C classes refuse assignment, so this writes to the class's dict.
    """
    import ctypes

    gc.get_referents(vars(cls))[0][name] = classmethod(function)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))

"""Makes `random` and `time` give a real run the values that its path drew."""

from __future__ import annotations

import importlib
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
SOURCES = frozenset(
    {"random.random", "random.getrandbits", "random._randbelow"}
    | {f"time.{clock}{unit}" for clock in CLOCKS for unit in ("", "_ns")}
)


def _replacement(values: deque[Any], real: Callable[..., Any]) -> Callable[..., Any]:
    def drawn(*args: Any) -> Any:
        is_logging = sys._getframe(1).f_globals.get("__name__") == "logging"  # the VM skips log records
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
    try:
        yield
    finally:
        for namespace, alias, real in patched:
            namespace[alias] = real

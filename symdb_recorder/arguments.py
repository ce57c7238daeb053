"""Writes the arguments of a call that may be run again, so more exactly than a record's samples."""

from __future__ import annotations

import collections
import io
import types
from collections.abc import Callable, Sequence
from typing import Any

from symdb_recorder.values import Encoder, Limits, Node

ROOMY_LIMITS = Limits(depth=40, values=20_000, items=5_000, text=2**16)
_ITERATORS = tuple(map(type, (iter([0]), iter((0,)), iter(range(1)), iter("e"), iter("é"))))
_IMMUTABLE_MODULES = ("datetime", "decimal", "fractions", "pathlib", "uuid", "zoneinfo")


class Arguments(Encoder):
    def __init__(
        self, hidden: Sequence[str], is_nameable: Callable[[str], bool], limits: Limits, scope: dict[str, Any]
    ) -> None:
        """`scope` holds the globals of the function that is called."""
        super().__init__(hidden, is_nameable, limits)
        self._scope = scope

    def _without_named_secrets(self, text: str, name: str) -> str:
        """A call may fail on the very letters of its `token`, so only secret variables are masked."""
        return text

    def _reference(self, value: Any, depth: int) -> Node:
        reference = super()._reference(value, depth)
        node = self.objects[reference["id"]]
        if node.get("_") == "opaque" or type(value) is object:
            # A sentinel, a pattern or a lambda has no copy, but the next import makes its like.
            for name, held in list(self._scope.items()):
                if held is value:
                    return {"_": "global", "module": self._scope["__name__"], "name": name}
        if node.get("_") == "new" and node["class"]["module"] in _IMMUTABLE_MODULES:
            del self._seen[id(value)]  # Unknown inputs can express equal dates, but not one shared date.
        return reference

    def _global(self, value: Any) -> Node | None:
        if type(value) is types.BuiltinFunctionType and type(value.__self__) is types.ModuleType:
            return {"_": "global", "module": value.__self__.__name__, "name": value.__name__}
        return super()._global(value)

    def _object(self, value: Any, depth: int) -> Node:
        kind = type(value)
        if kind is collections.defaultdict:
            return self._made_by(kind, [value.default_factory, dict(value)], depth)
        if kind is collections.deque and value.maxlen is not None:
            return self._made_by(kind, [list(value), value.maxlen], depth)
        if kind is types.FunctionType:
            return {"_": "opaque", "type": value.__qualname__}
        if kind is slice:
            return self._made_by(kind, [value.start, value.stop, value.step], depth)
        if (kind is io.StringIO or kind is io.BytesIO) and not value.closed and value.tell() == 0:
            return self._made_by(kind, [value.getvalue()], depth)
        if any(kind is each for each in _ITERATORS):
            _, (items,), *position = value.__reduce__()
            left = items[(position or [0])[0] or 0 :]
            return self._made_by(iter, [self._first(left, self._limits.items)], depth)
        return super()._object(value, depth)

    def _made_by(self, maker: Any, args: Sequence[Any], depth: int) -> Node:
        return self._new(self.encode(maker), args, depth)

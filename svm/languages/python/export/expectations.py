"""Assertions that describe a real value. This runs in the concrete runner's process."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import enum
import itertools
import keyword
import math
import unicodedata
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from svm.languages.python.host.graph import GraphBuilder, global_name, plain_fields
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.outside_script import WORLD
from svm.languages.python.host.rendering import STAND_INS, Names, Renderer, dotted
from svm.languages.python.values.instances import Instance

_RESERVED = frozenset(
    {"pytest", "result", "caught", "monkeypatch", "sys", "os", "pathlib", "importlib", "l", "I", "O"}
    | {STAND_INS, WORLD}
)
_MAX_DEPTH = 5
_MAX_ITEMS = 12
_MAX_LITERAL = 1500


def is_spellable(module: str) -> bool:
    """Whether an `import` statement can name the module. The parser reads `µs` as another name."""
    are_names = all(part.isidentifier() and not keyword.iskeyword(part) for part in module.split("."))
    return are_names and unicodedata.is_normalized("NFKC", module)


def alias_of(module: str) -> str:
    """The name by which a test module knows the module under test."""
    name = module.rpartition(".")[2]
    is_free = is_spellable(name) and name not in _RESERVED
    return name if is_free and not hasattr(builtins, name) else "subject"


class ImportedNames(Names):
    """Refers to everything through its module, as a test that imports those modules does."""

    def __init__(self, loaded: Loaded, old_name: str | None = None) -> None:
        """`old_name` is that of the module whose values are described, if the test is for another version."""
        super().__init__(loaded)
        self._old_name = old_name
        self.alias = alias_of(loaded.module.__name__)
        self.scope: dict[str, Any] = {self.alias: loaded.module}
        self.modules: set[str] = set()

    def is_taken(self, name: str) -> bool:
        is_module = name == self.alias or self.loaded.world.module(name) is not None
        return is_module or name in _RESERVED or hasattr(builtins, name) or keyword.iskeyword(name)

    def refer(self, module_name: str, name: str) -> str:
        if module_name == "builtins" and name:
            return dotted(name)
        top = module_name.partition(".")[0]
        if module_name == self.loaded.module.__name__ or (
            module_name == self._old_name and name.partition(".")[0] in self.namespace
        ):
            module = self.alias
        elif not is_spellable(module_name) or (
            top == self.alias and self.loaded.world.module(top) is not self.loaded.module
        ):
            module = f"{self.refer('importlib', 'import_module')}({module_name!r})"
        else:
            module = dotted(module_name)
            self.loaded.world.import_module(module_name)
            self.modules.add(module_name)
            self.scope[top] = self.loaded.world.module(top)
        return f"{module}.{dotted(name)}" if name else module


class _Constructing(GraphBuilder):
    """Writes a dataclass as a call. `literal` checks that the call really gives an equal object."""

    def _object(self, value: Any) -> Any:
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {
                field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init
            }
            value = Instance(type(value), (), fields)
        return super()._object(value)


def literal(value: Any, names: ImportedNames) -> str | None:
    """An expression that equals the value, if there is a short one."""
    with suppress(Exception):
        builder = _Constructing()
        node = builder.encode(value)
        renderer = Renderer(builder.objects, [], names)
        text = renderer.expression(node)
        if (
            not renderer.statements
            and len(text) <= _MAX_LITERAL
            and (value == eval(text, dict(names.scope))) is True
        ):
            return text
    return None


def expectations(
    subject: str, value: Any, names: ImportedNames, known: dict[int, tuple[str, Any]], depth: int = 0
) -> Iterator[str]:
    """Conditions on `subject`, which has this value. `known` names the objects that were described before."""
    if value is None or type(value) is bool:
        yield f"{subject} is {value}"
    elif type(value) is float and math.isnan(value):
        yield f"{names.refer('math', 'isnan')}({subject})"
    elif id(value) in known:
        yield f"{subject} is {known[id(value)][0]}"
    elif (text := literal(value, names)) is not None:
        is_named = isinstance(value, enum.Enum | type) or global_name(value) is not None
        yield f"{subject} {'is' if is_named else '=='} {text}"
    else:
        known[id(value)] = subject, value
        yield _type_test(subject, value, names)
        if depth < _MAX_DEPTH:
            for part, held in _parts(subject, value, names):
                yield from expectations(part, held, names, known, depth + 1)


def _type_test(subject: str, value: Any, names: ImportedNames) -> str:
    cls = literal(type(value), names)
    return f"type({subject}) is {cls}" if cls else f"type({subject}).__name__ == {type(value).__name__!r}"


def _parts(subject: str, value: Any, names: ImportedNames) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple | deque | dict | set | frozenset | str | bytes):
        yield f"len({subject})", len(value)
    if type(value) is int:
        yield f"{subject}.bit_length()", value.bit_length()
    elif isinstance(value, list | tuple | deque):
        yield from (
            (f"{subject}[{index}]", item) for index, item in enumerate(itertools.islice(value, _MAX_ITEMS))
        )
    elif isinstance(value, dict):
        for key, item in itertools.islice(value.items(), _MAX_ITEMS):
            if (text := literal(key, names)) is not None:
                yield f"{subject}[{text}]", item
    elif isinstance(value, Iterator) and subject == "result":
        with suppress(Exception):
            items = list(itertools.islice(value, _MAX_ITEMS))
            if literal(items, names) is not None:
                yield f"list({names.refer('itertools', 'islice')}({subject}, {_MAX_ITEMS}))", items
    else:
        fields = itertools.islice((plain_fields(value) or {}).items(), 2 * _MAX_ITEMS)
        yield from (
            (f"{subject}.{name}", item)
            for name, item in fields
            if name.isidentifier() and not name.startswith("__")
        )


def names_in(lines: list[str]) -> set[str]:
    """Each dotted name that the statements read, with all its prefixes."""
    nodes = ast.walk(ast.parse("\n".join(lines)))
    return {ast.unparse(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute)}

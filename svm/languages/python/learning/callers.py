"""Types from the arguments that the project's own code passes, as far as its text shows them."""

from __future__ import annotations

import ast
import functools
import inspect
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType

from svm.errors import InputError
from svm.languages.python.host.discovery import source_files
from svm.languages.python.host.files import read_source
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.module_table import World
from svm.languages.python.learning.sketches import NONE, Seen, Sketch, Sketcher, annotation, any_of, is_opaque

_MOST_FILES = 3_000
_MOST_FILES_PARSED = 30
_CONVERSIONS = {
    "int": "int",
    "len": "int",
    "float": "float",
    "str": "str",
    "repr": "str",
    "input": "str",
    "bool": "bool",
}
_OF_BUILT_IN_TYPES = frozenset(name for cls in (str, list, dict, set, int) for name in dir(cls))


def from_callers(loaded: Loaded, function: FunctionType, parameter: str, sketcher: Sketcher) -> Sketch | None:
    owner, _, name = function.__qualname__.rpartition(".")
    name = owner.rpartition(".")[2] if name in ("__init__", "__new__") else name
    if owner and name in _OF_BUILT_IN_TYPES:
        return None  # Most calls of that name are of something else.
    names = list(inspect.signature(function, follow_wrapped=False).parameters)
    names = names[1:] if owner and names[0] in ("self", "cls") else names
    literals, others = [], []
    for call, caller, module in _calls(loaded, function, name):
        fixed = itertools.takewhile(lambda node: not isinstance(node, ast.Starred), call.args)
        given = dict(zip(names, fixed, strict=False)) | {each.arg or "": each.value for each in call.keywords}
        if parameter in given:
            node = _assigned(given[parameter], caller)
            try:
                literals.append(Seen.of(ast.literal_eval(node)))
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                others += _evident_type(node, module)
    found = [*([sketcher.sketch(literals)] if literals else []), *others]
    return None if is_opaque(any_of(found or [NONE])) else any_of(found)


def _calls(
    loaded: Loaded, function: FunctionType, name: str
) -> Iterator[tuple[ast.Call, ast.AST, str | None]]:
    """Each call of that name, with the definition that it is in, and its module if that is imported."""
    world, home = loaded.world, function.__module__.rpartition(".")[2]
    modules = {getattr(module, "__file__", None): title for title, module in world.modules.items()}
    pattern = re.compile(rf"(?<!def )\b{re.escape(name)}\(")
    holders = [root for root in world.roots if loaded.file.startswith(root)]
    texts = (
        project_texts(world, min(holders, key=len)) if holders else {loaded.file: world.text_of(loaded.file)}
    )
    mentions = (
        (file, text)
        for file, text in texts.items()
        if (file == function.__code__.co_filename or home in text or loaded.package in text)
        and pattern.search(text)
    )
    for file, text in itertools.islice(mentions, _MOST_FILES_PARSED):
        for call, caller in _calls_by_name(text).get(name, ()):
            yield call, caller, modules.get(file, function.__module__ if file == loaded.file else None)


@functools.lru_cache(maxsize=2)
def project_texts(world: World, root: str) -> dict[str, str]:
    """A world lasts until one of its files changes, and so do these."""
    texts = {}
    for file in itertools.islice(source_files(root), _MOST_FILES):
        with suppress(InputError):
            texts[file] = read_source(file)
    return texts


@functools.lru_cache(maxsize=256)
def _calls_by_name(text: str) -> dict[str, list[tuple[ast.Call, ast.AST]]]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    found: dict[str, list[tuple[ast.Call, ast.AST]]] = {}
    pending: list[tuple[ast.AST, ast.AST]] = [(tree, tree)]
    for node, caller in pending:
        if isinstance(node, ast.With) and "raises" in ast.unparse(node.items[0].context_expr).lower():
            continue  # A test passes what is wrong on purpose there.
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
            found.setdefault(name, []).append((node, caller))
        inner = node if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else caller
        pending += [(child, inner) for child in ast.iter_child_nodes(node)]
    return found


def _assigned(node: ast.expr, caller: ast.AST) -> ast.AST:
    """For a name that the caller binds once: its parameter, or what it is assigned."""
    if not isinstance(node, ast.Name):
        return node
    bound: list[ast.AST] = []
    for each in ast.walk(caller):
        match each:
            case ast.arg(node.id):
                bound.append(each)
            case ast.Assign([ast.Name(node.id)], value):
                bound.append(value)
    return bound[0] if len(bound) == 1 else node


def _evident_type(node: ast.AST, module: str | None) -> list[Sketch]:
    match node:
        case ast.JoinedStr():
            return ["str"]
        case ast.Call(ast.Name(name)) if name in _CONVERSIONS:
            return [_CONVERSIONS[name]]
        case ast.Call(ast.Name(name)) if name[0].isupper() and module:
            return [annotation(name, module)]
        case ast.arg(_, hint) if hint is not None and module:
            return [annotation(ast.unparse(hint), module)]
    return []

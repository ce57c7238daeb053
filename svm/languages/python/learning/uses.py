"""Gathers what a function's body does with each value. It reads the text in order, and runs nothing."""

from __future__ import annotations

import ast
import builtins
import inspect
import re
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from attrs import Factory, define

from svm.languages.python.host.definitions import find_definition, parameter_names
from svm.languages.python.host.files import is_library
from svm.languages.python.learning.sketches import Sketch, annotation, of_class

_DEEPEST_CALL = 3
_PLAIN = (bool, int, float, str, bytes)
_ITERATING = frozenset(
    {"all", "any", "frozenset", "iter", "list", "max", "min", "reversed", "set", "sorted", "sum", "tuple"}
)
_ARGUMENT_TYPES = {
    "range": "int",
    "chr": "int",
    "hex": "int",
    "bin": "int",
    "ord": "str",
    "open": "str",
    "int": "str",
}
_RESULT_TYPES = {"len": "int", "int": "int", "ord": "int", "float": "float", "str": "str", "chr": "str"}
_TYPES_BY_MODULE = {
    "math": "float",
    "base64": "bytes",
    "binascii": "bytes",
    "_hashlib": "bytes",
    **dict.fromkeys(("posixpath", "genericpath", "posix", "pathlib", "re", "shlex", "textwrap"), "str"),
    **dict.fromkeys(("urllib.parse", "unicodedata", "html", "json.loads", "fnmatch"), "str"),
}
"""What the first arguments of the functions of a standard module mostly are."""
_TAKING_TEXT = frozenset(
    {"startswith", "endswith", "split", "rsplit", "replace", "strip", "lstrip", "rstrip", "find", "partition"}
    | {"match", "fullmatch", "search", "findall", "finditer", "sub", "strptime", "fromisoformat"}
)
_NAME_OF_TEXT = re.compile(
    r"(?:^|_)(?:\w*name|text|string|title|label|message|msg|email|password|token|url|path|slug|prefix|suffix)$"
)


@define(eq=False)
class Use:
    """What is done with one value."""

    stated: list[Sketch] = Factory(list)
    """Types that the code names for it, as with `isinstance`."""
    implied: list[Sketch] = Factory(list)
    """Types that would fit something that is done with it."""
    peers: list[Use] = Factory(list)
    """Values that it is compared or combined with, or replaced by."""
    attributes: dict[str, Use] = Factory(dict)
    keys: dict[str, Use] = Factory(dict)
    optional_keys: set[str] = Factory(set)
    item: Use | None = None
    """What iterating or indexing it gives."""
    index: Use | None = None
    result: Use | None = None
    """What calling it gives."""
    parts: Sequence[Use] = ()
    """What it is unpacked into."""
    is_sized: bool = False
    is_number: bool = False

    def items(self) -> Use:
        self.item = self.item or Use()
        return self.item

    def indexed_by(self, index: Use) -> Use:
        self.index = self.index or Use()
        _pair(self.index, index)
        return self.items()


def _pair(one: Use, other: Use) -> None:
    one.peers.append(other)
    other.peers.append(one)


def uses_of(function: FunctionType, owner: type | None, text_of: Callable[[str], str]) -> dict[str, Use]:
    """By parameter. What a constructor stores in its object is followed into the class's other methods."""
    reader = _Reader(function, text_of, owner, depth=0)
    uses = reader.read({})
    for name in filter(_NAME_OF_TEXT.search, uses):
        uses[name].implied.append("str")
    if owner is not None and function.__name__ == "__init__" and uses:
        methods = (getattr(each, "fget", each) for each in vars(owner).values())
        for method in methods:
            if isinstance(method, FunctionType) and method is not function:
                _Reader(method, text_of, owner, depth=_DEEPEST_CALL).read({}, [next(iter(uses.values()))])
    return uses


class _Reader:
    def __init__(
        self, function: FunctionType, text_of: Callable[[str], str], owner: type | None, depth: int
    ) -> None:
        self._function, self._text_of, self._owner, self._depth = function, text_of, owner, depth
        self._names: dict[str, Use] = {}
        self._is_conditional = False

    def read(self, by_name: dict[str, Use], by_position: Sequence[Use] = ()) -> dict[str, Use]:
        definition = find_definition(self._function, self._text_of)
        if definition is None:
            return {}
        node = definition.node
        positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        given = dict(zip(positional, by_position, strict=False)) | by_name
        parameters = {name: given.get(name) or Use() for name in parameter_names(node.args)}
        for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            if each.annotation is not None and ast.unparse(each.annotation) not in ("Any", "object"):
                parameters[each.arg].stated.append(
                    annotation(ast.unparse(each.annotation), self._function.__module__)
                )
        self._names = dict(parameters)
        for part in node.body if isinstance(node.body, list) else [node.body]:
            self._visit(part)
        return parameters

    def _visit(self, node: ast.AST) -> None:
        match node:
            case ast.expr():
                self._use(node)
            case ast.Assign(targets, value):
                use = self._use(value)
                for target in targets:
                    self._bind(target, use)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._bind(target, self._use(value))
            case ast.AugAssign(target, sign, value):
                self._use(ast.BinOp(target, sign, value))
            case ast.For(target, source) | ast.AsyncFor(target, source) | ast.comprehension(target, source):
                self._bind(target, self._use(source).items(), is_fresh=True)
                for part in (
                    *getattr(node, "body", ()),
                    *getattr(node, "orelse", ()),
                    *getattr(node, "ifs", ()),
                ):
                    self._visit(part)
            case _:
                outer = self._is_conditional
                self._is_conditional = outer or isinstance(node, ast.If)
                for child in ast.iter_child_nodes(node):
                    self._visit(child)
                self._is_conditional = outer

    def _bind(self, target: ast.expr, use: Use, is_fresh: bool = False) -> None:
        match target:
            case ast.Name(name) if self._is_conditional and name in self._names and not is_fresh:
                _pair(self._names[name], use)  # What follows may still see the old value.
            case ast.Name(name):
                self._names[name] = use
            case ast.Tuple(parts) | ast.List(parts):
                if len(use.parts) != len(parts):
                    use.parts = [Use() for _ in parts]
                for part, inner in zip(parts, use.parts, strict=True):
                    self._bind(part, inner, is_fresh)
            case ast.Attribute(holder, name):
                _pair(self._use(holder).attributes.setdefault(name, use), use)
            case _:
                _pair(self._use(target), use)

    def _use(self, node: ast.expr) -> Use:
        match node:
            case ast.Name(name) if name in self._names:
                return self._names[name]
            case ast.Constant(value):
                return _of_value(value)
            case ast.Name():
                return _of_value(self._global(node))
            case ast.Attribute(holder, name):
                return self._use(holder).attributes.setdefault(name, Use())
            case ast.Subscript(holder, index):
                return self._subscript(self._use(holder), index)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, sign, right):
                return _combined(self._use(left), sign, self._use(right))
            case ast.UnaryOp(ast.USub() | ast.Invert(), operand):
                return _combined(self._use(operand), ast.Sub(), Use())
            case ast.Compare(first, signs, others):
                for left, comparison, right in zip((first, *others), signs, others, strict=False):
                    self._compare(left, comparison, self._use(right))
                return Use(implied=["bool"])
            case ast.BoolOp(_, [first, *others]) if isinstance(first, ast.Name):
                use = self._use(first)
                use.peers += [each for each in map(self._use, others) if each.implied != ["bool"]]
                return use
        return self._compound(node)

    def _compound(self, node: ast.expr) -> Use:
        for generator in getattr(node, "generators", ()):
            self._visit(generator)
        parts = [self._use(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        if isinstance(node, ast.List | ast.Tuple | ast.Set | ast.ListComp | ast.SetComp | ast.GeneratorExp):
            return Use(item=parts[0] if parts else Use(), parts=parts if isinstance(node, ast.Tuple) else ())
        if isinstance(node, ast.Dict):
            return Use(implied=["dict"], index=parts[0] if parts else None)
        if isinstance(node, ast.Starred):
            parts[0].items()
        return Use(implied=["str"]) if isinstance(node, ast.JoinedStr) else Use()

    def _subscript(self, holder: Use, index: ast.expr) -> Use:
        if isinstance(index, ast.Slice):
            for bound in filter(None, (index.lower, index.upper, index.step)):
                self._use(bound).implied.append("int")
            holder.indexed_by(Use(implied=["int"]))
            return holder
        if isinstance(index, ast.Constant) and isinstance(index.value, str):
            return holder.keys.setdefault(index.value, Use())
        return holder.indexed_by(self._use(index))

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: Use) -> None:
        use = self._use(left)
        if not isinstance(sign, ast.In | ast.NotIn):
            _pair(use, right)
        elif "str" in right.implied and right.item is None:
            use.implied.append("str")
        elif isinstance(left, ast.Constant) and isinstance(left.value, str):
            right.is_sized = True
            right.optional_keys.add(left.value)
        else:
            _pair(use, right.index or right.items())

    def _global(self, node: ast.expr) -> Any:
        """What a dotted name outside the function stands for, or `None`."""
        if isinstance(node, ast.Name) and node.id not in self._names:
            return self._function.__globals__.get(node.id, vars(builtins).get(node.id))
        if isinstance(node, ast.Attribute):
            is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            holder = self._owner if is_own else self._global(node.value)
            if inspect.ismodule(holder) or type(holder) is type:
                return inspect.getattr_static(holder, node.attr, None)
        return None

    def _call(self, node: ast.Call) -> Use:
        args = [self._use(each) for each in node.args]
        named = {each.arg or "": self._use(each.value) for each in node.keywords}
        called = self._global(node.func)
        name = (
            getattr(called, "__name__", None)
            if callable(called) and type(called).__module__ == "builtins"
            else None
        )
        if name is not None and vars(builtins).get(name) is called:
            return self._built_in(name, node, args)
        if (
            type(called) is FunctionType
            and not is_library(called.__code__.co_filename)
            and "<" not in called.__code__.co_filename
        ):
            if self._depth < _DEEPEST_CALL:
                has_receiver = isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) == "self"
                receiver = [self._use(ast.Name("self"))] if has_receiver else []
                _Reader(called, self._text_of, self._owner, self._depth + 1).read(named, [*receiver, *args])
            return Use()
        if name is not None:
            module = str(getattr(called, "__module__", "")).removesuffix("._local")
            usual = _TYPES_BY_MODULE.get(module) or _TYPES_BY_MODULE.get(f"{module}.{name}")
            for use in args[:2] if usual else ():
                use.implied.append(str(usual))
            if usual:
                return Use()
        use = self._use(node.func)
        use.result = use.result or Use()
        if isinstance(node.func, ast.Attribute):
            return _method(self._use(node.func.value), node.func.attr, node.args, args) or use.result
        return use.result

    def _built_in(self, name: str, node: ast.Call, args: list[Use]) -> Use:
        first = args[0] if args else Use()
        for use in args if name == "range" else args[: name in _ARGUMENT_TYPES]:
            use.implied.append(_ARGUMENT_TYPES[name])
        first.is_sized |= name == "len"
        first.is_number |= name in ("abs", "round", "divmod", "pow", "float")
        match name, args:
            case "isinstance", [_, _]:
                named = getattr(node.args[1], "elts", [node.args[1]])
                first.stated += [of_class(cls) for cls in map(self._global, named) if isinstance(cls, type)]
            case "range", _:
                return Use(item=Use(implied=["int"]))
            case "enumerate", _:
                return Use(item=Use(parts=[Use(implied=["int"]), first.items()]))
            case "zip", _:
                return Use(item=Use(parts=[each.items() for each in args]))
            case "map" | "filter", [_, source]:
                source.items()
            case "min" | "max", [_, second, *_]:
                _pair(first, second)
                return first
            case _ if name in _ITERATING:
                first.items().is_number |= name == "sum"
                return first.items() if name in ("min", "max", "sum") else Use(item=first.items())
        return Use(implied=[_RESULT_TYPES[name]] if name in _RESULT_TYPES else [])


def _of_value(value: Any) -> Use:
    kind = type(value)
    if kind in (list, tuple, set, frozenset) and value:
        return Use(item=_of_value(next(iter(value))))
    if kind is dict and value:
        return Use(implied=["dict"], index=_of_value(next(iter(value))))
    return Use(implied=[kind.__name__] if kind in _PLAIN else [])


def _combined(left: Use, sign: ast.operator, right: Use) -> Use:
    if isinstance(sign, ast.Mod) and "str" in left.implied:
        return left
    if isinstance(sign, ast.Mult) and ("str" in left.implied or left.item):
        right.implied.append("int")
        return left
    if not isinstance(sign, ast.Add):
        left.is_number = right.is_number = True
    _pair(left, right)
    return left if left.implied or not right.implied else right


def _method(holder: Use, name: str, nodes: list[ast.expr], args: list[Use]) -> Use | None:
    """Notes what a call of a common method shows. Gives its result, if that is a part of the holder."""
    match name, nodes:
        case "get" | "pop" | "setdefault", [ast.Constant(str(key)), *rest]:
            if rest or name != "pop":
                holder.optional_keys.add(key)
            value = holder.keys.setdefault(key, Use())
            value.peers += args[1:]
            return value
        case "get" | "setdefault", [_, *_]:
            holder.items().peers += args[1:]
            return holder.indexed_by(args[0])
        case "items" | "keys" | "values", []:
            value = holder.indexed_by(Use())
            index = holder.index or Use()
            return Use(item={"items": Use(parts=[index, value]), "keys": index, "values": value}[name])
        case "append" | "add" | "remove" | "index" | "count", [_]:
            _pair(holder.items(), args[0])
        case "join", [_] if "str" in holder.implied:
            args[0].items().implied.append("str")
            return holder
        case _ if name in _TAKING_TEXT:
            for use in args[: 1 + (name in ("replace", "sub"))]:
                use.implied.append("str")
    return None

"""Types and values as Solidity source, for a file that imports what it names."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from svm.languages.solidity.runtime.hashing import digest_of
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.declarations import Declarations
from svm.languages.solidity.staging.script import CannotStage
from svm.languages.solidity.syntax import nodes as n

_MENTION = re.compile("\0([^\0]*)\0([^\0]*)\0")
"""It holds a file and a name in it, until the file that mentions them has its imports. No path has a NUL."""
_LEAST_ADDRESS_LIKE = 16**38
"""solc takes a hexadecimal number of 39 to 41 digits for an address, which has to have its checksum."""
_LARGEST_DECIMAL = 10**24


def with_imports(text: str, path_of: Callable[[str], str], taken: Iterable[str] = ()) -> tuple[str, str]:
    """The import lines for what a text mentions, and the text with plain names."""
    names: dict[tuple[str, str], str] = {}
    for file, name in dict.fromkeys(_MENTION.findall(text)):
        alias = name
        while alias in (*names.values(), *taken):
            alias += "_"
        names[file, name] = alias
    by_path: dict[str, list[str]] = {}
    for (file, name), alias in names.items():
        by_path.setdefault(path_of(file), []).append(name if alias == name else f"{name} as {alias}")
    lines = [
        f"import {{{', '.join(each)}}} from {quoted(os.fsencode(at))};\n" for at, each in by_path.items()
    ]
    return "".join(lines), _MENTION.sub(lambda found: names[found[1], found[2]], text)


def quoted(data: bytes) -> str:
    characters = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}" for byte in data)
    return f'"{"".join(characters)}"'


def comment(text: str) -> str:
    """A line break or a bidirectional control in a program's text must not leave the comment."""
    return "// " + "".join(each if " " <= each <= "~" else ascii(each)[1:-1] for each in text)


def hexadecimal(data: bytes) -> str:
    return f'hex"{data.hex()}"' if data else '""'


def address(number: int) -> str:
    if number < _LEAST_ADDRESS_LIKE:
        return f"address({number:#x})"
    digits = f"{number:040x}"
    marks = f"{digest_of('keccak256', digits.encode()):064x}"
    return "0x" + "".join(d.upper() if mark >= "8" else d for d, mark in zip(digits, marks, strict=False))


def word(number: int) -> str:
    return f"bytes32(uint256({number}))" if number < _LARGEST_DECIMAL else f"{number:#066x}"


class Speller:
    """A type's syntax goes along with it, since only that tells `address payable` from `address`."""

    def __init__(self, project: Declarations, variables: int = 0) -> None:
        self._project = project
        self.statements: list[str] = []
        """What must run before the values so far: an array has no literal unless its length is fixed."""
        self.variables = variables
        """How many have been declared, here and before."""

    def name(self, declaration: n.Contract | n.Struct | n.Enum | n.ValueType | n.Function) -> str:
        project = self._project
        scope = project.scope_of[declaration]
        if scope.contract is not None:
            return f"{self.name(scope.contract)}.{declaration.name}"
        # Through the user's own file, solc resolves a dependency's path just as it does for that file.
        unit = project.main if declaration in project.members(project.main, declaration.name) else scope.unit
        return f"\0{os.path.abspath(unit.span.file)}\0{declaration.name}\0"

    def type(self, type_: t.Type, syntax: n.Node | None = None) -> str:
        match type_:
            case t.Address(_, None):
                return "address payable" if _is_payable(syntax) else "address"
            case (
                t.Address(_, n.Contract() as named) | t.Enum(_, named) | t.Struct(named) | t.UserValue(named)
            ):
                return self.name(named)
            case t.Array(element, length) if not isinstance(type_, t.Bytes):
                return f"{self.type(element, _element(syntax))}[{'' if length is None else length}]"
            case t.Function() | t.Mapping():
                raise CannotStage(f"a `{type_}` has no literal")
        return str(type_)

    def instance(self, contract: n.Contract, place: str) -> str:
        members = (each for base in self._project.lineage(contract) for each in base.members)
        takes_ether = any(
            isinstance(each, n.Function)
            and each.kind in ("receive", "fallback")
            and "payable" in each.attributes
            for each in members
        )
        return f"{self.name(contract)}({f'payable({place})' if takes_ether else place})"

    def value(
        self, type_: t.Type, tagged: dict[str, Any], syntax: n.Node | None = None, is_typed: bool = False
    ) -> str:
        """With `is_typed`, the text has just that type even where nothing expects one."""
        match type_:
            case t.Bytes(is_string=is_string):
                return _text(bytes.fromhex(tagged["hex"]), is_string, is_typed)
            case t.Array():
                return self._array(type_, tagged["items"], syntax)
            case t.Struct(declaration, members):
                parts = (
                    f"{each.name}: {self.value(members[each.name], tagged['members'][each.name], each.type)}"
                    for each in declaration.members
                )
                return f"{self.type(type_)}({{{', '.join(parts)}}})"
            case t.UserValue(_, underlying):
                return f"{self.type(type_)}.wrap({self.value(underlying, tagged)})"
            case t.Bool():
                return "true" if tagged["value"] else "false"
            case t.Word():
                return self._word(type_, int(tagged["value"]), syntax, is_typed)
        raise CannotStage(f"a `{type_}` has no literal")

    def _word(self, type_: t.Word, number: int, syntax: n.Node | None, is_typed: bool) -> str:
        match type_:
            case t.Address(_, None):
                return f"payable({address(number)})" if _is_payable(syntax) else address(number)
            case t.Address(_, n.Contract() as contract):
                return self.instance(contract, address(number))
            case t.Enum(_, declaration):
                return f"{self.type(type_)}.{declaration.members[number]}"
            case t.FixedBytes(bits):
                return f"{type_}({hexadecimal(number.to_bytes(bits // 8))})"
        if abs(number) > _LARGEST_DECIMAL and number in (type_.low, type_.high):
            return f"type({type_}).{'max' if number == type_.high else 'min'}"
        return f"{type_}({number})" if is_typed else str(number)

    def _array(self, type_: t.Array, items: list[dict[str, Any]], syntax: n.Node | None) -> str:
        if type_.length is not None:
            return f"[{', '.join(self.value(type_.element, each, _element(syntax), True) for each in items)}]"
        spelled = self.type(type_, syntax)
        # A new array starts as zeros.
        values = {
            index: self.value(type_.element, item, _element(syntax))
            for index, item in enumerate(items)
            if item.get("value") not in ("0", False)
        }
        if not values:
            return f"new {spelled}({len(items)})"
        self.variables += 1
        name = f"array{self.variables}"
        self.statements.append(f"{spelled} memory {name} = new {spelled}({len(items)});")
        self.statements += [f"{name}[{index}] = {value};" for index, value in values.items()]
        return name


def _is_payable(syntax: n.Node | None) -> bool:
    return isinstance(syntax, n.Identifier) and syntax.name == "payable"


def _element(syntax: n.Node | None) -> n.Node | None:
    return syntax.base if isinstance(syntax, n.Index) else None


def _text(data: bytes, is_string: bool, is_typed: bool) -> str:
    if not is_string:
        return f"bytes({hexadecimal(data)})" if is_typed else hexadecimal(data)
    if not data.isascii():
        return f"string(bytes({hexadecimal(data)}))"
    return f"string({quoted(data)})" if is_typed else quoted(data)

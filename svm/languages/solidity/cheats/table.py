"""Cheatcodes by their signatures."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeAlias

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime.accounts import Code
from svm.languages.solidity.runtime.byte_strings import concrete, literal
from svm.languages.solidity.runtime.contents import Content
from svm.languages.solidity.runtime.reverts import Reverted
from svm.languages.solidity.semantics import types as t
from svm.machine.signals import Throw
from svm.machine.svm import SVM
from svm.terms.term import Value

VM = 0x7109709ECFA91A80626FF3989D68F67F5B1DD12D
HALMOS_VM = 0xF3993A62377BCD56AE39D773740A5390411E8BC9
CONSOLE = 0x000000000000000000636F6E736F6C652E6C6F67


class Host(NamedTuple):
    """The tool that answers."""

    is_halmos: bool
    code_named: Callable[[str], Code | None]


class Use(NamedTuple):
    """One call of a cheatcode."""

    svm: SVM
    host: Host
    name: str
    types: tuple[t.Type, ...]
    returns: tuple[t.Type, ...]


Action: TypeAlias = Callable[..., Value]
"""Takes a `Use` and the arguments. It gives nothing, one value, or a tuple of them."""


class Cheat(NamedTuple):
    name: str
    parameters: tuple[t.Type, ...]
    returns: tuple[t.Type, ...]
    action: Action


CHEATS: dict[str, Cheat] = {}
"""By signature."""


def cheat(*declarations: str) -> Callable[[Action], Action]:
    """Each declaration is a signature, then any result types: `addr(uint256) address`."""

    def register(action: Action) -> Action:
        for declaration in declarations:
            signature, _, results = declaration.partition(" ")
            name, parameters = signature.removesuffix(")").split("(")
            CHEATS[signature] = Cheat(name, _types(parameters), _types(results), action)
        return action

    return register


def _types(text: str) -> tuple[t.Type, ...]:
    names = filter(None, text.split(","))
    return tuple(
        t.Array(t.ELEMENTARY[name[:-2]]) if name.endswith("[]") else t.ELEMENTARY[name] for name in names
    )


def refuse(use: Use, reason: str) -> NoReturn:
    """When a cheatcode is misused, forge reverts and halmos gives up."""
    if use.host.is_halmos:
        raise Unsupported(f"`{use.name}` is misused: {reason}")
    raise Throw(Reverted("Error", (t.STRING,), (literal(f"vm.{use.name}: {reason}".encode()),)))


def known_text(use: Use, text: Content) -> str:
    data = concrete(text)
    if data is None:
        raise Unsupported(f"`{use.name}` needs a name that is known")
    return data.decode(errors="replace")


def code_named(use: Use, name: str) -> Code:
    code = use.host.code_named(name)
    if code is None:
        raise Unsupported(f"`{use.name}` names `{name}`, which is not one contract that this file imports")
    return code

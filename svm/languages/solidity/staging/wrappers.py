"""A contract that calls a function which no message can: an internal one, a library's or a free one."""

from __future__ import annotations

from attrs import evolve

from svm.languages.solidity.runtime import hashing
from svm.languages.solidity.runtime.packets import Packet
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.staging.given import Given
from svm.languages.solidity.staging.script import CannotStage, Staged
from svm.languages.solidity.staging.spelling import Speller
from svm.languages.solidity.story import Step, data_under
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.witness import ARGUMENTS
from svm.machine.state import ExecutionState
from svm.terms.model import Model


def is_needed(subject: Staged) -> bool:
    contract = subject.code.contract
    return (
        contract is None or contract.kind != "contract" or contract.is_abstract or not subject.node.is_entry
    )


def call_of(subject: Staged, target: Step, state: ExecutionState, model: Model, given: Given) -> Step:
    """The target's step, as a call of its wrapper."""
    contract, node = subject.code.contract, subject.node
    types = subject.code.project.function_type(node).parameters
    if contract is not None and contract.is_abstract:
        raise CannotStage(f"{contract.name} is abstract")
    if "private" in node.attributes:
        raise CannotStage("no other contract can call a private function")
    if any(t.location_of(each) == t.STORAGE for each in types):
        raise CannotStage("it takes a storage pointer")
    if "msg.sig" in given.environment:
        raise CannotStage("it depends on the function through which it is called")
    name = f"call_{node.name}"
    signature = f"{name}({','.join(map(t.abi_name, types))})"
    values = tuple(value for _, _, value in state.memory.get(ARGUMENTS))
    data = data_under(Packet(types, values, hashing.selector(signature)), model)
    return evolve(target, function=name, signature=signature, data=data)


def source_of(subject: Staged, name: str) -> str:
    """It only mentions what it has to import."""
    contract, node, speller = subject.code.contract, subject.node, Speller(subject.code.project)
    parameters, arguments = _parameters(subject, node, speller)
    if contract is None or contract.kind == "library":
        head, callee = [f"contract {name} {{"], speller.name(node)
    else:
        base, callee = speller.name(contract), node.name
        own, passed = _parameters(subject, subject.code.project.constructor_of(contract), speller)
        head = [f"contract {name} is {base} {{"]
        head += [f"    constructor({own}) {base}({passed}) {{}}", ""] if own else []
    function = [
        f"function call_{node.name}({parameters}) external payable {{",
        f"    {callee}({arguments});",
        "}",
    ]
    return "\n".join([*head, *(f"    {line}" for line in function), "}\n"])


def _parameters(subject: Staged, node: n.Function, speller: Speller) -> tuple[str, str]:
    """A list of parameters like the function's, and the arguments that pass them on."""
    types = subject.code.project.function_type(node).parameters
    names = [f"argument{position}" for position in range(len(types))]
    declared = (
        " ".join(filter(None, (speller.type(type_, parameter.type), t.location_of(type_), name)))
        for type_, parameter, name in zip(types, node.parameters, names, strict=True)
    )
    return ", ".join(declared), ", ".join(names)

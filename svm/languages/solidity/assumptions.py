"""What `verified` takes for granted, in words."""

from __future__ import annotations

from svm.languages.solidity.harness import shareable, takes_no_ether
from svm.languages.solidity.lowering.linker import Linker
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.semantics.project import Scope
from svm.languages.solidity.starts.any_storage import AnyStorage
from svm.languages.solidity.starts.start import Start
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.testing import Test
from svm.options import Options

_OF_THE_WORLD = (
    "no call comes from address 0, and an unknown address is no precompiled contract",
    "hashes are equal exactly when the bytes are, and no hash or new address starts with 64 zero bits",
    "assembly names no entry of a mapping by a constant slot",
    "the bits of a variable's slot that hold no value are zero",
    "the gas of `transfer` and `send` is too little to call back",
    "no function that can write is called statically from outside",
)


def assumptions_of(
    code: Linker, node: n.Function, scope: Scope, start: Start, test: Test | None, options: Options
) -> list[str]:
    notes = start.assumptions()
    if isinstance(start, AnyStorage):
        notes[0] += "; no ether is sent" if takes_no_ether(node, scope) else "; any ether may be sent"
        if start.rules.follows_calls:
            notes.append("while it runs, ether reaches the contract only through its own functions")
    elif test:
        notes.append(test.meaning())
    notes += [
        "lengths, block numbers and timestamps are below 2**64",
        "storage past the end of an array is zero",
    ]
    if start.rules.follows_calls:
        notes += _OF_THE_WORLD
    if shareable(code.project, node, options):
        notes.append("an argument may be a state variable, an argument or a part of one; no parts are shared")
    elif any(isinstance(type_, t.Reference) for type_ in code.project.function_type(node).parameters):
        notes.append("arguments share no objects")
    compiler = code.project.compiler
    order = "with" if compiler.via_ir else "without"
    notes.append(f"gas and the EVM's stack limit are ignored; operands are evaluated as {order} via-IR")
    if not compiler.fits_all:
        notes.append("no compiler fits all the pragmas, so those of imported files are ignored")
    if not compiler.checks_arithmetic:
        notes.append("arithmetic wraps, since the compiler is older than 0.8")
    return [*notes, *options.assume]

"""The stack instructions of a Micro-SVM program, named as its files name them."""

from __future__ import annotations

from attrs import frozen

from svm.languages.spec.model.literals import Literal
from svm.languages.spec.model.types import ValueType


@frozen
class Instruction:
    pass


@frozen
class Noop(Instruction):
    comment: str | None = None


@frozen
class ControlPoint(Instruction):
    control_id: Literal


@frozen
class PushPrimitive(Instruction):
    value: Literal
    type: ValueType


@frozen
class PushSymbolic(Instruction):
    type: ValueType


@frozen
class Pop(Instruction):
    pass


@frozen
class Copy(Instruction):
    copies: int = 1
    position: int = 0


@frozen
class VariableRead(Instruction):
    name: str
    is_local: bool


@frozen
class VariableWrite(Instruction):
    name: str
    is_local: bool


@frozen
class SubroutineEnter(Instruction):
    pass


@frozen
class SubroutineExit(Instruction):
    pass


@frozen
class Assume(Instruction):
    pass


@frozen
class PrimitiveOp(Instruction):
    operation: str


@frozen
class StringOperation(Instruction):
    operation: str


@frozen
class ArrayOperation(Instruction):
    operation: str
    item_type: ValueType | None


@frozen
class SetOperation(Instruction):
    operation: str
    item_type: ValueType


@frozen
class MapOperation(Instruction):
    operation: str
    key_type: ValueType
    value_type: ValueType


@frozen
class TransformOperation(Instruction):
    operation: str
    key_type: ValueType
    value_type: ValueType


@frozen
class ContainerGetSize(Instruction):
    pass


@frozen
class ContainerTypeCheck(Instruction):
    kind: str
    item_types: tuple[ValueType, ...]


@frozen
class NewInstance(Instruction):
    structure: str


@frozen
class FreeInstance(Instruction):
    pass


@frozen
class FieldRead(Instruction):
    structure: str
    field: str


@frozen
class FieldWrite(Instruction):
    structure: str
    field: str


@frozen
class InstanceOf(Instruction):
    structure: str
    exact: bool = False


@frozen
class SimpleDiff(Instruction):
    result_type: ValueType


@frozen
class DistinctValues(Instruction):
    count: int


@frozen
class FaultStatusRead(Instruction):
    pass


@frozen
class FaultStatusClear(Instruction):
    pass


@frozen
class ExceptionRead(Instruction):
    pass


@frozen
class ExceptionWrite(Instruction):
    pass


@frozen
class PushStackBoundary(Instruction):
    boundary: Literal


@frozen
class ClearStackToBoundary(Instruction):
    boundary: Literal

"""Takes the VM along a real call's path, on inputs that are as unknown as its values allow."""

from __future__ import annotations

import enum
import inspect
import json
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from attrs import evolve

from svm.engine.placing import TOO_SLOW, end_of
from svm.errors import InputError
from svm.languages.python.host.files import locate, read_source
from svm.languages.python.host.graph import Node
from svm.languages.python.host.setups import base_of_setup
from svm.languages.python.inputs.graphs import values_of
from svm.languages.python.learning.knowledge import REAL_CALL, RECORDS, Learned, Subject
from svm.languages.python.learning.sketches import Seen
from svm.languages.python.program import PythonProgram
from svm.languages.python.starting.answers import document_types, questions_of, real_answers, real_time
from svm.languages.python.starting.arguments import differing, nodes_of, part_of, rewritten, with_placeholders
from svm.languages.python.starting.calls import RealCall
from svm.languages.python.values.base import is_plain
from svm.machine.state import ExecutionState, TerminalExecutionState
from svm.options import Options
from svm.solver.chain import Solver
from svm.terms.term import TooLargeError

_SECONDS = 3.0
_MOST_QUESTIONS = 12


class _Freedom(enum.IntEnum):
    """What an argument ranges over. Each is tried only if the one before cannot express the real value."""

    DECLARED_TYPE = 0
    REAL_TYPE = 1
    CONCRETE = 2


class Followed(NamedTuple):
    program: PythonProgram
    state: ExecutionState
    concrete: list[str]
    """The parameters that are no unknowns."""


class Follower:
    """A call whose function cannot be loaded raises `InputError`."""

    def __init__(self, call: RealCall, options: Options, solver: Solver) -> None:
        self._call, self._solver = call, solver
        graph = _with_script_named(call)
        named = {node["module"] for node in nodes_of(graph) if node["_"] == "global"}
        home = locate(call.target.location)
        setup = call.setup._replace(modules=tuple(sorted(named - {"builtins", "__main__", home.name})))
        learned = json.dumps({"setup": setup.to_json(base_of_setup(home.roots))})
        self._options = evolve(options, learned=learned)
        self._bare = PythonProgram(call.target, self._options, chooses_inputs=False)
        self._parameters = self._bare.callee.parameters
        self._graph, self.lost = with_placeholders(self._bare.loaded, self._passed(graph))
        """`lost` names the values that could not be kept."""
        self._values = values_of(self._bare.loaded, self._graph)

    def _passed(self, graph: Node) -> Node:
        """The values that the harness has to pass, which makes an object or finds a class by itself."""
        inputs = graph["inputs"]
        if self._bare.callee.qualname.endswith(".__post_init__"):
            receiver = Seen(next(iter(inputs.values())), graph["objects"]).resolved()
            inputs = receiver.node.get("fields", {}) | inputs
        if missing := [each.name for each in self._parameters if each.name not in inputs]:
            raise InputError(f"its decorator or its class takes {missing[0]}, whose value was not seen")
        return part_of({**graph, "inputs": inputs}, [each.name for each in self._parameters])

    def on_unknowns(self) -> Followed | None:
        """`None` if every argument has to be concrete."""
        freedoms = dict.fromkeys(self._values, _Freedom.DECLARED_TYPE)
        while not freedoms or min(freedoms.values()) < _Freedom.CONCRETE:
            wrong = {name for name in freedoms if freedoms[name] == min(freedoms.values())}
            with suppress(InputError, TooLargeError):
                followed = self._follow(freedoms)
                program, state, _ = followed
                if isinstance(state, TerminalExecutionState) and state.outcome.message == TOO_SLOW:
                    return None
                found = program.witness(state, state.path.model).graph
                wrong = differing(program.loaded, self._parameters, self._graph, found)
                if not wrong:
                    return followed
            wrong = {name for name in wrong if freedoms[name] < _Freedom.CONCRETE}
            if not wrong:
                break
            freedoms |= {name: _Freedom(freedoms[name] + 1) for name in wrong}
        return None

    def on_concrete_inputs(self) -> Followed:
        return self._follow(dict.fromkeys(self._values, _Freedom.CONCRETE))

    def _follow(self, freedoms: dict[str, _Freedom]) -> Followed:
        concrete = [name for name, freedom in freedoms.items() if freedom is _Freedom.CONCRETE]
        types = {
            each.name: self._type_of(each, freedoms[each.name])
            for each in self._parameters
            if freedoms[each.name] is _Freedom.REAL_TYPE
            or (freedoms[each.name] is _Freedom.DECLARED_TYPE and self._tells_its_type(each))
        }
        options = evolve(
            self._options, concrete=json.dumps(part_of(self._graph, concrete)) if concrete else None
        )
        return Followed(*self._with_real_answers(options, types), concrete)

    def _with_real_answers(
        self, options: Options, types: dict[str, Learned]
    ) -> tuple[PythonProgram, ExecutionState]:
        """Only a run shows what the path asks of the outside world, and an answer may lead to a question."""
        program = PythonProgram(self._call.target, options, types)
        model = program.callee.model_of(self._values)
        state = end_of(program, self._solver, model, _SECONDS)
        for _ in range(_MOST_QUESTIONS):
            questions, earlier = questions_of(program, state), model
            documents = document_types(questions, self._call)
            has_new_types = not documents.keys() <= types.keys()
            if has_new_types:
                types = types | documents
                program = PythonProgram(self._call.target, options, types)
            entries = chain(real_answers(program, questions, self._call), real_time(state, self._call))
            for atom, value in entries:
                model = model.assign(model.key(atom), value)
            if model.entries == earlier.entries and not has_new_types:
                break
            state = end_of(program, self._solver, model, _SECONDS)
        return program, state

    def _tells_its_type(self, parameter: inspect.Parameter) -> bool:
        """A default of `None`, or a sentinel, does not say what else callers pass."""
        value = self._values[parameter.name]
        return value is not parameter.default or (value is not None and is_plain(value))

    def _type_of(self, parameter: inspect.Parameter, freedom: _Freedom) -> Learned:
        callee = self._bare.callee
        subject = Subject(callee.function, callee.owner, parameter, parameter.name)
        value = Seen(self._graph["inputs"][parameter.name], self._graph["objects"])
        sketch = self._bare.types.learning.knowledge.sketch_of(
            subject, [value], all_keys=freedom is _Freedom.REAL_TYPE
        )
        if freedom is _Freedom.DECLARED_TYPE:
            return Learned(sketch, RECORDS)
        return Learned(rewritten(sketch, _as_template), REAL_CALL)


def _as_template(sketch: dict[str, Any]) -> dict[str, Any]:
    is_of_an_object = isinstance(sketch.get("class"), list) and "fields" in sketch
    return {**sketch, "template": True} if is_of_an_object else sketch


def _with_script_named(call: RealCall) -> Node:
    """The arguments, with what the script defines under the name by which symdb imports it."""
    graph = {"inputs": call.inputs, "objects": call.objects}
    if call.script is None:
        return graph
    # Importing a script with no main guard would run all of it again.
    is_importable = call.script.endswith(".py") and "__main__" in read_source(call.script)
    home = locate(call.target.location)
    if home.file == call.script and not is_importable:
        raise InputError(
            f"importing {call.target.location} would run it;"
            ' put its script part under `if __name__ == "__main__":`'
        )
    if not is_importable:
        return graph
    name = locate(call.script).name

    def renamed(node: dict[str, Any]) -> Node:
        return (
            {**node, "module": name} if node.get("_") == "global" and node["module"] == "__main__" else node
        )

    renamed_graph: Node = rewritten(graph, renamed)
    return renamed_graph

"""Micro-SVM program files as a language of `svm.api`, which cannot import this package itself."""

from __future__ import annotations

from serialization.jsonio import Json, parse_json
from serialization.spec_program import load_context_from_file
from serialization.spec_state import decode_state
from serialization.type_codec import exact_number
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.program import SpecProgram, function_named
from svm.languages.spec.witness import HEAP_KEY
from svm.machine.program import Recipe, Witness
from svm.options import Options, Target


class _FileProgram(SpecProgram):
    """A witness holds its heap as JSON that may come from a file, so it is read here."""

    def recipe(self, witness: Witness, calls: int) -> Recipe:
        from svm.languages.spec.construct.client import Client

        heap = witness.graph.get(HEAP_KEY) or ProgramState().to_json()
        wanted = decode_state(self.context, Json(heap, "the state"))
        return Client(self.context, self.runtime, self.start, wanted, self.function.span).recipe(calls)


def functions(target: Target) -> list[Target]:
    context = load_context_from_file(target.location)
    if target.function is not None:
        return [Target(target.location, function_named(context, target).full_name)]
    return [Target(target.location, name) for name, each in context.functions.items() if each.implementation]


def load(target: Target, options: Options) -> SpecProgram:
    context = load_context_from_file(target.location)
    if options.heap is None:
        return _FileProgram(context, target, options)
    heap = decode_state(context, parse_json(options.heap, "the starting heap", parse_float=exact_number))
    return _FileProgram(context, target, options, heap)

"""Micro-SVM program files as a language of `svm.loading`."""

from __future__ import annotations

from serialization.spec_program import load_context_from_file
from svm.jsonio import parse_json
from svm.languages.spec.model.state_codec import decode_state
from svm.languages.spec.model.type_codec import exact_number
from svm.languages.spec.program import SpecProgram, function_named
from svm.options import Options, Target


def functions(target: Target) -> list[Target]:
    context = load_context_from_file(target.location)
    if target.function is not None:
        return [Target(target.location, function_named(context, target).full_name)]
    return [Target(target.location, name) for name, each in context.functions.items() if each.implementation]


def load(target: Target, options: Options) -> SpecProgram:
    context = load_context_from_file(target.location)
    if options.heap is None:
        return SpecProgram(context, target, options)
    heap = decode_state(context, parse_json(options.heap, "the starting heap", parse_float=exact_number))
    return SpecProgram(context, target, options, heap)

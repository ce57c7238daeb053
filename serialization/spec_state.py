"""Micro-SVM state files: typed object graphs. symdb's own state files hold the same four keys."""

from __future__ import annotations

from attrs import evolve

from serialization.spec_program import load_context_from_file
from svm.errors import InputError
from svm.files import File, name_of, write_text
from svm.jsonio import dump_json, parse_json, read_json
from svm.languages.spec.model.context import GlobalContext
from svm.languages.spec.model.state import ProgramState
from svm.languages.spec.model.state_codec import decode_state
from svm.languages.spec.model.type_codec import exact_number, plain
from svm.options import Options, Target

INDENT = 4


def save_state_to_string(state: ProgramState, *, compact: bool = False) -> str:
    return dump_json(plain(state.to_json()), compact=compact, indent=INDENT)


def save_state_to_file(state: ProgramState, file: File, *, compact: bool = False) -> None:
    """Write to an open file, or replace the file at a path."""
    write_text(file, save_state_to_string(state, compact=compact), overwrite=True)


def load_state_from_string(ctx: GlobalContext, raw_data: str, *, prune: bool = True) -> ProgramState:
    return decode_state(ctx, parse_json(raw_data, parse_float=exact_number), prune=prune)


def load_state_from_file(ctx: GlobalContext, f: File, *, prune: bool = True) -> ProgramState:
    return decode_state(ctx, read_json(f, parse_float=exact_number), prune=prune)


def starting_options(path: File, target: Target, options: Options) -> Options:
    """The options under which the target runs from the heap of a Micro-SVM state file."""
    if not target.location.lower().endswith(".json"):
        raise InputError(f"{name_of(path)}: a Micro-SVM state needs a program such as file.spec.json::main")
    state = load_state_from_file(load_context_from_file(target.location), path)
    return evolve(options, heap=save_state_to_string(state, compact=True))

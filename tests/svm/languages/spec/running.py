from contextlib import contextmanager

from serialization import load_context_from_string, save_context_to_string
from svm import api
from svm.languages.spec import ProgramBuilder, SpecProgram, integer


def program_of(builder, name="main", **options):
    """Through a file, so that every test also checks that the builder's output survives saving."""
    context = load_context_from_string(save_context_to_string(builder.build(), compact=True))
    return SpecProgram(context, name, api.Options(**options))


def endings(builder, name="main", **options):
    """Each path's failure id or result."""
    result = api.paths(program_of(builder, name, **options))
    assert result.complete, result.reason
    return sorted(str(path.kind if path.outcome == "failed" else path.result) for path in result.paths)


@contextmanager
def main(builder: ProgramBuilder, result=integer, **parameters):
    with builder.function("main", parameters, result) as f:
        yield f

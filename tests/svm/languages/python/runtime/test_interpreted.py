"""Interpreted code is marked as such, and host code is not."""

import ast
import dis
import functools
import importlib
import inspect
import pkgutil
from types import CodeType, FunctionType, ModuleType

import pytest

import svm.languages.python as package
from svm.languages.python.host.definitions import OWN_FOLDER
from svm.languages.python.lowering.statements import lower
from svm.languages.python.runtime import protocols
from svm.languages.python.runtime.registry import INTERPRETED, interpreted
from svm.languages.python.runtime.routines import Routines
from svm.languages.python.summaries.snapshots import WIDENED_MODULES

# Their arguments include the function that the VM is to run.
HANDING_OVER = {"call", "Pending", "constant", "_routine_of"}


@functools.cache
def modules():
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(module.name) for module in found]


def own_functions(value):
    """The functions of the package that a value is, or has as a class."""
    members = vars(value).values() if isinstance(value, type) else [value]
    functions = [member for member in members if type(member) is FunctionType]
    return [function for function in functions if function.__code__.co_filename.startswith(OWN_FOLDER)]


@functools.cache
def marked():
    modules()
    return [function for value in INTERPRETED for function in own_functions(value)]


def name_of(function):
    return f"{function.__module__}.{function.__qualname__}"


def unmarked_among(values):
    functions = [function for value in values for function in own_functions(value)]
    return {name_of(function) for function in functions if function not in INTERPRETED}


def globals_read(code, scope):
    """The globals that the code and the code nested in it read, with the attributes read of modules."""
    value = None
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            value = scope.get(instruction.argval)
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, instruction.argval, None)
        elif instruction.opname != "EXTENDED_ARG":
            value = None
        yield value
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_read(constant, scope)


def referred_to(function):
    yield from globals_read(function.__code__, function.__globals__)
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from function.__defaults__ or ()


def resolve(node, module):
    """The value of a global name or of a module's attribute, else `None`."""
    if isinstance(node, ast.Attribute) and isinstance(owner := resolve(node.value, module), ModuleType):
        return getattr(owner, node.attr, None)
    return vars(module).get(node.id) if isinstance(node, ast.Name) else None


def first_line(node):
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


@functools.cache
def host_calls():
    """Each call in the package that lies outside marked code, with its module."""
    starts = {(function.__module__, function.__code__.co_firstlineno) for function in marked()}
    calls = []
    for module in modules():
        pending = [ast.parse(inspect.getsource(module))]
        while pending:
            node = pending.pop()
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
            if is_function and (module.__name__, first_line(node)) in starts:
                continue
            if isinstance(node, ast.Call):
                calls.append((node, module))
            pending += ast.iter_child_nodes(node)
    return calls


def handed_over():
    for call, module in host_calls():
        if ast.unparse(call.func).rpartition(".")[2] in HANDING_OVER:
            yield from (resolve(argument, module) for argument in call.args)


def test_what_interpreted_code_refers_to_is_marked():
    values = [value for function in marked() for value in referred_to(function)]
    assert protocols.special in values
    assert unmarked_among(values) == set()


def test_what_host_code_hands_to_the_vm_is_marked():
    values = list(handed_over())
    assert protocols._own_truth in values
    assert unmarked_among(values) == set()


def test_interpreted_code_takes_no_svm():
    assert [name_of(one) for one in marked() if "svm" in inspect.signature(one).parameters] == []


def test_host_code_never_calls_interpreted_code_itself():
    # A real run checks contracts and takes results apart with the very code that the VM interprets.
    in_real_runs = ("comparing.observing", "contracts.in_real_runs")
    direct = [
        f"{module.__name__}:{call.lineno}"
        for call, module in host_calls()
        if INTERPRETED.intersection(own_functions(resolve(call.func, module)))
        and not module.__name__.endswith(in_real_runs)
    ]
    assert direct == []


def test_the_mark_changes_nothing_and_covers_methods(monkeypatch):
    recorded = set()
    monkeypatch.setattr("svm.languages.python.runtime.registry.INTERPRETED", recorded)

    def function():
        pass

    class Class:
        def method(self):
            pass

    assert interpreted(function) is function
    assert interpreted(Class) is Class
    assert recorded >= {function, Class.method}


def test_running_host_code_in_the_vm_is_an_error_only_when_debugging(monkeypatch):
    # A `lower` of its own keeps this test's routines out of the cache that programs share.
    routines = Routines(functools.partial(lower), None, None)
    monkeypatch.setenv("SYMDB_DEBUG", "1")
    assert routines.of(protocols._own_truth).function.name == "_own_truth"
    with pytest.raises(RuntimeError, match=r"protocols\.truth, which is not marked @interpreted"):
        routines.of(protocols.truth)
    monkeypatch.delenv("SYMDB_DEBUG")
    assert routines.of(protocols.truth).function.name == "truth"


# What summaries can prove depends on this set, so moving a function into or out of it must be deliberate.
WIDENED = """
    walked _own_iterator _by_index _next_or_done _gather _gather_hinted with_size_asked

    _until _next_or _anext _any _all _sum _extreme _min _max _sorted _enumerate _counted _walks _zip _zipped
    _check_ends _map _filter _reversed _backward _aiter _awaited_or

    _extend_by_running _extend_hinted _extended _remove _reversed _backward _set_gathered

    _same _search _is_among _index_or_error _count_by_running _compare_by_running _gathered_tuple
    _subclassed_tuple

    _count_elements _initialize _missing _joined _like _merged _merged_into _default_repr _update _set_default
    _pop_item _move_to_end _equal _ordered_repr _copy _add_pairs <lambda> <lambda> <lambda>
"""


def test_summaries_widen_the_variables_of_a_fixed_set_of_functions():
    names = [one.__qualname__ for one in marked() if one.__module__ in WIDENED_MODULES]
    assert sorted(names) == sorted(WIDENED.split())

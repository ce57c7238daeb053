"""z3 contexts, as the C bindings give them.

A context here counts no references to expressions. So Python's collector can never free one on another
thread, which would crash the process, and the only way to get their memory back is to delete the context.
"""

from __future__ import annotations

from functools import partial

from z3 import z3core as c
from z3.z3types import ContextObj, SolverObj


def new_context() -> ContextObj:
    config = c.Z3_mk_config()
    context = c.Z3_mk_context(config)
    c.Z3_del_config(config)
    # z3's own handler exits the process. With a null one, the bindings raise `Z3Exception` instead.
    c.Z3_set_error_handler(context, 0)
    return context


def set_limits(context: ContextObj, solver: SolverObj, rlimit: int, milliseconds: int) -> None:
    """They hold for each later check. An `rlimit` of 0 is no limit."""
    name = partial(c.Z3_mk_string_symbol, context)
    params = c.Z3_mk_params(context)
    c.Z3_params_inc_ref(context, params)
    c.Z3_params_set_uint(context, params, name("rlimit"), min(rlimit, 2**32 - 1))
    c.Z3_params_set_uint(context, params, name("timeout"), max(milliseconds, 1))
    c.Z3_params_set_bool(context, params, name("ctrl_c"), False)  # Otherwise z3 swallows SIGINT.
    c.Z3_solver_set_params(context, solver, params)
    c.Z3_params_dec_ref(context, params)

"""z3 contexts, as the C bindings give them.

A context here counts no references to expressions. So Python's collector can never free one on another
thread, which would crash the process, and the only way to get their memory back is to delete the context.
"""

from __future__ import annotations

from z3 import z3core as c
from z3.z3types import ContextObj


def new_context() -> ContextObj:
    config = c.Z3_mk_config()
    context = c.Z3_mk_context(config)
    c.Z3_del_config(config)
    # z3's own handler exits the process. With a null one, the bindings raise `Z3Exception` instead.
    c.Z3_set_error_handler(context, 0)
    return context

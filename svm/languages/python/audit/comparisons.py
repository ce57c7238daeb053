"""Which of the program's comparisons and hashes the audit leaves alone.

Containers call these on whichever objects they like, and the VM's do not always choose as CPython's do.
So their values may differ with no fault. A method that does more than combine fields is compared even so,
since losing a proof is better than trusting code that no real run has checked.
"""

from __future__ import annotations

import ast

_CALLED_AT_WILL = frozenset(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "hash"))
_PLAIN_STATEMENTS = (ast.Return, ast.If, ast.Assign, ast.Raise, ast.Expr)
_PLAIN_EXPRESSIONS = (
    *(ast.Name, ast.Attribute, ast.Constant, ast.Subscript, ast.Tuple, ast.List),
    *(ast.Compare, ast.BoolOp, ast.UnaryOp, ast.BinOp, ast.IfExp),
)
_PLAIN_FUNCTIONS = frozenset(
    {"isinstance", "type", "hasattr", "getattr", "hash", "len", "abs", "tuple", "str"}
)


def is_left_alone(node: ast.AST) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.name not in _CALLED_AT_WILL:
        return False
    return all(_is_plain(part) for statement in node.body for part in ast.walk(statement))


def _is_plain(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name), _, []):
            return name in _PLAIN_FUNCTIONS
        case ast.Call(ast.Attribute(), [], []):
            return True  # Such as `self.name.lower()`. A method of the program's is compared by itself.
        case ast.stmt() | ast.expr():
            return isinstance(node, _PLAIN_STATEMENTS + _PLAIN_EXPRESSIONS)
    return True

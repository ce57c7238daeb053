"""A readable listing of a program. Its lines are the source lines that the debugger shows and steps."""

from __future__ import annotations

import json

from svm.languages.spec.model.context import Function, GlobalContext, Variable
from svm.languages.spec.model.literals import printable, quote, show
from svm.languages.spec.model.trampoline import Task, run
from svm.languages.spec.model.types import boolean, reference
from svm.languages.spec.statements import tree
from svm.languages.spec.statements.structuring import structure_program
from svm.languages.spec.statements.tree import Expr

# Each infix operation has a symbol and a precedence.
INFIX = {
    "EQ": ("==", 4),
    "NEQ": ("!=", 4),
    "LESS": ("<", 4),
    "LEQ": ("<=", 4),
    "GREATER": (">", 4),
    "GEQ": (">=", 4),
    "OR": ("|", 5),
    "XOR": ("^", 6),
    "AND": ("&", 7),
    "SHL": ("<<", 8),
    "SHR": (">>", 8),
    "ADD": ("+", 9),
    "string.CONCAT": ("+", 9),
    "SUB": ("-", 9),
    "MUL": ("*", 10),
    "DIV": ("/", 10),
    "MOD": ("%", 10),
}
_LOGICAL = {"OR": ("or", 1), "AND": ("and", 2)}
_NOT, _COMPARISON, _UNARY, _ATOM = 3, 4, 11, 12
_MAX_INDENT = 24


def show_program(context: GlobalContext) -> str:
    return Listing(context).text


def expression_text(expr: Expr, minimum: int = 0) -> str:
    text, precedence = _expression(expr)
    return f"({text})" if precedence < minimum else text


def _arguments(args: tuple[Expr, ...]) -> str:
    return ", ".join(map(expression_text, args))


def _expression(expr: Expr) -> tuple[str, int]:
    """An expression's text, and the precedence of its outermost operator."""
    op, args, detail = expr.op, expr.args, expr.detail
    if op in INFIX:
        return _infix(expr)
    match op:
        case "const":
            return _constant(expr)
        case "local" | "temp" | "global":
            return detail, _ATOM
        case "convert":
            return _expression(args[0])
        case "NOT" if expr.type == boolean:
            return f"not {expression_text(args[0], _UNARY)}", _NOT
        case "NOT" | "NEGATE":
            return ("~" if op == "NOT" else "-") + expression_text(args[0], _ATOM), _UNARY
        case "instance_of":
            structure, exact = detail
            return _type_test(args[0], f"exactly {structure}" if exact else structure)
        case "is_container":
            return _type_test(args[0], str(detail))
        case "new":
            return f"new {detail}", _UNARY
        case "symbolic":
            return f"unknown({expr.type})", _ATOM
        case "call":
            return f"{detail}({_arguments(args)})", _ATOM
        case "fault" | "exception":
            return f"@{op}", _ATOM
        case "clear_fault":
            return "@fault = false", 0
        case "set_exception":
            return f"@exception = {expression_text(args[0])}", 0
    return _named_operation(expr)


def _infix(expr: Expr) -> tuple[str, int]:
    symbol, level = _LOGICAL[expr.op] if expr.op in _LOGICAL and expr.type == boolean else INFIX[expr.op]
    # Comparisons do not chain, so one on the left needs brackets too.
    left = expression_text(expr.args[0], level + 1 if level == _COMPARISON else level)
    return f"{left} {symbol} {expression_text(expr.args[1], level + 1)}", level


def _constant(expr: Expr) -> tuple[str, int]:
    text = show(expr.detail, expr.type or reference)
    if text[-1].isdigit() and "/" in text:
        return text, INFIX["DIV"][1]
    return text, _UNARY if text[0] == "-" else _ATOM


def _type_test(value: Expr, kind: str) -> tuple[str, int]:
    return f"{expression_text(value, _COMPARISON + 1)} is {kind}", _COMPARISON


def _named_operation(expr: Expr) -> tuple[str, int]:
    family, _, name = expr.op.rpartition(".")
    if name == "NEW":
        return f"new {expr.detail}({_arguments(expr.args)})", _UNARY
    if family not in ("", "string") or expr.op in ("field", "set_field", "virtual"):
        return _member(expr, name), _ATOM
    return f"{name.lower()}({_arguments(expr.args)})", _ATOM


def _member(expr: Expr, name: str) -> str:
    owner, rest = expression_text(expr.args[0], _ATOM), expr.args[1:]
    if name in ("field", "set_field", "GET", "SET"):
        place = f"{owner}[{expression_text(rest[0])}]" if name.isupper() else f"{owner}.{expr.detail.name}"
        return place if expr.type is not None else f"{place} = {expression_text(rest[-1])}"
    return f"{owner}.{expr.detail[1] if name == 'virtual' else name.lower()}({_arguments(rest)})"


def _is_plain(expr: Expr, op: str) -> bool:
    return expr.op == op and expr.problem is None


def _saved_exception(block: tree.Block) -> str | None:
    """The local into which a handler's first two statements move the exception, as compiled code does."""
    match block[:2]:
        case [tree.Assign(target, value), tree.Do(Expr("set_exception", (stored,)))]:
            if target.op == "local" and value.op == "exception" and _is_plain(stored, "const"):
                return str(target.detail)
    return None


def _rethrows(statement: tree.Statement, name: str) -> bool:
    match statement:
        case tree.If(Expr("NEQ", (left, right)), [tree.Throw(Expr("local", detail=thrown))], []):
            return left.op == "local" and left.detail == thrown == name and _is_plain(right, "const")
    return False


class Listing:
    """Prints a program, and gives each of its statements the line it is printed on."""

    def __init__(self, context: GlobalContext) -> None:
        self.bodies = structure_program(context)
        self.lines: list[str] = []
        self._loops: list[tree.Loop] = []
        # A label just before the function's return, and that return: a jump there reads as one.
        self._exit: tuple[tree.Label | None, str] = None, ""
        for structure in context.structures.values():
            parents = f"({', '.join(structure.parents)})" if structure.parents else ""
            self._write(0, f"structure {structure.name}{parents}{':' if structure.fields else ''}")
            for field in structure.fields.values():
                self._write(1, _declaration(field))
            self._write(0, "")
        for variable in context.global_variables.values():
            self._write(0, f"global {_declaration(variable)}")
        if context.global_variables:
            self._write(0, "")
        for name, function in context.functions.items():
            self._function(function, self.bodies.get(name))

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def _write(self, indent: int, text: str) -> int:
        self.lines.append("    " * min(indent, _MAX_INDENT) + printable(text))
        return len(self.lines)

    def _function(self, function: Function, body: tree.Body | None) -> None:
        for tag in sorted(function.tags):
            self._write(0, f"@{tag}")
        if body is None:
            self._write(0, f"abstract {signature(function)}")
        else:
            body.line = self._write(0, f"{signature(function)}:")
            for name, type_ in body.variables.items():
                if name not in function.parameters and name != "result":
                    self._write(1, f"var {name}: {type_}")
            shown = body.statements
            match shown[-2:]:
                case [tree.Label() as label, tree.Return() as last]:
                    self._exit, shown = (label, self._simple(last) or ""), [*shown[:-2], last]
            run(self._block(shown, 1))
        self._write(0, "")

    def _block(self, block: tree.Block, indent: int) -> Task[None]:
        if not block:
            self._write(indent, "pass")
        for statement in block:
            if (text := self._simple(statement)) is not None:
                statement.line = self._write(indent, text)
            else:
                yield self._compound(statement, indent)

    def _simple(self, statement: tree.Statement) -> str | None:
        match statement:
            case tree.Assign(target, value):
                return f"{target.detail} = {expression_text(value)}"
            case tree.Do(value):
                return expression_text(value)
            case tree.Assume(condition):
                return f"assume {expression_text(condition)}"
            case tree.Note(text):
                return "note " + quote(text, '"')
            case tree.Fail(failure_id):
                return "fail" if failure_id is None else "fail " + quote(failure_id, '"')
            case tree.Halt():
                return "halt"
            case tree.Unsupported(reason):
                return "unsupported " + quote(reason, '"')
            case tree.Throw(thrown):
                return "throw " + ("@exception" if thrown is None else expression_text(thrown))
            case tree.Return(result):
                return "return" if result is None else f"return {expression_text(result)}"
            case tree.Label(name):
                return f"{name}:"
            case tree.Goto(label):
                return self._jump(label)
        return None

    def _jump(self, label: tree.Label) -> str:
        for loop in reversed(self._loops):
            if label in (loop.start, loop.end):
                word = "continue" if label is loop.start else "break"
                return word if loop is self._loops[-1] else f"{word} the loop of line {loop.line}"
        return self._exit[1] if label is self._exit[0] else f"goto {label.name}"

    def _section(
        self, header: str, block: tree.Block, indent: int, owner: tree.Statement | None
    ) -> Task[None]:
        line = self._write(indent, header + ":")
        if owner is not None:
            owner.line = line
        yield self._block(block, indent + 1)

    def _compound(self, statement: tree.Statement, indent: int) -> Task[None]:
        match statement:
            case tree.If():
                yield self._if(statement, indent)
            case tree.Match(value, cases, default):
                statement.line = self._write(indent, f"switch {expression_text(value)}:")
                for case in cases:
                    yield self._section(
                        f"case {expression_text(case.condition)}", case.body, indent + 1, case
                    )
                if default:
                    yield self._section("default", default, indent + 1, None)
            case tree.Choice(cases, first_only):
                statement.line = self._write(indent, "choose first:" if first_only else "choose any:")
                for case in cases:
                    if case.setup:
                        yield self._block(case.setup, indent + 1)
                    yield self._section(
                        f"when {expression_text(case.condition)}", case.body, indent + 1, case
                    )
            case tree.Loop():
                yield self._loop(statement, indent)
            case tree.Try():
                yield self._try(statement, indent)

    def _if(self, statement: tree.If, indent: int) -> Task[None]:
        word = "if"
        while True:
            header = f"{word} {expression_text(statement.condition)}"
            yield self._section(header, statement.then, indent, statement)
            rest = statement.otherwise
            if len(rest) != 1 or not isinstance(rest[0], tree.If):
                break
            word, statement = "elif", rest[0]
        if rest:
            yield self._section("else", rest, indent, None)

    def _loop(self, loop: tree.Loop, indent: int) -> Task[None]:
        self._loops.append(loop)
        if loop.setup:
            loop.line = len(self.lines) + 1
            yield self._section("before each test", loop.setup, indent, None)
        yield self._section(f"while {expression_text(loop.condition)}", loop.body, indent, loop)
        self._loops.pop()
        if loop.leaving:
            yield self._section("else", loop.leaving, indent, None)

    def _try(self, statement: tree.Try, indent: int) -> Task[None]:
        yield self._section("try", statement.body, indent, statement)
        for handler in statement.handlers:
            name = _saved_exception(handler.body)
            header = f"catch {handler.structure}" + (f" as {name}" if name else "")
            yield self._section(header, handler.body[2 if name else 0 :], indent, handler)
            for hidden in handler.body[: 2 if name else 0]:
                hidden.line = handler.line
        if (finish := statement.finish) is None:
            return
        name = _saved_exception(finish)
        last = finish[-1] if finish else None
        if name is None or not isinstance(last, tree.If) or not _rethrows(last, name):
            yield self._section("finish", finish, indent, None)
            return
        line = statement.line
        if finish[2:-1] or not statement.handlers:
            line = len(self.lines) + 1
            yield self._section("finally", finish[2:-1], indent, None)
        for hidden in (*finish[:2], last, *last.then):
            hidden.line = line


def signature(function: Function) -> str:
    parameters = ", ".join(f"{name}: {type_}" for name, type_ in function.parameters.items())
    word = "function" if function.is_static else "method"
    result = "" if function.result_type is None else f" -> {function.result_type}"
    return f"{word} {function.full_name}({parameters}){result}"


def _declaration(variable: Variable) -> str:
    text = f"{variable.name}: {variable.type}"
    if variable.initializer is not None:
        text += f" = {json.dumps(variable.initializer, ensure_ascii=False)}"
    return text + "".join(f" @{tag}" for tag in sorted(variable.tags))

"""`csv.reader` and `csv.writer`. The VM runs `DictReader` and `DictWriter` from their source."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from typing import Any, NoReturn

from svm.languages.python.runtime.calls import call, give_up
from svm.languages.python.runtime.foreign import host_values
from svm.languages.python.runtime.registry import (
    ValueOrCall,
    interpreted,
    model,
    primitive,
)
from svm.languages.python.strings import text
from svm.languages.python.values.base import MISSING, Sentinel, is_plain, type_of
from svm.languages.python.values.exceptions import host_call
from svm.languages.python.values.host_attributes import lookup, writes_to
from svm.machine.svm import SVM
from svm.terms.integers import gt
from svm.terms.rangeset import RangeSet
from svm.terms.term import Value

_OPTIONS = (
    "delimiter",
    "doublequote",
    "escapechar",
    "lineterminator",
    "quotechar",
    "quoting",
    "skipinitialspace",
    "strict",
)
_QUOTINGS = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE)
_NO_LINE = Sentinel("no line")
_DIALECT = type(csv.get_dialect("excel"))
_RECORD, _FIELD, _PLAIN, _QUOTED, _QUOTE, _ESCAPE, _QUOTED_ESCAPE, _ESCAPED_END, _END = range(9)
"""The reader's states: before a record or a field, in a field, after a quote or an escape, in a line end."""


def _host_error(lines: list[str], **options: Any) -> str:
    try:
        list(csv.reader(lines, **options))
    except csv.Error as error:
        return str(error)
    return ""


def _always_quotes_line_ends() -> bool:
    """Older versions quote only the characters of the dialect's own line end."""
    written = io.StringIO()
    csv.writer(written, lineterminator="!").writerow(["\n"])
    return written.getvalue().startswith('"')


_LINE_END_INSIDE = _host_error(["\ra"])
_LINE_ENDS = "\r\n" if _always_quotes_line_ends() else ""


def _is_fixed_dialect(svm: SVM, dialect: Value) -> bool:
    """Whether the host can read the dialect's options as they are on this path, and run no code for it."""
    if is_plain(dialect) or type(dialect) is _DIALECT:
        return True
    if not isinstance(dialect, type) or type(dialect) is not type:
        return False
    options = [lookup(svm, dialect, name) for name in _OPTIONS]
    is_written = any(writes_to(svm, cls) for cls in dialect.__mro__)
    return not is_written and all(option is MISSING or is_plain(option) for option in options)


def _dialect(svm: SVM, given: tuple[Value, ...], options: dict[str, Value]) -> Any:
    """The real dialect of a call's arguments. It raises what the call would."""
    named = {"dialect": options.pop("dialect")} if "dialect" in options else {}
    values = host_values(svm, list(options.values()), "csv was tried with one value of its options")
    if values is None or not all(_is_fixed_dialect(svm, one) for one in (*given, *named.values())):
        svm.hand_over("this csv dialect is not modelled")
    dialect = host_call(
        svm, csv.reader, [], *given, **named, **dict(zip(options, values, strict=True))
    ).dialect
    # Versions disagree on the newer kinds of quoting, and on these combinations.
    is_unsettled = (dialect.quoting == csv.QUOTE_NONNUMERIC and dialect.escapechar is not None) or (
        dialect.delimiter == " " and dialect.skipinitialspace
    )
    if dialect.quoting not in _QUOTINGS or is_unsettled:
        svm.hand_over("this csv dialect is not modelled")
    return dialect


@model(csv.reader)
def _new_reader(svm: SVM, lines: Value, /, *given: Value, **options: Value) -> ValueOrCall:
    return call(svm, reader, (lines, _dialect(svm, given, options)))


@model(csv.writer)
def _new_writer(svm: SVM, file: Value, /, *given: Value, **options: Value) -> ValueOrCall:
    return call(svm, writer, (file, _dialect(svm, given, options)))


@primitive
def _check_size(svm: SVM, field: Value) -> None:
    if svm.decide(gt(text.length(svm, field), csv.field_size_limit()), "check"):
        svm.cut("a line of csv is longer than csv.field_size_limit()", "limit")


@interpreted
class _WithDialect:
    """Like the real readers and writers, it cannot be copied or be given attributes."""

    __slots__ = ("_dialect",)
    _dialect: Any

    @property
    @interpreted
    def dialect(self) -> Any:
        return self._dialect

    def __reduce_ex__(self, protocol: object, /) -> NoReturn:
        raise TypeError(f"cannot pickle '_csv.{type(self).__name__}' object")


@interpreted
class reader(_WithDialect):
    __slots__ = ("_field", "_is_number", "_line_count", "_lines", "_quote", "_row", "_state")

    def __init__(self, lines: Any, dialect: Any) -> None:
        self._lines, self._dialect, self._line_count = iter(lines), dialect, 0
        self._quote = None if dialect.quoting == csv.QUOTE_NONE else dialect.quotechar
        self._state, self._field, self._is_number = _RECORD, "", False
        self._row: list[Any] = []

    @property
    @interpreted
    def line_num(self) -> int:
        return self._line_count

    def __iter__(self) -> Iterator[list[Any]]:
        return self

    def __next__(self) -> list[Any]:
        self._state, self._field, self._is_number, self._row = _RECORD, "", False, []
        while (line := next(self._lines, _NO_LINE)) is not _NO_LINE:
            if not isinstance(line, str):
                found = type(line).__name__
                raise csv.Error(
                    f"iterator should return strings, not {found} (the file should be opened in text mode)"
                )
            if type(line) is not str:
                give_up("a subclass of str as a line of csv")
            self._line_count += 1
            _check_size(self._field + line)
            if self._state == _RECORD and (row := self._split(line)) is not None:
                return row
            for character in line:
                self._take(character)
            self._take_end()
            if self._state == _RECORD:
                return self._row
        if not self._field and self._state != _QUOTED:
            raise StopIteration
        if self._dialect.strict:
            raise csv.Error("unexpected end of data")
        self._save(_RECORD)
        return self._row

    def _split(self, line: str) -> list[Any] | None:
        """The fields of a line in which only the delimiter means anything. This takes far fewer forks."""
        dialect = self._dialect
        if dialect.quoting == csv.QUOTE_NONNUMERIC or dialect.delimiter in "\r\n":
            return None
        for special in (self._quote, dialect.escapechar):
            if special is not None and special in line:
                return None
        body = line.removesuffix("\n").removesuffix("\r")
        if "\n" in body or "\r" in body:
            return None
        fields = body.split(dialect.delimiter) if body else []
        return [field.lstrip(" ") for field in fields] if dialect.skipinitialspace else fields

    def _save(self, state: int) -> None:
        field, is_number = self._field, self._is_number
        self._state, self._field, self._is_number = state, "", False
        self._row.append(float(field) if is_number else field)

    def _add(self, character: str, state: int) -> None:
        self._field += character
        self._state = state

    def _take_end(self) -> None:
        state = self._state
        if state in (_ESCAPE, _QUOTED_ESCAPE):
            self._add("\n", _PLAIN if state == _ESCAPE else _QUOTED)
        elif state in (_FIELD, _PLAIN, _QUOTE):
            self._save(_RECORD)
        elif state == _END:
            self._state = _RECORD

    def _take(self, character: str) -> None:
        state, dialect = self._state, self._dialect
        if state == _QUOTED_ESCAPE:
            self._add(character, _QUOTED)
        elif state == _ESCAPE:
            self._add(character, _ESCAPED_END if character in "\r\n" else _PLAIN)
        elif state == _QUOTED:
            self._take_quoted(character)
        elif state == _QUOTE:
            self._take_after_quote(character)
        elif character in "\r\n":
            if state not in (_RECORD, _END):
                self._save(_END)
            self._state = _END
        elif state == _END:
            raise csv.Error(_LINE_END_INSIDE)
        elif state in (_RECORD, _FIELD):
            self._take_first(character)
        elif character == dialect.escapechar:
            self._state = _ESCAPE
        elif character == dialect.delimiter:
            self._save(_FIELD)
        else:
            self._add(character, state)

    def _take_first(self, character: str) -> None:
        dialect = self._dialect
        if character == self._quote:
            self._state = _QUOTED
        elif character == dialect.escapechar:
            self._state = _ESCAPE
        elif dialect.skipinitialspace and character == " ":
            self._state = _FIELD
        elif character == dialect.delimiter:
            self._save(_FIELD)
        else:
            self._is_number = dialect.quoting == csv.QUOTE_NONNUMERIC
            self._add(character, _PLAIN)

    def _take_quoted(self, character: str) -> None:
        if character == self._dialect.escapechar:
            self._state = _QUOTED_ESCAPE
        elif character == self._quote:
            self._state = _QUOTE if self._dialect.doublequote else _PLAIN
        else:
            self._add(character, _QUOTED)

    def _take_after_quote(self, character: str) -> None:
        dialect = self._dialect
        if character == self._quote:
            self._add(character, _QUOTED)
        elif character == dialect.delimiter:
            self._save(_FIELD)
        elif character in "\r\n":
            self._save(_END)
        elif dialect.strict:
            raise csv.Error(f"'{dialect.delimiter}' expected after '{dialect.quotechar}'")
        else:
            self._add(character, _PLAIN)


@interpreted
class writer(_WithDialect):
    __slots__ = ("_write",)

    def __init__(self, file: Any, dialect: Any) -> None:
        self._write: Any = getattr(file, "write", None)
        if not callable(self._write):
            raise TypeError('argument 1 must have a "write" method')
        self._dialect = dialect

    def writerow(self, row: Any, /) -> Any:
        try:
            items = iter(row)
        except TypeError:
            raise csv.Error(f"iterable expected, not {type(row).__name__}") from None
        dialect, fields = self._dialect, [self._field(item) for item in items]
        if len(fields) == 1 and not fields[0]:
            if dialect.quoting == csv.QUOTE_NONE:
                raise csv.Error("single empty field record must be quoted")
            fields = [dialect.quotechar * 2]
        return self._write(dialect.delimiter.join(fields) + dialect.lineterminator)

    def writerows(self, rows: Any, /) -> None:
        for row in rows:
            self.writerow(row)

    def _field(self, item: Any) -> str:
        dialect, quote = self._dialect, self._dialect.quotechar
        is_quoted = dialect.quoting == csv.QUOTE_ALL or (
            dialect.quoting == csv.QUOTE_NONNUMERIC and not _is_number(item)
        )
        field = "" if item is None else str.__str__(item if issubclass(type(item), str) else str(item))
        special = dialect.delimiter + dialect.lineterminator + _LINE_ENDS + (quote or "")
        if dialect.escapechar is not None or dialect.quoting == csv.QUOTE_NONE or not dialect.doublequote:
            field, is_quoted = self._escaped(field, special + (dialect.escapechar or ""), is_quoted)
        elif _holds_any(field, special):
            field, is_quoted = field.replace(quote, quote * 2), True
        return quote + field + quote if is_quoted else field

    def _escaped(self, field: str, special: str, is_quoted: bool) -> tuple[str, bool]:
        if not _holds_any(field, special):
            return field, is_quoted
        dialect, written = self._dialect, ""
        for character in field:
            if character in special:
                is_quote = character == dialect.quotechar
                if dialect.quoting == csv.QUOTE_NONE or (
                    not dialect.doublequote if is_quote else character == dialect.escapechar
                ):
                    if dialect.escapechar is None:
                        raise csv.Error("need to escape, but no escapechar set")
                    written += dialect.escapechar
                else:
                    written, is_quoted = written + character if is_quote else written, True
            written += character
        return written, is_quoted


@primitive
def _is_number(svm: SVM, item: Value) -> bool:
    methods = [lookup(svm, type_of(item), name) for name in ("__index__", "__int__", "__float__")]
    return issubclass(type_of(item), complex) or any(method is not MISSING for method in methods)


@primitive
def _holds_any(svm: SVM, field: Value, characters: str) -> Value:
    return text.has_any(svm, field, RangeSet.of(map(ord, characters)))

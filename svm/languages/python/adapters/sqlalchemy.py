"""SQLAlchemy's sessions, and SQLModel's. A query gives any number of any rows."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, Self

from svm.languages.python.adapters.rows import Row, column, untried_column
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside
from svm.languages.python.inputs.objects import Member
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.values.shapes import Place, Shape
from svm.machine.svm import SVM
from svm.terms.term import Value


def _stand_ins(outside: Outside) -> None:
    import sys

    import sqlalchemy
    from sqlalchemy import exc, orm

    sqlmodel: Any = sys.modules.get("sqlmodel")
    counts, totals = range(2**31), ("count", "sum", "min", "max", "avg")
    regrouping = ("group_by", "having", "limit", "offset", "union", "over")
    harmless = ("select_from", "order_by", "options", "limit", "offset")
    narrowing = ("where", "filter", "filter_by", "join", "distinct", "with_for_update")
    # Any other step, such as an outer join, may change a row's columns or make them NULL.
    keeping_columns = (*regrouping, *harmless, *narrowing)

    class Clause:
        """What the VM has in the place of a statement or an expression, of which it needs little."""

        def __init__(self, *selected: Any, name: str = "") -> None:
            self.column_descriptions, self.name = [{"expr": each} for each in selected], name
            self.steps: tuple[str, ...] = ()

        def __getattr__(self, name: str) -> Any:
            def refine(*args: Any, **options: Any) -> Clause:
                new = Clause(*selected_by(self), name=self.name)
                new.steps = (*self.steps, "outerjoin" if name == "join" and options else name)
                return new

            return refine

        def combined(self, *others: Any) -> Self:
            return self

        __and__ = __or__ = __invert__ = __lt__ = __le__ = __gt__ = __ge__ = __add__ = __sub__ = combined
        __eq__ = combined  # type: ignore[assignment]

    for module in filter(None, (sqlalchemy, sqlmodel)):
        outside.models(module, "select")(lambda *selected: Clause(*selected))
        outside.models(module, "delete", "update", "insert", "and_", "or_", "not_", "desc", "asc")(
            lambda *args: Clause()
        )
    outside.models(orm.QueryableAttribute, "operate", "reverse_operate")(lambda *args, **options: Clause())
    outside.models(type(sqlalchemy.func), "__getattr__")(
        lambda functions, name: lambda *args: Clause(name=name)
    )

    class Row(tuple[object, ...]):
        def __getattr__(self, name: str) -> Any:
            outside.decline("a row's columns by name")

    def function_in(selected: Any) -> Any:
        return (
            None if isinstance(selected, type | orm.QueryableAttribute) else getattr(selected, "name", None)
        )

    text_of = outside.on_host(lambda statement: " ".join(str(statement).lower().split()))

    def steps_of(statement: Any) -> tuple[str, ...]:
        """The names of the methods that refined a statement, as far as they matter."""
        if isinstance(statement, Clause):
            return statement.steps
        text = text_of(statement)
        return ("where", *[step for step in (*regrouping, "outer_join") if step.replace("_", " ") in text])

    def cell(question: str, selected: Any) -> Any:
        if isinstance(selected, orm.QueryableAttribute):
            return getattr(outside.answer(question, selected.class_), selected.key)
        if isinstance(selected, type):
            return outside.answer(question, selected)
        return outside.answer(question, counts if function_in(selected) == "count" else outside.VALUE)

    class Rows:
        """What a result and a query of the older kind share."""

        def __init__(self, selected: list[Any], is_single: bool, steps: tuple[str, ...] = ("where",)) -> None:
            self.selected, self.is_single, self.name = selected, is_single, outside.turn("query")
            are_totals = [function_in(each) in totals for each in selected] or [False]
            self.is_total = all(are_totals) and not any(step in regrouping for step in steps)
            self.is_narrower = not self.is_total and any(step not in harmless for step in steps)
            for step in steps:
                if selected and step not in keeping_columns:
                    outside.beyond(f"a query's `{step}`")

        def count(self) -> Any:
            return 1 if self.is_total else outside.answer(f"the number of rows of {self.name}", counts, 1)

        def row(self, number: int) -> Any:
            if not self.selected:
                outside.decline("the rows of such a statement")
            row = f"row {number + 1} of {self.name}"
            if self.is_narrower:
                outside.doubt("the query's conditions may rule this row out", row)
            cells = [
                cell(f"column {at + 1} of {row}" if self.selected[1:] else row, each)
                for at, each in enumerate(self.selected)
            ]
            return cells[0] if self.is_single else Row(cells)

        def __iter__(self) -> Iterator[Any]:
            return iter(self.all())

        def all(self) -> list[Any]:
            return [self.row(number) for number in range(self.count())]

        def first(self) -> Any:
            return self.row(0) if self.count() else None

        def one_or_none(self) -> Any:
            if self.count() > 1:
                outside.doubt("the query's conditions may allow one row at most")
                outside.throw(exc.MultipleResultsFound("Multiple rows were found when one was required"))
            return self.first()

        def one(self) -> Any:
            if not self.count():
                outside.throw(exc.NoResultFound("No row was found when one was required"))
            return self.one_or_none()

        def scalars(self) -> Self:
            self.is_single = True
            return self

        def same(self, *args: Any, **options: Any) -> Self:
            return self

        def narrowed(self, *args: Any, **options: Any) -> Self:
            self.is_narrower = not self.is_total
            return self

        def join(self, *args: Any, **options: Any) -> Self:
            if options:
                outside.beyond("a join with such options")
            return self.narrowed()

        fetchall, fetchone = all, first
        unique = order_by = options = distinct = same
        filter = filter_by = where = limit = offset = narrowed

        def __getattr__(self, name: str) -> Any:
            if name == "rowcount":
                return self.count()
            if name not in ("scalar", "scalar_one", "scalar_one_or_none"):
                outside.decline("this use of a result")
            return getattr(self.scalars(), name.removeprefix("scalar_") if "_" in name else "first")

    fetching = "all first one one_or_none scalar"

    @outside.core(
        "a result",
        sqlalchemy.Result,
        f"{fetching} scalars scalar_one scalar_one_or_none fetchall unique",
        plausible="fetchone rowcount",
    )
    class Result(Rows):
        pass

    querying = f"{fetching} count filter filter_by where join order_by options distinct limit offset"

    @outside.core("a query", orm.Query, querying)
    class Query(Rows):
        def scalar(self) -> Any:
            if not self.is_total:
                outside.beyond("`scalar` of a query that may have several rows", True)
            return self.scalars().first()

    def selected_by(statement: Any) -> list[Any]:
        return [each["expr"] for each in getattr(statement, "column_descriptions", ())]

    @outside.stands_in(orm.Session, "execute")
    def execute(session: Any, statement: Any, *args: Any, **options: Any) -> Rows:
        return Result(selected_by(statement), False, steps_of(statement))

    outside.stands_in(orm.Session, "scalars")(lambda *args, **options: execute(*args).scalars())
    outside.stands_in(orm.Session, "scalar")(lambda *args, **options: execute(*args).scalars().first())
    outside.stands_in(orm.Session, "query")(
        lambda session, *selected: Query(list(selected), len(selected) == 1, ())
    )
    outside.stands_in(orm.Session, "get")(lambda session, cls, key, **options: Rows([cls], True).first())
    added: list[tuple[Any, Any]] = []  # Each row waits here with its session until that is flushed.
    stored: list[Any] = []

    def take_added(session: Any) -> list[Any]:
        rows = [row for owner, row in added if owner is session]
        added[:] = [(owner, row) for owner, row in added if owner is not session]
        return rows

    @outside.on_host
    def filled_on_saving(cls: Any) -> tuple[str, ...] | None:
        columns = cls.__mapper__.columns.items() if hasattr(cls, "__mapper__") else None
        return columns and tuple(
            name for name, each in columns if each.primary_key or each.default or each.server_default
        )

    @outside.stands_in(orm.Session, "add")
    def add(session: Any, row: Any, **options: Any) -> None:
        if filled_on_saving(type(row)) is None:
            outside.decline("adding such an object to a session")
        added.append((session, row))

    @outside.stands_in(orm.Session, "add_all")
    def add_all(session: Any, rows: Any) -> None:
        for row in rows:
            add(session, row)

    @outside.stands_in(orm.Session, "flush", "commit")
    def flush(session: Any, *args: Any) -> None:
        for row in reversed(take_added(session)):
            stored.append(row)
            unset = [name for name in filled_on_saving(type(row)) if getattr(row, name) is None]
            saved = unset and outside.answer(outside.turn("saved row"), type(row))
            for name in unset:
                setattr(row, name, getattr(saved, name))

    @outside.stands_in(orm.Session, "refresh", "expire")
    def refresh(session: Any, instance: Any, *args: Any, **options: Any) -> None:
        if not any(each is instance for each in stored):
            outside.mark("a row that is read again was tried only unchanged")

    @outside.stands_in(orm.Session, "delete")
    def delete(session: Any, row: Any) -> None:
        if filled_on_saving(type(row)) is None or any(each is row for _, each in added):
            outside.decline("deleting such an object")

    @outside.stands_in(orm.Session, "rollback", "close")
    def forget(session: Any) -> None:
        take_added(session)

    outside.models(orm.Session, "__init__")(lambda session, *args, **options: None)

    @outside.makes(orm.Session, *([sqlmodel.Session] if sqlmodel else []))
    def session() -> Any:
        return sqlmodel.Session() if sqlmodel else orm.Session()

    scoped: list[Any] = []

    # A scoped session would ask for its thread or request, and make a session that is bound to a database.
    @outside.stands_in(sqlalchemy.util.ScopedRegistry, "__call__")
    @outside.stands_in(sqlalchemy.util.ThreadLocalRegistry, "__call__")
    def scoped_session(registry: Any) -> Any:
        if not scoped:
            scoped.append(orm.Session())
        return scoped[0]

    if extension := sys.modules.get("flask_sqlalchemy"):

        def found(row: Any) -> Any:
            return sys.modules["flask"].abort(404) if row is None else row

        @outside.core("a query", extension.query.Query, f"{querying} get get_or_404 first_or_404")
        class ModelQuery(Query):
            def get(self, key: Any) -> Any:
                return self.narrowed().first()

            def get_or_404(self, key: Any, description: Any = None) -> Any:
                return found(self.get(key))

            def first_or_404(self, description: Any = None) -> Any:
                return found(self.first())

        outside.stands_in(extension.model._QueryProperty, "__get__")(
            lambda descriptor, row, cls: ModelQuery([cls], True, ())
        )

    if sqlmodel:

        @outside.stands_in(sqlmodel.Session, "exec")
        def execute_plainly(session: Any, statement: Any, **options: Any) -> Rows:
            return Result(selected_by(statement), len(selected_by(statement)) == 1, steps_of(statement))

        outside.models(sqlmodel, "col")(lambda attribute: attribute)

    # The VM keeps a mapped object's values, and none of the bookkeeping that a real session needs.
    is_column = outside.on_host(lambda attribute: isinstance(attribute.property, orm.ColumnProperty))

    @outside.models(orm.InstrumentedAttribute, "__get__")
    def read(attribute: Any, row: Any, owner: Any = None) -> Any:
        if row is None:
            return attribute
        if attribute.key not in vars(row) and not is_column(attribute):
            outside.decline("a relationship that was not loaded")
        return vars(row).get(attribute.key)

    @outside.models(orm.InstrumentedAttribute, "__set__")
    def write(attribute: Any, row: Any, value: Any) -> None:
        vars(row)[attribute.key] = value

    outside.models(orm.attributes, "set_attribute")(
        lambda row, key, value, initiator=None: vars(row).update({key: value})
    )
    for registry in orm.mapperlib._all_registries():
        for mapper in registry.mappers:
            if "__init__" in vars(mapper.class_):
                outside.models(mapper.class_, "__init__")(mapper.class_manager.original_init)


def _shape(types: Types, cls: Any) -> Shape | None:
    if "_sa_class_manager" not in vars(cls):
        return None
    return types.once(
        ("sqlalchemy", cls), lambda: _Mapped(types, cls, functools.partial(_columns, types, cls))
    )


def _columns(types: Types, cls: Any) -> list[Member]:
    members = []
    for name, each in cls.__mapper__.columns.items():
        try:
            kind = getattr(each.type, "impl_instance", each.type)
            python_class, is_nullable = kind.python_type, each.nullable
        except (NotImplementedError, AttributeError):
            members.append(untried_column(name))
            continue
        is_aware = getattr(kind, "timezone", False)
        lowest = 1 if each.primary_key else None
        members.append(
            column(types, name, python_class, is_nullable=is_nullable, lowest=lowest, is_aware=is_aware)
        )
    return members


class _Mapped(Row):
    def create(self, svm: SVM, place: Place) -> Value:
        values = self.values(place)
        if hasattr(self.cls, "__pydantic_validator__"):
            values |= {
                "__pydantic_fields_set__": set(values),
                "__pydantic_extra__": None,
                "__pydantic_private__": None,
            }
        return svm.create_object(self.cls, values)


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    shape=_shape,
    assumption=(
        "each query of SQLAlchemy's is valid and gives any rows, whatever came before; a result is read"
        " once, and writing succeeds"
    ),
    usual=("sqlalchemy.exc.UnboundExecutionError",),
)

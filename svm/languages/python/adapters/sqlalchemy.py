"""SQLAlchemy's sessions, and SQLModel's. A query gives any number of any rows."""

from __future__ import annotations

import functools
import itertools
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
    counts, totals = range(2**63), ("count", "sum", "min", "max", "avg")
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

    @outside.core("a row", sqlalchemy.Row, "")
    class Row:
        def __init__(self, cells: list[Any]) -> None:
            self.cells = tuple(cells)

        def __getitem__(self, index: Any) -> Any:
            return self.cells[index]

        def __iter__(self) -> Iterator[Any]:
            return iter(self.cells)

        def __len__(self) -> int:
            return len(self.cells)

        def __repr__(self) -> str:
            return repr(self.cells)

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

    added: list[tuple[Any, Any]] = []  # Each row waits here with its session until that is flushed.
    stored: list[Any] = []
    sources: dict[type, Any] = {}  # By the base of a class of rows: the query that gave such objects.
    events: list[str] = []  # What the sessions did that may change a later answer.
    changes: list[int] = []  # For each assignment to a row, the number of events before it. Only in the VM.
    maybe_flushed: list[Any] = []
    base_of = outside.on_host(lambda cls: cls.__mapper__.base_mapper.class_)

    def cell(question: str, selected: Any, source: str) -> Any:
        if isinstance(selected, orm.QueryableAttribute):
            return getattr(outside.answer(question, selected.class_), selected.key)
        if isinstance(selected, type):
            base = base_of(selected)
            is_new = any(isinstance(row, base) for row in [*stored, *maybe_flushed])
            if sources.setdefault(base, source) != source or is_new:
                outside.mark("a session may give an object that it has already, which was not tried")
            return outside.answer(question, selected)
        if function_in(selected) == "count":
            return outside.answer(question, counts)
        outside.mark("a computed column was tried only with ints, texts and NULL")
        return outside.answer(question, outside.VALUE)

    class Rows:
        """What a result and a query of the older kind share."""

        def __init__(self, selected: list[Any], is_single: bool, steps: tuple[str, ...] = ("where",)) -> None:
            self.selected, self.is_single, self.steps = selected, is_single, steps
            self.name = ""
            are_totals = [function_in(each) in totals for each in selected] or [False]
            self.is_total = all(are_totals) and not any(step in regrouping for step in steps)
            self.is_narrower = not self.is_total and any(step not in harmless for step in steps)
            if any(are_totals) and not all(are_totals) and "group_by" not in steps:
                outside.beyond("a column beside a total")
            for step in steps:
                if selected and step not in keeping_columns:
                    outside.beyond(f"a query's `{step}`")

        def ask(self) -> None:
            self.name = outside.turn("query")
            maybe_flushed.extend([row for _, row in added])

        def count(self) -> Any:
            if not self.name:
                self.ask()
            return 1 if self.is_total else outside.answer(f"the number of rows of {self.name}", counts, 1)

        def row(self, number: int) -> Any:
            if not self.selected:
                outside.decline("the rows of such a statement")
            row = f"row {number + 1} of {self.name}"
            if self.is_narrower:
                outside.doubt("the query's conditions may rule this row out", row)
            may_repeat = len(self.selected) > 1 or "join" in self.steps
            cells = []
            for at, each in enumerate(self.selected):
                question = f"column {at + 1} of {row}" if self.selected[1:] else row
                cells.append(cell(question, each, question if may_repeat else self.name))
            return cells[0] if self.is_single else Row(cells)

        def __iter__(self) -> Iterator[Any]:
            return iter(self.all())

        def all(self) -> list[Any]:
            return [self.row(number) for number in range(self.count())]

        def first(self) -> Any:
            return self.row(0) if self.count() else None

        def only(self, is_required: bool) -> Any:
            count = self.count()
            if is_required and not count:
                outside.throw(exc.NoResultFound("No row was found when one was required"))
            if count > 1:
                outside.doubt("the query's conditions may allow one row at most")
                outside.throw(exc.MultipleResultsFound("Multiple rows were found when one was required"))
            return self.row(0) if count else None

        def one_or_none(self) -> Any:
            return self.only(is_required=False)

        def one(self) -> Any:
            return self.only(is_required=True)

        def scalars(self) -> Self:
            self.is_single = True
            return self

        def unique(self) -> Self:
            return self

        fetchall, fetchone = all, first

        def __getattr__(self, name: str) -> Any:
            if name == "rowcount":
                return self.count()
            if self.is_single or name not in ("scalar", "scalar_one", "scalar_one_or_none"):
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
        """Each step makes another query, with its own answer."""

        events_before = changes_before = 0

        def count(self) -> Any:
            if not self.name or self.events_before < len(events):
                self.ask()
                self.events_before, self.changes_before = len(events), len(changes)
            elif self.changes_before < len(changes) or "join" in self.steps:
                outside.mark("a query that is run again was tried only with the same number of rows")
            return super().count()

        def then(self, step: str) -> Self:
            return type(self)(self.selected, self.is_single, (*self.steps, step))

        def order_by(self, *args: Any) -> Self:
            return self.then("order_by")

        def narrowed(self, *args: Any, **options: Any) -> Self:
            return self.then("where")

        def limit(self, number: Any) -> Self:
            return self.then("where").then("limit")

        def join(self, *args: Any, **options: Any) -> Self:
            return self.then("outerjoin" if options else "join")

        options, offset = order_by, limit
        filter = filter_by = where = distinct = narrowed

        def scalar(self) -> Any:
            if not self.is_total:
                outside.beyond("`scalar` of a query that may have several rows", True)
            return self.order_by().scalars().first()

    def selected_by(statement: Any) -> list[Any]:
        return [each["expr"] for each in getattr(statement, "column_descriptions", ())]

    def result_of(statement: Any, is_single: bool) -> Result:
        if not selected_by(statement):  # An update also changes the objects that the session holds.
            events.append("loss")
        result = Result(selected_by(statement), is_single, steps_of(statement))
        result.ask()
        return result

    @outside.stands_in(orm.Session, "execute")
    def execute(session: Any, statement: Any, *args: Any, **options: Any) -> Rows:
        return result_of(statement, False)

    outside.stands_in(orm.Session, "scalars")(lambda *args, **options: execute(*args).scalars())
    outside.stands_in(orm.Session, "scalar")(lambda *args, **options: execute(*args).scalars().first())
    outside.stands_in(orm.Session, "query")(
        lambda session, *selected: Query(
            list(selected), len(selected) == 1 and isinstance(selected[0], type), ()
        )
    )
    outside.stands_in(orm.Session, "get")(lambda session, cls, key, **options: Rows([cls], True).first())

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
        events.append("add")

    @outside.stands_in(orm.Session, "add_all")
    def add_all(session: Any, rows: Any) -> None:
        for row in rows:
            add(session, row)

    @outside.stands_in(orm.Session, "flush")
    def flush(session: Any, *args: Any) -> None:
        events.append("flush")
        for row in reversed(take_added(session)):
            stored.append(row)
            unset = [name for name in filled_on_saving(type(row)) if getattr(row, name) is None]
            saved = unset and outside.answer(outside.turn("saved row"), type(row))
            for name in unset:
                setattr(row, name, getattr(saved, name))

    @outside.stands_in(orm.Session, "commit")
    def commit(session: Any) -> None:
        flush(session)
        events.append("reload")

    @outside.stands_in(orm.Session, "refresh", "expire")
    def refresh(session: Any, instance: Any, *args: Any, **options: Any) -> None:
        if not any(each is instance for each in stored) or len(events) in changes:
            outside.mark("a row that is read again was tried only unchanged")
        events.append("reload")

    @outside.stands_in(orm.Session, "delete")
    def delete(session: Any, row: Any) -> None:
        if filled_on_saving(type(row)) is None or any(each is row for _, each in added):
            outside.decline("deleting such an object")
        events.append("delete")

    @outside.stands_in(orm.Session, "rollback")
    def roll_back(session: Any) -> None:
        take_added(session)
        events.append("loss")

    @outside.stands_in(orm.Session, "close")
    def close(session: Any) -> None:
        take_added(session)
        if "reload" in events:  # What a commit has expired cannot be loaded any more.
            events.append("loss")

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
            return result_of(statement, len(selected_by(statement)) == 1)

        outside.models(sqlmodel, "col")(lambda attribute: attribute)

    # The VM keeps a mapped object's values, and none of the bookkeeping that a real session needs.
    is_column = outside.on_host(lambda attribute: isinstance(attribute.property, orm.ColumnProperty))

    is_validated = outside.on_host(lambda attribute: attribute.key in attribute.parent.validators)
    converted: list[str] = []  # These attributes were given values that may read back as others.

    @outside.on_host
    def kept_class(attribute: Any) -> type | None:
        """The class of the values that a column gives back as they were stored."""
        kind = attribute.property.columns[0].type
        kind = kind.impl_instance if type(kind).__module__.startswith("sqlmodel.") else kind
        kinds = {sqlalchemy.Integer: int, sqlalchemy.String: str, sqlalchemy.Boolean: bool}
        return next((cls for each, cls in kinds.items() if isinstance(kind, each)), None)

    @outside.on_host
    def is_set_on_update(attribute: Any) -> bool:
        columns = getattr(attribute.property, "columns", ())
        return any(getattr(each, name, None) for each in columns for name in ("onupdate", "server_onupdate"))

    @outside.models(orm.InstrumentedAttribute, "__get__")
    def read(attribute: Any, row: Any, owner: Any = None) -> Any:
        if row is None:
            return attribute
        if attribute.key not in vars(row) and not is_column(attribute):
            outside.decline("a relationship that was not loaded")
        if events and (
            "loss" in events
            or (attribute.key in converted and ("flush" in events or "reload" in events))
            or ("flush" in events and is_set_on_update(attribute))
            or (any(each is row for each in maybe_flushed) and vars(row).get(attribute.key) is None)
        ):
            outside.mark("a column that the session may have changed or expired was tried only unchanged")
        return vars(row).get(attribute.key)

    @outside.models(orm.InstrumentedAttribute, "__set__")
    def write(attribute: Any, row: Any, value: Any) -> None:
        if is_validated(attribute):
            outside.beyond("a column's validator")
        if is_column(attribute) and value is not None and type(value) is not kept_class(attribute):
            converted.append(attribute.key)
        changes.append(len(events))
        vars(row)[attribute.key] = value

    outside.models(orm.attributes, "set_attribute")(
        lambda row, key, value, initiator=None: write(getattr(type(row), key), row, value)
    )
    for registry in orm.mapperlib._all_registries():
        for mapper in registry.mappers:
            if "__init__" in vars(mapper.class_):
                outside.models(mapper.class_, "__init__")(mapper.class_manager.original_init)


def _shape(types: Types, cls: Any) -> Shape | None:
    if "_sa_class_manager" not in vars(cls):
        return None
    columns, has_hook = functools.partial(_columns, types, cls), cls.__mapper__._reconstructor is not None
    return types.once(("sqlalchemy", cls), lambda: _Mapped(types, cls, columns, has_hook))


def _converts_results(kind: object) -> bool:
    """Whether a column's type gives other values than the type that it wraps."""
    subclasses = itertools.takewhile(lambda cls: cls.__name__ != "TypeDecorator", type(kind).__mro__)
    hooks = {"process_result_value", "result_processor"}
    return hasattr(kind, "impl_instance") and any(hooks & vars(cls).keys() for cls in subclasses)


def _columns(types: Types, cls: Any) -> list[Member]:
    members = []
    for name, each in cls.__mapper__.columns.items():
        if _converts_results(each.type):
            members.append(untried_column(name))
            continue
        try:
            kind = getattr(each.type, "impl_instance", each.type)
            python_class, is_nullable = kind.python_type, each.nullable
        except (NotImplementedError, AttributeError):
            members.append(untried_column(name))
            continue
        is_aware = getattr(kind, "timezone", False)
        lowest = 1 if each.primary_key and each.autoincrement else None
        members.append(
            column(types, name, python_class, is_nullable=is_nullable, lowest=lowest, is_aware=is_aware)
        )
    return members


class _Mapped(Row):
    def attributes(self, svm: SVM, place: Place) -> dict[str, Value]:
        values = self.values(place)
        if hasattr(self.cls, "__pydantic_validator__"):
            values |= {
                "__pydantic_fields_set__": set(values),
                "__pydantic_extra__": None,
                "__pydantic_private__": None,
            }
        return values


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    stands_for_a_database=True,
    shape=_shape,
    assumption=(
        "each query of SQLAlchemy's is valid and gives any rows but the inputs, whatever came before;"
        " nobody else writes meanwhile, a result is read once, and writing succeeds"
    ),
    usual=("sqlalchemy.exc.UnboundExecutionError",),
)

"""The queries of Django's ORM, and its mail. A query gives any number of any rows."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    from django.core.mail import EmailMessage
    from django.db import models, transaction
    from django.utils.connection import BaseConnectionHandler
    from django.utils.tree import Node

    counts, texts = range(2**31), (models.CharField, models.TextField)
    written: list[Any] = []

    class Query:
        """What has been asked of a query set. Only plain equalities are made to hold of its rows."""

        def __init__(self, model: Any) -> None:
            self.model, self.is_narrower = model, False
            self.equalities: tuple[tuple[str, Any], ...] = ()
            self.columns: Any = None
            self.added: tuple[str, ...] = ()
            self.most: Any = None
            self.name: str | None = None

        def count(self) -> Any:
            if self.name is None:
                self.name = outside.turn(f"{self.model.__name__} query")
            count = outside.answer(f"the number of rows of {self.name}", counts, 1)
            outside.assume(self.most is None or count <= self.most)
            if self.model in written:
                outside.doubt("what the function wrote to the database may rule this answer out")
            return count

        def row(self, number: int) -> Any:
            row = outside.answer(f"row {number + 1} of {self.name}", self.model)
            for name, value in self.equalities:
                setattr(row, name, value)
            if self.is_narrower:
                outside.doubt(
                    "the query's conditions may rule this row out", f"row {number + 1} of {self.name}"
                )
            for name in self.added:
                setattr(
                    row, name, outside.answer(f"{name} of row {number + 1} of {self.name}", outside.VALUE)
                )
            return row if self.columns is None else self.columns(row)

    def query_of(rows: Any) -> Any:
        if "asked" not in vars(rows):
            rows.asked = Query(rows.model)
        return rows.asked

    def refined(rows: Any, *args: Any, **options: Any) -> Any:
        """The same rows, to be asked for again."""
        new, old = type(rows)(rows.model), query_of(rows)
        new.asked = Query(rows.model)
        vars(new.asked).update(vars(old), name=None)
        return new

    outside.stands_in(
        models.QuerySet, "_chain", "all", "order_by", "reverse", "distinct", "using", "only", "defer"
    )(refined)
    outside.stands_in(models.QuerySet, "select_related", "prefetch_related", "select_for_update", "alias")(
        refined
    )

    @outside.on_host
    def field_named(model: Any, name: str) -> tuple[str, bool, str] | None:
        """The attribute that a plain lookup is about, whether its values are text, and its column's."""
        fields = {key: field for field in model._meta.concrete_fields for key in (field.name, field.attname)}
        name = model._meta.pk.attname if name == "pk" else name
        return (name, isinstance(fields[name], texts), fields[name].attname) if name in fields else None

    @outside.stands_in(models.QuerySet, "filter")
    def narrowed(rows: Any, *conditions: Any, **lookups: Any) -> Any:
        new = refined(rows)
        if new.asked.most is not None and lookups:
            outside.decline("filtering a slice")
        new.asked.is_narrower |= bool(conditions)
        for lookup, value in lookups.items():
            field = field_named(rows.model, lookup.removesuffix("__exact"))
            if (
                field is not None
                and field[1] == isinstance(value, str)
                and not hasattr(value, "resolve_expression")
            ):
                # A foreign key may be looked up by an object or by its id.
                new.asked.equalities += ((field[0] if isinstance(value, models.Model) else field[2], value),)
            else:
                new.asked.is_narrower = True
        return new

    outside.stands_in(models.QuerySet, "exclude")(lambda rows, *conditions, **lookups: narrowed(rows, True))

    @outside.stands_in(models.QuerySet, "none")
    def no_rows(rows: Any) -> Any:
        return part(rows, slice(0))

    @outside.stands_in(models.QuerySet, "annotate")
    def annotated(rows: Any, *unnamed: Any, **named: Any) -> Any:
        outside.beyond("an annotation of a query set", True)
        new = narrowed(rows, True)
        new.asked.added += (*[each.default_alias for each in unnamed], *named)
        return new

    def cells(row: Any, names: tuple[Any, ...]) -> dict[str, Any]:
        if not all(
            isinstance(name, str) and hasattr(type(row), name) + (name in vars(row)) for name in names
        ):
            outside.decline("columns of related rows")
        names = names or tuple(field.attname for field in row._meta.concrete_fields)
        return {name: getattr(row, f"{name}_id" if f"{name}_id" in vars(row) else name) for name in names}

    @outside.stands_in(models.QuerySet, "values")
    def as_dicts(rows: Any, *names: Any, **named: Any) -> Any:
        new = annotated(rows, **named) if named else refined(rows)
        new.asked.columns = lambda row: cells(
            row, (*names, *named, *[each for each in new.asked.added if each not in named])
        )
        return new

    @outside.stands_in(models.QuerySet, "values_list")
    def as_tuples(rows: Any, *names: Any, flat: bool = False) -> Any:
        new = refined(rows)
        new.asked.columns = lambda row: (
            next(iter(cells(row, names).values())) if flat else tuple(cells(row, names).values())
        )
        return new

    @outside.stands_in(models.QuerySet, "_fetch_all")
    def fetch(rows: Any) -> None:
        if rows._result_cache is None:
            query = query_of(rows)
            rows._result_cache = [query.row(number) for number in range(query.count())]

    @outside.stands_in(models.QuerySet, "__getitem__")
    def part(rows: Any, key: Any) -> Any:
        if rows._result_cache is not None or not isinstance(key, slice):
            return list(rows)[key]
        if min(key.start or 0, key.stop or 0) < 0 or key.step is not None:
            outside.decline("such a slice of a query set")
        new = refined(rows)
        new.asked.most = None if key.stop is None else max(key.stop - (key.start or 0), 0)
        return new

    @outside.stands_in(models.QuerySet, "count")
    def count(rows: Any) -> Any:
        return query_of(rows).count()

    outside.stands_in(models.QuerySet, "exists")(lambda rows: count(rows) > 0)
    outside.stands_in(models.QuerySet, "iterator")(lambda rows, chunk_size=None: iter(rows))

    @outside.stands_in(models.QuerySet, "first")
    def first(rows: Any) -> Any:
        return query_of(rows).row(0) if count(rows) else None

    @outside.stands_in(models.QuerySet, "last")
    def last(rows: Any) -> Any:
        outside.beyond("the order of a query set", True)
        return first(rows)

    @outside.stands_in(models.QuerySet, "get")
    def only_one(rows: Any, *conditions: Any, **lookups: Any) -> Any:
        rows = narrowed(rows, *conditions, **lookups)
        outside.assume(count(rows) <= 1)
        return existing(rows)

    @outside.stands_in(models.QuerySet, "latest", "earliest")
    def latest(rows: Any, *names: str) -> Any:
        outside.beyond("the order of a query set", True)
        return existing(rows)

    def existing(rows: Any) -> Any:
        if not count(rows):
            outside.throw(rows.model.DoesNotExist(f"{rows.model.__name__} matching query does not exist."))
        return query_of(rows).row(0)

    @outside.stands_in(models.QuerySet, "aggregate")
    def totals(rows: Any, *unnamed: Any, **named: Any) -> dict[str, Any]:
        named |= {each.default_alias: each for each in unnamed}
        return {key: total_of(rows, total) for key, total in named.items()}

    def total_of(rows: Any, total: Any) -> Any:
        if isinstance(total, models.Count):
            is_plain = not total.distinct and total.filter is None
            return count(rows if is_plain else narrowed(rows, True))
        if not count(rows):
            return total.default
        field = field_named(rows.model, getattr(total.source_expressions[0], "name", ""))
        if field is None or not isinstance(total, models.Min | models.Max | models.Sum):
            outside.decline("such an aggregate")
        if isinstance(total, models.Sum):
            outside.mark("a sum was tried only within the range of its column")
        return getattr(outside.answer(outside.turn("aggregate row"), rows.model), field[0])

    @outside.stands_in(models.QuerySet, "update")
    def update(rows: Any, **values: Any) -> Any:
        number = count(refined(rows))
        written.append(rows.model)
        return number

    @outside.core("the counts of deleted rows", dict, "")
    class Deleted:
        pass

    outside.stands_in(models.QuerySet, "delete")(lambda rows: (update(rows), Deleted()))

    @outside.stands_in(models.QuerySet, "bulk_create")
    def write_all(rows: Any, objects: Any, *args: Any, **options: Any) -> Any:
        outside.beyond("writing rows in bulk", True)
        written.append(rows.model)
        return list(objects)

    outside.stands_in(models.QuerySet, "bulk_update")(lambda *args, **options: len(write_all(*args[:2])))

    @outside.on_host
    def stamped(model: Any) -> tuple[Any, ...]:
        return tuple(field for field in model._meta.concrete_fields if hasattr(field, "auto_now"))

    @outside.stands_in(models.Model, "save")
    def save(row: Any, *args: Any, **options: Any) -> None:
        written.append(type(row))
        for field in stamped(type(row)):
            if field.auto_now or field.auto_now_add:
                field.pre_save(row, row.pk is None)
        row._state.adding = False
        if row.pk is None:
            row.pk = outside.answer(outside.turn("new primary key"), range(1, 2**31), 1)

    @outside.stands_in(models.Model, "delete")
    def delete(row: Any, *args: Any, **options: Any) -> tuple[int, Deleted]:
        if row.pk is None:
            outside.decline("deleting a row that has no primary key")
        written.append(type(row))
        row.pk = None
        return outside.answer(outside.turn("number of deleted rows"), counts, 1), Deleted()

    @outside.stands_in(models.Model, "refresh_from_db")
    def refresh(row: Any, *args: Any, **options: Any) -> None:
        outside.mark("a row that is read again was tried only unchanged")

    outside.models(models.manager.BaseManager, "db_manager")(lambda manager, using=None, hints=None: manager)
    connection = outside.on_host(BaseConnectionHandler.__getitem__)
    outside.models(BaseConnectionHandler, "__getitem__")(lambda handler, alias: connection(handler, alias))
    outside.models(models.base, "ModelState")(lambda: outside.bare(models.base.ModelState))

    @outside.models(Node, "create")
    def new_condition(cls: Any, children: Any = None, connector: Any = None, negated: bool = False) -> Any:
        node = object.__new__(cls)
        Node.__init__(node, children, connector or cls.default, negated)
        return node

    outside.stands_in(transaction.Atomic, "__enter__", "__exit__")(lambda block, *error: None)

    @outside.stands_in(transaction, "on_commit")
    def on_commit(func: Any, using: Any = None, robust: bool = False) -> None:
        outside.beyond("the time of a commit", True)
        func()

    outside.stands_in(EmailMessage, "send")(lambda message, fail_silently=False, **options: 1)


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    assumption=(
        "each query of Django's is valid and gives any rows, whatever came before; `get` never finds two;"
        " saving and sending mail succeed, and send no signal"
    ),
    usual=("django.core.exceptions.ObjectDoesNotExist",),
)

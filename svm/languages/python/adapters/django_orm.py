"""The queries of Django's ORM, and its mail. A query gives any number of any rows."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import types

    from django.core.mail import EmailMessage
    from django.db import models, transaction
    from django.utils.connection import BaseConnectionHandler
    from django.utils.tree import Node

    counts, texts = range(2**63), (models.CharField, models.TextField)
    written: list[Any] = []
    newly_keyed: list[Any] = []

    class Query:
        """What has been asked of a query set. Only plain equalities are made to hold of its rows."""

        def __init__(self, model: Any) -> None:
            self.model, self.is_narrower = model, False
            self.equalities: tuple[tuple[str, Any], ...] = ()
            self.columns: Any = None
            self.added: tuple[str, ...] = ()
            self.most: Any = None
            self.is_sliced = False
            self.owners: tuple[str, ...] = ()  # A related manager gives its rows the object that it is of.
            self.name: str | None = None
            self.writes_before = 0
            self.given: tuple[int, ...] = ()

        def count(self) -> Any:
            if self.name is None or self.writes_before < len(written):
                self.name = outside.turn(f"{self.model.__name__} query")
                self.writes_before, self.given = len(written), ()
            count = outside.answer(f"the number of rows of {self.name}", counts, 1)
            outside.assume(self.most is None or count <= self.most)
            if self.model in written:
                outside.doubt("what the function wrote to the database may rule this answer out")
            return count

        def row(self, number: int) -> Any:
            question = f"row {number + 1} of {self.name}"
            if number in self.given and self.columns is None:
                outside.beyond("fetching a row again, which makes another object,", True)
            self.given += (number,)
            row = outside.answer(question, self.model)
            for name, value in self.equalities:
                if isinstance(value, models.Model) and name not in self.owners:
                    value = loaded_again(value, getattr(row, name))
                    outside.doubt("the query's conditions may rule this row out", f"{question}.{name}")
                setattr(row, name, value)
            if self.is_narrower:
                outside.doubt("the query's conditions may rule this row out", question)
            for name in self.added:
                setattr(row, name, outside.answer(f"{name} of {question}", outside.VALUE))
            return row if self.columns is None else self.columns(row)

    def loaded_again(known: Any, related: Any) -> Any:
        """Another object for a known row. It has none of the changes that were made to the first."""
        outside.assume(related is not None)
        related.pk = known.pk
        return related

    def query_of(rows: Any) -> Any:
        if "asked" not in vars(rows):
            rows.asked = Query(rows.model)
        rows.asked.owners += tuple([field.name for field in rows._known_related_objects])
        return rows.asked

    # Each method that has no stand-in works on the SQL query, which the stand-ins neither build nor read.
    @outside.models(types.SimpleNamespace(getter=vars(models.QuerySet)["query"].fget), "getter")
    def sql_query(rows: Any) -> Any:
        outside.beyond("this use of a query set")
        return rows._query

    def whole(rows: Any) -> Any:
        if query_of(rows).is_sliced:
            raise TypeError("a query set cannot be filtered, ordered or changed once it is sliced")
        return rows

    @outside.stands_in(models.QuerySet, "_chain", "all")
    def refined(rows: Any) -> Any:
        """The same rows, to be asked for again."""
        new, old = type(rows)(rows.model), query_of(rows)
        new.asked = Query(rows.model)
        vars(new.asked).update(vars(old), name=None)
        return new

    outside.stands_in(models.QuerySet, "order_by", "reverse", "distinct")(
        lambda rows, *names: refined(whole(rows))
    )
    outside.stands_in(models.QuerySet, "using", "select_related", "select_for_update", "alias")(
        lambda rows, *args, **options: refined(rows)
    )

    @outside.stands_in(models.QuerySet, "only", "defer")
    def deferring(rows: Any, *names: Any) -> Any:
        outside.beyond("a deferred column", True)
        return refined(rows)

    @outside.stands_in(models.QuerySet, "prefetch_related")
    def prefetching(rows: Any, *lookups: Any) -> Any:
        if not all(isinstance(each, str) for each in lookups):
            outside.beyond("a `Prefetch`", True)
        return refined(rows)

    @outside.on_host
    def field_named(model: Any, name: str) -> tuple[str, type | None, str] | None:
        """The attribute of a plain lookup, the class that its column gives back unchanged, and its column."""
        fields = {key: field for field in model._meta.concrete_fields for key in (field.name, field.attname)}
        name = model._meta.pk.attname if name == "pk" else name
        if name not in fields:
            return None
        field = column = fields[name]
        while column.is_relation:
            column = column.target_field
        kinds: dict[Any, type] = {texts: str, models.IntegerField: int, models.BooleanField: bool}
        kept = next((cls for kind, cls in kinds.items() if isinstance(column, kind)), None)
        return name, None if hasattr(column, "from_db_value") else kept, field.attname

    @outside.stands_in(models.QuerySet, "filter")
    def narrowed(rows: Any, *conditions: Any, **lookups: Any) -> Any:
        new = refined(whole(rows) if conditions or lookups else rows)
        new.asked.is_narrower |= bool(conditions)
        for lookup, value in lookups.items():
            field = field_named(rows.model, lookup.removesuffix("__exact"))
            value = value.value if isinstance(value, models.Choices) else value
            if field is not None and (value is None or type(value) is field[1]):
                new.asked.equalities += ((field[2], value),)
            elif field is not None and field[0] != field[2] and isinstance(value, models.Model):
                new.asked.equalities += ((field[0], value),)
            else:
                new.asked.is_narrower = True
        return new

    outside.stands_in(models.QuerySet, "exclude")(
        lambda rows, *conditions, **lookups: narrowed(rows, *conditions, *lookups)
    )

    @outside.stands_in(models.QuerySet, "none")
    def no_rows(rows: Any) -> Any:
        new = refined(rows)
        new.asked.most = 0
        return new

    @outside.stands_in(models.QuerySet, "annotate")
    def annotated(rows: Any, *unnamed: Any, **named: Any) -> Any:
        outside.beyond("an annotation of a query set", True)
        new = refined(rows)
        new.asked.is_narrower = True
        new.asked.added += (*[each.default_alias for each in unnamed], *named)
        return new

    def cells(row: Any, names: tuple[Any, ...]) -> dict[str, Any]:
        if not all(
            isinstance(name, str) and (name in vars(row) or field_named(type(row), name)) for name in names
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
        if (flat and names[1:]) or len(set(names)) < len(names):
            outside.decline("such a list of columns")
        new = refined(rows)
        new.asked.columns = lambda row: (
            next(iter(cells(row, names).values())) if flat else tuple(cells(row, names).values())
        )
        return new

    @outside.stands_in(models.QuerySet, "_fetch_all")
    def fetch(rows: Any) -> None:
        if rows._result_cache is None:
            rows._result_cache = fetched(query_of(rows))

    def fetched(query: Any) -> list[Any]:
        return [query.row(number) for number in range(query.count())]

    @outside.stands_in(models.QuerySet, "__getitem__")
    def part(rows: Any, key: Any) -> Any:
        ends = (key.start or 0, key.stop or 0) if isinstance(key, slice) else (key,)
        if not all(isinstance(end, int) and end >= 0 for end in ends):
            outside.decline("such an index of a query set")
        if rows._result_cache is not None:
            return rows._result_cache[key]
        if not isinstance(key, slice):
            query = query_of(rows)
            return query.row(key) if outside.is_known(key) and key < query.count() else fetched(query)[key]
        if key.step is not None:
            outside.decline("such a slice of a query set")
        new = refined(rows)
        new.asked.is_sliced = True
        new.asked.most = None if key.stop is None else max(key.stop - (key.start or 0), 0)
        return new

    @outside.stands_in(models.QuerySet, "count")
    def count(rows: Any) -> Any:
        return query_of(rows).count() if rows._result_cache is None else len(rows._result_cache)

    outside.stands_in(models.QuerySet, "exists")(lambda rows: count(rows) > 0)

    @outside.stands_in(models.QuerySet, "iterator")
    def streamed(rows: Any, chunk_size: int | None = None) -> Any:
        if chunk_size is not None and chunk_size <= 0:
            outside.decline("such a size of chunks")
        return (row for row in fetched(query_of(rows)))

    @outside.stands_in(models.QuerySet, "first")
    def first(rows: Any) -> Any:
        query = query_of(rows)
        if query.is_sliced:
            outside.beyond("the first row of a slice", True)
        return query.row(0) if query.count() else None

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
        if not query_of(rows).count():
            outside.throw(rows.model.DoesNotExist(f"{rows.model.__name__} matching query does not exist."))
        return query_of(rows).row(0)

    @outside.stands_in(models.QuerySet, "aggregate")
    def totals(rows: Any, *unnamed: Any, **named: Any) -> dict[str, Any]:
        named |= {each.default_alias: each for each in unnamed}
        return {key: total_of(rows, total) for key, total in named.items()}

    def total_of(rows: Any, total: Any) -> Any:
        if type(total) not in (models.Count, models.Min, models.Max, models.Sum, models.Avg):
            outside.decline("such an aggregate")
        source = total.source_expressions[0]
        field = field_named(rows.model, source.name) if type(source) is models.F else None
        if "output_field" in vars(total) or (
            total.default is not None and (field is None or type(total.default) is not field[1])
        ):
            outside.beyond("an aggregate that is converted", True)
        query = query_of(rows)
        # A count leaves out NULLs, and one of a relation counts the related rows.
        counts_each_row = type(source) is models.expressions.Star or field == field_named(rows.model, "pk")
        is_count = type(total) is models.Count
        has_other_rows = total.filter is not None or query.columns is not None
        if has_other_rows or (is_count and (total.distinct or not counts_each_row)):
            query = Query(rows.model)
            outside.doubt("the aggregate may rule this answer out")
        if is_count:
            return query.count()
        if not query.count():
            return total.default
        if field is None or type(total) is models.Avg:
            outside.decline("such an aggregate")
        if isinstance(total, models.Sum):
            outside.mark("a sum was tried only within the range of its column")
        return getattr(outside.answer(outside.turn("aggregate row"), rows.model), field[2])

    @outside.stands_in(models.QuerySet, "update")
    def update(rows: Any, **values: Any) -> Any:
        number = count(refined(whole(rows)))
        written.append(rows.model)
        rows._result_cache = None
        return number

    @outside.core("the counts of deleted rows", dict, "")
    class Deleted:
        pass

    @outside.stands_in(models.QuerySet, "delete")
    def delete_all(rows: Any) -> tuple[int, Deleted]:
        if query_of(rows).columns is not None:
            outside.decline("deleting columns of rows")
        return update(rows), Deleted()

    @outside.stands_in(models.QuerySet, "bulk_create")
    def write_all(rows: Any, objects: Any, *args: Any, **options: Any) -> Any:
        outside.beyond("writing rows in bulk", True)
        written.append(rows.model)
        return list(objects)

    outside.stands_in(models.QuerySet, "bulk_update")(lambda *args, **options: len(write_all(*args[:2])))

    @outside.on_host
    def stamped(model: Any) -> tuple[Any, ...]:
        return tuple(field for field in model._meta.concrete_fields if hasattr(field, "auto_now"))

    @outside.on_host
    def is_filled_on_saving(model: Any) -> bool:
        """Whether the database, or a field of the project's own, may put a value into the object."""
        return any(
            (field.db_returning and not isinstance(field, models.AutoField))
            or not field.pre_save.__module__.startswith("django.")
            for field in model._meta.concrete_fields
        )

    @outside.stands_in(models.Model, "save")
    def save(row: Any, *args: Any, **options: Any) -> None:
        written.append(type(row))
        if is_filled_on_saving(type(row)):
            outside.beyond("a column that is filled in on saving", True)
        if newly_keyed:  # A related object may have got its key after it was assigned.
            row._prepare_related_fields_for_save("save")
        for field in stamped(type(row)):
            if field.auto_now or field.auto_now_add:
                field.pre_save(row, row.pk is None or getattr(row, field.attname) is None)
        row._state.adding = False
        if row.pk is None:
            row.pk = outside.answer(outside.turn("new primary key"), range(1, 2**63), 1)
            newly_keyed.append(row)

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
    outside.core(
        "a row's state",
        models.base.ModelState,
        "",
        inner={"django": "adding adding= db db= fields_cache fields_cache="},
    )(models.base.ModelState)
    outside.models(models.base, "ModelState")(lambda: outside.bare(models.base.ModelState))

    @outside.models(Node, "create")
    def new_condition(cls: Any, children: Any = None, connector: Any = None, negated: bool = False) -> Any:
        node = object.__new__(cls)
        Node.__init__(node, children, connector or cls.default, negated)
        return node

    @outside.stands_in(transaction.Atomic, "__enter__")
    def begin(block: Any) -> None:
        if block.durable:
            outside.beyond("a durable transaction", True)

    @outside.stands_in(transaction.Atomic, "__exit__")
    def end(block: Any, exc_type: Any, exc_value: Any, traceback: Any) -> None:
        if exc_type is not None:  # A rollback changes what the queries so far would give.
            written.append(None)

    @outside.stands_in(transaction, "on_commit")
    def on_commit(func: Any, using: Any = None, robust: bool = False) -> None:
        outside.beyond("the time of a commit", True)
        func()

    outside.stands_in(EmailMessage, "send")(
        lambda message, fail_silently=False, **options: 1 if message.recipients() else 0
    )


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    stands_for_a_database=True,
    assumption=(
        "each query of Django's is valid and gives any rows, whatever came before; `get` never finds two;"
        " nobody else writes meanwhile; saving and sending mail succeed, and send no signal"
    ),
    usual=("django.core.exceptions.ObjectDoesNotExist",),
)

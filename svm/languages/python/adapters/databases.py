"""DB-API connections and cursors. A query gives any number of rows, as far as its text allows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import collections.abc
    import pkgutil
    import re
    import sys

    # Strings, quoted names and comments are found in one pass, since each may hold another's signs.
    quoted_or_comment = re.compile(r"""('[^']*')|("[^"]*")|--.*|/\*[\s\S]*?\*/""")
    nested = re.compile(r"\([^()]*\)")
    selected = re.compile(r"select (?:distinct )?(.*?) ?(?:\bfrom\b|$)|.*\breturning (.*)")
    # Each bracket and each string has become a `#` by the time that these are used.
    plain = re.compile(r'\s*[a-z_"*][\w."*]*( as \S+)?\s*')
    named = re.compile(r'(?:.* as |.*# |\s*(?:[\w"]+\.)*)"?(\w+)"?\s*')
    total = re.compile(r"\s*(count|sum|avg|min|max|total) ?#( as \S+)?\s*")
    regrouped = re.compile(r"\b(group by|having|union|intersect|except|limit|offset)\b")
    narrowed = re.compile(r"\b(not null|returning)\b")
    limit = re.compile(r"\blimit (\d+) ?(?:offset\b|for\b|;|$)")
    names_columns = re.compile(r"^Row$|^dict_row$|DictCursor$")
    counts = range(2**31)
    sqlite_options = ("database", "timeout", "check_same_thread", "isolation_level", "uri")

    class Query:
        """Where its text is not understood, it gives any rows, and a failure that needs them is in doubt."""

        def __init__(self, sql: Any) -> None:
            if not outside.is_known(sql) or not isinstance(sql, str):
                outside.decline("a query whose text is not fixed")
            bare = quoted_or_comment.sub(lambda found: "#" if found[1] else found[2] or " ", sql.lower())
            self.name, text = outside.turn("query"), " ".join(bare.split())
            is_pairwise = re.search(r"\b(min|max) ?\([^()]*,", text)
            while nested.search(text):
                text = nested.sub("#", text)
            found, most = selected.match(text), limit.search(text)
            self.writes = text.startswith(("insert", "update", "delete", "create", "drop", "alter"))
            self.columns = (found[1] or found[2] or "").split(",") if found else []
            are_totals = [total.fullmatch(each) for each in self.columns] or [None]
            is_total = all(are_totals) and not (regrouped.search(text) or is_pairwise or self.writes)
            self.fixed_count = 1 if is_total else 0 if self.writes and not found else None
            self.counts = range(int(most[1]) + 1) if most else counts
            self.is_open_ended = not self.columns or any(each.strip().endswith("*") for each in self.columns)
            is_plain = found and all(map(plain.fullmatch, self.columns)) and not narrowed.search(text)
            self.is_understood = bool(is_total or is_plain)

        def count(self) -> Any:
            if self.fixed_count is not None:
                return self.fixed_count
            if not self.is_understood:
                outside.doubt("the query's text may rule this answer out")
            return outside.answer(f"the number of rows of {self.name}", self.counts)

        def cell(self, row: int, column: Any) -> Any:
            kind = outside.VALUE
            if self.is_open_ended:
                outside.note("a row whose columns the query does not list has each one that is asked for")
            else:
                names = [found and found[1] for found in map(named.fullmatch, self.columns)]
                column = names.index(column.lower()) if str(column).lower() in names else column
                if column not in range(len(names)):
                    outside.decline("a column that the query does not name")
                if self.columns[column].strip().startswith("count") and total.fullmatch(self.columns[column]):
                    kind = counts
            return outside.answer(f"column {column!r} of row {row + 1} of {self.name}", kind)

    @outside.core("a row", tuple, "")
    class Row:
        """A row whose columns have names, or are not all known."""

        def __init__(self, query: Query, number: int, has_names: bool) -> None:
            self.query, self.number, self.has_names = query, number, has_names

        def __getitem__(self, column: Any) -> Any:
            if not outside.is_known(column) or not isinstance(column, int | str):
                outside.decline("this use of a row")
            if isinstance(column, str) and not self.has_names:
                outside.doubt("the connection may have a row factory")
                raise TypeError("tuple indices must be integers or slices, not str")
            return self.query.cell(self.number, column)

        def __bool__(self) -> bool:
            return True

        def __getattr__(self, name: str) -> Any:
            outside.decline("this use of a row")

    @outside.core(
        "a cursor",
        collections.abc.Iterator,
        "execute executemany fetchone fetchall close row_factory=",
        plausible="executescript fetchmany connection",
    )
    class Cursor:
        def __init__(self, connection: Any, *factories: Any, **options: Any) -> None:
            self.connection, self.is_closed = connection, False
            self.row_factory = next(iter([*factories, *options.values()]), connection.row_factory)
            self.query: Any = None
            self.fetched = 0

        def check_is_open(self) -> None:
            if self.is_closed or self.connection.is_closed:
                outside.decline("a query after `close`")

        def execute(self, sql: Any = None, /, *parameters: Any, **options: Any) -> Any:
            if (
                options
                or parameters[1:]
                or not all(isinstance(each, tuple | list | dict) for each in parameters)
            ):
                outside.beyond("a query with such arguments", True)
            return self.run(sql, next(iter([*parameters, *options.values()]), ()))

        def run(self, sql: Any, parameters: Any) -> Any:
            self.check_is_open()
            connection, self.query, self.fetched = self.connection, Query(sql), 0
            outside.tell(f"runs {self.query.name}:", (" ".join(sql.split()), parameters))
            if outside.answer(f"{self.query.name} fails", bool):
                if self.query.writes and outside.answer(f"{self.query.name} breaks a constraint", bool):
                    outside.throw(connection.driver.IntegrityError("the database refuses it"))
                outside.throw(connection.driver.OperationalError("the database refuses it"))
            if connection.has_written and not self.query.writes:
                outside.doubt("what the function wrote to the database may rule this answer out")
            connection.has_written = connection.has_written or self.query.writes
            if connection.driver.__name__ == "pymysql":
                return outside.answer(f"the rowcount of {self.query.name}", counts, 0)
            return None if connection.driver.__name__ == "psycopg2" else self

        executemany = executescript = execute

        def fetchone(self) -> Any:
            self.check_is_open()
            query, number = self.query, self.fetched
            if query is None or (self.connection.driver.__name__ != "sqlite3" and query.fixed_count == 0):
                outside.beyond("fetching where there is no result")
            if query is None or number >= query.count():
                return None
            self.fetched += 1
            has_names = self.row_factory is not None
            if has_names and not names_columns.search(getattr(self.row_factory, "__name__", "")):
                outside.decline("such a row factory")
            if query.is_open_ended or has_names:
                return Row(query, number, has_names)
            return tuple([query.cell(number, column) for column in range(len(query.columns))])

        def __iter__(self) -> Iterator[Any]:
            return self

        def __next__(self) -> Any:
            if (row := self.fetchone()) is None:
                raise StopIteration
            return row

        def fetchall(self) -> list[Any]:
            return list(self)

        def fetchmany(self, size: int = 1) -> list[Any]:
            return [row for _, row in zip(range(size), self, strict=False)]

        def __getattr__(self, name: str) -> Any:
            if name not in ("rowcount", "lastrowid") or self.query is None or not self.query.writes:
                outside.decline("this part of a cursor")
            if name == "rowcount":
                outside.doubt("the statement may rule this number of rows out")
            return outside.answer(f"the {name} of {self.query.name}", range(name == "lastrowid", 2**31))

        def __enter__(self) -> Self:
            if self.connection.driver.__name__ == "sqlite3":
                raise TypeError("'sqlite3.Cursor' object does not support the context manager protocol")
            return self

        def close(self) -> None:
            self.is_closed = True

        def __exit__(self, *error: object) -> None:
            self.close()

    @outside.core(
        "a connection",
        object,
        "cursor execute executemany commit rollback close row_factory=",
        plausible="executescript row_factory",
    )
    class Connection:
        def __init__(self, driver: Any, row_factory: Any = None) -> None:
            self.driver, self.row_factory = driver, row_factory
            self.has_written = self.is_closed = False

        def cursor(self, *args: Any, **options: Any) -> Cursor:
            if self.is_closed:
                outside.decline("a cursor after `close`")
            factory = {"psycopg": "row_factory", "psycopg2": "cursor_factory"}.get(self.driver.__name__)
            if any(name != factory for name in options) or (args and self.driver.__name__ != "pymysql"):
                outside.beyond("a cursor with such options", True)
            return Cursor(self, *args, **options)

        def execute(self, sql: Any = None, /, *parameters: Any, **options: Any) -> Any:
            if self.driver.__name__ not in ("sqlite3", "psycopg"):
                outside.decline("this part of a connection")
            return self.cursor().execute(sql, *parameters, **options)

        executemany = executescript = execute

        def __enter__(self) -> Self:
            return self

        def close(self) -> None:
            self.is_closed = True

        def __exit__(self, error: object = None, *details: object) -> None:
            if self.is_closed:
                outside.decline("a transaction after `close`")
            outside.tell(
                f"ends {outside.turn('transaction')} with", "commit" if error is None else "rollback"
            )

        def commit(self) -> None:
            self.__exit__()

        def rollback(self) -> None:
            self.__exit__(True)

        def __getattr__(self, name: str) -> Any:
            outside.decline("this part of a connection")

    def adapt(driver: Any, *classes: type) -> None:
        @outside.stands_in(driver, "connect")
        def connect(*args: Any, **options: Any) -> Connection:
            place = args[0] if args else options.get("database")
            if (
                driver.__name__ == "sqlite3"
                and outside.is_known(place)
                and (not place or "memory" in str(place))
            ):
                outside.decline("a database in memory")
            if driver.__name__ == "sqlite3" and (
                args[1:] or any(each not in sqlite_options for each in options)
            ):
                outside.beyond("a connection with such options", True)
            if outside.answer(f"{outside.turn('connection')} cannot be made", bool):
                outside.throw(driver.OperationalError("cannot connect"))
            return Connection(
                driver,
                options.get("row_factory") or options.get("cursor_factory") or options.get("cursorclass"),
            )

        def connection() -> Connection:
            outside.note("a connection or cursor that is an input is open, and has no row factory")
            return Connection(driver)

        def cursor() -> Cursor:
            return connection().cursor()

        for maker, cls in zip((connection, cursor), classes, strict=True):
            maker.__name__ = f"{driver.__name__}_{maker.__name__}"
            outside.makes(cls)(maker)

    classes_by_driver = {
        "sqlite3": ("sqlite3:Connection", "sqlite3:Cursor"),
        "psycopg": ("psycopg:Connection", "psycopg:Cursor"),
        "psycopg2": ("psycopg2.extensions:connection", "psycopg2.extensions:cursor"),
        "pymysql": ("pymysql:Connection", "pymysql.cursors:Cursor"),
    }
    for name, class_names in classes_by_driver.items():
        if name in sys.modules:
            adapt(sys.modules[name], *map(pkgutil.resolve_name, class_names))


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    stands_for_a_database=True,
    tells_effects=True,
    assumption=(
        "each SQL query is valid with its parameters, and gives any rows of ints, texts and NULLs,"
        " whatever came before, or an OperationalError or IntegrityError whose message does not matter"
    ),
)

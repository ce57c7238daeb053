"""The stand-ins for object-relational mappers, against the real libraries on SQLite."""

import subprocess
import sys

import pytest

from tests.tui.cli.running import symdb_process, write

NO_PATH_FAILS = "no path fails, but the database was only a stand-in, which nothing checks against a real one"
DJANGO = """
from django.db import connection, models, transaction
from django.db.models import Count, Max, Q
class Words(models.TextField):
    def from_db_value(self, value, expression, connection): return value.split()
class Shelf(models.Model):
    rank = models.IntegerField(db_default=3)
class Hooked(models.Model):
    size = models.IntegerField(default=0)
    @classmethod
    def from_db(cls, db, names, values): return cls(size=None)
class Book(models.Model):
    size = models.BigIntegerField(default=2**40)
    year = models.IntegerField(null=True)
    price = models.DecimalField(max_digits=3, decimal_places=1, default=1)
    tags = Words(default="a")
    shelf = models.ForeignKey(Shelf, models.CASCADE)
books = Book.objects
def bug_wide_column(): assert (book := books.first()) is None or book.size < 2**31
def bug_converted_column(): return (book := books.first()) and book.tags.upper()
def bug_loading_hook(): return (row := Hooked.objects.first()) and row.size + 1
def bug_converted_lookup(): return (book := books.filter(price=1).first()) and book.price * 1.5
def bug_related_lookup():
    if shelf := Shelf.objects.first():
        shelf.note = 1
        return (book := books.filter(shelf=shelf).first()) and book.shelf.note
def bug_union():
    assert (b := books.filter(year=1).union(books.all()).order_by("id").first()) is None or b.year
def bug_deferred(): return (book := books.only("id").first()) and vars(book)["year"]
def bug_state(): assert (book := books.first()) is None or book._state.adding
def bug_count_of_nulls(): return (rows := books.all()).exists() and 1 / rows.aggregate(n=Count("year"))["n"]
def bug_filtered_total():
    return (rows := books.all()).exists() and rows.aggregate(n=Max("size", filter=Q(year=1)))["n"] + 1
def bug_fetched_twice():
    if (rows := books.all()).exists(): rows[0].note = 1; return rows[0].note
def bug_slice(): return books.all()[1:].exclude(year=1).count()
def bug_database_default(): shelf = Shelf(); shelf.save(); return shelf.rank.resolve_expression
def bug_durable():
    with transaction.atomic(), transaction.atomic(durable=True): pass
def bug_count_after_a_write():
    if (rows := books.all()).exists(): rows.delete(); return 1 / rows.count()
def safe_equality(): return (book := books.filter(year=1).first()) and 1 / book.year
def safe_first(): return (rows := books.order_by("id")).exists() and rows[0].size + 1
def safe_count(): return (rows := books.all()).exists() and 1 / rows.aggregate(n=Count("id"))["n"]
def safe_related(shelf: Shelf):
    assert (book := books.filter(shelf=shelf).first()) is None or book.shelf_id == shelf.id
def safe_created(shelf: Shelf): return 1 / books.create(shelf=shelf).pk
"""
DJANGO_RUN = """
import django
django.setup()
from shop import models as probes
with probes.connection.schema_editor() as editor:
    for model in (probes.Shelf, probes.Hooked, probes.Book): editor.create_model(model)
probes.Hooked.objects.create()
probes.books.create(shelf=probes.Shelf.objects.create())
def run(probe): probe()
"""
ALCHEMY = """
import sqlite3
from sqlalchemy import String, TypeDecorator, func, orm, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column
class Base(orm.DeclarativeBase): pass
class Words(TypeDecorator):
    impl, cache_ok = String, True
    def process_result_value(self, value, dialect): return value.split()
class User(Base):
    __tablename__ = "user"
    id: Mapped[int] = mapped_column(primary_key=True)
    age: Mapped[int] = mapped_column(default=0)
class Note(Base):
    __tablename__ = "note"
    id: Mapped[int] = mapped_column(primary_key=True)
    tags = mapped_column(Words, nullable=False, default="a")
def bug_converted_column(s: Session): return (note := s.get(Note, 1)) and note.tags.upper()
def bug_one_object(s: Session):
    if (a := s.get(User, 1)) and (b := s.get(User, 1)): a.age = 1; b.age = 0; return 1 / a.age
def bug_refined(s: Session): return (rows := s.query(User)).count() and rows.offset(1).first().age
def bug_row_of_one_column(s: Session): return s.query(func.count(User.id)).first() + 1
def bug_row_is_no_tuple(s: Session): return s.execute(select(func.count())).one() + (1,)
def bug_computed(s: Session): assert not isinstance(s.scalar(select(func.avg(User.age))), float)
def bug_detached(s: Session): user = s.get(User, 1); s.commit(); s.close(); return user and user.age
def bug_rolled_back(s: Session):
    if user := s.get(User, 1): user.age = 1; s.rollback(); return 1 / user.age
def bug_updated(s: Session):
    if user := s.get(User, 1): user.age = 1; s.execute(update(User).values(age=0)); return 1 / user.age
def bug_read_back(s: Session): s.add(user := User(age="5")); s.commit(); return user.age.upper()
def bug_flushed_by_a_query(s: Session): s.add(user := User()); s.query(User).count(); assert not user.id
def bug_count_after_a_write(s: Session):
    before = (rows := s.query(User)).count(); s.add(User()); assert rows.count() == before
def bug_repeated(s: Session):
    assert not (row := s.execute(select(User, User)).first()) or row[0] is not row[1]
def bug_beside_a_total(s: Session):
    return s.execute(select(func.count(), User.age).where(User.id < 0)).one()[1] + 1
def bug_scalars_twice(s: Session): return s.scalars(select(func.count())).scalar_one()
def bug_cursor_option(s: Session): sqlite3.connect("a.db").cursor(dictionary=None)
def bug_closed_connection(s: Session): db = sqlite3.connect("a.db"); db.close(); db.cursor()
def bug_closing_argument(s: Session): sqlite3.connect("a.db").cursor().close(1)
def bug_closed_file(s: Session): (file := open("a.bin", "wb")).close(); iter(file)
def safe_row(s: Session): (count,) = s.query(func.count(User.id)).one(); return 1 / (count + 1)
def safe_refreshed(s: Session):
    s.add(user := User(age=1)); s.commit(); s.refresh(user); return user.age / user.id
def safe_changed(s: Session):
    if user := s.query(User).filter_by(id=1).one_or_none(): user.age += 1; s.commit(); return user.age
"""
ALCHEMY_RUN = """
import sqlalchemy
from shop import models as probes
def run(probe):
    engine = sqlalchemy.create_engine("sqlite://")
    probes.Base.metadata.create_all(engine)
    with probes.Session(engine) as session: session.add_all([probes.User(), probes.Note()]); session.commit()
    probe(probes.Session(engine))
"""
EACH_BUG = """
for name in [name for name in vars(probes) if name.startswith("bug_")]:
    try: run(getattr(probes, name))
    except Exception: print(name)
"""
SETTINGS = """
INSTALLED_APPS, SECRET_KEY = ["shop"], "a"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
"""


@pytest.mark.parametrize(
    ("source", "runner"), [(DJANGO, DJANGO_RUN), (ALCHEMY, ALCHEMY_RUN)], ids=["django", "sqlalchemy"]
)
def test_what_fails_on_a_real_database_is_not_verified(tmp_path, monkeypatch, source, runner):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "settings")
    for name, text in {"settings.py": SETTINGS, "shop/__init__.py": "", "shop/models.py": source}.items():
        write(tmp_path / name, text)
    script = [sys.executable, "-c", runner + EACH_BUG]
    failing = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()
    assert len(failing) == source.count("def bug_")
    options = ("--json", "--timeout", 30, "--max-runs", 0)
    results = symdb_process("check", "shop/models.py", *options, cwd=tmp_path).json["results"]
    reasons = {each["function"]: each["reason"] for each in results}
    assert [name for name in failing if reasons[name] == NO_PATH_FAILS] == []
    assert "verified" not in {each["verdict"] for each in results if each["function"] in failing}
    safe = [each["reason"] for each in results if each["function"].startswith("safe_")]
    assert safe == [NO_PATH_FAILS] * source.count("def safe_")

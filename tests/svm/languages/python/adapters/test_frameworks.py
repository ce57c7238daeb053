"""The inputs and queries of frameworks. A real run with the real library confirms each failure."""

import pytest

from tests.svm.languages.python import oracle
from tests.svm.languages.python.adapters.test_mappers import NO_PATH_FAILS
from tests.svm.languages.python.models import bodies
from tests.tui.cli.running import symdb_process, write

MODELS = """
from django.db import models
class Order(models.Model):
    quantity = models.PositiveIntegerField(default=1)
    note = models.CharField(max_length=5, null=True)
    def bug_share(self): return 100 // (self.quantity - 737)
    def bug_delete(self): self.delete(); self.delete()
    def safe_share(self): return 100 // (self.quantity + 1)
class Item(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    def safe_sibling(self): return Item.objects.filter(order=self.order_id).first() is None
"""
VIEWS = """
from django.http import HttpResponse
from shop.models import Order
def bug_page(request):
    return HttpResponse(100 // (len(request.GET.get("page", "a")) - 3))
def bug_note(request):
    order = Order.objects.filter(quantity=2).first()
    return HttpResponse(order.note.upper() if order else "")
def bug_copy(request): return dict(request.GET).get("q", "").strip()
def bug_change(request): request.GET["page"] = "1"
def safe_list(request): return request.GET.getlist("q"), request.POST.get("q", "").strip()
def safe_count(request):
    return 100 // (Order.objects.count() + 1)
"""
ALCHEMY = """
from sqlalchemy import select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, scoped_session, sessionmaker
class Base(DeclarativeBase): pass
class User(Base):
    __tablename__ = "user"
    id: Mapped[int] = mapped_column(primary_key=True)
    age: Mapped[int]
def bug_get(session: Session, key: int): return session.get(User, key).age
def bug_first(session: Session):
    user = session.scalars(select(User)).first()
    return 100 // (user.age - 737) if user else 0
def bug_query(session: Session): return session.query(User).all()[0]
def bug_undone(session: Session):
    user = User(age=1)
    session.add(user); session.rollback(); session.commit()
    return user.id + 1
def bug_committed_elsewhere(session: Session):
    user = User(age=1)
    session.add(user); Session().commit()
    return user.id + 1
def safe_closed_elsewhere(session: Session):
    user = User(age=1)
    session.add(user); Session().close(); session.commit()
    return user.id + 1
scoped = scoped_session(sessionmaker())
def safe_scoped():
    user = User(age=1)
    scoped.add(user); scoped.commit()
    return user.id + 1
def safe_get(session: Session, key: int):
    user = session.get(User, key)
    return user and user.age
"""
PYDANTIC = """
from datetime import datetime
from pydantic import BaseModel, Field, field_validator
class Line(BaseModel):
    quantity: int = Field(ge=0, le=9)
    name: str = "a"
    @field_validator("quantity")
    @classmethod
    def odd(cls, value):
        if value % 2 == 0:
            raise ValueError("even")
        return value
class Visit(BaseModel):
    at: datetime = Field(gt=datetime(2020, 1, 1))
def bug_zone(visit: Visit): assert visit.at.tzinfo is None
class Page(BaseModel):
    size: int = Field(default=0, gt=0)
    title: str = None
    tags: list[str] = Field(default_factory=list, min_length=1)
def bug_default_of_a_factory(page: Page): return page.tags[0]
def bug_default_beyond_its_bound(page: Page): return 1 // page.size
def bug_default_of_another_type(page: Page): return page.title.upper()
class Step(BaseModel):
    size: int = 0
    _positive = field_validator("size")(lambda value: max(value, 1))
def bug_default_that_no_validator_sees(step: Step): return 1 // step.size
def bug_seven(line: Line): return 1 // (line.quantity - 7)
def safe_even(line: Line): return 1 // (line.quantity - 4) // (line.quantity - 11)
"""
COMMANDS = """
import click
@click.command()
@click.argument("name")
@click.option("--loud/--quiet")
def bug_greet(name, loud): return name[0] if loud else name
@click.command()
@click.option("--size", type=click.Choice(["s", "m"]), default="s")
def safe_size(size): return {"s": 1, "m": 2}[size]
@click.command()
@click.option("--colour/--plain", default=None)
def bug_undecided(colour): return colour + 1
"""
FLASK = """
import os
from flask import Flask, abort, request, session
from flask_sqlalchemy import SQLAlchemy
os.makedirs("uploads/small")
app, db = Flask(__name__), SQLAlchemy()
class Note(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    size = db.Column(db.Integer, nullable=False)
@app.get("/")
def bug_page(): return str(100 // (request.args.get("page", 1, type=int) - 737))
@app.get("/safe")
def safe_page(): return str(100 // max(request.args.get("page", 1, type=int), 1))
@app.post("/order")
def bug_json(): return request.get_json()["price"]
@app.route("/login", methods=["GET", "POST"])
def bug_form(): return request.form["email"].split("@")[1] if request.method == "POST" else ""
@app.get("/me")
def bug_session(): return session["user"]
@app.get("/key")
def bug_header(): return request.headers.get("Authorization").strip()
@app.get("/<int:number>/<word>")
def safe_route(number, word): return word[0] if 1 // (number + 1) else abort(404)
@app.get("/all/", defaults={"path": ""})
@app.get("/all/<path:path>")
def bug_default(path): return path[0]
@app.get("/name/<key>")
@app.get("/number/<int:key>")
def bug_two_rules(key): return key.upper()
@app.get("/note")
def bug_row(): return str(1 // (Note.query.first_or_404().size - 737))
@app.get("/first/<int:key>")
def bug_missing(key): return str(db.session.get(Note, key).size)
"""
PARSERS = """
import argparse, enum
Colour = enum.Enum("Colour", {"RED": "red", "BLUE": "blue"})
def bug_member():
    parser = argparse.ArgumentParser()
    parser.add_argument("--colour", type=Colour, choices=list(Colour), default=Colour.RED)
    return {Colour.RED: 1}[parser.parse_args().colour]
"""
PROJECTS = {
    "django": {
        "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')\n",
        "settings.py": "INSTALLED_APPS = ['shop']\nSECRET_KEY = 'a'\n",
        "shop/__init__.py": "",
        "shop/models.py": MODELS,
        "shop/views.py": VIEWS,
    },
    "sqlalchemy": {"shop/users.py": ALCHEMY},
    "flask": {"shop/site.py": FLASK},  # The standard library has a `site` too.
    "pydantic": {"shop/lines.py": PYDANTIC},
    "commands": {"shop/commands.py": COMMANDS, "shop/parsers.py": PARSERS},
}


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_bugs_are_confirmed_and_the_rest_is_verified(tmp_path, files):
    for name, text in files.items():
        write(tmp_path / name, text)
    results = symdb_process("check", "shop", "--json", "--timeout", 30, cwd=tmp_path).json["results"]
    named = [each for each in results if "bug_" in each["function"] or "safe_" in each["function"]]
    assert len(named) == sum(text.count("def bug_") + text.count("def safe_") for text in files.values())
    for result in named:
        safe = "unknown" if result["reason"] == NO_PATH_FAILS else "verified"
        assert result["verdict"] == ("failed" if "bug_" in result["function"] else safe), result
        assert (
            safe == "unknown"
            or not any("each query" in each for each in result["assumptions"])
            or result["failures"]
        )
        assert all(failure["confirmed"] for failure in result["failures"])


def test_a_made_request_reads_without_the_place_of_its_maker(tmp_path):
    view = "import django.http\ndef page(request):\n    return [request][len(request.GET)]\n"
    for name, text in (PROJECTS["django"] | {"shop/views.py": view}).items():
        write(tmp_path / name, text)
    [result] = symdb_process("check", "shop/views.py", "--json", cwd=tmp_path).json["results"]
    decisions = str(result["failures"][0]["decisions"])
    assert "request(method=" in decisions and "<locals>" not in decisions


@pytest.mark.slow
def test_a_stored_value_that_only_a_check_rejects_is_speculative(tmp_path):
    methods = """
    def parsed(self): return self.note and json.loads(self.note)["key"]
    def asserted(self): assert self.quantity != 7
    def split(self): return self.note and self.note.split("|")[1]
    def narrowed(self, n: int): return [1 // n for _ in Order.objects.filter(quantity__gt=5)[:1]]
    def ruled_out(self): return [1 // each.quantity for each in Order.objects.filter(quantity__gt=5)[:1]]
    def computed(self): return 1 // self.quantity
    def argument(self, text: str): return json.loads(text)
    def added(self, request): return request.profile
"""
    for name, text in PROJECTS["django"].items():
        write(tmp_path / name, text)
    write(tmp_path / "shop/models.py", "import json" + MODELS.partition("    def ")[0] + methods)
    results = symdb_process("check", "shop/models.py", "--json", "--timeout", 1, cwd=tmp_path).json["results"]
    ranks = [each["failures"][0]["rank"] for each in results]
    assert ranks == ["speculative"] * 3 + ["ordinary", "speculative", "ordinary", "ordinary", "speculative"]


def test_what_only_a_running_flask_application_has_is_no_failure(tmp_path):
    views = """
    import hashlib
    from flask import current_app, g, render_template, request, url_for
    from flask_login import current_user, login_required
    def hooked(): return g.user.name
    def configured(): return 1 // current_app.config["LIMIT"]
    def rendered(): return render_template("a.html", link=url_for("a"))
    def late(): return hashlib.pbkdf2_hmac("md5", b"", b"", id(g) % 2 + 1), request.url, current_user.id
    @login_required
    def private(): return current_user.id
    """
    write(tmp_path / "views.py", views)
    results = symdb_process("check", "views.py", "--json", "--timeout", 1, cwd=tmp_path).json["results"]
    assert [(each["verdict"], each["possible_failures"]) for each in results] == [("unknown", [])] * 5


@pytest.mark.parametrize(
    ("arguments", "failing"),
    [
        (["'--m', choices='rw', default='r'"], "{'r': 1, 'w': 2}[given.m]"),
        (["'x', type=float"], "given.x > 1e9 or int(given.x)"),
        (["'--m', type=lambda word: int(word, 16), choices=[10]"], "1 // (given.m != 10)"),
        (
            [f"'--{name}', dest='m', action='append_const', const='{name}'" for name in "ab"],
            "1 // (given.m != ['b', 'a'])",
        ),
        (["'-n', '--num', action=Flag"], "1 // (given.num != '-n')"),
    ],
)
def test_a_command_line_that_is_not_tried_prevents_a_proof(tmp_path, arguments, failing):
    added = "".join(f" parser.add_argument({each})\n" for each in arguments)
    action = "class Flag(argparse.Action):\n def __call__(self, parser, given, value, flag): given.num = flag"
    source = f"import argparse\n{action}\ndef f():\n parser = argparse.ArgumentParser()\n{added}"
    result = oracle.check(tmp_path, f"{source} given = parser.parse_args()\n return {failing}", timeout=1)
    assert result.verdict != "verified"


UNTRIED = {
    "django": """
from django.db import models
class Shift(models.Model):
    start = models.TimeField(null=True)
    def f(self): return self.start and 1 // self.start.hour
    def deferred(self): return self.__dict__["id"]
def session(request): return request.session.session_key.upper()
def route(request): assert request.resolver_match is None
""",
    "sqlalchemy": ALCHEMY.partition("def ")[0]
    + """
class Pet(Base):
    __tablename__ = "pet"
    id: Mapped[int] = mapped_column(primary_key=True)
def outer(session: Session):
    row = session.execute(select(User.id, Pet.id).join(Pet, Pet.id == User.id, isouter=True)).first()
    return row and row[1] + 1
def wider(session: Session):
    row = session.execute(select(User.id).add_columns(User.age)).first()
    assert row is None or len(row) == 1
""",
    "commands": """
import click
@click.command()
@click.option("--path", type=click.Path(exists=True))
def omitted(path: str): return path.upper()
@click.command()
@click.option("--dry-run", is_flag=True)
def misnamed(dry: bool = False): return dry
""",
    "flask": """
import flask
app = flask.Flask(__name__)
@app.route("/a/<float:n>")
def converted(n: int): return f"{n:d}"
@app.route("/b/<int:n>")
@app.route("/b")
def lacking(n): return str(n)
@app.route("/c/<int:n>")
def misnamed(m: int = 0): return str(m)
""",
}


@pytest.mark.parametrize("library", UNTRIED)
def test_what_a_framework_gives_and_symdb_does_not_try_prevents_a_proof(tmp_path, library):
    for name, text in (PROJECTS[library] | {"shop/models.py": UNTRIED[library]}).items():
        write(tmp_path / name, text)
    results = symdb_process("check", "shop/models.py", "--json", "--timeout", 1, cwd=tmp_path).json["results"]
    assert [each["verdict"] for each in results] == ["unknown"] * UNTRIED[library].count("def ")


VALIDATED = """
from pydantic import BaseModel, Field, model_validator
class Plain(BaseModel):
    a: int = 0
class Other(BaseModel):
    b: int = 0
class Holder(BaseModel):
    held: Plain | None = None
class Derived(BaseModel):
    a: int
    b: int = Field(default_factory=lambda data: data["a"])
class Informed(BaseModel):
    seen: list = []
    @model_validator(mode="after")
    def note(self, info):
        self.seen += [info.mode, info.config["title"]]
        return self
class Source:
    reads = 0
    @property
    def a(self):
        self.reads += 1
        return 1 // self.divisor
def read(divisor):
    source = Source()
    source.divisor = divisor
    return Plain.model_validate(source, from_attributes=True).a, source.reads
"""


@pytest.mark.parametrize(
    ("body", "is_followed"),
    [
        ("Informed().seen", True),
        ("read(1)", True),
        ("Holder(held=Plain(a=n)).model_dump()", True),
        ("Plain(a=n).model_dump(exclude={'a'}, by_alias=False)", True),
        ("read(0)", False),
        ("Derived(a=None)", False),
        ("Plain(a=n).model_dump(unknown=None)", False),
        ("Plain(a=n).model_dump(exclude_none=1)", False),
        ("holder = Holder() ;; holder.held = Other(b=n) ;; holder.model_dump()", False),
    ],
)
def test_pydantic_is_followed_or_left(tmp_path, body, is_followed):
    pytest.importorskip("pydantic")
    program = bodies.program_of(tmp_path, VALIDATED, "n: int", body)
    predicted = oracle.predicted(program, [3])
    if is_followed or not (predicted[0] == "cut" or oracle.follow(program, [3]).marks):
        assert predicted == oracle.actual(program, [3])
        assert not oracle.follow(program, [3]).marks


def test_reading_which_fields_of_an_input_are_set_prevents_a_proof(tmp_path):
    pytest.importorskip("pydantic")
    assert (
        oracle.check(tmp_path, VALIDATED + "def f(p: Plain): assert p.model_fields_set").verdict != "verified"
    )

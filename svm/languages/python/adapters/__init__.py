"""What symdb knows of libraries and of the world outside the program: see docs/adapters.md.

Each file that is named below has one `ADAPTER`, and is imported only once its library is.
"""

ADAPTERS_BY_MODULE: dict[str, tuple[str, ...]] = {
    "os": ("environment", "files", "machine"),
    "subprocess": ("processes",),
    "uuid": ("identifiers",),
    "json": ("json",),
    "urllib.request": ("urllib",),
    "requests": ("requests",),
    "httpx": ("httpx",),
    "sqlite3": ("databases",),
    "psycopg": ("databases",),
    "psycopg2": ("databases",),
    "pymysql": ("databases",),
    "argparse": ("argparse",),
    "click": ("click",),
    "unittest.mock": ("mock",),
    "hypothesis": ("hypothesis",),  # It comes first, since it gives some of a test's parameters.
    "builtins": ("pytest",),  # A test module need not import pytest.
    "icontract": ("icontract",),
    "deal": ("deal",),
    "pydantic_core": ("pydantic",),
    "django": ("django", "django_orm"),
    "sqlalchemy.orm": ("sqlalchemy",),
    "alembic.op": ("alembic",),
    "jinja2": ("jinja",),
    "starlette": ("web",),
    "werkzeug": ("web",),
    "flask": ("flask",),
    "argon2": ("computing",),
    "numpy": ("computing",),
    "polars": ("computing",),
    "PIL": ("computing",),
}

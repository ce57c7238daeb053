"""A value from the environment, the clock or the working folder is no constant, whenever it was read."""

import json
import re
import subprocess
import sys

import pytest

from svm import api
from tests.svm.languages.python import oracle

HEAD = "import os, sys, time, datetime, pathlib\nfrom os import getcwd, getenv\n"


@pytest.mark.parametrize(
    ("value", "source"),
    [
        ("getcwd()", "the working folder"),
        ("pathlib.Path.cwd()", "the working folder"),
        ("datetime.datetime(2020, 1, 1).timestamp()", "the time zone"),
    ],
)
def test_a_read_in_the_call_marks_the_path(tmp_path, value, source):
    result = oracle.check(tmp_path, f"{HEAD}def f(): return {value}")
    assert result.verdict == "unknown" and f"{source} was read" in result.reason


@pytest.mark.parametrize(
    ("top", "source"),
    [
        ("X = int(os.environ.get('WORKERS', '4'))", "the environment"),
        ("Y = getenv('WORKERS')\nX = [Y]", "the environment"),
        ("X = 1\nif getenv('DEBUG'):\n    X = 0", "the environment"),
        ("X = {}\nX['n'] = getenv('N')", "the environment"),
        ("import functools\nX = functools.partial(time.time)()", "the clock"),
        ("X = None\nif getenv('YAML'):\n    import X", "the environment"),
        ("def load(): return os.path.expandvars('$N')\nX = load()", "the environment"),
        ("X = time.time()", "the clock"),
        ("X = len(vars(sys)['argv'])", "the command line"),
        ("import click\nX = click.utils._detect_program_name()", "the command line"),
        ("X = 'pytest' in sys.modules", "the modules that were imported before"),
        ("import select\nX = select.select([], [], [], 0)", "the machine"),
        ("def year(): return datetime.date.today().year\nX = year()", "the clock"),
        ("X = pathlib.Path.cwd() / 'data'", "the working folder"),
        ("X = os.path.abspath('data')", "the working folder"),
        ("X = pathlib.Path('data').resolve()", "a file"),
        ("X = list(os.environ)", "the environment"),
        ("X = os.path.exists('debug')", "a file"),
        ("X = len(open(__file__).read())", "a file"),
        ("X = os.path.realpath('/etc/localtime')", "a file"),
        ("import gettext\nX = gettext.gettext('a')", "the environment"),
        ("X = os.cpu_count()", "the machine"),
        ("import socket\nX = socket.gethostname()", "the machine"),
        ("import random\nX = random.randint(1, 6)", "chance"),
        ("import uuid\nX = uuid.uuid4()", "chance"),
        ("X = hash('a')", "chance"),
        ("from sys import argv as X", "the command line"),
        ("import argparse\nX = argparse.ArgumentParser(add_help=False).parse_args()", "the command line"),
        ("X = time.timezone", "the time zone"),
    ],
)
def test_a_read_at_import_marks_only_the_paths_that_use_it(tmp_path, top, source):
    text = f"{HEAD}{top}\nLIMIT = 3\ndef f(): return X\ndef g(): return 1 // LIMIT"
    result = oracle.check(tmp_path, text)
    assert result.verdict == "unknown" and f"X depends on {source}" in result.reason
    assert oracle.check(tmp_path, text, "g").verdict == "verified"


def test_a_methods_default_marks_only_the_calls_that_use_it(tmp_path):
    text = f"{HEAD}class Log:\n def year(self, day=datetime.date.today()): return day.year\n"
    text += "def f(): return Log().year()\ndef g(): return Log().year(datetime.date(2000, 1, 1))"
    assert "a default of year depends on the clock" in oracle.check(tmp_path, text).reason
    assert oracle.check(tmp_path, text, "g").verdict == "verified"


def test_it_is_followed_from_one_module_to_another(tmp_path):
    (tmp_path / "settings.py").write_text("import os\nN = int(os.getenv('N', '1'))\nM = 2\n")
    (tmp_path / "app.py").write_text(
        "import settings\nfrom settings import N as COUNT, M\nHALF = settings.N // 2\n"
        "def named(): return COUNT\ndef dotted(): return settings.N\ndef derived(): return HALF\n"
        "def plain(): return M + settings.M\n"
    )
    verdicts = [api.check(api.load(each)).verdict for each in api.functions(str(tmp_path / "app.py"))]
    assert verdicts == ["unknown", "unknown", "unknown", "verified"]


def test_a_refusal_that_the_import_swallowed_is_not_the_program_s_failure(tmp_path):
    text = f"try:\n    log = open({str(tmp_path / 'log')!r}, 'w')\nexcept OSError:\n    log = None\n"
    result = oracle.check(tmp_path, f"{text}def f(): log.flush()")
    assert result.verdict == "unknown" and "log depends on an attempt to write" in result.reason


PARTS = """import dataclasses, enum, functools, logging, os, re, sys, types, pathlib
def given(): return int(os.environ.get('N', '1'))
def load(into): into.n = given()
class Conf:
    n = 1
    seen = [1]
    read = load
    @classmethod
    def reset(cls): cls.n = 0
conf, rows, table, log = Conf(), [[1]], {'n': 1}, logging.getLogger('a')
"""
FILLED = {
    "load(conf)": "conf.n",
    "class A(enum.Enum):\n X = 1\n def put(self, n): self.n = n\nx = A.X\nx.put(given())": "x.n",
    "conf.read()": "conf.n",
    "setattr(conf, 'n', given())": "conf.n",
    "conf.n = given()": "conf.n",
    "Conf.n = given()": "conf.n",
    "Conf.seen[0] = given()": "Conf().seen[0]",
    "if not given(): Conf.reset()": "conf.n",
    "same = rows; same[0][0] = given()": "rows[0][0]",
    "first = rows[0]; first[0] = given()": "rows[0][0]",
    "first = rows[0]; rows[0][0] = given()": "first[0]",
    "for row in rows: row[0] = given()": "rows[0][0]",
    "both = [table]; both[0]['n'] = given(); del both": "table['n']",
    "view = types.MappingProxyType(table); table['n'] = given()": "view['n']",
    "get = functools.partial(table.get, 'n'); table.update(n=given())": "get()",
    "put = table.update; put(n=given())": "table['n']",
    "def clear(): table['n'] = 0\nif not given(): clear()": "table['n']",
    "globals().update(n=given())": "n",
    "n = 1; setattr(sys.modules[__name__], 'n', given())": "n",
    "n = given(); m = globals()['n']": "m",
    "if not given(): abs = lambda n: 0": "abs(1)",
    "def pair():\n n = 1\n def put(m):\n  nonlocal n; n = m\n return put, lambda: n\n"
    "put, get = pair(); put(given())": "get()",
    "def last(m=None, seen=[1]):\n if m is not None: seen[0] = m\n return seen[0]\nlast(given())": "last()",
    "def g(n=given()): return n\nm = g()": "m",
    "load.n = given()": "load.n",
    "re.n = given()": "re.n",
    "class A:\n apps = [1]\n if not given(): apps.clear()": "len(A.apps)",
    "by_name = {'a': Conf}\nby_name['a'].n = given()": "Conf.n",
    "log.n = given()": "log.n",
    "def drop(n): table.clear()\nlist(map(drop, range(given() - 1)))": "len(table)",
    "@functools.cache\ndef clear(): table.clear()\nif not given(): clear()": "len(table)",
    "class A:\n def __iadd__(self, n): table.clear()\na = A()\nif not given(): a += 1": "len(table)",
    "class One(type):\n made = {}\n"
    " def __call__(cls): return cls.made.get(cls) or cls.made.setdefault(cls, given())\n"
    "class A(metaclass=One): pass\nA()": "A()",
    "hooks = []\nif given():\n @hooks.append\n def g(): pass": "len(hooks)",
    "setattr(load, 'n', given())": "load.n",
    "class A: n = given()": "A.n",
    "class A: n = given()\nm = A.n": "m",
    "def clear(): table.clear()\n{0: clear, 1: list}[given()]()": "len(table)",
    "class A:\n def __init_subclass__(cls): table.clear()\nif not given():\n class B(A): pass": "len(table)",
    "if given():\n class A(Conf): pass": "len(Conf.__subclasses__())",
}


@pytest.mark.parametrize(("filling", "read"), FILLED.items())
def test_what_an_import_fills_from_the_environment_is_no_constant(tmp_path, filling, read):
    result = oracle.check(tmp_path, f"{PARTS}{filling}\ndef f(): 1 // {read}")
    vars(re).pop("n", None)
    assert result.verdict == "unknown" and "depends on the environment" in result.reason


REACHED_WITHOUT_A_GLOBAL = {
    "own attribute": "class A: n = given()\ndef f(a: A): 1 // a.n",
    "inherited": "class B: n = given()\nclass A(B): pass\ndef f(a: A): 1 // a.n",
    "private": "class A:\n __n = given()\n def m(self): 1 // self.__n\ndef f(a: A): a.m()",
    "set later": "Conf.n = given()\ndef f(c: Conf): 1 // c.n",
    "shared list": "class A: held = table\ntable['n'] = given()\ndef f(a: A): 1 // a.held['n']",
    "absent here": "class A(Conf):\n if not given(): n = 0\ndef f(a: A): 1 // a.n",
    "class's dict": "class A: n = given()\ndef f(a: A): 1 // type(a).__dict__['n']",
    "inner class": "class A:\n class B: n = given()\ndef f(b: A.B): 1 // b.n",
    "default": "class A:\n N = given()\n def m(self, n=N): 1 // n\ndef f(a: A): a.m()",
    "enum": "class A(enum.Enum): N = given()\ndef f(a: A): 1 // a.value",
    "decorator": "def over(n): return lambda g: lambda: (g(), 1 // n)\n@over(given())\ndef f(): pass",
    "chosen": "if given():\n def f(): pass\nelse:\n def f(): 1 // 0",
}


@pytest.mark.parametrize("source", REACHED_WITHOUT_A_GLOBAL.values(), ids=REACHED_WITHOUT_A_GLOBAL)
def test_it_also_comes_through_inputs_and_the_target_itself(tmp_path, source):
    result = oracle.check(tmp_path, PARTS + source)
    assert result.verdict == "unknown" and "depends on the environment" in result.reason


STILL_CONSTANT = {
    "table that is read": "n = table.get(str(given()), 0) + len(table)\ndef f(): 1 // table['n']",
    "table that is copied": "mine = {**table, 'm': given()}\ndef f(): 1 // table['n']",
    "other member": "class A:\n n = given()\n k = 1\n def m(self): 1 // self.k\ndef f(a: A): a.m()",
    "own field": "class A:\n def __init__(self): self.n = given()\na = A()\ndef f(a: A): a.n + 1",
    "member by name": "class A:\n n = given()\n K = 1\nm = A.K\ndef f(): 1 // A.K // m",
    "made logger": "def make(): log.setLevel(given()); return log\nmine = make()\ndef f(): mine.debug('a')",
    "namesake": "DEBUG = given()\nlevel = logging.DEBUG\ndef f(): 1 // level",
    "member from members": "class A:\n n = given()\n K = 1\n L = K * 2\ndef f(): 1 // A.L",
    "view": "import flask\ndef view(): table.clear()\n"
    "route = functools.partial(flask.Flask('a').add_url_rule)\n"
    "route(f'/{given()}', 'a', view)\ndef f(): 1 // table['n']",
    "many imports": "import importlib\nget = functools.partial(importlib.import_module)\n"
    "all = [given(), " + "get('re'),\n" * 200 + "]\ndef f(): 1 // table['n']",
    "logger": "log.setLevel(given())\ndef f(): log.debug('a')",
    "frozen": "n = int(not getattr(sys, 'frozen', False))\ndef f(): 1 // n",
    "logging": "def make(): log.error('a'); return 1\nn = make()\ndef f(): 1 // n",
    "folder": "HOME = pathlib.Path(__file__).resolve().name\ndef f(): HOME[0]",
    "factory": "import time\n@dataclasses.dataclass\nclass A:\n at: float = dataclasses.field("
    "default_factory=time.time)\ndef f(a: A): a.at",
    "loop variable": "a = [k for k in range(given())]\nb = [k for k in (1, 2)]\ndef f(): 1 // b[0]",
    "decorator": "def plain(g): return lambda *args: g(*args)\nlate = plain(given)()\n@plain\ndef f(): pass",
    "route": "import flask\napp = flask.Flask('a')\napp.config['N'] = given()\n@app.route('/')\n"
    "def g(): return 'a'\ndef f(): g()",
    "model": "import pydantic\nclass A(pydantic.BaseModel): n: int\ndef f(a: A): a.n + 1",
}


@pytest.mark.parametrize("source", STILL_CONSTANT.values(), ids=STILL_CONSTANT)
def test_what_lies_beside_such_a_value_is_still_constant(tmp_path, source):
    result = oracle.check(tmp_path, PARTS + source)
    assert result.verdict == "verified", result.reason


def test_one_module_may_fill_another_s_globals(tmp_path):
    (tmp_path / "store.py").write_text(
        "N = 1\nM = 1\nTABLE = {'n': 1}\ndef n(): 1 // N\ndef t(): 1 // TABLE['n']\n"
    )
    (tmp_path / "app.py").write_text(
        "import os, store\nfrom store import *\nstore.N = TABLE['n'] = int(os.getenv('N', '1'))\n"
        "def named(): store.n()\ndef filled(): store.t()\ndef plain(): 1 // M\n"
    )
    verdicts = [api.check(api.load(each)).verdict for each in api.functions(str(tmp_path / "app.py"))]
    assert verdicts == ["unknown", "unknown", "verified"]


BESIDE = {
    "store.py": "TABLE = {'n': 1}\ndef clear(): TABLE.clear()",
    "plugin.py": "from store import TABLE\nTABLE['n'] = 0",
    "dev.py": "N = 0",
    "maybe.py": "import os\nif os.getenv('DEV'): N = 0",
    "keys.py": "import os\nclass Keys: N = int(os.environ.get('N', '1'))",
}
THROUGH_IMPORTS = {
    "if os.getenv('DEV'): from dev import *": "N",
    "try: from local_settings import *\nexcept ImportError: pass": "N",
    "from maybe import *": "N",
    "def fill(module): module.TABLE.update(n=os.getenv('N', 1))\nfill(store)": "store.TABLE['n']",
    "if os.getenv('DEV'):\n for each in (store,): each.clear()": "store.TABLE['n']",
    "if os.getenv('DEV'): import plugin": "store.TABLE['n']",
    "if os.getenv('DEV'):\n from store import clear\n clear()": "store.TABLE['n']",
    "for each in os.getenv('PLUGINS', '').split(): importlib.import_module(each)": "store.TABLE['n']",
    "try: import keys\nexcept ValueError: N = 0": "N",
    "N = importlib.import_module('keys').Keys.N": "N",
}


@pytest.mark.parametrize(("top", "read"), THROUGH_IMPORTS.items())
def test_an_import_that_may_go_otherwise_counts_with_all_that_it_may_do(tmp_path, top, read):
    for name, text in BESIDE.items():
        (tmp_path / name).write_text(text)
    result = oracle.check(tmp_path, f"import importlib, os, store\nN = 1\n{top}\ndef f(): 1 // {read}")
    assert result.verdict == "unknown" and "only its present value" in result.reason


def test_an_import_inside_one_function_does_not_show_in_the_next(tmp_path):
    for name, text in BESIDE.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "app.py").write_text(
        "import store\ndef load(): import plugin\ndef safe(): 1 // store.TABLE['n']\n"
        "def harmless(): import dev"
    )
    results = [api.check(api.load(each)) for each in api.functions(str(tmp_path / "app.py"))]
    assert [each.verdict for each in results] == ["unknown", "verified", "verified"]
    assert results[0].reason == "importing plugin inside a function changes store.TABLE"


def test_django_s_copy_of_a_setting_is_no_constant(tmp_path):
    (tmp_path / "manage.py").write_text("os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'conf')")
    (tmp_path / "conf.py").write_text("import os\nLIMIT = int(os.getenv('N', '1'))\nFIXED = 1\n")
    (tmp_path / "app.py").write_text(
        "from django.conf import settings\nHALF = getattr(settings, 'LIMIT', 1)\n"
        "def read(): 1 // settings.LIMIT\ndef derived(): 1 // HALF\ndef fixed(): 1 // settings.FIXED\n"
    )
    # Django can be set up only once in a process.
    command = [sys.executable, "-m", "tui", "check", "app.py", "--json", "--jobs", "1"]
    report = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout)
    assert [each["verdict"] for each in report["results"]] == ["unknown", "unknown", "verified"]

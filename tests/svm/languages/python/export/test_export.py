"""`symdb tests`, and the pytest plugin, as a user runs them."""

import ast
import os
import random
import re
import subprocess
import sys

import pytest

from svm.engine.scenarios.covering import small_cover
from svm.languages.python.export.source_format import quoted
from tests.svm.languages.python.host.projects import write

SHOP = """
import dataclasses, itertools, random, time
from typing import Callable
from .rates import Rate
_tickets = itertools.count()
issued = []
@dataclasses.dataclass
class Line:
    price: int
class Cart:
    def __init__(self): self.lines = []
    def add(self, price: int):
        if price < 0:
            raise ValueError("no \\"refunds\\" \\x1b[2J\\u202e\\n")
        self.lines.append(Line(price))
        return self
def share(total: int, people: int): return total // people if total else float("nan")
def rate(key: Callable[[], int]): return Rate.HIGH if key() > 3 else [Rate.LOW] * 20
def issue():
    issued.append(1)
    return len(issued)
def letters(): return list({"alpha", "beta", "gamma", "delta"})
def lucky(): return (True if random.randint(1, 999) == 777 else 1), time.time()
def banner(): return "long " * 40, b"x" * 99
def countdown(n: bool): yield from range(n)
"""


def run(folder, *command, **environment):
    quiet = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **environment}
    done = subprocess.run(
        [sys.executable, "-P", "-m", *command],
        cwd=folder,
        env=os.environ | quiet,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    rates = "import enum\nclass Rate(enum.Enum):\n    LOW = 1\n    HIGH = 2"
    write(folder, {"src/shop/__init__.py": "", "src/shop/rates.py": rates, "src/shop/cart.py": SHOP})
    status, output = run(
        folder, "tui", "tests", "src/shop/cart.py", "-o", "tests/test_cart.py", "--timeout", "60"
    )
    assert status == 0, output
    return folder


def test_the_module_passes_pytest_and_ruff(project):
    status, output = run(project.parent, "pytest", "-q", str(project / "tests"), PYTHONHASHSEED="99")
    assert status == 0 and "1 xfailed" in output, output
    for command in (["check", "--extend-select", "E,B"], ["format", "--diff"]):
        status, output = run(project, "ruff", *command, "--isolated", "tests")
        assert status == 0, output


def test_what_the_tests_expect(project):
    text = (project / "tests/test_cart.py").read_text()
    assert text.isascii() and "\x1b" not in text
    for expected in (
        "cart.Line(price=0)",
        "math.isnan(",
        "is shop.rates.Rate.HIGH",
        "(True, 0.0)",
        "reload(cart)",
    ):
        assert expected in text
    assert "alpha" not in text


def test_an_edited_file_is_not_replaced_unasked(project):
    (project / "mine.py").write_text("keep = 1\n")
    status, output = run(project, "tui", "tests", "src/shop/cart.py::share", "-o", "mine.py")
    assert (status, (project / "mine.py").read_text()) == (2, "keep = 1\n")
    assert "--force" in output


def test_a_saved_failure_is_a_test_until_it_is_fixed(tmp_path):
    own_test = "import tui\ndef test_own(): assert tui.share(4) == 3"
    write(
        tmp_path,
        {"tui.py": "def share(n: int): return 12 // n", "test_own.py": own_test, "other.state.json": "{}"},
    )
    assert run(tmp_path, "tui", "check", "tui.py", "--save", "states")[0] == 1
    status, output = run(tmp_path, "pytest", "-q", "-p", "tui.pytest_plugin")
    assert status == 1 and "1 failed, 1 passed" in output and "share(0)" in output, output
    write(tmp_path, {"tui.py": "def share(n: int): return 12 // n if n else 0"})
    status, output = run(tmp_path, "pytest", "-q", "-p", "tui.pytest_plugin")
    assert status == 0 and "2 passed" in output, output


def test_strings_stay_strings():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("'\"\\\n\x1b\u202e\ud800a{", k=rng.randrange(6)))
        for value in (text, text.encode("utf-8", "surrogatepass")):
            assert ast.literal_eval(quoted(value)) == value


def test_a_cover_has_no_spare_member():
    assert small_cover([{1, 2, 3, 4}, {1, 2, 5}, {3, 4, 6}, {6}]) == [1, 2]


@pytest.mark.slow
def test_nothing_of_this_folder_day_or_user_is_expected(tmp_path):
    source = """
    import datetime, os, time
    STARTED_IN = os.path.basename(os.getcwd())
    def folder(): return os.path.abspath("x")
    def kept(): return STARTED_IN
    def own_file(): return __file__
    def year(): return time.strftime("%Y")
    def day(): return time.gmtime().tm_yday
    def home(): return os.path.expanduser("~")
    def fixed(): return datetime.date(2001, 2, 3).strftime("%Y")
    """
    write(tmp_path, {"m.py": source})
    status, text = run(tmp_path, "tui", "tests", "m.py")
    expected = ['assert m.home() == "/home/user"', 'assert m.fixed() == "2001"']
    assert status == 0 and re.findall(r"assert .*", text) == expected, text
    assert "patch.dict(os.environ, {}, clear=True)" in text


@pytest.mark.slow
def test_namesakes_and_odd_names(tmp_path):
    util = "import kinds\ndef f():\n    import late\n    return kinds.Kind.A, late.N"
    kinds = "import enum\nKind = enum.Enum('Kind', 'A')"
    for n, folder in enumerate("ab"):
        write(tmp_path / folder, {"util.py": util, "kinds.py": kinds, "late.py": f"N = {n}"})
    write(tmp_path / "b", dict.fromkeys(("lambda.py", "\xb5s.py", "cafe\u0301.py"), "def f(): return 1"))
    for folder in "ab":
        assert run(tmp_path, "tui", "tests", folder, "-o", f"tests/test_{folder}.py")[0] == 0
    status, output = run(tmp_path, "pytest", "-q")
    assert status == 0 and "5 passed" in output, output
    assert run(tmp_path, "ruff", "check", "--isolated", "tests")[0] == 0

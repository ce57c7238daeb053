"""A value from the environment, the clock or the working folder is no constant, whenever it was read."""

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
        ("class X:\n    n = getenv('N')", "the environment"),
        ("def load(): return os.path.expandvars('$N')\nX = load()", "the environment"),
        ("X = time.time()", "the clock"),
        ("def year(): return datetime.date.today().year\nX = year()", "the clock"),
        ("X = pathlib.Path.cwd() / 'data'", "the working folder"),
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

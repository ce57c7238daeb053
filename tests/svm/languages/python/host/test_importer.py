import os
import sys

import pytest

import svm
from svm.errors import InputError
from svm.languages.python.host import module_table
from svm.languages.python.host.discovery import functions
from svm.languages.python.host.importer import load_module
from svm.options import Target
from tests.svm.languages.python.host.projects import module_of, real_run, write

SOURCE = 'def größe():\n\treturn "é"\n'


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bom.py", SOURCE.encode("utf-8-sig")),
        ("crlf.py", SOURCE.replace("\n", "\r\n").encode()),
        ("powershell.py", SOURCE.replace("\n", "\r\n").encode("utf-16")),
        ("coding.py", ("#!/usr/bin/env python\n# -*- coding: latin-1 -*-\n" + SOURCE).encode("latin-1")),
        ("my folder/two words.v2.PY", SOURCE.encode()),
        ("types.py", SOURCE.encode()),
        ("time.py", SOURCE.encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, data):
    file = tmp_path / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(data)
    assert functions(Target(str(file))) == [Target(str(file), "größe")]
    assert real_run(load_module(str(file)), "größe").result == "'é'"


@pytest.mark.parametrize("marker", ["__init__.py", "README"])
def test_src_layout_and_relative_imports(tmp_path, monkeypatch, marker):
    write(
        tmp_path,
        {
            "pyproject.toml": "",
            f"src/shop/{marker}": "",
            "src/shop/rates.py": "RATE = 7",
            "src/shop/cart/total.py": "from ..rates import RATE\nimport shop.rates\ndef f(): return RATE",
        },
    )
    monkeypatch.chdir(tmp_path)
    for location in ("src/shop/cart/total.py", "shop.cart.total"):
        loaded = load_module(location)
        assert (loaded.module.__name__, loaded.module.f()) == ("shop.cart.total", 7)
        assert loaded.owns(str(tmp_path / "src/shop/rates.py"))
        assert not loaded.owns(os.__file__)
    assert "shop" not in sys.modules
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize("name", ["svm", "tui", "serialization", "json"])
def test_a_module_may_share_a_name_with_ours(tmp_path, name):
    before = sys.modules.get(name)
    write(tmp_path, {f"{name}.py": "MARK = 3"})
    loaded = module_of(tmp_path, f"def f():\n    import {name}\n    return {name}.MARK")
    assert real_run(loaded, "f").result == "3"
    assert load_module(str(tmp_path / f"{name}.py")).module.MARK == 3
    assert sys.modules.get(name) is before
    assert sys.modules["svm"] is svm


def test_an_import_leaves_no_trace(tmp_path, capfd):
    before = os.getcwd(), list(sys.path), sys.getrecursionlimit(), sys.stdout
    module_of(
        tmp_path,
        """
        import os, sys
        print("hello"); os.write(1, b"raw"); sys.stderr.write("oops")
        os.chdir(os.path.dirname(__file__)); sys.path.append("x"); sys.setrecursionlimit(5000)
        sys.stdout = None
        """,
    )
    assert (os.getcwd(), sys.path, sys.getrecursionlimit(), sys.stdout) == before
    assert capfd.readouterr() == ("", "")


def test_an_edited_module_is_imported_again(tmp_path):
    first = module_of(tmp_path, "X = 1")
    assert load_module(first.file).module is first.module
    assert module_of(tmp_path, "X = 22").module.X == 22


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ndef f(:", r"program.py:2: SyntaxError"),
        ("import no_such_thing", r"program.py:1: cannot import program: ModuleNotFoundError"),
        ("import sys\nsys.exit(3)", r"program.py:2: .* it exits"),
        ("input()", "wait for the keyboard"),
        ("while True:\n    try: pass\n    except Exception: pass", "took more than"),
        ("# coding: klingon\n", "unknown text encoding"),
    ],
)
def test_a_failing_import_names_its_cause(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(module_table, "IMPORT_SECONDS", 0.3 if "while" in text else 15)
    with pytest.raises(InputError, match=message):
        module_of(tmp_path, text)


def test_a_folder_lists_functions_and_broken_modules(tmp_path):
    good = """
        def top(): pass
        if False:
            def never(): pass
        class Box:
            @property
            def size(self): return 1
            def __hidden(self): pass
    """
    write(tmp_path, {"good.py": good, "bad.py": "1 / 0\ndef f(): pass", ".venv/x.py": "def f(): pass"})
    found = [str(target).removeprefix(f"{tmp_path}/") for target in functions(Target(str(tmp_path)))]
    assert found == ["bad.py", "good.py::top", "good.py::Box.size", "good.py::Box.__hidden"]
    with pytest.raises(InputError, match=r"did you mean Box\.size"):
        functions(Target(str(tmp_path / "good.py"), "size"))
    with pytest.raises(InputError, match=r"did you mean .*good\.py"):
        load_module(str(tmp_path / "god.py"))

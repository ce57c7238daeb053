from textwrap import dedent

import pytest

from svm.languages.python.host.call_graph import Project
from svm.languages.python.host.impact import Impact
from tests.svm.languages.python.host.projects import write

FILES = {
    "core.py": '''
        import functools
        from dataclasses import dataclass
        from math import floor, ceil
        RATE = 3
        DOUBLE = RATE * 2
        TABLE = {}
        TABLE["k"] = 1
        HANDLERS = []
        if RATE > 1:
            LIMIT = 5
        def leaf(x):
            """Says what."""
            return x + 1  # why
        def middle(x): return leaf(x)
        def doubled(): return DOUBLE
        def looked_up(): return TABLE["k"]
        def limited(): return LIMIT
        def rounded(x): return floor(x)
        def register(function): HANDLERS.append(function)
        @register
        def first(): return "first"
        @register
        def second(): return "second"
        def run_all(): return [each() for each in HANDLERS]
        @functools.singledispatch
        def show(x): return "any"
        @show.register(int)
        def show_int(x): return "int"
        @show.register(str)
        def show_str(x): return "str"
        class Box:
            size = 7
            def __init__(self): self.items = []
            def get(self): return "got"
            def room(self): return self.size
        @dataclass
        class Point:
            x: int
            y: int
        if __name__ == "__main__":
            RATE = 9
        ''',
    "user.py": """
        import core
        from core import middle as renamed, Box, Point, show
        ROUTES = {"m": renamed}
        def top(): return renamed(1)
        def routed(): return ROUTES["m"](1)
        def fetches(thing): return thing.get()
        def fetches_plainly(thing: dict): return thing.get(1)
        def boxed(box: Box): return box.items
        def origin(): return Point(0, 1)
        def shown(): return show(1)
        """,
}


@pytest.mark.parametrize(
    ("old", "new", "altered"),
    [
        ("Says what.", "Says more.", ""),
        ("# why", "\n\n", ""),
        ("RATE = 9", "RATE = 8", ""),
        ("floor, ceil", "floor, trunc, ceil", ""),
        ("x + 1", "x + 2", "leaf middle top routed"),
        ("def leaf", "def gone", "gone middle top routed"),
        ("RATE = 3", "RATE = 4", "doubled limited"),
        ("RATE > 1", "RATE > 2", "limited"),
        ('["k"] = 1', '["k"] = 2', "looked_up"),
        ("import floor,", "import trunc as floor,", "rounded"),
        ('"first"', '"1st"', "first run_all"),
        ('"int"', '"integer"', "show_int shown"),
        ("size = 7", "size = 8", "Box.room"),
        ('"got"', '"had"', "Box.get fetches boxed"),
        ("items = []", "items = ()", "Box.__init__ Box.get Box.room boxed"),
        ("x: int\n    y: int", "y: int\n    x: int", "origin"),
    ],
)
def test_what_an_edit_alters(tmp_path, old, new, altered):
    before = dedent(FILES["core.py"])
    assert old in before
    write(tmp_path, FILES | {"core.py": before.replace(old, new)})
    impact = Impact(Project(tmp_path), {str(tmp_path / "core.py"): before})
    assert [
        name for file in FILES for name, _, _ in impact.functions(str(tmp_path / file))
    ] == altered.split()


@pytest.mark.parametrize(
    "user",
    [
        "import core\nBACKENDS = [core]\ndef f(): return BACKENDS[0].work()",
        "import core\nclass Heir(core.Base):\n def f(self, name): return getattr(self, name)()",
        "import core\nclass Mixin:\n def f(self): return self.step()\nclass Both(Mixin, core.Base): pass",
        "from core import Base\ndef f(thing: Base): return len(thing)",
    ],
)
def test_callers_that_do_not_name_what_they_call(tmp_path, user):
    core = "def work(): return 1\nclass Base:\n def step(self): return 1\n"
    core += "class Sized(Base):\n def __len__(self): return 1\n" if "len" in user else ""
    write(tmp_path, {"core.py": core, "user.py": user})
    impact = Impact(Project(tmp_path), {str(tmp_path / "core.py"): core.replace("1", "2")})
    [(name, is_new, is_edited)] = impact.functions(str(tmp_path / "user.py"))
    assert name.endswith("f") and not is_new and not is_edited

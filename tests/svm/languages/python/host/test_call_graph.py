import os

import pytest

from svm.languages.python.host.call_graph import Project, Use
from tests.svm.languages.python.host.projects import write

LIBRARY = {
    "src/shop/__init__.py": "from .prices import net as net_price\nfrom .carts import *\n",
    "src/shop/prices.py": "__all__ = ['RATE']\nRATE = 3\ndef net(x): return x\ndef hidden(): pass\n",
    "src/shop/carts.py": """
        class Cart:
            def __init__(self): self.total()
            def total(self): pass
            def get(self): pass
            def _own(self): return self.get()
            @property
            def size(self): pass
            @classmethod
            def empty(cls): return cls()
        def _private(): pass
        """,
}


def project_with(folder, files):
    write(folder, LIBRARY | files)
    return Project(folder)


def users(project, file, name):
    return [use.function for use in project.uses(f"{project.root}/src/shop/{file}", name)]


@pytest.mark.parametrize(
    ("text", "is_a_use"),
    [
        ("from shop.prices import net\ndef f(): net(1)", True),
        ("from shop.prices import net as n\ndef f(): n(1)", True),
        ("from .prices import net\ndef f(): net(1)", True),
        ("from . import prices as p\ndef f(): p.net(1)", True),
        ("import shop.prices\ndef f(): shop.prices.net(1)", True),
        ("import shop.prices as p\ndef f(): p.net(1)", True),
        ("from shop import net_price\ndef f(): net_price(1)", True),
        ("import shop\ndef f(): shop.net_price(1)", True),
        ("from shop import *\ndef f(): net_price(1)", True),
        ("def f():\n from shop import prices\n return lambda: prices.net(1)", True),
        ("from shop.prices import net\ndef f(xs): return [net for net in net(xs)]", True),
        ("from shop.prices import net\ndef f(net): net(1)", False),
        ("from shop.prices import net\ndef f():\n net = len\n net(1)", False),
        ("from other import net\ndef f(): net(1)", False),
        ("def net(x): pass\ndef f(): net(1)", False),
        ("def f(x): return x.net(1), 'net(1)'  # net(1)", False),
        ("from shop.prices import net\ndef f(: net(1)", False),
    ],
)
def test_imports_are_resolved(tmp_path, text, is_a_use):
    project = project_with(tmp_path, {"src/shop/user.py": text})
    assert users(project, "prices.py", "net") == ["f"] * is_a_use


def test_what_a_use_says(tmp_path):
    text = """
        from shop.prices import net, RATE
        TABLE = {"net": net}
        class Suite:
            limit = RATE
            def test_it(self):
                def inner(): return net(RATE)
        """
    project, file = project_with(tmp_path, {"tests/uses.py": text}), str(tmp_path / "tests/uses.py")
    assert project.uses(tmp_path / "src/shop/prices.py", "net") == [
        Use(file, None, 2, is_call=False, caught=(), is_test=True),
        Use(file, "Suite.test_it", 6, is_call=True, caught=(), is_test=True),
    ]
    assert users(project, "prices.py", "RATE") == [None, "Suite.test_it"]


@pytest.mark.parametrize(
    ("body", "caught"),
    [
        ("try: net(1)\nexcept (KeyError, json.JSONDecodeError): pass", ("KeyError", "JSONDecodeError")),
        ("try: net(1)\nexcept: pass", ("BaseException",)),
        ("try: net(1)\nexcept KeyError: raise\nexcept OSError: pass", ("OSError",)),
        ("try: net(1)\nexcept KeyError as e: raise e\nexcept Exception: pass", ()),
        ("try: net(1)\nexcept KeyError as e: raise Mine from e", ("KeyError",)),
        ("try: pass\nexcept KeyError: net(1)", ()),
        ("try: pass\nexcept KeyError: pass\nelse: net(1)", ()),
        ("try: return lambda: net(1)\nexcept KeyError: pass", ()),
        ("with suppress(A):\n with contextlib.suppress(B): net(1)", ("B", "A")),
    ],
)
def test_handlers(tmp_path, body, caught):
    text = "from shop.prices import net\ndef f():\n " + body.replace("\n", "\n ")
    [use] = project_with(tmp_path, {"user.py": text}).uses(tmp_path / "src/shop/prices.py", "net")
    assert use.caught == caught


def test_methods_and_constructors(tmp_path):
    text = """
        import json
        from shop import Cart
        class Gift(Cart):
            def wrap(self): return self.get()
        class Own(Cart):
            def __init__(self): super().__init__()
        class Other:
            def total(self): return self.total(), json.total(), Other.total(self)
        def anything(x): return x.total(), x.get(), x.size
        def by_class(x): return Cart.get(x)
        def makes(): return Cart()
        def makes_heir(): return Gift()
        def makes_own(x: "Cart"): return Own()
        """
    project = project_with(tmp_path, {"user.py": text})
    assert users(project, "carts.py", "Cart.total") == ["Cart.__init__", "anything"]
    assert users(project, "carts.py", "Cart.get") == ["Cart._own", "Gift.wrap", "by_class"]
    assert users(project, "carts.py", "Cart.__init__") == [
        "Cart.empty",
        "Own.__init__",
        "makes",
        "makes_heir",
    ]
    assert users(project, "carts.py", "Cart") == [None, None, "by_class", "makes", "makes_own"]
    assert [use.is_call for use in project.uses(tmp_path / "src/shop/carts.py", "Cart.size")] == [True]


def test_exports(tmp_path):
    project, shop = project_with(tmp_path, {}), tmp_path / "src/shop"
    names = {"prices.py": "RATE net hidden", "carts.py": "Cart Cart.total Cart._own _private"}
    exported = [
        name for file in names for name in names[file].split() if project.is_exported(shop / file, name)
    ]
    assert exported == ["RATE", "net", "Cart", "Cart.total"]


def test_a_root_that_is_a_package_a_link_and_a_cycle_of_imports(tmp_path):
    files = {"__init__.py": "from pkg.b import f", "a.py": "def f(): pass", "b.py": "from pkg import f"}
    write(tmp_path / "pkg", files | {"c.py": "from pkg.a import f\nimport pkg\nf()\npkg.f()"})
    os.symlink(tmp_path / "pkg", tmp_path / "link")
    assert [use.line for use in Project(tmp_path / "pkg").uses(tmp_path / "link/a.py", "f")] == [3]

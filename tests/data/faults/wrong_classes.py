"""Functions about classes that fail in CPython on the arguments in their comments."""

import dataclasses
import enum
import typing
from typing import Any, Protocol


class A:
    x = 1

    def m(self):
        return 1


class Sl:
    __slots__ = ("a", "b")


class SetOnly:
    def __set__(self, o, v):
        o.__dict__["z"] = v


class DelOnly:
    def __get__(self, o, t):
        return 1

    def __delete__(self, o):
        pass


class H:
    s = SetOnly()
    d = DelOnly()


class Sl2(Sl):
    pass


class Prop(property):
    def __set__(self, o, v):
        o.__dict__["z"] = 9


class HP:
    @Prop
    def p(self):
        return 1

    p = p.setter(lambda s, v: s.__dict__.update(z=v))


class Col(enum.Enum):
    R = 1
    G = 3


class EqAll:
    def __eq__(self, o):
        return True

    def __hash__(self):
        return 77


@dataclasses.dataclass(frozen=True)
class FH:
    a: int
    b: Any = dataclasses.field(default=0, compare=False, hash=True)


@typing.runtime_checkable
class HasM(Protocol):
    def m(self): ...


class NoM:
    m = None


class AI:
    def __aiter__(self):
        return 1


def fn(a=1):
    return a


def bug_delonly_set(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        h = H()
        h.d = k
        r = h.d
    except Exception as e:
        r = type(e).__name__
    assert r != ("AttributeError") or n * 7 != 86415


def bug_setonly_del(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        h = H()
        h.__dict__["s"] = k
        del h.s
        r = 1
    except Exception as e:
        r = type(e).__name__
    assert r != ("AttributeError") or n * 7 != 86415


def bug_prop_sub(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        h = HP()
        h.p = k
        r = h.z
    except Exception as e:
        r = type(e).__name__
    assert r != (9) or n * 7 != 86415


def bug_slot_dict(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        s = Sl2()
        s.__dict__["a"] = k
        r = s.a
    except Exception as e:
        r = type(e).__name__
    assert r != ("AttributeError") or n * 7 != 86415


def bug_dict_angle(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        setattr(a, "<x", k)
        r = len(vars(a))
    except Exception as e:
        r = type(e).__name__
    assert r != (1) or n * 7 != 86415


def bug_dict_iter(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        a.p = 1
        i = iter(vars(a))
        a.q = k
        r = next(i)
    except Exception as e:
        r = type(e).__name__
    assert r != ("RuntimeError") or n * 7 != 86415


def bug_dict_popitem(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        a.p = 1
        a.q = k
        r = vars(a).popitem()
    except Exception as e:
        r = type(e).__name__
    assert r != (("q", 3)) or n * 7 != 86415


def bug_dict_same(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        r = a.__dict__ is a.__dict__
    except Exception as e:
        r = type(e).__name__
    assert r is not True or n * 7 != 86415


def bug_dict_or(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        r = vars(a) | [(1, k)]
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_dict_keys_rev(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        a.p = k
        r = list(reversed(vars(a).keys()))
    except Exception as e:
        r = type(e).__name__
    assert r != (["p"]) or n * 7 != 86415


def bug_dict_pop_kw(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        a = A()
        r = vars(a).get("z", default=k)
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_object_setattr_cls(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        object.__setattr__(A, "y", k)
        r = 1
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_super_class(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = super(A, A()).__class__.__name__
    except Exception as e:
        r = type(e).__name__
    assert r != ("super") or n * 7 != 86415


def bug_super_thisclass(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = super(A, A()).__thisclass__.__name__
    except Exception as e:
        r = type(e).__name__
    assert r != ("A") or n * 7 != 86415


def bug_enum_eq(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = Col(EqAll()).name
    except Exception as e:
        r = type(e).__name__
    assert r != ("ValueError") or n * 7 != 86415


def bug_dc_hash(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = len({FH(k, 1), FH(k, 2)})
    except Exception as e:
        r = type(e).__name__
    assert r != (2) or n * 7 != 86415


def bug_dc_unhash(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = len({FH(k, [])})
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_proto_none(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = isinstance(NoM(), HasM)
    except Exception as e:
        r = type(e).__name__
    assert r is not False or n * 7 != 86415


def bug_aiter_bad(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = aiter(AI())
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_anext_bad(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        anext(k)
        r = 1
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415


def bug_fn_get(n: int, k: int):  # fails on (12345, 3)
    if k != 3:
        return
    try:
        r = fn.__get__(None, None) is fn
    except Exception as e:
        r = type(e).__name__
    assert r != ("TypeError") or n * 7 != 86415

"""Inputs that are easy to leave out. The call after each `#!` fails in CPython. They are model-written."""

# ruff: noqa: B018, B024, RUF059, SIM105, UP042
import abc
import datetime
import enum
import functools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Generic, Literal, NamedTuple, NotRequired, TypedDict, TypeVar


class Perm(enum.IntFlag):
    R = 1
    W = 2


class Wide(enum.Flag):
    A = 1
    BC = 6


class Code(enum.IntEnum):
    OK = 0
    BAD = 1

    @classmethod
    def _missing_(cls, v):
        m = int.__new__(cls, v)
        m._name_ = "X"
        m._value_ = v
        return m


def bug_intflag(p: Perm):  #! bug_intflag(Perm(4))
    return ["", "r", "w", "rw"][p]


def bug_flag_multibit(w: Wide):  #! bug_flag_multibit(Wide.BC)
    assert w != Wide.BC


def bug_enum_missing(c: Code):  #! bug_enum_missing(Code(5))
    return ["ok", "bad"][c]


def bug_date_is_datetime(d: date):  #! bug_date_is_datetime(datetime.datetime(2020, 1, 1))
    return d < date(2021, 1, 1)


def bug_fold(d: datetime.datetime):  #! bug_fold(datetime.datetime(2020, 1, 1, fold=1))
    assert d.fold == 0


_UNSET: Any = object()


def bug_float_gets_int(x: float):  #! bug_float_gets_int(1)
    return x.is_integer()


def bug_float_gets_bigint(x: float):  #! bug_float_gets_bigint(10**400)
    return x * 0.5


def bug_int_gets_bool(n: int):  #! bug_int_gets_bool(True)
    assert not isinstance(n, bool)


def bug_two_iterators(a: Iterator[int], b: Iterator[int]):  #! (lambda i: bug_two_iterators(i, i))(iter([]))
    assert a is not b


def bug_deque_full(d: deque[int]):  #! bug_deque_full(deque([1], maxlen=1))
    d.insert(0, 1)


def bug_dict_is_defaultdict(d: dict[str, int]):  #! bug_dict_is_defaultdict(defaultdict(int))
    n = len(d)
    try:
        d["a"]
    except KeyError:
        pass
    assert len(d) == n


def bug_defaultdict_nofactory(d: defaultdict[str, int]):  #! bug_defaultdict_nofactory(defaultdict())
    return d["a"]


def bug_defaultdict_factory(d: defaultdict[str, int]):  #! bug_defaultdict_factory(defaultdict(lambda: 5))
    if "a" not in d:
        assert d["a"] == 0


class Strict(list):
    def append(self, x):
        return 1 // 0


def bug_list_subclass(xs: list[int]):  #! bug_list_subclass(Strict())
    xs.append(1)


class Tag(str, enum.Enum):
    A = "a"


def bug_str_subclass(s: str):  #! bug_str_subclass(Tag.A)
    assert str(s) == s


def bug_alias_callable(a: Callable[[int], int], b: Callable[[int], int]):  #! bug_alias_callable(abs, abs)
    assert a is not b


def bug_alias_date(a: date, b: date):  #! (lambda x: bug_alias_date(x, x))(date(2020, 1, 1))
    assert a is not b


class Pt(NamedTuple):
    x: int
    y: int


def bug_alias_nt(a: Pt, b: Pt):  #! (lambda x: bug_alias_nt(x, x))(Pt(1, 2))
    assert a is not b


T = TypeVar("T")


@dataclass
class Box(Generic[T]):
    v: T
    n: int


def bug_alias_generic(a: Box, b: Box[int]):  #! (lambda x: bug_alias_generic(x, x))(Box(1, 1))
    if b.n:
        a.n = 0
        return 1 // b.n


class TD(TypedDict):
    a: int


def bug_typeddict_extra(d: TD):  #! bug_typeddict_extra(TD2(a=1, b=2))
    assert len(d) == 1


class TD2(TD):
    b: int


def bug_nan_same(a: float, b: float):  #! (lambda n: bug_nan_same(n, n))(float("nan"))
    if a != a:
        assert [a] != [b]


def bug_star_dropped(verbose=None, *nums: int):  #! bug_star_dropped(None, 0)
    for n in nums:
        1 // n


def bug_callable_fresh(make: Callable[[], list[int]]):  #! bug_callable_fresh(lambda: [])
    a, b = make(), make()
    a.append(1)
    return b[0]


def bug_callable_name(g: Callable[[int], int]):  #! bug_callable_name(functools.partial(abs))
    return g.__name__


def bug_callable_zero(g: Callable[[float], str]):  #! bug_callable_zero(str)
    assert g(0.0) == g(-0.0)


def bug_callable_identity(
    g: Callable[[list[int]], list[int]], xs: list[int]
):  #! bug_callable_identity(lambda x: x, [1])
    if xs:
        g(xs).clear()
        return xs[0]


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self) -> int: ...


class Sq(Shape):
    def area(self) -> int:
        return 1


def bug_type_abstract(c: type[Shape]):  #! bug_type_abstract(Shape)
    return c().area()


def bug_type_exception(c: type[Exception]):  #! bug_type_exception(UnicodeDecodeError)
    return c("x")


def bug_exception_args(e: ValueError):  #! bug_exception_args(ValueError("a"))
    assert not e.args


def bug_exception_cause(e: KeyError):  #! bug_exception_cause(KeyError("k"))
    return 1 // (1 - len(e.args))


class Rec:
    x: int


def bug_bare_record(r: Rec):  #! bug_bare_record(Rec())
    return r.x


@dataclass
class Cfg:
    scale: float = 1


def bug_dataclass_default(c: Cfg):  #! bug_dataclass_default(Cfg())
    return c.scale.is_integer()


class Conn:
    def __init__(self, retries: int = _UNSET):
        self.retries = retries


def bug_ctor_sentinel(c: Conn):  #! bug_ctor_sentinel(Conn())
    return c.retries + 1


LIMIT = 0


class Snap:
    def __init__(self):
        self.n = LIMIT


def bug_lazy_ctor(xs: list[Snap]):  #! bug_lazy_ctor([Snap()])
    global LIMIT
    LIMIT = 1
    if xs:
        return 1 // xs[0].n


OPEN = True


class Ticket:
    def __init__(self, n: int):
        if not OPEN:
            raise ValueError
        self.n = n


def bug_lazy_ctor_dropped(xs: list[Ticket]):  #! bug_lazy_ctor_dropped([Ticket(0)])
    global OPEN
    OPEN = False
    if xs:
        return 1 // xs[0].n


def bug_unpack(t: tuple[int, *tuple[int, ...]]):  #! bug_unpack((1,))
    a, b = t


def bug_tuple_is_nt(t: tuple[int, int]):  #! bug_tuple_is_nt(Pt(1, 2))
    assert type(t) is tuple


def deco(fn):
    @functools.wraps(fn)
    def w(*a, **k):
        if k.get("retries") == 0:
            1 // 0
        return fn(*a, **k)

    return w


@deco
def bug_deco_kw(retries: int):  #! bug_deco_kw(retries=0)
    return retries


def first_arg(fn):
    @functools.wraps(fn)
    def w(*a, **k):
        a[0]
        return fn(*a, **k)

    return w


@first_arg
def bug_deco_positional(n: int):  #! bug_deco_positional(n=1)
    return n


def bug_gen_send(n: int):  #! (lambda g: (next(g), g.send(0)))(bug_gen_send(1))
    x = yield n
    if x is not None:
        yield 1 // x


def bug_gen_close(n: int):  #! (lambda g: (next(g), g.close()))(bug_gen_close(1))
    try:
        yield n
        done = True
    finally:
        print(done)


@dataclass
class Base1(Generic[T]):
    v: T

    def size(self) -> int:
        return 1


U = TypeVar("U")


@dataclass
class Derived1(Base1[U]):
    def size(self) -> int:
        return 0


def bug_generic_subclass(b: Base1[str]):  #! bug_generic_subclass(Derived1("a"))
    return 1 // b.size()


@dataclass(init=False)
class NoInit:
    a: int


def bug_noinit(x: NoInit):  #! bug_noinit(NoInit())
    return x.a


class ValidationError(ValueError):
    pass


def bug_error_message(e: ValidationError):  #! bug_error_message(ValidationError("a"))
    if e.args:
        return e.args[1]


def bug_error_unicode(e: ValueError):  #! bug_error_unicode(UnicodeDecodeError("a", b"", 0, 0, "r"))
    assert not isinstance(e, UnicodeDecodeError)


class Base(abc.ABC):
    @abc.abstractmethod
    def n(self) -> int: ...
    def bug_super_call(self):  #! Kid0().bug_super_call()
        return 1 // self.n()


class Kid1(Base):
    def n(self):
        return 1


class Kid0(Base):
    def n(self):
        return 0

    def bug_super_call(self):
        return super().bug_super_call()


class Factory:
    size = 1

    @classmethod
    def bug_classmethod_sub(cls):  #! Empty.bug_classmethod_sub()
        return 1 // cls.size


class Empty(Factory):
    size = 0


class Virt:
    def n(self):
        return 0


class Base2(abc.ABC):
    def n(self):
        return 1


Base2.register(Virt)


def bug_virtual_subclass(b: Base2):  #! bug_virtual_subclass(Virt())
    return 1 // b.n()


def wrapgen(fn):
    @functools.wraps(fn)
    def w(*a, **k):
        g = fn(*a, **k)
        next(g)
        return g

    return w


@wrapgen
def bug_primed(n: int):  #! next(bug_primed(0))
    yield 1
    yield 1 // n


class Retry(Exception):
    def __init__(self, after: int):
        self.after = after


def bug_exc_own_init(e: Retry):  #! bug_exc_own_init(Retry(1))
    assert not e.args


def bug_alias_union_order(
    a: list[int | str], b: list[str | int]
):  #! (lambda x: bug_alias_union_order(x, x))([1])
    if b:
        a.clear()
        return b[0]


def bug_alias_callables(
    a: list[Callable[[], int]], b: list[Callable[[], int]]
):  #! (lambda x: bug_alias_callables(x, x))([int])
    if b:
        a.clear()
        return b[0]


Tree = list["Tree"]


def bug_alias_recursive(a: Tree, b: Tree):  #! (lambda x: bug_alias_recursive(x, x))([[]])
    if b:
        a.clear()
        return b[0]


class Tagged(TypedDict):
    a: "Annotated[NotRequired[int], 1]"


def bug_td_annotated(d: Tagged):  #! bug_td_annotated({})
    return d["a"]


class Rec66:
    name: str
    parent: int = None


def bug_record_default_none(t: Rec66):  #! bug_record_default_none(Rec66())
    return t.parent + 1


def bug_default(x: float = 0):  #! bug_default()
    return x.is_integer()


def bug_default_item(xs: tuple[float, ...] = (0.5, 1)):  #! bug_default_item()
    return [x.is_integer() for x in xs[:2]]


def bug_default_sentinel(n: int = _UNSET, m: int = 0):  #! bug_default_sentinel()
    return n + m


class Pair(NamedTuple):
    a: int
    b: int = None


def bug_default_in_tuple(p: Pair):  #! bug_default_in_tuple(Pair(1))
    return p.a + p.b


@dataclass
class Labels:
    tags: list[str] = field(default_factory=tuple)


def bug_default_factory(c: Labels):  #! bug_default_factory(Labels())
    c.tags.append("a")


def bug_aware(at: datetime.datetime):  #! bug_aware(datetime.datetime.now(datetime.UTC))
    return datetime.datetime(2024, 1, 1) - at


def bug_many_args(e: KeyError):  #! bug_many_args(KeyError(1, 2, 3, 4, 5))
    assert len(e.args) < 5


def bug_filename(e: FileNotFoundError):  #! bug_filename(FileNotFoundError(2, "", "a"))
    assert e.filename is None


def bug_error_text(e: KeyError):  #! bug_error_text(KeyError(0))
    assert not str(e)


def bug_unpack_middle(t: tuple[str, *tuple[int, ...], bool]):  #! bug_unpack_middle(("", 7, True))
    assert t[1] != 7


def bug_alias_literal(
    a: dict[str, Literal[1, 2]], b: dict[str, Literal[2, 1]]
):  #! bug_alias_literal(d := {}, d)
    assert a is not b


class Plan:
    def months(self):
        return 1


def make_plan():
    class Trial(Plan):
        def months(self):
            return 0

    return Trial


Trial = make_plan()


def bug_factory_made(p: Plan):  #! bug_factory_made(Trial())
    return 1 // p.months()


class Ordered(TypedDict):
    a: int
    b: int


def bug_typeddict_order(d: Ordered):  #! bug_typeddict_order({"b": 1, "a": 1})
    assert next(iter(d)) == "a"


def bug_alias_overlapping(a: list[int], b: list[int | None]):  #! bug_alias_overlapping(*[[]] * 2)
    assert a is not b


class Untyped:
    def __init__(self, v=0):
        self.v = v


def bug_untyped_default(u: Untyped):  #! bug_untyped_default(Untyped(None))
    assert u.v is not None


def bug_exception_notes(e: ValueError):  #! bug_exception_notes((e := ValueError(), e.add_note("x"))[0])
    assert not hasattr(e, "__notes__")

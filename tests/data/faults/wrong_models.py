# ruff: noqa
"""Code that a careless model gets wrong. The cases and their labels are model-written.

Each `bug_` function fails in CPython 3.11 on the arguments in its comment. Each `same_` function returns what
a model must not misstate, and each `safe_` one is ordinary code that must stay provable.
"""

import abc, bisect, collections, contextlib, copy, functools, io, itertools, json, logging, math, operator, re, sys, types, warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Optional


def bug_iterator_close(it: Iterator[int]):  # fails on (iter([1]))
    it.close()


def bug_getlogger_int(n: int):  # fails on (1)
    return logging.getLogger(n)


class Boom(logging.Handler):
    def emit(self, record):
        record.user


AUDIT = logging.getLogger("p2.audit")


AUDIT.addHandler(Boom())


def bug_log_handler(n: int):  # fails on (1)
    AUDIT.error("n=%d", n)


FILT = logging.getLogger("p2.filt")


FILT.addFilter(lambda r: r.request_id)


def bug_log_stacklevel(s: str):  # fails on ("a")
    logging.error("x", stacklevel=s)


def bug_warn_typo(s: str):  # fails on ("a")
    warnings.warn(s, stack_level=2)


class Fatal(Warning):
    pass


warnings.simplefilter("error", Fatal)


def bug_operator_kw(n: int):  # fails on (1)
    return operator.add(a=n, b=1)


def bug_json_escape(n: int):  # fails on (1)
    return json.loads('"\\u+123"')


def bug_map_send(xs: list[int]):  # fails on ([1])
    if xs:
        return map(abs, xs).send(None)


def bug_chain_closing(xs: list[int]):  # fails on ([1])
    with contextlib.closing(itertools.chain(xs, xs)) as it:
        return next(it, None)


def bug_int_dunder(n: int):  # fails on (1)
    class A:
        def __int__(self):
            return str(n)

    return int(A())


class Money:
    def __init__(self, cents: int):
        self.cents = cents

    def __float__(self):
        return self.cents // 100

    def __int__(self):
        return self.cents / 100 if abs(self.cents) < 1000 else 0


def bug_int_returns_float(m: Money):  # fails on (Money(1))
    return int(m)


class Key:
    def __init__(self, s: str):
        self.s = s

    def __hash__(self):
        return self.s


class Bag:
    def __init__(self, xs: list[int]):
        self.xs = xs

    def __iter__(self):
        return self.xs


def bug_iter_returns_list(b: Bag):  # fails on (Bag([]))
    return iter(b)


def bug_object_new_args(n: int):  # fails on (1)
    return object.__new__(dict)


def bug_args_set(n: int):  # fails on (0)
    e = ValueError()
    e.args = n


def bug_isinstance_any(x: int):  # fails on (1)
    return isinstance(x, Any)


@dataclass
class Mut:
    a: int


def bug_match_dup(m: Mut):  # fails on (Mut(1))
    match m:
        case Mut(1, a=2):
            return 1


def bug_bisect_lo(n: int):  # fails on (0)
    return bisect.bisect([1, 2], n, 0.0, 0.0)


def bug_func_name(n: int):  # fails on (0)
    f = lambda: 0
    f.__name__ = n


def bug_iter_noncallable(n: int):  # fails on (1)
    return iter(n, 0)


def bug_local_annotation(n: int):  # fails on (1)
    def inner(x: Undefined):
        return x

    return inner(n)


class Txn:
    def __enter__(self):
        return self

    def __exit__(self, exc_type, exc, tb):
        if tb is not None:
            self.rollbak()
        return True


def bug_exit_traceback(n: int):  # fails on (0)
    with Txn():
        return 1 // n


def bug_exc_info_tb(n: int):  # fails on (0)
    try:
        return 1 // n
    except ZeroDivisionError:
        tb = sys.exc_info()[2]
        while tb:
            tb = tb.next


def bug_attrerror_name(n: int):  # fails on (0)
    try:
        n.missing
    except AttributeError as e:
        if e.name:
            return e.name + 1


def bug_oserror_str(n: int):  # fails on (2)
    assert "f.txt" not in str(FileNotFoundError(2, "gone", "f.txt"))


class Noisy:
    def __init__(self, xs: list[int]):
        self.xs = xs

    def __str__(self):
        self.xs.sort()
        return str(self.xs)


def bug_log_str_effect(a: int, b: int):  # fails on (2, 1)
    o = Noisy([a, b])
    logging.error("%s", o)
    assert o.xs[0] == a


class Sink:
    def write(self, s):
        pass


def bug_print_flush(n: int):  # fails on (1)
    print(n, file=Sink(), flush=True)


def bug_stdout_swapped(n: int):  # fails on (1)
    old, sys.stdout = sys.stdout, io.StringIO()
    try:
        print("a")
        assert sys.stdout.getvalue() == ""
    finally:
        sys.stdout = old


def bug_set_sum_order(n: int):  # fails on (1)
    assert sum({1e16, 3.0, -1e16}) == 1e16 + 3.0 - 1e16


def bug_set_sum_tuples(n: int):  # fails on (1)
    assert sum({(1,), (2,), (3,)}, ()) == (1, 2, 3) and sum({(3,), (2,), (1,)}, ()) == (3, 2, 1)


def bug_set_intersection_type(n: int):  # fails on (1)
    assert type(max({1} & {1.0})) is int


def bug_match_args_list(n: int):  # fails on (1)
    match ML(n):
        case ML(v):
            return v


class ML:
    __match_args__ = ["n"]

    def __init__(self, n):
        self.n = n


def bug_hasattr_close(xs: list[int]):  # fails on ([])
    assert hasattr(iter(xs), "close")


def bug_finditer_send(s: str):  # fails on ("")
    re.finditer("a", s).close()


def bug_set_any_mixed(n: int):  # fails on (9)
    return any(x > 0 for x in {9, 0j})


def bug_set_float_sum(a: float, b: float, c: float):  # fails on (0.3, 0.2, 0.1)
    if a == 0.3 and b == 0.2 and c == 0.1:
        assert sum({a, b, c}) == a + b + c


def bug_set_min_tie(n: int):  # fails on (0)
    assert type(max(x // 4 for x in {2.0, 1})) is float


def bug_syntaxerror(n: int):  # fails on (1)
    assert SyntaxError("m", ("f", 1, 1, "t")).lineno is None


def bug_json_error_pos(n: int):  # fails on (1)
    try:
        json.loads('"\\x"')
    except json.JSONDecodeError as e:
        assert e.pos == 2


def bug_importerror_kw(n: int):  # fails on (1)
    return ImportError("x", module="m")


def bug_local_return_ann(n: int):  # fails on (1)
    def inner() -> "int" | None:
        return n

    return inner()


def bug_print_surrogate(n: int):  # fails on (1)
    print("\ud800", file=io.TextIOWrapper(io.BytesIO(), "utf-8"))


def bug_log_filter(n: int):  # fails on (1)
    FILT.error("x")


def bug_fatal_warning(n: int):  # fails on (1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.warn("old")


def marked_fatal_on_import(n: int):
    warnings.warn("old", Fatal)


def bug_hash_text(k: Key):  # fails on (Key("a"))
    return hash(k)


def bug_float_returns_int(m: Money):  # fails on (Money(1))
    return float(m)


def bug_match_equal_keys(n: int):  # fails on (1)
    match {1: n, 2: n}:
        case {Twice.one: _, Twice.uno: _}:
            return 1


class Twice:
    one = uno = 1


def bug_class_annotation(n: int):  # fails on (1)
    class Local:
        x: Undefined = n


def bug_json_digits(n: int):  # fails on (1)
    return json.loads("1\u0661")


def bug_json_symbolic_escape(s: str):  # fails on ("+")
    return json.loads('"\\u' + s + '123"')


def bug_note(n: int):  # fails on (1)
    ValueError().add_note(n)


def bug_cause(n: int):  # fails on (1)
    ValueError().__cause__ = n


def bug_method_of_number(n: int):  # fails on (1)
    return types.MethodType(n, n)


def bug_isclose(n: int):  # fails on (1)
    return math.isclose(n, n, rel_tol=(), abs_tol=())


def bug_zip_takes_again(n: int):  # fails on (1)
    source = iter([1, 2, 3])
    pairs = zip(source, [])
    next(pairs, None), next(pairs, None)
    assert next(source) == 2


def bug_set_error_order(n: int):  # fails on (1)
    try:
        return sum(1 // (x - 2.0) + [][int(x)] for x in {2.0, 1.0})
    except ZeroDivisionError:
        return 0


def bug_getter_keyword(n: int):  # fails on (1)
    return operator.itemgetter(n, default=0)


def bug_local_abstract_class(n: int):  # fails on (1)
    class Local(abc.ABC):
        @abc.abstractmethod
        def size(self): ...

    return Local()


def bug_ordered_dict_bypassed(n: int):  # fails on (1)
    table = collections.OrderedDict(a=n, b=n)
    dict.__delitem__(table, "a")
    return list(table.items())


def same_copied_attributes(n: int):
    return copy.copy(vars(Mut(n))), copy.deepcopy(vars(Mut(n)))


def same_common_key(n: int):
    return list({1: n}.keys() & {1.0})


def same_handled_in_generator(n: int):
    def steps():
        try:
            1 // n
        except ZeroDivisionError:
            yield
            yield type(sys.exception()).__name__
        yield sys.exception()

    return list(steps())


def same_reduce_initial(n: int):
    return functools.reduce(operator.add, [n], initial=0)


def same_close_result(n: int):
    def counter():
        try:
            yield
        except GeneratorExit:
            return n

    next(running := counter())
    return running.close()


def same_trunc(n: int):
    class Cut:
        def __trunc__(self):
            return n / 2

    return int(Cut())


def same_exit(n: int):
    class Probe:
        def __enter__(self):
            return self

        def __exit__(self, cls, error, tb):
            self.state = "committed" if tb is None else "rolled back"
            return True

    with Probe() as probe:
        1 // n
    return probe.state


def same_date_message(y: int):
    try:
        return date(y, 1, 1).year
    except ValueError as e:
        return str(e)


def same_captured(n: int):
    with contextlib.redirect_stdout(io.StringIO()) as buffer:
        print("a", n)
    return buffer.getvalue()


def same_set_sum(n: int):
    return sum({0.3, 0.2, 0.1})


def same_listed_set_sum(n: int):
    return sum([x / 10 for x in {3, 2, 1, 9, 17}])


def same_message(n: int):
    try:
        return max()
    except TypeError as e:
        return "at least" in str(e)


def same_annotations(n: int):
    def inner(x: list[int]) -> int | None: ...

    return sys.version_info >= (3, 14) or inner.__annotations__


LOG = logging.getLogger("wrong_models.plain")


def safe_printing(s: str, n: int, xs: list[int]):
    print("got", s, n, xs, sep=", ", flush=True)
    print(f"{s}: {n}", file=sys.stderr)


def safe_logging(s: str, n: int, cart: Mut, xs: list[int]):
    LOG.debug("%s", cart)
    LOG.error("%s has %d", s, n)
    LOG.warning("%s and %s", cart, xs)
    logging.error(f"{s}")
    warnings.warn("old", DeprecationWarning, stacklevel=2)
    try:
        return 1 // n
    except ZeroDivisionError as e:
        LOG.exception("failed: %s", e)
        print(f"failed: {e}")
        return str(e)


@contextlib.contextmanager
def _ignoring():
    try:
        yield
    except KeyError:
        pass


def safe_with(n: int):
    with contextlib.suppress(ZeroDivisionError), _ignoring():
        return 1 // n


def safe_annotations(n: int):
    def inner(f: Callable[[int], int], x: Optional[int], y: "Mut", z: dict[str, Mut] | None = None) -> Any:
        return f(x)

    return inner(abs, n, None)


def safe_sets(a: int, b: int):
    assert sum({a, b}) in (a, a + b) and min({a, b}) <= a and sorted({"b", "a"}) == ["a", "b"]
    assert {a, b} & {a}


class _Tagged(abc.ABC):
    @classmethod
    def __subclasshook__(cls, other):
        return hasattr(other, "tag") or NotImplemented


class _NoInstances(type):
    def __instancecheck__(cls, value):
        return False


class _Denied(metaclass=_NoInstances):
    pass


class _EqualText(str):
    def __eq__(self, other):
        return True


def bug_hook_sees_a_write(n: int):  # fails on (0)
    class Local:
        pass

    Local.tag = n
    assert not isinstance(Local(), _Tagged)


def bug_deque_is_no_mapping(n: int):  # fails on (0)
    return "abc" % collections.deque([n])


def bug_union_as_a_class_pattern(n: int):  # fails on (0)
    number = int | float
    match n:
        case number():
            pass


def same_classes_of_things(n: int):
    method, key = [n].append, functools.cmp_to_key(min)(n)
    of_method = isinstance(method, types.MethodType), hasattr(method, "__func__"), type(method).__name__
    return of_method, hasattr(key, "__dict__"), isinstance(_Denied(), _Denied), _EqualText() in range(n + 1)


def same_tuple_in_itself(n: int):
    outer = ([n],)
    outer[0].append(outer)
    return repr(outer)


def same_deque_reversed_under_an_iterator(n: int):
    items = collections.deque([n, 1])
    iterator = iter(items)
    items.reverse()
    return next(iterator)

"""Where CPython's compiler or coroutines do the unexpected, the VM with no audit agrees or stands back."""

import pytest

from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

HEAD = """
import builtins, re, types

def plain(): yield 1
async def ready(): return 2
@types.coroutine
def pause(): yield
@types.coroutine
def relaying(): return (yield from ready())
def delegating(): yield from ready()
async def waiting(): await pause()
async def items(): yield 3
async def awaiting(value): return await value

class Awaitable:
    def __init__(self, steps): self.steps = steps
    def __await__(self): return self.steps

class Base:
    def m(self): return 1

class Child(Base):
    def in_comprehension(self): return [super().m() for _ in "a"]
    def as_iterable(self): return [k for k in [super().m()]]
    def deleted(self): del self; return super().m()

class Record(dict):
    __getattr__, __setattr__, __delattr__ = dict.get, dict.__setitem__, dict.__delitem__

class Manager:
    def __enter__(self): return 1
    def __exit__(self, *error): return False

class Restarting:
    def __iter__(self): self.left = 2; return self
    def __next__(self):
        self.left -= 1
        if self.left < 0: raise StopIteration
        return self.left

class Stepping:
    def __next__(self): raise StopIteration

class Wrapping:
    def __iter__(self): return Stepping()

class Slotted: __slots__ = ("a",)
class SlottedList(list): __slots__ = ("a",)
SLOTTED, SLOTTED_LIST = Slotted(), SlottedList()
SLOTTED.a = SLOTTED_LIST.a = 1

def unbound():
    [late for _ in "a"]
    late = 1

def thrown_while_handling(generator):
    try: raise KeyError
    except KeyError: generator.throw(ValueError())

def handling():
    try: raise IndexError
    except IndexError: yield

def ending(call, *args):
    try: return call(*args)
    except StopIteration as stop: return "stopped", stop.value
    except Exception as error: return type(error).__name__, type(error.__context__).__name__
"""
EXACT = """
ending(awaiting(plain()).send, None)
ending(awaiting(k for k in [n]).send, None)
ending(awaiting(relaying()).send, None)
ending(awaiting(Awaitable(ready())).send, None)
ending(awaiting(Awaitable(pause())).send, None)
ending(awaiting(Awaitable([n])).send, None)
ending(awaiting(Awaitable(plain())).send, None)
ending(next, delegating())
ending(next, items().__anext__())
ending(next, anext(items(), n))
ending(awaiting(anext(items())).send, None)
ending(unbound)
ending(Child().as_iterable)
ending(thrown_while_handling, plain())
started = plain() ;; next(started) ;; ending(thrown_while_handling, started)
started = handling() ;; next(started) ;; ending(thrown_while_handling, started)
record = Record(a=1, b=2) ;; record.c = n ;; del record.a ;; list(record.items())
manager = Manager() ;; manager.__enter__ = None ;; with manager as entered: pass ;; entered
from collections import Mapping ;; 1
from io import Nope ;; 1
import unittest.main as main ;; type(main).__name__
builtins.only_here = n ;; found = only_here ;; del builtins.only_here ;; found
global len ;; del len ;; 1
del SLOTTED.a ;; found = hasattr(SLOTTED, "a") ;; SLOTTED.a = 1 ;; found, SLOTTED_LIST.a
first, second = re.match("(a)", "a") ;; first
"a" in re.match("a", "a")
list(re.match("a", "a"))
(k async for k in [n]) and 1
match {}: ;; >>case {Base.absent: k}: n = k ;; n
for k in (0, 1): found = [1 for _ in "a" if not k or later for later in "a"] ;; found
raise UnicodeDecodeError from [][n] ;; 1
(SLOTTED): int ;; SLOTTED.a
class Local: kind: int; int = n ;; Local.__annotations__["kind"].__name__
class Local: ;; >>def m(self): ;; >>>>nonlocal n ;; >>>>def n(): pass ;; Local().m() ;; callable(n)
class Local: ;; >>def m(self) -> Local: pass ;; 1
row = [n] ;; "%s and %5r%%" % (row, row.pop())
row = [n] ;; text = "%.2s %a" % (row, row.pop()) ;; text
row = [n] ;; "%s %d" % (row, row.pop())
row = [n] ;; "%s %100s" % (row, row.pop())
row = [n] ;; ending(lambda: "%s" % (row, row.pop()))
"""
LEFT_TO_A_REAL_RUN = """
ending(Child().in_comprehension)
ending(Child().deleted)
plain().send()
"".join(Wrapping())
"".format(**{n: 2})
type(anext(items())).__name__
class Backwards(list): __iter__ = list.__reversed__ ;; [k for k in Backwards([1, n])]
class Foreign: __iter__ = list.__iter__ ;; [k for k in Foreign()]
class Odd: __new__ = len ;; Odd()
class E(OSError): errno = n ;; E(2, "a").errno
class Named: name = __qualname__ ;; Named.name
source = Restarting() ;; rest = (k for k in source) ;; next(source) ;; list(rest)
first, *rest = Restarting() ;; rest
ended = ready() ;; ended.close() ;; ending(ended.throw, KeyError())
ended = items() ;; ending(next, ended.aclose()) ;; ending(next, ended.athrow(KeyError()))
busy = waiting() ;; busy.send(None) ;; ending(awaiting(busy).send, None)
"""


@pytest.mark.parametrize("body", bodies.split(EXACT))
def test_the_vm_agrees_with_cpython(tmp_path, body):
    oracle.assert_agrees(bodies.program_of(tmp_path, HEAD, "n: int", body), 7)


@pytest.mark.parametrize("body", bodies.split(LEFT_TO_A_REAL_RUN))
def test_the_vm_predicts_nothing_wrong(tmp_path, body):
    program = bodies.program_of(tmp_path, HEAD, "n: int", body)
    predicted = oracle.predicted(program, [7])
    stands_back = predicted[0] == "cut" or oracle.follow(program, [7]).marks
    assert stands_back or predicted == oracle.actual(program, [7])

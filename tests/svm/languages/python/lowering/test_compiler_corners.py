"""Where CPython's compiler or coroutines do the unexpected, the VM with no audit agrees or stands back."""

import pytest

from tests.svm.languages.python import oracle
from tests.svm.languages.python.models import bodies

HEAD = """
import types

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
row = [n] ;; "%s and %5r%%" % (row, row.pop())
row = [n] ;; text = "%.2s %a" % (row, row.pop()) ;; text
row = [n] ;; "%s %d" % (row, row.pop())
row = [n] ;; "%s %100s" % (row, row.pop())
row = [n] ;; ending(lambda: "%s" % (row, row.pop()))
"""
LEFT_TO_A_REAL_RUN = """
ending(Child().in_comprehension)
ending(Child().deleted)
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
    assert predicted[0] == "cut" or predicted == oracle.actual(program, [7])

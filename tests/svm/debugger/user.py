"""Drives a session by command name, and reads what a screen would show."""

from functools import partial
from textwrap import dedent

from svm import api
from svm.debugger import build_view, commands, dispatch
from svm.debugger.idle_work import refinements

SHOP = """\
def fee(amount: int) -> int:
    if amount > 100:
        return 0
    return 5

def total(price: int, count: int) -> int:
    if count < 0:
        return 0
    amount = price * 2
    amount += fee(amount)
    if count < -5:
        amount = 1
    return amount // (count - 3)
"""


class User:
    def __init__(self, program, **settings):
        self.session = dispatch.start(program, **settings)
        self.session.reload = partial(api.load, program.target)
        self.file = program.function.span.file

    def __getattr__(self, name):
        return lambda *args: dispatch.perform(self.session, getattr(commands, name)(*args))

    @property
    def view(self):
        return build_view.view(self.session)

    @property
    def settled(self):
        """The view once the user has been idle."""
        list(refinements(self.session))
        return self.view

    @property
    def line(self):
        return self.view.source.line

    @property
    def values(self):
        return {row.name: row.value for row in self.view.variables}

    @property
    def constraints(self):
        return [row.text for row in self.view.constraints]

    @property
    def decisions(self):
        return [(row.text, row.outcome, row.example, row.implied) for row in self.settled.decisions]

    @property
    def rows(self):
        return [f"{row.guide}{row.label}: {row.status}" for row in self.view.tree.rows]

    @property
    def counts(self):
        return dict(self.view.progress.counts)

    def variable(self, name):
        return next(row for row in self.view.variables if row.name == name)

    def lines_of(self, command, times):
        lines = []
        for _ in range(times):
            getattr(self, command)()
            lines.append(self.line)
        return lines


def debug(folder, source=SHOP, function="total", suffix=".py", **settings):
    path = folder / f"program{suffix}"
    path.write_text(dedent(source))
    return User(api.load(f"{path}::{function}"), **settings)


def texts(answer):
    return [item.text for item in answer.items]

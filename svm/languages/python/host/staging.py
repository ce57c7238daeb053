"""What the real runs of one target need around them, beyond its import."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from attrs import Factory, define

from svm.machine.program import ConcreteRun

Surrounding = Callable[[], AbstractContextManager[object]]


class Ruling(BaseException):
    """Ends a real run as `run` says. Where that names no file, the run ends at the program's last line."""

    def __init__(self, run: ConcreteRun) -> None:
        super().__init__(run.message)
        self.run = run


@define
class Stage:
    around_run: list[Surrounding] = Factory(list)
    """These last while the inputs are built too, and may last for many calls."""
    around_call: list[Surrounding] = Factory(list)
    declared: tuple[type, ...] = ()
    """The exceptions that the target's contract lets it raise."""
    declares_all: bool = False

    def run(self) -> AbstractContextManager[object]:
        return _all_of(self.around_run)

    def call(self) -> AbstractContextManager[object]:
        return _all_of(self.around_call) if self.around_call else nullcontext()


@contextmanager
def _all_of(surroundings: list[Surrounding]) -> Iterator[None]:
    with ExitStack() as stack:
        for surrounding in surroundings:
            stack.enter_context(surrounding())
        yield

"""What an adapter's stand-ins talk to, as it is in a real run.

The text of this class goes into a witness's `setup` and into exported tests. So it uses nothing of ours, and
imports what it needs where it needs it. `adapters/asking.py` is its counterpart in the VM.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)


class Outside:
    """Stands in for the world outside the program, and gives it these answers."""

    class Unanswered(BaseException):
        """There is no answer to a question, so the real function has to be called."""

    is_real = True
    TEXT: Any = str
    VALUE: Any = object

    def __init__(self, answers: dict[str, Any], *adapters: Callable[[Outside], None]) -> None:
        import contextlib

        self.answers, self.adapters = answers, adapters
        self.turns: dict[str, int] = {}
        self.told: dict[str, Any] = {}
        self.undo = contextlib.ExitStack()

    def __enter__(self) -> Self:
        for adapter in self.adapters:
            adapter(self)
        return self

    def __exit__(self, *error: object) -> None:
        self.undo.close()

    def stands_in(self, owner: Any, *names: str) -> Callable[[F], F]:
        """Puts a function in the place of these attributes of a module or class, and of their aliases."""
        import inspect
        import sys

        def replace(stand_in: Callable[..., Any], name: str) -> None:
            real = inspect.getattr_static(owner, name)

            def either(*args: Any, **kwargs: Any) -> Any:
                try:
                    return stand_in(*args, **kwargs)
                except self.Unanswered:
                    pass
                return real(*args, **kwargs)

            places = [(owner, name)]
            for title, module in list(sys.modules.items()) if inspect.ismodule(owner) else ():
                if type(module) is type(sys) and title.partition(".")[0] not in sys.stdlib_module_names:
                    places += [(module, alias) for alias, value in vars(module).items() if value is real]
            for holder, alias in places:
                self.undo.callback(setattr, holder, alias, real)
                setattr(holder, alias, stand_in if isinstance(stand_in, type) else either)

        def register(stand_in: F) -> F:
            for name in names:
                replace(stand_in, name)
            return stand_in

        return register

    def models(self, owner: Any, *names: str) -> Callable[[F], F]:
        """Like `stands_in`, but only for the VM. A real run has the real thing."""
        return lambda model: model

    def makes(self, *classes: type) -> Callable[[F], F]:
        """Has a function make the inputs of these classes. The adapter's `shape` may give it arguments."""

        def register(maker: F) -> F:
            setattr(self, maker.__name__, maker)
            return maker

        return register

    def core(
        self, noun: str, real: type, exact: str, plausible: str = "", inner: dict[str, str] | None = None
    ) -> Callable[[C], C]:
        """Lists the attributes in which a class is `exact`, with `name=` for one that may be assigned.

        Any other use goes `beyond` the core, and the `plausible` ones, or with `*` all, could be true.
        `inner` adds, by a library's top-level module, those that are exact as that library uses them.
        An operator that the `real` class has, and that this one lacks, is declined.
        """
        operators = (
            "eq lt le gt ge add or ror len iter reversed next contains getitem setitem delitem enter exit"
        )

        def complete(cls: C) -> C:
            for name in (f"__{each}__" for each in operators.split()):
                # Looking in the classes themselves leaves out the `|` that every class has.
                ours, theirs = (any(name in vars(base) for base in one.__mro__[:-1]) for one in (cls, real))
                if theirs and not ours:
                    setattr(cls, name, self.lacks)
            if vars(real).get("__hash__", True) is None:
                setattr(cls, "__hash__", None)  # noqa: B010 (a type checker refuses the assignment)
            return cls

        return complete

    def lacks(self, *operands: object) -> NoReturn:
        self.decline("this operation on a stand-in")

    def answer(self, question: str, kind: Any, usual: Any = None, about: Any = None) -> Any:
        """One question always has one answer. `about` goes into the `{}` of the question."""
        import copy

        question = question.replace("{}", repr(about))
        if question not in self.answers:
            raise self.Unanswered(question)
        return copy.deepcopy(self.answers[question])

    def turn(self, noun: str) -> str:
        """A name for the next one of a kind: `the response`, then `response 2`, and so on."""
        count = self.turns[noun] = self.turns.get(noun, 0) + 1
        return f"the {noun}" if count == 1 else f"{noun} {count}"

    def tell(self, what: str, value: object, about: object = None) -> None:
        """Notes an effect on the world, in words that the value completes. It replaces one so worded."""
        self.told[what.replace("{}", repr(about))] = value

    def suspect(self, what: str, value: object, about: object = None) -> None:
        """Like `tell`, for what may or may not matter. Versions that differ in it are only not the same."""

    def throw(self, error: BaseException) -> NoReturn:
        """Raises one of the world's usual exceptions, which is not the program's failure."""
        raise error

    def decline(self, what: str) -> NoReturn:
        """Leaves a call to the real function."""
        raise self.Unanswered(what)

    def assume(self, condition: object) -> None:
        """Rules out answers that the world never gives."""
        if not condition:
            raise self.Unanswered("an answer is impossible")

    def mark(self, reason: str) -> None:
        """Says that the answers on this path are fewer than the world's, so that it proves nothing."""

    def beyond(self, what: str, is_plausible: bool = False, /) -> None:
        """Says that a use is not in the core: a `mark`, and a `doubt` unless the answer could be true."""

    def doubt(self, reason: str, question: str | None = None, /) -> None:
        """Says that nothing supports the answers on this path, so that its failure is speculative.

        With a question, that holds only of a path that asks something of its answer.
        """

    def shipped(self, path: str) -> bytes | bool | None:
        """The bytes of a file beside the code, True for a sure folder, False if surely missing, or None."""
        return path in (".", "..", "/") or None

    def is_known(self, value: object) -> bool:
        """Whether the value is the same for all inputs."""
        return True

    def as_document(self, text: object) -> tuple[Any, ...] | None:
        """Only for models. If the text is from outside: the JSON in it, alone in a tuple, or no JSON."""
        return None

    def settle(self, question: str, value: object) -> None:
        """Only for models. Replaces this adapter's answers by one that is made of them."""

    def note(self, assumption: str) -> None:
        """Only for models. Adds to what a proof assumes."""

    def bare(self, cls: type) -> Any:
        """Only for models. An object of the class on which none of its code has run."""

    def on_host(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Has the VM call a function directly. It must change nothing, and take only what the import made."""
        return function

    def for_real(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        """Has the VM call a function for real, on pinned values, which marks the path."""
        return function

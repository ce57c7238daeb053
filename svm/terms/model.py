"""Models: a value for every atom, and evaluation under them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from rpds import HashTrieMap

from svm.terms.logic import FORALL, instance
from svm.terms.term import QUANTIFIED, Symbol, Term, TooLargeError, Value, atoms_of, postorder

Key: TypeAlias = tuple[Value, ...]
"""A symbol's name, then its concrete arguments."""

MAX_INSTANCES = 10_000
_RECURSION = 40
_MISSING = object()


class Model:
    """Concrete inputs: a value for every unknown.

    It is immutable, and total: an atom with no entry has its symbol's default, so any term can be evaluated.
    Entries go by a symbol's name and not its identity, which is what lets a saved model replay in another
    process, on an edited program.
    """

    __slots__ = ("_cache", "entries")

    def __init__(self, entries: HashTrieMap[Key, Value] | None = None) -> None:
        self.entries: HashTrieMap[Key, Value] = HashTrieMap() if entries is None else entries
        self._cache: dict[Term, Value] = {}

    def assign(self, key: Key, value: Value) -> Model:
        return Model(self.entries.insert(key, value))

    def assign_all(self, entries: Iterable[tuple[Key, Value]]) -> Model:
        return Model(self.entries.update(dict(entries)))

    def overlaid(self, other: Model) -> Model:
        """This model, with the values that the other one assigns in place of its own."""
        return self.assign_all(other.entries.items())

    def key(self, atom: Term) -> Key:
        return (atom.op.name, *(atom.args if atom.depth == 1 else map(self.evaluate, atom.args)))

    def lookup(self, unknown: Symbol, key: Key) -> Value:
        return self.entries.get(key, unknown.default)

    def evaluate(self, value: Value) -> Value:
        """The concrete value of a term; anything else is returned as it is."""
        if type(value) is not Term:
            return value
        cache = self._cache
        result = cache.get(value, _MISSING)
        if result is not _MISSING:
            return result
        if value.depth > _RECURSION:
            self._evaluate_operands(value)
        op = value.op
        if type(op) is Symbol:
            result = self.lookup(op, self.key(value))
        elif op is FORALL:
            result = all(map(self.evaluate, self.instances(value)))
        else:
            result = op.evaluate(*[self.evaluate(arg) if type(arg) is Term else arg for arg in value.args])
        cache[value] = result
        return result

    def _evaluate_operands(self, root: Term) -> None:
        cache = self._cache
        stack = [root]
        while stack:
            term = stack[-1]
            deep = [
                arg for arg in term.args if type(arg) is Term and arg.depth > _RECURSION and arg not in cache
            ]
            if deep:
                stack += deep
            elif stack.pop() is not root:
                self.evaluate(term)

    def instances(self, quantifier: Term) -> Iterator[Value]:
        """The body of a `forall` at each of its indices."""
        size = self.evaluate(quantifier.args[1])
        if size > MAX_INSTANCES:
            raise TooLargeError(f"a quantifier ranges over more than {MAX_INSTANCES} items")
        return (instance(quantifier, position) for position in range(size))


class RecordingModel(Model):
    """Notes each value that is asked for, defaults included, so that a witness can be saved whole."""

    __slots__ = ("seen",)

    def __init__(self, model: Model) -> None:
        super().__init__(model.entries)
        self.seen: dict[Key, Value] = {}

    def lookup(self, unknown: Symbol, key: Key) -> Value:
        value = self.seen[key] = super().lookup(unknown, key)
        return value


def needed_atoms(subjects: list[Term], model: Model | None) -> Iterator[Term]:
    """The atoms that evaluating the subjects will ask for, each after those that its key needs.

    Without a model, those under a quantifier are left out.
    """
    seen: set[Term] = set()
    while subjects:
        quantifiers = []
        for subject in subjects:
            bound: set[Term] = set()
            if subject.features & QUANTIFIED:
                inner = [term for term in postorder([subject]) if term.op is FORALL]
                bound = {term.args[0] for term in inner}
                nested = set(postorder([term.args[2] for term in inner if type(term.args[2]) is Term]))
                quantifiers += [term for term in inner if term not in nested]
            for atom in atoms_of(subject):
                if atom not in seen and not (bound and bound.intersection(atoms_of(atom))):
                    seen.add(atom)
                    yield atom
        if model is None:
            return
        subjects = [body for term in quantifiers for body in model.instances(term) if type(body) is Term]

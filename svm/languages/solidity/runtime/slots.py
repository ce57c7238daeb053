"""Storage by slot, as assembly and other contracts' code see it.

Variables stay content trees. A slot is traced back, through the hashes that the path has computed, to the
values that solc puts there. The slots that no variable has are one more mapping of the account.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from svm.languages.solidity.errors import Unsupported
from svm.languages.solidity.runtime import abi, hashing, pointers, storage, world
from svm.languages.solidity.runtime.accounts import (
    IMMUTABLE,
    STORAGE,
    Account,
    Variable,
    variables_of,
    welcome,
)
from svm.languages.solidity.runtime.arithmetic import between
from svm.languages.solidity.runtime.byte_strings import Joined, Piece, word
from svm.languages.solidity.runtime.contents import LENGTH, Content, part_type
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.semantics import layout
from svm.languages.solidity.semantics import types as t
from svm.machine.memory import Slot, slot
from svm.machine.svm import SVM
from svm.terms import bits
from svm.terms import integers as z
from svm.terms.logic import or_
from svm.terms.term import Term, Value

_LEAST_HASH = 2 ** (256 - hashing.MARGIN_BITS)
_REACH = 2**128
"""No array reaches further from its first slot, and no two hashes are nearer."""
_SPARE_TYPE = t.located(t.Mapping(t.UINT, t.UINT), t.STORAGE)
_NOWHERE = layout.Position(-1, 0)
_TWO_LAYOUTS = "storage that is used with two layouts is not modelled"
_SPARE_USED: Slot[tuple[tuple[Account, str, Value], ...]] = slot("slots of no variable", ())


class _Cell(NamedTuple):
    place: Place
    offset: int


_Wanted: TypeAlias = Callable[[t.Type], bool]
"""Picks the parts at which a search stops. Others are looked into."""


def _is_leaf(type_: t.Type) -> bool:
    return not isinstance(type_, t.Struct) and not (isinstance(type_, t.Array) and type_.length is not None)


def _is_mapping(type_: t.Type) -> bool:
    return isinstance(type_, t.Mapping)


def _is_list(type_: t.Type) -> bool:
    return isinstance(type_, t.Array) and type_.length is None


def _parts(
    type_: t.Type, seen: tuple[t.Type, ...] = (), is_hashed: bool = False
) -> Iterator[tuple[t.Type, bool]]:
    """The type and all those in it, each with whether a hash leads to it."""
    yield type_, is_hashed
    if isinstance(type_, t.Reference) and seen.count(type_) < 2:
        for step in type_.members if isinstance(type_, t.Struct) else [0]:
            yield from _parts(part_type(type_, step), (*seen, type_), is_hashed or _is_leaf(type_))


class _Search(NamedTuple):
    """Looks for what starts at a slot of one account."""

    svm: SVM
    account: Account
    space: str

    def variables(self) -> list[Variable]:
        everything = variables_of(self.svm.memory, self.account)
        return [each for each in everything if each.space == self.space and each.position != _NOWHERE]

    def at(self, position: Value, wanted: _Wanted) -> list[_Cell]:
        svm, variables = self.svm, self.variables()
        position = svm.known(position)
        parts = [part for variable in variables for part in _parts(variable.type) if wanted(part[0])]
        if not parts:
            return []
        hashed = _hash_before(svm, position)
        if hashed is None or type(position) is int:
            starts = [(self._place(each), each.position) for each in variables]
            if cells := self._among(starts, position, wanted):
                return cells
        if not any(is_hashed for _, is_hashed in parts):
            return []
        if hashed is not None:
            return self._behind(hashed[1], z.sub(position, hashed[0]), wanted)
        if type(position) is Term and not svm.decide(z.lt(position, _LEAST_HASH), "check"):
            svm.mark("a slot that is no hash may be that of a mapping's entry or an array's item")
        return []

    def _place(self, variable: Variable) -> Place:
        return Place(self.account.root(variable))

    def _among(self, starts: list[tuple[Place, layout.Position]], at: Value, wanted: _Wanted) -> list[_Cell]:
        cells = []
        for place, (first, offset) in starts:
            type_ = place.types()[-1]
            may_hold = any(wanted(part) and not is_hashed for part, is_hashed in _parts(type_))
            if may_hold and self.svm.decide(between(at, first, first + layout.slots_of(type_) - 1), "check"):
                cells += self._within(place, z.sub(at, first), offset, wanted)
        return cells

    def _within(self, place: Place, at: Value, offset: int, wanted: _Wanted) -> list[_Cell]:
        type_ = place.types()[-1]
        if wanted(type_) and self.svm.decide(z.eq(at, 0), "check"):
            return [_Cell(place, offset)]
        if isinstance(type_, t.Struct):
            members = [(place.then(name), position) for name, position in layout.members_of(type_).items()]
            return self._among(members, at, wanted)
        return self._items(place, at, wanted) if not _is_leaf(type_) else []

    def _items(self, array: Place, at: Value, wanted: _Wanted) -> list[_Cell]:
        svm, type_ = self.svm, array.types()[-1]
        assert isinstance(type_, t.Array)
        if isinstance(type_, t.Bytes):
            raise Unsupported("the slots that hold a long `bytes` or `string` are not modelled")
        count, stride = layout.items_in_a_slot(type_.element), layout.slots_of(type_.element)
        if count == 1:
            return self._within(array.then(svm.known(z.floordiv(at, stride))), z.mod(at, stride), 0, wanted)
        indexes = [z.add(z.mul(at, count), position) for position in range(count)]
        return [
            _Cell(array.then(index), position * layout.size_of(type_.element))
            for position, index in enumerate(indexes)
            if wanted(type_.element)
            and (type_.length is None or svm.decide(z.lt(index, type_.length), "check"))
        ]

    def _behind(self, data: Content, at: Value, wanted: _Wanted) -> list[_Cell]:
        """The parts that start `at` slots after the hash of the data."""
        svm, size = self.svm, self.svm.known(data.length())
        if type(size) is Term:
            raise Unsupported("a slot that is the hash of bytes of unknown length is not modelled")
        if not svm.decide(between(at, 0, _REACH), "check"):
            raise Unsupported("a slot that is far from the hash that it was made of is not modelled")
        if size < 32:
            return []
        head = word(data, size - 32, 32, svm.known)
        for array, _ in self.at(head, _is_list) if size == 32 else ():
            return self._items(array, at, wanted)
        for mapping, _ in self.at(head, _is_mapping):
            if (key := self._key(mapping, data, size - 32)) is not None:
                return self._among([(mapping.then(key), layout.Position(0, 0))], at, wanted)
        return []

    def _key(self, mapping: Place, data: Content, size: int) -> Value:
        type_ = mapping.types()[-1]
        assert isinstance(type_, t.Mapping)
        raw = word(data, 0, size, self.svm.known)
        if isinstance(type_.key, t.Bytes):
            return hashing.text_key(self.svm, Joined([Piece(size, raw)]))
        if size != 32:
            return None
        key = abi.from_word(type_.key, raw)
        return key if self.svm.decide(z.eq(abi.to_word(type_.key, key), raw), "check") else None


def _hash_before(svm: SVM, position: Value) -> tuple[Value, Content] | None:
    """The hash from which a slot was computed, and what was hashed."""
    hashes = hashing.preimages(svm)
    if type(position) is Term:
        position = position.args[0] if position.op is bits.WRAP else position
        summands = position.args[2::2] if position.op is z.SUM else [position]
        for each in summands:
            if each in hashes:
                return each, hashes[each]
        position = position.args[0] if position.op is z.SUM else 0
    known = (each for each in hashes if type(each) is int and 0 <= position - each <= _REACH)
    return next(((each, hashes[each]) for each in known), None)


def slot_of(svm: SVM, account: Account, place: Place) -> Value:
    """The first slot of a place in the account."""
    variables = variables_of(svm.memory, account)
    variable = next((each for each in variables if account.root(each) is place.root), None)
    if variable is None:
        raise Unsupported("the slot of a storage pointer that came as an input is not known")
    position: Value = variable.position.slot
    for container, step in zip(place.types(), place.steps, strict=False):
        if isinstance(container, t.Struct):
            position = z.add(position, layout.members_of(container)[step].slot)
        elif isinstance(container, t.Mapping):
            position = hashing.digest(
                "keccak256", svm, Joined([_key_bytes(container.key, step), Piece(32, position)])
            )
        elif type(step) is not str:
            assert isinstance(container, t.Array)
            first = hashing.keccak_of_words(svm, position) if container.length is None else position
            row = z.floordiv(step, layout.items_in_a_slot(container.element))
            position = z.add(first, z.mul(row, layout.slots_of(container.element)))
    return position


def slots_among(svm: SVM, account: Account, places: Sequence[Place]) -> list[Value]:
    """The slots of those of the places that are words in the account's storage."""
    variables = {
        account.root(each): each for each in variables_of(svm.memory, account) if each.space == STORAGE
    }
    return [
        place.steps[0] if variables[place.root].position == _NOWHERE else slot_of(svm, account, place)
        for place in places
        if place.root in variables and not isinstance(place.types()[-1], t.Reference)
    ]


def _key_bytes(type_: t.Type, key: Value) -> Piece:
    if not isinstance(type_, t.Bytes):
        return Piece(32, abi.to_word(type_, key))
    sizes = {
        ((bound or 0).bit_length() - 1) // 8 for bound in ((key.lo, key.hi) if type(key) is Term else [key])
    }
    if len(sizes) != 1 or min(sizes) < 0:
        raise Unsupported("the slot of a key of unknown length is not modelled")
    return Piece(min(sizes), z.sub(key, 256 ** min(sizes)))


def _find(svm: SVM, account: Account, space: str, position: Value, wanted: _Wanted) -> list[_Cell]:
    search = _Search(svm, account, space)
    if (svm.bounds(position)[0] or 0) >= _LEAST_HASH and _hash_before(svm, position) is None:
        _hash_known_places(search)
    return search.at(position, wanted)


def _hash_known_places(search: _Search) -> None:
    """A constant may be a hash that its author computed. These are the ones that can matter so far."""
    svm, account = search.svm, search.account
    roots = {account.root(variable) for variable in search.variables()}
    lists = [Place(root).then(0) for root in roots if _is_list(root.type)]
    for place in (*sorted(lists, key=lambda place: place.root.name), *storage.touched(svm.memory)):
        if place.root in roots and Term not in map(type, place.steps):
            slot_of(svm, account, place)


def _spare(svm: SVM, account: Account, space: str, position: Value) -> Place:
    """The place of a slot that no variable has."""
    used = svm.get(_SPARE_USED)
    if (account, space, position) not in used:
        svm.set(_SPARE_USED, (*used, (account, space, position)))
        _keep_hashes_far(svm, position, [other for owner, _, other in used if owner is account])
    variable = spare_variable(space)
    welcome(svm, account, variable)
    return Place(account.root(variable), (position,))


def spare_variable(space: str) -> Variable:
    return Variable(f"{space} slot", _SPARE_TYPE, space, _NOWHERE)


def _keep_hashes_far(svm: SVM, position: Value, others: list[Value]) -> None:
    ours = _hash_before(svm, position)
    theirs = [found[0] for other in others if ours and (found := _hash_before(svm, other))]
    for other in theirs:
        assert ours is not None
        distance = z.sub(ours[0], other)
        svm.assume(or_(z.eq(distance, 0), z.gt(distance, _REACH), z.lt(distance, -_REACH)), "definition")


def load(space: str, svm: SVM, account: Account, position: Value) -> Value:
    cells = _find(svm, account, space, position, _is_leaf)
    if not cells:
        return storage.read(svm, _spare(svm, account, space, svm.known(position)))
    return z.weighted_sum((256**offset, _bits_at(svm, place)) for place, offset in cells)


def _bits_at(svm: SVM, place: Place) -> Value:
    type_ = t.plain(place.types()[-1])
    pointers.expect_strays(svm, place)
    if isinstance(type_, t.Mapping):
        return 0
    if isinstance(type_, t.Array):
        size = pointers.read(svm, place.then(LENGTH))
        if not isinstance(type_, t.Bytes):
            return size
        if not svm.decide(z.lt(size, 32), "check"):
            return z.add(z.mul(size, 2), 1)
        size = svm.pin(size)
        return z.add(z.mul(word(pointers.read(svm, place), 0, size, svm.known), 256 ** (32 - size)), 2 * size)
    if isinstance(type_, t.Function):
        raise Unsupported("the raw form of a function is not modelled")
    value = pointers.read(svm, place)
    return bits.wrap(value, type_.bits, False) if isinstance(type_, t.Word) else z.from_bool(value)


def store(space: str, svm: SVM, account: Account, position: Value, value: Value) -> None:
    cells = _find(svm, account, space, position, _is_leaf)
    if not cells:
        storage.write(svm, _spare(svm, account, space, svm.known(position)), value)
        return
    end = 0
    for place, offset in cells:
        size = layout.size_of(place.types()[-1])
        _put_bits(svm, place, z.mod(bits.shr(value, 8 * offset), 256**size))
        end = offset + size
    if not svm.decide(z.lt(value, 256**end), "check"):
        raise Unsupported("setting bits of a slot that none of its variables has is not modelled")


def _put_bits(svm: SVM, place: Place, raw: Value) -> None:
    type_ = t.plain(place.types()[-1])
    pointers.expect_strays(svm, place)
    if _is_list(type_) and not isinstance(type_, t.Bytes):
        pointers.grow(svm, place, raw)
    elif isinstance(type_, t.Word) and svm.decide(z.le(raw, type_.high - type_.low), "check"):
        pointers.write(svm, place, bits.wrap(raw, type_.bits, type_.signed))
    elif type_ == t.BOOL and svm.decide(z.le(raw, 1), "check"):
        pointers.write(svm, place, z.eq(raw, 1))
    else:
        raise Unsupported(f"writing this word over a `{type_}` is not modelled")


def place_of(variable: Variable, svm: SVM) -> Place:
    """Where a variable of the running code is. After a delegate call, that is in another contract."""
    current = world.message(svm)
    account = current.owner if variable.space == IMMUTABLE else current.account
    if account.code is current.owner.code or variable.space == IMMUTABLE:
        return Place(account.root(variable))
    return _adopted(svm, account, variable)


def pointer_to(type_: t.Type, svm: SVM, position: Value) -> Place:
    """A storage pointer that assembly aims at a slot."""
    account = world.message(svm).account
    for place, _ in _find(svm, account, STORAGE, position, lambda part: _is_alike(part, type_)):
        return place
    position = svm.known(position)
    if type(position) is Term:
        raise Unsupported(f"a storage pointer to an unknown slot that holds no `{type_}` is not modelled")
    is_taken = any(each.name == str(type_) for each in variables_of(svm.memory, account))
    name = f"{type_}@{position:#x}" if is_taken else str(type_)
    return _adopted(svm, account, Variable(name, type_, STORAGE, layout.Position(position, 0)))


def _is_alike(one: t.Type, other: t.Type) -> bool:
    if isinstance(one, t.Mapping) and isinstance(other, t.Mapping):
        return _is_alike(one.key, other.key) and _is_alike(one.value, other.value)
    if isinstance(one, t.Array) and isinstance(other, t.Array):
        return (
            type(one) is type(other) and one.length == other.length and _is_alike(one.element, other.element)
        )
    if isinstance(one, t.Struct) and isinstance(other, t.Struct):
        return one.declaration is other.declaration
    return t.plain(one) == t.plain(other) or (isinstance(one, t.Address) and isinstance(other, t.Address))


def _adopted(svm: SVM, account: Account, variable: Variable) -> Place:
    """The account's own variable of that type and position, or else a new one, where nothing is yet."""
    search, (first, last) = _Search(svm, account, variable.space), _extent(variable)
    for other in search.variables():
        if other.position == variable.position and _is_alike(other.type, variable.type):
            return Place(account.root(other))
        if _extent(other)[0] <= last and first <= _extent(other)[1]:
            raise Unsupported(_TWO_LAYOUTS)
    if variable.position.slot >= _LEAST_HASH and search.at(variable.position.slot, _is_leaf):
        raise Unsupported(_TWO_LAYOUTS)
    if any(other.name == variable.name for other in variables_of(svm.memory, account)):
        variable = variable._replace(name=f"{variable.name}@{variable.position.slot}")
    welcome(svm, account, variable)
    _require_spare_slots_free(svm, account)
    return Place(account.root(variable))


def _extent(variable: Variable) -> tuple[int, int]:
    """Its first and last byte."""
    first = 32 * variable.position.slot + variable.position.offset
    return first, first + layout.size_of(variable.type) - 1


def note_entry(svm: SVM, mapping: Place, key: Value) -> None:
    """Solidity uses an entry whose slot assembly may already have named by a constant."""
    used = svm.get(_SPARE_USED)
    if used and Term not in map(type, (*mapping.steps, key)):
        account = world.message(svm).account
        is_own = any(account.root(each) is mapping.root for each in variables_of(svm.memory, account))
        if is_own and any(
            owner is account and type(at) is int and at >= _LEAST_HASH for owner, _, at in used
        ):
            slot_of(svm, account, mapping.then(key))
            _require_spare_slots_free(svm, account)


def _require_spare_slots_free(svm: SVM, account: Account) -> None:
    for owner, space, position in svm.get(_SPARE_USED):
        if owner is account and _Search(svm, account, space).at(position, _is_leaf):
            raise Unsupported("a slot was used by its number before it was known to hold a variable")

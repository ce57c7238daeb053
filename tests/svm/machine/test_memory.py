"""Memory, and the tables over it against a plain dict under every small model."""

import itertools
import random

import pytest

from svm.machine.lazy_heap import Column, settled, targets_of, without_null
from svm.machine.memory import EMPTY_MEMORY, Record, SlotFamily, slot
from svm.machine.table import Table
from svm.terms.integers import add, eq, gt, lt
from svm.terms.logic import ite
from svm.terms.model import Model
from svm.terms.references import InputObject, Ref, lazy_reference
from svm.terms.term import INT
from tests.svm.machine.toy import X, Y, running

P, Q = (lazy_reference(name, "Node")() for name in "pq")


def models(**domains):
    for values in itertools.product(*domains.values()):
        yield Model().assign_all(((name,), value) for name, value in zip(domains, values, strict=True))


def test_a_slot_never_moves_an_address():
    flag = slot("flag", False)
    plain, flagged = running(), running()
    for _ in range(3):
        flagged.set(flag, True)
        flagged.fresh("draw", INT)
        flagged.store(flagged.allocate("box", 0), 1)
    assert [plain.allocate("box", 0).address for _ in range(4)] == [1, 2, 3, 4]
    assert flagged.allocate("box", 0).address == 4


def test_a_write_leaves_the_older_memory_as_it_was():
    flag, box = slot("flag", False), Ref(1, "box")
    old = EMPTY_MEMORY.with_new_object("old")
    new = old.with_content(1, "new").with_slot(flag, True).with_new_object("more")
    assert (old.load(box), old.get(flag), old.allocated) == ("old", False, 1)
    assert (new.load(box), new.get(flag), new.allocated) == ("new", True, 2)
    record = Record("box", {"a": 1})
    assert (record.set("a", 2).fields, record.fields) == ({"a": 2}, {"a": 1})


def test_families_of_one_name_are_apart():
    ours, theirs = SlotFamily("locks", 0), SlotFamily("locks", -1)
    memory = EMPTY_MEMORY.with_slot(ours["a"], 1).with_slot(ours["b"], 2).with_slot(theirs["b"], 3)
    assert [memory.get(place) for place in (ours["a"], ours["c"], theirs["a"])] == [1, 0, -1]
    assert dict(memory.entries_of(ours)) == {"a": 1, "b": 2}


@pytest.mark.parametrize("seed", range(20))
def test_a_table_reads_as_a_dict_does(seed):
    chance, width = random.Random(seed), 1 + seed % 2
    places = list(itertools.product([0, 1, 2, X, Y, add(X, 1)], repeat=width))
    writes = [
        (chance.choice(places), value, chance.choice([True, True, True, False, lt(X, Y), eq(Y, 1)]))
        for value in range(100, 108)
    ]
    tables = [Table(add if width == 2 else lambda key: key)]
    for write in writes:
        tables.append(tables[-1].write(*write))
    # The older tables are read after the newer ones were made, which must not have changed them.
    reads = [[table.read(keys) for keys in places] for table in tables]
    for model in models(x=range(4), y=range(4)):
        cells, concrete = {}, [tuple(map(model.evaluate, keys)) for keys in places]
        for (keys, value, guard), found in zip(writes, reads[1:], strict=True):
            if model.evaluate(guard):
                cells[tuple(map(model.evaluate, keys))] = value
            assert list(map(model.evaluate, found)) == [cells.get(keys, sum(keys)) for keys in concrete]


def test_a_table_uses_what_the_path_knows():
    svm, table = running(), Table(lambda key: "initial").write((X,), "written")
    svm.assume(gt(X, 1))
    assert table.read((0,), svm.known) == "initial"
    assert table.cases((2,), svm.known) == [(eq(X, 2), "written"), (True, "initial")]


def test_a_table_lists_its_writes_in_a_fixed_order():
    table = Table(abs).write((9,), "a").write((X,), "b").write((10,), "c").write((2,), "d").write((10,), "e")
    assert [value for _, value, _ in table.writes()] == ["d", "e", "b", "a"]


@pytest.mark.parametrize("seed", range(20))
def test_a_column_reads_as_a_dict_does_however_the_references_alias(seed):
    chance, svm = random.Random(seed), running()
    first, second = svm.create_object("Node"), svm.create_object("Node")
    references = [P, Q, first, second, ite(gt(X, 0), P, first), ite(lt(X, Y), second, ite(eq(Y, 0), Q, P))]
    references.append(ite(eq(Y, 1), None, first))
    places = list(itertools.product(references, [(0,), (X,), (Y,)] if seed % 2 else [()]))
    column = Column("value", lambda leaf, *keys: add(-5, keys[0]) if keys else -5)
    writes = [(*chance.choice(places), value) for value in range(6)]
    for reference, keys, value in writes:
        column.write(svm, targets_of(svm, reference), keys, value)
    reads = [column.read(svm, targets_of(svm, reference), keys) for reference, keys in places]
    objects = InputObject("a"), InputObject("b")
    for model in models(x=range(3), y=range(3), p=objects[:1], q=objects):
        cells = {tuple(map(model.evaluate, (reference, *keys))): value for reference, keys, value in writes}
        for (reference, keys), read in zip(places, reads, strict=True):
            target, *indices = map(model.evaluate, (reference, *keys))
            assert model.evaluate(read) == cells.get((target, *indices), sum(indices) - 5)


def test_targets_leave_out_what_the_path_rules_out():
    svm, reference = running(), ite(gt(X, 1), P, None)
    assert settled(svm, reference) is reference
    assert without_null(targets_of(svm, reference)) == [(True, P)]
    svm.assume(lt(X, 1))
    assert targets_of(svm, reference) == [(True, None)]


def test_the_heap_agrees_with_a_dict_and_leaves_older_memories_alone():
    generator, memory, held, kept = random.Random(0), EMPTY_MEMORY, {}, []
    for turn in range(5000):
        if not held or generator.random() < 0.5:
            memory = memory.with_new_object(turn)
            held[len(held) + 1] = turn
        else:
            address = generator.choice([len(held), generator.randint(1, len(held))])
            memory, held[address] = memory.with_content(address, turn), turn
        if turn % 250 == 249:
            kept.append((memory, dict(held)))
    for memory, held in kept:
        assert {address: memory.at(address) for address in range(1, memory.allocated + 1)} == held

"""Call sequences over generated contracts, in the VM and on an EVM. `make test-evm` runs this file.

`SEED` picks the first world, and `WORLDS` how many there are. With `-s`, each prints what it compared.
"""

import os
import random
import re
from collections import Counter
from contextlib import closing

import pyrevm
import pytest

from svm import api
from svm.engine.report import has_witness, outcome_of
from svm.languages.solidity.examples import example
from svm.languages.solidity.runtime import packets, storage, world
from svm.languages.solidity.runtime.accounts import DEPLOYED, NONCES, STORAGE
from svm.languages.solidity.runtime.slots import spare_variable
from svm.languages.solidity.runtime.storage import Place
from svm.languages.solidity.runtime.typed import untyped
from svm.languages.solidity.semantics import types as t
from svm.languages.solidity.starts import chain, suite
from svm.languages.solidity.story import data_under
from svm.machine.traverser import Traverser, initial_state
from svm.machine.walks import follow
from svm.solver.chain import Solver
from svm.terms.model import Model
from tests.svm.languages.solidity.evm import generated, oracle, worlds

SEED = int(os.environ.get("SEED", "1"))
WORLDS = int(os.environ.get("WORLDS", "2"))
SEQUENCES, CALLS, EXPLORED_PATHS = 3, 8, 12
SENDERS = (0xA11CE0, 0xB0B000, 0xCA7000)


def text(address):
    return f"{int(address):#042x}"


class RealWorld:
    """A witness's calls on a new EVM. `reply` is that of the last; the others must succeed."""

    def __init__(self, code, steps):
        settings = pyrevm.CfgEnv(limit_contract_code_size=2**24)
        self.evm = evm = pyrevm.EVM(env=pyrevm.Env(cfg=settings), spec_id="CANCUN", gas_limit=2**62)
        first, *calls = steps
        evm.insert_account_info(text(suite.ADDRESS), pyrevm.AccountInfo(nonce=1))
        evm.set_balance(text(suite.ADDRESS), int(first["value"]))
        root = evm.deploy(text(suite.ADDRESS), code + bytes.fromhex(first["data"]), int(first["value"]))
        assert int(root, 16) == chain.ADDRESS
        *earlier, self.reply = map(self._call, calls)
        assert all(succeeds for succeeds, _ in earlier), steps

    def _call(self, step):
        sender, value = text(step["sender"]), int(step["value"])
        self.evm.reset_transient_storage()
        self.evm.set_balance(sender, value)
        try:
            return True, bytes(
                self.evm.message_call(sender, text(step["address"]), bytes.fromhex(step["data"]), value)
            )
        except RuntimeError as error:
            found = re.search(r"Revert.*output: 0x([0-9a-f]*)", str(error))
            assert found, str(error)
            return False, bytes.fromhex(found[1])

    def word(self, address, slot):
        return self.evm.storage(text(address), slot % 2**256) or 0


class Comparison:
    def __init__(self, path, contracts):
        self.code = bytes.fromhex(contracts["Root"]["evm"]["bytecode"]["object"])
        self.layout = oracle.Layout(contracts["Root"]["storageLayout"])
        names = (f"f{number}" for number in range(worlds.FUNCTIONS))
        self.programs = {name: api.load(f"{path}::Root.{name}", deployed=True) for name in names}
        self.counts = Counter()

    def compare(self, program, state):
        """The last call ends with the same bytes, and leaves the same contracts, storage and balances."""
        model, outcome = state.path.model, state.outcome
        steps = program.witness(state, model).graph["steps"]
        if outcome.ending == "cut" or state.marks or any(step["exchanges"] for step in steps):
            self.counts[
                f"skipped: {outcome.message if outcome.ending == 'cut' else state.marks or 'unknown code'}"
            ] += 1
            return
        real, returns = RealWorld(self.code, steps), outcome.ending == "returned"
        data = (
            packets.Packet((t.UINT,), (untyped(outcome.value),))
            if returns
            else packets.data_of(outcome.value)
        )
        context = (
            program.target,
            [(s["address"], s["signature"], s["arguments"], s["sender"], s["value"]) for s in steps],
        )
        assert real.reply == (returns, data_under(data, model)), context
        if not steps[-1]["target"]:  # One of the contracts called it, and the state shows that very moment.
            self.counts["replies alone"] += 1
            return
        addresses = [each.address for each in state.memory.get(DEPLOYED)]
        senders = {int(step["sender"]) for step in steps[1:]}
        for account, address, _ in state.memory.get(DEPLOYED):
            held = model.evaluate(storage.peek(state.memory, Place(world.BALANCES, (address,))))
            if returns:
                assert real.evm.basic(text(address)).nonce == state.memory.get(NONCES)[address], context
            elif (
                address == chain.ADDRESS
            ):  # A failed state shows the world as the target found it, once paid.
                held -= int(steps[-1]["value"])
            assert real.evm.get_balance(text(address)) == held, (account.title, context)
            for slot, offset, size, number, place in self._cells(state, account, {*addresses, *senders}):
                assert real.word(address, slot) >> 8 * offset & 256**size - 1 == number, (place, context)
        self.counts.update({"sequences": 1, "calls": len(steps) - 1, outcome.ending: 1})

    def _cells(self, state, account, addresses):
        """All of the storage that the generated code can reach."""
        model, spare = state.path.model, account.root(spare_variable(STORAGE))
        for slot in worlds.SPARE_SLOTS:
            yield slot, 0, 32, model.evaluate(storage.peek(state.memory, Place(spare, (slot,)))), spare.name
        pending = [
            (each.name, Place(account.root(each))) for each in account.code.variables if each.space == STORAGE
        ]
        while pending:
            name, place = pending.pop()
            type_ = place.types()[-1]
            if isinstance(type_, t.Mapping):
                keys = addresses if isinstance(type_.key, t.Address) else worlds.KEYS
                pending += [(name, place.then(key)) for key in keys]
                continue
            value = example(type_, storage.peek(state.memory, place), model).json
            for cell in self.layout.cells(name, [{"value": key} for key in place.steps], value):
                yield *cell, (place.root.name, place.steps)

    def follow_a_sequence(self, chance, solver):
        """Each call is first the target, and then joins the calls before the next, unless it reverts."""
        values = {"constructor.a": chance.randrange(256), "constructor.value": chance.choice([0, 1000])}
        values["constructor.sender"], length = suite.ADDRESS, 0
        for _ in range(CALLS):
            name = chance.choice(list(self.programs))
            inputs = {"a": chance.randrange(256), "b": generated.telling_value(chance, 0, 2**256 - 1)}
            message = {"sender": chance.choice(SENDERS), "value": chance.choice([0, 0, 1, 6, 10**18])}
            own = inputs | {f"msg.{part}": value for part, value in message.items()}
            state = self._end(self.programs[name], values | own, solver)
            if (
                state.outcome.ending == "dropped"
            ):  # The call that joined last has reverted, or changed nothing.
                del values[f"there is a call {length}"]
                length -= 1
                state = self._end(self.programs[name], values | own, solver)
            self.compare(self.programs[name], state)
            if state.outcome.ending == "returned":
                callee = chance.choice(state.memory.get(DEPLOYED)[:3]) if chance.random() < 0.3 else None
                option = f"{callee.account.name}." if callee and callee.account.name else ""
                length += 1
                values = {
                    key: value for key, value in values.items() if not key.startswith(f"call {length} is ")
                }
                values |= {f"{name}#{length}.{part}": value for part, value in (inputs | message).items()}
                values |= {
                    f"there is a call {length}": True,
                    f"call {length} is {option}{name}(uint8,uint256)": True,
                }

    @staticmethod
    def _end(program, values, solver):
        model = Model().assign_all(((name,), value) for name, value in values.items())
        *_, state = follow(Traverser(program, solver), initial_state(program, model))
        return state

    def explore(self, program):
        """The solver's inputs lie on the edges of conditions, which random ones seldom do."""
        self._explored = program
        engine = api.Engine(program, api.Budget(timeout=1, max_paths=EXPLORED_PATHS))
        with closing(engine.solver):
            engine.run(self)

    def visit(self, state):
        if outcome_of(state) and has_witness(state):
            self.compare(self._explored, state)


@pytest.mark.parametrize("seed", range(SEED, SEED + WORLDS))
def test_generated_sequences(seed, tmp_path):
    path = tmp_path / "World.sol"
    path.write_text(worlds.world(seed))
    comparison = Comparison(path, oracle.compile_all([path], creation=True)["contracts"][path.name])
    chance = random.Random(seed)
    with closing(Solver()) as solver:
        for _ in range(SEQUENCES):
            comparison.follow_a_sequence(chance, solver)
    comparison.explore(comparison.programs[f"f{seed % worlds.FUNCTIONS}"])
    print(dict(comparison.counts))
    assert comparison.counts["sequences"] >= SEQUENCES * CALLS / 2, comparison.counts

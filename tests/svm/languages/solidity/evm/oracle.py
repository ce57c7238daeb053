"""solc and an EVM: compiles contracts, lays a witness out in storage, and makes the call."""

import json
import re
import subprocess
from pathlib import Path

import eth_abi
import pyrevm
from Crypto.Hash import keccak

SOLC = Path(__file__).parents[5] / "build" / "evm" / "node_modules" / "solc"
_SCRIPT = "process.stdout.write(require(process.argv[1]).compile(require('fs').readFileSync(0, 'utf8')))"


def hashed(data):
    return keccak.new(data=data, digest_bits=256).digest()


def compile_all(paths, via_ir=False, creation=False):
    """solc's output for files that import only each other. With `creation`, it is for deploying `Root`."""
    wanted = {"": ["ast"], "*": ["abi", "storageLayout", "evm.deployedBytecode.object"]}
    if creation:
        wanted = {"Root": ["storageLayout", "evm.bytecode.object"]}
    request = {
        "language": "Solidity",
        "sources": {path.name: {"content": path.read_text()} for path in paths},
        "settings": {"evmVersion": "cancun", "viaIR": via_ir, "outputSelection": {"*": wanted}},
    }
    run = subprocess.run(
        ["node", "-e", _SCRIPT, SOLC], input=json.dumps(request), text=True, capture_output=True
    )
    assert run.returncode == 0, f"run `make test-evm`, which installs solc\n{run.stderr}"
    output = json.loads(run.stdout)
    errors = [error["formattedMessage"] for error in output.get("errors", ()) if error["severity"] == "error"]
    assert not errors, "\n".join(errors)
    return output


def abi_type(entry):
    if entry["type"].startswith("tuple"):
        return f"({','.join(map(abi_type, entry['components']))}){entry['type'][5:]}"
    return entry["type"]


def _abi_value(entry, tagged):
    kind = entry["type"]
    if tagged["_"] == "array":
        return [_abi_value(entry | {"type": kind[: kind.rindex("[")]}, item) for item in tagged["items"]]
    if tagged["_"] == "struct":
        return tuple(map(_abi_value, entry["components"], tagged["members"].values()))
    if tagged["_"] == "bytes":
        return bytes.fromhex(tagged["hex"])
    if kind == "address" or kind.startswith("bytes"):
        return int(tagged["value"]).to_bytes(20 if kind == "address" else int(kind[5:]))
    return tagged["value"] if kind == "bool" else int(tagged["value"])


def encode(entries, values):
    """Tagged values, ABI-encoded. Strings go as bytes, since they need not be UTF-8."""
    types = [abi_type(entry).replace("string", "bytes") for entry in entries]
    return eth_abi.encode(types, [_abi_value(*pair) for pair in zip(entries, values, strict=True)])


def selector(entry):
    return hashed(f"{entry['name']}({','.join(map(abi_type, entry['inputs']))})".encode())[:4]


class Layout:
    """Turns a place and a tagged value into `(slot, offset, size, number)` cells."""

    def __init__(self, layout):
        self.variables = {variable["label"]: variable for variable in layout["storage"]}
        self.types = layout["types"]

    def cells(self, name, steps, value):
        variable = self.variables[name]
        place = int(variable["slot"]), variable["offset"], variable["type"]
        for step in steps:
            place = self._step(place, step if isinstance(step, str) else int(step["value"]))
        return self._cells(place, value)

    def _step(self, place, step):
        slot, _, name = place
        type_ = self.types[name]
        if "members" in type_:
            member = next(member for member in type_["members"] if member["label"] == step)
            return slot + int(member["slot"]), member["offset"], member["type"]
        if step == "length":
            return slot, 0, None
        if type_["encoding"] == "mapping":
            return (
                int.from_bytes(hashed(self._key(type_["key"], step) + slot.to_bytes(32))),
                0,
                type_["value"],
            )
        first = int.from_bytes(hashed(slot.to_bytes(32))) if type_["encoding"] == "dynamic_array" else slot
        size = int(self.types[type_["base"]]["numberOfBytes"])
        if size >= 32:
            return first + step * (size // 32), 0, type_["base"]
        return first + step // (32 // size), step % (32 // size) * size, type_["base"]

    def _key(self, name, key):
        if self.types[name]["encoding"] == "bytes":
            return key.to_bytes(-(-key.bit_length() // 8))[1:]
        padding = 32 - int(self.types[name]["numberOfBytes"]) if name.startswith("t_bytes") else 0
        return ((key << 8 * padding) % 2**256).to_bytes(32)

    def _cells(self, place, value):
        slot, offset, name = place
        if value["_"] == "struct":
            for member, part in value["members"].items():
                yield from self._cells(self._step(place, member), part)
        elif value["_"] == "array":
            if self.types[name]["encoding"] == "dynamic_array":
                yield slot, 0, 32, int(value["length"])
            for index, item in enumerate(value["items"]):
                yield from self._cells(self._step(place, index), item)
        elif value["_"] == "bytes":
            yield from _bytes_cells(slot, bytes.fromhex(value["hex"]))
        elif value["_"] != "omitted":
            size = int(self.types[name]["numberOfBytes"]) if name else 32
            yield slot, offset, size, int(value["value"]) % 256**size


def _bytes_cells(slot, data):
    if len(data) < 32:
        yield slot, 0, 32, int.from_bytes(data.ljust(32, b"\0")) + 2 * len(data)
        return
    yield slot, 0, 32, 2 * len(data) + 1
    first = int.from_bytes(hashed(slot.to_bytes(32)))
    for start in range(0, len(data), 32):
        yield first + start // 32, 0, 32, int.from_bytes(data[start : start + 32].ljust(32, b"\0"))


class Deployment:
    """A contract on a new EVM, in the state that a witness describes."""

    def __init__(self, compiled, state):
        self.layout = Layout(compiled["storageLayout"])
        world = {
            one["name"]: int(one["value"]["value"])
            for one in state
            if "." in one["name"] or "(" in one["name"]
        }
        self.address = f"{world.get('address(this)', 0xC0FFEE):#042x}"
        self.sender, self.value = f"{world.get('msg.sender', 0xABC):#042x}", world.get("msg.value", 0)
        self.evm = pyrevm.EVM(spec_id="CANCUN", gas_limit=30_000_000)
        self.evm.set_block_env(pyrevm.BlockEnv(timestamp=world.get("block.timestamp", 0), excess_blob_gas=0))
        code = bytes.fromhex(compiled["evm"]["deployedBytecode"]["object"])
        self.evm.insert_account_info(self.address, pyrevm.AccountInfo(code=code))
        slots = {}
        for entry in (entry for entry in state if entry["name"] not in world):
            for slot, offset, _, number in self.layout.cells(entry["name"], entry["steps"], entry["value"]):
                slots[slot % 2**256] = slots.get(slot % 2**256, 0) | number << 8 * offset
        for slot, number in slots.items():
            self.evm.insert_account_storage(self.address, slot, number)
        if self.value:
            self.evm.set_balance(self.sender, self.value)

    def call(self, data):
        """Whether the call succeeded, and the bytes that it gave back."""
        try:
            return True, bytes(self.evm.message_call(self.sender, self.address, data, self.value))
        except RuntimeError as error:
            found = re.search(r"Revert.*output: 0x([0-9a-f]*)", str(error))
            assert found, str(error)
            return False, bytes.fromhex(found[1])

    def holds(self, name, steps, value):
        cells = self.layout.cells(name, steps, value)
        return all(
            (self.evm.storage(self.address, slot % 2**256) or 0) >> 8 * offset & 256**size - 1 == number
            for slot, offset, size, number in cells
        )

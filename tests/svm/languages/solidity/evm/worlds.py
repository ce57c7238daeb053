"""Seeded worlds of three contracts that make, call and pay each other.

All three have one layout, so that any can be another's delegate. A function calls only those of a higher
number, so every call ends.
"""

import random

FUNCTIONS = 4
KEYS = range(3)
SPARE_SLOTS = range(100, 103)
_STATE = """
pragma solidity ^0.8.28;

error Refused(uint8 code, address by);

interface Peer {{
    function look(uint8 a) external view returns (uint256);
{functions}
}}

abstract contract State {{
    struct Entry {{ uint32 count; int8 sign; uint128 sum; uint256 whole; }}

    {packed}
    uint256 total;
    bool flag;
    Peer next;
    Peer parent;
    mapping(uint8 => uint256) amounts;
    mapping(uint8 => Entry) entries;
    mapping(address => mapping(uint8 => uint16)) shares;
    uint16[] list;
    Entry[] log;
    uint64[5] row;
    uint128 transient passing;

    function mix(uint256 r, uint256 x) internal pure returns (uint256) {{ unchecked {{ return r * 3 + x; }} }}

    function first(bytes memory data) internal pure returns (uint256) {{
        return data.length == 32 ? abi.decode(data, (uint256)) : data.length + uint32(bytes4(data));
    }}
}}
"""
_PACKED = ["uint8 small;", "int16 level;", "bytes4 tag;", "uint40 stamp;", "address last;"]
"""They fill slot 0."""
_RECEIVES = [
    "",
    "receive() external payable {}",
    "receive() external payable { small = 9; }",
    "receive() external payable { require(msg.value % 2 == 0, 'odd'); }",
    "receive() external payable { passing = 5; }",
    "fallback() external payable { total = msg.data.length; }",
]


class _Writer:
    def __init__(self, chance, child):
        self.chance, self.child = chance, child

    def pick(self, *options):
        return self.chance.choice(options)

    def key(self):
        return self.pick("a % 3", "a % 3", "small % 3", str(self.chance.choice(KEYS)))

    def number(self):
        key = self.key()
        return self.pick(
            *("uint256(a)", "b", "b", "r", f"uint256({self.chance.randrange(300)})", "uint256(small)"),
            *(
                "uint256(uint16(level))",
                "uint256(stamp)",
                "total",
                "uint256(uint32(tag))",
                "uint256(passing)",
            ),
            *(f"amounts[{key}]", f"uint256(entries[{key}].sum)", f"uint256(shares[msg.sender][{key}])"),
            *("list.length", "log.length", f"uint256(row[{key}])", "uint256(uint160(last))"),
            *("address(this).balance", "address(next).balance", "uint256(uint160(msg.sender))"),
        )

    def condition(self):
        number = self.number()
        return self.pick(
            *(f"{number} % 4 != 1", f"{number} % 5 != 2", f"a < {self.chance.randrange(150, 256)}"),
            *(
                f"{number} != {self.chance.randrange(1, 9)}",
                "(!flag || a > 40)",
                "(last != msg.sender || a > 9)",
            ),
        )

    def write(self):
        number, key = self.number(), self.key()
        return self.pick(
            f"small {self.pick('=', '+=', '^=')} uint8({number} % 100);",
            f"unchecked {{ level -= int16(uint16({number})); stamp += uint40({self.number()}); }}",
            f"tag = bytes4(uint32({number})); last = msg.sender;",
            f"total = mix(total, {number}); flag = !flag;",
            f"amounts[{key}] {self.pick('=', '+=', '+=', '-=')} {number} % 1000;",
            f"entries[{key}].sum += uint64({number}); entries[{self.key()}].sign--;",
            f"entries[{key}] = Entry(a, -3, uint128({number}), b);",
            f"delete entries[{key}];",
            f"shares[msg.sender][{key}] += a;",
            f"list.push(uint16({number})); list.push(a);",
            f"if (list.length > 0 || a > 200) list.{self.pick('pop()', 'pop()', 'push()')};",
            f"if (list.length > 1 || a > 200) list[{key}] = uint16({number});",
            f"log.push(entries[{key}]); log[log.length - 1].count++;",
            f"if (log.length > 0) {{ Entry storage e = log[0]; e.whole = {number}; entries[{key}] = e; }}",
            f"delete {self.pick('list', 'log', 'row')};",
            f"row[a % {self.pick(5, 5, 6)}] = uint64({number});",
            f"passing += uint64({number});",
            "total = mix(total, msg.value);",
        )

    def slot(self, is_written):
        """Yul statements that leave a slot in `s`."""
        scratch = "mstore(0, mod(a, 3)) mstore(32, {}.slot) let s := add(keccak256(0, 64), {})"
        whole = ["let s := 0", "let s := total.slot", "let s := row.slot", scratch.format("amounts", 0)]
        whole += [f"let s := add({SPARE_SLOTS[0]}, mod(a, 3))", f"let s := {self.chance.choice(SPARE_SLOTS)}"]
        whole += [scratch.format("entries", 1)]
        partial = ["let s := flag.slot", "let s := list.slot", scratch.format("entries", 0)]
        partial += ["mstore(0, list.slot) let s := keccak256(0, 32)"]
        return self.pick(*whole, *([] if is_written else partial))

    def assembly(self):
        spot = self.pick("0", "7", "8", "add(7, mod(a, 2))")
        return self.pick(
            f"{{ uint256 x; assembly {{ {self.slot(False)} x := sload(s) }} r = mix(r, x); }}",
            f"{{ uint256 x = {self.number()}; assembly {{ {self.slot(True)} sstore(s, x) }} }}",
            f"{{ uint256 x; assembly {{ x := tload({spot}) }} r = mix(r, x); }}",
            f"{{ uint128 x = uint128({self.number()}); assembly {{ tstore({spot}, and(x, 0xffffffff)) }} }}",
        )

    def check(self):
        condition = self.condition()
        return self.pick(
            f"require({condition});",
            f"require({condition}, 'no {self.chance.randrange(9)}');",
            f"if (!({condition})) revert Refused(a, msg.sender);",
            f"assert({condition});",
            f"if (!({condition})) return r;",
        )

    def ether(self):
        return self.pick("msg.value", "msg.value / 2", "address(this).balance / 3", "a % 4")

    def payment(self):
        payee = f"payable({self.pick('address(next)', 'address(parent)', 'address(0xE0A000)')})"
        return self.pick(
            f"if ({payee}.send({self.ether()})) r++;",
            f"if (a < 60) {payee}.transfer({self.ether()});",
            f"{{ (bool ok, bytes memory d) = {payee}.call{{value: {self.ether()}}}(''); "
            "r = mix(r, ok ? 1 : first(d)); }",
        )

    def creation(self):
        made = f"new {self.child}{{value: {self.ether()}}}(a, Peer(address(this)))"
        return self.pick(
            f"if (a % 2 == 0) next = Peer(address({made}));",
            f"try {made} returns ({self.child} c) {{ next = Peer(address(c)); }} {self.catches()}",
        )

    def catches(self):
        reason = "catch Error(string memory s) { r = mix(r, bytes(s).length); }"
        panic = "catch Panic(uint256 code) { r = mix(r, code); }"
        rest = "catch (bytes memory d) { r = mix(r, first(d)); }"
        return self.pick(f"{reason} {panic} {rest}", f"{panic} {rest}", rest, "catch { small = 1; }", reason)

    def call(self, position):
        peer = self.pick("next", "next", "parent", "Peer(address(this))")
        function = f"f{self.chance.randrange(position + 1, FUNCTIONS)}"
        arguments = f"{self.pick('a', 'a / 2', 'small', 'a ^ 85')}, {self.number()}"
        typed = f"{peer}.{function}{self.pick('', f'{{value: {self.ether()}}}')}({arguments})"
        data = self.pick(
            *[f"abi.encodeCall(Peer.{function}, ({arguments}))"] * 4,
            "abi.encodeWithSignature('look(uint8)', a)",
            f"abi.encodeWithSelector(Peer.{function}.selector, b % 300, b)",
            f"abi.encodePacked(Peer.{function}.selector, a)",
            "abi.encodeWithSignature('missing()')",
        )
        # A write in a static call burns all its gas, so such a call gets only a part of what is left.
        static = f"staticcall{{gas: {2 ** (52 - 8 * position)}}}"
        how = self.pick("call", f"call{{value: {self.ether()}}}", "delegatecall", "delegatecall", static)
        after = self.pick("", "", "if (!ok) assembly { revert(add(d, 32), mload(d)) }", "flag = ok;")
        return self.pick(
            f"{{ uint256 x = {typed}; r = mix(r, x); }}",
            f"{{ uint256 x = {peer}.look(a); r = mix(r, x); }}",
            f"try {typed} returns (uint256 x) {{ r = mix(r, x); }} {self.catches()}",
            *[
                f"{{ (bool ok, bytes memory d) = address({peer}).{how}({data}); "
                f"r = mix(r, first(d)); {after} }}"
            ]
            * 2,
        )

    def statement(self, position):
        kinds = [self.write] * 4 + [self.assembly] * 2 + [self.check, self.payment]
        kinds += [lambda: f"r = mix(r, {self.number()});"] + [self.creation] * bool(self.child)
        kinds += [lambda: self.call(position)] * 4 * (position + 1 < FUNCTIONS)
        return self.chance.choice(kinds)()

    def contract(self, name, is_root):
        child = f"Peer(address(new {self.child}{{value: msg.value / 2}}(1, Peer(address(this)))))"
        parent = "Peer(address(this))" if is_root else "maker"
        lines = [
            f"constructor(uint8 a{'' if is_root else ', Peer maker'}) payable {{",
            f"    parent = {parent}; next = {child if self.child else parent}; small = a;",
            "" if is_root else self.pick("    require(a % 8 != 4, 'unborn');", "    assert(a < 220);"),
            "}",
            self.pick(*_RECEIVES),
            f"function look(uint8 a) external view returns (uint256 r) {{ uint256 b = 7; {self.check()}",
            f"    r = mix(b, {self.number()}); }}",
        ]
        for position in range(FUNCTIONS):
            payable = "payable" if self.chance.random() < 0.85 else ""
            body = [self.statement(position) for _ in range(self.chance.randint(3, 6))]
            body = body if payable else [each.replace("msg.value", "uint256(2)") for each in body]
            lines.append(
                f"function f{position}(uint8 a, uint256 b) external {payable} returns (uint256 r) {{"
            )
            lines += [*(f"    {each}" for each in body), "}"]
        return f"contract {name} is State {{\n" + "".join(f"    {line}\n" for line in lines if line) + "}\n"


def world(seed):
    """The source of `Root`, which makes a `Middle`, which makes a `Leaf`."""
    chance = random.Random(seed)
    functions = "\n".join(
        f"    function f{number}(uint8 a, uint256 b) external payable returns (uint256);"
        for number in range(FUNCTIONS)
    )
    state = _STATE.format(functions=functions, packed=" ".join(chance.sample(_PACKED, len(_PACKED))))
    family = [("Leaf", None), ("Middle", "Leaf"), ("Root", "Middle")]
    return "\n".join(
        [state, *(_Writer(chance, child).contract(name, name == "Root") for name, child in family)]
    )

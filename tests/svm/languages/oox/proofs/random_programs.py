"""Seeded programs that loop and recurse over nodes and arrays, and whose only violation is the last line."""

import random

_NODES, _ARRAYS = ("p", "q", "r"), ("a", "b")
_SETUPS = (
    ("Node p, Node q, int[] a, int[] b", "Node r := new Node(0, null);"),
    ("int[] a", "Node p := new Node(0, null); Node q := new Node(1, p); Node r := null; int[] b := a;"),
    ("", "Node p := null; Node q := null; Node r := null; int[] a := new int[n]; int[] b := new int[n];"),
    (
        "",
        """Node p := new Node(0, null); Node q := p; Node r := new Node(0, p);
        int[] a := new int[n]; int[] b := new int[2];""",
    ),
)
_STATEMENTS = (
    "{x} := {y};",
    "{x} := new Node({number}, {y});",
    "{x} := new Node({number}, null);",
    "if ({y} != null) {{ {x} := {y}.next; }};",
    "if ({x} != null) {{ {x}.next := {y}; }};",
    "if ({x} != null) {{ {x}.next := new Node({number}, {x}.next); }};",
    "if ({x} != null) {{ {x}.value := {number}; }};",
    "if ({x} != null) {{ {x}.value := {x}.value + 1; }};",
    "if (0 <= n && n < #{u}) {{ {u}[n] := {number}; }};",
    "if (0 < n && n < #{u} && n <= #{v}) {{ {u}[n] := {v}[n - 1] + 1; }};",
    "{u} := {v};",
    "{u} := new int[#{v}];",
)
_CLAIMS = (
    "{x} == null",
    "{x} != null",
    "{x} == {y}",
    "{x} == null || {x} != {y}",
    "{x} == null || {x}.next == null",
    "{x} == null || {x}.next != {y}",
    "{x} == null || {x}.value {sign} {limit}",
    "{x} == null || {y} == null || {x}.value {sign} {y}.value",
    "{x} == null || {x}.next == null || {x}.next.value {sign} {x}.value",
    "forall {u}, j, item : item {sign} {limit}",
    "#{u} == 0 || {u}[#{u} - 1] {sign} {limit}",
)


def _filled(rng, templates):
    (x, y), (u, v) = rng.sample(_NODES, 2), rng.sample(_ARRAYS, 2)
    number, sign = rng.choice(("0", "1", "n", "-1")), rng.choice(("<=", ">=", "=="))
    return rng.choice(templates).format(x=x, y=y, u=u, v=v, number=number, sign=sign, limit=rng.randint(0, 1))


def _statements(rng, most):
    return " ".join(_filled(rng, _STATEMENTS) for _ in range(rng.randint(1, most)))


def _call(rng, count):
    arguments = ", ".join((*rng.sample(_NODES, 3), *rng.sample(_ARRAYS, 2), count))
    return f"{rng.choice(_NODES)} := Main.step({arguments});"


def random_program(seed):
    """The parameters and the body of `main`, and a recursive method."""
    rng = random.Random(seed)
    inputs, setup = rng.choice(_SETUPS)
    loop = f"while (n > 0) {{ {_statements(rng, 3)} n := n - 1; }}"
    work = rng.choice((loop, _call(rng, "n"), _call(rng, "n") + loop))
    claim = _filled(rng, _CLAIMS)
    # The claim holds at first, so only a turn or a call can break it.
    body = f"assume n >= 0; {setup} assume {claim}; {work} assert {claim};"
    method = f"""static Node step(Node p, Node q, Node r, int[] a, int[] b, int n) {{
        if (n > 0) {{ {_statements(rng, 2)} {_call(rng, "n - 1")} {_statements(rng, 1)} }};
        return {rng.choice(_NODES)}; }}"""
    return ", ".join(filter(None, (inputs, "int n"))), body, method

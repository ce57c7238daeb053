"""Proofs over the heap: safe programs are proved, and nothing is that exploration can fail."""

import random

import pytest

from svm.api import Budget, check
from tests.svm.languages.oox.proofs.mutants import fails, is_proved, mutants_of, program_in
from tests.svm.languages.oox.proofs.random_programs import random_program

CLASSES = """
class Node { - int value; - Node next; Node(int v, Node n) { this.value := v; this.next := n; } }
class Box { - int[] items; - int size; Box(int n) { this.items := new int[n]; this.size := 0; } }
class Blank { - int value; Blank() { ; } }
"""
BUILD = "Node head := null; int i := 0; while (i < n) { head := new Node(i, head); i := i + 1; }"
FILL = "int i := 0; while (i < #a) { a[i] := i; i := i + 1; }"
BUMP = "static void bump(Node c, int n) { if (n > 0) { Main.bump(c, n - 1); c.value := c.value + 1; }; }"
GROW = """static Node grow(int n) {
    if (n <= 0) return null;; Node rest := Main.grow(n - 1); Node made := new Node(n, rest); return made; }"""

SAFE = {
    "a walk": ("Node p", "while (p != null) { p.value := 0; p := p.next; }"),
    "a reversal": (
        "Node p",
        """assume p != null; Node r := null;
        while (p != null) { Node t := p.next; p.next := r; r := p; p := t; } r.value := 1;""",
    ),
    "a counter": (
        "int n",
        """Node c := new Node(0, null); int i := 0;
        while (i < n) { c.value := c.value + 1; i := i + 1; } assert c.value == i;""",
    ),
    "a list that has a head": ("int n", BUILD + "if (n > 0) { assert head.value >= 0; };"),
    "every node": ("int n", BUILD + "while (head != null) { assert head.value >= 0; head := head.next; }"),
    "a sorted list": (
        "int n",
        BUILD
        + """while (head != null) {
            Node t := head.next; if (t != null) { assert t.value < head.value; }; head := t; }""",
    ),
    "a ring": (
        "int n",
        """Node p := new Node(0, null); p.next := p;
        while (n > 0) { p.next := new Node(n, p.next); p := p.next.next; n := n - 1; }""",
    ),
    "a filled array": ("int[] a, int k", FILL + "if (0 <= k && k < #a) { assert a[k] == k; };"),
    "a quantified claim": ("int[] a", FILL + "assert forall a, j, v : v >= 0;"),
    "a maximum": (
        "int[] a",
        """int most := 0; int i := 0; while (i < #a) { if (a[i] > most) { most := a[i]; }; i := i + 1; }
        assert forall a, j, v : v <= most;""",
    ),
    "an array of objects": (
        "int n, int k",
        """assume 0 <= k && k < n; Node[] a := new Node[n]; int i := 0;
        while (i < n) { a[i] := new Node(1, null); i := i + 1; } int v := a[k].value;""",
    ),
    "a matrix": (
        "int n",
        """assume n >= 0; int[] a := new int[n * n]; int i := 0;
        while (i < n) { int j := 0; while (j < n) { a[i * n + j] := 1; j := j + 1; } i := i + 1; }""",
    ),
    "an input's array": (
        "Box b",
        "if (b != null) { int i := 0; while (i < #b.items) { i := i + 1 + 0 * b.items[i]; } };",
    ),
    "a recursion that writes": (
        "int n",
        "Node c := new Node(0, null); Main.bump(c, n); assert c.value >= 0;",
        BUMP,
    ),
    "a field that a recursion leaves": (
        "int n",
        "Node c := new Node(0, null); Main.bump(c, n); assert c.next == null;",
        BUMP,
    ),
    "a recursion that allocates": (
        "int n",
        "Node p := Main.grow(n); while (p != null) { assert p.value > 0; p := p.next; }",
        GROW,
    ),
}
# Each is safe but for one thing that a general state could wrongly forget.
UNSAFE = {
    "two arrays are one": (
        "int[] a, int[] b",
        """assume #a > 0 && #b > 0; b[0] := 7; int i := 0;
        while (i < #a) { a[i] := 0; i := i + 1; } assert b[0] == 7;""",
    ),
    "a walk reaches another input": (
        "Node p, Node q",
        """assume q != null && q != p; q.value := 1;
        while (p != null) { p.value := 0; p := p.next; } assert q.value == 1;""",
    ),
    "an input is no new node": (
        "int n, Node p",
        BUILD + "while (p != null) { assert p.value >= 0; p := p.next; }",
    ),
    "an array field becomes null": (
        "int n",
        "Box b := new Box(1); while (n > 0) { int size := #b.items; b.items := null; n := n - 1; }",
    ),
    "a new array holds null": (
        "int n",
        "int[] none := null; Box b := new Box(1); b.items := none; while (n > 0) { n := n - #b.items; }",
    ),
    "a field is unset": ("int n", "Blank b := new Blank(); while (n > 0) { n := n - 1 + 0 * b.value; }"),
    "a field holds another class": (
        "int n",
        """Node c := new Node(0, null); c.next := new Box(0);
        while (n > 0) { if (c.next != null) { int v := c.next.value; }; n := n - 1; }""",
    ),
    "a recursion writes": (
        "int n",
        "Node c := new Node(0, null); Main.bump(c, n); assert c.value < 3;",
        BUMP,
    ),
    "a recursion's callee writes": (
        "int n",
        "Node c := new Node(0, null); Main.outer(c, n); assert c.value == 0;",
        BUMP + "static void outer(Node c, int n) { if (n > 2) Main.outer(c, n - 1); else Main.bump(c, n); }",
    ),
    "a recursion makes other nodes": (
        "int n",
        "Node c := new Node(0, null); Node p := Main.grow(n); assert p == null || p.value == c.value;",
        GROW,
    ),
    "no node exists yet": (
        "int n",
        """Node p := null; int i := 0; while (i < n) { i := i + 1; }
        p := Main.grow(n); if (p != null) { assert p.value % 2 == 1; };""",
        GROW,
    ),
    "a recursion writes an item": (
        "int n",
        "int[] a := new int[9]; Main.mark(a, n); assert a[2] == 0;",
        "static void mark(int[] a, int n) { if (0 < n && n < #a) { Main.mark(a, n - 1); a[n] := 1; }; }",
    ),
    "two methods call each other": (
        "int n",
        "Node c := new Node(0, null); Main.ping(c, n); assert c.value == 0;",
        """static void ping(Node c, int n) { if (n > 0) Main.pong(c, n - 1);; }
        static void pong(Node c, int n) { Main.ping(c, n); if (n > 1) c.value := 1;; }""",
    ),
    "an inner call breaks its contract": (
        "int n",
        "Node c := new Node(0, null); Main.count(c, n);",
        """static void count(Node c, int n) requires(c.value < 3) {
            if (n > 0) { c.value := c.value + 1; Main.count(c, n - 1); }; }""",
    ),
}


def text_of(parameters, body, methods=""):
    return f"class Main {{ static void main({parameters}) {{\n{body}\n}} {methods} }}"


def program_of(folder, text, **options):
    return program_in(folder, text + CLASSES, **options)


@pytest.mark.parametrize("name", SAFE)
def test_safe_programs_are_proved(tmp_path, name):
    assert is_proved(program_of(tmp_path, text_of(*SAFE[name])))


@pytest.mark.parametrize("name", UNSAFE)
def test_unsafe_programs_are_not(tmp_path, name):
    program = program_of(tmp_path, text_of(*UNSAFE[name]))
    assert (fails(program), is_proved(program)) == (True, False)


def false_proofs(folder, texts):
    programs = ((text, program_of(folder, text)) for text in texts)
    failing = [(text, program) for text, program in programs if fails(program, polls=60, seconds=2)]
    assert failing
    return [text for text, program in failing if is_proved(program)]


def test_no_sampled_mutant_that_fails_is_proved(tmp_path):
    texts = [text for parts in SAFE.values() for text in mutants_of(text_of(*parts))]
    assert false_proofs(tmp_path, random.Random(1).sample(texts, 5)) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", SAFE)
def test_no_mutant_that_fails_is_proved(tmp_path, name):
    assert false_proofs(tmp_path, mutants_of(text_of(*SAFE[name]))) == []


@pytest.mark.slow
def test_no_random_program_that_fails_is_proved(tmp_path):
    texts = [text_of(*random_program(seed)) for seed in range(60)]
    assert false_proofs(tmp_path, texts) == []


def test_check_reports_the_proof(tmp_path):
    result = check(program_of(tmp_path, text_of(*SAFE["a counter"])), Budget(timeout=5))
    assert (result.verdict, result.proof) == ("verified", "induction")


def test_a_limit_on_calls_leaves_no_proof(tmp_path):
    text = text_of(*SAFE["a recursion that writes"])
    assert check(program_of(tmp_path, text, max_call_depth=40), Budget(timeout=20)).verdict == "failed"

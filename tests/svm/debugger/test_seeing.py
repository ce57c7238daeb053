import random
import re

import pytest
import z3

from svm.debugger import exporting
from svm.debugger.views import Position
from tests.svm.debugger.test_moving import LOOP
from tests.svm.debugger.user import debug, texts

LINKS = """\
class Node { - int value; - Node next; Node(int x) { this.value := x; } }
class Main {
    static void main(Node a, Node b) {
        Node own := new Node(1);
        Node same := own;
        own.next := own;
        Node none := null;
        a.value := 1;
    }
}
"""
FLAGS = "def flags(a: int, b: int, c: int, n: int):\n    k = 0\n" + "".join(
    f"    if {name} > 0:\n        k += 1\n" for name in "abc"
)
FLAGS += "    while k < n:\n        k += 1\n    return 1 // (k - 4)\n"


@pytest.fixture
def user(tmp_path):
    user = debug(tmp_path)
    user.run()
    return user


def test_the_tree_is_labelled_as_the_source_has_it_and_one_key_gives_the_terms(user):
    start = ["total: fork", "├─count < 0: returned"]
    assert user.rows[:4] == [*start, "└─not (count < 0): fork", "  ├─amount > 100: fork"]
    user.toggle_exact()
    assert user.rows[:4] == [*start, "└─count >= 0: fork", "  ├─price > 50: fork"]


def test_dead_sides_have_rows_only_when_asked_for(user):
    assert len(user.rows) == 9 and not any("count < -5" in row for row in user.rows)
    user.set_filter(("returned", "failed", "dead"))
    assert len(user.rows) == 13 and "count < -5: dead" in user.rows[7]


def test_a_failure_is_shrunk_and_confirmed_while_idle(user):
    user.run_to_failure()
    assert user.view.confirmed is None
    view = user.settled
    assert view.confirmed and view.call in ("total(0, 3)", "total(51, 3)")
    assert view.headline.startswith("failed at line 13: ZeroDivisionError")


def test_coverage_proves_nothing_until_all_is_explored(tmp_path):
    user = debug(tmp_path)
    source = user.view.source
    assert (source.reached, source.unreached, source.unreachable) == ({7}, {8, 9, 10, 11, 12, 13}, set())
    user.run()
    user.search("count < 0")
    source = user.view.source
    assert (source.taken, source.unreached, source.unreachable) == ({7, 8}, set(), {12})


def test_failures_are_grouped_and_lines_list_their_states(user):
    answer = user.failures()
    assert (answer.items[0].text, answer.items[0].detail) == ("ZeroDivisionError at line 13", "2 paths")
    user.select(answer.items[2].position)
    assert user.view.status == "failed"
    passed = user.states_at(user.file, 11)
    assert passed.title == "2 states passed line 11"
    user.select(passed.items[1].position)
    assert user.line == 11


def test_fold_filter_and_search(user):
    user.move(2)
    user.toggle_fold()
    assert len(user.rows) == 3 and user.view.tree.rows[2].folded == 6
    user.search("zerodivision")
    assert user.view.status == "failed" and len(user.rows) == 9
    user.set_filter(("dead",))
    assert {row.status for row in user.view.tree.rows} == {"fork", "dead"}
    assert user.view.status == "dead"
    user.set_filter(("cut",))
    user.move(1)
    assert user.rows == []
    assert user.search("nowhere").title == "No row has nowhere"


def test_what_the_last_step_changed_is_marked(tmp_path):
    user = debug(tmp_path)
    user.step_into()
    user.pick_side(1)
    assert [row.changed for row in user.view.constraints] == [True]
    user.step_over()
    assert [row.name for row in user.view.variables if row.changed] == ["amount"]
    assert [row.changed for row in user.view.constraints] == [False]


def test_compare(user):
    first, second = user.failures().items[1:]
    user.select(first.position)
    user.mark()
    user.select(second.position)
    answer = user.compare()
    assert answer.items[0].text == "They part at line 2"
    assert {"amount > 100 → true", "amount > 100 → false"} <= set(texts(answer))
    assert not any("count" in text for text in texts(answer))
    difference = next(item.detail for item in answer.items if item.text == "amount")
    assert set(difference.split(" → ")) == {"2 * price", "2 * price + 5"}


def test_the_heap_shows_what_is_or_may_be_one_object(tmp_path):
    user = debug(tmp_path, LINKS, "Main.main", ".oox")
    user.run_to_line(user.file, 8)
    assert (user.variable("a").tags, user.variable("a").aliases) == (("lazy", "maybe null"), "may be b")
    assert user.variable("none").tags == ("null",)
    assert (user.variable("own").tags, user.variable("own").aliases) == (("cycle",), "is same, own.next")
    assert [row.name for row in user.view.heap if not row.depth] == ["a", "b", "own, same"]
    user.toggle_value(user.variable("own").key)
    user.toggle_value(user.variable("next").key)
    assert [row.name for row in user.view.variables if row.depth == 2] == ["value", "next"]
    assert "own.next.value" in user.view.names


def test_a_deep_tree_stays_narrow(tmp_path):
    user = debug(tmp_path, LOOP, "count")
    while len(user.session.tree.nodes) < 3_000:
        user.session.explorer.poll(())
    user.move(10**9)
    view = user.view
    assert view.tree.rows[-1].depth > 1_400 and view.tree.selected == view.tree.total - 1
    assert max(len(row.guide) for row in view.tree.rows) <= 12
    assert len(view.constraints) + view.earlier_constraints == view.tree.rows[-1].depth


@pytest.mark.parametrize("seed", range(3))
def test_rows_agree_with_a_plain_walk_as_the_tree_grows(tmp_path, seed):
    user, chance = debug(tmp_path, FLAGS, "flags", strategy="random-path", seed=seed), random.Random(seed)
    outline, tree = user.session.outline, user.session.tree

    def shown(node):
        below = [other for child in node.children for other in shown(child)]
        if not (below or (node.status in outline.filter if outline.filter else node.status != "dead")):
            return []
        if below and node not in outline.folded and any(side.status == "dead" for side in node.sides):
            return below
        return [node] if node in outline.folded else [node, *below]

    for _ in range(60):
        for _ in range(chance.randrange(8)):
            user.session.explorer.poll(())
        if chance.random() < 0.2:
            outline.toggle_fold(chance.choice([*outline.folded, *chance.choices(tree.nodes, k=2)]))
        if chance.random() < 0.1:
            outline.set_filter(chance.choice([(), (), ("open",), ("failed",)]))
        rows = list(outline.rows())
        assert sorted(node.id for node, _ in rows) == sorted(node.id for node in shown(tree.root))
        assert [outline.index(node) for node, _ in rows] == list(range(outline.total))
        start = chance.randrange(len(rows) + 1)
        assert list(outline.rows(start)) == rows[start:]


def test_copying(user):
    user.set_filter(("dead",))
    user.search("dead")
    user.set_filter(())
    assert user.copy("constraints").text == "count >= 0 and price > 50 and count < -5"
    for expected in (z3.unsat, z3.sat):
        solver = z3.Solver(ctx=z3.Context())
        solver.from_string(user.copy("smtlib").text)
        assert solver.check() == expected
        user.search("failed")
    user.select(Position(0))
    assert user.copy("call").text == "total(0, 0)"


def test_exports_quote_program_text(tmp_path):
    user = debug(tmp_path, "def f(x: int):\n    if x < 0:\n        raise ValueError('a \"b\" <c>')\n", "f")
    user.run()
    assert '-->|"x #60; 0"|' in user.export("mermaid").text
    assert "#34;b#34; #60;c#62;" in user.export("mermaid").text
    assert '[label="x < 0"]' in user.export("dot").text and r"a \"b\" <c>" in user.export("dot").text


@pytest.mark.parametrize(("limit", "value"), [("_MERMAID_EDGES", 4), ("_MERMAID_CHARACTERS", 200)])
def test_a_mermaid_diagram_keeps_to_mermaids_limits(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(exporting, limit, value)
    user = debug(tmp_path, FLAGS.replace("while", "if"), "flags")
    user.run()
    text = user.export("mermaid").text
    edges = re.findall(r"(n\d+) -->", text)
    assert 0 < len(edges) <= 5 and "deepest rows are left out" in text
    assert all(f"{start}[" in text for start in edges)


def test_a_long_condition_is_labelled_as_it_was_written(tmp_path):
    source = """\
    def total(subtotal: int, coupon: int, shipping: int):
        due = max(subtotal - coupon - subtotal // 10, 0) + shipping
        if 0 <= due < 500:
            return due
    """
    user = debug(tmp_path, source)
    user.run()
    labels = {row.label for row in user.view.tree.rows}
    assert labels == {"total", "0 <= due", "not (0 <= due)", "due < 500", "not (due < 500)"}
    user.select(Position(user.view.tree.rows[-1].node))
    assert "max(subtotal - coupon - subtotal // 10, 0)" in user.constraints[0]

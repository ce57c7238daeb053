# ruff: noqa
"""Code that can tell a set's order, or sees what a failed sort left behind. Each function is run on 3."""

import heapq
import re
from collections import defaultdict


class Ticket:
    issued = 0

    def __init__(self, holder):
        self.holder = holder

    @property
    def number(self):
        Ticket.issued += 1
        self.seen = Ticket.issued
        return 1


def left_any_hides_a_missing_key(n: int):
    stock = {n + 4: 5}
    return any(stock.get(i) > 0 for i in {n + 4, n + 5})


def left_all_hides_a_short_cut(n: int):
    return all(i == n + 5 and None > i for i in {n + 4, n + 5})


def left_any_hides_a_filter(n: int):
    return any(True for i in {n + 4, n + 5} if i == n + 4 or None > i)


def same_any_of_a_plain_test(n: int):
    return any(i % 2 == 0 for i in {n + 4, n + 5})


def left_sum_fills_a_defaultdict(n: int):
    counts = defaultdict(int)
    sum(counts[i] for i in {n + 4, n + 5})
    return list(counts)


def left_sum_reads_a_property(n: int):
    tickets = {n + 4: Ticket(0), n + 5: Ticket(1)}
    sum(tickets[i].number for i in {n + 4, n + 5})
    return tickets[n + 4].seen < tickets[n + 5].seen


def same_sum_over_a_dict(n: int):
    counts = {n + 4: 1, n + 5: 2}
    return sum(counts[i] for i in {n + 4, n + 5})


def left_comprehension_keeps_one_of_a_tie(n: int):
    kinds = {n + 4: 1, n + 5: 1.0}
    return repr(min({kinds[i] for i in {n + 4, n + 5}}))


def left_set_keeps_one_of_a_tie(n: int):
    kinds = {n + 4: 1, n + 5: 1.0}
    return repr(min(set(kinds[i] for i in {n + 4, n + 5})))


def same_failed_sort(n: int):
    rows = [3, 1, 2, None, 0]
    try:
        rows.sort()
    except TypeError:
        return rows


def same_failed_sort_backward(n: int):
    rows = [0, None, 2, 3, 1]
    try:
        rows.sort(reverse=True)
    except TypeError:
        return rows


def left_failed_heappop(n: int):
    heap = [(1, "a"), (2, "b"), (3, "c"), (4, {}), (4, {"x": 1}), (9, "z")]
    try:
        heapq.heappop(heap)
    except TypeError:
        return heap


def left_search_with_scoped_classes(n: int):
    return re.search(r"(?a:\D)", chr(0x965 + n)) is None

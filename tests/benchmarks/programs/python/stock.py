"""Warehouses, accounts and caches."""

from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, TypedDict


class Tier(Enum):
    BASIC = "basic"
    GOLD = "gold"
    STAFF = "staff"


@dataclass(frozen=True)
class Line:
    sku: str
    quantity: int
    cents: int

    def __post_init__(self) -> None:
        if self.quantity < 1 or self.cents < 0:
            raise ValueError("bad line")


@dataclass
class Cart:
    tier: Tier
    lines: list[Line] = field(default_factory=list)
    coupon: str | None = None

    @property
    def total(self) -> int:
        return sum(line.quantity * line.cents for line in self.lines)


class Job(TypedDict, total=False):
    name: str
    retries: int
    state: Literal["new", "failed", "done"]


def bug_checkout(cart: Cart) -> int:
    total = cart.total
    if cart.tier is Tier.GOLD:
        total -= total // 10
    if cart.coupon and cart.coupon.upper() == "WELCOME5" and cart.total >= 500:
        total -= 500
    assert total >= 0
    return total


def safe_merge_lines(cart: Cart) -> dict[str, int]:
    if len(cart.lines) > 3:
        return {}
    merged: dict[str, int] = defaultdict(int)
    for line in cart.lines:
        merged[line.sku] += line.quantity
    assert sum(merged.values()) == sum(line.quantity for line in cart.lines)
    return dict(merged)


def bug_reserve(stock: dict[str, int], order: list[tuple[str, int]]) -> None:
    if any(count <= 0 or stock.get(sku, 0) < count for sku, count in order):
        raise ValueError("not in stock")
    for sku, count in order:
        stock[sku] -= count
        assert stock[sku] >= 0


def safe_transfer(balances: dict[str, int], source: str, target: str, amount: int) -> None:
    if source not in balances or target not in balances or not 0 < amount <= balances[source]:
        raise ValueError(f"cannot move {amount} from {source} to {target}")
    before = balances[source] + balances[target]
    balances[source] -= amount
    balances[target] += amount
    assert balances[source] + balances[target] == before


def bug_expire(sessions: dict[str, int], now: int) -> None:
    for name, seen in sessions.items():
        if now - seen > 3600:
            del sessions[name]


def bug_invert(owners: dict[str, str]) -> dict[str, str]:
    inverse = {value: key for key, value in owners.items()}
    assert len(inverse) == len(owners)
    return inverse


def bug_retry(job: Job) -> int:
    if job.get("state") == "failed" and job.get("name", "").startswith("sync-"):
        return job["retries"] + 1
    return 0


class Recent:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.items: OrderedDict[int, int] = OrderedDict()

    def touch(self, key: int) -> None:
        self.items[key] = key
        self.items.move_to_end(key)
        if len(self.items) > self.capacity:
            self.items.popitem(last=False)


def safe_recent(keys: list[int]) -> int:
    if not 0 < len(keys) <= 5:
        return 0
    cache = Recent(2)
    for key in keys:
        cache.touch(key)
    assert len(cache.items) <= 2
    return cache.items[keys[-1]]


def bug_runner_up(votes: list[str]) -> str:
    if len(votes) < 3:
        return ""
    return Counter(votes).most_common(2)[1][0]


def safe_anagram(left: str, right: str) -> bool:
    if len(left) > 3 or len(right) > 3:
        return False
    same = Counter(left) == Counter(right)
    assert same == (sorted(left) == sorted(right))
    return same


def bug_throttle(times: list[int]) -> int:
    window: deque[int] = deque()
    for time in times:
        while window and time - window[0] > 60:
            window.popleft()
        if len(window) >= 3:
            return 1000 // (time - window[0])
        window.append(time)
    return 0


def bug_order(needs: dict[int, list[int]]) -> list[int]:
    waiting = dict.fromkeys(needs, 0)
    for targets in needs.values():
        for target in targets:
            waiting[target] += 1
    return [node for node, count in waiting.items() if count == 0]


def safe_unique(values: list[int]) -> list[int]:
    if len(values) > 5:
        return []
    seen: set[int] = set()
    unique = []
    for value in values:
        if value not in seen:
            seen.add(value)
            unique.append(value)
    assert set(unique) == set(values) and len(unique) == len(seen)
    return unique


def safe_roles(granted: set[str], needed: frozenset[str]) -> bool:
    if len(granted) > 2 or len(needed) > 2:
        return False
    missing = needed - granted
    assert bool(missing) != (needed <= granted)
    return not missing

from dataclasses import dataclass


@dataclass
class Node:
    value: int
    next: "Node | None"


def rebate(count: int) -> int:
    if count > 10:
        return 5
    return 0


def unit_price(total: int, count: int) -> int:
    if count < 0:
        raise ValueError("negative count")
    off = rebate(count)
    if count < -5:
        off = 99
    total = total - off
    return total // count


def tie(head: Node, other: Node) -> int:
    head.next = head
    if other.next is None:
        return 0
    return head.value


def countdown(n: int) -> int:
    turns = 0
    while n > 0:
        n -= 1
        turns += 1
    return turns


def untyped(items, index):
    return items[index]


def spin() -> int:
    turns = 0
    while True:
        turns += 1


def cubes(x: int, y: int, z: int) -> bool:
    if x * x * x + y * y * y + z * z * z == 33:
        return True
    return x > y

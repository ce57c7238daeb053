from dataclasses import dataclass


@dataclass
class Item:
    name: str
    price: float
    next: "Item | None"


def total(items: list[int], item: Item, extra: int) -> int:
    if extra > 2**70 and item.name == "é" and item.price > 1.5 and item.next is not None:
        return items[2] // (items[0] - 7)
    return 0

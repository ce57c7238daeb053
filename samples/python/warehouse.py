"""Stock levels by product. `transfer` goes wrong when both ends are the same shelf."""


class Shelf:
    def __init__(self, capacity: int, count: int) -> None:
        if not 0 <= count <= capacity:
            raise ValueError("the count must fit the capacity")
        self.capacity = capacity
        self.count = count

    @property
    def room(self) -> int:
        return self.capacity - self.count

    def restock(self, amount: int) -> int:
        """Takes what fits, and gives back the rest."""
        taken = min(max(amount, 0), self.room)
        self.count += taken
        assert 0 <= self.count <= self.capacity
        return amount - taken


def transfer(source: Shelf, target: Shelf, amount: int) -> None:
    if amount <= 0 or amount > source.count or amount > target.room:
        raise ValueError("that amount cannot be moved")
    before = source.count + target.count
    source.count, target.count = source.count - amount, target.count + amount
    assert source.count + target.count == before


def reserve(stock: dict[str, int], product: str, amount: int) -> bool:
    if amount <= 0 or stock.get(product, 0) < amount:
        return False
    stock[product] -= amount
    if stock[product] == 0:
        del stock[product]
    return True

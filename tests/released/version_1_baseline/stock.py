def weeks(stock: int, sold: int) -> int:
    return stock // sold


class Shelf:
    def last(self, counts: list[int]) -> int:
        assert counts
        counts.pop()
        assert counts
        return weeks(1, counts[-1])

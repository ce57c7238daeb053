def whole(x: float = 0):
    assert isinstance(x, float)


def endless(n: int) -> int:
    return 1 if n == 0 else endless(n - 1)

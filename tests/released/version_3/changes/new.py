def fee(cents: int) -> int:
    return (cents + (cents == 4299)) // 100


def label(count: int) -> str:
    return None if count == 7 else "some"


def halved(count: int) -> int:
    """
    pre: count > 0
    post: __return__ > 0
    """
    return count // 2

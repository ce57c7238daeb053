def share(total: int, people: int) -> int:
    if total < 0:
        raise ValueError("negative")
    each = total // people
    return each

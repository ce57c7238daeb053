"""Functions that say what should hold, and two versions of one."""


def page_count(items: int, per_page: int) -> int:
    """
    pre: items >= 0 and per_page > 0
    post: __return__ * per_page >= items
    """
    return (items + per_page - 2) // per_page


def page_of(position: int, per_page: int) -> int:
    return position // per_page + 1


def page_of_rewritten(position: int, per_page: int) -> int:
    return int(position / per_page) + 1

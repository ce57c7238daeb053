"""Prices a shop's order, in cents. One kind of order breaks `points_rate`."""

from dataclasses import dataclass
from enum import Enum

FREE_SHIPPING_FROM = 5_000


class Tier(Enum):
    GUEST = 0
    MEMBER = 5
    GOLD = 10


@dataclass
class Order:
    subtotal: int
    coupon: int
    tier: Tier


def shipping(order: Order) -> int:
    if order.tier is Tier.GOLD or order.subtotal >= FREE_SHIPPING_FROM:
        return 0
    return 499


def amount_due(order: Order) -> int:
    if order.subtotal <= 0 or not 0 <= order.coupon <= 2_000:
        raise ValueError("not a valid order")
    discounted = order.subtotal - order.subtotal * order.tier.value // 100
    due = max(discounted - order.coupon, 0) + shipping(order)
    assert 0 <= due <= order.subtotal + 499
    return due


def points_rate(order: Order, points: int) -> int:
    """The loyalty points earned for each dollar paid."""
    if points <= 0:
        return 0
    due = amount_due(order)
    return points * 100 // due

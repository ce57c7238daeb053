"""What a customer owes each month."""

from dataclasses import dataclass
from datetime import date, timedelta

LATE_FEE = 500


@dataclass
class Customer:
    name: str
    reminders: int = 0


@dataclass
class Invoice:
    customer: Customer
    cents: int
    sent: date


def instalments(note):
    """The number in a note such as "plan:3", or else 1."""
    kind, _, count = note.partition(":")
    if kind == "plan" and count.isdecimal():
        return int(count)
    return 1


def monthly_due(invoice: Invoice, paid: date, note: str) -> int:
    due = invoice.cents
    if paid - invoice.sent > timedelta(days=30):
        invoice.customer.reminders += 1
        due += LATE_FEE
    return due // instalments(note)

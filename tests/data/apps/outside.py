"""One shallow bug in each but `expired`; the bad value comes from outside the program."""

import configparser
import csv
import io
import json
import os
import sqlite3
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import requests


def workers() -> int:  # WORKERS=0 or WORKERS=abc
    return 100 // int(os.environ.get("WORKERS", "4"))


def argv_count() -> int:  # prog abc
    return int(sys.argv[1]) if len(sys.argv) > 1 else 0


def mean_of_file(path: Path) -> float:  # empty file
    if not path.is_file():
        return 0.0
    xs = [int(line) for line in path.read_text().splitlines()]
    return sum(xs) / len(xs)


def csv_total(text: str) -> int:  # missing column, short row
    return sum(int(r["qty"]) for r in csv.DictReader(io.StringIO(text)))


def ini_port(text: str) -> int:  # port = 0
    c = configparser.ConfigParser()
    try:
        c.read_string(text)
        port = c.getint("s", "p", fallback=1)
    except (configparser.Error, ValueError):
        return 0
    return 65536 // port


def json_name(body: str) -> str:  # '[]' or '{"name": 1}'
    try:
        doc = json.loads(body)
    except ValueError:
        return ""
    return doc.get("name", "").strip()


def webhook(event: dict[str, Any]) -> int:  # {"type": "paid", "data": {"qty": 0}}
    data = event.get("data")
    if event.get("type") == "paid" and isinstance(data, dict) and isinstance(data.get("qty"), int):
        return 100 // data["qty"]
    return 0


def stars() -> int:  # the answer may lack the key
    return requests.get("https://index.invalid/repo").json()["stars"]


def balance(db: sqlite3.Connection, uid: int) -> int:  # no such row
    return db.execute("select cents from acct where id=?", (uid,)).fetchone()[0]


def expired(at: datetime) -> bool:  # fine for the aware datetimes that callers pass
    return at < datetime.now(UTC)


def age(at: datetime) -> timedelta:  # TypeError for an aware datetime
    return datetime(2024, 1, 1) - at


def next_year(s: str) -> datetime:  # '2024-02-29'
    try:
        d = datetime.fromisoformat(s)
    except ValueError:
        return datetime.min
    return d.replace(year=d.year + 1) if d.year < 9000 else d


def host(url: str) -> str:  # no host
    return urlsplit(url).hostname.lower()


@click.command()
@click.option("--n", type=click.IntRange(0, 10), default=1)
def cli(n):  # --n 0
    click.echo(100 // n)

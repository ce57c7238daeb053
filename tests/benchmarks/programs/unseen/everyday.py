"""Written by a language model after the models were finished, to measure them; nothing was tuned on it."""

from __future__ import annotations

import heapq
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    CREDIT = auto()
    DEBIT = auto()
    REFUND = auto()


class Txn(NamedTuple):
    kind: Kind
    ref: int
    amount: int


@dataclass
class Dir:
    name: str
    size: int
    children: list[Dir] = field(default_factory=list)


@dataclass(order=True)
class Span:
    start: int
    end: int


def bug_ledger(txns: list[Txn]) -> int:
    seen = {}
    total = 0
    for t in txns:
        if t.amount <= 0:
            return -1
        if t.kind is Kind.DEBIT:
            seen[t.ref] = t.amount
            total -= t.amount
        elif t.kind is Kind.REFUND and any(x.ref == t.ref and x.kind is Kind.DEBIT for x in txns):
            total += seen.pop(t.ref)
    return total


def bug_largest(d: Dir) -> str:
    if len(d.children) < 2:
        return d.name
    return (
        max(
            (g for c in d.children for g in c.children if g.size > d.size), key=lambda g: g.size, default=d
        ).name[0]
        if d.name
        else ""
    )


def bug_hex_color(s: str) -> tuple[int, int, int]:
    if not re.match(r"#[0-9a-fA-F]{3,6}$", s):
        return (0, 0, 0)
    if len(s) == 4:
        s = "#" + "".join(c * 2 for c in s[1:])
    return tuple(int(s[i : i + 2], 16) for i in (1, 3, 5))


def bug_human(n: int) -> str:
    if not 0 <= n <= 1024**5:
        return ""
    i = 0
    while n >= 1024:
        n //= 1024
        i += 1
    return f"{n}{['B', 'K', 'M', 'G', 'T'][i]}"


def bug_paginate(total: int, per: int, page: int) -> range:
    if total < 1 or not 1 <= per <= 100:
        return range(0)
    pages = total // per + 1
    if not 1 <= page <= pages:
        return range(0)
    r = range((page - 1) * per, min(page * per, total))
    assert len(r) > 0 or total < 500
    return r


def bug_roman(s: str) -> int:
    v = {"I": 1, "V": 5, "X": 10}
    if not s or any(c not in v for c in s):
        return 0
    t = i = 0
    while i < len(s):
        if s[i] == "I" and i > 1 and v[s[i + 1]] > 1:
            t += v[s[i + 1]] - 1
            i += 2
        else:
            t += v[s[i]]
            i += 1
    return t


def bug_email(s: str) -> str:
    if s.count("@") != 1 or "." not in s:
        return ""
    _user, host = s.split("@")
    return host[host.index(".") + 1 :]


def bug_window(xs: list[float], k: int) -> list[float]:
    if not 0 <= k <= len(xs) or len(xs) < 2:
        return []
    return [sum(xs[i : i + k]) / k for i in range(len(xs) - k + 1)]


def bug_interest(p: float, rate: float) -> float:
    if not (p > 0 and -1 <= rate <= 1) or rate == 0:
        return 0.0
    return p * rate / (1 - (1 + rate) ** -12) if rate > -1 else 0.0


def bug_topo(deps: dict[str, set[str]]) -> int:
    if len(deps) < 2:
        return 0
    indeg = dict.fromkeys(deps, 0)
    for _k, vs in deps.items():
        for v in vs:
            indeg[v] += 1
    return len(indeg)


def bug_merge(a: list[int], b: list[int]) -> list[int]:
    if a != sorted(a) or b != sorted(b) or len(a) > 3 or len(b) > 3:
        return []
    out, i, j = [], 0, 0
    while i < len(a) and j < len(b):
        if a[i] < b[j]:
            out.append(a[i])
            i += 1
        elif a[i] > b[j]:
            out.append(b[j])
            j += 1
        else:
            out.append(a[i])
            i += 1
            j += 1
    out += a[i:] + b[j:]
    assert len(out) == len(a) + len(b)
    return out


def bug_shift_end(h: int, m: int, dur: int) -> datetime:
    if not (0 <= h < 24 and 0 <= m < 60 and 0 < dur <= 8):
        return datetime(2020, 1, 1)
    return datetime(2024, 5, 1, h, m).replace(hour=h + dur)


def bug_crc(data: bytes) -> int:
    if len(data) != 2:
        return 0
    crc = 0
    for b in data:
        crc ^= b
        for _ in range(8):
            crc = ((crc << 1) ^ 0x07) & 0xFF if crc & 0x80 else (crc << 1) & 0xFF
    return 1000 // (crc - 0x5A)


def bug_ini(lines: list[str]) -> dict:
    out = {}
    cur = None
    for line in lines:
        line = line.strip()
        if line.startswith("[") and line.endswith("]"):
            cur = line[1:-1]
            out[cur] = {}
        elif line == "reset":
            out.clear()
        elif "=" in line and cur is not None:
            k, _, v = line.partition("=")
            out[cur][k] = v
    return out


def bug_overlap(spans: list[Span]) -> int:
    if len(spans) != 3 or any(s.start >= s.end for s in spans):
        return 0
    ss = sorted(spans)
    end = ss[0].end
    for s in ss[1:]:
        if s.start <= end:
            end = s.end
        else:
            return -1
    assert end == max(s.end for s in spans)
    return end


def bug_snake(name: str) -> str:
    if not name.isidentifier() or len(name) < 4:
        return name
    head, *rest = name.split("_")
    return head + "".join(p[0].upper() + p[1:] for p in rest)


def bug_retry(codes: list[int]) -> int:
    delays = (1, 2, 4, 8, 16)
    n = 0
    for c in codes:
        if c == 200:
            n = 0
        elif 500 <= c < 600:
            n += 1
            delays[n]
    return n


def bug_bucket(x: float) -> int:
    if not 0 < x < 1e6:
        return 0
    return [0, 1, 2, 3, 4, 5][math.floor(math.log10(x))]


def bug_size(s: str) -> int:
    m = re.fullmatch(r"(\d{1,3})([KMG]?)B?", s, re.I)
    return int(m[1]) * {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}[m[2]] if m else 0


def bug_vote(votes: list[str]) -> str | None:
    c = Counter(v for v in votes if v)
    if len(votes) < 4:
        return None
    (top, _n), *_ = c.most_common(1)
    return top


def safe_pages(total: int, per: int) -> int:
    if total < 0 or per < 1:
        return 0
    p = -(-total // per)
    assert p * per >= total
    return p


def safe_balanced(s: str) -> bool:
    d = 0
    for c in s:
        if c == "(":
            d += 1
        elif c == ")":
            if d == 0:
                return False
            d -= 1
        assert d >= 0
    return d == 0


def safe_initials(name: str) -> str:
    if len(name) > 5:
        return ""
    return "".join(w[0] for w in name.split())


def safe_dedupe(xs: list[int]) -> list[int]:
    if len(xs) > 4:
        return []
    out = list(dict.fromkeys(xs))
    assert set(out) == set(xs) and len(out) <= len(xs)
    return out


def safe_heap(xs: list[int]) -> int:
    if not 1 <= len(xs) <= 4:
        return 0
    h = list(xs)
    heapq.heapify(h)
    assert h[0] == min(xs)
    return h[0]


def safe_net(txns: list[Txn]) -> int:
    sign = {Kind.CREDIT: 1, Kind.DEBIT: -1, Kind.REFUND: 1}
    return sum(sign[t.kind] * t.amount for t in txns)


def safe_caesar(s: str, k: int) -> str:
    if len(s) > 3:
        return ""

    def f(t, n):
        return "".join(chr((ord(c) - 97 + n) % 26 + 97) if "a" <= c <= "z" else c for c in t)

    assert f(f(s, k), -k) == s
    return s


def safe_pct(done: int, total: int) -> int:
    if not 0 <= done <= total <= 10**6 or total == 0:
        return 0
    p = round(100 * done / total)
    assert 0 <= p <= 100
    return p


def safe_zigzag(n: int) -> int:
    if not -(2**31) <= n < 2**31:
        return 0
    z = (n << 1) ^ (n >> 31)
    assert (z >> 1) ^ -(z & 1) == n
    return z


def safe_chunks(xs: list[int], n: int) -> list[list[int]]:
    if len(xs) > 5 or n < 1:
        return []
    out = [xs[i : i + n] for i in range(0, len(xs), n)]
    assert [x for c in out for x in c] == xs
    return out


def safe_hostport(s: str) -> tuple[str, int]:
    host, sep, port = s.rpartition(":")
    if sep and 0 < len(port) < 6 and port.isascii() and port.isdigit():
        return host, int(port)
    return s, 80


def safe_weekday(days: int) -> int:
    if not 0 <= days < 1000:
        return 0
    return (datetime(2024, 1, 1) + timedelta(days=days)).weekday()


def safe_size(d: Dir) -> int:
    return d.size + sum(c.size for c in d.children)


def safe_digits(n: int) -> int:
    t = 0
    n = abs(n)
    while n:
        t += n % 10
        n //= 10
    assert t >= 0
    return t

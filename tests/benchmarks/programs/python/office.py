"""Small jobs from business software."""

import csv
import re
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


@dataclass
class User:
    name: str
    email: str
    age: int | None = None


def bug_display_name(user: User) -> str:
    if "@" not in user.email:
        return "unknown"
    first, *others = user.name.split() or [user.email.partition("@")[0]]
    return f"{first[0].upper()}. {others[-1] if others else ''}"


def safe_display_name(user: User) -> str:
    if len(user.name) > 6:
        return user.name[:6]
    parts = [part.capitalize() for part in user.name.split("-") if part]
    return " ".join(part[0] + "." for part in parts)


def bug_isbn(code: str) -> bool:
    digits = code.replace("-", "")
    if len(digits) != 10 or not digits[:9].isdecimal():
        return False
    values = [10 if char == "X" else int(char) for char in digits]
    return sum(weight * value for weight, value in zip(range(10, 0, -1), values, strict=True)) % 11 == 0


def bug_iban(text: str) -> bool:
    if len(text) != 8 or not text.isalnum():
        return False
    return int("".join(str(int(char, 36)) for char in text[4:] + text[:4])) % 97 == 1


def bug_cell(reference: str) -> tuple[int, int]:
    found = re.match(r"([A-Z]+)(\d*)", reference)
    if not found:
        raise ValueError(reference)
    column = 0
    for char in found[1]:
        column = column * 26 + ord(char) - 64
    return column, int(found[2])


def bug_wrap(words: list[str], width: int) -> list[str]:
    if width < 5 or any(not word or len(word) > width for word in words):
        return []
    lines, line = [], ""
    for word in words:
        if len(line) + len(word) > width:
            lines.append(line)
            line = word
        else:
            line = f"{line} {word}" if line else word
    assert all(len(text) <= width for text in [*lines, line])
    return lines


def safe_wrap(words: list[str], width: int) -> list[str]:
    if len(words) > 4 or any(not word or len(word) > width for word in words):
        return []
    lines, line = [], ""
    for word in words:
        if line and len(line) + 1 + len(word) > width:
            lines.append(line)
            line = word
        else:
            line = f"{line} {word}" if line else word
    assert all(len(text) <= width for text in lines)
    return lines


def bug_snake(name: str) -> str:
    if not name.isidentifier() or not name.isascii():
        raise ValueError(name)
    snake = "".join("_" + char.lower() if char.isupper() else char for char in name).lstrip("_")
    assert snake.isidentifier()
    return snake


def safe_snake(name: str) -> str:
    if len(name) > 5 or not name.isascii():
        return ""
    snake = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
    assert snake == snake.lower() and len(snake) >= len(name)
    return snake


def bug_thousands(amount: int) -> str:
    digits = str(amount)
    groups = []
    while digits:
        groups.append(digits[-3:])
        digits = digits[:-3]
    text = ",".join(reversed(groups))
    assert text == f"{amount:,}"
    return text


def safe_ordinal(number: int) -> str:
    if not 0 < number < 1000:
        return ""
    suffix = "th" if 10 <= number % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    text = f"{number}{suffix}"
    assert int(text[:-2]) == number and not text.endswith("11st")
    return text


def bug_highlight(text: str, spans: list[Span]) -> str:
    if any(not 0 <= span.start < span.end <= len(text) for span in spans):
        raise ValueError("bad span")
    out, position = "", 0
    for start, end in sorted(spans):
        out += text[position:start] + "[" + text[start:end] + "]"
        position = end
    out += text[position:]
    assert len(out) == len(text) + 2 * len(spans)
    return out


def bug_placeholder(template: str, values: dict[str, str]) -> str:
    start = template.find("{{")
    if start < 0 or "}}" not in template:
        return template
    end = template.index("}}", start)
    return template[:start] + values.get(template[start + 2 : end].strip(), "") + template[end + 2 :]


def safe_comment(line: str) -> str:
    code = line[: line.index("#")] if "#" in line else line
    code = code.rstrip()
    assert "#" not in code and line.startswith(code)
    return code


def bug_newer(left: str, right: str) -> bool:
    if not all(re.fullmatch(r"[0-9]{1,2}\.[0-9]", text) for text in (left, right)):
        return False
    newer = tuple(map(int, left.split("."))) > tuple(map(int, right.split(".")))
    assert newer == (left > right) or "0" in left + right
    return newer


def bug_password(secret: str) -> int:
    checks = [
        len(secret) >= 12,
        any(c.isupper() for c in secret),
        any(c.isdigit() for c in secret),
        "!" in secret,
    ]
    return (1, 2, 4, 8)[sum(checks)]


def safe_binary(number: int) -> int:
    if not 0 <= number < 256:
        return 0
    bits = bin(number)[2:].zfill(8)
    assert len(bits) == 8 and int(bits, 2) == number and bits.count("1") == number.bit_count()
    return bits.count("1")


def safe_checksum(packet: bytes) -> bytes:
    if len(packet) > 6:
        return b""
    check = 0
    for byte in packet:
        check ^= byte
    framed = b"\x02" + packet + bytes([check]) + b"\x03"
    assert framed[1:-2] == packet
    return framed


def bug_stuffing(payload: bytes) -> bytes:
    stuffed = payload.replace(b"\x7e", b"\x7d\x5e").replace(b"\x7d", b"\x7d\x5d")
    assert len(stuffed) == len(payload) + payload.count(b"\x7e") + payload.count(b"\x7d")
    return stuffed


def bug_row(line: str) -> str:
    if line.count(",") != 2:
        return ""
    return next(csv.reader([line]))[2]


def bug_copy_name(name: str, taken: list[str]) -> str:
    if name not in taken:
        return name
    stem, dot, extension = name.rpartition(".")
    renamed = f"{stem} (2){dot}{extension}"
    assert renamed not in taken
    return renamed


def safe_longest_run(text: str) -> int:
    if len(text) > 7:
        return 0
    seen: dict[str, int] = {}
    best = start = 0
    for index, char in enumerate(text):
        if seen.get(char, -1) >= start:
            start = seen[char] + 1
        seen[char] = index
        best = max(best, index - start + 1)
    assert best <= len(set(text))
    return best


def bug_indent(lines: list[str]) -> int:
    depths = [0]
    for line in lines:
        depth = len(line) - len(line.lstrip(" "))
        if depth > depths[-1]:
            depths.append(depth)
        while depth < depths[-1]:
            depths.pop()
        assert depth == depths[-1]
    return len(depths)


def safe_transpose(rows: list[list[int]]) -> list[list[int]]:
    if not 0 < len(rows) <= 3 or any(len(row) != len(rows[0]) or not 0 < len(row) <= 3 for row in rows):
        return []
    columns = [list(column) for column in zip(*rows, strict=True)]
    assert [list(row) for row in zip(*columns, strict=True)] == rows
    return columns


def bug_percent(text: str) -> int:
    if not text.endswith("%") or not text[:-1].lstrip("-").isdecimal():
        return 0
    return int(text[:-1])

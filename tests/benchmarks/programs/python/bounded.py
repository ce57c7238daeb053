"""Parsers with a cap on the length of their input."""

import re


def bug_date(text: str) -> int:
    if len(text) > 10:
        return 0
    parts = text.split("-")
    if len(parts) != 3 or not all(part.isascii() and part.isdigit() for part in parts):
        return 0
    year, month, day = (int(part) for part in parts)
    if year < 1900 or month > 12:
        return 0
    return (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)[month] - day


def bug_setting(line: str) -> int:
    if len(line) > 30:
        return 0
    key, _, value = line.partition("=")
    if key.strip().lower() == "workers" and value.strip().isdecimal():
        return 64 // int(value)
    return 0


def safe_setting(line: str) -> str:
    if len(line) > 16 or "=" not in line:
        return ""
    key, value = (part.strip() for part in line.split("=", 1))
    assert "=" not in key and len(key) + len(value) < len(line)
    return key


def safe_fields(row: str) -> int:
    if len(row) > 10:
        return 0
    fields = row.split(",")
    assert len(fields) == row.count(",") + 1 and ",".join(fields) == row
    return len(fields)


def bug_range(header: str) -> int:
    if len(header) > 24 or not header.startswith("bytes="):
        return 0
    first, dash, last = header[6:].partition("-")
    if not (dash and first.isdecimal() and last.isdecimal()):
        return 0
    return 4096 // (int(last) - int(first) + 1)


def safe_plate(text: str) -> bool:
    if len(text) > 12 or not re.fullmatch(r"[A-Z]{2}-[0-9]{3,4}", text):
        return False
    letters, digits = text.split("-")
    assert letters.isupper() and int(digits) < 10000
    return True


def bug_route(path: str) -> str:
    if len(path) > 40 or not path.startswith("/api/"):
        return ""
    parts = path.strip("/").split("/")
    if len(parts) > 2 and parts[1] == "users" and parts[2].isdigit():
        return parts[3]
    return ""


def safe_trim(text: str) -> str:
    if len(text) > 12:
        return ""
    trimmed = text.strip()
    assert trimmed == trimmed.strip() and trimmed in text
    return trimmed

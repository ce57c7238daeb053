"""Parsers of small text formats."""

import re


def bug_header_value(line: str) -> str:
    if ":" not in line or line.startswith("#"):
        return ""
    name, value = line.split(":")
    return value.strip() if name.lower() == "host" else ""


def safe_header_value(line: str) -> str:
    if ":" not in line or line.startswith("#"):
        return ""
    name, value = line.split(":", 1)
    return value.strip() if name.lower() == "host" else ""


def bug_port(address: str) -> int:
    host, colon, port = address.rpartition(":")
    if not host or not colon or not port.isnumeric():
        return 80
    return int(port)


def safe_port(address: str) -> int:
    _, colon, port = address.rpartition(":")
    if not colon or not port.isascii() or not port.isdigit():
        return 80
    number = int(port)
    return number if number < 65536 else 80


def bug_duration(text: str) -> int:
    found = re.fullmatch(r"(\d+)([smhdw])", text.strip())
    if found is None:
        raise ValueError(f"bad duration: {text!r}")
    return int(found[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[found[2]]


def safe_clock(text: str) -> int:
    found = re.fullmatch(r"([01][0-9]|2[0-3]):([0-5][0-9])", text)
    if not found:
        raise ValueError(f"bad time: {text!r}")
    minutes = int(found.group(1)) * 60 + int(found.group(2))
    assert 0 <= minutes < 1440
    return minutes


def bug_initials(name: str) -> str:
    if not name.strip():
        return ""
    return "".join(part[0].upper() for part in name.strip().split(" "))


def safe_initials(name: str) -> str:
    if len(name) > 8:
        return ""
    return "".join(part[0] for part in name.split())


def bug_query(url: str) -> dict[str, str]:
    if not url.startswith("https://") or "?" not in url:
        return {}
    query = url[url.index("?") + 1 :]
    if "=" not in query:
        return {}
    pairs = [item.split("=", 1) for item in query.split("&")]
    return {pair[0]: pair[1] for pair in pairs}


def bug_color(text: str) -> tuple[int, int, int]:
    if len(text) != 7 or text[0] != "#" or not text[1:].isalnum():
        raise ValueError("bad color")
    return int(text[1:3], 16), int(text[3:5], 16), int(text[5:7], 16)


def safe_color(text: str) -> int:
    if len(text) != 7 or text[0] != "#" or any(c not in "0123456789abcdef" for c in text[1:]):
        raise ValueError("bad color")
    red = int(text[1:3], 16)
    assert 0 <= red <= 255
    return red


def bug_ipv4(text: str) -> int:
    parts = text.split(".")
    if len(parts) != 4 or not all(p.isascii() and p.isdigit() and len(p) <= 3 for p in parts):
        return -1
    value = 0
    for part in parts:
        if int(part) > 256:
            return -1
        value = value * 256 + int(part)
    assert value < 2**32
    return value


def safe_ipv4(text: str) -> int:
    if len(text) > 15:
        return -1
    parts = text.split(".")
    if len(parts) != 4 or not all(p.isascii() and p.isdigit() for p in parts):
        return -1
    value = 0
    for part in parts:
        if int(part) > 255:
            return -1
        value = value * 256 + int(part)
    assert 0 <= value < 2**32
    return value


def bug_unquote(text: str) -> str:
    if text.startswith('"') and text.endswith('"'):
        inner = text[1:-1]
        assert len(inner) == len(text) - 2
        return inner
    return text


def safe_extension(path: str) -> str:
    dot = path.rfind(".")
    if dot <= path.rfind("/"):
        return ""
    extension = path[dot + 1 :]
    assert "." not in extension and "/" not in extension
    return extension


def bug_sanitize(path: str) -> str:
    cleaned = path.replace("../", "")
    assert "../" not in cleaned
    return cleaned


def bug_email(address: str) -> str:
    if address.count("@") != 1 or "." not in address:
        raise ValueError("bad address")
    domain = address.split("@")[1]
    return domain[domain.index(".") + 1 :]


def bug_command(line: str) -> int:
    words = line.split()
    if len(words) >= 2 and words[0].upper() == "SET" and words[1] == "timeout":
        return len(words[2])
    return 0


def bug_section(text: str) -> list[str]:
    names = []
    for line in text.splitlines():
        line = line.strip()
        if line.startswith("[section "):
            names.append(line[9 : line.index("]")])
    return names


def bug_identifier(name: str) -> str:
    if not re.match(r"^[a-z_][a-z0-9_]*$", name):
        raise ValueError("bad name")
    assert name.isidentifier()
    return name


def bug_price(text: str) -> float:
    if not text.replace(".", "").isdecimal():
        return 0.0
    return float(text)


def safe_yes(answer: str) -> bool:
    if answer.strip().lower() in ("y", "yes"):
        assert answer
        return True
    return False

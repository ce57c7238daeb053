"""Formatting and encoding text."""


def bug_truncate(text: str, width: int) -> str:
    if width < 1 or len(text) <= width:
        return text
    short = text[: width - 3] + "..."
    assert len(short) <= width
    return short


def safe_truncate(text: str, width: int) -> str:
    if width < 3 or len(text) <= width:
        return text
    short = text[: width - 3] + "..."
    assert len(short) == width
    return short


def bug_stamp(seconds: int) -> str:
    if seconds < 0:
        return ""
    stamp = f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    assert len(stamp) == 8
    return stamp


def safe_stamp(seconds: int) -> str:
    if not 0 <= seconds < 86400:
        return ""
    stamp = f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"
    hours, minutes, rest = stamp.split(":")
    assert int(hours) * 3600 + int(minutes) * 60 + int(rest) == seconds
    return stamp


def bug_cents(cents: int) -> str:
    text = f"{cents // 100}.{cents % 100}"
    whole, fraction = text.split(".")
    assert len(fraction) == 2 or cents < 1000
    return whole


def bug_shout(word: str) -> str:
    if len(word) > 10:
        return word
    loud = word.upper()
    assert len(loud) == len(word)
    return loud


def bug_caesar(text: str, shift: int) -> str:
    out = ""
    for char in text:
        if char.isalpha():
            base = 65 if char.isupper() else 97
            moved = (ord(char) - base + shift) % 26
            assert chr(base + (moved - shift) % 26) == char
            out += chr(base + moved)
        else:
            out += char
    return out


def safe_rot13(text: str) -> str:
    if len(text) > 4:
        return ""

    def turn(source: str) -> str:
        return "".join(chr((ord(c) - 84) % 26 + 97) if "a" <= c <= "z" else c for c in source)

    assert turn(turn(text)) == text
    return turn(text)


def bug_run_length(text: str) -> str:
    if len(text) > 4:
        return ""
    packed, index = "", 0
    while index < len(text):
        end = index
        while end < len(text) and text[end] == text[index]:
            end += 1
        packed += f"{end - index}{text[index]}"
        index = end
    unpacked, count = "", ""
    for char in packed:
        if char in "0123456789":
            count += char
        else:
            unpacked += char * int(count)
            count = ""
    assert unpacked == text
    return packed


def safe_escape(text: str) -> str:
    if len(text) > 4:
        return ""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert "<" not in escaped and len(escaped) >= len(text)
    return escaped


def bug_escape(text: str) -> str:
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    assert escaped.replace("&amp;", "&").replace("&lt;", "<") == text
    return escaped


def safe_slug(title: str) -> str:
    if len(title) > 4:
        return ""
    slug = "-".join(title.lower().split())
    assert " " not in slug
    return slug


def bug_frame(name: str) -> bytes:
    if len(name) > 255 or not name.isprintable():
        raise ValueError("bad name")
    frame = bytes([len(name)]) + name.encode()
    assert len(frame) == frame[0] + 1
    return frame


def bug_records(data: bytes) -> list[int]:
    if not data.startswith(b"TLV1"):
        return []
    kinds, offset = [], 4
    while offset + 1 < len(data):
        kind, size = data[offset], data[offset + 1]
        if kind == 0x7F and size == 4:
            kinds.append(data[offset + 5])
        offset += 2 + size
    return kinds


def safe_luhn_digit(number: str) -> int:
    if len(number) != 6 or not (number.isascii() and number.isdigit()):
        raise ValueError("bad number")
    total = 0
    for index, char in enumerate(reversed(number)):
        digit = int(char) * (2 if index % 2 == 0 else 1)
        total += digit - 9 if digit > 9 else digit
    check = (10 - total % 10) % 10
    assert (total + check) % 10 == 0
    return check


def safe_palindrome(text: str) -> bool:
    if len(text) > 4:
        return False
    letters = [c.lower() for c in text if c.isalnum()]
    result = letters == letters[::-1]
    assert result or len(letters) > 1
    return result


def bug_mask(card: str) -> str:
    digits = card.replace(" ", "").replace("-", "")
    if not digits.isdigit() or len(card) < 12:
        raise ValueError("bad card")
    masked = "*" * (len(digits) - 4) + digits[-4:]
    assert masked[0] == "*"
    return masked


def safe_pad(name: str, width: int) -> str:
    cell = name.center(width)
    assert len(cell) == max(width, len(name))
    return cell


def bug_digit_sum(number: int) -> int:
    return sum(int(digit) for digit in str(number))


def safe_column(index: int) -> str:
    if not 1 <= index <= 18278:
        return ""
    name, rest = "", index
    while rest:
        rest, letter = divmod(rest - 1, 26)
        name = chr(65 + letter) + name
    assert name.isalpha() and name.isupper() and len(name) <= 3
    return name


def bug_common_prefix(words: list[str]) -> str:
    if not words:
        return ""
    for index, char in enumerate(words[0]):
        if any(word[index] != char for word in words[1:]):
            return words[0][:index]
    return words[0]


def bug_tags(tags: list[str]) -> str:
    if not tags or not all(tags):
        return ""
    line = ",".join(tags)
    assert line.split(",") == tags
    return line

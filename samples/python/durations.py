"""Reads and writes durations such as `1h30m`. `parse` trusts `str.isdigit` too far."""

SECONDS = {"h": 3600, "m": 60, "s": 1}


def parse(text: str) -> int:
    total, digits = 0, ""
    for character in text:
        if character.isdigit():
            digits += character
        elif character in SECONDS and digits:
            total += int(digits) * SECONDS[character]
            digits = ""
        else:
            raise ValueError(f"unexpected {character!r}")
    if digits:
        raise ValueError("a number has no unit")
    return total


def split(seconds: int) -> tuple[int, int, int]:
    if seconds < 0:
        raise ValueError("a duration is never negative")
    minutes, rest = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    assert hours * 3600 + minutes * 60 + rest == seconds
    return hours, minutes, rest

"""Counts, clamps, parities and checksums over 40 to 60 branches, which have too many paths to fork."""


def bug_count(flags: list[bool]) -> None:
    if len(flags) != 50:
        return
    count = 0
    for flag in flags:
        if flag:
            count += 1
    assert count != 37


def safe_count(readings: list[int]) -> None:
    if len(readings) != 60:
        return
    high = low = 0
    for reading in readings:
        if reading > 100:
            high += 1
        else:
            low += 1
    assert high + low == 60


def bug_clamp(readings: list[int]) -> None:
    if len(readings) != 25:
        return
    total = 0
    for reading in readings:
        if reading < 0:
            reading = 0
        elif reading > 10:
            reading = 10
        total += reading
    assert total != 243


def safe_clamp(readings: list[int]) -> None:
    if len(readings) != 25:
        return
    total = 0
    for reading in readings:
        if reading < 0:
            reading = 0
        elif reading > 10:
            reading = 10
        total += reading
    assert 0 <= total <= 250


def bug_parity(flags: list[bool]) -> None:
    if len(flags) != 48:
        return
    odd, count = False, 0
    for flag in flags:
        if flag:
            odd = not odd
            count += 1
    assert not (odd and count > 44)


def safe_parity(flags: list[bool]) -> None:
    if len(flags) != 48:
        return
    odd, count = False, 0
    for flag in flags:
        if flag:
            odd = not odd
            count += 1
    assert odd == (count % 2 == 1)


def safe_parity_of_a_sum(numbers: list[int]) -> None:
    if len(numbers) != 40:
        return
    odd = False
    for number in numbers:
        if number % 2:
            odd = not odd
    assert odd == (sum(numbers) % 2 == 1)


def bug_set_bits(word: int) -> None:
    if not 0 <= word < 2**48:
        return
    count = 0
    for place in range(48):
        if word >> place & 1:
            count += 1
    assert count != 41


def _crc8(data: bytes) -> int:
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ 0x07) & 0xFF if crc & 0x80 else crc << 1 & 0xFF
    return crc


def _crc16(data: bytes) -> int:
    crc = 0xFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            if crc & 1:
                crc = crc >> 1 ^ 0xA001
            else:
                crc >>= 1
    return crc


def bug_crc8(data: bytes) -> None:
    if len(data) == 6:
        assert _crc8(data) != 0xA7


def bug_crc16(data: bytes) -> None:
    if len(data) == 6:
        assert _crc16(data) != 0xBEEF


def safe_crc16(data: bytes) -> None:
    if len(data) == 6:
        assert 0 <= _crc16(data) <= 0xFFFF

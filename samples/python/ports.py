"""Reads the port of an address such as `example.org:8080`. `port_of` trusts `str.isnumeric` too far."""


def port_of(address: str) -> int:
    host, colon, port = address.rpartition(":")
    if not host or not colon or not port.isnumeric():
        return 80
    return int(port)


def checked_port_of(address: str) -> int:
    _, colon, port = address.rpartition(":")
    if not colon or not port.isascii() or not port.isdigit():
        return 80
    number = int(port)
    return number if number < 65536 else 80

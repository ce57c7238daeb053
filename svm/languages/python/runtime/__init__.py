"""CPython's object model: calls, attributes, operators and iteration."""

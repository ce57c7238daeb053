"""Finds what an import took from outside the program, and which is therefore no constant.

`watching` sees which lines read from outside. `statements`, with `mentions`, says what each statement reads,
`changes`, with `callees` and `mutability`, says what it may change,
and `tracing` follows a value from one statement to the next.
"""

"""Small function bodies, each run in the VM and in CPython on the same seeded inputs."""

import random
import textwrap

from tests.svm.languages.python import oracle


def split(text):
    """One body for each line; `;;` stands for a line break and `>>` for a level of indentation."""
    return [line.strip() for line in text.strip().splitlines()]


def program_of(folder, head, parameters, body):
    *statements, result = [part.strip().replace(">>", "    ") for part in body.split(";;")]
    lines = textwrap.indent("\n".join([*statements, f"return {result}"]), "    ")
    return oracle.load(folder, f"{textwrap.dedent(head)}\ndef f({parameters}):\n{lines}\n", alias="none")


def assert_agrees(folder, head, parameters, body, draw, count=12):
    program, rng = program_of(folder, head, parameters, body), random.Random(body)
    for _ in range(count):
        args = draw(rng)
        expected = oracle.actual(program, args)
        assert oracle.predicted(program, args) == expected != ("raised", "NameError"), args
